//! What the engine keeps in a store, and the one loop through which it is changed.
//!
//! The types that derive `Serialize` here are stored with postcard, which writes fields and variants
//! by position. Changing one is a new format; `docs/formats.md` describes the present one.

mod borrowing;
mod draft;
mod eraser;
mod integrity;
mod log;
mod packing;
mod past;
mod reader;
mod receipt;
mod rows;
mod state;
mod timeline;
mod transaction;

pub(super) use borrowing::{Lender, TemplateRef, derived_id};
pub(super) use draft::Draft;
pub(super) use eraser::Eraser;
pub use integrity::IntegrityKey;
pub(super) use integrity::{FORMAT, Keyring, Place, hmac};
pub(super) use log::{Ancestor, Ancestors, Change, Chronicle, LogRecord};
pub(super) use past::{Past, Saved};
pub(super) use reader::{Reader, View};
pub(super) use receipt::{Client, Request};
pub(super) use rows::{Documents, Rows, tables};
pub(super) use state::{Candidate, Frame, Head, Kept, Phase, State};
pub(super) use timeline::Timeline;
pub(super) use transaction::{Backoff, Transaction};

pub(super) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    // Most of what is encoded fits, so that the buffer seldom has to grow.
    postcard::to_extend(value, Vec::with_capacity(512)).expect("the engine's own types serialize")
}

/// `None` unless all of `bytes` is one `T`.
pub(super) fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Some(value),
        _ => None,
    }
}
