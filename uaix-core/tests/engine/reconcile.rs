//! Which record an imported file belongs to, what of it merges, and which ids it keeps.

use std::fs;

use uaix_core::{AdoptOptions, Error, ImportOptions, Package, Profile, PutOptions, Sensitivity};

use crate::fixture::*;

const MOVED: &str = ".uai/moved.uai";

#[test]
fn another_spelling_of_a_dimension_is_the_same_record() {
    const EXAMPLES: &str = ".uai/personality/dialogue_examples.uai";
    let ada = World::new().add("ada", &persona_with(&[(EXAMPLES, "one")]));
    let respelled = persona_with(&[(".uai/personality/examples-dialogue.uai", "two")]);
    ada.import(&respelled).unwrap();
    assert_eq!(ada.line(EXAMPLES), ["two", "one"]);
}

#[test]
fn a_file_belongs_to_the_record_at_its_path_before_one_that_has_moved_away() {
    let (_, ada) = World::with_ada();
    ada.rename(NOTES, MOVED, ada.head(NOTES)).unwrap();
    ada.put(NOTES, "a newcomer", None).unwrap();
    assert_eq!(
        code(ada.import(&persona_with(&[(NOTES, "edited")]))),
        "diverged"
    );
    assert_eq!(ada.conflicts().unwrap()[0].logical_path.as_str(), NOTES);
}

