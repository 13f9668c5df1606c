//! The names that a game chooses for its profiles. Each is compared whole.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uaix_core::{Problem, ProblemKind, limits};

fn line(text: &str, what: &str) -> Result<String, Problem> {
    let text = text.trim();
    if text.is_empty() || text.len() > limits::NAME_BYTES || text.contains(char::is_control) {
        let cause = format!("the {what} is blank, too long, or has a control character");
        let help = format!("give one line of at most {} bytes", limits::NAME_BYTES);
        return Err(Problem::new(ProblemKind::Argument, cause, help));
    }
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn tag(text: &str, what: &str) -> Result<String, Problem> {
    let tag = line(text, what)?.to_ascii_lowercase().replace('_', "-");
    let is_subtag = |part: &str| {
        (1..=8).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    if !tag.split('-').all(is_subtag) || !tag.starts_with(char::is_alphabetic) {
        let cause = format!("{text:?} is not a language tag");
        return Err(Problem::new(
            ProblemKind::Argument,
            cause,
            "write it as en or pt-BR",
        ));
    }
    Ok(tag)
}

macro_rules! names {
    ($($(#[$meta:meta])* $name:ident($what:literal, $check:ident),)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// Checks `text`, which must be one short line. Spaces around it are dropped, and each
            /// run of them in it becomes one.
            pub fn new(text: impl AsRef<str>) -> Result<Self, Problem> {
                $check(text.as_ref(), $what).map(Self)
            }

            /// The text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = Problem;

            fn try_from(text: String) -> Result<Self, Problem> {
                Self::new(text)
            }
        }

        impl FromStr for $name {
            type Err = Problem;

            fn from_str(text: &str) -> Result<Self, Problem> {
                Self::new(text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )+};
}

names! {
    /// What a profile is kept for, such as `dialogue`.
    Purpose("purpose", line),
    /// Whom a view is made for: a model, a service or a person.
    Recipient("recipient", line),
    /// What an assertion is about, such as `rank`.
    Predicate("predicate", line),
    /// Who or what first gave a piece of knowledge. Two sources of one origin count once.
    Origin("origin", line),
    /// What a number counts, such as `kg`.
    Unit("unit", line),
    /// A BCP 47 language tag, which is kept in lower case.
    Language("language", tag),
}
