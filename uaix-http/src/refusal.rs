//! Errors, as RFC 9457 problem documents.

use std::fmt::Display;

use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value, json};
use uaix_core::store::StoreErrorKind;
use uaix_core::{Error, Problem, ProblemKind};

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

pub(crate) const PROBLEM_JSON: &str = "application/problem+json";

/// Marks a response with its problem's code, for the log.
#[derive(Clone, Copy)]
pub(crate) struct Code(pub(crate) &'static str);

/// Why a request was not carried out.
#[derive(Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    code: &'static str,
    detail: String,
    members: Map<String, Value>,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        Self {
            status,
            code,
            detail: detail.to_string(),
            members: Map::new(),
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

    /// The service is at fault. The cause can name hosts and files, so only the log has it.
    pub(crate) fn internal(status: StatusCode, code: &'static str, cause: impl Display) -> Self {
        tracing::error!(code, cause = ?cause.to_string(), "a request failed");
        let detail = "the service or its store failed; its log has the cause under X-Request-Id";
        Self::new(status, code, detail)
    }

    pub(crate) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.members.insert(name.to_owned(), json!(value));
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, code, detail) = (self.status, self.code, self.detail.clone());
        let document = self
            .with("type", "about:blank")
            .with("title", status.canonical_reason())
            .with("status", status.as_u16())
            .with("code", code)
            .with("detail", detail);
        let mut response = (
            status,
            [(CONTENT_TYPE, PROBLEM_JSON)],
            Json(document.members),
        )
            .into_response();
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
        match error {
            Error::Diverged(bundle) => refusal.with("bundle", bundle),
            _ => refusal,
        }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}
