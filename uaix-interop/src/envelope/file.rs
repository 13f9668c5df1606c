//! A file of packets: one alone, a JSON list of them, or one on each line.

use uaix_core::{Json, Problem};

use super::{Report, UtcTime, check_conversation, check_packet};

/// The packets of a file, not yet checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Packets {
    /// One packet.
    One(Json),
    /// A conversation.
    Conversation(Vec<Json>),
}

impl Packets {
    /// The members by which an object is known for a packet, however faulty. One is enough.
    pub const MARKS: [&str; 3] = ["message_id", "conversation", "delivery"];

    /// Parses a packet, a list of packets, or JSON Lines.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        let problem = match Json::parse(text) {
            Ok(Json::Array(packets)) => return Ok(Self::Conversation(packets)),
            Ok(packet) => return Ok(Self::One(packet)),
            Err(problem) => problem,
        };
        let lines = text
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty());
        let mut packets = Vec::new();
        for (index, line) in lines {
            match Json::parse(line) {
                Ok(packet) => packets.push(packet),
                Err(_) if packets.is_empty() => break,
                // Parsed again in its place, so that the problem has the file's line number.
                Err(_) => packets.push(Json::parse(&("\n".repeat(index) + line))?),
            }
        }
        if packets.is_empty() {
            Err(problem)
        } else {
            Ok(Self::Conversation(packets))
        }
    }

    /// The packets, in the file's order.
    pub fn as_slice(&self) -> &[Json] {
        match self {
            Self::One(packet) => std::slice::from_ref(packet),
            Self::Conversation(packets) => packets,
        }
    }

    /// Checks the packet or the conversation, as read at `now`.
    pub fn check(&self, now: impl Into<UtcTime>) -> Report {
        match self {
            Self::One(packet) => check_packet(packet, now),
            Self::Conversation(packets) => check_conversation(packets, now),
        }
    }
}
