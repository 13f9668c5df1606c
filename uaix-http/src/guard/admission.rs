//! Room for requests, and the threads on which they call the engine.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use uaix_core::Digest;

use super::rate::Rates;
use crate::Limits;
use crate::refusal::{Refusal, Result};

/// How many imports and exports may each hold a whole package in memory. More wait their turn.
const ARCHIVES: usize = 4;

pub(crate) struct Admission {
    capacity: u32,
    slots: Arc<Semaphore>,
    archives: Arc<Semaphore>,
    rates: Mutex<Rates>,
}

/// A request's place among those that may run at once. It is free when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Slot(Vec<Arc<OwnedSemaphorePermit>>);

fn overloaded() -> Refusal {
    let detail = "the service is full or stopping, and did nothing; try again";
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", detail)
}

impl Admission {
    pub(crate) fn new(limits: &Limits) -> Self {
        // No more fit a semaphore on every platform.
        let capacity = limits.concurrency.get().min(1 << 20);
        Self {
            capacity,
            slots: Arc::new(Semaphore::new(capacity as usize)),
            archives: Arc::new(Semaphore::new(ARCHIVES)),
            rates: Mutex::new(Rates::new(limits.rate)),
        }
    }

    /// A slot, or a refusal at once.
    pub(crate) fn enter(&self) -> Result<Slot> {
        let permit = self.slots.clone().try_acquire_owned();
        Ok(Slot(vec![Arc::new(permit.map_err(|_| overloaded())?)]))
    }

    /// A slot for the holder of `secret`, if that is within its rate.
    pub(super) fn enter_as(&self, secret: &str) -> Result<Slot> {
        let holder = Digest::of(secret);
        let mut rates = self.rates.lock().unwrap_or_else(PoisonError::into_inner);
        if !rates.allows(holder, Instant::now()) {
            let detail = "this token sends too many requests, and this one did nothing; slow down";
            return Err(Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                "rate_limited",
                detail,
            ));
        }
        self.enter()
    }

    /// Waits until `slot` may hold a whole package in memory.
    pub(crate) async fn make_room_for_archive(&self, slot: &mut Slot) -> Result<()> {
        let permit = self.archives.clone().acquire_owned().await;
        slot.0.push(Arc::new(permit.map_err(|_| overloaded())?));
        Ok(())
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.capacity as usize - self.slots.available_permits()
    }

    pub(crate) async fn drain(&self) {
        // It fails only if another call has drained it.
        let _all = self.slots.acquire_many(self.capacity).await;
        self.slots.close();
    }
}

impl Slot {
    /// Runs blocking work off the runtime's threads. The work keeps the slot until it ends, even if
    /// nobody waits for it by then.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (slot, span) = (self.clone(), tracing::Span::current());
        let task = tokio::task::spawn_blocking(move || {
            let _slot = slot;
            span.in_scope(work)
        });
        let panicked =
            |error| Refusal::internal(StatusCode::INTERNAL_SERVER_ERROR, "internal", error);
        task.await.map_err(panicked)?
    }
}
