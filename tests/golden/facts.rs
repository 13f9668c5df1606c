//! Named JSON values, kept one on a line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use uaix_core::Digest;

/// A longer string is kept as its hash.
const LONG: usize = 200;

#[derive(Default)]
pub(crate) struct Facts(BTreeMap<String, Value>);

impl Facts {
    pub(crate) fn add(&mut self, name: impl Display, value: impl Serialize) {
        let mut value = serde_json::to_value(value).unwrap();
        shorten(&mut value);
        assert!(self.0.insert(name.to_string(), value).is_none(), "{name}");
    }

    #[cfg(feature = "servers")]
    pub(crate) fn save(&self, file: &Path) {
        let line = |(name, value)| format!("{name}\t{value}\n");
        std::fs::write(file, self.0.iter().map(line).collect::<String>()).unwrap();
    }

    /// These are the facts in `file`, and no others.
    pub(crate) fn assert_hold(&self, file: &Path) {
        let mut expected = self.assert_include(file);
        let new = |name: &&String| expected.0.remove(*name).is_none();
        let new: Vec<_> = self.0.keys().filter(new).collect();
        assert!(new.is_empty(), "{} lacks {new:?}", file.display());
    }

    /// Each fact in `file` is among these. It returns them.
    pub(crate) fn assert_include(&self, file: &Path) -> Self {
        let fact = |line: &str| {
            let (name, value) = line.split_once('\t').unwrap();
            (name.to_owned(), serde_json::from_str(value).unwrap())
        };
        let text = std::fs::read_to_string(file).unwrap();
        let expected = Self(text.lines().map(fact).collect());
        for (name, then) in &expected.0 {
            let now = self.0.get(name).unwrap_or_else(|| panic!("{name} is gone"));
            assert!(keeps(now, then), "{name}\n was: {then}\n  is: {now}");
        }
        expected
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > LONG => *text = format!("#{}", Digest::of(&*text)),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(members) => members.values_mut().for_each(shorten),
        _ => {}
    }
}

/// A later release may give an object more members, and may change nothing else.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn only_a_new_member_is_no_change() {
    use serde_json::json;

    let then = json!([{"a": 1, "b": [null]}]);
    assert!(keeps(&json!([{"a": 1, "b": [null], "c": 2}]), &then));
    for now in [
        json!([{"a": 2, "b": [null]}]),
        json!([{"a": 1, "b": []}]),
        json!([{"a": 1, "b": [null, null]}]),
        json!([{"a": 1}]),
    ] {
        assert!(!keeps(&now, &then), "{now}");
    }
}
