//! Startup and writes on SQLite, beside raw SQLite and beside peers.
//!
//! All the databases are in one folder, in WAL mode with a full sync at each commit. The arguments
//! name the parts to run: `usual`, `wide`, `peers`, `growth`.

mod growth;
mod peers;
mod raw;
mod stock;
mod tables;

use std::thread;

use raw::Raw;
use stock::Stock;
use tables::Tables;
use uaix_benches::{Figure, Target, Times, is_wanted, pick, record, take_turns, timed};
use uaix_memory::{Memory, Note};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PACKAGES: usize = 10_000;
/// How many calls one side makes before the next has its turn.
const BURST: usize = 50;
/// How many of them are in use at one time, where that is what is measured.
const BUSY: usize = 100;
const BATCH: usize = 64;
const THREADS: usize = 8;

fn main() -> Result<()> {
    if let Some(job) = std::env::var_os(growth::EXPORT) {
        return growth::export(job.as_ref());
    }
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    if is_wanted("usual") || is_wanted("peers") {
        let mut stock = Stock::new(&folder.path().join("uaix.db"), PACKAGES)?;
        if is_wanted("usual") {
            let raw = Raw::new(&folder.path().join("raw.db"), PACKAGES)?;
            let tables = Tables::copy_of(&stock, &folder.path().join("tables.db"))?;
            usual(&mut stock, &raw, &tables)?;
        }
        if is_wanted("peers") {
            peers::langgraph(&stock, folder.path());
            peers::git(&mut stock, folder.path());
        }
    }
    if is_wanted("wide") {
        growth::wide(folder.path())?;
    }
    if is_wanted("growth") {
        growth::measure(folder.path())?;
    }
    Ok(())
}

/// What `work` costs in the store's own tables without the engine, beside its target's reference.
fn report_floor(work: &str, tables: &Times, reference: &Times) {
    let work = format!("SQLite, bare work: {work} in the store's tables ÷ that reference");
    Figure::ratio(work, tables, reference, Target::None).report();
}

fn usual(stock: &mut Stock, raw: &Raw, tables: &Tables) -> Result<()> {
    let payload = (PACKAGES * uaix_core::Dimension::ALL.len() * uaix_benches::RECORD_BYTES) as f64;
    let imported = stock.bytes()?;
    Figure::new(
        "SQLite: stored for each byte of a head",
        imported / payload,
        "bytes",
        Target::None,
    )
    .report();

    startups(stock, raw, tables, "verified startup");
    let [ours, rows, pages, floor] = take_turns(
        PACKAGES,
        BURST,
        [
            &mut |call| stock.write(call),
            &mut |call| tables.write(call..call + 1),
            &mut |call| raw.change_pages(call..call + 1),
            &mut |call| raw.insert(call),
        ],
    );
    let work = "SQLite: durable write ÷ a raw commit on as many pages";
    Figure::ratio(work, &ours, &pages, Target::AtMost(1.2)).report();
    report_floor("a write", &rows, &pages);
    let work = "SQLite: durable write ÷ one raw durable insert";
    Figure::ratio(work, &ours, &floor, Target::None).report();
    let work = "SQLite: the write by total time, which has the log's checkpoints";
    let total = ours.total().div_duration_f64(floor.total());
    Figure::new(work, total, "×", Target::None).report();
    let grown = (stock.bytes()? - imported) / (PACKAGES * uaix_benches::RECORD_BYTES) as f64;
    Figure::new(
        "SQLite: stored for each byte that is written",
        grown,
        "bytes",
        Target::None,
    )
    .report();
    startups(stock, raw, tables, "startup after those writes");
    unchanged(stock, raw);
    notes(stock, raw, tables);

    let [ours, rows, pages] = batches(stock, raw, tables);
    let work = "SQLite: 64 writes in a batch ÷ a raw batch on as many pages";
    Figure::ratio(work, &ours, &pages, Target::AtMost(1.3)).report();
    report_floor("64 writes", &rows, &pages);
    let [ours, rows, pages] = threads(stock, raw, tables);
    let work = "SQLite: 8 threads' writes ÷ raw commits of 8 on as many pages";
    Figure::ratio(work, &ours, &pages, Target::AtMost(1.3)).report();
    report_floor("commits of 8 writes", &rows, &pages);
    Ok(())
}

