//! The parts of a request, as the engine's types. Each is refused with a problem document.

mod body;
mod caller;
mod headers;
mod url;

pub(crate) use body::{Batch, Bytes, Input, parse_json, read_body};
pub(crate) use caller::Caller;
#[cfg(feature = "client")]
pub(crate) use headers::opaque;
pub(crate) use headers::{IfMatch, Key, LEASE, OptionalKey, Parent, has_etag, header};
pub(crate) use url::{Path, Query};
