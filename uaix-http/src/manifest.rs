//! The compatibility manifest, from the routes' own declarations.

use serde_json::{Value, json};
use uaix_interop::routes::{self as access, Capability, Manifest, Method};
use utoipa::openapi::path::HttpMethod;

use crate::routes::{Access, Route};

/// `link` makes a path into the address that clients use.
pub(crate) fn manifest(
    routes: &[Route],
    review_url: &str,
    link: impl Fn(&str) -> String,
) -> Manifest {
    let no_op = link("/api/v1/no-op");
    Manifest::builder("UAIX", review_url)
        .summary("Personas and their memory, as verified, versioned records.")
        .instruction(format!(
            "No GET changes anything here. If you cannot POST with a token, open {no_op} and stop."
        ))
        .json_endpoint("openapi", link("/openapi.json"))
        .json_endpoint("uaix_agent_access", link(access::MANIFEST_PATH))
        .json_endpoint("no_op", no_op)
        .routes(routes.iter().map(|route| record(route, &link)))
        .build()
        .expect("the service's own routes keep the rules")
}

fn record(route: &Route, link: impl Fn(&str) -> String) -> access::Route {
    let method = match route.method {
        HttpMethod::Post => Method::Post,
        HttpMethod::Put => Method::Put,
        HttpMethod::Delete => Method::Delete,
        _ => Method::Get,
    };
    let operation = json!(route.operation);
    let text = |field: &str| operation[field].as_str().map(str::to_owned);
    let mut record = access::Route::at(
        text("operationId").unwrap_or_default(),
        method,
        link(&route.path),
    );
    record.summary = text("summary");
    record.write_credential_response_path = text("x-uaix-credential");
    record.restore_readback_url_field = text("x-uaix-readback").map(|path| link(&path));
    record.side_effect_status = text("x-uaix-effect");
    if !matches!(route.access, Access::Open) {
        record.requires.push(Capability::Authentication);
    }

    let parameters = operation["parameters"].as_array().into_iter().flatten();
    let parameters = parameters.filter(|parameter| parameter["required"] == true);
    let mut required: Vec<Value> = parameters
        .map(|parameter| parameter["name"].clone())
        .collect();
    let bodies = operation["requestBody"]["content"].as_object();
    if let Some((media_type, body)) = bodies.and_then(|bodies| bodies.iter().next()) {
        record.content_type = Some(media_type.clone());
        required.extend(route.required_members(&body["schema"]));
    }
    required
        .iter()
        .filter_map(Value::as_str)
        .fold(record, access::Route::required_field)
}
