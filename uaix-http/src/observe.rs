//! What is noted of each request: an id, a log line and metrics.
//!
//! They name the route's pattern. The URL and headers are never noted, since a path can be private
//! and a client can put its token anywhere.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing::Instrument;
use uaix_core::{Environment, SystemEnvironment};

use crate::Service;
use crate::refusal::Code;

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Endpoint {
    method: &'static str,
    route: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    status: u16,
    #[prometheus(flatten)]
    endpoint: Endpoint,
}

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Outcome, Counter>,
    seconds: Family<Endpoint, Histogram>,
    in_flight: Gauge,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.0005, 3.0, 12));
        let mut this = Self {
            registry: Registry::with_prefix("uaix_http"),
            requests: Family::default(),
            seconds: Family::new_with_constructor(histogram),
            in_flight: Gauge::default(),
        };
        let registry = &mut this.registry;
        registry.register("requests", "Requests answered", this.requests.clone());
        registry.register("request_seconds", "Time to answer", this.seconds.clone());
        registry.register("in_flight", "Requests under way", this.in_flight.clone());
        this
    }

    pub(crate) fn render(&self, in_flight: usize) -> String {
        self.in_flight.set(in_flight as i64);
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}

/// A client can make methods up, and each would be a new time series.
fn known(method: &Method) -> &'static str {
    let names = ["GET", "HEAD", "POST", "PUT", "DELETE"];
    names
        .into_iter()
        .find(|name| method == name)
        .unwrap_or("OTHER")
}

pub(crate) async fn observe(
    State(service): State<Service>,
    request: Request,
    next: Next,
) -> Response {
    let route = request
        .extensions()
        .get()
        .map_or("none", MatchedPath::as_str);
    let endpoint = Endpoint {
        method: known(request.method()),
        route: route.to_owned(),
    };
    let mut id = [0; 8];
    SystemEnvironment.fill_random(&mut id);
    let id = format!("{:016x}", u64::from_ne_bytes(id));
    // At the level of errors, so that a log of nothing else still has the id.
    let span = tracing::error_span!("request", id, method = endpoint.method, route);

    let started = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (took, status) = (started.elapsed(), response.status().as_u16());
    let code = response.extensions().get().map(|Code(code)| *code);
    span.in_scope(|| tracing::info!(status, code, ?took, "answered"));

    let metrics = &service.0.metrics;
    metrics
        .seconds
        .get_or_create(&endpoint)
        .observe(took.as_secs_f64());
    metrics
        .requests
        .get_or_create(&Outcome { status, endpoint })
        .inc();

    let headers = response.headers_mut();
    headers.insert(
        "x-request-id",
        id.try_into().expect("hex digits fit a header"),
    );
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
