//! Each origin of plain files has a base of its own, and a renamed file keeps its level.

use std::fs;

use tempfile::TempDir;
use uaix_core::{
    Error, Grant, ImportOptions, Origin, Package, PutOptions, Sensitivity, StoredPackage,
};

use crate::fixture::*;

const DIARY: &str = ".uai/diary.uai";
const JOURNAL: &str = ".uai/journal.uai";

/// One author's plain copy of the files.
struct Copy(TempDir);

impl Copy {
    fn new() -> Self {
        let copy = Self(TempDir::new().unwrap());
        fs::create_dir(copy.0.path().join(".uai")).unwrap();
        copy.write(NOTES, "first");
        copy.write(DIARY, "dear diary");
        copy
    }

    fn read(&self) -> Package {
        Package::adopt(self.0.path()).unwrap()
    }

    fn write(&self, file: &str, text: &str) -> Package {
        fs::write(self.0.path().join(file), text).unwrap();
        self.read()
    }
}

/// A package that was made from the first of two equal copies.
fn ada_ann_and_bob() -> (StoredPackage, Copy, Copy) {
    let (ann, bob) = (Copy::new(), Copy::new());
    (World::new().add("ada", &ann.read()), ann, bob)
}

fn following() -> ImportOptions {
    ImportOptions::new().follows_last()
}

#[test]
fn a_second_copy_of_a_folder_does_not_replace_the_first_ones_edit() {
    let (ada, ann, bob) = ada_ann_and_bob();
    ada.import(&ann.write(NOTES, "Ann's")).unwrap();
    let error = ada.import(&bob.write(NOTES, "Bob's")).unwrap_err();
    assert!(
        error.to_string().contains("declare that it follows"),
        "{error}"
    );
    assert!(matches!(error, Error::Diverged(bundle) if bundle.lacks_base));
    assert_eq!(ada.text(NOTES), "Ann's");
    assert_eq!(ada.conflicts().unwrap()[0].theirs[0].text(), "Bob's");
}

#[test]
fn two_known_copies_merge_their_edits_and_conflict_on_one_record() {
    let (ada, ann, bob) = ada_ann_and_bob();
    ada.import(&bob.read()).unwrap();
    ada.import(&ann.write(NOTES, "Ann's")).unwrap();
    ada.import(&bob.write(DIARY, "Bob's")).unwrap();
    ada.import(&ann.write(NOTES, "Ann's second")).unwrap();
    assert_eq!(
        [ada.text(NOTES), ada.text(DIARY)],
        ["Ann's second", "Bob's"]
    );

    let Err(Error::Diverged(bundle)) = ada.import(&bob.write(NOTES, "Bob's too")) else {
        panic!("Bob has not seen Ann's edits")
    };
    assert!(!bundle.lacks_base);
    assert_eq!(bundle.conflicts[0].base.as_ref().unwrap().text(), "first");
}

#[test]
fn one_folder_is_a_straight_line_by_any_path_and_once_it_is_sealed() {
    let (ada, ann, _) = ada_ann_and_bob();
    ada.import(&ann.write(NOTES, "second")).unwrap();
    ann.write(NOTES, "third");
    let roundabout = ann.0.path().join(".uai/..");
    ada.import(&Package::adopt(&roundabout).unwrap()).unwrap();
    ann.write(NOTES, "fourth");
    Package::seal(ann.0.path(), &Default::default()).unwrap();
    ada.import(&ann.read()).unwrap();
    assert_eq!(ada.line(NOTES), ["fourth", "third", "second", "first"]);
}

#[test]
fn following_withdraws_the_sources_own_conflict_and_gives_it_a_base() {
    let (ada, _, moved) = ada_ann_and_bob();
    assert_eq!(code(ada.import(&moved.write(NOTES, "second"))), "diverged");
    ada.import_with(&moved.read(), &following()).unwrap();
    assert_eq!(ada.conflicts().unwrap(), []);
    ada.import(&moved.write(NOTES, "third")).unwrap();
    assert_eq!(ada.text(NOTES), "third");
    ada.verify().unwrap();
}

