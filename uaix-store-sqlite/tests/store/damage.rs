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
        "DROP TABLE uaix_items",
        "DROP TABLE uaix_packages",
        "DROP TABLE uaix_format",
        "DELETE FROM uaix_format",
        "ALTER TABLE uaix_packages DROP COLUMN state",
        "UPDATE uaix_packages SET state = 7",
        "UPDATE uaix_packages SET sequence = 'one'",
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
    let project = Engine::new(place.open()).project("harbour").unwrap();
    let files = [(".uai/voice.uai", "Calm.")];
    let persona = Package::from_files(files, &AdoptOptions::new()).unwrap();
    project.import("mira", &persona).unwrap();
    let mira = project.package("mira").unwrap();
    let sound = mira.boot().unwrap();

    let set_copy = |copy| {
        let update = format!("UPDATE uaix_slots SET copy = {copy}");
        place.sql().execute_batch(&update).unwrap();
    };
    set_copy("CAST('Evil.' AS BLOB)");
    assert_eq!(mira.boot().unwrap_err().code(), "corrupt");
    set_copy("NULL");
    assert_eq!(mira.boot().unwrap().records(), sound.records());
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
fn audit_finds_heads_and_revisions_that_were_changed_by_sql() {
    for (damage, finding) in [
        (
            "UPDATE uaix_slots SET copy = x'00' WHERE package = 1 AND number = 5",
            "the head at .uai/files/5.bin has a second copy that differs from its revision",
        ),
        (
            "DELETE FROM uaix_items WHERE package = 1 AND key = 5",
            "the head at .uai/files/5.bin is revision 5, which is not stored",
        ),
        (
            "UPDATE uaix_slots SET number = 6 WHERE package = 1 AND number = 5",
            "the head at .uai/files/5.bin is a revision of another path",
        ),
        (
            "UPDATE uaix_items SET value = x'00' WHERE package = 1 AND key = 2",
            "revision 2 does not have the hash stored beside it",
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
    let cases: [(_, &[u8], _); 4] = [
        (
            "uaix_slots_by_path",
            b"files/9.bin",
            "the index of heads lacks .uai/files/9.bin",
        ),
        (
            "uaix_packages_by_binding",
            b"npc-1",
            "the index of bindings lacks the package",
        ),
        (
            "uaix_items_by_key",
            b"log\0\0\0\0\0\0\0\x02",
            "the index of table log is wrong at row 29",
        ),
        // The entry of package 1 that has number 29.
        (
            "uaix_items_by_key",
            b"\x05\x09\x0d\x01\x01\x1d",
            "the index of revisions is wrong at number 30",
        ),
    ];
    for (index, entry, finding) in cases {
        let found = audit_after(|place| {
            let root = format!("SELECT rootpage FROM sqlite_master WHERE name = '{index}'");
            let root = place.ask::<u32>(&root) as usize;
            let mut bytes = fs::read(&place.path).unwrap();
            let page = &mut bytes[(root - 1) * 4096..][..4096];
            // A page fills from its end, so the last match is the first package's.
            let last =
                page.windows(entry.len()).rposition(|w| w == entry).unwrap() + entry.len() - 1;
            page[last] = if index.contains("binding") {
                b'0'
            } else {
                page[last] + 1
            };
            fs::write(&place.path, bytes).unwrap();
        });
        assert!(
            found.iter().any(|fault| fault == finding),
            "{index}: {found:?}"
        );
    }
}
