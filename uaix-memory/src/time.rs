//! When something happened, as people and programs write that.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use uaix_core::{Problem, ProblemKind};

/// An instant from the year -9999 to 9999, so that a game's calendar fits. It is written in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Time(jiff::Timestamp);

/// Commas and full stops have been taken out of the text that these are tried on.
const DATES: [&str; 8] = [
    "%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d/%m/%Y", "%m/%d/%Y",
];
const CLOCKS: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M %p", "%I:%M:%S %p"];
/// As seconds this is the year 5138, and as milliseconds 1973.
const FIRST_MILLISECOND: i64 = 100_000_000_000;
/// A smaller number is more likely a year, or a date without hyphens, than a Unix time.
const FIRST_SECOND: i64 = 100_000_000;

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

    fn in_utc(time: DateTime) -> Option<Self> {
        TimeZone::UTC.to_timestamp(time).ok().map(Self)
    }

    /// Every instant that `text` can be read as.
    fn readings(text: &str) -> Vec<Self> {
        let zoned = text
            .parse()
            .ok()
            .or_else(|| Some(rfc2822::parse(text).ok()?.timestamp()));
        let text = text.strip_suffix("UTC").unwrap_or(text).trim_end();
        let iso = || Self::in_utc(text.parse().ok()?);
        let unix = || match text.split('.').next()?.parse().ok()? {
            millis @ FIRST_MILLISECOND.. => Self::from_unix_millis(millis),
            seconds @ FIRST_SECOND.. => Self::from_unix_millis(seconds * 1000),
            _ => None,
        };
        if let Some(time) = zoned.map(Self).or_else(iso).or_else(unix) {
            return vec![time];
        }

        let is_filler = |word: &&str| !["", "at", "on"].contains(word);
        let dotted = text.replace(". ", " ").replace('.', "/");
        let text = dotted
            .split([' ', ','])
            .filter(is_filler)
            .collect::<Vec<_>>()
            .join(" ");
        let read = |format: String| {
            let parts = strtime::parse(format, &text).ok()?;
            let date: Date = parts.to_date().ok().filter(|date| date.year() >= 100)?;
            Self::in_utc(date.to_datetime(parts.to_time().unwrap_or_default()))
        };
        let formats = DATES.iter().flat_map(|date| {
            let timed = CLOCKS
                .iter()
                .flat_map(move |clock| [format!("{date} {clock}"), format!("{clock} {date}")]);
            timed.chain([date.to_string()])
        });
        let mut readings: Vec<_> = formats.filter_map(read).collect();
        readings.sort();
        readings.dedup();
        readings
    }
}

/// Reads RFC 3339, RFC 2822, Unix seconds or milliseconds, and dates such as `2023/05/08` or
/// `8 May 2023, 1:56 pm`. Without a zone it is UTC. `05/08/2023` is refused as ambiguous.
impl FromStr for Time {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let how = match Self::readings(text.trim())[..] {
            [time] => return Ok(time),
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
