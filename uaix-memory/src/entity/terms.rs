//! What a profile may hold, and who may be shown it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Predicate, Recipient};

/// The terms on which a profile is kept. By default it takes any predicate, and nobody may view it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Terms {
    /// Who may be given a view.
    pub recipients: BTreeSet<Recipient>,
    /// The only predicates that the purpose permits. If there are none, it permits all.
    pub predicates: BTreeSet<Predicate>,
    /// The predicates, such as `likes`, of which two values do not conflict.
    pub many_valued: BTreeSet<Predicate>,
    /// How many days after it was observed an assertion is marked as stale.
    pub fresh_for_days: Option<u32>,
}

impl Terms {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `recipient` be given views.
    pub fn recipient(mut self, recipient: Recipient) -> Self {
        self.recipients.insert(recipient);
        self
    }

    /// Adds to the only predicates that are permitted.
    pub fn predicate(mut self, predicate: Predicate) -> Self {
        self.predicates.insert(predicate);
        self
    }

    /// Lets a predicate have several values at once.
    pub fn many_valued(mut self, predicate: Predicate) -> Self {
        self.many_valued.insert(predicate);
        self
    }

    /// Sets how long an assertion stays fresh.
    pub fn fresh_for_days(mut self, days: u32) -> Self {
        self.fresh_for_days = Some(days);
        self
    }

    pub(super) fn permit(&self, predicate: &Predicate) -> bool {
        self.predicates.is_empty() || self.predicates.contains(predicate)
    }
}
