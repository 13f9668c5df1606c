//! The RFC 8785 form of a [`Json`].
//!
//! serde_json writes strings as the RFC does, so only the order of keys and the spelling of numbers
//! are added to it. serde_jcs, which takes any value, buffers each member and is ten times slower.

use std::cmp::Ordering;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::Json;

/// A value that serializes with its keys in the RFC's order.
pub(crate) struct Sorted<'j>(pub(crate) &'j Json);

impl Serialize for Sorted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Json::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            Json::Object(members) => {
                let mut members: Vec<_> = members.iter().map(|(k, v)| (k, Sorted(v))).collect();
                members.sort_by(|(a, _), (b, _)| by_utf16(a, b));
                serializer.collect_map(members)
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

fn by_utf16(a: &str, b: &str) -> Ordering {
    // UTF-8 has the same order until it reaches characters that take two units.
    if a.is_ascii() || b.is_ascii() {
        a.cmp(b)
    } else {
        a.encode_utf16().cmp(b.encode_utf16())
    }
}

struct Numbers;

impl Formatter for Numbers {
    fn write_f64<W: Write + ?Sized>(&mut self, to: &mut W, number: f64) -> io::Result<()> {
        Ok(serde_jcs::to_writer(to, &number)?)
    }
}

/// Writes a string or a [`Sorted`] to something that cannot fail.
pub(crate) fn write(value: &(impl Serialize + ?Sized), to: impl Write) {
    let mut serializer = serde_json::Serializer::with_formatter(to, Numbers);
    (value.serialize(&mut serializer)).expect("a JSON value serializes");
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn any_json() -> impl Strategy<Value = Json> {
        let text = "[\\x00-\\x22a\\\\\\x7f\u{e9}\u{2028}\u{fb33}\u{1f600}]{0,3}";
        let scalar = prop_oneof![
            Just(Json::Null),
            any::<bool>().prop_map(Json::Bool),
            any::<f64>().prop_map(Json::Number),
            any::<i64>().prop_map(|n| Json::Number((n >> (n & 31)) as f64)),
            text.prop_map(Json::String),
        ];
        scalar.prop_recursive(3, 40, 8, move |inner| {
            let members = prop::collection::btree_map(text, inner.clone(), 0..8);
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(Json::Array),
                members.prop_map(|members| Json::Object(members.into_iter().rev().collect())),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(8785),
            failure_persistence: None,
            ..ProptestConfig::with_cases(1000)
        })]

        #[test]
        fn it_agrees_with_serde_jcs(value in any_json()) {
            prop_assert_eq!(value.to_canonical(), serde_jcs::to_string(&value).unwrap());
        }
    }
}
