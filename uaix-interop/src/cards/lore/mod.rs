//! Lorebooks: passages that join the prompt when the chat mentions their keys.

mod decorator;
mod entry;
mod form;
mod key;
mod scan;

use std::fmt;

use serde::Serialize;
use uaix_core::{Json, Macros, Record};

use super::field::BOOK;
use super::loose;
use entry::Entry;
pub(super) use form::{are_entries, conform, drop_decorators, drop_hidden, is_foreign};
pub use scan::{Cause, Fired, Lore, Scan};

/// A setting of a lorebook that is kept and exported, and has no effect here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unapplied {
    /// The setting, and what happens instead if that is not plain.
    pub setting: String,
    /// The entries that have it, counted from 0. There are none if it is the book's own.
    pub entries: Vec<usize>,
}

impl fmt::Display for Unapplied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        write!(f, "kept, and not acted on: the lorebook's {}", self.setting)?;
        for (index, entry) in self.entries.iter().take(SHOWN).enumerate() {
            match (index, self.entries.len()) {
                (0, 1) => write!(f, ", in entry {entry}")?,
                (0, _) => write!(f, ", in entries {entry}")?,
                _ => write!(f, ", {entry}")?,
            }
        }
        match self.entries.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// A lorebook that is ready to scan with.
#[derive(Clone, Debug, Default)]
pub(super) struct Lorebook {
    /// Those that can fire, in the book's order.
    entries: Vec<Entry>,
    scan_depth: Option<usize>,
    token_budget: Option<usize>,
    is_recursive: bool,
    unapplied: Vec<Unapplied>,
}

impl Lorebook {
    pub(super) fn new(book: &Json, macros: &Macros) -> Self {
        let mut settings = form::Settings::new(book);
        let mut lorebook = Self {
            scan_depth: settings.count(form::SCAN_DEPTH),
            // Editors write 0 where no budget was set.
            token_budget: settings
                .count(form::TOKEN_BUDGET)
                .filter(|&tokens| tokens > 0),
            is_recursive: settings.flag(form::RECURSIVE) == Some(true),
            ..Self::default()
        };
        let whole_words = settings.flag(form::ALL_WHOLE_WORDS) == Some(true);
        let entries = loose::member(book, "entries").unwrap_or(&Json::Null);
        if loose::text(entries).is_some() {
            settings.report("entries, which are not a list");
        }
        let mut found = std::collections::BTreeMap::<_, Vec<_>>::new();
        found.extend(
            settings
                .unapplied
                .into_iter()
                .map(|setting| (setting, Vec::new())),
        );
        let mut allowance = key::Allowance::default();
        for (index, (_, json)) in loose::children("", entries).into_iter().enumerate() {
            let mut settings = form::Settings::new(json);
            let entry = Entry::new(index, &mut settings, whole_words, macros, &mut allowance);
            if !lorebook.is_recursive && entry.as_ref().is_some_and(|e| e.needs_recursion) {
                settings.report(
                    "delay_until_recursion without recursive_scanning (the entry never fires)",
                );
            }
            lorebook.entries.extend(entry);
            for setting in settings.unapplied {
                found.entry(setting).or_default().push(index);
            }
        }
        let found = found.into_iter();
        lorebook.unapplied = found
            .map(|(setting, entries)| Unapplied { setting, entries })
            .collect();
        lorebook
    }

    /// The empty lorebook, which says so if `record` holds something else than one.
    pub(super) fn in_place_of(record: Option<&Record>) -> Self {
        let is_stray = |record: &&Record| match record.json() {
            Some(json) => {
                json.get("entries").is_some()
                    || json.get(BOOK.member).is_some_and(|b| BOOK.is_misshapen(b))
            }
            None => true,
        };
        let unapplied = record.filter(is_stray).map(|_| Unapplied {
            setting: format!(
                "record, which is not JSON with the book in {:?}",
                BOOK.member
            ),
            entries: Vec::new(),
        });
        Self {
            unapplied: unapplied.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// The settings of `book` that a scan does not act on.
pub(super) fn unapplied(book: &Json) -> Vec<Unapplied> {
    Lorebook::new(book, &Macros::new()).unapplied
}
