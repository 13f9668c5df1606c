//! The options of a world.

use std::sync::Arc;

use uaix_core::BootOptions;
use uaix_memory::Indexer;

/// Options for [`World::open_with`](crate::World::open_with).
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldOptions {
    pub(crate) queue: usize,
    pub(crate) boot: BootOptions,
    pub(crate) indexer: Arc<Indexer>,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            queue: 4096,
            boot: BootOptions::new(),
            indexer: Arc::default(),
        }
    }
}

impl WorldOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many calls may be queued, or done and not yet collected. The default is 4,096, and
    /// the least is 1.
    pub fn queue(mut self, calls: usize) -> Self {
        self.queue = calls.max(1);
        self
    }

    /// Sets the triggers and the clearance that every persona is booted with.
    pub fn boot(mut self, options: BootOptions) -> Self {
        self.boot = options;
        self
    }

    /// Sets what recall searches through. The default has no model, and keeps its index in memory.
    ///
    /// Give one that keeps its index elsewhere to [the engine](uaix_core::EngineBuilder::index) too,
    /// so that a prune or a disposal reaches it.
    pub fn indexer(mut self, indexer: Arc<Indexer>) -> Self {
        self.indexer = indexer;
        self
    }
}
