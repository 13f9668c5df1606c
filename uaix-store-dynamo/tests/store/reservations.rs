//! Large commits beside other writers.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use aws_sdk_dynamodb::types::AttributeValue;
use uaix_core::Error;
use uaix_core::memory::NewEntry;
use uaix_core::store::{Outcome, Store, StoreErrorKind, StoreResult};
use uaix_store_dynamo::{DynamoOptions, DynamoStore};

use crate::emulator;
use crate::fixture::{Fixture, commit, land, noise, persona, project, values};
use crate::staging::{MANY, abandon};
use crate::wire::{Fate, Request, WRITE, Wire};

const HOUR: Duration = Duration::from_secs(3600);

/// A store for which no reservation lapses during a test.
fn polite(fixture: &Fixture, wire: &Wire, busy_timeout: Duration) -> Arc<DynamoStore> {
    let options = DynamoOptions::new()
        .reservation_timeout(HOUR)
        .busy_timeout(busy_timeout);
    let client = emulator::client(&emulator::endpoint(), wire.clone());
    Arc::new(DynamoStore::new_with(client, &fixture.table, &options).unwrap())
}

/// A small commit by another writer, who gives up where it would have to wait.
fn try_small(fixture: &Fixture, sequence: u64) -> StoreResult<Outcome> {
    let store = polite(fixture, &Wire::new(), Duration::ZERO);
    let writer = thread::spawn(move || store.commit(&commit(sequence, 1, b"small")));
    writer.join().unwrap()
}

