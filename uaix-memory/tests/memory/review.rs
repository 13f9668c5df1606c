//! Notes that are held, and proposals from other agents.

use uaix_core::{EntryId, Grant, Json, NewEntry, Sensitivity, SystemEnvironment, Verdict};
use uaix_interop::envelope::{
    self, Delivery, Envelope, MemoryProposal, Message, Party, Proposed, ProposedAssertion,
    ProposedEvidence, ProposedNote, ProposedRecord, SourceType, UtcTime,
};
use uaix_memory::{Memory, Note, Query, Recalled, Review, Submitted, entity};

use crate::entity::{Inn, because, code, seen, subject};
use crate::find;

fn packet_with(message: impl Into<Message>, delivery: Delivery) -> Envelope {
    let [scout, bryn] = ["scout", "bryn"].map(|id| Party::agent(id).unwrap());
    Envelope::builder(scout, bryn, message)
        .delivery(delivery)
        .build(&SystemEnvironment)
        .unwrap()
}

fn proposal(memory: impl Into<Proposed>) -> MemoryProposal {
    MemoryProposal::new(memory, SourceType::Observation, "it will matter")
}

fn packet(memory: impl Into<Proposed>) -> Envelope {
    packet_with(proposal(memory), Delivery::new())
}

fn parts() -> (Inn, Memory, Review) {
    let inn = Inn::new();
    let package = inn.package.clone();
    (inn, Memory::new(package.clone()), Review::new(package))
}

fn accept(review: &Review, id: EntryId) {
    review.decide(id, Verdict::Accepted, "checked").unwrap();
}

fn kept_packet(review: &Review) -> EntryId {
    review.all().unwrap()[0].packet.unwrap()
}

#[test]
fn a_held_note_is_recalled_only_once_it_is_accepted() {
    let (_inn, memory, review) = parts();
    review.hold_notes(true).unwrap();
    let ids = memory
        .remember(["The ford is safe.", "The ford is cursed."].map(Note::new))
        .unwrap();
    assert_eq!(find(&memory, "ford"), [""; 0]);
    assert_eq!(
        *review.waiting().unwrap()[0].content.expose(),
        Submitted::Note(Note::new("The ford is safe."))
    );

    accept(&review, ids[0]);
    review.decide(ids[1], Verdict::Rejected, "a tale").unwrap();
    assert_eq!(
        (find(&memory, "ford"), review.waiting().unwrap()),
        (vec!["The ford is safe.".into()], vec![])
    );
    assert_eq!(memory.forget(ids.clone()).unwrap(), ids);
    assert_eq!(
        (find(&memory, "ford"), review.all().unwrap()),
        (vec![], vec![])
    );
}

#[test]
fn bytes_that_are_no_note_are_listed_so_that_they_can_be_rejected() {
    let (inn, _, review) = parts();
    review.hold_notes(true).unwrap();
    inn.package
        .append("long-term", [NewEntry::new([0xff, 0])])
        .unwrap();
    assert!(matches!(
        review.waiting().unwrap()[0].content.expose(),
        Submitted::Other { .. }
    ));
}

#[test]
fn a_proposed_note_is_written_once_and_cites_its_packet() {
    let (inn, memory, review) = parts();
    let runtime = Review::new(inn.holder(Grant::runtime()));
    let packet = packet(ProposedNote::new("The north channel has silted up."));
    let id = runtime.receive(&packet).unwrap();
    assert_eq!(runtime.receive(&packet).unwrap(), id);
    assert_eq!(
        code(runtime.decide(id, Verdict::Accepted, "mine")),
        "forbidden"
    );
    assert_eq!(find(&memory, "channel"), [""; 0]);

    accept(&review, id);
    accept(&review, id);
    let hits = memory.recall(&Query::text("channel")).unwrap().hits;
    let [Recalled::Note { cites, .. }] = Vec::from_iter(hits.iter().map(|hit| &hit.recalled))[..]
    else {
        panic!("{hits:?}");
    };
    assert_eq!(
        memory
            .evidence(cites[0])
            .unwrap()
            .unwrap()
            .text
            .parse::<Envelope>()
            .unwrap(),
        packet
    );
    memory.forget([hits[0].id]).unwrap();
    assert_eq!(memory.evidence(cites[0]).unwrap(), None);
}

