//! The rules that hold between the packets of one conversation.

use std::collections::{HashMap, HashSet};

use uaix_core::{Digest, IdempotencyKey, Json};

use super::packet::{examine, has_expired, needs_a_person, unexpired};
use super::{Packet, Report, Rule};
use crate::envelope::{
    AckState, AgentId, CorrelationId, Kind, MessageId, TaskState, UtcTime, integrity,
};
use crate::shape::child;

const CORRELATION: &str = "/conversation/correlation_id";
const PARENT: &str = "/conversation/parent_message_id";
const SEQUENCE: &str = "/conversation/sequence";

/// Checks each packet, and then all of them as one whole conversation that is read at `now`.
///
/// They may come in any order, and an exact copy of a packet counts as a second delivery of it.
pub fn check_conversation<'a>(
    packets: impl IntoIterator<Item = &'a Json>,
    now: impl Into<UtcTime>,
) -> Report {
    let mut report = Report::default();
    let packets: Vec<_> = (0..).map(|index| child("", index)).zip(packets).collect();
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for (root, json) in &packets {
        examine(json, root, &mut report);
        if seen.insert(Digest::of(json.to_canonical())) {
            entries.push(Entry::of(Packet { json, root }));
        }
    }
    if entries.is_empty() {
        let nothing = Packet {
            json: &Json::Null,
            root: "",
        };
        nothing.breaks(
            Rule::BrokenSequence,
            "",
            "the conversation has no packet",
            &mut report,
        );
    }
    entries.sort_by_key(|entry| entry.sequence.unwrap_or(u32::MAX));

    let thread = Thread::of(&entries);
    thread.correlated(&mut report);
    thread.numbered(&mut report);
    thread.idempotent(&mut report);
    thread.acknowledged(&mut report);
    thread.in_time(now.into(), &mut report);
    thread.reviewed(&mut report);
    report
}

/// A packet, with the values that place it. One that is malformed is `None`, and is not held
/// against the packet a second time.
struct Entry<'a> {
    packet: Packet<'a>,
    kind: Option<Kind>,
    id: Option<MessageId>,
    parent: Option<MessageId>,
    sequence: Option<u32>,
    source: Option<AgentId>,
}

impl<'a> Entry<'a> {
    fn of(packet: Packet<'a>) -> Self {
        Self {
            packet,
            kind: packet.kind(),
            id: packet.get("/message_id"),
            parent: packet.get(PARENT),
            sequence: packet.get(SEQUENCE),
            source: packet.get("/source/agent_id"),
        }
    }

    fn is_from_target_of(&self, other: &Self) -> bool {
        let target = other.packet.get::<AgentId>("/target/agent_id");
        self.source
            .as_ref()
            .zip(target)
            .is_none_or(|(source, target)| *source == target)
    }

    fn reports_work(&self) -> bool {
        use Kind::{Evidence, FinalReport, Handoff, Status};
        matches!(self.kind, Some(Status | Evidence | Handoff | FinalReport))
    }
}

/// The packets in order of sequence, and the links between them.
struct Thread<'a> {
    entries: &'a [Entry<'a>],
    by_id: HashMap<&'a MessageId, &'a Entry<'a>>,
    by_parent: HashMap<&'a MessageId, Vec<&'a Entry<'a>>>,
}

