//! No part of a packet may hold a secret, since packets are kept, copied and shown to models.

use uaix_core::Json;

use super::{Packet, Report, Rule};
use crate::secrets;
use crate::shape::child;

pub(super) fn check(packet: Packet<'_>, report: &mut Report) {
    search(packet.json, "", &mut |pointer, message| {
        packet.breaks(Rule::SecretLikeValue, pointer, message, report);
    });
}

fn search(value: &Json, pointer: &str, found: &mut impl FnMut(&str, String)) {
    match value {
        Json::String(text) => {
            if let Some(kind) = secrets::kind_in(text) {
                found(pointer, format!("it holds what looks like {kind}"));
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                search(item, &child(pointer, index), found);
            }
        }
        Json::Object(members) => {
            for (key, member) in members {
                let has_text = member.as_str().is_some_and(|text| !text.trim().is_empty());
                if let Some(kind) = secrets::kind_in(key) {
                    // The member's own pointer would spell the secret out.
                    found(pointer, format!("a member's name looks like {kind}"));
                } else if has_text && secrets::is_credential_name(key) {
                    found(
                        &child(pointer, key),
                        "its name says that it holds a credential".into(),
                    );
                } else {
                    search(member, &child(pointer, key), found);
                }
            }
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}
