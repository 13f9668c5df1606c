//! The parser. It sees each number's spelling and each key, which serde does not show.

use std::collections::HashMap;

use super::{Json, canonical, plain_length};
use crate::record::hex;
use crate::{Problem, ProblemKind, limits};

/// What the grammar allows and a strict parse refuses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flaw {
    DuplicateKey,
    HalfPair,
    LongInteger,
}

impl Flaw {
    fn reading(self) -> &'static str {
        match self {
            Self::DuplicateKey => "the last value of such a key counts",
            Self::HalfPair => "each such half reads as U+FFFD",
            Self::LongInteger => "each such integer is rounded",
        }
    }
}

/// The value, and a remark on each kind of flaw that was forgiven.
pub(super) fn document(text: &str, is_strict: bool) -> Result<(Json, Vec<String>), Problem> {
    let mut parser = Parser {
        text,
        at: 0,
        is_strict,
        forgiven: Vec::new(),
        members: Vec::new(),
        key_offsets: Vec::new(),
    };
    let value = parser.value(0)?;
    match parser.peek_past_space() {
        None => Ok((
            value,
            parser
                .forgiven
                .into_iter()
                .map(|(_, remark)| remark)
                .collect(),
        )),
        Some(_) => Err(parser.unexpected("the end of the document")),
    }
}