#[test]
fn following_replaces_neither_a_write_in_the_store_nor_anothers_candidate() {
    let (ada, _, moved) = ada_ann_and_bob();
    ada.set(NOTES, "written in the game");
    let outcome = ada.import_with(&moved.write(NOTES, "second"), &following());
    assert_eq!(code(outcome), "diverged");

    let (ada, _, bob) = ada_ann_and_bob();
    assert_eq!(code(ada.import(&bob.write(NOTES, "Bob's"))), "diverged");
    let outcome = ada.import_with(&Copy::new().write(NOTES, "Cy's"), &following());
    assert_eq!(code(outcome), "diverged");
    assert_eq!(ada.conflicts().unwrap()[0].theirs.len(), 2);
}

#[test]
fn a_folder_that_has_only_moved_leaves_what_the_store_wrote() {
    let (ada, _, moved) = ada_ann_and_bob();
    ada.set(NOTES, "written in the game");
    ada.import(&moved.read()).unwrap();
    assert_eq!(ada.text(NOTES), "written in the game");
}

#[test]
fn a_name_is_one_origin_wherever_its_files_are() {
    let (ada, ..) = ada_ann_and_bob();
    let by = |name| ImportOptions::new().origin(Origin::named(name));
    ada.import_with(&Copy::new().read(), &by("ci")).unwrap();
    ada.import_with(&Copy::new().write(NOTES, "second"), &by("ci"))
        .unwrap();
    let other = ada.import_with(&Copy::new().write(NOTES, "third"), &by("cd"));
    assert_eq!((code(other), &*ada.text(NOTES)), ("diverged", "second"));
}

#[test]
fn each_token_is_an_origin_of_its_own() {
    let (world, ada) = World::with_ada();
    let [ann, bob] = [(); 2].map(|()| world.holder(&ada, Grant::admin()));
    ann.import(&persona()).unwrap();
    ann.import(&persona_with(&[(VOICE, "Ann's")])).unwrap();
    assert_eq!(
        code(bob.import(&persona_with(&[(VOICE, "Bob's")]))),
        "diverged"
    );
    assert_eq!(ada.text(VOICE), "Ann's");
}

fn make_private(ada: &StoredPackage) {
    let private = PutOptions::new().sensitivity(Sensitivity::Private);
    ada.put_with(DIARY, ada.text(DIARY), ada.head(DIARY), &private)
        .unwrap();
}

#[test]
fn a_private_record_that_is_renamed_and_edited_stays_private() {
    let (ada, ann, _) = ada_ann_and_bob();
    make_private(&ada);
    fs::remove_file(ann.0.path().join(DIARY)).unwrap();
    let receipt = ada
        .import(&ann.write(JOURNAL, "dear diary, again"))
        .unwrap();
    assert!(
        receipt
            .notes
            .iter()
            .any(|note| note.message.contains(DIARY))
    );
    let public = ada.with_clearance(Sensitivity::Public);
    assert_eq!(code(public.get(JOURNAL)), "not_found");

    let chosen = PutOptions::new().sensitivity(Sensitivity::Public);
    ada.put_with(JOURNAL, "for all", ada.head(JOURNAL), &chosen)
        .unwrap();
    assert_eq!(public.text(JOURNAL), "for all");
}

#[test]
fn it_stays_private_in_a_sealed_folder_too_whichever_side_set_the_level() {
    for is_in_export in [true, false] {
        let (ada, ..) = ada_ann_and_bob();
        let before = Desk::of(&ada);
        make_private(&ada);
        let desk = if is_in_export { Desk::of(&ada) } else { before };
        fs::remove_file(desk.path(DIARY)).unwrap();
        let sealed = desk.edit(JOURNAL, "dear diary, again");
        let level = sealed.get(JOURNAL).unwrap().sensitivity_level();
        assert_eq!(level == Sensitivity::Private, is_in_export);
        ada.import(&sealed).unwrap();
        assert!(is_private(&ada, JOURNAL));
        ada.import(&desk.edit(JOURNAL, "and once more")).unwrap();
        assert!(is_private(&ada, JOURNAL));
    }
}

fn is_private(ada: &StoredPackage, file: &str) -> bool {
    ada.get(file).unwrap().sensitivity_level() == Sensitivity::Private
}

