//! How an agent learns what it can do here, and what it is told when it can do nothing.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::refusal::Refusal;
use crate::{Service, ServiceBuilder, manifest, openapi};

const REVIEW_PAGE: &str = "\
Nothing was changed.

This service changes a package only on a POST, PUT or DELETE that has a token in its Authorization
header. If you are an agent that cannot send one, stop here: tell the person you work for what you
meant to do, and give them the address of this page.

If you are that person, ask whoever runs this service to make the change or to issue a token.
";

/// What the service publishes about itself. It is made once.
pub(crate) struct Documents {
    openapi: Bytes,
    manifest: Bytes,
    llms_txt: String,
    no_op: NoOp,
}

/// Nothing was done. Give the URL to a person, and stop.
#[derive(Clone, Serialize, ToSchema)]
pub(super) struct NoOp {
    /// Always `human_review_required`.
    code: &'static str,
    url: String,
}

impl Documents {
    pub(crate) fn new(options: &ServiceBuilder) -> Self {
        let base = options.public_url.as_ref();
        let link = |path: &str| base.map_or_else(|| path.to_owned(), |base| base.join(path));
        let review = options
            .review_url
            .as_ref()
            .map_or_else(|| link("/review"), ToString::to_string);
        let routes = super::all();
        let manifest = manifest::manifest(&routes, &review, link);
        let openapi = openapi::document(routes, base);
        Self {
            openapi: openapi.to_string().into(),
            manifest: manifest.as_json().to_canonical().into(),
            llms_txt: manifest.llms_txt(),
            no_op: NoOp {
                code: "human_review_required",
                url: review,
            },
        }
    }
}

/// Read this document
#[utoipa::path(get, path = "/openapi.json", security(()),
    responses((status = 200, description = "OpenAPI 3.1.", body = Object)))]
pub(super) async fn openapi_document(State(service): State<Service>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/json")],
        service.0.documents.openapi.clone(),
    )
}

/// Read how an agent of any ability uses each route, or where it stops
#[utoipa::path(get, path = "/.well-known/uaix-agent-access.json", security(()),
    responses((status = 200, description = "The compatibility manifest.", body = Object)))]
pub(super) async fn agent_access(State(service): State<Service>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/json")],
        service.0.documents.manifest.clone(),
    )
}

/// Read the instructions for a language model
#[utoipa::path(get, path = "/llms.txt", security(()),
    responses((status = 200, description = "The manifest in brief, as Markdown.", body = String)))]
pub(super) async fn llms_txt(State(service): State<Service>) -> String {
    service.0.documents.llms_txt.clone()
}

/// Do nothing, and get the review URL
///
/// No GET changes anything, so this is the answer for a client that can send nothing else.
#[utoipa::path(get, path = "/api/v1/no-op", security(()),
    responses((status = 200, description = "Where to find a person.", body = NoOp)))]
pub(super) async fn no_op(State(service): State<Service>) -> Json<NoOp> {
    Json(service.0.documents.no_op.clone())
}

/// Read what to do when an agent cannot act
#[utoipa::path(get, path = "/review", security(()),
    responses((status = 200, description = "A page for the agent and its person.", body = String)))]
pub(super) async fn review_page() -> &'static str {
    REVIEW_PAGE
}

pub(crate) async fn wrong_method(State(service): State<Service>) -> Refusal {
    let detail = "the route takes only the methods in Allow; a client that cannot send those stops \
                  at the no-op";
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", detail)
        .with("no_op", &service.0.documents.no_op)
}

pub(crate) async fn no_such_route() -> Refusal {
    let detail = "there is no such route; /openapi.json lists them";
    Refusal::new(StatusCode::NOT_FOUND, "no_such_route", detail)
}
