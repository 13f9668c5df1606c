//! What the benchmarks share: a persona of a known size, and a fair way to time two things.

mod fts5;

use std::fmt;
use std::time::{Duration, Instant};

use uaix_core::{AdoptOptions, BootOptions, Dimension, Package, Result, Trigger};

pub use fts5::Fts5;

/// Whether the command line names this part of a benchmark, or names none.
pub fn is_wanted(part: &str) -> bool {
    let mut named = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .peekable();
    named.peek().is_none() || named.any(|word| word == part)
}

/// The bytes in each record of [`persona`].
pub const RECORD_BYTES: usize = 1024;

/// A JSON record of [`RECORD_BYTES`] bytes that is different for each `seed`.
pub fn record(seed: usize) -> Vec<u8> {
    let mut text = format!(r#"{{"depth_level_0_to_10":5,"seed":{seed},"notes":""#);
    let words = [
        "tide", "lamp", "gull", "rope", "fog", "brass", "north", "ledger",
    ];
    for index in 0.. {
        if text.len() >= RECORD_BYTES {
            break;
        }
        text.push_str(words[(seed + index * index) % words.len()]);
        text.push(' ');
    }
    text.truncate(RECORD_BYTES - 3);
    (text + "\"}\n").into_bytes()
}

/// A persona with all 27 dimensions.
pub fn persona(seed: usize) -> Result<Package> {
    let dimensions = Dimension::ALL.iter().enumerate();
    let files = dimensions.map(|(index, dimension)| (dimension.path(), record(seed + index)));
    Package::from_files(files, &AdoptOptions::new())
}

/// The options under which all 27 dimensions boot.
pub fn boot_everything() -> BootOptions {
    let triggers = Trigger::ALL.iter().copied();
    triggers.fold(BootOptions::new(), BootOptions::trigger)
}

/// The median times of some work and of its floor, from one run.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    work: Duration,
    floor: Duration,
}

impl Comparison {
    /// Times both `rounds` times. They take turns in short bursts, so that whatever else the
    /// machine does falls on both. Each is given the number of its call.
    pub fn measure(
        rounds: usize,
        mut work: impl FnMut(usize),
        mut floor: impl FnMut(usize),
    ) -> Self {
        const BURST: usize = 50;
        let (mut work_times, mut floor_times) = (Vec::new(), Vec::new());
        for start in (0..rounds).step_by(BURST) {
            let calls = start..rounds.min(start + BURST);
            work_times.extend(calls.clone().map(|call| time(|| work(call))));
            floor_times.extend(calls.map(|call| time(|| floor(call))));
        }
        Self {
            work: median(work_times),
            floor: median(floor_times),
        }
    }
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = |time: Duration| time.as_secs_f64() * 1e6;
        let (work, floor) = (micros(self.work), micros(self.floor));
        write!(f, "{work:>8.1} µs {floor:>8.1} µs {:>7.2}×", work / floor)
    }
}
