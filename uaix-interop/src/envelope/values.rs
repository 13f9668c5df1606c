//! The values that are written as one string: ids, times, and those of `uaix-core`.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use uaix_core::{
    Digest, IdempotencyKey, Json, LogicalPath, ManifestRevision, PackageId, Problem, ProblemKind,
    PublicKey, RevisionId, Sensitivity, Signature, Timestamp, limits,
};

use crate::shape::{Fault, Shape, expect};

/// ASCII alone, so that no id can pass for another.
const ID: &str = "up to 255 ASCII letters, digits and . _ : / @ + -, with a letter or digit first";
const TIME: &str = "a time with its offset, such as 2026-05-08T13:56:00Z";

fn is_id(text: &str) -> bool {
    text.len() <= limits::NAME_BYTES
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._:/@+-".contains(c))
}

fn malformed(what: &str, form: &str) -> Problem {
    Problem::new(
        ProblemKind::Argument,
        format!("the {what} is malformed"),
        format!("give {form}"),
    )
}

macro_rules! id_type {
    ($(#[$meta:meta])* $name:ident, $what:literal) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub struct $name(
            #[cfg_attr(feature = "schema", schemars(pattern(r"^[A-Za-z0-9][A-Za-z0-9._:/@+-]{0,254}$")))]
            String,
        );

        impl $name {
            /// Checks `text`: up to 255 ASCII letters, digits and `. _ : / @ + -`, with a letter or
            /// digit first.
            pub fn new(text: impl Into<String>) -> Result<Self, Problem> {
                let text = Some(text.into()).filter(|text| is_id(text));
                text.map(Self).ok_or_else(|| malformed($what, ID))
            }

            /// The text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&$name> for $name {
            fn from(id: &$name) -> Self {
                id.clone()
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
    };
}

id_type! {
    /// Names an agent, such as `scout` or `did:web:example.org`.
    AgentId, "agent id"
}
id_type! {
    /// Names one packet.
    MessageId, "message id"
}
id_type! {
    /// Names one conversation.
    CorrelationId, "correlation id"
}
id_type! {
    /// Names the kind of a packet's body, such as `uai.agent.ack.v1`.
    ProfileId, "profile"
}

impl From<super::Kind> for ProfileId {
    fn from(kind: super::Kind) -> Self {
        Self(kind.as_str().to_owned())
    }
}

/// An instant, written in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(with = "String", extend("format" = "date-time")))]
pub struct UtcTime(jiff::Timestamp);

impl UtcTime {
    /// Milliseconds since 1970 began.
    pub fn unix_millis(self) -> i64 {
        self.0.as_millisecond()
    }
}

impl From<Timestamp> for UtcTime {
    fn from(stamp: Timestamp) -> Self {
        let millis = i64::try_from(stamp.unix_millis()).unwrap_or(i64::MAX);
        Self(jiff::Timestamp::from_millisecond(millis).unwrap_or(jiff::Timestamp::MAX))
    }
}

impl FromStr for UtcTime {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        text.parse().map(Self).map_err(|_| malformed("time", TIME))
    }
}

impl fmt::Display for UtcTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for UtcTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

macro_rules! read_from_text {
    ($($name:ty: $what:expr,)+) => {$(
        impl Shape for $name {
            fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
                expect(json.as_str().and_then(|text| text.parse().ok()), $what, pointer, faults)
            }
        }
    )+};
}

read_from_text! {
    AgentId: ID,
    CorrelationId: ID,
    MessageId: ID,
    ProfileId: ID,
    UtcTime: TIME,
    Digest: "64 hexadecimal digits",
    IdempotencyKey: "one line of text, of at most 255 bytes",
    LogicalPath: "a path in a package, such as .uai/persona.uai",
    ManifestRevision: "a UUID",
    PackageId: "a UUID",
    PublicKey: "ed25519: and 64 hexadecimal digits",
    RevisionId: "a UUID",
    Sensitivity: "one of Public, Authorized, Internal, Private, Taboo",
    Signature: "128 hexadecimal digits",
}
