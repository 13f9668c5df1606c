//! The stamp of the revisions that a survey makes, if it makes any.

use std::cell::OnceCell;

use crate::Environment;
use crate::package::manifest::Entry;
use crate::record::{Authority, ManifestRevision, Stamp};

/// Minted at its first use, so that opening a sealed package needs no clock or randomness.
pub(super) struct LazyStamp<'a> {
    pub(super) environment: &'a dyn Environment,
    minted: OnceCell<Stamp<'a>>,
}

impl<'a> LazyStamp<'a> {
    pub(super) fn new(environment: &'a dyn Environment) -> Self {
        Self {
            environment,
            minted: OnceCell::new(),
        }
    }

    pub(super) fn get(&self) -> &Stamp<'a> {
        self.minted.get_or_init(|| Stamp {
            environment: self.environment,
            manifest_revision: ManifestRevision::mint(self.environment),
            authority: Authority::author(),
        })
    }

    /// Whether the entry's revision is one that this survey made.
    pub(super) fn is_on(&self, entry: &Entry) -> bool {
        let own = self.minted.get().map(|stamp| stamp.manifest_revision);
        own == Some(entry.revision.manifest_revision)
    }
}
