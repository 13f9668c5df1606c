//! Lets a synchronous store call an async client.
//!
//! A [`Runtime`] can be built, called and dropped on any thread: inside a tokio runtime of either
//! flavour, or outside.
//!
//! ```
//! use std::time::Duration;
//!
//! let runtime = uaix_runtime::Runtime::new("my-store")?;
//! assert_eq!(runtime.run(Duration::from_secs(30), async { 6 * 7 })?, 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, io};

use tokio::runtime::{Builder, Handle, RuntimeFlavor};

/// The workers only wait for the network. The second keeps small calls moving beside a large one.
const WORKERS: usize = 2;

/// A small tokio runtime, with timers and I/O, that synchronous code hands futures to.
#[derive(Debug)]
pub struct Runtime {
    /// Taken on drop. It is shared only for the length of a call.
    owned: Option<Arc<tokio::runtime::Runtime>>,
}

/// Why a future gave no result. Some or all of its work may have been done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunError {
    /// It did not finish within this time.
    TimedOut(Duration),
    /// It panicked.
    Panicked,
    /// The system would not start a thread for it.
    NoThread,
}

impl Runtime {
    /// Starts the threads, which are called `name`.
    pub fn new(name: &str) -> io::Result<Self> {
        Self::built(Builder::new_multi_thread().worker_threads(WORKERS), name)
    }

    /// A runtime whose callers do the work, which spares each call two changes of thread.
    ///
    /// It stands still between calls, so it suits only a client that spawns no task. A caller that
    /// is inside another runtime may not drive this one, and borrows a pooled thread for the call.
    pub fn without_workers(name: &str) -> io::Result<Self> {
        // Were every thread of the pool lent, a call could not look up its server's name.
        let threads = usize::from(u16::MAX);
        Self::built(
            Builder::new_current_thread().max_blocking_threads(threads),
            name,
        )
    }

    fn built(builder: &mut Builder, name: &str) -> io::Result<Self> {
        let owned = Some(Arc::new(builder.thread_name(name).enable_all().build()?));
        Ok(Self { owned })
    }

    /// Runs `future` and blocks the calling thread until it ends or `timeout` has passed. A future
    /// that runs out of time is dropped at its next `await`.
    pub fn run<F>(&self, timeout: Duration, future: F) -> Result<F::Output, RunError>
    where
        F: Future + Send + 'static,
        F::Output: Send + 'static,
    {
        let runtime = self.owned.as_ref().expect("only a drop takes it");
        if runtime.handle().runtime_flavor() == RuntimeFlavor::MultiThread {
            return hand_over(runtime.handle(), timeout, future);
        }
        let (future, shared) = (Box::pin(future), Arc::clone(runtime));
        let drive = move || {
            let timed = async { tokio::time::timeout(timeout, future).await };
            let outcome = catch_unwind(AssertUnwindSafe(|| shared.block_on(timed)));
            (outcome.map_err(|_| RunError::Panicked)?).map_err(|_| RunError::TimedOut(timeout))
        };
        if Handle::try_current().is_err() {
            return drive();
        }
        let (reply, replied) = mpsc::sync_channel(1);
        let lend = || runtime.spawn_blocking(move || drop(reply.send(drive())));
        catch_unwind(AssertUnwindSafe(lend)).map_err(|_| RunError::NoThread)?;
        replied.recv().unwrap_or(Err(RunError::Panicked))
    }
}

/// The caller's thread keeps the time, so the wait ends even if every worker is stuck.
fn hand_over<F>(workers: &Handle, timeout: Duration, future: F) -> Result<F::Output, RunError>
where
    F: Future + Send + 'static,
    F::Output: Send + 'static,
{
    let (reply, replied) = mpsc::sync_channel(1);
    let task = workers.spawn(async move {
        // Nobody listens once the time is up.
        let _ = reply.send(future.await);
    });
    replied.recv_timeout(timeout).map_err(|error| match error {
        RecvTimeoutError::Timeout => {
            task.abort();
            RunError::TimedOut(timeout)
        }
        RecvTimeoutError::Disconnected => RunError::Panicked,
    })
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // A plain drop waits for the workers, which panics inside another runtime.
        if let Some(runtime) = self.owned.take().and_then(Arc::into_inner) {
            runtime.shutdown_background();
        }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(timeout) => write!(f, "no answer within {timeout:?}"),
            Self::Panicked => f.write_str("the client panicked"),
            Self::NoThread => f.write_str("no thread could be started for the call"),
        }
    }
}

impl std::error::Error for RunError {}
