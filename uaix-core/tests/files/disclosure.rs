//! Booting below full clearance.

use serde_json::json;
use uaix_core::Sensitivity::{self, Authorized, Internal, Private, Public, Taboo};
use uaix_core::{BootOptions, Digest, Dimension, Json, Package, Packet, ProblemKind, Result};

use crate::fixtures::*;

fn boot_at(package: &Package, clearance: Sensitivity) -> Result<Packet> {
    package.boot_with(&BootOptions::new().clearance(clearance))
}

#[test]
fn a_record_boots_at_its_level_and_above() {
    for (index, level) in [Public, Authorized, Internal, Private]
        .into_iter()
        .enumerate()
    {
        let package = package(&[(NOTE, format!("sensitivity_level: {level}"))]).unwrap();
        let shown = Sensitivity::ALL
            .iter()
            .map(|&c| boot_at(&package, c).unwrap().get(NOTE).is_some());
        assert!(
            shown.eq((0..5).map(|clearance| clearance >= index)),
            "{level}"
        );
    }
}

#[test]
fn a_hidden_field_is_null_and_the_hashes_are_those_of_what_is_shown() {
    let package = persona(&[]);
    assert_eq!(
        boot_at(&package, Private).unwrap().get(IDENTITY),
        package.get(IDENTITY).as_ref()
    );

    let packet = boot_at(&package, Internal).unwrap();
    let identity = packet.get(IDENTITY).unwrap();
    let json = identity.json().unwrap();
    assert!(identity.is_redacted() && !packet.get(VOICE).unwrap().is_redacted());
    assert_eq!(json.get("true_name"), Some(&Json::Null));
    assert_eq!(json.get("name").and_then(Json::as_str), Some("Mara Quill"));
    assert_eq!(identity.byte_length(), identity.bytes().len() as u64);
    assert_eq!(identity.sha256_source_bytes(), Digest::of(identity.bytes()));
    assert_eq!(
        identity.sha256_canonical_semantics(),
        Digest::of(json.to_canonical())
    );
}

#[test]
fn nothing_that_is_hidden_appears_in_the_packet_or_the_prompt() {
    let package = persona(&[("AGENTS.md", "x")]);
    let everything = |clearance| {
        let packet = boot_at(&package, clearance).unwrap();
        format!("{} {packet:?} {}", json!(packet), packet.prompt())
    };
    let [romance, identity] = [Dimension::RomanticOrientation, Dimension::Identity]
        .map(|d| package.get(d.path()).unwrap());
    let (full, public) = (everything(Taboo), everything(Public));
    for secret in [
        "Maravel".to_owned(),
        "not_disclosed".to_owned(),
        "AGENTS.md".to_owned(),
        romance.logical_path().to_string(),
        romance.record_id().to_string(),
        romance.revision_id().to_string(),
        romance.sha256_source_bytes().to_string(),
        identity.sha256_source_bytes().to_string(),
        identity.sha256_canonical_semantics().to_string(),
    ] {
        assert!(
            full.contains(&secret) && !public.contains(&secret),
            "{secret}"
        );
    }
}

#[test]
fn marks_name_fields_by_pointer_or_name_and_those_inside_a_hidden_field_go_with_it() {
    let source = json!({
        "a/b": 1, "list": [1, 2], "past": {"crime": 1}, "kept": 1,
        "disclosure_states": {"/a~1b": "private", "/list/1": "Private", "past": "PRIVATE", "/past/crime": "Taboo", "kept": "Authorized"},
    });
    let packet = boot_at(&package(&[(NOTE, source.to_string())]).unwrap(), Authorized).unwrap();
    let expected = json!({
        "a/b": null, "list": [1, null], "past": null, "kept": 1,
        "disclosure_states": {"/a~1b": "private", "/list/1": "Private", "past": "PRIVATE", "kept": "Authorized"},
    });
    assert_eq!(
        packet.get(NOTE).unwrap().json().unwrap().to_canonical(),
        canonical(&expected)
    );
}

#[test]
fn a_mark_that_would_hide_nothing_is_refused() {
    for (text, cause) in [
        ("sensitivity_level: secret", "not a sensitivity level"),
        ("sensitivity_level:\n  private", "not a sensitivity level"),
        (
            "Words.\n- disclosure_states: {name: private}",
            "line 2: disclosure_states hides nothing",
        ),
        (r#"{"sensitivity_level": 3}"#, "not a sensitivity level"),
        (
            r#"{"a": 1, "disclosure_states": {"a": "hush"}}"#,
            "not a sensitivity level",
        ),
        (
            r#"{"a": 1, "disclosure_states": {"/b": "Private"}}"#,
            "not in the record",
        ),
        (r#"{"a": 1, "disclosure_states": ["a"]}"#, "not an object"),
        (
            r#"{"a": {"b": 1, "disclosure_states": {"b": "Private"}}}"#,
            "inside another field",
        ),
    ] {
        assert_refused(record(text), ProblemKind::Disclosure, NOTE, cause);
    }
}

#[test]
fn a_hidden_required_or_taboo_record_stops_startup_without_being_named() {
    for (file, level) in [
        (VOICE, Private),
        (".uai/personality/sense_of_style.uai", Taboo),
        (".uai/taboo.uai", Private),
    ] {
        let package = persona(&[(file, &format!("sensitivity_level: {level}"))]);
        assert!(boot_at(&package, level).unwrap().get(file).is_some());
        let problem = problem(boot_at(&package, Internal));
        assert_eq!((problem.kind, &problem.file), (ProblemKind::Hidden, &None));
        assert!(!problem.to_string().contains(".uai"));
    }
}

#[test]
fn a_redacted_package_says_so_and_boots_unless_it_lacks_what_startup_needs() {
    let folder = sealed(&files(&[(NOTE, r#"{"a": null}"#)]));
    let open = |blocks: bool| {
        edit_manifest(&folder, |manifest| {
            manifest["redacted"] = json!({"clearance": "Public", "blocks_startup": blocks});
            manifest["entries"][0]["redacted"] = json!(true);
        });
        Package::from_bytes(&Package::open(&folder).unwrap().to_bytes().unwrap()).unwrap()
    };
    let package = open(false);
    assert!(package.is_redacted() && package.get(NOTE).unwrap().is_redacted());
    assert!(package.boot().unwrap().get(NOTE).unwrap().is_redacted());
    assert_eq!(problem(open(true).boot()).kind, ProblemKind::Hidden);
}

#[test]
fn a_level_at_any_depth_raises_the_record_and_a_null_one_says_nothing() {
    for (text, is_shown) in [
        (r#"{"Sensitivity_Level": "Private"}"#, false),
        (r#"{"a": {"sensitivity_level": "Private"}}"#, false),
        (r#"{"a": [[{"sensitivity_level": "Private"}]]}"#, false),
        (r#"{"sensitivity_level": null}"#, true),
    ] {
        let packet = boot_at(&package(&[(NOTE, text)]).unwrap(), Internal).unwrap();
        assert_eq!(packet.get(NOTE).is_some(), is_shown, "{text}");
    }
}

#[test]
fn a_field_is_shown_at_its_own_level_while_a_higher_one_is_hidden() {
    let text =
        r#"{"a": "seen", "b": "kept", "disclosure_states": {"a": "Internal", "b": "Private"}}"#;
    let packet = boot_at(&package(&[(NOTE, text)]).unwrap(), Internal).unwrap();
    let shown = packet.get(NOTE).unwrap().text();
    assert!(shown.contains("seen") && !shown.contains("kept"), "{shown}");
}