fn set_stamp(fixture: &Fixture, at: SystemTime) {
    let mut root = fixture.items_at("ROOT").remove(0);
    let at = at.duration_since(UNIX_EPOCH).unwrap().as_millis();
    root.insert("reserved_at".into(), AttributeValue::N(at.to_string()));
    fixture.put_item(root);
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_large_write_is_uploaded_once_beside_a_writer_that_tries_before_each_of_its_transactions() {
    let fixture = Fixture::new();
    project(&fixture.sound).import("mira", &persona(1)).unwrap();
    let rival = polite(&fixture, &Wire::new(), Duration::ZERO);
    let rival = project(&rival).package("mira").unwrap();
    let mira = project(&fixture.wired).package("mira").unwrap();
    let (note, notes) = mpsc::channel();
    let mut is_published = false;
    fixture.wire.rule(move |request| {
        // The read is that of the commit, so the rival also wins while the engine prepares one.
        if !is_published && [WRITE, "GetItem"].contains(&request.operation.as_str()) {
            let rival = rival.clone();
            let append = move || rival.append("notes", [NewEntry::new("Rain.")]).map(drop);
            let answer = thread::spawn(append).join().unwrap();
            note.send((answer, request.uploads())).unwrap();
            is_published = request.writes_root();
        }
        Fate::Pass
    });
    let portrait = noise(1, 500_000);
    // With a key, the engine's own load is no `GetItem`.
    let keyed = mira.with_key("portrait").unwrap();
    keyed
        .put(".uai/portrait.png", portrait.clone(), None)
        .unwrap();
    fixture.wire.mend();

    let (answers, uploads): (Vec<_>, Vec<_>) = notes.try_iter().unzip();
    // Two transactions hold the parts, and one the journal.
    assert_eq!(uploads.iter().filter(|&&uploads| uploads).count(), 3);
    let landed = answers.iter().filter(|answer| answer.is_ok()).count();
    assert!(landed >= 2, "{answers:?}");
    for error in answers.into_iter().filter_map(Result::err) {
        let is_clear = error.to_string().contains("has reserved the package");
        assert!(is_clear && matches!(error, Error::Store(_)), "{error}");
    }
    assert!(mira.get(".uai/portrait.png").unwrap().bytes() == portrait);
    assert_eq!(mira.entries("notes", None).unwrap().count(), landed);
    mira.verify().unwrap();
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_writer_waits_for_a_staged_commit_and_then_goes_on() {
    let (fixture, wire) = (Fixture::new(), Wire::new());
    land(&fixture.sound, &commit(1, 0, b""));
    let waiter = polite(&fixture, &wire, HOUR);
    let (polled, has_polled) = mpsc::channel();
    wire.once(
        |request| request.index == 4,
        move || polled.send(()).map(|()| Fate::Pass).unwrap(),
    );
    let (started, waiting) = mpsc::channel();
    fixture.wire.once(Request::writes_root, move || {
        let waiter = thread::spawn(move || waiter.commit(&commit(2, 1, b"small")));
        started.send(waiter).unwrap();
        has_polled.recv_timeout(Duration::from_secs(60)).unwrap();
        Fate::Pass
    });
    land(&fixture.wired, &commit(2, MANY, b"large"));
    assert_eq!(
        waiting.recv().unwrap().join().unwrap().unwrap(),
        Outcome::Stale
    );
    assert_eq!(try_small(&fixture, 3).unwrap(), Outcome::Committed);
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_dead_writers_reservation_stops_no_reader_and_lapses_whichever_clock_is_ahead() {
    let fixture = Fixture::impatient();
    land(&fixture.sound, &commit(1, 1, b"small"));
    let now = SystemTime::now();
    for (sequence, at) in [(2, now - 2 * HOUR), (3, now + 2 * HOUR)] {
        abandon(&fixture, &commit(sequence, MANY, b"abandoned"));
        let error = try_small(&fixture, sequence).unwrap_err();
        assert_eq!(
            (error.kind(), error.may_have_applied()),
            (StoreErrorKind::Unavailable, false)
        );
        assert_eq!(
            values(&polite(&fixture, &Wire::new(), Duration::ZERO)),
            [b"small"]
        );
        set_stamp(&fixture, at);
        assert_eq!(try_small(&fixture, sequence).unwrap(), Outcome::Committed);
    }
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn each_upload_renews_the_reservation() {
    let fixture = Arc::new(Fixture::impatient());
    land(&fixture.sound, &commit(1, 0, b""));
    let seen = fixture.clone();
    fixture.wire.rule(move |request| {
        if request.uploads() {
            set_stamp(&seen, UNIX_EPOCH);
        }
        if request.writes_root() {
            Fate::Drop
        } else {
            Fate::Pass
        }
    });
    fixture
        .wired
        .commit(&commit(2, MANY, b"large"))
        .unwrap_err();
    fixture.wire.mend();
    let error = try_small(&fixture, 2).unwrap_err().to_string();
    assert!(error.contains("has reserved the package"), "{error}");
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_large_commit_that_is_stale_once_reserves_nothing() {
    let fixture = Fixture::new();
    land(&fixture.sound, &commit(1, 0, b""));
    land(&fixture.sound, &commit(2, 0, b""));
    assert_eq!(
        fixture.wired.commit(&commit(2, MANY, b"late")).unwrap(),
        Outcome::Stale
    );
    assert_eq!(try_small(&fixture, 3).unwrap(), Outcome::Committed);
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_large_write_gives_up_early_beside_a_writer_that_never_waits() {
    let fixture = Fixture::new();
    project(&fixture.sound).import("mira", &persona(1)).unwrap();
    let rival = project(&fixture.sound).package("mira").unwrap();
    let mira = project(&fixture.wired).package("mira").unwrap();
    fixture.wire.rule(move |request| {
        if request.uploads() {
            rival.append("rival", [NewEntry::new("Rain.")]).unwrap();
        }
        Fate::Pass
    });
    let error = mira
        .append("notes", ["Sun."; 110].map(NewEntry::new))
        .unwrap_err();
    fixture.wire.mend();
    assert!(error.to_string().contains("overtaken 8 times"), "{error}");
    let count = |log| mira.entries(log, None).unwrap().count();
    assert_eq!((count("rival"), count("notes")), (8, 0));
    assert_eq!(
        [fixture.items_at("PART#"), fixture.items_at("SWEEP#")],
        [[], []]
    );
}
