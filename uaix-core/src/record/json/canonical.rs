//! The RFC 8785 form of a [`Json`].
//!
//! Every record's text passes through here to be hashed. serde_jcs, which takes any value, buffers
//! each member and looks at strings byte by byte, so it is left only the numbers that are not whole.

use std::cmp::Ordering;
use std::io::{self, Write};

use super::{Json, is_small_integer, plain_length};

/// What has a canonical form.
pub(crate) trait Canonical {
    fn write_to(&self, to: &mut impl Write) -> io::Result<()>;

    /// Writes to something that cannot fail.
    fn write_canonical(&self, to: &mut impl Write) {
        self.write_to(to).expect("memory takes any bytes");
    }
}

impl Canonical for Json {
    fn write_to(&self, to: &mut impl Write) -> io::Result<()> {
        let comma = |index| &b","[..usize::from(index > 0)];
        match self {
            Self::Bool(true) => to.write_all(b"true"),
            Self::Bool(false) => to.write_all(b"false"),
            Self::Number(n) if is_small_integer(*n) => write!(to, "{}", *n as i64),
            Self::Number(n) if n.is_finite() => Ok(serde_jcs::to_writer(to, n)?),
            Self::Null | Self::Number(_) => to.write_all(b"null"),
            Self::String(text) => text.write_to(to),
            Self::Array(items) => {
                to.write_all(b"[")?;
                for (index, item) in items.iter().enumerate() {
                    to.write_all(comma(index))?;
                    item.write_to(to)?;
                }
                to.write_all(b"]")
            }
            Self::Object(members) => {
                let mut members = Vec::from_iter(members);
                members.sort_by(|(a, _), (b, _)| by_utf16(a, b));
                to.write_all(b"{")?;
                for (index, (key, value)) in members.into_iter().enumerate() {
                    to.write_all(comma(index))?;
                    key.write_to(to)?;
                    to.write_all(b":")?;
                    value.write_to(to)?;
                }
                to.write_all(b"}")
            }
        }
    }
}

impl Canonical for str {
    fn write_to(&self, to: &mut impl Write) -> io::Result<()> {
        to.write_all(b"\"")?;
        let mut rest = self.as_bytes();
        loop {
            let (plain, after) = rest.split_at(plain_length(rest));
            to.write_all(plain)?;
            let Some((&special, after)) = after.split_first() else {
                return to.write_all(b"\"");
            };
            match special {
                b'"' | b'\\' => to.write_all(&[b'\\', special]),
                b'\x08' => to.write_all(br"\b"),
                b'\t' => to.write_all(br"\t"),
                b'\n' => to.write_all(br"\n"),
                b'\x0c' => to.write_all(br"\f"),
                b'\r' => to.write_all(br"\r"),
                other => write!(to, r"\u{other:04x}"),
            }?;
            rest = after;
        }
    }
}

fn by_utf16(a: &str, b: &str) -> Ordering {
    // UTF-8 has the same order until it reaches characters that take two units.
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        None => a.len().cmp(&b.len()),
        Some((x, y)) if x.is_ascii() || y.is_ascii() => x.cmp(&y),
        Some(_) => a.encode_utf16().cmp(b.encode_utf16()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn any_json() -> impl Strategy<Value = Json> {
        let text =
            "[\\x00-\\x22a\\\\\\x7f\u{e9}\u{2028}\u{fb33}\u{1f600}]{0,3}(a{1,40}[\n\"\u{e9}])?";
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
