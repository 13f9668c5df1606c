//! `Content-Digest`, of RFC 9530, by which a client tells a cut or altered body from a whole one.

use base64::prelude::{BASE64_STANDARD, Engine};
use uaix_core::Digest;

pub(crate) const HEADER: &str = "content-digest";
const SHA_256: &str = "sha-256=";

/// The header's value for a body with this hash.
pub(crate) fn field(hash: Digest) -> String {
    format!("{SHA_256}:{}:", BASE64_STANDARD.encode(hash.as_bytes()))
}

/// Whether `headers` give a SHA-256 that is not that of `body`.
#[cfg(feature = "client")]
pub(crate) fn belies(headers: &axum::http::HeaderMap, body: &[u8]) -> bool {
    let lists = headers.get_all(HEADER).iter();
    lists
        .filter_map(|list| list.to_str().ok())
        .flat_map(|list| list.split(',').map(str::trim))
        .any(|given| given.starts_with(SHA_256) && given != field(Digest::of(body)))
}
