//! Damage is an error or an audit's finding, and a failed commit leaves nothing.

use std::fs;

use uaix_core::store::{
    PackageFilter, PackageQuery, RowQuery, Store, StoreErrorKind, Table, Target,
};
use uaix_core::{AdoptOptions, Engine, Package};
use uaix_store_sqlite::{SqliteOptions, SqliteStore};

use crate::fixture::{
    Place, commit, erasure, key, land, persona, put, put_row, usual_write, version,
};

#[test]
fn a_destroyed_page_is_never_read_as_an_absence() {
    let place = Place::new();
    let store = place.open();
    let wanted = persona(&store, 1);
    let write = usual_write(1, 2);
    land(&store, &write);
    let answers = |store: &SqliteStore| {
        let listing = PackageQuery::new(key(1).project, PackageFilter::After(None), 9);
        let log = RowQuery::new(Table::new("log"), 9);
        [
            store
                .load(&key(1), Some(&write.rows[1].row.key))
                .map(|s| s.map_or(0, |s| 1 + s.receipt.iter().count())),
            store
                .revisions(&key(1), &wanted)
                .map(|all| all.iter().flatten().count()),
            store.rows(&key(1), &log).map(|page| page.items.len()),
            store.packages(&listing).map(|page| page.items.len()),
        ]
    };
    let healthy = answers(&store).map(Result::unwrap);
    assert_eq!(healthy, [2, 27, 1, 1]);
    drop(store);

    let whole = fs::read(&place.path).unwrap();
    let mut failures = [0; 4];
    for (page, fill) in (0..whole.len() / 4096).flat_map(|page| [(page, 0), (page, 0xff)]) {
        let mut bytes = whole.clone();
        bytes[page * 4096..][..4096].fill(fill);
        fs::write(&place.path, bytes).unwrap();
        let store = match SqliteStore::open_existing(&place.path) {
            Ok(store) => store,
            Err(error) => {
                assert_eq!(
                    error.kind(),
                    StoreErrorKind::Corrupt,
                    "page {page}: {error}"
                );
                continue;
            }
        };
        for (call, answer) in answers(&store).into_iter().enumerate() {
            match answer {
                Ok(count) => assert_eq!(count, healthy[call], "page {page}"),
                Err(error) => {
                    assert_eq!(
                        error.kind(),
                        StoreErrorKind::Corrupt,
                        "page {page}: {error}"
                    );
                    failures[call] += 1;
                }
            }
        }
    }
    assert!(!failures.contains(&0), "{failures:?}");
}

#[test]
fn a_file_that_is_cut_short_is_corrupt() {
    let place = Place::new();
    persona(&place.open(), 1);
    let whole = fs::read(&place.path).unwrap();
    for length in [50, 4096, whole.len() / 2] {
        fs::write(&place.path, &whole[..length]).unwrap();
        let error = SqliteStore::open(&place.path).unwrap_err();
        assert_eq!(error.kind(), StoreErrorKind::Corrupt, "{length}: {error}");
    }
}

#[test]
fn a_missing_table_or_a_value_of_the_wrong_type_is_corrupt() {
    for damage in [
        "DROP TABLE uaix_cells",
        "DROP TABLE uaix_catalog",
        "DROP TABLE uaix_format",
        "DELETE FROM uaix_format",
        "DELETE FROM uaix_cells",
        "UPDATE uaix_cells SET room = 7",
        "UPDATE uaix_catalog SET incarnation = 'one'",
    ] {
        let place = Place::new();
        persona(&place.open(), 1);
        place.sql().execute_batch(damage).unwrap();
        let loaded = SqliteStore::open(&place.path).and_then(|store| store.load(&key(1), None));
        let error = loaded.unwrap_err();
        assert_eq!(error.kind(), StoreErrorKind::Corrupt, "{damage}: {error}");
    }
}

#[test]
fn a_full_store_refuses_the_whole_commit_and_recovers_after_an_erasure() {
    let place = Place::new();
    let store = place.open_with(SqliteOptions::new().max_bytes(1 << 20));
    persona(&store, 1);
    let mut filler = commit(2, 1, "filler");
    put(&mut filler, 0, 0, vec![2; 600_000]);
    land(&store, &filler);

    let mut large = commit(1, 2, "large");
    let added = put(&mut large, 0, 99, "fits");
    put_row(&mut large, "log", b"k", vec![3; 600_000]);
    let error = store.commit(&large).unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Full);
    assert!(!error.may_have_applied());
    assert_eq!(
        store.load(&key(1), None).unwrap().unwrap().version,
        version(1)
    );
    assert_eq!(store.revisions(&key(1), &[added]).unwrap(), [None]);

    store.erase(&erasure(2, Target::Package)).unwrap();
    land(&store, &large);
    assert!(place.bytes() <= 1 << 20);
}