#[test]
fn a_manifest_that_was_edited_under_the_same_ids_is_taken_in() {
    let desk = Desk::new(&persona());
    let ada = World::new().add("ada", &desk.seal());
    let manifest = fs::read_to_string(desk.path("manifest.json")).unwrap();
    let doubted = manifest.replace(r#""confidence_score":1,"#, r#""confidence_score":0.5,"#);
    fs::write(desk.path("manifest.json"), doubted).unwrap();
    ada.import(&Package::open(desk.path("")).unwrap()).unwrap();
    assert_eq!(ada.get(VOICE).unwrap().confidence_score().get(), 0.5);
}

#[test]
fn an_unrelated_package_raises_levels_and_brings_neither_ids_nor_tombstones() {
    let ((_, ada), (_, other)) = (World::with_ada(), World::with_ada());
    let private = PutOptions::new().sensitivity(Sensitivity::Private);
    other
        .put_with(NOTES, other.text(NOTES), other.head(NOTES), &private)
        .unwrap();
    let added = other.set(MOVED, "new");
    other
        .delete(
            ".uai/brief.uai",
            other.set(".uai/brief.uai", "brief"),
            "gone",
        )
        .unwrap();

    ada.import(&other.export().unwrap()).unwrap();
    assert_eq!(
        ada.get(NOTES).unwrap().sensitivity_level(),
        Sensitivity::Private
    );
    assert_ne!(ada.head(MOVED), added);
    assert_eq!(ada.files().unwrap().len(), FILES.len() + 1);
}

#[test]
fn an_edit_of_a_conflicted_record_is_one_more_candidate_and_no_edit_is_none() {
    let (_, ada) = World::with_ada();
    let desk = Desk::of(&ada);
    let late = ada.put_with(VOICE, "late", None, &PutOptions::new().keep_on_conflict());
    assert_eq!(code(late), "conflict");
    ada.import(&persona_with(&[(NOTES, "edited")])).unwrap();
    assert_eq!(code(ada.import(&desk.edit(VOICE, "theirs"))), "diverged");
    assert_eq!(ada.conflicts().unwrap()[0].theirs.len(), 2);
}

#[test]
fn a_deletion_clashes_with_a_rename() {
    let (_, ada) = World::with_ada();
    let desk = Desk::of(&ada);
    ada.rename(NOTES, MOVED, ada.head(NOTES)).unwrap();
    fs::remove_file(desk.path(NOTES)).unwrap();
    assert_eq!(code(ada.import(&desk.seal())), "diverged");
    assert_eq!(ada.text(MOVED), "first note\n");
}

#[test]
fn a_plain_folder_is_followed_under_its_new_name_once_it_is_sealed() {
    let (_, ada) = World::with_ada();
    let renamed = AdoptOptions::new().binding("renamed".parse().unwrap());
    let folder = |notes| Package::from_files([(NOTES, notes)], &renamed).unwrap();
    ada.import(&folder("second")).unwrap();
    let packed = Package::from_bytes(&folder("third").to_bytes().unwrap());
    ada.import(&packed.unwrap()).unwrap();
    assert_eq!(ada.text(NOTES), "third");
}

#[test]
fn a_files_revision_id_is_kept_only_if_it_follows_the_head() {
    let id_in = |source: &Package| source.get(VOICE).unwrap().revision_id();
    let (_, ada) = World::with_ada();
    let plain = persona_with(&[(VOICE, "plain")]);
    ada.import(&plain).unwrap();
    assert_ne!(ada.head(VOICE), id_in(&plain));

    let next = Desk::of(&ada).edit(VOICE, "next");
    ada.import(&next).unwrap();
    assert_eq!(ada.head(VOICE), id_in(&next));

    let aside = Desk::of(&ada).edit(VOICE, "aside");
    ada.set(VOICE, "there");
    ada.set(VOICE, "next");
    ada.import(&aside).unwrap();
    assert_eq!(ada.text(VOICE), "aside");
    assert_ne!(ada.head(VOICE), id_in(&aside));
}

#[test]
fn a_record_can_move_to_the_path_that_another_leaves() {
    const SPARE: &str = ".uai/spare.uai";
    let ada = World::new().add("ada", &persona_with(&[(SPARE, "spare")]));
    let there = World::new().add("ada", &ada.export().unwrap());
    there.rename(NOTES, MOVED, there.head(NOTES)).unwrap();
    there.rename(SPARE, NOTES, there.head(SPARE)).unwrap();
    ada.import(&there.export().unwrap()).unwrap();
    assert_eq!(
        [ada.text(MOVED), ada.text(NOTES)],
        ["first note\n", "spare"]
    );
}

#[test]
fn a_bundle_says_whether_its_conflicts_were_stored() {
    let (_, ada) = World::with_ada();
    ada.set(VOICE, "ours");
    let theirs = persona_with(&[(VOICE, "theirs")]);
    for (options, stored) in [
        (ImportOptions::new().report_only(), false),
        (ImportOptions::new(), true),
    ] {
        let outcome = ada.import_with(&theirs, &options);
        assert!(matches!(outcome, Err(Error::Diverged(bundle)) if bundle.stored == stored));
    }
}

#[test]
fn a_new_plain_file_is_required_if_the_stored_package_requires_it() {
    let needy = Profile::custom("needy", [MOVED.parse().unwrap()], []).unwrap();
    let lacking = Package::from_files([(NOTES, "x")], &AdoptOptions::new().profile(needy));
    let ada = World::new().add("ada", &lacking.unwrap());
    let supplied = Package::from_files([(MOVED, "y")], &AdoptOptions::new());
    ada.import(&supplied.unwrap()).unwrap();
    assert!(ada.get(MOVED).unwrap().required_state());
}

#[test]
fn a_source_that_was_imported_with_new_ids_can_still_change_the_declaration() {
    let (world, desk) = (World::new(), Desk::new(&persona()));
    let anew = ImportOptions::new().new_ids();
    world
        .project
        .import_with("ada", &desk.seal(), &anew)
        .unwrap();
    let wider = desk.seal_with(&AdoptOptions::new().in_scope(MOVED.parse().unwrap()));
    let ada = world.project.package("ada").unwrap();
    ada.import(&wider).unwrap();
    assert_eq!(ada.export().unwrap().declaration(), wider.declaration());
}

#[test]
fn a_source_with_the_stored_declaration_gets_no_note_about_it() {
    let (_, ada) = World::with_ada();
    let receipt = ada.import(&Desk::of(&ada).edit(VOICE, "next")).unwrap();
    assert_eq!(receipt.notes, []);
}
