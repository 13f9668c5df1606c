//! Profiles in full exports, copies, saves, JSON-LD and the published schema.

use std::io::Cursor;

use serde_json::json;
use uaix_core::{Package, Sensitivity};
use uaix_memory::Context;
use uaix_memory::entity::{Action, Correction, Source, When};

use super::*;

/// A profile with every kind of value and qualifier, and the assertions as they were given.
fn rich() -> (Inn, Vec<Assertion>) {
    let (inn, day) = (Inn::new(), |text: &str| text.parse::<When>().unwrap());
    let first = said("rank", Value::text_in("Ritter", "de".parse().unwrap()));
    let id = inn.learn(first.clone());
    let qualified = seen(
        "weight",
        Value::quantity(0.1 + 0.2, "t".parse().unwrap()),
        "the scales",
    )
    .source(
        Source::new("the miller")
            .unwrap()
            .speaker(subject("npc:the miller")),
    )
    .context(Context::session(7).unwrap())
    .sensitivity(Sensitivity::Private)
    .valid_from(day("2031-01-01"))
    .valid_until(day("2031-06-01T12:00:00Z"))
    .observed_at(day("2031-04-30"))
    .derived_from(id)
    .disputing(id);
    let states = [
        Value::Unknown,
        Value::Withheld,
        Value::Absent,
        false.into(),
        day("2001-02-03").into(),
    ];
    let mut all = vec![first, qualified];
    all.extend(states.map(|value| said("born", value)));
    for assertion in &all[1..] {
        inn.learn(assertion.clone());
    }
    all.push(said("rank", "squire"));
    let replace = Correction::Replace {
        assertion: id,
        with: all[7].clone().into(),
    };
    inn.tam.correct(&replace, &because("he boasted")).unwrap();
    (inn, all)
}

#[test]
fn full_exports_copies_and_save_files_carry_every_qualifier() {
    let (inn, given) = rich();
    let dossier = inn.tam.dossier().unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(
            dossier
                .assertions
                .iter()
                .map(|r| r.assertion.expose().clone())
        ),
        given
    );

    let [restored, copied, loaded] =
        ["restored", "copied", "loaded"].map(|id| inn.engine.project(id).unwrap());
    let (mut archive, mut save) = (Cursor::new(Vec::new()), Vec::new());
    inn.package.export_full(&mut archive).unwrap();
    restored
        .import("bryn", &Package::from_bytes(archive.get_ref()).unwrap())
        .unwrap();
    inn.package.copy_to(&copied).unwrap();
    inn.project.save("slot").unwrap();
    inn.project.export_slot("slot", &mut save).unwrap();
    loaded.import_slot("slot", Cursor::new(save)).unwrap();
    loaded.load("slot").unwrap();
    for project in [restored, copied, loaded] {
        let there = profile(&project.package("bryn").unwrap(), "accounts:tam");
        assert_eq!(
            there.dossier().unwrap().unwrap(),
            dossier,
            "{}",
            project.id()
        );
        let id = there
            .propose(&said("rank", "page"), &because("said"))
            .unwrap()
            .id;
        let written = there
            .review(id, Verdict::Accepted, &because("fine"))
            .unwrap();
        assert!(written.revision > dossier.revision, "{}", project.id());
    }
}

#[test]
fn json_ld_keeps_types_and_lineage_and_lists_what_prov_cannot_say() {
    let (inn, _) = rich();
    assert_eq!(
        code(inn.tam.export_prov(&"a stranger".parse().unwrap())),
        "forbidden"
    );
    let export = inn.tam.export_prov(&"narrator".parse().unwrap()).unwrap();
    let graph = export.document["@graph"].as_array().unwrap();
    assert_eq!(
        graph[1]["prov:value"],
        json!([{"@value": "Ritter", "@language": "de"}])
    );
    assert_eq!(
        graph[2]["uaix:observed_at"],
        json!({"@value": "2031-04-30", "@type": "xsd:date"})
    );
    assert_eq!(
        graph[2]["prov:hadPrimarySource"][1]["prov:wasAttributedTo"]["@id"],
        "urn:uaix:subject:npc:the%20miller"
    );
    assert_eq!(
        (&graph[4]["prov:value"], &graph[4]["uaix:value_state"]),
        (&json!([]), &json!("withheld"))
    );
    assert_eq!(graph[8]["prov:wasRevisionOf"][0]["@id"], graph[1]["@id"]);

    let terms = graph
        .iter()
        .flat_map(|node| node.as_object().unwrap().keys());
    let extensions: std::collections::BTreeSet<_> = terms
        .filter_map(|term| term.strip_prefix("uaix:"))
        .collect();
    let listed = export
        .losses
        .iter()
        .filter(|loss| loss.is_kept_as_extension);
    assert_eq!(
        Vec::from_iter(listed.map(|loss| &*loss.qualifier)),
        Vec::from_iter(extensions)
    );
    let actions = inn
        .tam
        .audit_trail()
        .unwrap()
        .into_iter()
        .map(|record| record.action);
    assert_eq!(Vec::from_iter(actions), [Action::Refused, Action::Exported]);
}

#[test]
#[cfg(feature = "schema")]
fn the_published_schema_is_that_of_the_types() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../schemas/entity-profile.v1.schema.json"
    );
    expect_test::expect_file![file].assert_eq(&uaix_memory::entity::schema());
}
