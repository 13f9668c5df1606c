//! Writes a card's JSON, with each value that is still the source's spelled as the source spelled it.
//!
//! A [`Json`] cannot hold an integer of 19 digits or half an emoji, and cards have both.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use uaix_core::Json;

/// From here on a double cannot tell one integer from the next.
const LONG: f64 = (1_u64 << 53) as f64;

/// JSON text, and what of the source could not be carried over to it.
#[derive(Default)]
pub(super) struct Respelled {
    pub(super) text: String,
    /// An object had one key twice, and has it once.
    pub(super) drops_a_value: bool,
    /// A long integer is not where the source had it, so its digits are a double's.
    pub(super) rounds_an_integer: bool,
    is_indented: bool,
}

impl Respelled {
    /// `source` is the text that `json` was parsed from before it was edited, or is empty.
    pub(super) fn new(json: &Json, source: &str, is_indented: bool) -> Self {
        let mut respelled = Self {
            is_indented,
            ..Self::default()
        };
        respelled.value(json, source.trim(), 0);
        respelled.line(0);
        respelled
    }

    fn value(&mut self, value: &Json, source: &str, depth: usize) {
        match value {
            Json::Array(items) if !items.is_empty() => {
                let mut sources = parts(source, '[').into_iter();
                for (index, item) in items.iter().enumerate() {
                    self.text.push(if index == 0 { '[' } else { ',' });
                    self.line(depth + 1);
                    self.value(item, sources.next().unwrap_or_default(), depth + 1);
                }
                self.line(depth);
                self.text.push(']');
            }
            Json::Object(members) if !members.is_empty() => {
                let sources = self.members(source);
                for (index, (key, member)) in members.iter().enumerate() {
                    let [own_key, source] = sources.get(key).copied().unwrap_or_default();
                    self.text.push(if index == 0 { '{' } else { ',' });
                    self.line(depth + 1);
                    self.leaf(&Json::String(key.clone()), own_key);
                    self.text
                        .push_str(if self.is_indented { ": " } else { ":" });
                    self.value(member, source, depth + 1);
                }
                self.line(depth);
                self.text.push('}');
            }
            _ => self.leaf(value, source),
        }
    }

    fn leaf(&mut self, value: &Json, source: &str) {
        if scalar(source).as_ref() == Some(value) {
            return self.text.push_str(source);
        }
        self.rounds_an_integer |= value.as_f64().is_some_and(|number| number.abs() > LONG);
        self.text.push_str(&value.to_canonical());
    }

    fn line(&mut self, depth: usize) {
        if self.is_indented {
            self.text.push('\n');
            self.text.extend(std::iter::repeat_n("  ", depth));
        }
    }

    /// The text of each key and of its value, if `source` is an object.
    fn members<'s>(&mut self, source: &'s str) -> HashMap<String, [&'s str; 2]> {
        let mut members = HashMap::new();
        for pair in parts(source, '{').as_chunks::<2>().0 {
            if let Some(Json::String(key)) = scalar(pair[0]) {
                self.drops_a_value |= members.insert(key, *pair).is_some();
            }
        }
        members
    }
}

fn scalar(source: &str) -> Option<Json> {
    let is_scalar = !source.is_empty() && !source.starts_with(['[', '{']);
    Some(is_scalar.then(|| Json::parse_lenient(source))?.ok()?.0)
}

/// The text of each item, or of each key and value, if `source` opens with `bracket`.
fn parts(source: &str, bracket: char) -> Vec<&str> {
    let (mut parts, mut rest) = (Vec::new(), source.strip_prefix(bracket).unwrap_or_default());
    loop {
        rest = rest.trim_start_matches([',', ':', ' ', '\t', '\n', '\r']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let Some(Ok(_)) = values.next() else {
            return parts;
        };
        let (part, after) = rest.split_at(values.byte_offset());
        parts.push(part);
        rest = after;
    }
}