#[test]
fn a_resent_proposal_is_one_candidate_whoever_receives_it() {
    let (inn, _, review) = parts();
    let keyed = |text| {
        let key: uaix_core::IdempotencyKey = "sounding 1".parse().unwrap();
        packet_with(
            proposal(ProposedNote::new(text)),
            Delivery::new().idempotency_key(key),
        )
    };
    let id = review.receive(&keyed("Two fathoms.")).unwrap();
    let runtime = Review::new(inn.holder(Grant::runtime()));
    assert_eq!(runtime.receive(&keyed("Two fathoms.")).unwrap(), id);
    assert_eq!(code(runtime.receive(&keyed("Ten fathoms."))), "key_reused");
    assert_eq!(review.all().unwrap().len(), 1);
}

#[test]
fn a_proposed_assertion_waits_whatever_the_policy_and_goes_with_its_subject() {
    let (inn, memory, review) = parts();
    review
        .hold_assertions([entity::Class::Observation], false)
        .unwrap();
    let claim =
        seen("stole", "a purse", "the scout").source(entity::Source::new("its friend").unwrap());
    let claim = Json::parse(&serde_json::to_string(&claim).unwrap()).unwrap();
    let proposed = ProposedAssertion::new("accounts", "tam", "dialogue", claim);
    let cold = MemoryProposal::new(
        proposed.clone(),
        SourceType::ColdMemory,
        "an old log says so",
    );
    assert_eq!(
        code(review.receive(&packet_with(cold, Delivery::new()))),
        "invalid_field"
    );

    let id = review.receive(&packet(proposed)).unwrap();
    assert_eq!(inn.tam.dossier().unwrap().unwrap().assertions, []);
    accept(&review, id);
    let (claim, packet) = (inn.claim(id), kept_packet(&review));
    assert_eq!(
        (claim.assertion.expose().evidence[0].entry, claim.origins),
        (Some(packet), 1)
    );
    entity::dispose(&inn.project, &subject("accounts:tam"), &because("asked")).unwrap();
    assert_eq!(memory.evidence(packet).unwrap(), None);
}

#[test]
fn a_proposed_record_is_written_when_it_is_accepted_and_its_packet_is_not_public() {
    let (inn, _, review) = parts();
    let head = inn.package.get(".uai/persona.uai").unwrap();
    let record = ProposedRecord::new(head.logical_path().clone(), "A pilot.");
    let id = review
        .receive(&packet(record.expected_revision(head.revision_id())))
        .unwrap();
    assert_eq!(
        inn.package.get(".uai/persona.uai").unwrap().text(),
        "A ferrywoman."
    );
    accept(&review, id);
    assert_eq!(
        inn.package.get(".uai/persona.uai").unwrap().text(),
        "A pilot."
    );
    let public = Memory::new(inn.package.with_clearance(Sensitivity::Public));
    assert_eq!(public.evidence(kept_packet(&review)).unwrap(), None);
}

#[test]
fn evidence_is_never_promoted() {
    let (_inn, memory, review) = parts();
    let report = packet_with(
        envelope::Evidence::new("Sounded the channel."),
        Delivery::new(),
    );
    assert_eq!(code(review.receive(&report)), "invalid_field");
    accept(
        &review,
        review
            .receive(&packet(ProposedEvidence::new("Sounded the channel.")))
            .unwrap(),
    );
    assert_eq!(find(&memory, "channel"), [""; 0]);
}

#[test]
fn an_expired_proposal_stores_nothing() {
    let (inn, _, review) = parts();
    let end: UtcTime = "2031-04-01T00:00:00Z".parse().unwrap();
    let late = packet_with(
        proposal(ProposedNote::new("Late.")),
        Delivery::new().expires_at(end),
    );
    assert!(
        review
            .receive(&late)
            .unwrap_err()
            .to_string()
            .contains("expired")
    );
    assert_eq!(inn.package.entries("evidence", None).unwrap().count(), 0);
}
