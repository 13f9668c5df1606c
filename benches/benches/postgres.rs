//! Startup and a write on Postgres, beside raw SQL through sqlx.
//!
//! `UAIX_TEST_POSTGRES` names a database on loopback. It makes and drops a schema of its own there.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use uaix_benches::{Figure, Target, boot_everything, persona, pick, record, take_turns, timed};
use uaix_core::{Dimension, Engine, Project};
use uaix_store_postgres::{PostgresOptions, PostgresStore};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PACKAGES: usize = 10_000;
const WRITES: usize = 3_000;
/// About the length of the usual persona's state.
const STATE_BYTES: usize = 3_800;

fn open(url: &str, schema: &str) -> Result<Project> {
    let store = PostgresStore::connect_with(url, &PostgresOptions::new().schema(schema))?;
    // Without the cache, every startup is verified anew.
    Ok(Engine::builder(store)
        .cache_bytes(0)
        .build()
        .project("bench")?)
}

fn main() -> Result<()> {
    let url = std::env::var("UAIX_TEST_POSTGRES").or(Err("set UAIX_TEST_POSTGRES"))?;
    let schema = format!("uaix_bench_{}", std::process::id());
    let project = open(&url, &schema)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let mut db = runtime.block_on(PgConnection::connect(&url))?;
    runtime.block_on(db.execute(AssertSqlSafe(format!(
        "SET search_path = {schema}; SET synchronous_commit = on;
         CREATE TABLE documents (package bigint, path text, body bytea, PRIMARY KEY (package, path));
         CREATE TABLE writes (package bigint, path text, body bytea);
         CREATE TABLE states (package bigint PRIMARY KEY, sequence bigint, state bytea)
             WITH (fillfactor = 70, toast_tuple_target = 4000);
         ALTER TABLE states ALTER state SET STORAGE EXTERNAL;
         CREATE TABLE items (package bigint, sequence bigint, kind int, body bytea,
                             PRIMARY KEY (package, sequence, kind))"
    ))))?;

    let (voice, mut members) = (Dimension::Voice.path(), Vec::new());
    for number in 0..PACKAGES {
        let (name, persona) = (format!("npc-{number}"), persona(number)?);
        let files = persona
            .files()
            .map(|file| (file.logical_path().to_string(), file.bytes().to_vec()));
        let (paths, bodies): (Vec<_>, Vec<_>) = files.unzip();
        let insert =
            sqlx::query("INSERT INTO documents SELECT $1, * FROM unnest($2::text[], $3::bytea[])");
        runtime.block_on(db.execute(insert.bind(number as i64).bind(paths).bind(bodies)))?;
        let insert = sqlx::query("INSERT INTO states VALUES ($1, 0, $2)");
        runtime.block_on(db.execute(insert.bind(number as i64).bind([0_u8; STATE_BYTES])))?;
        project.import(&name, &persona)?;
        let package = project.package(name)?;
        members.push((package.get(&voice)?.revision_id(), package));
    }
    runtime.block_on(db.execute("VACUUM ANALYZE"))?;

    let options = boot_everything();
    let mut boot = |call| timed(|| members[pick(call, PACKAGES)].1.boot_with(&options).unwrap());
    assert_eq!(
        members[0].1.boot_with(&options)?.records().len(),
        Dimension::ALL.len()
    );
    let mut read = |call| {
        let select = sqlx::query_as("SELECT path, body FROM documents WHERE package = $1");
        let rows = select.bind(pick(call, PACKAGES) as i64).fetch_all(&mut db);
        timed::<Vec<(String, Vec<u8>)>>(|| runtime.block_on(rows).unwrap())
    };
    let [ours, floor] = take_turns(5_000, 50, [&mut boot, &mut read]);
    Figure::ratio(
        "Postgres: verified startup ÷ one raw query",
        &ours,
        &floor,
        Target::AtMost(2.5),
    )
    .report();
    // As a service calls it: on a thread that belongs to another runtime.
    let mut inside = |call| {
        let _inside = runtime.enter();
        boot(call + PACKAGES / 2)
    };
    let [ours, floor] = take_turns(5_000, 50, [&mut inside, &mut read]);
    let work = "Postgres: the same startup, called from inside tokio";
    Figure::ratio(work, &ours, &floor, Target::None).report();

    let mut put = |call| {
        let ((head, package), body) = (&mut members[pick(call, PACKAGES)], record(call + PACKAGES));
        timed(|| *head = package.put(&voice, body, *head).unwrap().revision_id())
    };
    let connect = async || {
        let mut db = PgConnection::connect(&url).await?;
        let settings = format!("SET search_path = {schema}; SET synchronous_commit = on");
        db.execute(AssertSqlSafe(settings)).await.map(|_| db)
    };
    let (mut other, mut third) = (runtime.block_on(connect())?, runtime.block_on(connect())?);
    let mut insert = |call| {
        let insert = sqlx::query("INSERT INTO writes VALUES ($1, $2, $3)");
        let insert = insert
            .bind(call as i64)
            .bind(voice.as_str())
            .bind(record(call));
        timed(|| runtime.block_on(db.execute(insert)).unwrap())
    };
    let mut swap = |call| timed(|| runtime.block_on(bare_write(&mut other, call)).unwrap());
    let mut rows = |call| timed(|| runtime.block_on(same_rows(&mut third, call)).unwrap());
    let sides: [&mut dyn FnMut(usize) -> _; 4] = [&mut put, &mut swap, &mut rows, &mut insert];
    let [ours, bare, rows, floor] = take_turns(WRITES, 50, sides);
    let work = "Postgres: durable write ÷ one raw durable insert";
    Figure::ratio(work, &ours, &floor, Target::AtMost(2.5)).report();
    let work = "Postgres, bare work: a raw read, then a swap and three inserts ÷ that insert";
    Figure::ratio(work, &bare, &floor, Target::None).report();
    let work =
        "Postgres, bare work: a raw read, then a write's rows in the store's tables ÷ that insert";
    Figure::ratio(work, &rows, &floor, Target::None).report();

    round_trips(&url, &schema)?;
    runtime.block_on(db.execute(AssertSqlSafe(format!("DROP SCHEMA {schema} CASCADE"))))?;
    Ok(())
}

