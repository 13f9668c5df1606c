//! Erased bytes leave the files, and their space is used again.

use std::collections::BTreeSet;
use std::time::Duration;

use uaix_core::store::{Store, StoreErrorKind, Table, Target};
use uaix_store_sqlite::SqliteOptions;

use crate::fixture::{Place, commit, erasure, key, land, persona, put, put_row, usual_write};

/// About `length` bytes that [`secrets`] recognises in any piece of 16 or more.
fn secret(id: u32, length: usize) -> Vec<u8> {
    format!("§~{id:05}").repeat(length / 8).into_bytes()
}

/// The secrets that are anywhere in the folder's files.
fn secrets(place: &Place) -> BTreeSet<u32> {
    let files = place.files();
    let windows = files.iter().flat_map(|(_, bytes)| bytes.windows(8));
    let digits = windows.filter_map(|window| window.strip_prefix("§~".as_bytes()));
    digits
        .filter_map(|digits| str::from_utf8(digits).ok()?.parse().ok())
        .collect()
}

#[test]
fn erased_bytes_leave_the_file_and_its_journal() {
    for keep in [false, true] {
        let place = Place::new();
        let store = place.open_with(SqliteOptions::new().keep_journal_mode(keep));
        persona(&store, 2);
        let mut first = commit(1, 1, secret(0, 9000));
        let old = vec![
            put(&mut first, 0, 0, secret(1, 1000)),
            put(&mut first, 1, 1, secret(2, 90_000)),
        ];
        put_row(&mut first, "notes", &secret(3, 32), secret(4, 500));
        put_row(&mut first, "notes", b"kept", secret(5, 500));
        land(&store, &first);
        let mut second = commit(1, 2, secret(6, 100));
        put(&mut second, 0, 2, secret(7, 100));
        put(&mut second, 1, 3, secret(8, 100));
        land(&store, &second);
        assert!(secrets(&place).is_superset(&(1..=8).collect()));

        store.erase(&erasure(1, Target::Revisions(old))).unwrap();
        assert_eq!(secrets(&place), (3..=8).collect());
        let note = Target::Rows(Table::new("notes"), vec![secret(3, 32)]);
        store.erase(&erasure(1, note)).unwrap();
        assert_eq!(secrets(&place), (5..=8).collect());
        store.erase(&erasure(1, Target::Package)).unwrap();
        assert_eq!(secrets(&place), BTreeSet::new());
        assert!(store.load(&key(2), None).unwrap().is_some());
    }
}

/// SQLite moves rows between pages as their neighbours come and go, and leaves copies behind.
#[test]
fn compacting_removes_erased_bytes_from_pages_that_other_packages_share() {
    for seed in 0..2 {
        let place = Place::new();
        let store = place.open_with(SqliteOptions::new().compact_on_erase(true));
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sequences = [0; 24];
        for number in 0..600 {
            let package = random.u8(..24);
            let sequence = &mut sequences[usize::from(package)];
            *sequence += 1;
            let file = random.u32(..9);
            let mut text = |most| secret(package.into(), random.usize(16..most));
            let mut write = commit(package, *sequence, text(7000));
            put(&mut write, file, number, text(2000));
            put_row(&mut write, "notes", &text(60), text(900));
            land(&store, &write);
        }
        let mut left: Vec<u32> = (0..24).collect();
        random.shuffle(&mut left);
        while let Some(package) = left.pop() {
            store
                .erase(&erasure(package as u8, Target::Package))
                .unwrap();
            assert_eq!(
                secrets(&place),
                left.iter().copied().collect(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn an_erasure_that_a_reader_holds_up_says_so_and_can_be_repeated() {
    let place = Place::new();
    let store = place.open_with(SqliteOptions::new().busy_timeout(Duration::from_millis(20)));
    land(&store, &commit(1, 1, secret(1, 100)));
    let reader = place.sql();
    reader
        .execute_batch("BEGIN; SELECT count(*) FROM uaix_packages")
        .unwrap();

    let error = store.erase(&erasure(1, Target::Package)).unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Unavailable);
    assert!(error.to_string().contains("erase again"), "{error}");
    drop(reader);
    assert_eq!(secrets(&place), [1].into());
    store.erase(&erasure(1, Target::Package)).unwrap();
    assert_eq!(secrets(&place), BTreeSet::new());
}

#[test]
fn a_package_too_large_for_one_transaction_goes_whole() {
    let place = Place::new();
    let store = place.open();
    let mut large = commit(1, 1, "large");
    for number in 0..4100_u32 {
        put(&mut large, number, number, "file");
        put_row(&mut large, "notes", &number.to_be_bytes(), "note");
    }
    land(&store, &large);
    store.erase(&erasure(1, Target::Package)).unwrap();
    for table in ["packages", "items", "slots"] {
        assert_eq!(
            place.ask::<i64>(&format!("SELECT count(*) FROM uaix_{table}")),
            0
        );
    }
}

#[test]
fn the_space_of_erased_revisions_is_used_again() {
    let place = Place::new();
    let store = place.open();
    persona(&store, 1);
    let mut history = Vec::new();
    for sequence in 2..400 {
        let write = usual_write(1, sequence);
        history.push(write.revisions[0].reference());
        land(&store, &write);
    }
    history.truncate(history.len() - 27);
    let before = place.bytes();
    store
        .erase(&erasure(1, Target::Revisions(history)))
        .unwrap();
    // 371 KB were erased. These add 290 KB of revisions and rows, and a quarter as much in keys.
    for sequence in 400..560 {
        land(&store, &usual_write(1, sequence));
    }
    assert!(place.bytes() <= before, "{} > {before}", place.bytes());
}

#[test]
fn compacting_shrinks_the_file_and_keeps_the_rest() {
    let place = Place::new();
    let store = place.open();
    land(&store, &commit(1, 1, vec![1; 2_000_000]));
    let heads = persona(&store, 2);
    let before = store.revisions(&key(2), &heads).unwrap();
    store.erase(&erasure(1, Target::Package)).unwrap();
    store.compact().unwrap();
    assert!(place.path.metadata().unwrap().len() < 200_000);
    assert_eq!(store.revisions(&key(2), &heads).unwrap(), before);
    assert_eq!(store.audit(&key(2)).unwrap(), [""; 0]);
}
