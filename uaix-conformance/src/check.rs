//! Comparisons that say what was expected and what happened.

use std::fmt::{self, Debug, Display, Write};
use std::panic::Location;

use uaix_core::store::{Row, StoreError};

/// A value, unless the store has been found at fault.
pub(crate) type Check<T = ()> = Result<T, Mismatch>;

#[derive(Debug)]
pub(crate) struct Mismatch {
    pub(crate) expected: String,
    pub(crate) happened: String,
    /// Whether a call failed, as opposed to giving a wrong answer.
    pub(crate) is_error: bool,
    pub(crate) at: &'static Location<'static>,
}

impl Mismatch {
    #[track_caller]
    pub(crate) fn new(expected: impl Display, happened: impl Display) -> Self {
        Self {
            expected: expected.to_string(),
            happened: happened.to_string(),
            is_error: false,
            at: Location::caller(),
        }
    }

    /// Says at which point of a case the expectation held.
    pub(crate) fn when(mut self, moment: impl Display) -> Self {
        self.expected = format!("{moment}, {}", self.expected);
        self
    }

    /// Names the mistake that most often lies behind what happened.
    pub(crate) fn advise(mut self, advice: &str) -> Self {
        if !self.is_error {
            self.happened = format!("{}; {advice}", self.happened);
        }
        self
    }
}

macro_rules! unexpected_errors {
    ($($error:ty => $expected:literal,)+) => {$(
        impl From<$error> for Mismatch {
            #[track_caller]
            fn from(error: $error) -> Self {
                let mismatch = Self::new($expected, format_args!("an error: {error}"));
                Self { is_error: true, ..mismatch }
            }
        }
    )+};
}

unexpected_errors! {
    StoreError => "the call to the store succeeds",
    uaix_core::Error => "the call to the engine succeeds",
    uaix_core::Problem => "the suite's own input is valid",
    std::io::Error => "the suite can use a temporary folder",
}

#[track_caller]
pub(crate) fn ensure(holds: bool, expected: impl Display, otherwise: impl Display) -> Check {
    match holds {
        true => Ok(()),
        false => Err(Mismatch::new(expected, otherwise)),
    }
}

#[track_caller]
pub(crate) fn present<T>(what: impl Display, found: Option<T>) -> Check<T> {
    match found {
        Some(found) => Ok(found),
        None => Err(Mismatch::new(format!("{what} is found"), "it is absent")),
    }
}

#[track_caller]
pub(crate) fn same<T: PartialEq + Debug>(what: impl Display, expected: T, found: T) -> Check {
    ensure(
        expected == found,
        format_args!("{what} is {}", Brief(&expected)),
        format_args!("it is {}", Brief(&found)),
    )
}

/// Points at the first item that differs.
#[track_caller]
pub(crate) fn same_list<T: PartialEq + Debug>(
    what: impl Display,
    expected: &[T],
    found: &[T],
) -> Check {
    if expected == found {
        return Ok(());
    }
    let at = common_prefix(expected, found);
    let tell = |list: &[T]| match list.get(at) {
        Some(item) => format!("{} in all, and item {at} is {}", list.len(), Brief(item)),
        None => format!("{} in all", list.len()),
    };
    let expected = format!("{what} are {}", tell(expected));
    Err(Mismatch::new(expected, format!("they are {}", tell(found))))
}

/// Points at the first byte that differs. `None` is an absence.
#[track_caller]
pub(crate) fn same_bytes(
    what: impl Display,
    expected: Option<&[u8]>,
    found: Option<&[u8]>,
) -> Check {
    if expected == found {
        return Ok(());
    }
    let at = expected.zip(found).map_or(0, |(a, b)| common_prefix(a, b));
    let tell = |bytes: Option<&[u8]>| match bytes {
        None => "absent".to_owned(),
        Some(bytes) if at == 0 || bytes.len() <= Text::SHOWN => format!("{:?}", Text(bytes)),
        Some(bytes) => {
            let (length, rest) = (bytes.len(), Text(&bytes[at..]));
            format!("{length} bytes long, and from byte {at} it is {rest:?}")
        }
    };
    let expected = format!("{what} is {}", tell(expected));
    Err(Mismatch::new(expected, format!("it is {}", tell(found))))
}

/// Compares keys, then sequence numbers and values.
#[track_caller]
pub(crate) fn same_rows(what: impl Display, expected: &[Row], found: &[Row]) -> Check {
    if expected == found {
        return Ok(());
    }
    let [ours, theirs] = [expected, found].map(|r| Vec::from_iter(r.iter().map(|r| Text(&r.key))));
    same_list(format_args!("the keys of {what}"), &ours, &theirs)?;
    for (expected, found) in expected.iter().zip(found) {
        let row = format!("row {:?} of {what}", Text(&expected.key));
        let (ours, theirs) = (Some(&expected.value[..]), Some(&found.value[..]));
        same_bytes(format_args!("the value of {row}"), ours, theirs)?;
        let what = format_args!("the sequence number of {row}");
        same(what, expected.sequence, found.sequence)?;
    }
    Ok(())
}

fn common_prefix<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// Bytes, shown as the start of an escaped string.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Text<'a>(pub(crate) &'a [u8]);

impl Text<'_> {
    const SHOWN: usize = 48;
}

impl Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.len();
        write!(
            f,
            "\"{}\"",
            self.0[..length.min(Self::SHOWN)].escape_ascii()
        )?;
        if length > Self::SHOWN {
            write!(f, "… ({length} bytes)")?;
        }
        Ok(())
    }
}

/// The start of a value's `Debug` form, which could run to megabytes.
struct Brief<'a, T>(&'a T);

impl<T: Debug> Display for Brief<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut start = Start(String::new());
        let is_whole = write!(start, "{:?}", self.0).is_ok();
        write!(f, "{}{}", start.0, if is_whole { "" } else { "…" })
    }
}

/// Ends the formatting with an error once it has enough.
struct Start(String);

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(400 - self.0.len());
        self.0.push_str(&text[..fits]);
        (fits == text.len()).then_some(()).ok_or(fmt::Error)
    }
}
