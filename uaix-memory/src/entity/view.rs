//! Recall: a bounded view of a profile, for one recipient at one time.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use uaix_core::memory::{MemoryDraft, MemorySnapshot};
use uaix_core::{EntryId, Error, Result, Sensitivity, Subject, estimate_tokens};

use super::{
    Action, Caveat, Claim, EntityProfile, Predicate, Purpose, Recipient, Recorded, render, weigh,
};
use crate::stored::EVIDENCE;
use crate::{Context, Time};

/// What to recall of a profile, and for whom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct ViewRequest {
    /// Whom it is for. The profile's terms must name them.
    pub recipient: Recipient,
    /// "What held then": the time at which claims must be valid. By default it is `believed_at`,
    /// or else now.
    #[serde(default)]
    pub at: Option<Time>,
    /// "What did we believe then": leaves out what was accepted or corrected after this time.
    #[serde(default)]
    pub believed_at: Option<Time>,
    /// The same by a revision of the profile, which is exact where a clock is not.
    #[serde(default)]
    pub believed_through: Option<EntryId>,
    /// The contexts whose claims are wanted, besides the claims that have none.
    #[serde(default)]
    pub contexts: Vec<Context>,
    /// The only predicates that are wanted. If there are none, all are.
    #[serde(default)]
    pub predicates: Vec<Predicate>,
    /// The most claims.
    #[serde(default = "default_limit")]
    pub limit: usize,
    /// The most tokens that the claims take in a prompt.
    #[serde(default = "default_max_tokens")]
    pub max_tokens: usize,
}

fn default_limit() -> usize {
    32
}

fn default_max_tokens() -> usize {
    4096
}

impl ViewRequest {
    /// What is believed to hold now, in at most 32 claims and 4,096 tokens.
    pub fn new(recipient: Recipient) -> Self {
        Self {
            recipient,
            at: None,
            believed_at: None,
            believed_through: None,
            contexts: Vec::new(),
            predicates: Vec::new(),
            limit: default_limit(),
            max_tokens: default_max_tokens(),
        }
    }

    /// Asks what held at `time`. A game with its own calendar gives that calendar's present.
    pub fn at(mut self, time: Time) -> Self {
        self.at = Some(time);
        self
    }

    /// Asks what was believed at `time`, by the engine's clock.
    pub fn believed_at(mut self, time: Time) -> Self {
        self.believed_at = Some(time);
        self
    }

    /// Asks what was believed when the profile was at `revision`.
    pub fn believed_through(mut self, revision: EntryId) -> Self {
        self.believed_through = Some(revision);
        self
    }

    /// Also asks for the claims of this context.
    pub fn context(mut self, context: Context) -> Self {
        self.contexts.push(context);
        self
    }

    /// Adds to the only predicates that are wanted. Whatever disputes one of their claims comes too.
    pub fn predicate(mut self, predicate: Predicate) -> Self {
        self.predicates.push(predicate);
        self
    }

    /// Sets the most claims.
    pub fn limit(mut self, claims: usize) -> Self {
        self.limit = claims;
        self
    }

    /// Sets the most tokens.
    pub fn max_tokens(mut self, tokens: usize) -> Self {
        self.max_tokens = tokens;
        self
    }

    pub(super) fn believes(&self, recorded: &Recorded) -> bool {
        let is_known = |revision, at| {
            self.believed_through.is_none_or(|last| revision <= last)
                && self.believed_at.is_none_or(|then| at <= then)
        };
        let withdrawal = recorded.withdrawn.as_ref();
        is_known(recorded.revision, recorded.believed_since())
            && !withdrawal.is_some_and(|w| is_known(w.revision, w.stored.at))
    }
}

/// What one recipient may know of a subject. It is data, and gives no authority to do anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ProfileView {
    /// Its id in the audit trail.
    pub id: EntryId,
    /// Whom it is about.
    pub subject: Subject,
    /// What it may be used for.
    pub purpose: Purpose,
    /// By whom.
    pub recipient: Recipient,
    /// The time at which its claims are said to hold.
    pub at: Time,
    /// The profile's revision when it was made.
    pub revision: EntryId,
    /// The claims, newest first, with those that conflict side by side.
    pub claims: Vec<Claim>,
    /// What it leaves out.
    pub limits: Vec<Limit>,
}

/// A way in which a view is not the whole of what is believed now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "limit", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Claims did not fit. Those that conflict are left out together, never one side alone.
    Omitted {
        /// How many.
        claims: usize,
    },
    /// It shows what was believed earlier, which may have been corrected since.
    PastBelief,
    /// The caller lacks full clearance. This does not say whether anything is hidden.
    Clearance,
}

