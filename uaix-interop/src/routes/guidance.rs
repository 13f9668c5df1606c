//! What a built manifest says wherever its author says nothing.

use super::manifest::Members;
use super::route::given;
use super::{
    Capability, Cell, Client, ExecutabilityMatrix, FetchClass, Level, LevelGuidance, Method, NoOp,
    ResponseCode, Route, SurfaceMatrix, SurfaceRow, llms,
};

const NO_OP: &str = "Report human_review_required with the review URL, and stop. Do not retry, \
                     guess a route or make up a credential.";

pub(super) fn no_op(review_url: &str) -> NoOp {
    NoOp::new()
        .default_code(ResponseCode::HumanReviewRequired)
        .default_url(review_url)
        .required_behavior(NO_OP)
}

pub(super) fn quick_start(review_url: &str) -> Vec<String> {
    vec![
        "Open only the URLs that are listed here or in the manifest.".into(),
        "Change nothing without the consent of whoever you act for.".into(),
        "Never put a token, password or other secret in a URL.".into(),
        format!(
            "If you cannot make the live request that a route takes, give your user {review_url} and stop."
        ),
    ]
}

/// Fills in what follows from the route's method and needs. It never makes up a URL or a field.
pub(super) fn complete(mut route: Route, review_url: &str) -> Route {
    fn or(field: &mut Option<String>, text: impl Into<String>) {
        field.get_or_insert_with(|| text.into());
    }
    let (class, effect) = match route.is_get() {
        true => (FetchClass::LiveGet, "none"),
        false => (FetchClass::JsonPost, "changes stored state"),
    };
    or(&mut route.fetch_execution_class, class);
    or(&mut route.side_effect_status, effect);
    if matches!(
        route.method,
        Some(Method::Post | Method::Put | Method::Patch)
    ) {
        or(&mut route.content_type, "application/json");
    }
    route.required_fields.get_or_insert_default();

    let class = route.fetch_execution_class.clone().unwrap_or_default();
    let highest = match route.takes(Capability::Authentication) {
        true => format!("authenticated-{class}"),
        false => class,
    };
    or(&mut route.highest_supported_path, highest);
    let safety = match route.is_get() && route.writes() != Some(false) {
        true => "Opening this URL is an action; see side_effect_status.",
        false => "A GET of this path changes nothing.",
    };
    or(&mut route.get_safety, safety);

    or(&mut route.human_review_url, review_url);
    let review_url = route.human_review_url.clone().unwrap_or_default();
    let hand_over = format!("give your user {review_url} and stop.");
    let (lowest, otherwise) = match given(&route.browser_form_equivalent) {
        Some(form) => (
            "browser-form-or-human-review",
            format!("use the form at {form}, or {hand_over}"),
        ),
        None => ("human-review", hand_over.clone()),
    };
    or(&mut route.lowest_safe_fallback, lowest);
    or(
        &mut route.post_blocked_fallback,
        format!("If you cannot send this request, {otherwise}"),
    );
    for (field, lack) in [
        (
            &mut route.live_get_blocked_fallback,
            "see only cached pages",
        ),
        (
            &mut route.mcp_unavailable_fallback,
            "would need MCP and lack it",
        ),
        (
            &mut route.auth_unavailable_fallback,
            "would need a credential and lack it",
        ),
        (
            &mut route.tool_unavailable_fallback,
            "would need a tool and lack it",
        ),
    ] {
        or(field, format!("If you {lack}, {hand_over}"));
    }
    or(&mut route.no_op_behavior, NO_OP);
    route
}

/// Each level: its kind of client, what it can carry out, and what it is told.
const LEVELS: [(Level, &str, &str, &str); 8] = [
    (
        Level::L0,
        "Reader of links",
        "Read public pages",
        "Read llms.txt. For anything more, pass the review URL on.",
    ),
    (
        Level::L1,
        "Live fetcher",
        "Fetch JSON from the live server",
        "Read this manifest, and call the GET routes that need no credential.",
    ),
    (
        Level::L2,
        "Browser",
        "Fill in forms",
        "Use a route's browser_form_equivalent. Where that is null, pass the review URL on.",
    ),
    (
        Level::L3,
        "HTTP client",
        "Send JSON",
        "Send a route's required_fields with its method and content_type.",
    ),
    (
        Level::L4,
        "HTTP client with a credential",
        "Call the routes that require authentication",
        "Send the credential in a header, never in a URL.",
    ),
    (
        Level::L5,
        "Verifying client",
        "Check its own writes",
        "After a write, read what restore_readback_url_field names.",
    ),
    (
        Level::L6,
        "One agent of several",
        "Hand work over",
        "Tell the next agent what was done, what is blocked and where the evidence is.",
    ),
    (
        Level::L7,
        "Negotiating client",
        "Choose a path for each route",
        "Compare your capabilities with the route's, and follow fallback_resolution_order.",
    ),
];

pub(super) fn executability_matrix() -> ExecutabilityMatrix {
    ExecutabilityMatrix::new()
        .levels(LEVELS.map(|(level, _, path, guidance)| LevelGuidance::new(level, path, guidance)))
        .route_record_required_fields(Route::REQUIRED_FIELDS)
        .fallback_resolution_order([
            "highest_supported_path",
            "declared client capability",
            "route-specific lower path",
            "browser_form_equivalent",
            "public result or restore/readback URL",
            "human_review_url",
            "no_op_behavior",
        ])
}

/// Claims only the surfaces that the manifest itself shows.
pub(super) fn surface_matrix(members: &Members) -> SurfaceMatrix {
    let cell = |is_usable| if is_usable { Cell::Yes } else { Cell::No };
    let has_openapi = members
        .json_endpoints
        .0
        .iter()
        .any(|link| llms::is_openapi(&link.url));
    SurfaceMatrix::new().rows(LEVELS.map(|(level, kind, ..)| {
        let client = Client::at_level(level);
        let offering = |capability| {
            let mut routes = members
                .routes
                .iter()
                .filter(|route| route.takes(capability))
                .peekable();
            match routes.peek() {
                Some(_) if client.can(Capability::JsonPost) => {
                    let is_open = |route: &Route| {
                        route
                            .needs()
                            .is_some_and(|all| all.iter().all(|&c| client.can(c)))
                    };
                    if routes.any(is_open) {
                        Cell::Yes
                    } else {
                        Cell::Configured
                    }
                }
                _ => Cell::No,
            }
        };
        SurfaceRow::new(level, kind)
            .static_html(cell(!members.human_pages.0.is_empty()))
            .llms_txt(Cell::Yes)
            .sitemap(Cell::No)
            .json(cell(client.can(Capability::LiveGet)))
            .get_action(cell(
                client.can(Capability::LiveGet) && !members.semantic_actions.is_empty(),
            ))
            .post_json(offering(Capability::JsonPost))
            .open_api(cell(has_openapi && client.can(Capability::JsonPost)))
            .mcp(offering(Capability::Mcp))
            .a2a(Cell::No)
            .memory(Cell::No)
            .evidence(Cell::No)
    }))
}
