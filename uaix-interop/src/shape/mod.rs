//! Reading typed values out of strictly parsed JSON.
//!
//! Serde stops at the first fault and quotes the value, which may be a secret. This reads on, gives
//! each fault its JSON Pointer, and quotes nothing.

mod declare;

use serde::Serialize;
use uaix_core::{Error, Json, Problem, ProblemKind};

pub(crate) use declare::{choice, object};

/// Once a document has failed, findings beyond this many are dropped, which bounds their memory.
pub(crate) const FINDINGS: usize = 10_000;

/// A place where a document departs from its type.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) pointer: String,
    pub(crate) message: String,
}

/// A type with a JSON form.
pub(crate) trait Shape: Sized {
    /// Reads the value at `pointer`. `None` means that there is a fault.
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self>;
}

/// The pointer of a member or item of the value at `pointer`.
pub(crate) fn child(pointer: &str, token: impl ToString) -> String {
    let token = token.to_string().replace('~', "~0").replace('/', "~1");
    format!("{pointer}/{token}")
}

/// Passes `value` on, and without one records what it must be.
pub(crate) fn expect<T>(
    value: Option<T>,
    what: &str,
    pointer: &str,
    faults: &mut Vec<Fault>,
) -> Option<T> {
    if value.is_none() && faults.len() < FINDINGS {
        faults.push(Fault {
            pointer: pointer.to_owned(),
            message: format!("it must be {what}"),
        });
    }
    value
}

/// Reads a member that must be there.
pub(crate) fn required<T: Shape>(
    object: &Json,
    key: &str,
    pointer: &str,
    faults: &mut Vec<Fault>,
) -> Option<T> {
    let pointer = child(pointer, key);
    let member = expect(object.get(key), "given", &pointer, faults)?;
    T::read(member, &pointer, faults)
}

/// Reads a member that may be absent or null.
pub(crate) fn optional<T: Shape>(
    object: &Json,
    key: &str,
    pointer: &str,
    faults: &mut Vec<Fault>,
) -> Option<Option<T>> {
    match object.get(key) {
        None | Some(Json::Null) => Some(None),
        Some(member) => T::read(member, &child(pointer, key), faults).map(Some),
    }
}

/// The JSON of a value, held to the rules of parsed JSON: no key twice, and no deeper than the limit.
pub(crate) fn to_json(value: &impl Serialize) -> Result<Json, Problem> {
    let text = serde_json::to_string(value)
        .map_err(|error| Problem::new(ProblemKind::Json, error.to_string(), "correct it"))?;
    Json::parse(&text)
}

/// The error for a document that has `problems`, each with its pointer.
pub(crate) fn refusal<'a>(
    problems: impl Iterator<Item = (ProblemKind, &'a str, &'a str)>,
    help: &str,
) -> Error {
    let problem = |(kind, pointer, message): (_, &str, &str)| match pointer {
        "" => Problem::new(kind, message, help),
        _ => Problem::new(kind, format!("{}: {message}", pointer.escape_debug()), help),
    };
    Error::Invalid(problems.map(problem).collect())
}

impl Shape for Json {
    fn read(json: &Json, _: &str, _: &mut Vec<Fault>) -> Option<Self> {
        Some(json.clone())
    }
}

impl Shape for String {
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
        expect(json.as_str().map(Self::from), "a string", pointer, faults)
    }
}

impl Shape for bool {
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
        let value = match json {
            Json::Bool(value) => Some(*value),
            _ => None,
        };
        expect(value, "true or false", pointer, faults)
    }
}

impl Shape for u32 {
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
        let value = json.as_u64().and_then(|number| number.try_into().ok());
        let what = "a whole number from 0 to 4294967295";
        expect(value, what, pointer, faults)
    }
}

impl<T: Shape> Shape for Vec<T> {
    fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
        let items = expect(json.as_array(), "a list", pointer, faults)?.iter();
        // Two passes, so that one bad item does not hide the next.
        let items: Vec<_> = items
            .enumerate()
            .map(|(index, item)| T::read(item, &child(pointer, index), faults))
            .collect();
        items.into_iter().collect()
    }
}
