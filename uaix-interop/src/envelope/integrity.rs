//! What is hashed, and what is signed.

use uaix_core::{Digest, Json, SigningKey};

use super::Signed;

/// The hash of a packet: all of it, known or not, but for the hash itself and the signature.
pub(super) fn hash(packet: &Json) -> Digest {
    let mut covered = packet.clone();
    if let Some(integrity) = members(&mut covered) {
        integrity.retain(|(key, _)| key != "hash" && key != "signature");
    }
    Digest::of(covered.to_canonical())
}

/// Sets a member of the packet's `integrity`.
pub(super) fn set(packet: &mut Json, key: &str, value: Json) {
    if let Some(integrity) = members(packet) {
        integrity.retain(|(name, _)| name != key);
        integrity.push((key.to_owned(), value));
    }
}

fn members(packet: &mut Json) -> Option<&mut Vec<(String, Json)>> {
    let Json::Object(parts) = packet else {
        return None;
    };
    match parts.iter_mut().find(|(key, _)| key == "integrity")? {
        (_, Json::Object(members)) => Some(members),
        _ => None,
    }
}

/// The prefix keeps a packet's signature from serving as that of anything else.
fn statement(hash: Digest) -> String {
    format!("uai-1 envelope {hash}")
}

impl Signed {
    pub(super) fn of(hash: Digest, key: &SigningKey) -> Self {
        Self::new(key.public_key(), key.sign(statement(hash).as_bytes()))
    }

    pub(super) fn covers(&self, hash: Digest) -> bool {
        self.public_key
            .verifies(statement(hash).as_bytes(), &self.value)
    }
}

/// The hash of what a packet asks or says, whenever and however often it is sent.
pub(super) fn body_hash(packet: &Json) -> Digest {
    let part = |key| packet.get(key).cloned().unwrap_or(Json::Null);
    Digest::of(Json::Array(vec![part("profile"), part("body")]).to_canonical())
}
