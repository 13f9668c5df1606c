//! The rules for one packet. Each case changes one value of a packet that passes.

use serde_json::json;
use uaix_core::SigningKey;

use super::*;

fn check(packet: &Value) -> Report {
    check_packet(&patch::json(packet), time(NOW))
}

#[track_caller]
fn breaks(rule: Rule, place: usize, pointer: &str, new: Value) {
    let mut packet = values().swap_remove(place);
    assert_eq!(found(&check(&packet)), []);
    change(&mut packet, pointer, new);
    assert_eq!(found(&check(&packet)), [(rule, pointer)]);
    let error = Envelope::from_json(patch::json(&packet)).unwrap_err();
    assert!(error.to_string().starts_with(pointer), "{error}");
}

fn token() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

#[test]
fn each_of_the_twelve_parts_is_required() {
    let packet = values().swap_remove(INTENT);
    let parts = packet.as_object().unwrap().keys();
    assert_eq!(parts.len(), 12);
    for pointer in parts.map(|part| format!("/{part}")) {
        let mut packet = packet.clone();
        patch::set(&mut packet, &pointer, Value::Null);
        assert!(
            found(&check(&packet)).iter().any(|(_, at)| *at == pointer),
            "{pointer}"
        );
    }
}

#[test]
fn a_value_of_the_wrong_form_is_malformed() {
    breaks(Rule::Malformed, INTENT, "/uai_version", json!("2.0"));
    breaks(
        Rule::Malformed,
        INTENT,
        "/delivery/expires_at",
        json!("2026-05-08T12:00:00"),
    );
    breaks(Rule::Malformed, ACK, "/body/state", json!("maybe"));
    breaks(
        Rule::Malformed,
        PROPOSAL,
        "/body/memory",
        json!({"note": {"text": "a"}, "evidence": {"text": "b"}}),
    );
}

#[test]
fn an_identity_needs_a_plain_agent_id() {
    for id in [
        json!(""),
        json!("two words"),
        json!("sc\u{43e}ut"),
        json!(7),
        Value::Null,
    ] {
        breaks(Rule::MalformedIdentity, INTENT, "/source/agent_id", id);
    }
    breaks(Rule::MalformedIdentity, INTENT, "/target", json!("scout"));
}

#[test]
fn a_packet_says_where_it_belongs() {
    let parent = "/conversation/parent_message_id";
    breaks(
        Rule::BrokenCorrelation,
        INTENT,
        "/conversation/correlation_id",
        json!(" "),
    );
    breaks(Rule::BrokenCorrelation, ACK, parent, Value::Null);
    breaks(Rule::BrokenCorrelation, ACK, parent, json!("ack"));
    for sequence in [json!(0), json!(1), json!(-2), json!(2.5)] {
        breaks(
            Rule::BrokenSequence,
            ACK,
            "/conversation/sequence",
            sequence,
        );
    }
}

#[test]
fn a_packet_expires_at_its_instant_and_not_before() {
    let intent = conversation().swap_remove(INTENT);
    for (now, is_expired) in [("2026-05-08T13:59:59+02:00", false), (EXPIRY, true)] {
        assert_eq!(intent.is_expired(time(now)), is_expired);
        let expected =
            Vec::from_iter(is_expired.then_some((Rule::Expired, "/delivery/expires_at")));
        assert_eq!(found(&check_packet(intent.as_json(), time(now))), expected);
    }
    breaks(Rule::Expired, INTENT, "/delivery/expires_at", json!(SENT));
}

#[test]
fn five_kinds_of_blocker_need_a_person() {
    breaks(
        Rule::HumanReviewRequired,
        BLOCKER,
        "/body/human_reviewer",
        json!(" "),
    );
    let is_refused = |kind: &&BlockerKind| {
        first(Blocker::new(**kind, "No."))
            .build(&SystemEnvironment)
            .is_err()
    };
    let refused: Vec<_> = BlockerKind::ALL
        .iter()
        .filter(is_refused)
        .map(|kind| kind.as_str())
        .collect();
    assert_eq!(
        refused,
        [
            "authorization",
            "access",
            "secret",
            "destructive_action",
            "boundary"
        ]
    );
}

