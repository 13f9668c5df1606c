//! Startup: all of a persona in order, or none of it.

use serde_json::json;
use uaix_core::{
    AdoptOptions, BootOptions, Dimension, Package, ProblemKind, ScopeTrigger, Trigger,
};

use crate::fixtures::*;

#[test]
fn required_and_present_optional_records_boot_in_sort_key_order() {
    let packet = persona(&[]).boot().unwrap();
    let keys: Vec<_> = packet
        .records()
        .iter()
        .map(|record| record.sort_key().get())
        .collect();
    assert_eq!(
        keys,
        [
            100, 170, 180, 190, 200, 210, 220, 240, 250, 260, 280, 310, 330
        ]
    );
    let source = sample("json-persona");
    assert!(
        packet
            .records()
            .iter()
            .all(|r| r.bytes() == source[r.logical_path().as_str()])
    );
}

#[test]
fn a_seasonal_record_boots_only_when_its_trigger_is_named() {
    let package = persona(&[
        (".uai/personality/sense-of-spring-fall.uai", "x"),
        (".uai/personality/super_fashion_style.uai", "x"),
    ]);
    let seasonal = |names: &[&str]| -> Vec<i32> {
        let triggers = names.iter().map(|name| name.parse::<Trigger>().unwrap());
        let packet = package
            .boot_with(&triggers.fold(BootOptions::new(), BootOptions::trigger))
            .unwrap();
        let keys = packet
            .records()
            .iter()
            .map(|record| record.sort_key().get());
        keys.filter(|key| (131..=133).contains(key)).collect()
    };
    assert!(seasonal(&[]).is_empty());
    assert_eq!(seasonal(&["winter"]), [131]);
    assert_eq!(seasonal(&["super_fashion", "spring_fall"]), [132, 133]);
}

#[test]
fn an_incomplete_package_is_read_with_what_it_lacks_and_does_not_boot() {
    let mut files = sample("json-persona");
    files.remove(VOICE);
    let package = Package::open(sealed(&files)).unwrap();
    assert_eq!(package.missing(), [path(VOICE)]);
    assert_eq!(package.boot().unwrap_err().code(), "cannot_boot");
    assert_refused(package.boot(), ProblemKind::Missing, VOICE, "is missing");
}

#[test]
fn a_tombstone_stops_startup_only_if_its_record_is_required() {
    let folder = sealed(&sample("json-persona"));
    let delete = |dimension: Dimension| {
        std::fs::remove_file(folder.path().join(dimension.path().as_str())).unwrap();
        seal(&folder).unwrap().boot()
    };
    assert_eq!(
        delete(Dimension::EmotionalPatterns)
            .unwrap()
            .records()
            .len(),
        12
    );
    assert_refused(
        delete(Dimension::Voice),
        ProblemKind::Missing,
        VOICE,
        "was deleted",
    );
}

#[test]
fn a_conflict_stops_startup_only_if_its_record_is_required() {
    let folder = sealed(&sample("json-persona"));
    let conflict = |dimension: Dimension| {
        edit_manifest(&folder, |manifest| {
            let mut entries = manifest["entries"].as_array_mut().unwrap().iter_mut();
            let entry = entries.find(|entry| entry["logical_path"] == dimension.path().as_str());
            entry.unwrap()["record_state"] = json!("Conflicted");
        });
        Package::open(&folder).unwrap().boot()
    };
    assert_eq!(
        conflict(Dimension::EmotionalPatterns)
            .unwrap()
            .records()
            .len(),
        13
    );
    assert_refused(
        conflict(Dimension::Voice),
        ProblemKind::Conflicted,
        VOICE,
        "open conflict",
    );
}

#[test]
fn the_packet_lists_entry_attachments_without_booting_them() {
    let listed = |options| {
        let packet = Package::adopt_with(sample_path("project"), &options)
            .unwrap()
            .boot()
            .unwrap();
        assert!(
            packet
                .records()
                .iter()
                .all(|record| record.logical_path().is_record())
        );
        packet.entry_attachments().to_vec()
    };
    let all = [
        "AGENTS.md",
        ".uai/readme.human",
        ".uai/exports/manifest.json",
    ]
    .map(path);
    assert_eq!(listed(AdoptOptions::new()), all[..2]);
    assert_eq!(
        listed(AdoptOptions::new().declare(ScopeTrigger::MachineExports)),
        all
    );
}

#[test]
fn the_packet_does_not_follow_later_changes_to_its_folder() {
    let folder = sealed(&files(&[(NOTE, "then")]));
    let package = Package::open(&folder).unwrap();
    let packet = package.boot().unwrap();
    write(&folder, NOTE, "now");
    seal(&folder).unwrap();
    let serialized = serde_json::to_value(&packet).unwrap();
    assert_eq!(serialized["records"][0]["content"], "then");
    assert_eq!(serialized["package_id"], json!(package.id()));
    assert_eq!(
        serialized["manifest_revision"],
        json!(package.manifest_revision())
    );
}

#[test]
fn a_received_packet_is_whole_and_as_sent_or_refused() {
    use serde_json::{Value, json};
    use uaix_core::Packet;

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/lighthouse-keeper");
    let packet = uaix_core::Package::adopt(folder).unwrap().boot().unwrap();
    let sent = serde_json::to_vec(&packet).unwrap();
    let received = Packet::from_json(&sent).unwrap();
    assert_eq!(serde_json::to_vec(&received).unwrap(), sent);
    assert_eq!(received.prompt(), packet.prompt());

    let refusal = |json: &[u8]| {
        Packet::from_json(json).unwrap_err().problems()[0]
            .kind
            .as_str()
    };
    for length in (0..sent.len()).rev().step_by(499) {
        assert_eq!(refusal(&sent[..length]), "invalid_json");
    }
    let after = |edit: &dyn Fn(&mut Vec<Value>)| {
        let mut document = json!(packet);
        edit(document["records"].as_array_mut().unwrap());
        refusal(document.to_string().as_bytes())
    };
    assert_eq!(after(&|records| records.swap(0, 1)), "invalid_manifest");
    assert_eq!(
        after(&|records| records[1] = records[0].clone()),
        "duplicate"
    );
    let other_hash = json!(packet.records()[0].sha256_source_bytes());
    for (field, value, code) in [
        ("content", json!("Someone else."), "hash_mismatch"),
        ("byte_length", json!(1), "hash_mismatch"),
        ("sha256_source_bytes", other_hash.clone(), "hash_mismatch"),
        ("sha256_canonical_semantics", other_hash, "hash_mismatch"),
        ("agent_identity_binding", json!("other"), "undeclared"),
        ("record_state", json!("Tombstoned"), "missing"),
    ] {
        assert_eq!(
            after(&|records| records[1][field] = value.clone()),
            code,
            "{field}"
        );
    }
}
