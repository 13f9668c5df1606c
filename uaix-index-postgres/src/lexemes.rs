//! Terms as `tsvector` and `tsquery` values, and the only way that they get into either.
//!
//! The indexer has already cut and stemmed them, so Postgres's parsers and dictionaries never see
//! them. Each is one quoted lexeme, in which no character is an operator.

use uaix_core::Digest;
use uaix_memory::index::Shelf;

/// The longest term that a document may have.
const TERM_BYTES: usize = 200;
/// A `tsvector` holds under 1 MiB. This many of the longest terms fit.
const PER_VECTOR: usize = 4096;

/// Goes before each term of a shelf, so that the GIN index has a list for each shelf and a search
/// never reads those of other packages. Two shelves with one tag cost time, and nothing else.
pub(crate) struct Tag(String);

impl Tag {
    pub(crate) fn of(shelf: &Shelf) -> Self {
        let (key, name) = (&shelf.package, shelf.name());
        let digest = Digest::of(format!("{}\n{}\n{name}", key.project, key.package));
        let [a, b, c, d, ..] = *digest.as_bytes();
        Self(format!("{:08x}", u32::from_be_bytes([a, b, c, d])))
    }

    pub(crate) fn lexeme(&self, term: &str) -> String {
        format!("{}{term}", self.0)
    }

    /// The `tsquery` that matches exactly `term`.
    pub(crate) fn query(&self, term: &str) -> String {
        let escaped = term.replace('\\', "\\\\").replace('\'', "''");
        format!("'{}{escaped}'", self.0)
    }

    /// One `tsvector` or more that have `terms`, each with its count for a position.
    pub(crate) fn vectors(&self, terms: &[(String, u8)]) -> Vec<String> {
        let entry = |(term, count): &(String, u8)| format!("{}:{count} ", self.query(term));
        match terms {
            [] => vec![String::new()],
            _ => (terms.chunks(PER_VECTOR))
                .map(|part| part.iter().map(entry).collect())
                .collect(),
        }
    }
}

/// Whether a document could have `term`. Postgres refuses some of the others.
pub(crate) fn is_possible(term: &str) -> bool {
    term.len() <= TERM_BYTES && !term.contains('\0')
}
