//! What the service does and the emulator does not: throttles, conflicts, partial and torn replies.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use uaix_core::store::{Outcome, Store, StoreErrorKind, Target};
use uaix_core::{AdoptOptions, Package};
use uaix_store_dynamo::DynamoOptions;

use crate::fixture::{
    Fixture, commit, erasure, key, land, noise, path, persona, project, values, version,
};
use crate::wire::{Fate, Request, WRITE};

/// Imports, changes, reads and purges a package that needs staging and parts, under `rule`.
fn live_a_life(rule: impl FnMut(&Request) -> Fate + Send + 'static) -> Vec<String> {
    let fixture = Fixture::new();
    let notes = (0..60).map(|index| (path(index), b"A note.\n".to_vec()));
    let files = notes.chain([(".uai/portrait.png".into(), noise(1, 500_000))]);
    let source = Package::from_files(files, &AdoptOptions::new()).unwrap();

    fixture.wire.rule(rule);
    let project = project(&fixture.wired);
    project.import("mira", &source).unwrap();
    let mira = project.packages().unwrap().remove(0);
    let parent = mira.get(path(0)).unwrap().revision_id();
    let keyed = mira.with_key("change").unwrap();
    keyed.put(path(0), "Changed.\n", parent).unwrap();
    assert_eq!(mira.verify().unwrap().revisions, 62);
    assert!(mira.get(".uai/portrait.png").unwrap().bytes() == noise(1, 500_000));
    mira.purge().unwrap();
    assert_eq!(fixture.sort_keys(), ["FORMAT"]);
    fixture.wire.mend()
}

