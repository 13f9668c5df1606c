//! The headers that make a write safe: its idempotency key and its parent.

use axum::extract::FromRequestParts;
use axum::http::header::IF_NONE_MATCH;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use uaix_core::{IdempotencyKey, RevisionId};
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};

use crate::openapi::header_parameter;
use crate::refusal::{Refusal, Result};

/// Names the lease that a request is made under.
pub(crate) const LEASE: &str = "UAIX-Lease";
const KEY: &str = "Idempotency-Key";

/// The header's text, if it is there.
pub(crate) fn header<'h>(headers: &'h HeaderMap, name: &str) -> Result<Option<&'h str>> {
    let mut values = headers.get_all(name).iter();
    let text = values.next().map(|value| str::from_utf8(value.as_bytes()));
    match (text.transpose(), values.next()) {
        (Ok(text), None) => Ok(text),
        _ => Err(Refusal::malformed(format_args!(
            "send {name} once, in UTF-8"
        ))),
    }
}

/// The text of an entity tag. A proxy that compresses marks it as weak, and people leave the quotes
/// out; it still names the same thing.
pub(crate) fn opaque(tag: &str) -> &str {
    tag.trim().trim_start_matches("W/").trim_matches('"')
}

/// Whether the client says that it has the response with this tag.
pub(crate) fn has_etag(headers: &HeaderMap, etag: &str) -> bool {
    let lists = headers.get_all(IF_NONE_MATCH).iter();
    let mut tags = lists
        .filter_map(|list| list.to_str().ok())
        .flat_map(|list| list.split(','));
    tags.any(|tag| tag.trim() == "*" || opaque(tag) == opaque(etag))
}

/// Documents an extractor's headers.
macro_rules! parameters {
    ($extractor:ty => $($name:expr, $required:literal, $about:expr;)+) => {
        impl IntoParams for $extractor {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                vec![$(header_parameter($name, $required, $about)),+]
            }
        }
    };
}

const ABOUT_KEY: &str = "Names this request. Sending it again under the same key gives the first \
                         answer, and changes nothing.";

/// An idempotency key that may be left out.
pub(crate) struct OptionalKey(pub(crate) Option<IdempotencyKey>);

parameters!(OptionalKey => KEY, false, ABOUT_KEY;);

impl OptionalKey {
    pub(super) fn of(headers: &HeaderMap) -> Result<Self> {
        Ok(Self(
            header(headers, KEY)?.map(IdempotencyKey::new).transpose()?,
        ))
    }
}

/// An idempotency key that must be there.
pub(crate) struct Key(pub(crate) IdempotencyKey);

parameters!(Key => KEY, true, ABOUT_KEY;);

impl<S: Sync> FromRequestParts<S> for Key {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        OptionalKey::of(&parts.headers)?.0.map(Self).ok_or_else(|| {
            let detail = "add an Idempotency-Key header, with a new value for each request";
            Refusal::new(StatusCode::BAD_REQUEST, "key_required", detail)
        })
    }
}

fn precondition_required(how: &str) -> Refusal {
    let detail = format!("a write must name the revision that it follows: send {how}");
    Refusal::new(
        StatusCode::PRECONDITION_REQUIRED,
        "precondition_required",
        detail,
    )
}

const ABOUT_IF_MATCH: &str = "The revision id of the head that this follows, which is its ETag.";

/// The head that a change follows.
pub(crate) struct IfMatch(pub(crate) RevisionId);

parameters!(IfMatch => "If-Match", true, ABOUT_IF_MATCH;);

impl IfMatch {
    /// `*` would match any head, so it names none.
    fn of(headers: &HeaderMap) -> Result<Option<RevisionId>> {
        let tag = header(headers, "If-Match")?.filter(|tag| *tag != "*");
        let parsed = tag.map(|tag| opaque(tag).parse::<RevisionId>()).transpose();
        Ok(parsed.map_err(|problem| problem.in_file("If-Match"))?)
    }
}

impl<S: Sync> FromRequestParts<S> for IfMatch {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let missing = || precondition_required("`If-Match: \"REVISION\"`");
        Self::of(&parts.headers)?.map(Self).ok_or_else(missing)
    }
}

/// The head that a write follows, or `None` if it creates the record.
pub(crate) struct Parent(pub(crate) Option<RevisionId>);

parameters!(Parent =>
    "If-Match", false, ABOUT_IF_MATCH;
    "If-None-Match", false, "`*`, to create the record. Send this or If-Match.";
);

impl<S: Sync> FromRequestParts<S> for Parent {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        match (
            IfMatch::of(&parts.headers)?,
            header(&parts.headers, "If-None-Match")?,
        ) {
            (Some(head), None) => Ok(Self(Some(head))),
            (None, Some("*")) => Ok(Self(None)),
            (None, _) => Err(precondition_required(
                "`If-Match: \"REVISION\"`, or `If-None-Match: *` to create",
            )),
            (Some(_), Some(_)) => Err(Refusal::unfit(
                "send If-Match or If-None-Match, but not both",
            )),
        }
    }
}