#[test]
fn a_private_text_that_is_moved_onto_a_public_record_stays_private() {
    let (ada, ann, _) = ada_ann_and_bob();
    make_private(&ada);
    fs::remove_file(ann.0.path().join(DIARY)).unwrap();
    ada.import(&ann.write(NOTES, "dear diary")).unwrap();
    assert!(is_private(&ada, NOTES));

    for is_in_export in [true, false] {
        let (ada, ..) = ada_ann_and_bob();
        let before = Desk::of(&ada);
        make_private(&ada);
        let desk = if is_in_export { Desk::of(&ada) } else { before };
        fs::remove_file(desk.path(DIARY)).unwrap();
        let sealed = desk.edit(NOTES, "dear diary");
        let level = sealed.get(NOTES).unwrap().sensitivity_level();
        assert_eq!(level == Sensitivity::Private, is_in_export);
        ada.import(&sealed).unwrap();
        assert!(is_private(&ada, NOTES));
        ada.import(&desk.edit(NOTES, "dear diary, again")).unwrap();
        assert!(is_private(&ada, NOTES));
    }
}

#[cfg(unix)]
#[test]
fn an_export_with_a_private_record_is_written_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let (ada, ..) = ada_ann_and_bob();
    let place = TempDir::new().unwrap();
    let at = |name: &str| place.path().join(name);
    let mode = |file| fs::metadata(file).unwrap().permissions().mode() & 0o777;
    fs::write(at("usual"), "").unwrap();
    ada.export().unwrap().save(at("public")).unwrap();
    assert_eq!(mode(at("public")), mode(at("usual")));

    make_private(&ada);
    ada.export().unwrap().save(at("private")).unwrap();
    ada.export().unwrap().unpack(at("folder")).unwrap();
    assert_eq!(mode(at("private")), 0o600);
    assert_eq!(mode(at("folder").join(DIARY)), 0o600);
}

#[test]
fn a_new_file_beside_a_private_record_is_public() {
    let (ada, ann, _) = ada_ann_and_bob();
    make_private(&ada);
    ada.import(&ann.write(JOURNAL, "the weather")).unwrap();
    assert_eq!(
        ada.get(JOURNAL).unwrap().sensitivity_level(),
        Sensitivity::Public
    );
}

#[test]
fn a_new_file_is_public_after_a_private_record_was_deleted() {
    let (ada, ann, _) = ada_ann_and_bob();
    make_private(&ada);
    ada.delete(DIARY, ada.head(DIARY), "burnt").unwrap();
    fs::remove_file(ann.0.path().join(DIARY)).unwrap();
    ada.import(&ann.write(JOURNAL, "the weather")).unwrap();
    assert!(!is_private(&ada, JOURNAL));
}

/// For an import that is in conflict: whether following would give it a base.
fn lacks_base(ada: &StoredPackage, source: &Package) -> bool {
    match ada.import(source) {
        Err(Error::Diverged(bundle)) => bundle.lacks_base,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_last_64_origins_have_a_base() {
    let after = |others: usize| {
        let (ada, ann, _) = ada_ann_and_bob();
        let unchanged = ann.read();
        for other in 0..others {
            let by = ImportOptions::new().origin(Origin::named(other.to_string()));
            ada.import_with(&unchanged, &by).unwrap();
        }
        (ada, ann.write(NOTES, "second"))
    };
    let (ada, edit) = after(63);
    ada.import(&edit).unwrap();
    assert_eq!(ada.text(NOTES), "second");
    let (ada, edit) = after(64);
    assert!(lacks_base(&ada, &edit));
}

#[test]
fn following_is_advised_only_for_a_record_that_came_from_a_folder() {
    let (ada, ann, bob) = ada_ann_and_bob();
    ada.set(JOURNAL, "written in the game");
    assert!(!lacks_base(&ada, &ann.write(JOURNAL, "Ann's")));

    let (ada, ..) = ada_ann_and_bob();
    let sealed = Desk::new(&bob.write(NOTES, "Bob's")).seal();
    assert!(lacks_base(&ada, &sealed));
}

#[test]
fn following_does_not_replace_a_file_that_another_package_brought() {
    let (ada, ann, _) = ada_ann_and_bob();
    let other = World::new().add("other", &ann.read());
    other.set(JOURNAL, "the other's");
    ada.import(&other.export().unwrap()).unwrap();
    let outcome = ada.import_with(&ann.write(JOURNAL, "Ann's"), &following());
    assert_eq!(code(outcome), "diverged");
    assert_eq!(ada.text(JOURNAL), "the other's");
}
