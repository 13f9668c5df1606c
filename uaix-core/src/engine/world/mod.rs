//! A project as a game's world: packages that are spawned from templates, and save slots over all.
//!
//! A slot is only a list of the packages with their sequence numbers, so saving writes to none of
//! them. Loading rewinds those that have moved on, and a prune first stores what the slots need.

mod epoch;
mod file;
mod holds;
mod load;
mod patch;
mod slot;
mod spawn;
mod template;
mod upkeep;

use serde::{Deserialize, Serialize};

pub use epoch::Epoch;
pub(super) use holds::Holds;
pub use load::Loaded;
pub(super) use load::finish_load;
pub use patch::Patched;
pub use slot::Slot;
pub use template::Template;

use super::storage::{Draft, View};
use crate::record::PackageId;

/// What the reserved package keeps of the world.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct World {
    epoch: Epoch,
    /// The one that was saved last comes last.
    slots: Vec<slot::StoredSlot>,
    /// How often the slots have been read in order to erase what they do not need.
    prunes: u64,
    /// The packages that a batch of this epoch may be about to commit to, oldest first.
    in_flight: Vec<PackageId>,
}

impl View {
    fn world(&self) -> Option<&World> {
        self.state.world.as_deref()
    }
}

impl Draft<'_> {
    fn world_mut(&mut self) -> &mut World {
        self.state_mut().world.get_or_insert_default()
    }
}
