//! The only two things that are read from prose: its sensitivity and its depth.
//!
//! Real files look like YAML without being it, so they are never parsed. A mark is a line that
//! gives a value to one of the keys, however it is indented, bulleted, quoted or emphasised.

use super::Sensitivity;
use super::dimensions::{DEPTH, Depth};
use super::disclosure::{LEVEL, STATES};
use crate::{Problem, ProblemKind};

/// What the lines of a text record say about it. Of several values, the highest counts.
#[derive(Debug, Default)]
pub(super) struct Marks {
    pub(super) level: Sensitivity,
    pub(super) depth: Option<Depth>,
}

pub(super) fn read(text: &str) -> Result<Marks, Problem> {
    let mut marks = Marks::default();
    // Every key has an underscore, and little prose does.
    if !text.contains('_') {
        return Ok(marks);
    }
    for (index, line) in text.lines().enumerate() {
        // No key is shorter than this one.
        if line.len() > LEVEL.len() && line.contains('_') {
            marks.take_in(line).map_err(|mut problem| {
                problem.cause = format!("line {}: {}", index + 1, problem.cause);
                problem
            })?;
        }
    }
    Ok(marks)
}

impl Marks {
    fn take_in(&mut self, line: &str) -> Result<(), Problem> {
        let line = without_tags(&line.to_lowercase().replace("\\_", "_"));
        if values_of(&line, STATES).next().is_some() {
            return Err(Problem::new(
                ProblemKind::Disclosure,
                format!("{STATES} hides nothing in a text record"),
                format!("make the record a JSON object, or hide all of it with a {LEVEL} line"),
            ));
        }
        for value in values_of(&line, LEVEL) {
            let mut words = words(value);
            let first = Sensitivity::from_mark(words.next().unwrap_or_default())?;
            // "Public or private" must not come out as public.
            let others = words.filter_map(|word| word.parse().ok());
            self.level = others.fold(self.level.max(first), Ord::max);
        }
        for value in values_of(&line, DEPTH) {
            let start = value.find(|c: char| c.is_alphanumeric() || c == '-');
            let number = &value[start.unwrap_or(value.len())..];
            let end = number.find(|c: char| !c.is_alphanumeric() && !".-".contains(c));
            let number = number[..end.unwrap_or(number.len())].trim_end_matches('.');
            let depth = number.parse().ok().and_then(Depth::from_number);
            self.depth = self.depth.max(Some(depth.ok_or_else(Depth::problem)?));
        }
        Ok(())
    }
}

/// What follows `key:` wherever it opens the line, or opens a member of a one-line `{…}`.
fn values_of<'a>(line: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let inline = line.find('{').map_or("", |brace| &line[brace..]);
    let starts = std::iter::once(line).chain(inline.split(['{', ',', '}']));
    starts.filter_map(move |start| {
        let after_key = past_ornament(start).strip_prefix(key)?;
        let is_wrapping = |c: char| c.is_whitespace() || "*_`~\"'“”‘’]".contains(c);
        let after_key = after_key.trim_start_matches(is_wrapping);
        let value = after_key.strip_prefix([':', '：', '=', '|'])?;
        value.split(" #").next()
    })
}

/// Skips indentation, bullets, check boxes, list numbers and letters, quotes and emphasis.
fn past_ornament(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| !c.is_alphabetic());
        let rest = text.trim_start_matches(char::is_alphabetic);
        let word = &text[..text.len() - rest.len()];
        let is_counter = word.len() == 1 || word.chars().all(|c| "ivx".contains(c));
        // A word processor's hollow bullet is pasted as the letter.
        let is_bullet = word == "o" && rest.starts_with([' ', '\t']);
        if !(is_bullet || (is_counter && rest.starts_with(['.', ')', ']']))) {
            return text;
        }
        text = rest;
    }
}

/// The line without its HTML tags. Whatever has an underscore may be a mark, and stays.
fn without_tags(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = |tag: &str| {
            let name = tag.trim_start_matches('/').split(' ').next().unwrap_or(tag);
            name.chars().all(|c| c.is_ascii_alphanumeric())
                && name.parse::<Sensitivity>().is_err()
                && !tag.contains('_')
        };
        kept.push(' ');
        kept.push_str(match piece.split_once('>') {
            Some((tag, rest)) if is_tag(tag) => rest,
            _ => piece,
        });
    }
    kept
}

fn words(value: &str) -> impl Iterator<Item = &str> {
    let words = value.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}
