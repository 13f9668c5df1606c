//! Each token's rate of requests.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use uaix_core::Digest;

const BURST: Duration = Duration::from_secs(1);

/// Each request puts its holder in debt by a share of a second, and time pays the debt off.
pub(super) struct Rates {
    cost: Duration,
    paid_off_at: HashMap<Digest, Instant>,
    swept_at: Option<Instant>,
}

impl Rates {
    pub(super) fn new(per_second: NonZeroU32) -> Self {
        Self {
            cost: BURST / per_second.get(),
            paid_off_at: HashMap::new(),
            swept_at: None,
        }
    }

    pub(super) fn allows(&mut self, holder: Digest, now: Instant) -> bool {
        // Made-up tokens are counted too, so only those of the last two seconds are kept.
        if self.swept_at.is_none_or(|then| now > then + BURST) {
            self.paid_off_at.retain(|_, at| *at > now);
            self.swept_at = Some(now);
        }
        let paid_off_at = self.paid_off_at.entry(holder).or_insert(now);
        let with_this = (*paid_off_at).max(now) + self.cost;
        let is_allowed = with_this <= now + BURST;
        if is_allowed {
            *paid_off_at = with_this;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_allowed_and_then_earned_back_and_idle_holders_are_forgotten() {
        let (mut rates, start) = (Rates::new(NonZeroU32::new(10).unwrap()), Instant::now());
        let mut allowed = |name, millis| {
            let now = start + Duration::from_millis(millis);
            (0..50)
                .filter(|_| rates.allows(Digest::of(name), now))
                .count()
        };
        assert_eq!([allowed("a", 0), allowed("b", 0)], [10, 10]);
        assert_eq!(
            [allowed("a", 99), allowed("a", 300), allowed("a", 9000)],
            [0, 3, 10]
        );
        assert_eq!(rates.paid_off_at.len(), 1);
    }
}
