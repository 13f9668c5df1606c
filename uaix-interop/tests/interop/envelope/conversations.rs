//! The rules between packets. Each case changes a conversation that passes.

use serde_json::json;

use super::*;

fn check_at(packets: &[Value], now: &str) -> Report {
    let packets: Vec<_> = packets.iter().map(patch::json).collect();
    check_conversation(&packets, time(now))
}

/// The report after one change.
fn with(place: usize, pointer: &str, new: Value) -> Report {
    let mut packets = values();
    change(&mut packets[place], pointer, new);
    check_at(&packets, NOW)
}

#[track_caller]
fn breaks(rule: Rule, place: usize, pointer: &str, new: Value) {
    assert_eq!(
        found(&with(place, pointer, new)),
        [(rule, &*format!("/{place}{pointer}"))]
    );
}

#[test]
fn a_sound_conversation_passes_in_any_order_with_repeats_and_long_after() {
    let mut packets = values();
    assert_eq!(found(&check_at(&packets, NOW)), []);
    packets.push(packets[INTENT].clone());
    packets.reverse();
    assert_eq!(found(&check_at(&packets, LATER)), []);
}

#[test]
fn nothing_is_no_conversation_and_findings_are_bounded() {
    assert_eq!(found(&check_at(&[], NOW)), [(Rule::BrokenSequence, "")]);
    assert_eq!(check_at(&vec![json!({}); 900], NOW).findings.len(), 10_000);
}

#[test]
fn a_fault_of_one_packet_is_given_with_its_place() {
    breaks(
        Rule::Malformed,
        EVIDENCE,
        "/body/checks/0/passed",
        json!("yes"),
    );
}

#[test]
fn every_reference_stays_inside_the_conversation() {
    let rule = Rule::BrokenCorrelation;
    breaks(
        rule,
        STATUS,
        "/conversation/correlation_id",
        json!("another"),
    );
    breaks(
        rule,
        REPORT,
        "/conversation/parent_message_id",
        json!("nobody"),
    );
    breaks(rule, REPORT, "/message_id", json!("intent"));
    breaks(rule, CORRECTION, "/body/corrects", json!("report"));
    let report = with(
        REPORT,
        "/body/memory_proposals",
        json!(["proposal", "evidence"]),
    );
    assert_eq!(found(&report), [(rule, "/10/body/memory_proposals/1")]);
}

#[test]
fn numbers_have_no_gap_or_repeat_and_follow_their_parents() {
    breaks(
        Rule::BrokenSequence,
        REPORT,
        "/conversation/sequence",
        json!(12),
    );
    breaks(
        Rule::BrokenSequence,
        REPORT,
        "/conversation/sequence",
        json!(10),
    );
    let report = with(EVIDENCE, "/conversation/parent_message_id", json!("report"));
    assert_eq!(
        found(&report),
        [(Rule::BrokenSequence, "/6/conversation/sequence")]
    );
}

#[test]
fn a_key_is_one_sources_and_for_one_body() {
    let key = "/delivery/idempotency_key";
    breaks(Rule::IdempotencyConflict, APPROVAL, key, json!("survey-1"));
    assert_eq!(found(&with(STATUS, key, json!("survey-1"))), []);

    let mut packets = values();
    let mut retry = packets[INTENT].clone();
    change(&mut retry, "/message_id", json!("retry"));
    change(&mut retry, "/conversation/sequence", json!(12));
    change(
        &mut retry,
        "/conversation/parent_message_id",
        json!("intent"),
    );
    change(&mut retry, "/delivery/ack_required", json!(false));
    packets.push(retry);
    assert_eq!(found(&check_at(&packets, NOW)), []);
}

#[test]
fn the_target_acknowledges_before_it_works() {
    breaks(
        Rule::MissingAcknowledgement,
        PROPOSAL,
        "/delivery/ack_required",
        json!(true),
    );
    let expected = [(Rule::MissingAcknowledgement, "/0/delivery/ack_required")];
    assert_eq!(
        found(&with(ACK, "/source/agent_id", json!("stranger"))),
        expected
    );

    let intent = conversation().swap_remove(INTENT);
    let status = build(
        intent.reply(Status::new(TaskState::InProgress, "Begun.")),
        "status",
    );
    let ack = build(
        intent
            .reply(Acknowledgement::new(AckState::Accepted))
            .after(&status),
        "ack",
    );
    let report = check_conversation([&intent, &status, &ack].map(Envelope::as_json), time(NOW));
    assert_eq!(found(&report), expected);
}

#[test]
fn an_expired_packet_may_be_rejected_and_not_accepted() {
    let created = "/provenance/created_at";
    breaks(Rule::Expired, ACK, created, json!(LATER));

    let mut packets = values()[..=ACK].to_vec();
    change(&mut packets[ACK], created, json!(LATER));
    change(&mut packets[ACK], "/body/state", json!("rejected"));
    assert_eq!(found(&check_at(&packets, LATER)), []);
    let unanswered = check_at(&packets[..ACK], LATER);
    assert!(found(&unanswered).contains(&(Rule::Expired, "/0/delivery/expires_at")));
}

#[test]
fn work_is_not_completed_past_a_blocker_that_no_person_lifted() {
    for (pointer, new) in [
        ("/trust/reviewed_by", Value::Null),
        ("/body/state", json!("rejected")),
        ("/source/agent_id", json!("scout")),
    ] {
        let expected = [(Rule::HumanReviewRequired, "/10/body/state")];
        assert_eq!(found(&with(APPROVAL, pointer, new)), expected);
    }
}

#[test]
fn no_value_in_any_place_makes_the_validator_panic_or_pass() {
    let sound = values();
    let mut packets: Vec<_> = sound.iter().map(patch::json).collect();
    for place in [INTENT, APPROVAL, REPORT] {
        for pointer in patch::pointers(&sound[place]) {
            for new in [json!(u32::MAX), json!([[]])] {
                let mut packet = sound[place].clone();
                *packet.pointer_mut(&pointer).unwrap() = new;
                packets[place] = patch::json(&packet);
                assert!(
                    !check_conversation(&packets, time(NOW)).passed(),
                    "{pointer}"
                );
            }
        }
        packets[place] = patch::json(&sound[place]);
    }
}
