//! A file's bytes, and everything that follows from them alone.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::dimensions::{self, Depth};
use super::disclosure::Disclosure;
use super::json::canonical::Canonical;
use super::{Digest, Hasher, Json, LogicalPath, Sensitivity, encoding, marks, named_enum};
use crate::{Problem, limits};

/// The exact bytes of a file. Cloning is cheap, and `Debug` shows only the length.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Content(Arc<Vec<u8>>);

impl Content {
    /// The bytes, which are copied only if they are shared.
    pub fn into_vec(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.0)
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl Deref for Content {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Content {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({} bytes)", self.0.len())
    }
}

named_enum! {
    /// What a file's bytes are. It follows from the path and the bytes, and is never chosen.
    #[non_exhaustive]
    pub enum MediaType("media type") {
        /// A record that opens with `{`, but not with `{{`. It parses strictly.
        Json = "application/json",
        /// Any other record.
        Markdown = "text/markdown",
        /// An attachment.
        Binary = "application/octet-stream",
    }
}

/// What a file's bytes say about it.
#[derive(Clone, Debug)]
pub(crate) struct Inspection {
    pub(crate) byte_length: u64,
    pub(crate) source_hash: Digest,
    pub(crate) canonical_hash: Digest,
    pub(crate) media_type: MediaType,
    /// The level that the content gives the whole record.
    pub(crate) level: Sensitivity,
    /// The highest level that it gives a single field.
    pub(crate) field_level: Sensitivity,
    pub(crate) depth: Option<Depth>,
}

/// Checks `bytes` as the content of `path`, and computes both hashes.
pub(crate) fn inspect(path: &LogicalPath, bytes: &[u8]) -> Result<Inspection, Problem> {
    inspect_unnamed(path, bytes).map_err(|problem| problem.in_file(path))
}

fn inspect_unnamed(path: &LogicalPath, bytes: &[u8]) -> Result<Inspection, Problem> {
    limits::check_file_size(bytes.len() as u64)?;
    let source_hash = Digest::of(bytes);
    let mut inspection = Inspection {
        byte_length: bytes.len() as u64,
        source_hash,
        canonical_hash: source_hash,
        media_type: MediaType::Binary,
        level: Sensitivity::Public,
        field_level: Sensitivity::Public,
        depth: None,
    };
    if !path.is_record() {
        return Ok(inspection);
    }
    let text = encoding::check(bytes)?;
    let opening = text.trim_start_matches([' ', '\t', '\n']);
    if opening.starts_with('{') && !opening.starts_with("{{") {
        let document = Json::parse(text)?;
        let disclosure = Disclosure::of(&document)?;
        inspection.media_type = MediaType::Json;
        inspection.canonical_hash = canonical_hash(&document);
        inspection.level = disclosure.level;
        inspection.field_level = disclosure.field_level();
        inspection.depth = dimensions::check(path.dimension(), &document)?;
    } else {
        let marks = marks::read(text)?;
        inspection.media_type = MediaType::Markdown;
        inspection.canonical_hash = canonical_hash(text);
        inspection.level = marks.level;
        inspection.depth = marks.depth;
    }
    Ok(inspection)
}

fn canonical_hash(value: &(impl Canonical + ?Sized)) -> Digest {
    let mut hasher = Hasher::default();
    value.write_canonical(&mut hasher);
    hasher.finish()
}