struct Parser<'a> {
    text: &'a str,
    /// A byte offset, always at a character boundary.
    at: usize,
    is_strict: bool,
    /// The first flaw of each kind.
    forgiven: Vec<(Flaw, String)>,
    /// The members so far of each open object, outermost first. An object is allocated once.
    members: Vec<(String, Json)>,
    key_offsets: Vec<usize>,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Json, Problem> {
        match self.peek_past_space() {
            Some(b'{' | b'[') if depth == limits::JSON_DEPTH => {
                let cause = format!("nested over the limit of {} levels", limits::JSON_DEPTH);
                let mut problem = self.problem(self.at, &cause, "flatten it");
                problem.kind = ProblemKind::Limit;
                Err(problem)
            }
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => {
                let mut items = Vec::new();
                self.list("]", |parser| {
                    // With spare room in each, a file of tiny lists would take twice the memory.
                    if items.len() < 4 {
                        items.reserve_exact(1);
                    }
                    parser.value(depth + 1).map(|item| items.push(item))
                })?;
                Ok(Json::Array(items))
            }
            Some(b'"') => self.string().map(Json::String),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ if self.eat("true") => Ok(Json::Bool(true)),
            _ if self.eat("false") => Ok(Json::Bool(false)),
            _ if self.eat("null") => Ok(Json::Null),
            _ => Err(self.unexpected("a value")),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Json, Problem> {
        let first = self.members.len();
        self.list("}", |parser| {
            if parser.peek_past_space() != Some(b'"') {
                return Err(parser.unexpected("a key in double quotes"));
            }
            parser.key_offsets.push(parser.at);
            let key = parser.string()?;
            parser.peek_past_space();
            if !parser.eat(":") {
                return Err(parser.unexpected("a colon"));
            }
            let value = parser.value(depth)?;
            parser.members.push((key, value));
            Ok(())
        })?;
        let members = self.members.split_off(first);
        let offsets = self
            .key_offsets
            .drain(self.key_offsets.len() - members.len()..);
        if members.is_sorted_by(|(a, _), (b, _)| a < b) {
            return Ok(Json::Object(members));
        }
        let mut keys: Vec<_> = members.iter().map(|(key, _)| key).zip(offsets).collect();
        keys.sort_unstable();
        if let Some([_, (key, at)]) = keys.array_windows().find(|[a, b]| a.0 == b.0) {
            let cause = format!("duplicate key {key:?}");
            self.flaw(Flaw::DuplicateKey, *at, &cause, "keep one of the two")?;
            return Ok(Json::Object(last_of_each(members)));
        }
        Ok(Json::Object(members))
    }

    /// Reads from an opening bracket through `close`, with commas between the items.
    fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.at += 1;
        let mut is_first = true;
        self.peek_past_space();
        while !self.eat(close) {
            let comma = self.at;
            if !std::mem::take(&mut is_first) {
                if !self.eat(",") {
                    return Err(self.unexpected(&format!("a comma or {close}")));
                }
                self.peek_past_space();
                if self.eat(close) {
                    return Err(self.problem(comma, "trailing comma", "remove it"));
                }
            }
            item(self)?;
            self.peek_past_space();
        }
        Ok(())
    }

    fn string(&mut self) -> Result<String, Problem> {
        let start = self.at;
        self.at += 1;
        let mut text = String::new();
        loop {
            let rest = &self.text[self.at..];
            let plain = &rest[..plain_length(rest.as_bytes())];
            self.at += plain.len();
            match text.is_empty() {
                true => text = plain.to_owned(),
                false => text.push_str(plain),
            }
            match self.peek() {
                Some(b'\\') => text.push(self.escape()?),
                Some(b'"') => {
                    self.at += 1;
                    return Ok(text);
                }
                Some(b'\n') | None if text.contains(['“', '”']) => {
                    let cause = "a string is closed with a curly quote";
                    return Err(self.problem(start, cause, STRAIGHT_QUOTES));
                }
                Some(b'\n') | None => {
                    let help = "add the closing quote, and write a line break as \\n";
                    return Err(self.problem(start, "a string is not closed on its line", help));
                }
                Some(_) => {
                    let cause = "a tab or other control character is in a string";
                    return Err(self.problem(self.at, cause, "escape it, as in \\t"));
                }
            }
        }
    }

    fn escape(&mut self) -> Result<char, Problem> {
        let start = self.at;
        let simple = match self.text.as_bytes().get(start + 1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => char::from(same),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => {
                let Some(first) = self.code_unit() else {
                    let help = "write a backslash as \\\\";
                    return Err(self.problem(start, "unknown escape", help));
                };
                let second = (0xD800..0xDC00).contains(&first).then(|| self.code_unit());
                let units = [first].into_iter().chain(second.flatten());
                let decoded = char::decode_utf16(units).next().and_then(Result::ok);
                let help = "write both halves, or the character itself";
                if decoded.is_none() {
                    self.flaw(Flaw::HalfPair, start, "half a surrogate pair", help)?;
                    // An escape after the half is a character of its own.
                    self.at = start + r"\uD800".len();
                }
                return Ok(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
            }
        };
        self.at += 2;
        Ok(simple)
    }

    /// Reads `\uXXXX`.
    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.text.get(self.at..self.at + 6)?.strip_prefix("\\u")?;
        let unit = u16::from_be_bytes(hex::decode_array(digits)?);
        self.at += 6;
        Some(unit)
    }

    fn number(&mut self) -> Result<Json, Problem> {
        let start = self.at;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        let integer_end = self.at;
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _ = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        let literal = &self.text[start..self.at];
        let help = "write it as a string";
        let number = literal.parse().ok().filter(|n: &f64| n.is_finite());
        let number = number.ok_or_else(|| self.problem(start, "a number is too large", help))?;
        // A double holds every integer of up to 15 digits.
        let may_round = self.at == integer_end && literal.len() > 15;
        if may_round && format!("{number:.0}") != literal && canonical(&number) != literal {
            let cause = "an integer has more digits than a JSON number keeps";
            self.flaw(Flaw::LongInteger, start, cause, help)?;
        }
        Ok(Json::Number(number))
    }

    fn digits(&mut self) -> Result<(), Problem> {
        match self.take_while(|b| b.is_ascii_digit()) {
            0 => Err(self.unexpected("a digit")),
            _ => Ok(()),
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn peek_past_space(&mut self) -> Option<u8> {
        self.take_while(|b| matches!(b, b' ' | b'\n' | b'\t' | b'\r'));
        self.peek()
    }

    /// Passes the bytes that match, and counts them. The first that does not must start a character.
    fn take_while(&mut self, matches: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[self.at..];
        let count = rest.iter().position(|&b| !matches(b)).unwrap_or(rest.len());
        self.at += count;
        count
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        if found {
            self.at += token.len();
        }
        found
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        let (cause, help) = match self.text[self.at..].chars().next() {
            Some('“' | '”' | '„' | '‘' | '’') => {
                ("curly quote".to_owned(), STRAIGHT_QUOTES)
            }
            Some('\'') => ("single quote".to_owned(), STRAIGHT_QUOTES),
            Some('/' | '#') => ("JSON has no comments".to_owned(), "remove it"),
            Some(other) => (format!("expected {wanted}, found {other:?}"), "correct it"),
            None => (
                format!("expected {wanted}, but the text ends"),
                "check that the file is whole",
            ),
        };
        self.problem(self.at, &cause, help)
    }

    /// Refuses a flaw, or remarks on it if the parse is lenient.
    fn flaw(&mut self, flaw: Flaw, at: usize, cause: &str, help: &str) -> Result<(), Problem> {
        if self.is_strict {
            return Err(self.problem(at, cause, help));
        }
        if self.forgiven.iter().all(|(seen, _)| *seen != flaw) {
            let remark = format!("{}: {cause}; {}", self.place(at), flaw.reading());
            self.forgiven.push((flaw, remark));
        }
        Ok(())
    }

    fn place(&self, at: usize) -> String {
        let before = &self.text[..at];
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        format!("line {line}, column {column}")
    }

    fn problem(&self, at: usize, cause: &str, help: &str) -> Problem {
        let cause = format!("invalid JSON at {}: {cause}", self.place(at));
        Problem::new(ProblemKind::Json, cause, help)
    }
}

/// Each key once, in its first place and with its last value.
fn last_of_each(members: Vec<(String, Json)>) -> Vec<(String, Json)> {
    let (mut kept, mut places) = (Vec::new(), HashMap::new());
    for (key, value) in members {
        let place = *places.entry(key.clone()).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(earlier) => *earlier = (key, value),
            None => kept.push((key, value)),
        }
    }
    kept
}

const STRAIGHT_QUOTES: &str = "use straight double quotes (\")";
