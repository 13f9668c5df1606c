//! An assertion as a view gives it.

use serde::{Deserialize, Serialize};
use uaix_core::EntryId;

use super::Assertion;
use crate::{Time, Untrusted};

/// An assertion in a view, with what speaks for and against it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Claim {
    /// The assertion's id.
    pub id: EntryId,
    /// What it says, with its evidence.
    pub assertion: Untrusted<Assertion>,
    /// When it was stored. Being recalled never changes that.
    pub stored_at: Time,
    /// The claims that contradict or dispute it, or that it does. The view has them all.
    pub conflicts_with: Vec<EntryId>,
    /// How many separate origins say the same. Repeating or deriving a claim adds none, and no
    /// number of them settles a conflict.
    pub origins: usize,
    /// What else limits its use.
    pub caveats: Vec<Caveat>,
}

/// A reason to rely less on a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// It was observed longer ago than the profile's terms count as fresh.
    Stale,
    /// A policy accepted it, and no reviewer did.
    Unreviewed,
    /// Raw evidence that it cites has been forgotten, or is hidden from the caller.
    EvidenceMissing,
    /// An assertion that it is derived from has been corrected or erased.
    BasisWithdrawn,
}
