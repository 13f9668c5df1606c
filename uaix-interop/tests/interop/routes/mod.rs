//! Compatibility manifests, and the site that their tests start from.

mod building;
mod resolving;
mod rules;

use uaix_interop::routes::*;

const HELP: &str = "https://example.org/help";

/// A site to which every rule applies, and which breaks none.
fn site() -> Manifest {
    let sign = Route::at("signLog", Method::Post, "/log")
        .summary("Sign the harbour log")
        .requires([Capability::Authentication])
        .required_field("vessel")
        .restore_readback_url_field("url")
        .browser_form_equivalent("/log/form");
    let ring = GetAction::new("ringBell", "https://example.org/bell?times=2&nonce=n1")
        .post_equivalent(PostEquivalent::new(Method::Post, "/bell"));
    let routes = [
        sign,
        Route::at("readProfile", Method::Get, "/profiles/{name}"),
        Route::at("plot", Method::Get, "/plot").requires([Capability::Mcp, Capability::Tools]),
    ];
    let builder = Manifest::builder("Harbour", HELP).json_endpoint("openapi", "/openapi.json");
    builder.routes(routes).get_action(ring).build().unwrap()
}