/// The packages are far more than the engine's cache holds.
fn startups(stock: &Stock, raw: &Raw, tables: &Tables, work: &str) {
    // A host may have dropped pages from the system's cache since they were written.
    (0..PACKAGES).for_each(|call| _ = (stock.boot(call), tables.boot(call), raw.read(call)));
    let [ours, rows, hashed, floor] = take_turns(
        20_000,
        BURST,
        [
            &mut |call| stock.boot(call),
            &mut |call| tables.boot(call),
            &mut |call| raw.read_and_hash(call + PACKAGES / 2),
            &mut |call| raw.read(call),
        ],
    );
    let bare = format!("SQLite: {work} ÷ one raw query and SHA-256");
    Figure::ratio(bare, &ours, &hashed, Target::AtMost(1.25)).report();
    report_floor(work, &rows, &hashed);
    let query = format!("SQLite: {work} ÷ one raw query");
    Figure::ratio(query, &ours, &floor, Target::None).report();
}

/// Both sides keep to the same few packages.
fn unchanged(stock: &Stock, raw: &Raw) {
    let [ours, floor] = take_turns(
        20_000,
        BURST,
        [&mut |call| stock.boot(call % BUSY), &mut |call| {
            raw.read(call % BUSY)
        }],
    );
    let work = "SQLite: startup of an unchanged package ÷ one raw query";
    Figure::ratio(work, &ours, &floor, Target::AtMost(0.5)).report();
}

fn notes(stock: &Stock, raw: &Raw, tables: &Tables) {
    let member = |call| &stock.members[pick(call, PACKAGES)];
    let memories = Vec::from_iter((0..BUSY).map(|call| Memory::new(member(call).package.clone())));
    let mut remember = |call: usize| {
        let note = Note::new(format!("On day {call} the player asked about the ferry."));
        timed(|| memories[call % BUSY].remember([note]).unwrap())
    };
    let (mut rows, mut insert) = (|call| tables.note(call % BUSY), |call| raw.insert(call));
    let [ours, rows, floor] = take_turns(5_000, BURST, [&mut remember, &mut rows, &mut insert]);
    let work = "SQLite: one durable note ÷ one raw durable insert";
    Figure::ratio(work, &ours, &floor, Target::AtMost(1.5)).report();
    report_floor("a note", &rows, &floor);
}

/// A turn is ten batches, so that its time includes its share of the log's checkpoints.
fn batches(stock: &mut Stock, raw: &Raw, tables: &Tables) -> [Times; 3] {
    const TURN: usize = 10;
    let rounds = |turn: usize| turn * TURN..(turn + 1) * TURN;
    let calls = |round: usize| round * BATCH..(round + 1) * BATCH;
    let mut batch = |round: usize| {
        let places = calls(round).map(|call| pick(call, PACKAGES));
        let writes: Vec<_> = places.map(|place| (place, record(round))).collect();
        let mut written = Vec::new();
        let time = timed(|| {
            written = stock.project.batch(&writes, |batch, (place, body)| {
                let member = &stock.members[*place];
                batch
                    .join(&member.package)?
                    .put(&member.path, &**body, member.head)
            });
        });
        for ((place, _), written) in writes.iter().zip(written) {
            stock.members[*place].head = written.unwrap().revision_id();
        }
        time
    };
    take_turns(
        15,
        1,
        [
            &mut |turn| rounds(turn).map(&mut batch).sum(),
            &mut |turn| rounds(turn).map(calls).map(|all| tables.write(all)).sum(),
            &mut |turn| {
                rounds(turn)
                    .map(calls)
                    .map(|all| raw.change_pages(all))
                    .sum()
            },
        ],
    )
}

/// Each thread has packages of its own, and writes to 100 of them in a round. At best, all eight
/// share each commit.
fn threads(stock: &mut Stock, raw: &Raw, tables: &Tables) -> [Times; 3] {
    const EACH: usize = 100;
    let mut together = |round: usize| {
        let body = record(round);
        timed(|| {
            thread::scope(|scope| {
                for own in stock.members.chunks_mut(PACKAGES / THREADS) {
                    let calls = round * EACH..(round + 1) * EACH;
                    scope.spawn(|| calls.for_each(|call| own[pick(call, own.len())].write(&body)));
                }
            });
        })
    };
    let groups = |round: usize| {
        (round * EACH..(round + 1) * EACH).map(|group| group * THREADS..(group + 1) * THREADS)
    };
    take_turns(
        15,
        1,
        [
            &mut together,
            &mut |round| groups(round).map(|calls| tables.write(calls)).sum(),
            &mut |round| groups(round).map(|calls| raw.change_pages(calls)).sum(),
        ],
    )
}
