//! Timeouts and secrets. The wire answers every request itself, so these need no emulator.

use std::error::Error;
use std::time::Duration;

use serde_json::json;
use uaix_core::store::{Store, StoreError, StoreErrorKind};
use uaix_store_dynamo::{DynamoOptions, DynamoStore};

use crate::emulator::{self, SECRET, TOKEN};
use crate::fixture::{commit, key};
use crate::wire::{Fate, Request, WRITE, Wire};

/// A store that sends nothing anywhere, since `rule` lets nothing pass.
fn offline(
    options: &DynamoOptions,
    rule: impl FnMut(&Request) -> Fate + Send + 'static,
) -> DynamoStore {
    let wire = Wire::new();
    wire.rule(rule);
    let client = emulator::client("http://127.0.0.1:1", wire);
    DynamoStore::new_with(client, "uaix", options).unwrap()
}

fn all_that_shows(error: &StoreError) -> String {
    let sources = std::iter::successors(error.source(), |&error| error.source());
    format!("{error} {error:?} {:?}", Vec::from_iter(sources))
}

#[test]
fn a_request_that_gets_no_reply_times_out() {
    let options = DynamoOptions::new().request_timeout(Duration::from_millis(20));
    let store = offline(&options, |_| Fate::Hang);
    let error = store.load(&key(1), None).unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Unavailable);
    assert!(
        error.to_string().contains("no answer within 20ms"),
        "{error}"
    );
}

#[test]
fn a_call_times_out_however_patient_its_requests_are() {
    let options = DynamoOptions::new()
        .request_timeout(Duration::MAX)
        .busy_timeout(Duration::MAX)
        .attempts(u32::MAX)
        .call_timeout(Duration::from_millis(50));
    for fate in [
        || Fate::Hang,
        || Fate::Drop,
        || Fate::error(400, "ThrottlingException", ""),
    ] {
        let store = offline(&options, move |_| fate());
        let error = store.load(&key(1), None).unwrap_err();
        assert!(error.to_string().contains("call_timeout"), "{error}");
    }
}

#[test]
fn a_transaction_is_sent_as_often_as_the_options_say_under_one_token() {
    let (sent, tokens) = std::sync::mpsc::channel();
    let store = offline(&DynamoOptions::new().attempts(3), move |request| {
        if request.operation != WRITE {
            return Fate::Answer(200, json!({}));
        }
        sent.send(request.json()["ClientRequestToken"].to_string())
            .unwrap();
        Fate::Drop
    });
    assert!(
        store
            .commit(&commit(1, 0, b""))
            .unwrap_err()
            .may_have_applied()
    );
    let tokens: Vec<_> = tokens.try_iter().collect();
    assert_eq!(tokens, [tokens[0].as_str(); 3]);
}

#[test]
fn no_secret_reaches_an_error_or_debug() {
    for (status, code, kind) in [
        (400, "InvalidSignatureException", StoreErrorKind::Denied),
        (400, "AccessDeniedException", StoreErrorKind::Denied),
        (403, "Forbidden", StoreErrorKind::Denied),
        (400, "UnheardOfException", StoreErrorKind::Misconfigured),
        (500, "InternalServerError", StoreErrorKind::Unavailable),
    ] {
        let echo = format!("x-amz-security-token:{TOKEN} {SECRET}");
        let store = offline(&DynamoOptions::new(), move |_| {
            Fate::error(status, code, &echo)
        });
        let error = store.load(&key(1), None).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        let shown = format!("{} {store:?}", all_that_shows(&error));
        assert!(!shown.contains(SECRET) && !shown.contains(TOKEN), "{shown}");
    }
}

#[test]
fn a_name_that_no_table_can_have_is_refused_and_not_repeated() {
    for name in [
        "",
        "ab",
        "a table",
        "dynamodb://user:hunter2@uaix",
        &"a".repeat(256),
    ] {
        let client = emulator::client("http://127.0.0.1:1", emulator::http());
        let error = DynamoStore::new(client, name).unwrap_err();
        assert_eq!(error.kind(), StoreErrorKind::NoStore);
        assert!(!all_that_shows(&error).contains("hunter2"));
    }
}

#[test]
fn a_client_that_cannot_send_is_told_what_it_lacks() {
    use uaix_store_dynamo::aws_sdk_dynamodb::{Client, Config, config};

    let settings = Config::builder()
        .endpoint_url("http://127.0.0.1:1")
        .region(config::Region::new("local"))
        .credentials_provider(config::Credentials::new("test", SECRET, None, None, "test"));
    let store = DynamoStore::new(Client::from_conf(settings.build()), "uaix").unwrap();
    let error = store.load(&key(1), None).unwrap_err();
    assert!(error.to_string().contains("no HTTP client"), "{error}");
}
