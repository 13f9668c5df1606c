//! The Model Context Protocol, over its streamable HTTP transport.
//!
//! There are no sessions. Each request gets a server of its own, for the token that it carries, so a
//! revocation holds at once and any instance can answer.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, Uri};
use axum::response::Response;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use tracing::Span;
use uaix_core::{Error, StoredPackage};
use uaix_mcp::{McpServer, Mount};
use uaix_memory::{Context, Indexer, Memory};
use utoipa::IntoParams;

use super::memory::Talk;
use crate::extract::{Bytes, Caller, Query};
use crate::guard::Slot;
use crate::refusal::{Refusal, Result};
use crate::{AllowedOrigin, Service, ServiceBuilder};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Confinement {
    /// The context to keep to. A token that is bound to only one need not name it.
    #[param(value_type = Option<String>)]
    context: Option<Context>,
}

/// Exchange one message of the Model Context Protocol
///
/// Each tool needs the scopes of the route that does the same.
#[utoipa::path(post, path = "/mcp", security(("token" = [])), params(Confinement))]
pub(super) async fn exchange(
    State(service): State<Service>,
    caller: Caller,
    Query(Confinement { context }): Query<Confinement>,
    head: Parts,
    Talk(Bytes(message)): Talk<Bytes>,
) -> Result<Response> {
    for origin in head.headers.get_all(ORIGIN) {
        check_origin(service.options(), origin)?;
    }
    let (slot, caller) = (caller.slot.clone(), caller.without_key());
    let mount = Admitted {
        indexer: service.0.indexer.clone(),
        span: Span::current(),
        _slot: slot.clone(),
    };
    let server = slot.run(move || Ok(McpServer::mounted(&caller.package()?, context, mount)?));
    let server = server.await?;
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(message.len().max(1))
        // A service may stand behind any name. A page that rebinds its own has no token, and its
        // `Origin` has given it away above.
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let sessions = Arc::new(NeverSessionManager::default());
    let transport = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    let request = Request::from_parts(head, Body::from(message));
    Ok(transport.handle(request).await.map(Body::new))
}

/// The protocol has a server refuse other sites' pages. Those that are allowed pass, as they do on
/// every route, and so do the service's own and this machine's.
fn check_origin(options: &ServiceBuilder, origin: &HeaderValue) -> Result<()> {
    let own = options.public_url.as_ref();
    let own = own.and_then(|url| AllowedOrigin::of(&url.to_string().parse().ok()?));
    let is_local = Uri::try_from(origin.as_bytes()).is_ok_and(|page| {
        page.scheme_str() == Some("http")
            && matches!(page.host(), Some("localhost" | "127.0.0.1" | "[::1]"))
    });
    if is_local
        || options
            .origins
            .iter()
            .chain(&own)
            .any(|one| one.covers(origin))
    {
        return Ok(());
    }
    let why = "the service does not allow this page's origin; start it with --allow-origin";
    Err(Error::Forbidden(why.into()).into())
}

/// A request's part of the service.
struct Admitted {
    indexer: Arc<Indexer>,
    span: Span,
    _slot: Slot,
}

impl Mount for Admitted {
    fn memory(&self, package: StoredPackage) -> Memory {
        let indexer = package.index().unwrap_or_else(|| self.indexer.clone());
        Memory::with_indexer(package, indexer)
    }

    fn explain(&self, error: Error) -> String {
        self.span.in_scope(|| Refusal::from(error).to_string())
    }
}
