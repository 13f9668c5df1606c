//! A game's world on SQLite: frames, saves, loads, storage, and how they grow.
//!
//! Each character has 27 records of 1 KB. Each size runs in a process of its own, for its memory.
//! The arguments name the parts to run: `sizes`, `crowd`.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use uaix_benches::{Figure, Target, boot_everything, is_wanted, memory, persona, pick, record};
use uaix_core::{Digest, Dimension, Engine, Project};
use uaix_game::{Expect, QueueFull, Template, Ticket, World, WorldOptions};
use uaix_memory::{Context, Note, Query};
use uaix_store_sqlite::SqliteStore;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 2] = [1_000, 10_000];
/// The size of a world whose characters have not changed.
const CROWD: usize = 100_000;
const SIZE: &str = "UAIX_CHARACTERS";
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAMES: usize = 600;
const CALLS: usize = 100;
const ROUNDS: usize = 15;

fn main() -> Result<()> {
    match std::env::var(SIZE).map(|size| size.parse()) {
        Ok(Ok(CROWD)) => return crowd(),
        Ok(size) => return measure(size?),
        Err(_) => {}
    }
    if is_wanted("sizes") {
        sizes()?;
    }
    if is_wanted("crowd") {
        for figure in in_own_process(CROWD)? {
            let work = format!("Game of {CROWD}: {}", figure.work);
            Figure { work, ..figure }.report();
        }
    }
    Ok(())
}

fn in_own_process(size: usize) -> Result<Vec<Figure>> {
    let run = Command::new(std::env::current_exe()?)
        .env(SIZE, size.to_string())
        .output()?;
    if !run.status.success() {
        return Err(String::from_utf8_lossy(&run.stderr).into());
    }
    let figures = serde_json::Deserializer::from_slice(&run.stdout).into_iter();
    Ok(figures.collect::<serde_json::Result<_>>()?)
}

fn sizes() -> Result<()> {
    let [small, large] = SIZES.map(in_own_process);
    let mut worst = (0.0, String::new());
    for (small, large) in small?.into_iter().zip(large?) {
        let growth = large
            .figure
            .zip(small.figure)
            .map_or(0.0, |(large, small)| large / small);
        if ["ms", "MB"].contains(&&*small.unit) && growth > worst.0 {
            worst = (growth, small.work.clone());
        }
        for (size, figure) in SIZES.into_iter().zip([small, large]) {
            let work = format!("Game of {size}: {}", figure.work);
            Figure { work, ..figure }.report();
        }
    }
    let work = "Game, ten times the characters: the time or memory that grows most";
    Figure::new(work, worst.0, "×", Target::AtMost(12.0))
        .detail(worst.1)
        .report();
    Ok(())
}

/// Tells the parent process of a figure.
fn row(work: &str, figure: f64, unit: &str, at_most: impl Into<Option<f64>>) {
    let target = at_most.into().map_or(Target::None, Target::AtMost);
    println!(
        "{}",
        serde_json::json!(Figure::new(work, figure, unit, target))
    );
}

fn millis<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let value = work()?;
    Ok((start.elapsed().as_secs_f64() * 1e3, value))
}

fn quantile(mut figures: Vec<f64>, share: f64) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[((figures.len() - 1) as f64 * share).round() as usize]
}

fn id(number: usize) -> String {
    format!("villager-{number}")
}

fn note(number: usize) -> Note {
    Note::new(format!(
        "On day {number} the player came by the well and asked about the ferry."
    ))
}

fn write(world: &mut World, number: usize, seed: usize) -> std::result::Result<Ticket, QueueFull> {
    let path = Dimension::ALL[5].path();
    world.put(id(number), path.to_string(), record(seed), Expect::Any)
}

fn collect(world: &mut World) -> Result<()> {
    world.flush();
    Ok(world
        .poll()
        .into_iter()
        .try_for_each(|done| done.result.map(drop))?)
}

/// Makes at most four calls for each number, and waits for them all.
fn for_each(
    world: &mut World,
    numbers: impl Iterator<Item = usize>,
    call: impl Fn(&mut World, usize) -> std::result::Result<Ticket, QueueFull>,
) -> Result<()> {
    for number in numbers {
        if world.room() < 4 {
            collect(world)?;
        }
        call(world, number)?;
    }
    collect(world)
}

/// The same file, used without the library and at the same durability.
struct Raw(Connection);

impl Raw {
    fn open(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        db.execute_batch(
            "PRAGMA synchronous = EXTRA; CREATE TABLE raw_saves (slot PRIMARY KEY, list)",
        )?;
        Ok(Self(db))
    }

