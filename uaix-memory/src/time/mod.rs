//! When something happened, as people and programs write that.

mod spelling;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uaix_core::{Problem, ProblemKind};

/// An instant from the year -9999 to 9999, so that a game's calendar fits. It is written in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Time(jiff::Timestamp);

impl Time {
    /// The instant `millis` milliseconds after 1970 began, if that is in range.
    pub fn from_unix_millis(millis: i64) -> Option<Self> {
        jiff::Timestamp::from_millisecond(millis).ok().map(Self)
    }

    /// Milliseconds since 1970 began.
    pub fn unix_millis(self) -> i64 {
        self.0.as_millisecond()
    }

    pub(crate) fn unix_nanos(self) -> i128 {
        self.0.as_nanosecond()
    }

    /// The day in UTC, as a question would name it.
    pub(crate) fn in_words(self) -> String {
        self.0.strftime("%-d %B %Y").to_string()
    }
}

/// Reads RFC 3339, RFC 2822, Unix seconds or milliseconds, and dates such as `2023/05/08` or
/// `8 May 2023, 1:56 pm`. Without a zone it is UTC. `05/08/2023` is refused as ambiguous.
impl FromStr for Time {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let how = match spelling::readings(text.trim())[..] {
            [time] => return Ok(Self(time)),
            [] => "is not a date",
            _ => "is ambiguous: either number could be the month",
        };
        let help = "write it as 2023-05-08T13:56:00Z";
        Err(Problem::new(
            ProblemKind::Argument,
            format!("{text:?} {how}"),
            help,
        ))
    }
}

impl TryFrom<String> for Time {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<uaix_core::Timestamp> for Time {
    fn from(stamp: uaix_core::Timestamp) -> Self {
        let millis = i64::try_from(stamp.unix_millis()).ok();
        millis
            .and_then(Self::from_unix_millis)
            .unwrap_or(Self(jiff::Timestamp::MAX))
    }
}