#[test]
fn a_cap_below_one_page_is_still_a_cap() {
    let place = Place::new();
    let store = place.open_with(SqliteOptions::new().max_bytes(0));
    let error = store.commit(&commit(1, 1, vec![0; 10_000])).unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Full);
}

#[test]
fn a_stored_revision_is_never_overwritten() {
    let place = Place::new();
    let store = place.open();
    let heads = persona(&store, 1);
    let mut again = commit(1, 2, "again");
    put(&mut again, 3, 3, "other bytes");
    assert_eq!(
        store.commit(&again).unwrap_err().kind(),
        StoreErrorKind::Corrupt
    );
    assert_eq!(
        store.load(&key(1), None).unwrap().unwrap().version,
        version(1)
    );
    assert_eq!(
        store.revisions(&key(1), &heads[3..4]).unwrap(),
        [Some(vec![3; 1024])]
    );
}

#[test]
fn startup_refuses_a_changed_copy_of_a_head_and_does_without_a_missing_one() {
    let place = Place::new();
    let engine = Engine::builder(place.open()).cache_bytes(0).build();
    let project = engine.project("harbour").unwrap();
    let files = [(".uai/voice.uai", "Calm."), (".uai/mood.uai", "Wary.")];
    let persona = Package::from_files(files, &AdoptOptions::new()).unwrap();
    project.import("mira", &persona).unwrap();
    let mira = project.package("mira").unwrap();
    let sound = mira.boot().unwrap();

    let sql = |update| place.sql().execute_batch(update).unwrap();
    sql(
        "UPDATE uaix_cells SET room = unhex(replace(hex(room), hex('Calm.'), hex('Evil.')))
         WHERE id = (SELECT max(copies) FROM uaix_catalog)",
    );
    assert_eq!(mira.boot().unwrap_err().code(), "corrupt");
    sql("UPDATE uaix_catalog SET copies = NULL");
    assert_eq!(mira.boot().unwrap().records(), sound.records());
}

#[test]
fn a_package_whose_state_has_a_damaged_length_can_be_erased() {
    let place = Place::new();
    let store = place.open();
    persona(&store, 1);
    let damage =
        "UPDATE uaix_cells SET length = 1 << 40 WHERE id = (SELECT state FROM uaix_catalog)";
    place.sql().execute_batch(damage).unwrap();
    land(&store, &commit(1, 2, "hidden"));
    store.erase(&erasure(1, Target::Package)).unwrap();
    assert!(store.load(&key(1), None).unwrap().is_none());
}

/// Damages package 1, and returns what its audit finds.
fn audit_after(damage: impl FnOnce(&Place)) -> Vec<String> {
    let place = Place::new();
    for package in [1, 2] {
        let store = place.open();
        persona(&store, package);
        land(&store, &usual_write(package, 2));
    }
    damage(&place);
    let store = place.open();
    assert_eq!(store.audit(&key(2)).unwrap(), [""; 0]);
    store.audit(&key(1)).unwrap()
}

#[test]
fn audit_finds_heads_and_cells_that_were_changed_by_sql() {
    for (damage, finding) in [
        (
            "UPDATE uaix_cells SET room = zeroblob(1024)
             WHERE id = (SELECT cell FROM uaix_keys WHERE package = 1 AND key = 5)",
            "revision 5 differs from its second copy",
        ),
        (
            "UPDATE uaix_paths SET number = 99 WHERE package = 1 AND number = 5",
            "the head at .uai/files/5.bin is revision 99, which is not stored",
        ),
        (
            "UPDATE uaix_keys SET cell = 999 WHERE package = 1 AND table_name = 'log'",
            "cell 999 is missing",
        ),
        (
            "INSERT INTO uaix_free SELECT length(room), id FROM uaix_cells WHERE id = 1",
            "cell 1 is in use and listed as free",
        ),
    ] {
        assert_eq!(
            audit_after(|place| place.sql().execute_batch(damage).unwrap()),
            [finding]
        );
    }
}

#[test]
fn audit_finds_an_index_that_disagrees_with_its_table() {
    let found = audit_after(|place| {
        let root = "SELECT rootpage FROM sqlite_master WHERE name = 'uaix_catalog_by_binding'";
        let root = place.ask::<u32>(root) as usize;
        let mut bytes = fs::read(&place.path).unwrap();
        let page = &mut bytes[(root - 1) * 4096..][..4096];
        let entry = page.windows(5).position(|name| name == b"npc-1").unwrap();
        page[entry + 4] = b'0';
        fs::write(&place.path, bytes).unwrap();
    });
    assert_eq!(found, ["the index of bindings lacks the package"]);
}