    fn bytes(&self) -> Result<f64> {
        let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.0.query_row(size, [], |row| row.get(0))?)
    }

    fn list(&self) -> Result<Vec<u8>> {
        let all =
            "SELECT package_id, sequence, incarnation FROM uaix_packages WHERE project = 'game'";
        let (mut select, mut list) = (self.0.prepare_cached(all)?, Vec::new());
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            list.extend(row.get_ref(0)?.as_blob()?);
            list.extend(row.get::<_, i64>(1)?.to_be_bytes());
            list.extend(row.get::<_, i64>(2)?.to_be_bytes());
        }
        Ok(list)
    }

    /// What it takes to verify every package of a listing.
    fn hash_states(&self) -> Result<()> {
        let all = "SELECT state FROM uaix_packages WHERE project = 'game'";
        let mut select = self.0.prepare_cached(all)?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            std::hint::black_box(Digest::of(row.get_ref(0)?.as_blob()?));
        }
        Ok(())
    }

    fn save(&self) -> Result<()> {
        let mut put = self
            .0
            .prepare_cached("INSERT OR REPLACE INTO raw_saves VALUES ('quick', ?1)")?;
        Ok(put.execute([self.list()?]).map(drop)?)
    }
}

fn open(project: &Project) -> Result<World> {
    let options = WorldOptions::new().boot(boot_everything());
    Ok(World::open_with(project.clone(), &options)?)
}

fn crowd() -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let path = folder.path().join("world.db");
    let project = Engine::new(SqliteStore::open(&path)?).project("game")?;
    let (template, raw) = (Template::new("villager", &persona(0)?)?, Raw::open(&path)?);
    let (mut world, resident) = (open(&project)?, memory::resident()?);
    for_each(&mut world, 0..CROWD, |world, n| {
        world.spawn(id(n), &template)
    })?;
    let each = (memory::resident()? - resident) * 1e6 / CROWD as f64;
    row(
        "memory for each that has not changed",
        each,
        "bytes",
        1024.0,
    );

    let (mut openings, mut listings, mut hashings) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..5 {
        drop(world);
        listings.push(millis(|| raw.list())?.0);
        hashings.push(millis(|| raw.hash_states())?.0);
        let (time, reopened) = millis(|| open(&project))?;
        openings.push(time);
        world = reopened;
    }
    let [opening, listing, hashing] =
        [openings, listings, hashings].map(|times| quantile(times, 0.5));
    row("open and boot all", opening, "ms", None);
    row("opening ÷ a raw listing", opening / listing, "×", 5.0);
    let work = "bare work: reading and hashing every state ÷ that listing";
    row(work, hashing / listing, "×", None);
    frames(&mut world, CROWD)
}

fn measure(size: usize) -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let path = folder.path().join("world.db");
    let project = Engine::new(SqliteStore::open(&path)?).project("game")?;
    let (template, raw) = (Template::new("villager", &persona(0)?)?, Raw::open(&path)?);
    project.spawn("first", &template)?.purge()?;
    let (empty, resident) = (raw.bytes()?, memory::resident()?);

    let mut world = open(&project)?;
    let (time, ()) = millis(|| {
        for_each(&mut world, 0..size, |world, n| {
            world.spawn(id(n), &template)
        })
    })?;
    row("spawn all", time, "ms", None);
    row(
        "stored for one that has not changed",
        (raw.bytes()? - empty) / size as f64,
        "bytes",
        2048.0,
    );
    let live = |world: &mut World, numbers| {
        for_each(world, numbers, |world, n| {
            write(world, n, 100 + n)?;
            world.remember(id(n), (0..20).map(note))
        })
    };
    row(
        "one write and 20 notes each",
        millis(|| live(&mut world, 0..size))?.0,
        "ms",
        None,
    );
    row(
        "stored for one that has",
        (raw.bytes()? - empty) / size as f64,
        "bytes",
        None,
    );
    row("memory", memory::resident()? - resident, "MB", None);
    let mut times = Vec::new();
    for _ in 0..5 {
        drop(world);
        let (time, reopened) = millis(|| open(&project))?;
        times.push(time);
        world = reopened;
    }
    row("open and boot all", quantile(times, 0.5), "ms", None);

    let (saves, floor) = saves(&mut world, &raw)?;
    row("save", saves, "ms", None);
    row(
        "save ÷ a raw listing and durable write",
        saves / floor,
        "×",
        2.0,
    );
    loads(&mut world, &raw, size)?;
    frames(&mut world, size)?;

    let (writing, file) = millis(|| {
        let mut file = Vec::new();
        project.export_slot("quick", &mut file)?;
        Ok(file)
    })?;
    row("write a save file", writing, "ms", None);
    row(
        "save file, for each character",
        file.len() as f64 / size as f64,
        "bytes",
        None,
    );
    let other = Engine::new(SqliteStore::open(folder.path().join("other.db"))?).project("game")?;
    let restore = || {
        Ok(other
            .import_slot("quick", std::io::Cursor::new(file))
            .and_then(|_| other.load("quick"))?)
    };
    let time = millis(restore)?.0;
    row("import and load it in an empty store", time, "ms", None);
    row("that ÷ writing it", time / writing, "×", 3.0);

    // A tenth of the characters get a hundred times the history and memory.
    for _ in 0..100 {
        live(&mut world, 0..size / 10)?;
    }
    let (saves, floor) = self::saves(&mut world, &raw)?;
    row(
        "save ÷ raw, with ten times the history and memory",
        saves / floor,
        "×",
        2.0,
    );
    row(
        "prune all that",
        millis(|| Ok(project.prune()?))?.0,
        "ms",
        None,
    );
    Ok(())
}

