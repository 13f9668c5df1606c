//! What every write to a profile states, and what is kept of that.

use serde::{Deserialize, Serialize};
use uaix_core::memory::MemoryDraft;
use uaix_core::{Authority, EntryId, Expect, Problem, Reason, Result};

use crate::Time;

/// The revision that a write follows, on whose authority it is made, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    deny_unknown_fields,
    bound = "R: std::fmt::Display + std::str::FromStr<Err = Problem>"
)]
#[cfg_attr(feature = "schema", schemars(bound = "", rename = "Change"))]
#[non_exhaustive]
#[must_use]
pub struct Change<R = EntryId> {
    /// The revision that it follows: an id, `none` or `any`.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub expect: Expect<R>,
    /// Why it is made.
    pub reason: Reason,
    /// Whom it is attributed to, if not the caller. That needs the scope `record:govern`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub authority: Option<Authority>,
}

impl<R> Change<R> {
    /// A change on the caller's own authority.
    pub fn new(expect: Expect<R>, reason: impl AsRef<str>) -> Result<Self, Problem> {
        Ok(Self {
            expect,
            reason: Reason::new(reason)?,
            authority: None,
        })
    }

    /// Attributes it to someone else.
    pub fn authority(mut self, authority: Authority) -> Self {
        self.authority = Some(authority);
        self
    }
}

impl Change {
    /// Checks the expected revision, and attributes what the draft writes next.
    pub(super) fn begin(
        &self,
        draft: &mut MemoryDraft<'_, '_>,
        current: Option<EntryId>,
    ) -> Result<()> {
        self.authority
            .iter()
            .try_for_each(|authority| draft.act_as(authority))?;
        self.expect.check(current, "the profile")
    }
}

/// When something was stored, by whom and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attribution {
    /// When, by the engine's clock.
    pub at: Time,
    /// By whom.
    pub authority: Authority,
    /// Why.
    pub reason: Reason,
}
