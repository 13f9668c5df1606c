//! Startup from a folder or archive, which was verified when it was opened.

use std::sync::Arc;

use super::{BootOptions, Packet, Plan, hidden_problem};
use crate::package::Package;
use crate::{Error, Result};

impl Package {
    /// Starts the persona: all of its records, or an error.
    pub fn boot(&self) -> Result<Packet> {
        self.boot_with(&BootOptions::new())
    }

    /// [`boot`](Self::boot), with triggers or a lower clearance.
    pub fn boot_with(&self, options: &BootOptions) -> Result<Packet> {
        let manifest = &self.manifest;
        if manifest.redaction.is_some_and(|r| r.blocks_startup) {
            return Err(Error::CannotBoot(vec![hidden_problem()]));
        }
        let heads = manifest.entries.iter().map(|e| (&e.revision, e.state()));
        let plan = Plan::new(&manifest.declaration, heads, options)?;
        let identity = Arc::new(manifest.identity());
        let wanted = plan.wanted().iter();
        let records = wanted.map(|&index| self.record(&identity, index)).collect();
        plan.finish(identity, manifest.manifest_revision, records)
    }
}