/// The least that a write costs when the client decides it: it reads a state, and then replaces it
/// and appends a payload, a log record and a receipt. It keeps no heads, and has no foreign keys.
async fn bare_write(db: &mut PgConnection, call: usize) -> Result<()> {
    let package = pick(call, PACKAGES) as i64;
    let select = sqlx::query_as("SELECT sequence, state FROM states WHERE package = $1");
    let (sequence, state): (i64, Vec<u8>) = select.bind(package).fetch_one(&mut *db).await?;
    let swap = sqlx::query(
        "WITH swapped AS (UPDATE states SET sequence = $2 + 1, state = $3
                          WHERE package = $1 AND sequence = $2 RETURNING package, sequence)
         INSERT INTO items SELECT package, sequence, kind, body
         FROM swapped, (VALUES (0, $4), (1, $5), (2, $5)) AS new (kind, body)",
    );
    let swap = swap.bind(package).bind(sequence).bind(state);
    let swap = swap.bind(record(call)).bind([0_u8; 128]);
    assert_eq!(db.execute(swap).await?.rows_affected(), 3);
    Ok(())
}

/// A write's rows, in one plain statement to the store's own tables with their keys and constraints.
/// It spoils a package that the engine does not write to.
async fn same_rows(db: &mut PgConnection, call: usize) -> Result<()> {
    let select = sqlx::query_as(
        "SELECT package, state FROM package_profile WHERE binding = $1 AND project = 'bench'",
    );
    let select = select.bind(format!("npc-{}", pick(call + WRITES, PACKAGES)));
    let (package, state): (i64, Vec<u8>) = select.fetch_one(&mut *db).await?;
    let write = sqlx::query(
        "WITH swapped AS (UPDATE package_profile SET sequence = sequence + 1, state = $2
                          WHERE package = $1),
         head AS (UPDATE active_head SET revision_id = gen_random_uuid(), head_number = 100
                  WHERE package = $1 AND head_number = 1 RETURNING record_id, revision_id),
         logged AS (INSERT INTO package_row VALUES ($1, 2, 'log', $5, $4)),
         answered AS (INSERT INTO idempotency_record VALUES ($1, 2, now(), $5, $4))
         INSERT INTO revision
         SELECT $1, 100, record_id, revision_id, revision_id, '.uai/personality/voice.uai',
                'application/json', 'Public', false, 1024, $5, $5, 'owner', 1, now(), $3
         FROM head",
    );
    let write = write.bind(package).bind(state).bind(record(call));
    let write = write.bind([0_u8; 300]).bind([0_u8; 32]);
    assert_eq!(db.execute(write).await?.rows_affected(), 1);
    Ok(())
}

/// Counts at a relay how often the client speaks, on connections that have made the calls before.
fn round_trips(url: &str, schema: &str) -> Result<()> {
    const CALLS: usize = 100;
    let server: PgConnectOptions = url.parse()?;
    let server = format!("{}:{}", server.get_host(), server.get_port());
    let (listener, turns) = (
        TcpListener::bind("127.0.0.1:0")?,
        Arc::new(AtomicUsize::new(0)),
    );
    let package = url.replace(&server, &listener.local_addr()?.to_string());
    let counter = Arc::clone(&turns);
    thread::spawn(move || -> std::io::Result<()> {
        loop {
            let (client, server) = (listener.accept()?.0, TcpStream::connect(&server)?);
            relay(server.try_clone()?, client.try_clone()?, Arc::default());
            relay(client, server, Arc::clone(&counter));
        }
    });
    let package = open(&package, schema)?.package("npc-0")?;
    let count = |work: &str, call: &mut dyn FnMut(usize)| {
        (0..CALLS).for_each(&mut *call);
        let before = turns.load(Ordering::SeqCst);
        (0..CALLS).for_each(call);
        let each = (turns.load(Ordering::SeqCst) - before) as f64 / CALLS as f64;
        Figure::new(
            format!("Postgres: {work}"),
            each,
            "round trips",
            Target::None,
        )
        .report();
    };
    count("startup", &mut |_| {
        drop(package.boot_with(&boot_everything()).unwrap())
    });
    let voice = Dimension::Voice.path();
    let mut head = package.get(&voice)?.revision_id();
    count("write", &mut |call| {
        head = package
            .put(&voice, record(call), head)
            .unwrap()
            .revision_id()
    });
    Ok(())
}

fn relay(mut from: TcpStream, mut to: TcpStream, turns: Arc<AtomicUsize>) {
    thread::spawn(move || -> std::io::Result<()> {
        let mut buffer = vec![0; 1 << 20];
        to.set_nodelay(true)?;
        while let length @ 1.. = from.read(&mut buffer)? {
            turns.fetch_add(1, Ordering::SeqCst);
            to.write_all(&buffer[..length])?;
        }
        Ok(())
    });
}
