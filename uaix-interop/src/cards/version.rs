//! The versions of the card specification, and what it takes to move a card between them.

use std::fmt;

use super::document::Document;
use super::field::{BOOK, FIELDS};
use super::{Omission, SourceKind, loose, lore};

/// A version of the Character Card specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// Six fields, at the top level.
    V1,
    /// Adds lorebooks, more greetings, instructions and extensions.
    V2,
    /// Adds a nickname, assets, and regular expressions and decorators in lore.
    V3,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Version {
    pub(super) fn kind(self) -> SourceKind {
        match self {
            Self::V1 => SourceKind::CardV1,
            Self::V2 => SourceKind::CardV2,
            Self::V3 => SourceKind::CardV3,
        }
    }
}

/// Makes `card` a card of `version` that has every field which that version requires.
pub(super) fn conform(card: &mut Document, version: Version, omitted: &mut Vec<Omission>) {
    let values = FIELDS.map(|field| card.value(&field));
    let is_downgrade = card.kind.version() > Some(version);
    let mut omit = |what: &str| {
        omitted.push(Omission::new(
            what,
            format!("a {version} card cannot hold it"),
        ))
    };
    if version == Version::V1 {
        let unknown = card.unknown().into_iter();
        unknown
            .filter(|at| at.starts_with("/data/"))
            .for_each(|at| omit(&at));
        for key in ["spec", "spec_version", "data"] {
            loose::remove(&mut card.json, key);
        }
    }
    card.become_a(version.kind());
    for (field, mut value) in FIELDS.iter().zip(values) {
        if field.since > version {
            if value.is_some() {
                omit(field.key);
            }
            card.remove(field);
            continue;
        }
        if let Some(book) = value.as_mut().filter(|_| field.key == BOOK.key) {
            lore::conform(book, version);
            if is_downgrade && lore::drop_decorators(book) {
                omit("the decorators of lorebook entries");
            }
        }
        card.set(field, value);
    }
    if version > Version::V1 {
        let data = loose::slot(&mut card.json, "data");
        loose::default(data, "extensions", loose::OBJECT);
        let assets = is_downgrade
            .then(|| loose::remove(data, "assets"))
            .flatten();
        if assets.is_some_and(|assets| !loose::is_blank(&assets)) {
            omit("assets");
        }
    }
}
