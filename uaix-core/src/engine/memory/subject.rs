//! [`Subject`]: whom a memory is about.

use std::fmt;
use std::str::FromStr;

use crate::record::{Digest, serde_as_text};
use crate::{Problem, ProblemKind, limits};

/// A person or thing, by the id that an issuer gave it, and never by a name.
///
/// It is written `issuer:id`, as in `steam:76561198`. The two parts are compared whole, so one id
/// from two issuers is two subjects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    issuer: String,
    id: String,
}

impl Subject {
    /// Each part is one line of at most [`limits::NAME_BYTES`] bytes, and the issuer has no colon.
    /// Spaces around either are dropped.
    pub fn new(issuer: impl AsRef<str>, id: impl AsRef<str>) -> Result<Self, Problem> {
        let (issuer, id) = (issuer.as_ref().trim(), id.as_ref().trim());
        let is_fit = |part: &str| {
            (1..=limits::NAME_BYTES).contains(&part.len()) && !part.contains(char::is_control)
        };
        if !is_fit(issuer) || !is_fit(id) || issuer.contains(':') {
            return Err(Problem::new(
                ProblemKind::Argument,
                "a subject needs an issuer without a colon and an id, each one short line",
                "write it as ISSUER:ID, such as accounts:4711, since a name identifies nobody",
            ));
        }
        Ok(Self {
            issuer: issuer.into(),
            id: id.into(),
        })
    }

    /// Who gave the id.
    pub fn issuer(&self) -> &str {
        &self.issuer
    }

    /// The id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// All that the engine itself stores of a subject.
    pub(super) fn digest(&self) -> Digest {
        Digest::of(format!("uaix subject\n{self}"))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.issuer, self.id)
    }
}

impl FromStr for Subject {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (issuer, id) = text.split_once(':').unwrap_or(("", text));
        Self::new(issuer, id)
    }
}

serde_as_text!(Subject);
