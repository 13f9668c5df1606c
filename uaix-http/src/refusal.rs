//! Errors, as RFC 9457 problem documents.

use std::fmt::Display;

use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value, json};
use uaix_core::store::StoreErrorKind;
use uaix_core::{ConflictBundle, EntryId, Error, Problem, ProblemKind};
use utoipa::ToSchema;

use crate::schemas;

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

pub(crate) const PROBLEM_JSON: &str = "application/problem+json";

/// Marks a response with its problem's code, for the log.
#[derive(Clone, Copy)]
pub(crate) struct Code(pub(crate) &'static str);

/// Why a request was not carried out, as an RFC 9457 problem document.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Problem)]
pub(crate) struct Refusal {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// The stable name of the problem.
    code: &'static str,
    /// The cause, and what to do next.
    detail: Box<str>,
    /// Of `diverged`: each record that changed on both sides.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<schemas::ConflictBundle>)]
    bundle: Option<Box<ConflictBundle>>,
    /// Of a `not_found` from forgetting: the ids that name nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<schemas::EntryId>>)]
    not_found: Option<Box<[EntryId]>>,
    /// Of the same: the ids that were erased.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<schemas::EntryId>>)]
    ids: Option<Box<[EntryId]>>,
    #[serde(flatten)]
    #[schema(value_type = schemas::Details)]
    members: Box<Map<String, Value>>,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.to_string().into(),
            bundle: None,
            not_found: None,
            ids: None,
            members: Box::default(),
        }
    }

    /// The request is not of the form that the route takes.
    pub(crate) fn malformed(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", detail)
    }

    /// The request is well formed, and one of its values will not do.
    pub(crate) fn unfit(detail: impl Display) -> Self {
        Self::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            ProblemKind::Argument.as_str(),
            detail,
        )
    }

    /// Of the memories to forget, `ids` were erased and `not_found` do not exist.
    pub(crate) fn partly_forgotten(ids: Vec<EntryId>, not_found: Vec<EntryId>) -> Self {
        let detail = "some ids name no memory or assertion here; any others are erased";
        Self {
            not_found: Some(not_found.into()),
            ids: Some(ids.into()),
            ..Self::new(StatusCode::NOT_FOUND, "not_found", detail)
        }
    }

    /// The service is at fault. The cause can name hosts and files, so only the log has it.
    pub(crate) fn internal(status: StatusCode, code: &'static str, cause: impl Display) -> Self {
        tracing::error!(code, cause = ?cause.to_string(), "a request failed");
        let detail = "the service or its store failed; its log has the cause under X-Request-Id";
        Self::new(status, code, detail)
    }

    /// Puts `cause` before the detail.
    pub(crate) fn noting(mut self, cause: &str) -> Self {
        self.detail = format!("{cause}: {}", self.detail).into();
        self
    }

    pub(crate) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.members.insert(name.to_owned(), json!(value));
        self
    }
}

/// The cause, and what to do next.
impl Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.detail)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).expect("it was made from a status");
        let code = self.code;
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], Json(self)).into_response();
        response.extensions_mut().insert(Code(code));
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((RETRY_AFTER, "1"))
            }
            _ => None,
        };
        let advice = advice.map(|(name, value)| (name, HeaderValue::from_static(value)));
        response.headers_mut().extend(advice);
        response
    }
}

/// The status of an error that the client can do something about.
fn status_of(error: &Error) -> Option<StatusCode> {
    Some(match error {
        Error::Unauthenticated => StatusCode::UNAUTHORIZED,
        Error::Forbidden(_) => StatusCode::FORBIDDEN,
        Error::NotFound(_) => StatusCode::NOT_FOUND,
        Error::AlreadyExists(_)
        | Error::CannotBoot(_)
        | Error::Conflict(_)
        | Error::Diverged(_)
        | Error::LeaseHeld { .. }
        | Error::LeaseLost
        | Error::OnHold(_)
        | Error::Outdated(_)
        | Error::Reloaded
        | Error::Unresolved(_)
        | Error::Unsealed(_) => StatusCode::CONFLICT,
        Error::Invalid(_) if error.code() == ProblemKind::Limit.as_str() => {
            StatusCode::PAYLOAD_TOO_LARGE
        }
        Error::BudgetTooSmall { .. }
        | Error::Invalid(_)
        | Error::KeyReused
        | Error::Untrusted(_) => StatusCode::UNPROCESSABLE_ENTITY,
        Error::Store(_) => return None,
        _ if error.is_transient() => StatusCode::SERVICE_UNAVAILABLE,
        _ => return None,
    })
}

fn fault(error: &Error) -> Refusal {
    let status = match error {
        Error::Store(store) => match store.kind() {
            StoreErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            StoreErrorKind::Full => StatusCode::INSUFFICIENT_STORAGE,
            StoreErrorKind::HandEdit => {
                let detail =
                    "the write would overwrite a hand edit; the store's owner must seal it";
                return Refusal::new(StatusCode::CONFLICT, error.code(), detail);
            }
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        },
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    Refusal::internal(status, error.code(), error)
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let mut refusal = match status_of(&error) {
            Some(status) => Self::new(status, error.code(), &error),
            None => fault(&error),
        };
        if let Value::Object(details) = json!(error.details()) {
            refusal.members.extend(details);
        }
        if let Error::Diverged(bundle) = error {
            refusal.bundle = Some(bundle);
        }
        refusal
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}