impl EntityProfile {
    /// What the request's recipient may be told. Unless the profile's terms name the recipient, it
    /// is refused just as if there were no profile. Either way the audit trail gets a record.
    ///
    /// It needs no more than the right to read the package's memory.
    pub fn view(&self, request: &ViewRequest) -> Result<ProfileView> {
        self.disclose(&request.recipient, |draft| {
            let memory = draft.before();
            let is_allowed = |terms: &super::Terms| terms.recipients.contains(&request.recipient);
            let Some(dossier) = self.find(memory)?.filter(|d| is_allowed(&d.terms)) else {
                return Ok(None);
            };
            let at = request
                .at
                .or(request.believed_at)
                .unwrap_or(memory.now().into());
            let (claims, omitted) = select(&weigh::claims(&dossier, request, at), request, memory)?;
            let is_past = request.believed_at.is_some() || request.believed_through.is_some();
            let limits = [
                (omitted > 0).then_some(Limit::Omitted { claims: omitted }),
                is_past.then_some(Limit::PastBelief),
                (memory.clearance() < Sensitivity::FULL).then_some(Limit::Clearance),
            ];
            let given: Vec<_> = claims
                .iter()
                .map(|c| (c.id, c.assertion.0.sensitivity))
                .collect();
            Ok(Some(ProfileView {
                id: self.audit(draft, &request.recipient, Action::Viewed, &given)?,
                subject: dossier.subject,
                purpose: dossier.purpose,
                recipient: request.recipient.clone(),
                at,
                revision: dossier.revision,
                claims,
                limits: limits.into_iter().flatten().collect(),
            }))
        })
    }

    /// Returns what `make` makes only once its audit record is committed. `None` is a refusal.
    pub(super) fn disclose<T>(
        &self,
        recipient: &Recipient,
        make: impl Fn(&mut MemoryDraft<'_, '_>) -> Result<Option<T>>,
    ) -> Result<T> {
        // What is disclosed must stay out of the receipt, so a replay would have nothing to give.
        let mut outcome = Err(Error::KeyReused);
        self.package
            .change_memory(&self.arguments("disclose", recipient), |draft| {
                outcome = match make(draft) {
                    Ok(Some(made)) => Ok(made),
                    Ok(None) => Err(self.refusal(recipient)),
                    Err(refusal @ Error::Forbidden(_)) => Err(refusal),
                    Err(error) => return Err(error),
                };
                if outcome.is_err() {
                    self.audit(draft, recipient, Action::Refused, &[])?;
                }
                Ok(())
            })?;
        outcome
    }

    /// It is the same whether or not there is a profile.
    fn refusal(&self, recipient: &Recipient) -> Error {
        let (recipient, purpose) = (recipient.as_str(), self.purpose.as_str());
        Error::Forbidden(format!(
            "no profile of the subject for {purpose:?} names {recipient:?} as a recipient"
        ))
    }
}

/// The wanted claims that fit the request's bounds, and how many do not.
fn select(
    all: &[Claim],
    request: &ViewRequest,
    memory: MemorySnapshot<'_>,
) -> Result<(Vec<Claim>, usize)> {
    let mut left: HashMap<_, _> = all.iter().map(|claim| (claim.id, claim)).collect();
    let (mut chosen, mut tokens, mut omitted) = (Vec::new(), 0, 0);
    let is_wanted = |claim: &&Claim| {
        request.predicates.is_empty() || request.predicates.contains(&claim.assertion.0.predicate)
    };
    for claim in all.iter().filter(is_wanted) {
        let (mut group, mut reached) = (Vec::new(), BTreeSet::from([claim.id]));
        while let Some(id) = reached.pop_last() {
            if let Some(claim) = left.remove(&id) {
                reached.extend(
                    claim
                        .conflicts_with
                        .iter()
                        .filter(|id| left.contains_key(id)),
                );
                group.push(claim.clone());
            }
        }
        if chosen.len() + group.len() > request.limit {
            omitted += group.len();
            continue;
        }
        group
            .iter_mut()
            .try_for_each(|claim| check_evidence(claim, memory))?;
        let lines = render::lines(&group, chosen.len());
        let needed: usize = lines.map(|line| estimate_tokens(&line)).sum();
        if tokens + needed > request.max_tokens {
            omitted += group.len();
        } else {
            tokens += needed;
            chosen.extend(group);
        }
    }
    Ok((chosen, omitted))
}

fn check_evidence(claim: &mut Claim, memory: MemorySnapshot<'_>) -> Result<()> {
    for id in claim
        .assertion
        .0
        .evidence
        .iter()
        .filter_map(|source| source.entry)
    {
        if memory.entry(EVIDENCE, id)?.is_none() {
            claim.caveats.push(Caveat::EvidenceMissing);
            break;
        }
    }
    Ok(())
}
