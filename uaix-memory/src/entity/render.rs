//! A view in words, for a prompt. Whatever was stored stands in quotes, so it can forge no line.

use std::collections::HashMap;
use std::fmt;

use super::{Assertion, Caveat, Claim, Limit, ProfileView};
use crate::Untrusted;

/// Displays text as a JSON string.
pub(super) struct Quoted<T>(pub(super) T);

impl<T: AsRef<str>> fmt::Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde_json::Value::from(self.0.as_ref()).fmt(f)
    }
}

/// One line: the predicate and value, and then the class, origins, context and dates.
impl fmt::Display for Assertion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is {} ({}",
            Quoted(&self.predicate),
            self.value,
            self.class
        )?;
        for source in &self.evidence {
            write!(f, ", from {}", Quoted(&source.origin))?;
        }
        if let Some(context) = &self.context {
            write!(f, ", only in {}", Quoted(context.as_str()))?;
        }
        let dates = [
            ("observed", self.observed_at),
            ("since", self.valid_from),
            ("until", self.valid_until),
        ];
        for (name, when) in dates {
            when.iter()
                .try_for_each(|when| write!(f, ", {name} {when}"))?;
        }
        f.write_str(")")
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stale => "stale, so it may no longer hold",
            Self::Unreviewed => "unreviewed",
            Self::EvidenceMissing => "its evidence is not available",
            Self::BasisWithdrawn => "what it was derived from is withdrawn",
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Omitted { claims } => write!(f, "Claims left out for lack of room: {claims}."),
            Self::PastBelief => {
                f.write_str("This was believed earlier, and may have been corrected.")
            }
            Self::Clearance => f.write_str("This is limited by clearance."),
        }
    }
}

/// A numbered line for each claim, after `before` earlier ones.
pub(super) fn lines(claims: &[Claim], before: usize) -> impl Iterator<Item = String> {
    let numbers: HashMap<_, _> = claims
        .iter()
        .map(|claim| claim.id)
        .zip(before + 1..)
        .collect();
    claims.iter().map(move |claim| {
        let mut parts = vec![format!("{}. {}", numbers[&claim.id], claim.assertion.0)];
        let rivals = claim.conflicts_with.iter().filter_map(|id| numbers.get(id));
        let rivals: Vec<_> = rivals.map(usize::to_string).collect();
        if !rivals.is_empty() {
            parts.push(format!("in unsettled conflict with {}", rivals.join(", ")));
        }
        if claim.origins > 1 {
            parts.push(format!("{} separate origins", claim.origins));
        }
        parts.extend(claim.caveats.iter().map(Caveat::to_string));
        parts.join("; ")
    })
}

impl ProfileView {
    /// The view in words, for [`PromptOptions::memory`](uaix_core::PromptOptions::memory), which
    /// fences it as data. It does not have the subject's id.
    pub fn render(&self) -> Untrusted<String> {
        let heading = match self.claims.is_empty() {
            true => "Nothing is recalled about the subject.",
            false => "Claims about the subject, which are not established facts:",
        };
        let mut all = vec![heading.to_owned()];
        all.extend(lines(&self.claims, 0));
        all.extend(self.limits.iter().map(Limit::to_string));
        Untrusted(all.join("\n"))
    }
}
