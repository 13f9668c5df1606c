//! Time and memory of recall as a package grows, on SQLite with an index in a folder, beside FTS5.
//!
//! Arguments pick parts: `10000`, `100000`, `1000000` and `packages`. Memory is measured in a new
//! process, as its peak resident size, which only Linux tells.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use uaix_benches::{Comparison, Fts5, is_wanted};
use uaix_core::{Engine, Project, StoredPackage};
use uaix_memory::{EmbeddedIndex, Indexer, Memory, Note, Query, Time};
use uaix_store_sqlite::SqliteStore;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const QUERIES: usize = 200;
/// Words are drawn by Zipf's law from these ranks. The ranks above stand for stop words, which
/// would slow only FTS5.
const RANKS: [f64; 2] = [50.0, 50_000.0];
/// Tells a new process what to measure, in the folder that it runs in.
const CHILD: &str = "UAIX_BENCH_CHILD";

fn text(random: &mut Rng, words: usize) -> String {
    let word = |_| {
        let rank = (RANKS[0] * (RANKS[1] / RANKS[0]).powf(random.f64())) as u64;
        let mut letters = Rng::with_seed(rank);
        String::from_iter((0..letters.usize(4..10)).map(|_| letters.lowercase()))
    };
    Vec::from_iter((0..words).map(word)).join(" ")
}

/// A minute apart, in threads of twenty, by two speakers.
fn notes(count: usize, seed: u64) -> impl Iterator<Item = Note> {
    let mut random = Rng::with_seed(seed);
    (0..count).map(move |number| {
        let words = random.usize(5..25);
        let mut note = Note::new(text(&mut random, words));
        note.at = Time::from_unix_millis(1_700_000_000_000 + 60_000 * number as i64);
        note.speaker(["Mara", "Tam"][number % 2])
            .thread((number / 20).to_string())
    })
}

fn query(number: usize) -> String {
    text(&mut Rng::with_seed(u64::MAX - number as u64), 4)
}

fn project(folder: &Path) -> Result<Project> {
    Ok(Engine::new(SqliteStore::open(folder.join("store.db"))?).project("bench")?)
}

fn add(project: &Project, number: usize, count: usize) -> Result<()> {
    let name = format!("agent-{number}");
    project.import(&name, &uaix_benches::persona(number)?)?;
    Memory::new(project.package(name)?).remember(notes(count, number as u64))?;
    Ok(())
}

fn saved_index(folder: &Path) -> Arc<Indexer> {
    Arc::new(Indexer::new(EmbeddedIndex::in_folder(folder.join("index"))))
}

/// Opens the store and the index, and asks once.
fn first_query(folder: &Path) -> Result<(Memory, Duration)> {
    let start = Instant::now();
    let memory = Memory::with_indexer(project(folder)?.package("agent-0")?, saved_index(folder));
    assert!(!memory.recall(&Query::text(query(0)))?.hits.is_empty());
    Ok((memory, start.elapsed()))
}

fn bytes_in(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?
            .map(|file| bytes_in(&file?.path()))
            .sum(),
        false => Ok(path.metadata()?.len()),
    }
}

fn grown(count: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    add(&project(folder)?, 0, count)?;
    let (_, rebuild) = first_query(folder)?;
    let opened = (0..5).map(|_| Ok(first_query(folder)?.1));
    let mut opened = opened.collect::<Result<Vec<_>>>()?;
    opened.sort();
    let (open, (memory, _)) = (opened[opened.len() / 2], first_query(folder)?);

    let plain = Fts5::new(notes(count, 0).map(|note| (note.text.clone(), note.text)))?;
    let queries: Vec<_> = (0..QUERIES).map(query).collect();
    let ours = |n: usize| {
        drop(
            memory
                .recall(&Query::text(&queries[n]))
                .expect("recall works"),
        )
    };
    let theirs = |n: usize| drop(plain.search(&queries[n], 10).expect("FTS5 works"));
    println!("{count} notes");
    println!(
        "  query, FTS5's, ratio   {}",
        Comparison::measure(QUERIES, ours, theirs)
    );
    println!("  rebuild                {rebuild:.2?}");
    let share = open.div_duration_f64(rebuild);
    println!("  open and first query   {open:.2?}, {share:.3} of a rebuild");
    println!(
        "  index on disk          {:.1} MB",
        bytes_in(&folder.join("index"))? as f64 / 1e6
    );
    print!(
        "  memory for queries     {}",
        in_new_process("shared", folder)?
    );
    Ok(())
}

fn many_packages() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let project = project(folder.path())?;
    (0..1000).try_for_each(|number| add(&project, number, 100))?;
    println!("1000 packages of 100 notes, each searched");
    print!(
        "  one index in a folder  {}",
        in_new_process("shared", folder.path())?
    );
    print!(
        "  each its own index     {}",
        in_new_process("own", folder.path())?
    );
    Ok(())
}

fn in_new_process(index: &str, folder: &Path) -> Result<String> {
    let output = Command::new(env::current_exe()?)
        .env(CHILD, index)
        .current_dir(folder)
        .output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8(output.stderr)?.into()),
    }
}

/// Searches every package, and prints what the process then holds.
fn search_all(is_shared: bool) -> Result<()> {
    let indexer = saved_index(Path::new("."));
    let memory = |package: StoredPackage| match is_shared {
        true => Memory::with_indexer(package, indexer.clone()),
        false => Memory::new(package),
    };
    let memories: Vec<_> = project(Path::new("."))?
        .packages()?
        .into_iter()
        .map(memory)
        .collect();
    for (number, memory) in memories
        .iter()
        .cycle()
        .take(memories.len().max(20))
        .enumerate()
    {
        memory.recall(&Query::text(query(number)))?;
    }
    let Ok(status) = fs::read_to_string("/proc/self/status") else {
        println!("unknown");
        return Ok(());
    };
    let field = |name| -> Option<u64> {
        status
            .split(name)
            .nth(1)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let (peak, threads) = field("VmHWM:").zip(field("Threads:")).ok_or("no status")?;
    let files = fs::read_dir("/proc/self/fd")?.count();
    println!(
        "{} MB, {threads} thread(s), {files} open files",
        peak * 1024 / 1_000_000
    );
    Ok(())
}

fn main() -> Result<()> {
    if let Ok(index) = env::var(CHILD) {
        return search_all(index == "shared");
    }
    let counts = [10_000, 100_000, 1_000_000].into_iter();
    counts
        .filter(|count| is_wanted(&count.to_string()))
        .try_for_each(grown)?;
    if is_wanted("packages") {
        many_packages()?;
    }
    Ok(())
}