/// Gives every other request the fate that `disturb` chooses.
fn every_other(disturb: impl Fn(&Request) -> Fate + Send) -> impl FnMut(&Request) -> Fate + Send {
    move |request| match request.index % 2 {
        0 => disturb(request),
        _ => Fate::Pass,
    }
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn throttled_requests_are_sent_again() {
    let codes = [
        "ProvisionedThroughputExceededException",
        "ThrottlingException",
        "RequestLimitExceeded",
    ];
    live_a_life(every_other(move |request| {
        Fate::error(400, codes[request.index % 3], "slow down")
    }));
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn cancelled_transactions_are_sent_again() {
    let reasons = [
        "TransactionConflict",
        "ThrottlingError",
        "ProvisionedThroughputExceeded",
    ];
    let mut transactions = 0;
    live_a_life(move |request| {
        let is_transaction = request.operation.starts_with("Transact");
        transactions += usize::from(is_transaction);
        match reasons.get(transactions % 4) {
            Some(reason) if is_transaction => Fate::cancelled(reason),
            _ => Fate::Pass,
        }
    });
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn requests_whose_replies_are_lost_take_effect_once() {
    live_a_life(every_other(|_| Fate::LoseReply));
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn server_errors_are_retried() {
    live_a_life(every_other(|_| Fate::error(500, "InternalServerError", "")));
}

/// Hands back the first half of a batch's items as unprocessed keys.
fn leave_half(reply: &mut Value) {
    let (table, items) = reply["Responses"]
        .as_object_mut()
        .unwrap()
        .iter_mut()
        .next()
        .unwrap();
    let (table, items) = (table.clone(), items.as_array_mut().unwrap());
    let left = items.drain(..items.len() / 2);
    let keys: Vec<_> = left
        .map(|item| json!({"pk": item["pk"], "sk": item["sk"]}))
        .collect();
    if !keys.is_empty() {
        reply["UnprocessedKeys"] = json!({table: {"Keys": keys}});
    }
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn unprocessed_keys_and_deletions_are_sent_again() {
    let mut is_refused = false;
    let disturbed = live_a_life(move |request| match request.operation.as_str() {
        "BatchGetItem" => Fate::Edit(leave_half),
        "BatchWriteItem" if !std::mem::replace(&mut is_refused, true) => Fate::Answer(
            200,
            json!({"UnprocessedItems": request.json()["RequestItems"]}),
        ),
        _ => Fate::Pass,
    });
    // A key that was given up for missing would be asked for again in a transaction.
    let count = |all: &[String], name: &str| all.iter().filter(|o| *o == name).count();
    let plain = live_a_life(|_| Fate::Pass);
    assert!(count(&disturbed, "BatchGetItem") > count(&plain, "BatchGetItem"));
    assert_eq!(
        count(&disturbed, "TransactGetItems"),
        count(&plain, "TransactGetItems")
    );
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn every_page_of_a_query_is_followed() {
    live_a_life(|request| match request.operation.as_str() {
        "Query" => Fate::Edit(|reply| {
            let items = reply["Items"].as_array_mut().unwrap();
            items.truncate(items.len().div_ceil(2));
            if let Some(last) = items.last().cloned() {
                reply["LastEvaluatedKey"] = json!({"pk": last["pk"], "sk": last["sk"]});
            }
        }),
        _ => Fate::Pass,
    });
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn every_read_asks_for_strong_consistency() {
    // The emulator is consistent whatever it is asked, so only the requests can show this.
    live_a_life(|request| {
        let flag = match request.operation.as_str() {
            "GetItem" | "Query" => request.json()["ConsistentRead"].take(),
            "BatchGetItem" => {
                let json = request.json();
                json["RequestItems"]
                    .as_object()
                    .unwrap()
                    .values()
                    .next()
                    .unwrap()["ConsistentRead"]
                    .clone()
            }
            _ => return Fate::Pass,
        };
        match flag == true {
            true => Fate::Pass,
            false => Fate::error(400, "ValidationException", "an eventually consistent read"),
        }
    });
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn items_that_show_later_than_their_root_are_not_taken_for_missing() {
    let fixture = Fixture::new();
    project(&fixture.sound).import("oren", &persona(3)).unwrap();
    let oren = project(&fixture.wired).package("oren").unwrap();
    let nothing = || Fate::Answer(200, json!({}));
    fixture
        .wire
        .once(|request| request.operation == "BatchGetItem", nothing);
    assert_eq!(oren.boot().unwrap().records().len(), 3);

    land(&fixture.sound, &commit(1, 2, b"row"));
    fixture
        .wire
        .once(|request| request.operation == "Query", nothing);
    assert_eq!(values(&fixture.wired), [b"row"; 2]);
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_replaced_row_that_shows_later_than_its_root_is_read_again() {
    let fixture = Fixture::new();
    land(&fixture.sound, &commit(1, 2, b"old"));
    let old = fixture.items_at("ROW#").remove(1);
    land(&fixture.sound, &commit(2, 2, b"new"));
    assert_eq!(values(&fixture.wired), [b"new"; 2]);
    assert_eq!(fixture.wire.mend(), ["GetItem", "Query"]);

    // The transaction's last item lands only once a request waits for it.
    let new = fixture.items_at("ROW#").remove(1);
    fixture.put_item(old);
    let fixture = Arc::new(fixture);
    let seen = fixture.clone();
    fixture.wire.once(
        |request| request.operation == "TransactGetItems",
        move || {
            seen.put_item(new);
            Fate::Pass
        },
    );
    assert_eq!(values(&fixture.wired), [b"new"; 2]);
    assert_eq!(
        fixture.wire.mend(),
        ["GetItem", "Query", "TransactGetItems", "Query"]
    );
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_commit_knows_itself_after_a_lost_reply_even_if_its_token_is_forgotten() {
    let fixture = Fixture::new();
    fixture.wire.rule(|request| match request.index {
        0 => Fate::LoseReply,
        1 => Fate::cancelled("ConditionalCheckFailed"),
        _ => Fate::Pass,
    });
    land(&fixture.wired, &commit(1, 1, b"row"));
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_commit_that_may_lie_under_a_later_one_is_never_called_stale() {
    let fixture = Fixture::new();
    let sound = fixture.sound.clone();
    fixture.wire.rule(move |request| match request.index {
        0 => Fate::LoseReply,
        1 => {
            land(&sound, &commit(2, 0, b""));
            Fate::cancelled("ConditionalCheckFailed")
        }
        _ => Fate::Pass,
    });
    assert!(
        fixture
            .wired
            .commit(&commit(1, 1, b"row"))
            .unwrap_err()
            .may_have_applied()
    );
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn a_commit_that_never_arrived_is_stale_once_a_rival_has_its_version() {
    let fixture = Fixture::new();
    let sound = fixture.sound.clone();
    fixture.wire.once(Request::writes_root, move || {
        land(&sound, &commit(1, 1, b"rival"));
        Fate::Drop
    });
    assert_eq!(
        fixture.wired.commit(&commit(1, 1, b"ours")).unwrap(),
        Outcome::Stale
    );
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn an_error_says_whether_the_commit_may_have_been_applied() {
    let fixture = Fixture::with(&DynamoOptions::new().busy_timeout(Duration::from_millis(20)));
    land(&fixture.sound, &commit(1, 0, b""));
    let fails = |in_doubt: bool, fate: fn(usize) -> Fate| {
        fixture.wire.rule(move |request| fate(request.index));
        let error = fixture.wired.commit(&commit(2, 1, b"row")).unwrap_err();
        let kind = match error.to_string().contains("was refused") {
            true => StoreErrorKind::Misconfigured,
            false => StoreErrorKind::Unavailable,
        };
        assert_eq!(
            (error.kind(), error.may_have_applied()),
            (kind, in_doubt),
            "{error}"
        );
        assert!(
            fixture
                .wire
                .mend()
                .iter()
                .all(|operation| operation == WRITE)
        );
    };
    fails(false, |_| Fate::error(400, "ThrottlingException", ""));
    fails(false, |_| Fate::cancelled("TransactionConflict"));
    fails(false, |_| Fate::cancelled("ValidationError"));
    fails(true, |_| Fate::Drop);
    fails(true, |_| Fate::error(500, "InternalServerError", ""));
    fails(true, |_| {
        Fate::error(400, "TransactionInProgressException", "")
    });
    fails(true, |index| match index {
        0 => Fate::Drop,
        _ => Fate::error(400, "ThrottlingException", ""),
    });
    assert_eq!(
        fixture.sound.load(&key(1), None).unwrap().unwrap().version,
        version(1)
    );

    fixture.wire.rule(|_| Fate::Drop);
    assert!(
        !fixture
            .wired
            .erase(&erasure(Target::Package))
            .unwrap_err()
            .may_have_applied()
    );
}

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn an_outage_of_any_kind_of_request_is_never_taken_for_absence() {
    for broken in ["", "GetItem", "BatchGetItem", "TransactGetItems", "Query"] {
        let fixture = Fixture::impatient();
        let fate = move |request: &Request| match request.operation.starts_with(broken) {
            true => Fate::Drop,
            false => Fate::Pass,
        };
        let (cut, mend) = (|| fixture.wire.rule(fate), || drop(fixture.wire.mend()));
        let outcome = uaix_conformance::check_outage(fixture.wired.clone(), cut, mend);
        outcome.unwrap_or_else(|failure| panic!("{broken:?}: {failure}"));
    }
}
