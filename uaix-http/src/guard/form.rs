//! The parts of a request that would change its meaning, and that its handler would not read.

use axum::extract::Request;
use axum::http::header::{CONTENT_ENCODING, CONTENT_RANGE};

use crate::refusal::{Refusal, Result};

/// A route that takes a query refuses the names that it does not know by itself.
pub(super) fn check(request: &Request, takes_query: bool) -> Result<()> {
    let headers = request.headers();
    let mut codings = headers.get_all(CONTENT_ENCODING).iter();
    if !takes_query && request.uri().query().is_some_and(|query| !query.is_empty()) {
        Err(Refusal::unfit("this route takes no query; leave it out"))
    } else if codings.any(|coding| !coding.as_bytes().eq_ignore_ascii_case(b"identity")) {
        Err(Refusal::malformed(
            "a body is never decompressed; send it as it is, without Content-Encoding",
        ))
    } else if headers.contains_key(CONTENT_RANGE) {
        Err(Refusal::malformed(
            "a body is never taken in parts; send all of it, without Content-Range",
        ))
    } else {
        Ok(())
    }
}
