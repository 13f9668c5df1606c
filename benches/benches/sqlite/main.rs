//! Startup and writes on SQLite, beside raw SQLite and beside peers.
//!
//! All the databases are in one folder, in WAL mode with a full sync at each commit. The arguments
//! name the parts to run: `usual`, `peers`, `growth`.

mod growth;
mod peers;
mod raw;
mod stock;

use std::thread;

use raw::Raw;
use stock::Stock;
use uaix_benches::{Figure, Target, Times, is_wanted, pick, record, take_turns, timed};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PACKAGES: usize = 10_000;
/// How many calls one side makes before the next has its turn.
const BURST: usize = 50;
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
            usual(
                &mut stock,
                &Raw::new(&folder.path().join("raw.db"), PACKAGES)?,
            )?;
        }
        if is_wanted("peers") {
            peers::langgraph(&stock, folder.path());
            peers::git(&mut stock, folder.path());
        }
    }
    if is_wanted("growth") {
        growth::measure(folder.path())?;
    }
    Ok(())
}

fn usual(stock: &mut Stock, raw: &Raw) -> Result<()> {
    let payload = (PACKAGES * uaix_core::Dimension::ALL.len() * uaix_benches::RECORD_BYTES) as f64;
    let imported = stock.bytes()?;
    Figure::new(
        "SQLite: stored for each byte of a head",
        imported / payload,
        "bytes",
        Target::None,
    )
    .report();

    let [ours, floor] = startups(stock, raw, 20_000);
    Figure::ratio(
        "SQLite: verified startup ÷ one raw query",
        &ours,
        &floor,
        Target::AtMost(2.0),
    )
    .report();
    let [ours, scan] = take_turns(
        20_000,
        BURST,
        [&mut |call| stock.boot(call), &mut |call| raw.scan(call)],
    );
    let work = "SQLite: the same ÷ a scan of 27 rows by their rowids";
    Figure::ratio(work, &ours, &scan, Target::None).report();
    let [hashed, floor] = take_turns(
        20_000,
        BURST,
        [
            &mut |call| raw.read_and_hash(call + PACKAGES / 2),
            &mut |call| raw.read(call),
        ],
    );
    let work = "SQLite, bare work: that query and SHA-256 ÷ the query";
    Figure::ratio(work, &hashed, &floor, Target::None).report();
    let [ours, pages, floor] = take_turns(
        PACKAGES,
        BURST,
        [
            &mut |call| stock.write(call),
            &mut |call| raw.change_pages(call..call + 1),
            &mut |call| raw.insert(call),
        ],
    );
    Figure::ratio(
        "SQLite: durable write ÷ one raw durable insert",
        &ours,
        &floor,
        Target::AtMost(1.75),
    )
    .report();
    let work = "SQLite, bare work: a raw commit on as many pages ÷ that insert";
    Figure::ratio(work, &pages, &floor, Target::None).report();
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
    let [ours, floor] = startups(stock, raw, 20_000);
    Figure::ratio(
        "SQLite: the same startup, after those writes",
        &ours,
        &floor,
        Target::AtMost(2.0),
    )
    .report();

    let [ours, pages, floor] = batches(stock, raw);
    let work = "SQLite: rate of 64 writes in a batch ÷ raw inserts";
    Figure::ratio(work, &ours, &floor, Target::AtLeast(2.5)).report();
    let work = "SQLite, bare work: rate of a raw batch on as many pages ÷ raw inserts";
    report_rate(work, &pages, &floor);
    let [ours, pages, floor] = threads(stock, raw);
    let work = "SQLite: rate of 8 threads' writes ÷ raw inserts";
    Figure::ratio(work, &ours, &floor, Target::AtLeast(1.0)).report();
    let work = "SQLite, bare work: rate of raw commits of 8 on as many pages ÷ raw inserts";
    report_rate(work, &pages, &floor);
    Ok(())
}

fn report_rate(work: &str, times: &Times, floor: &Times) {
    Figure::new(work, floor.over(times), "×", Target::None)
        .detail(format_args!("{times} beside {floor}"))
        .report();
}

fn startups(stock: &Stock, raw: &Raw, calls: usize) -> [Times; 2] {
    take_turns(
        calls,
        BURST,
        [&mut |call| stock.boot(call), &mut |call| raw.read(call)],
    )
}

/// A turn is ten batches, so that its time includes its share of the log's checkpoints.
fn batches(stock: &mut Stock, raw: &Raw) -> [Times; 3] {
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
            &mut |turn| {
                rounds(turn)
                    .map(|round| raw.change_pages(calls(round)))
                    .sum()
            },
            &mut |turn| {
                rounds(turn)
                    .flat_map(calls)
                    .map(|call| raw.insert(call))
                    .sum()
            },
        ],
    )
}

/// Each thread has packages of its own, and writes to 100 of them in a round. At best, all eight
/// share each commit.
fn threads(stock: &mut Stock, raw: &Raw) -> [Times; 3] {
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
    take_turns(
        15,
        1,
        [
            &mut together,
            &mut |round| {
                let firsts = (round * EACH..(round + 1) * EACH).map(|group| group * THREADS);
                firsts
                    .map(|first| raw.change_pages(first..first + THREADS))
                    .sum()
            },
            &mut |_| (0..THREADS * EACH).map(|call| raw.insert(call)).sum(),
        ],
    )
}
