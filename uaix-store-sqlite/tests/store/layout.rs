//! What the stored format costs and shows.

use std::fs;

use uaix_core::limits;
use uaix_core::store::{HeadChange, RowQuery, Store, Table, Target};
use uaix_core::{Digest, RecordState};

use crate::fixture::{Place, commit, erasure, key, land, path, persona, put, put_row, usual_write};

#[test]
fn ten_thousand_writes_grow_the_files_by_under_30_mb() {
    let place = Place::new();
    let store = place.open();
    persona(&store, 1);
    let bytes = || -> u64 {
        let files = fs::read_dir(place.folder.path()).unwrap();
        files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum()
    };
    let before = bytes();
    for sequence in 2..10_002 {
        land(&store, &usual_write(1, sequence));
    }
    let grown = bytes() - before;
    assert!(grown < 30_000_000, "{grown}");
}

/// The mean number of pages that `write` adds to the log.
fn pages_written(place: &Place, times: u64, write: impl FnMut(u64)) -> f64 {
    assert_eq!(place.ask::<i64>("PRAGMA wal_checkpoint(TRUNCATE)"), 0);
    (2..2 + times).for_each(write);
    let log = fs::metadata(place.folder.path().join("store.db-wal")).unwrap();
    (log.len() / (4096 + 24)) as f64 / times as f64
}

#[test]
fn a_usual_write_touches_under_nine_pages() {
    let place = Place::new();
    let store = place.open();
    for package in 0..60 {
        persona(&store, package);
    }
    let pages = pages_written(&place, 60, |n| land(&store, &usual_write(n as u8 - 2, 2)));
    assert!((5.0..9.0).contains(&pages), "{pages}");
}

#[test]
fn a_state_of_any_size_keeps_the_heads_that_are_newer_than_its_copies() {
    let place = Place::new();
    let store = place.open();
    let first = persona(&store, 1);
    let mut heads = Vec::from_iter((0..27).map(|file| (file, vec![file as u8; 1024])));
    // Around the room of one page and that of a spill. Six files change, so the copies are renewed.
    let sizes = [9, 3_990, 4_020, 4_040, 32_700, 32_750, 32_768, 40_960, 9];
    for (sequence, size) in (2..).zip(sizes.repeat(2)) {
        let (file, number) = (sequence as u32 % 6, sequence as u32 + 27);
        let mut write = commit(1, sequence, vec![7; size]);
        put(&mut write, file, number, number.to_string());
        land(&store, &write);
        heads[file as usize] = (number, number.to_string().into_bytes());
        if sequence == 7 {
            let old = Target::Revisions(first[..6].to_vec());
            store.erase(&erasure(1, old)).unwrap();
        }

        let found = store.preload(&key(1)).unwrap().unwrap();
        assert!(found.snapshot.state == write.state, "{sequence}");
        let copies = found
            .heads
            .iter()
            .map(|h| (h.number(), h.content().to_vec()));
        assert!(copies.eq(heads.clone()), "{sequence}");
    }
}

#[test]
fn a_large_state_that_grows_a_little_is_not_rewritten() {
    let place = Place::new();
    let store = place.open();
    let write = |n: u64| land(&store, &commit(1, n, vec![7; 1_000_000 + n as usize]));
    (1..=2).for_each(write);
    assert_eq!(pages_written(&place, 10, |n| write(n + 1)), 2.0);
}

#[test]
fn the_largest_file_and_rows_come_back_whole_in_bounded_pages() {
    let place = Place::new();
    let store = place.open();
    let bytes = |length| (0..=250).collect::<Vec<u8>>().repeat(length / 251 + 1)[..length].to_vec();
    let file = bytes(limits::FILE_BYTES as usize);
    let value = bytes(limits::ROW_BYTES + limits::ROW_OVERHEAD);
    let table = "t".repeat(300);
    let mut large = commit(1, 1, "large");
    let wanted = put(&mut large, 0, u32::MAX, file.clone());
    for last in 236..=255 {
        let key = [&[255; limits::ROW_KEY_BYTES - 1][..], &[last]].concat();
        put_row(&mut large, &table, &key, value.clone());
    }
    land(&store, &large);
    assert!(store.revisions(&key(1), &[wanted]).unwrap() == [Some(file)]);

    let mut query = RowQuery::new(Table::new(table), 100);
    let first = store.rows(&key(1), &query).unwrap();
    assert!(first.more);
    query.lower = std::ops::Bound::Excluded(first.items.last().unwrap().key.clone());
    let second = store.rows(&key(1), &query).unwrap();
    assert!(!second.more);
    let read = first.items.iter().chain(&second.items);
    assert!(read.eq(large.rows.iter().map(|new| &new.row)));
}

#[test]
fn a_few_heads_are_found_among_many() {
    let place = Place::new();
    let store = place.open();
    let mut many = commit(1, 1, "many");
    let heads: Vec<_> = (0..200)
        .map(|n| put(&mut many, n, n, n.to_string()))
        .collect();
    land(&store, &many);
    let picked = [199, 0, 100, 0, 1];
    let found = store.revisions(&key(1), &picked.map(|n| heads[n])).unwrap();
    assert_eq!(found, picked.map(|n| Some(n.to_string().into_bytes())));
}

#[test]
fn the_view_shows_the_current_heads() {
    let place = Place::new();
    let store = place.open();
    let mut first = commit(1, 1, "first");
    put(&mut first, 0, 0, "old");
    put(&mut first, 1, 1, "moved away");
    land(&store, &first);
    let mut second = commit(1, 2, "second");
    put(&mut second, 0, 2, "new");
    second.heads[0].after.as_mut().unwrap().state = RecordState::Conflicted;
    second
        .heads
        .push(HeadChange::new(path(1), first.heads[1].after.clone(), None));
    land(&store, &second);

    let shown: String = place.ask(
        "SELECT group_concat(project || ' ' || binding || ' ' || path || ' ' || state || ' '
             || sensitivity || ' ' || byte_length || ' ' || source_hash || ' ' || content)
         FROM uaix_heads",
    );
    let hash = Digest::of("new");
    assert_eq!(
        shown,
        format!("harbour npc-1 .uai/files/0.bin Conflicted Public 3 {hash} new")
    );
}
