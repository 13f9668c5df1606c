//! A day or an instant, each of which stays what it is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uaix_core::Problem;

use crate::Time;

pub(super) const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

/// A day, written `2031-05-08`, or an instant, written in RFC 3339.
///
/// It reads all that [`Time`] does. Text without a time of day is a day, and is never given one.
/// Against an instant, a day is taken in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct When {
    start: Time,
    is_day: bool,
}

impl When {
    /// The instant, unless it is a day.
    pub fn instant(self) -> Option<Time> {
        (!self.is_day).then_some(self.start)
    }

    /// Where an interval that begins with it begins, in Unix milliseconds.
    pub(super) fn start(self) -> i64 {
        self.start.unix_millis()
    }

    /// Where an interval that ends with it ends: at an instant, or when a day is over.
    pub(super) fn end(self) -> i64 {
        self.start() + if self.is_day { DAY_MILLIS } else { 0 }
    }
}

impl From<Time> for When {
    fn from(start: Time) -> Self {
        Self {
            start,
            is_day: false,
        }
    }
}

impl FromStr for When {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let start: Time = text.parse()?;
        let text = text.trim();
        let is_unix_time = text.parse::<f64>().is_ok_and(|number| number >= 1e8);
        let has_hour = |pair: &[u8]| pair[0].is_ascii_digit() && b":Tt ".contains(&pair[1]);
        let has_clock = text.contains(':')
            || (text.as_bytes().windows(2).any(has_hour)
                && text.parse::<jiff::civil::DateTime>().is_ok());
        Ok(Self {
            start,
            is_day: !is_unix_time && !has_clock,
        })
    }
}

impl TryFrom<String> for When {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl From<When> for String {
    fn from(when: When) -> Self {
        when.to_string()
    }
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let instant = self.start.to_string();
        match instant.split_once('T') {
            Some((day, _)) if self.is_day => f.pad(day),
            _ => f.pad(&instant),
        }
    }
}
