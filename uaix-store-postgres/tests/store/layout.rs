//! What SQL sees of a package, and what the constraints refuse.

use std::time::Duration;

use uaix_core::memory::NewEntry;
use uaix_core::store::{Erasure, RowQuery, Store, StoreErrorKind, Table, Target};
use uaix_core::{Engine, ForkKind, Result};

use crate::fixture::{
    self, DIARY, LIFE, Place, TIDES, commit, key, land, persona, put, put_row, sequence,
};

fn heads(place: &Place, binding: &str) -> Vec<String> {
    place.sql.ask(&format!(
        "SELECT concat_ws(' ', l.logical_path, record_state, convert_from(content_payload, 'UTF8'))
         FROM package_profile
         JOIN logical_record AS l USING (package)
         JOIN active_head USING (package, record_id)
         JOIN revision USING (package, record_id, revision_id)
         WHERE binding = '{binding}' ORDER BY l.logical_path"
    ))
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn the_tables_follow_the_heads_and_the_lease() -> Result<()> {
    let place = Place::new();
    let mira = fixture::mira(&Engine::new(place.open()), "harbour");
    let head = |path| mira.get(path).map(|record| record.revision_id());
    mira.checkpoint("dawn")?;

    mira.put(DIARY, "Fog.", head(DIARY)?)?;
    assert_eq!(
        mira.import(&persona("Sun.")).unwrap_err().code(),
        "diverged"
    );
    mira.delete(TIDES, head(TIDES)?, "outdated")?;
    let conflicted = [
        ".uai/diary.uai Conflicted Fog.",
        ".uai/tides.uai Tombstoned ",
    ];
    assert_eq!(heads(&place, "mira"), conflicted);
    mira.fork("twin", ForkKind::Branch)?.verify()?;
    assert_eq!(heads(&place, "twin"), conflicted);

    mira.rewind("dawn")?;
    mira.delete(TIDES, head(TIDES)?, "outdated")?;
    mira.rename(DIARY, TIDES, head(DIARY)?)?;
    assert_eq!(heads(&place, "mira"), [".uai/tides.uai Active Calm.\n"]);
    mira.prune()?;
    mira.rewind("dawn")?;
    let first = [
        ".uai/diary.uai Active Calm.\n",
        ".uai/tides.uai Active High at noon.\n",
    ];
    assert_eq!(heads(&place, "mira"), first);
    mira.verify()?;

    let leases = "SELECT concat_ws(' ', lease_id, agent_binding,
                  (extract(epoch FROM expires_at) * 1000)::bigint) FROM runtime_lease";
    let lease = mira.acquire_lease(Duration::from_secs(600))?;
    let lease = mira.renew_lease(lease.id, Duration::from_secs(900))?;
    let expected = format!("{} mira {}", lease.id, lease.expires_at.unix_millis());
    assert_eq!(place.sql.ask(leases), [expected]);
    mira.release_lease(lease.id)?;
    assert_eq!(place.sql.ask(leases), [""; 0]);
    Ok(())
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn each_invariant_is_a_constraint() {
    let place = Place::new();
    let engine = Engine::new(place.open());
    let mira = fixture::mira(&engine, "harbour");
    mira.put(DIARY, "Fog.", mira.get(DIARY).unwrap().revision_id())
        .unwrap();
    mira.acquire_lease(Duration::from_secs(600)).unwrap();
    mira.fork("twin", ForkKind::Branch).unwrap();

    let again = |table: &str| format!("INSERT INTO {table} SELECT * FROM {table}");
    let foreign_head = "UPDATE active_head AS h SET revision_id = other.revision_id
                        FROM active_head AS other
                        WHERE other.record_id = h.record_id AND other.package > h.package";
    for (change, constraint) in [
        (
            "UPDATE package_profile SET binding = 'mira'",
            "one_binding_a_project",
        ),
        (
            "UPDATE package_profile SET package_id = md5('')::uuid",
            "one_id_a_project",
        ),
        (
            "UPDATE logical_record SET logical_path = 'x'",
            "one_record_a_path",
        ),
        (
            "UPDATE logical_record SET record_state = 'Odd'",
            "state_is_known",
        ),
        (
            "UPDATE logical_record SET logical_path = NULL",
            "path_unless_superseded",
        ),
        ("UPDATE revision SET number = 0", "one_revision_a_number"),
        (
            "UPDATE revision SET revision_id = record_id",
            "one_revision_an_id",
        ),
        (
            "UPDATE revision SET confidence_score = 'NaN'",
            "confidence_is_a_share",
        ),
        ("DELETE FROM logical_record", "revision_is_of_a_record"),
        ("DELETE FROM revision", "head_is_a_revision_of_its_record"),
        (foreign_head, "head_is_a_revision_of_its_record"),
        ("DELETE FROM package_profile", "record_is_in_a_package"),
        (
            "UPDATE runtime_lease SET package = -1",
            "lease_is_on_a_package",
        ),
        (&again("active_head"), "one_head_a_record"),
        (&again("runtime_lease"), "one_lease_a_package"),
        (&again("idempotency_record"), "one_receipt_a_key"),
        (&again("package_row"), "one_row_a_key"),
    ] {
        let error = place.sql.try_ask(change).expect_err(change);
        assert_eq!(
            error.as_database_error().unwrap().constraint(),
            Some(constraint),
            "{change}"
        );
    }
    mira.verify().unwrap();
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn a_commit_with_a_head_of_another_package_writes_nothing() {
    let place = Place::new();
    let store = place.open();
    let (mut first, mut second) = (commit(1, 1), commit(2, 1));
    put(&mut first, 0, "mine");
    land(&store, &first);
    second.heads = first.heads;
    let error = store.commit(&second).unwrap_err();
    assert_eq!(
        (error.kind(), error.may_have_applied()),
        (StoreErrorKind::Corrupt, false)
    );
    assert_eq!(sequence(&store, 2), 0);
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn a_purge_leaves_no_row_of_the_package() -> Result<()> {
    let place = Place::new();
    let engine = Engine::new(place.open());
    let other = fixture::mira(&engine, "lighthouse");
    let rows = place.rows();
    let mira = fixture::mira(&engine, "harbour");
    mira.append("notes", (0..2500).map(|n| NewEntry::new(n.to_string())))?;
    mira.acquire_lease(Duration::from_secs(600))?;
    mira.purge()?;
    assert_eq!(place.rows(), rows);
    other.verify().map(drop)
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn the_most_files_are_one_commit_and_are_audited_and_erased_in_batches() {
    let place = Place::new();
    let store = place.open();
    let mut first = commit(1, 1);
    for number in 0..4096 {
        put(&mut first, number, number.to_string());
    }
    land(&store, &first);
    place
        .sql
        .ask("UPDATE revision SET byte_length = 0 WHERE number IN (0, 4095)");
    assert_eq!(store.audit(&key(1)).unwrap().len(), 2);
    store
        .erase(&Erasure::new(key(1), LIFE, Target::Package))
        .unwrap();
    assert_eq!(place.rows(), 0);
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn long_rows_are_written_in_parts_and_read_in_short_pages() {
    let place = Place::new();
    let store = place.open();
    let mut first = commit(1, 1);
    for byte in 0..40 {
        put_row(&mut first, "notes", &[byte], vec![byte; 1 << 20]);
    }
    land(&store, &first);

    let (mut query, mut pages) = (RowQuery::new(Table::new("notes"), usize::MAX), Vec::new());
    loop {
        let page = store.rows(&key(1), &query).unwrap();
        assert!(
            page.items
                .iter()
                .all(|row| row.value == vec![row.key[0]; 1 << 20])
        );
        pages.push(page.items.len());
        query.lower = std::ops::Bound::Excluded(page.items.last().unwrap().key.clone());
        if !page.more {
            break;
        }
    }
    assert_eq!(pages, [16, 16, 8]);
}

#[test]
#[ignore = "needs a Postgres server in UAIX_TEST_POSTGRES"]
fn a_commit_waits_for_the_disk_although_the_session_would_not() {
    let place = Place::new();
    let url = fixture::url_with(&[("options", "-c synchronous_commit=off")]);
    let store = uaix_store_postgres::PostgresStore::connect_with(&url, &place.options()).unwrap();
    // A deferred trigger runs at the very end of the transaction.
    place.sql.ask(
        "CREATE TABLE seen (setting text);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN INSERT INTO seen VALUES (current_setting(''synchronous_commit'')); RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER noted AFTER INSERT ON package_profile INITIALLY DEFERRED
             FOR EACH ROW EXECUTE FUNCTION note()",
    );
    land(&store, &commit(1, 1));
    assert_eq!(place.sql.ask("SELECT setting FROM seen"), ["on"]);
}
