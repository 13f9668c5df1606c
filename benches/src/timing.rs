//! Timing several things in one run, so that whatever else the machine does falls on them all.

use std::fmt;
use std::time::{Duration, Instant};

/// How long each of many calls took.
#[derive(Clone, Debug, Default)]
pub struct Times(Vec<Duration>);

impl Times {
    /// The time that half of the calls stayed within.
    pub fn median(&self) -> Duration {
        self.quantile(0.5)
    }

    /// The time that 99% of the calls stayed within.
    pub fn p99(&self) -> Duration {
        self.quantile(0.99)
    }

    /// The time of all the calls together.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }

    /// How many times as long as the other's median this one's is.
    pub fn over(&self, other: &Self) -> f64 {
        self.median().div_duration_f64(other.median())
    }

    fn quantile(&self, share: f64) -> Duration {
        let place = (self.0.len().saturating_sub(1) as f64 * share).round();
        self.0.get(place as usize).copied().unwrap_or_default()
    }
}

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort();
        Self(times)
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1?} (p99 {:.1?})", self.median(), self.p99())
    }
}

/// How long `work` takes, with the freeing of what it returns.
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    drop(std::hint::black_box(work()));
    start.elapsed()
}

/// Calls each side `calls` times, in turns of `burst`. A side is given the number of its call, and
/// returns the time of the part that counts.
pub fn take_turns<const SIDES: usize>(
    calls: usize,
    burst: usize,
    mut sides: [&mut dyn FnMut(usize) -> Duration; SIDES],
) -> [Times; SIDES] {
    let mut times = [const { Vec::new() }; SIDES];
    for start in (0..calls).step_by(burst) {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            times.extend((start..calls.min(start + burst)).map(side));
        }
    }
    times.map(Times::from_iter)
}
