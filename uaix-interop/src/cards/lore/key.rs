//! One key of an entry: a phrase or a regular expression. Either is found in linear time.

use regex::{Regex, RegexBuilder};
use uaix_core::Json;

use crate::cards::loose;

/// The memory that a compiled pattern is tried with, and then tried with again.
const PATTERN_BYTES: [usize; 2] = [64 << 10, 2 << 20];
/// The most memory of all the patterns of one book.
const BOOK_BYTES: usize = 256 << 20;

/// The memory granted to a book's patterns so far. A few bytes of a card can ask for a great deal.
#[derive(Debug, Default)]
pub(super) struct Allowance(usize);

/// How an entry's keys are read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matching {
    pub(super) patterns: Patterns,
    pub(super) is_case_sensitive: bool,
    pub(super) whole_words: bool,
}

/// Which keys are regular expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Patterns {
    None,
    BetweenSlashes,
    All,
}

/// A message or passage that keys are looked for in.
pub(super) struct Haystack<'t> {
    text: &'t str,
    folded: String,
}

impl<'t> Haystack<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self {
            text,
            folded: fold(text),
        }
    }
}

/// Lower case, whatever a letter's place in its word.
fn fold(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) written: String,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    Phrase { phrase: String, matching: Matching },
    Pattern(Regex),
}

impl Key {
    /// The error says why the pattern cannot be used.
    pub(super) fn new(
        written: &str,
        matching: Matching,
        allowance: &mut Allowance,
    ) -> Result<Self, &'static str> {
        let key = written.trim();
        let is_bare_pattern =
            matching.patterns == Patterns::All && key.contains(|c| r"\.+*?()|[]{}^$".contains(c));
        let bare_flags = if matching.is_case_sensitive { "" } else { "i" };
        let pattern = between_slashes(key).filter(|_| matching.patterns != Patterns::None);
        let test = match pattern.or(is_bare_pattern.then_some((key, bare_flags))) {
            Some((pattern, flags)) => Test::Pattern(compile(pattern, flags, allowance)?),
            None if matching.is_case_sensitive => Test::Phrase {
                phrase: key.to_owned(),
                matching,
            },
            None => Test::Phrase {
                phrase: fold(key),
                matching,
            },
        };
        Ok(Self {
            written: key.to_owned(),
            test,
        })
    }

    pub(super) fn is_in(&self, haystack: &Haystack<'_>) -> bool {
        let (phrase, matching) = match &self.test {
            Test::Pattern(pattern) => return pattern.is_match(haystack.text),
            Test::Phrase { phrase, matching } => (phrase.as_str(), matching),
        };
        let text = if matching.is_case_sensitive {
            haystack.text
        } else {
            &haystack.folded
        };
        if !matching.whole_words {
            return text.contains(phrase);
        }
        text.match_indices(phrase).any(|(at, _)| {
            !text[..at].ends_with(is_in_a_word)
                && !text[at + phrase.len()..].starts_with(is_in_a_word)
        })
    }
}

/// Thai, Chinese, Japanese and Korean put no space after a key, so their letters end no word.
fn is_in_a_word(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..))
}

fn compile(pattern: &str, flags: &str, allowance: &mut Allowance) -> Result<Regex, &'static str> {
    let mut builder = RegexBuilder::new(pattern);
    builder
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'));
    for bytes in PATTERN_BYTES {
        if allowance.0 + bytes > BOOK_BYTES {
            return Err("is one pattern too many");
        }
        allowance.0 += bytes;
        match builder.size_limit(bytes).build() {
            Ok(regex) => return Ok(regex),
            Err(regex::Error::CompiledTooBig(_)) => {}
            Err(_) => return Err("is no valid pattern, or needs look-around or a backreference"),
        }
    }
    Err("is too large a pattern")
}

/// The pattern and flags of a key such as `/harbou?r/i`.
pub(super) fn between_slashes(key: &str) -> Option<(&str, &str)> {
    let (pattern, flags) = key.trim().strip_prefix('/')?.rsplit_once('/')?;
    let has_flags = flags.chars().all(|flag| "dgimsuvy".contains(flag));
    (has_flags && !pattern.is_empty()).then_some((pattern, flags))
}

/// The keys in a list, or in one string with commas. A pattern may have commas of its own.
pub(super) fn list(keys: &Json) -> Option<Vec<String>> {
    match keys.as_str().and_then(between_slashes) {
        Some((pattern, _)) if !pattern.contains(", /") && !pattern.contains(",/") => {
            loose::texts(keys)
        }
        _ => loose::words(keys),
    }
}