impl<'a> Thread<'a> {
    fn of(entries: &'a [Entry<'a>]) -> Self {
        let (mut by_id, mut by_parent) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for entry in entries {
            if let Some(id) = &entry.id {
                by_id.entry(id).or_insert(entry);
            }
            if let Some(parent) = &entry.parent {
                by_parent.entry(parent).or_default().push(entry);
            }
        }
        Self {
            entries,
            by_id,
            by_parent,
        }
    }

    /// The first packet with `entry`'s id, if that is another.
    fn namesake(&self, entry: &Entry<'_>) -> Option<&'a Entry<'a>> {
        let first = *self.by_id.get(entry.id.as_ref()?)?;
        (first.packet.root != entry.packet.root).then_some(first)
    }

    fn children(&self, entry: &Entry<'_>) -> impl Iterator<Item = &'a Entry<'a>> {
        let id = entry.id.as_ref().filter(|_| self.namesake(entry).is_none());
        let children = id.and_then(|id| self.by_parent.get(id));
        children.into_iter().flatten().copied()
    }

    fn acknowledgements(&self, entry: &Entry<'_>) -> impl Iterator<Item = &'a Entry<'a>> {
        self.children(entry).filter(|child| {
            child.kind == Some(Kind::Acknowledgement) && child.is_from_target_of(entry)
        })
    }

    fn correlated(&self, report: &mut Report) {
        let correlation = |entry: &Entry<'_>| entry.packet.get::<CorrelationId>(CORRELATION);
        let ours = self.entries.iter().find_map(correlation);
        for entry in self.entries {
            let mut broken = |pointer: &str, message: &str| {
                entry
                    .packet
                    .breaks(Rule::BrokenCorrelation, pointer, message, report);
            };
            if correlation(entry).is_some_and(|theirs| Some(theirs) != ours) {
                broken(
                    CORRELATION,
                    "it is not that of the conversation's first packet",
                );
            }
            if let Some(first) = self.namesake(entry) {
                let message = format!("the packet at {} has it too", first.packet.root);
                broken("/message_id", &message);
            }
            if entry
                .parent
                .as_ref()
                .is_some_and(|id| !self.by_id.contains_key(id))
            {
                broken(PARENT, "no packet of the conversation has this id");
            }
            let names = |pointer: &str, fits: &dyn Fn(&Entry<'_>) -> bool| {
                let id = entry.packet.get::<MessageId>(pointer);
                id.is_none_or(|id| self.by_id.get(&id).is_some_and(|named| fits(named)))
            };
            if entry.kind == Some(Kind::Correction)
                && !names("/body/corrects", &|named| named.sequence < entry.sequence)
            {
                broken(
                    "/body/corrects",
                    "no earlier packet of the conversation has this id",
                );
            }
            if entry.kind == Some(Kind::FinalReport) {
                let listed = (0..).map(|index| child("/body/memory_proposals", index));
                for pointer in listed.take_while(|pointer| entry.packet.has(pointer)) {
                    if !names(&pointer, &|named| named.kind == Some(Kind::MemoryProposal)) {
                        broken(
                            &pointer,
                            "no memory proposal of the conversation has this id",
                        );
                    }
                }
            }
        }
    }

    fn numbered(&self, report: &mut Report) {
        let mut last = 0;
        for entry in self.entries {
            let Some(sequence @ 1..) = entry.sequence else {
                continue;
            };
            let parent = entry.parent.as_ref().and_then(|id| self.by_id.get(id));
            let message = match sequence - std::mem::replace(&mut last, sequence) {
                0 => format!("another packet is number {sequence} too"),
                2.. => format!("number {} is absent from the conversation", sequence - 1),
                1 if parent.is_some_and(|parent| parent.sequence > entry.sequence) => {
                    "the packet is numbered before its parent".to_owned()
                }
                1 => continue,
            };
            entry
                .packet
                .breaks(Rule::BrokenSequence, SEQUENCE, message, report);
        }
    }

    fn idempotent(&self, report: &mut Report) {
        let pointer = "/delivery/idempotency_key";
        let mut first_uses = HashMap::new();
        for Entry { packet, source, .. } in self.entries {
            let Some(key) = packet.get::<IdempotencyKey>(pointer) else {
                continue;
            };
            let body = integrity::body_hash(packet.json);
            let (root, first) = *first_uses
                .entry((source, key))
                .or_insert((packet.root, body));
            if first != body {
                let message = format!("the packet at {root} has this key and another body");
                packet.breaks(Rule::IdempotencyConflict, pointer, message, report);
            }
        }
    }

    fn acknowledged(&self, report: &mut Report) {
        let pointer = "/delivery/ack_required";
        for entry in self
            .entries
            .iter()
            .filter(|entry| entry.packet.get(pointer) == Some(true))
        {
            let work = self
                .children(entry)
                .find(|child| child.reports_work() && child.is_from_target_of(entry));
            let message = match (self.acknowledgements(entry).next(), work) {
                (None, _) => "the packet's target has not acknowledged it".to_owned(),
                (Some(ack), Some(work)) if work.sequence < ack.sequence => format!(
                    "the packet's target reported work, at {}, before acknowledging it",
                    work.packet.root
                ),
                _ => continue,
            };
            entry
                .packet
                .breaks(Rule::MissingAcknowledgement, pointer, message, report);
        }
    }

    /// A packet that was answered is judged by when it was accepted, so that a kept conversation
    /// does not go bad with age.
    fn in_time(&self, now: UtcTime, report: &mut Report) {
        let pointer = "/provenance/created_at";
        for entry in self.entries {
            let mut answers = self
                .children(entry)
                .filter(|child| child.is_from_target_of(entry))
                .peekable();
            if answers.peek().is_none() {
                unexpired(entry.packet, now, report);
            }
            let acts = |answer: &&Entry<'_>| match answer.kind {
                Some(Kind::Acknowledgement) => {
                    answer.packet.get("/body/state") == Some(AckState::Accepted)
                }
                _ => answer.reports_work(),
            };
            if let Some(Entry { packet, .. }) = answers.find(acts)
                && packet
                    .get(pointer)
                    .is_some_and(|at| has_expired(entry.packet, at))
            {
                let message = format!(
                    "the packet at {} had expired when this took it up",
                    entry.packet.root
                );
                packet.breaks(Rule::Expired, pointer, message, report);
            }
        }
    }

    fn reviewed(&self, report: &mut Report) {
        let is_completion = |entry: &&Entry<'_>| {
            matches!(entry.kind, Some(Kind::Status | Kind::FinalReport))
                && entry.packet.get("/body/state") == Some(TaskState::Completed)
        };
        let completions: Vec<_> = self.entries.iter().filter(is_completion).collect();
        for blocker in self
            .entries
            .iter()
            .filter(|entry| needs_a_person(entry.packet))
        {
            let earlier = completions.partition_point(|done| done.sequence <= blocker.sequence);
            let Some(done) = completions.get(earlier) else {
                continue;
            };
            let lifts = |answer: &Entry<'_>| {
                answer.sequence < done.sequence
                    && answer.packet.has_text("/trust/reviewed_by")
                    && answer.packet.get("/body/state") == Some(AckState::Accepted)
            };
            if !self.acknowledgements(blocker).any(lifts) {
                let message = format!(
                    "the work is completed, but the blocker at {} was not lifted by an accepting \
                     acknowledgement with trust.reviewed_by",
                    blocker.packet.root
                );
                done.packet
                    .breaks(Rule::HumanReviewRequired, "/body/state", message, report);
            }
        }
    }
}
