//! What is built is read back, and what is unknown is kept.

use serde_json::json;
use uaix_core::{Json, LogicalPath, RevisionId, Sensitivity};

use super::*;

#[test]
fn every_kind_is_read_back_as_it_was_built() {
    let sent = conversation();
    for kind in Kind::ALL {
        let envelope = sent
            .iter()
            .find(|e| e.body().kind() == Some(*kind))
            .unwrap_or_else(|| panic!("no packet is a {kind}"));
        let pretty = serde_json::to_string_pretty(envelope)
            .unwrap()
            .replace('\n', "\r\n");
        let received: Envelope = format!("\u{feff}{pretty}").parse().unwrap();
        assert_eq!(received.to_string(), envelope.to_string());
        assert_eq!(received.profile().as_str(), kind.as_str());
    }
}

#[test]
fn a_proposal_carries_each_kind_of_memory() {
    let record = ProposedRecord::new(".uai/lore.uai".parse::<LogicalPath>().unwrap(), "Deep.\n");
    let claim = Json::parse(r#"{"predicate":"rank","value":0.1}"#).unwrap();
    let all: [Proposed; 4] = [
        ProposedNote::new("Deep.")
            .at(time(SENT))
            .sensitivity_level(Sensitivity::Private)
            .into(),
        ProposedAssertion::new("harbour", "player-7", "dialogue", claim).into(),
        record
            .expected_revision(RevisionId::from_bytes([3; 16]))
            .into(),
        ProposedEvidence::new("Four fathoms, he called.").into(),
    ];
    for memory in all {
        let proposal = MemoryProposal::new(memory, SourceType::Human, "It lasts.");
        let sent = build(first(proposal.clone()), "proposal").to_string();
        assert_eq!(
            sent.parse::<Envelope>().unwrap().body(),
            &Body::MemoryProposal(proposal)
        );
    }
}

#[test]
fn unknown_profiles_extensions_and_members_are_kept() {
    let body = Json::parse(r#"{"$serde_json::private::RawValue":"[1]","tide":1e21}"#).unwrap();
    let message = Message::other("org.example.tide.v2".parse().unwrap(), body.clone());
    let sent = build(
        first(message).extension("org.example.trace", body.clone()),
        "tide",
    );
    let received: Envelope = sent.to_string().parse().unwrap();
    assert_eq!(received.body(), &Body::Other(body.clone()));
    assert_eq!(received.extensions().get("org.example.trace"), Some(&body));

    let mut packet = values().swap_remove(INTENT);
    change(&mut packet, "/source/flag", json!("blue"));
    let received: Envelope = packet.to_string().parse().unwrap();
    assert_eq!(serde_json::to_value(received).unwrap(), packet);
}

#[test]
fn a_duplicate_key_is_refused() {
    let text = conversation()[ACK]
        .to_string()
        .replacen('{', r#"{"body":{},"#, 1);
    assert_eq!(text.parse::<Envelope>().unwrap_err().code(), "invalid_json");
}

#[test]
fn a_file_is_a_packet_a_list_or_lines() {
    let lines: Vec<_> = conversation().iter().map(Envelope::to_string).collect();
    assert!(matches!(Packets::parse(&lines[0]), Ok(Packets::One(_))));
    let list = Packets::parse(&format!("[{}]", lines.join(",\n"))).unwrap();
    assert_eq!(list.as_slice().len(), lines.len());
    assert_eq!(Packets::parse(&lines.join("\r\n\r\n")).unwrap(), list);

    let problem = Packets::parse(&format!("{}\n\n{{\"cut\":", lines[0])).unwrap_err();
    assert!(problem.cause.contains("line 3, column 8"), "{problem}");
}

#[cfg(feature = "schema")]
#[test]
fn the_published_schema_is_that_of_the_types() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../schemas/envelope.v1.schema.json"
    );
    expect_test::expect_file![path].assert_eq(&schema());
}

/// The sample never changes, so this fails if what is hashed or signed does.
#[test]
fn a_stored_conversation_of_every_kind_still_verifies() {
    let sample = include_str!("../../../../samples/envelopes/conversation.jsonl");
    let packets = Packets::parse(sample).unwrap();
    assert_eq!(found(&packets.check(time(NOW))), []);
    let read = |line: &str| line.parse::<Envelope>().unwrap();
    let signed = sample.lines().map(read).filter(|e| e.signer().is_some());
    assert_eq!((packets.as_slice().len(), signed.count()), (14, 3));
}
