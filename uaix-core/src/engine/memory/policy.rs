//! Which logs hold new entries for review.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{READING, callers_log};
use crate::engine::authority::{Need, Scope};
use crate::record::LogName;
use crate::{Result, StoredPackage, limits};

/// Which of a package's logs hold what is appended until a reviewer accepts it, whoever appends.
///
/// Unless it is told otherwise, it holds the logs whose names begin with `reviewed/`, and no others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewPolicy {
    /// Whether each log is held, where that has been said.
    logs: BTreeMap<LogName, bool>,
}

impl ReviewPolicy {
    /// Whether what is appended to `log` waits for review.
    pub fn holds(&self, log: impl AsRef<str>) -> bool {
        let log = log.as_ref();
        let said = self.logs.iter().find(|(name, _)| name.as_str() == log);
        said.map_or(log.starts_with("reviewed/"), |(_, holds)| *holds)
    }
}

impl StoredPackage {
    /// The package's review policy.
    pub fn review_policy(&self) -> Result<ReviewPolicy> {
        self.read(READING, |view, _| Ok(view.state.review.clone()))
    }

    /// Says of each log whether new entries are held for review. It needs [`Scope::Admin`].
    ///
    /// What waits already goes on waiting. A rewind leaves the policy as it is, and forks, copies and
    /// full exports carry it.
    pub fn set_review_policy(
        &self,
        holds: impl IntoIterator<Item = (impl AsRef<str>, bool)>,
    ) -> Result<ReviewPolicy> {
        let holds = holds
            .into_iter()
            .map(|(log, holds)| Ok((callers_log(log)?, holds)));
        let holds = holds.collect::<Result<Vec<_>>>()?;
        let request = self.request(&("set_review_policy", &holds));
        let request = Some(request.outlasting_rewinds());
        self.write(Need::Scope(Scope::Admin), request, |draft, _| {
            let policy = &mut draft.state_mut().review;
            policy.logs.extend(holds.iter().cloned());
            limits::at_most(policy.logs.len(), limits::NAMED_THINGS, "logs a policy")?;
            Ok(policy.clone())
        })
    }
}
