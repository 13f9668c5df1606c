//! A game's world on SQLite: frames, saves, loads, storage, and how they grow.
//!
//! Each character has 27 records of 1 KB. Each size runs in a process of its own, for its memory.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use uaix_benches::{boot_everything, persona, record};
use uaix_core::{Dimension, Engine, Project};
use uaix_game::{Expect, QueueFull, Template, Ticket, World, WorldOptions};
use uaix_memory::{Note, Query};
use uaix_store_sqlite::SqliteStore;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 2] = [1_000, 10_000];
const SIZE: &str = "UAIX_CHARACTERS";
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAMES: usize = 600;
const CALLS: usize = 100;
const ROUNDS: usize = 15;

fn main() -> Result<()> {
    if let Ok(size) = std::env::var(SIZE) {
        return measure(size.parse()?);
    }
    let mut runs = Vec::new();
    for size in SIZES {
        let run = Command::new(std::env::current_exe()?)
            .env(SIZE, size.to_string())
            .output()?;
        if !run.status.success() {
            return Err(String::from_utf8_lossy(&run.stderr).into());
        }
        runs.push(String::from_utf8(run.stdout)?);
    }
    println!(
        "{:<58}{:>10}{:>10}{:>8}",
        "Characters", SIZES[0], SIZES[1], "growth"
    );
    for (small, large) in runs[0].lines().zip(runs[1].lines()) {
        let both = small.split_once('\t').zip(large.split_once('\t'));
        let ((name, small), (_, large)) = both.ok_or("a line has no figure")?;
        let (small, large): (f64, f64) = (small.parse()?, large.parse()?);
        println!(
            "{name:<58}{small:>10.2}{large:>10.2}{:>7.1}×",
            large / small
        );
    }
    Ok(())
}

fn row(name: &str, figure: f64) {
    println!("{name}\t{figure}");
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

fn resident_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kilobytes: f64 = line
        .ok_or("no VmRSS")?
        .trim_end_matches("kB")
        .trim()
        .parse()?;
    Ok(kilobytes / 1e3)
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

    fn save(&self) -> Result<()> {
        let mut put = self
            .0
            .prepare_cached("INSERT OR REPLACE INTO raw_saves VALUES ('quick', ?1)")?;
        Ok(put.execute([self.list()?]).map(drop)?)
    }
}

fn measure(size: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("world.db");
    let project = Engine::new(SqliteStore::open(&path)?).project("game")?;
    let (template, raw) = (Template::new("villager", &persona(0)?)?, Raw::open(&path)?);
    project.spawn("first", &template)?.purge()?;
    let (empty, resident) = (raw.bytes()?, resident_megabytes()?);
    let open = |project: &Project| {
        let options = WorldOptions::new().boot(boot_everything());
        Ok(World::open_with(project.clone(), options)?)
    };

    let mut world = open(&project)?;
    let (time, ()) = millis(|| {
        for_each(&mut world, 0..size, |world, n| {
            world.spawn(id(n), &template)
        })
    })?;
    row("Spawn all, ms", time);
    row(
        "Stored for one that has not changed, bytes (under 2,048)",
        (raw.bytes()? - empty) / size as f64,
    );
    let live = |world: &mut World, numbers| {
        for_each(world, numbers, |world, n| {
            write(world, n, 100 + n)?;
            world.remember(id(n), (0..20).map(note))
        })
    };
    row(
        "One write and 20 notes each, ms",
        millis(|| live(&mut world, 0..size))?.0,
    );
    row(
        "Stored for one that has, bytes",
        (raw.bytes()? - empty) / size as f64,
    );
    row(
        "Memory of the process, beyond its start, MB",
        resident_megabytes()? - resident,
    );
    drop(world);
    let (time, mut world) = millis(|| open(&project))?;
    row("Open and boot all, ms", time);

    let (saves, floor) = saves(&mut world, &raw)?;
    row("Save, ms", saves);
    row(
        "Save ÷ raw listing and durable write (at most 2)",
        saves / floor,
    );
    loads(&mut world, &raw, size)?;
    frames(&mut world, size)?;

    let (time, file) = millis(|| {
        let mut file = Vec::new();
        project.export_slot("quick", &mut file)?;
        Ok(file)
    })?;
    row("Write a save file, ms", time);
    row(
        "Its size for each character, bytes",
        file.len() as f64 / size as f64,
    );
    let other = Engine::new(SqliteStore::open(folder.path().join("other.db"))?).project("game")?;
    let restore = || {
        Ok(other
            .import_slot("quick", std::io::Cursor::new(file))
            .and_then(|_| other.load("quick"))?)
    };
    row(
        "Import and load it in an empty store, ms",
        millis(restore)?.0,
    );

    // A tenth of the characters get a hundred times the history and memory.
    for _ in 0..100 {
        live(&mut world, 0..size / 10)?;
    }
    let (saves, floor) = self::saves(&mut world, &raw)?;
    row(
        "Save ÷ raw, with ten times the history and memory",
        saves / floor,
    );
    row("Prune it, ms", millis(|| Ok(project.prune()?))?.0);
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
    row("Load after 1% have changed, ms", load);
    row("Load with no change ÷ raw listing", idle / listing);
    row(
        "Load, for each that has changed, ms",
        (load - idle) / (size / 100) as f64,
    );
    Ok(())
}

/// Each frame polls, and queues 80 notes, 10 writes and 10 recalls. A save is always under way.
fn frames(world: &mut World, size: usize) -> Result<()> {
    let (mut times, mut saving, mut next) = (Vec::new(), None, 0);
    let start = Instant::now();
    while times.len() < FRAMES {
        let begun = Instant::now();
        // A refused call would be quicker, so a frame that lacks room only polls.
        let has_room = world.room() > CALLS;
        for done in world.poll() {
            saving.take_if(|ticket| *ticket == done.ticket);
            done.result?;
        }
        if has_room {
            if saving.is_none() {
                saving = Some(world.save("quick")?);
            }
            for call in 0..CALLS {
                next = (next + 7919) % size;
                match call {
                    0..80 => world.remember(id(next), [note(call)])?,
                    80..90 => write(world, next, times.len())?,
                    _ => world.recall(id(next), Query::text("the ferry"))?,
                };
            }
            times.push(begun.elapsed().div_duration_f64(FRAME) * 100.0);
        }
        std::thread::sleep(FRAME.saturating_sub(begun.elapsed()));
    }
    collect(world)?;
    row(
        "A frame's 100 calls and poll, median, % of the frame",
        quantile(times.clone(), 0.5),
    );
    row("The same, p99 (under 2)", quantile(times, 0.99));
    row(
        "Calls that the worker completes, a second",
        (FRAMES * CALLS) as f64 / start.elapsed().as_secs_f64(),
    );
    Ok(())
}
