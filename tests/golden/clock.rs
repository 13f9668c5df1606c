//! Time and randomness that are the same in every run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use uaix_core::{Digest, Environment, Timestamp};

/// Each look at it takes a millisecond, so that no two stored times are alike.
pub(crate) struct Clock(AtomicU64);

impl Clock {
    pub(crate) fn at_minute(minute: u64) -> Arc<Self> {
        Arc::new(Self(AtomicU64::new(1_798_761_600_000 + minute * 60_000)))
    }
}

impl Environment for Clock {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(self.0.fetch_add(1, Ordering::SeqCst))
    }

    fn sleep(&self, _: Duration) {}

    fn fill_random(&self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(32) {
            let noise = Digest::of(self.now().unix_millis().to_be_bytes());
            chunk.copy_from_slice(&noise.as_bytes()[..chunk.len()]);
        }
    }
}