#[test]
fn a_final_report_leaves_nothing_out() {
    for member in values()[REPORT]["body"].as_object().unwrap().keys() {
        breaks(
            Rule::IncompleteFinalReport,
            REPORT,
            &format!("/body/{member}"),
            Value::Null,
        );
    }
    breaks(
        Rule::IncompleteFinalReport,
        REPORT,
        "/body/next_action",
        json!(""),
    );
    breaks(
        Rule::IncompleteFinalReport,
        REPORT,
        "/body/state",
        json!("in_progress"),
    );
    breaks(
        Rule::IncompleteFinalReport,
        REPORT,
        "/body/validation_evidence",
        json!([]),
    );
}

#[test]
fn memory_and_execution_travel_apart() {
    let rule = Rule::MemoryMixedWithExecution;
    breaks(rule, PROPOSAL, "/body/changed_files", json!(["chart.svg"]));
    breaks(
        rule,
        PROPOSAL,
        "/body/memory/note/stderr",
        json!("timed out"),
    );
    breaks(
        rule,
        PROPOSAL,
        "/body/separate_from_execution",
        json!(false),
    );
    breaks(
        rule,
        EVIDENCE,
        "/body/memory",
        json!({"note": {"text": "Deep."}}),
    );
}

#[test]
fn a_proposal_cannot_accept_itself() {
    breaks(
        Rule::ReviewBypassed,
        PROPOSAL,
        "/body/status",
        json!("accepted"),
    );
    breaks(
        Rule::ReviewBypassed,
        PROPOSAL,
        "/body/review_required",
        json!(false),
    );
}

#[test]
fn a_secret_is_found_in_any_part() {
    breaks(
        Rule::SecretLikeValue,
        PROPOSAL,
        "/body/memory/note/text",
        json!(format!("Use {}.", token())),
    );
    breaks(
        Rule::SecretLikeValue,
        INTENT,
        "/extensions/writeToken",
        json!("tide-table"),
    );
    assert!(
        first(Intent::new("Ask the guard for the password."))
            .build(&SystemEnvironment)
            .is_ok()
    );
}

#[test]
fn no_finding_repeats_a_secret() {
    let mut packet = values().swap_remove(ACK);
    change(&mut packet, "/body/state", json!(token()));
    change(&mut packet, "/extensions", json!({ token(): token() }));
    let report = check(&packet);
    assert!(found(&report).contains(&(Rule::SecretLikeValue, "/extensions")));
    assert!(!format!("{report:?}").contains(&token()));
}

#[test]
fn an_unknown_profile_is_only_a_warning() {
    let mut packet = values().swap_remove(INTENT);
    change(&mut packet, "/profile", json!("org.example.tide.v2"));
    let report = check(&packet);
    assert_eq!(found(&report), [(Rule::UnknownProfile, "/profile")]);
    assert!(report.passed());
}

#[test]
fn the_hash_covers_known_and_unknown_members() {
    for pointer in [
        "/body/goal",
        "/unknown",
        "/source/unknown",
        "/integrity/unknown",
    ] {
        let mut packet = values().swap_remove(INTENT);
        patch::set(&mut packet, pointer, json!("changed"));
        assert_eq!(
            found(&check(&packet)),
            [(Rule::HashMismatch, "/integrity/hash")]
        );
    }
}

#[test]
fn a_signature_does_not_survive_a_new_hash() {
    let key = SigningKey::generate();
    let signed = build(first(Intent::new("Sound it.")).signed_by(&key), "intent");
    assert_eq!(signed.signer(), Some(key.public_key()));
    assert_eq!(
        signed.hash(),
        build(first(Intent::new("Sound it.")), "intent").hash()
    );

    let mut packet = patch::value(signed.as_json());
    assert_eq!(found(&check(&packet)), []);
    change(&mut packet, "/body/goal", json!("Dredge it."));
    assert_eq!(
        found(&check(&packet)),
        [(Rule::InvalidSignature, "/integrity/signature")]
    );
}

#[test]
fn one_fault_hides_no_other() {
    let mut packet = values().swap_remove(BLOCKER);
    change(&mut packet, "/source", json!({"role_lane": 1}));
    change(&mut packet, "/body", json!({"kind": "secret"}));
    change(&mut packet, "/extensions", json!({"a/b~": [token()]}));
    let expected = [
        (Rule::MalformedIdentity, "/source/agent_id"),
        (Rule::MalformedIdentity, "/source/role_lane"),
        (Rule::Malformed, "/body/summary"),
        (Rule::HumanReviewRequired, "/body/human_reviewer"),
        (Rule::SecretLikeValue, "/extensions/a~1b~0/0"),
    ];
    assert_eq!(found(&check(&packet)), expected);
}