/// The medians of a save and of its floor, taken in turns, each after a write.
fn saves(world: &mut World, raw: &Raw) -> Result<(f64, f64)> {
    let (mut saves, mut floors) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        for_each(world, round..=round, |world, n| {
            world.remember(id(n), [note(n)])
        })?;
        saves.push(millis(|| for_each(world, 0..1, |world, _| world.save("quick")))?.0);
        for_each(world, round..=round, |world, n| {
            world.remember(id(n), [note(n)])
        })?;
        floors.push(millis(|| raw.save())?.0);
    }
    Ok((quantile(saves, 0.5), quantile(floors, 0.5)))
}

fn loads(world: &mut World, raw: &Raw, size: usize) -> Result<()> {
    let (mut idle, mut loads, mut listings) = (Vec::new(), Vec::new(), Vec::new());
    let load = |world: &mut World| millis(|| for_each(world, 0..1, |world, _| world.load("quick")));
    for round in 0..ROUNDS {
        for_each(world, 0..1, |world, _| world.save("quick"))?;
        idle.push(load(world)?.0);
        for_each(world, (round..size).step_by(100), |world, n| {
            write(world, n, round)?;
            world.remember(id(n), [note(round)])
        })?;
        loads.push(load(world)?.0);
        listings.push(millis(|| raw.list())?.0);
    }
    let [idle, load, listing] = [idle, loads, listings].map(|times| quantile(times, 0.5));
    row("load after 1% have changed", load, "ms", None);
    row(
        "load with no change ÷ a raw listing",
        idle / listing,
        "×",
        None,
    );
    row(
        "load, for each that has changed",
        (load - idle) / (size / 100) as f64,
        "ms",
        None,
    );
    Ok(())
}

/// What the game has to say to a character.
enum Call {
    Remember(Note),
    Put(Vec<u8>),
    Recall(Query),
    Context,
}

/// Each frame polls, and queues 80 notes, 10 writes, 5 recalls and 5 contexts. A save is always under way.
/// Making up the texts is the game's own work, and is not timed.
fn frames(world: &mut World, size: usize) -> Result<()> {
    let (mut times, mut saving) = (Vec::new(), None);
    let player = Context::player("wren")?;
    let (start, path) = (Instant::now(), Dimension::ALL[5].path());
    while times.len() < FRAMES {
        let call = |number: usize| {
            let call = match number {
                0..80 => Call::Remember(note(number)),
                80..90 => Call::Put(record(times.len())),
                90..95 => Call::Recall(Query::text("the ferry")),
                _ => Call::Context,
            };
            (id(pick(times.len() * CALLS + number, size)), call)
        };
        let calls = Vec::from_iter((0..CALLS).map(call));
        let begun = Instant::now();
        for done in &world.poll() {
            saving.take_if(|ticket| *ticket == done.ticket);
            done.result.as_ref().map_err(ToString::to_string)?;
        }
        // A refused call would be quicker, so a frame that lacks room only polls, and has collected
        // too little for that to count.
        if world.room() > CALLS {
            if saving.is_none() {
                saving = Some(world.save("quick")?);
            }
            for (id, call) in calls {
                match call {
                    Call::Remember(note) => world.remember(id, [note])?,
                    Call::Put(body) => world.put(id, path.as_str(), body, Expect::Any)?,
                    Call::Recall(query) => world.recall(id, query)?,
                    Call::Context => world.context(id, player.clone(), 16_000)?,
                };
            }
            times.push(begun.elapsed().div_duration_f64(FRAME) * 100.0);
        }
        std::thread::sleep(FRAME.saturating_sub(begun.elapsed()));
    }
    collect(world)?;
    row(
        "100 calls and a poll, median",
        quantile(times.clone(), 0.5),
        "% of a frame",
        None,
    );
    row(
        "100 calls and a poll, p99",
        quantile(times, 0.99),
        "% of a frame",
        2.0,
    );
    row(
        "calls completed while saves run",
        (FRAMES * CALLS) as f64 / start.elapsed().as_secs_f64(),
        "a second",
        None,
    );
    Ok(())
}
