use serde_json::{Value, json};
use uaix_core::{AdoptOptions, Dimension};
use uaix_interop::cards::Mapping;

use super::fixture::*;

fn mapping(json: Value) -> Result<Mapping, uaix_core::Problem> {
    Mapping::from_json(json.to_string().as_bytes())
}

#[test]
fn mapped_fields_boot_and_the_rest_is_kept_and_listed() {
    let fields = json!({"/name": "identity", "/a~1b/0": "Reasoning-Style/mode", "/gone": "voice"});
    let mapping =
        mapping(json!({"profile": "villager", "required": ["identity"], "fields": fields}))
            .unwrap();
    let persona =
        "\u{feff}{\"name\": \"Ida\", \"a/b\": [\"slow\", \"sure\"], \"home\": {\"x\": 1}}";
    let source = mapping.apply(persona.as_bytes()).unwrap();
    assert_eq!(source.derivation().unmapped, ["/a~1b/1", "/home"]);
    assert!(source.derivation().absent.contains(&Dimension::Voice));
    assert_has(notes(&source), "/gone is not in the source");

    let package = source.to_package(&AdoptOptions::new()).unwrap();
    assert_eq!(
        package.get(".uai/source/document.json").unwrap().bytes(),
        persona.as_bytes()
    );
    let packet = package.boot().unwrap();
    assert_eq!(packet.records()[0].package_profile().as_str(), "villager");
    assert_eq!(
        packet.prompt().text,
        "## Identity\n\n- name: Ida\n\n## Reasoning style\n\n- mode: slow\n"
    );
    assert_has(
        mapping.apply(b"{\"other\": 1}").unwrap_err(),
        "none of the mapping's fields",
    );
}

#[test]
fn a_built_in_profile_still_requires_what_it_requires() {
    let mapping =
        mapping(json!({"profile": "npc-standard", "fields": {"/name": "identity"}})).unwrap();
    let source = mapping.apply(br#"{"name": "Ida"}"#).unwrap();
    assert_eq!(
        source
            .to_package(&AdoptOptions::new())
            .unwrap()
            .missing()
            .len(),
        10
    );
}

#[test]
fn a_bad_mapping_names_its_fault() {
    let with = |fields| json!({"profile": "p", "fields": fields});
    for (json, cause) in [
        (json!({"fields": {"/a": "voice"}}), "names no profile"),
        (json!({"profile": "p", "feilds": {}}), "\"feilds\""),
        (json!({"version": 2}), "version 1"),
        (with(json!({})), "no fields"),
        (with(json!({"name": "identity"})), "no JSON Pointer"),
        (with(json!({"/a": "mood"})), "mood"),
        (
            with(json!({"/a": "voice/x", "/b/x": "voice"})),
            "the same field",
        ),
    ] {
        assert_has(mapping(json).unwrap_err(), cause);
    }
}
