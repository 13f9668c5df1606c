//! The resolver.

use super::*;

fn names(route: &Route, client: &Client) -> Vec<String> {
    let name = |step| serde_json::json!(step)["step"].as_str().unwrap().to_owned();
    route.resolve(client).into_iter().map(name).collect()
}

#[test]
fn steps_come_in_the_fallback_order() {
    let route = site().routes()[0]
        .clone()
        .result_url_field("https://example.org/log");
    let browser = Client::at_level(Level::L4).without(Capability::JsonPost);
    assert_eq!(
        names(&route, &browser),
        [
            "fallback",
            "browser_form",
            "public_result",
            "human_review",
            "no_op"
        ]
    );
    let guidance = route.post_blocked_fallback.as_deref().unwrap();
    assert_eq!(
        route.resolve(&browser)[0],
        Step::Fallback {
            missing: Capability::JsonPost,
            guidance
        }
    );
}

#[test]
fn a_client_without_a_credential_is_not_sent_round_by_the_form() {
    let route = site().routes()[0]
        .clone()
        .result_url_field("https://example.org/log");
    assert_eq!(
        names(&route, &Client::at_level(Level::L3)),
        ["fallback", "human_review", "no_op"]
    );
}

#[test]
fn every_client_ends_at_the_no_op_and_calls_only_what_it_can() {
    use Capability::*;
    let needs = [
        &[JsonPost, Authentication][..],
        &[LiveGet],
        &[LiveGet, Mcp, Tools],
    ];
    for (route, needs) in site().routes().iter().zip(needs) {
        for bits in 0..1 << Capability::ALL.len() {
            let held = Capability::ALL
                .iter()
                .filter(|&&c| bits >> c as u8 & 1 == 1);
            let client: Client = held.copied().collect();
            let steps = route.resolve(&client);
            assert_eq!(
                steps.contains(&Step::Direct),
                needs.iter().all(|&c| client.can(c))
            );
            assert!(matches!(
                steps[..],
                [.., Step::HumanReview { url: HELP }, Step::NoOp { .. }]
            ));
        }
    }
}

#[test]
fn a_route_that_is_not_understood_is_never_called() {
    let able: Client = Capability::ALL.iter().copied().collect();
    let odd = Route::at("hail", Method::Post, "/hail").fetch_execution_class("semaphore");
    for route in [Route::new(), odd.human_review_url("javascript:help()")] {
        assert_eq!(route.resolve(&able), [Step::NoOp { behavior: None }]);
    }
}
