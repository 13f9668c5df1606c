//! A table, and its items as lines of DynamoDB's own JSON.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use uaix_core::store::Store;
use uaix_core::{PackageId, SystemEnvironment};
use uaix_store_dynamo::aws_sdk_dynamodb::config::interceptors::BeforeTransmitInterceptorContextRef;
use uaix_store_dynamo::aws_sdk_dynamodb::config::{ConfigBag, Intercept, RuntimeComponents};
use uaix_store_dynamo::aws_sdk_dynamodb::{Client, error::BoxError};
use uaix_store_dynamo::{DynamoOptions, DynamoStore};

use super::{Medium, gunzip, gzip};

pub(crate) struct Dynamo {
    table: String,
    line: Line,
}

impl Dynamo {
    /// A request that the emulator takes, whose signature it does not check.
    fn call(&self, operation: &str, mut request: Value) -> Value {
        request["TableName"] = self.table.clone().into();
        let credential = "Credential=test/20270101/local/dynamodb/aws4_request";
        let signature = format!("AWS4-HMAC-SHA256 {credential}, SignedHeaders=host, Signature=0");
        let mut reply = ureq::post(uaix_examples::emulator::endpoint())
            .config()
            .proxy(None)
            .build()
            .header("Authorization", signature)
            .header("Content-Type", "application/x-amz-json-1.0")
            .header("X-Amz-Date", "20270101T000000Z")
            .header("X-Amz-Target", format!("DynamoDB_20120810.{operation}"))
            .send(request.to_string())
            .unwrap();
        serde_json::from_reader(reply.body_mut().as_reader()).unwrap()
    }
}

impl Medium for Dynamo {
    const DUMP: &str = "dynamodb.jsonl.gz";

    fn create() -> Self {
        let table = format!("golden-{}", PackageId::mint(&SystemEnvironment));
        let store = DynamoStore::new(uaix_examples::emulator::client(), &table).unwrap();
        store.create_table().unwrap();
        let line = Line::default();
        Self { table, line }
    }

    fn restore(dump: &Path) -> Self {
        let dynamo = Self::create();
        for line in String::from_utf8(gunzip(dump)).unwrap().lines() {
            dynamo.call("PutItem", serde_json::from_str(line).unwrap());
        }
        dynamo
    }

    fn dump(self, to: &Path) {
        let (mut lines, mut request) = (String::new(), json!({}));
        loop {
            let page: HashMap<String, Value> =
                serde_json::from_value(self.call("Scan", request)).unwrap();
            for item in page["Items"].as_array().unwrap() {
                lines += &format!("{}\n", json!({"Item": item}));
            }
            match page.get("LastEvaluatedKey") {
                Some(key) => request = json!({"ExclusiveStartKey": key}),
                None => break,
            }
        }
        assert!(lines.contains(PENDING), "no commit was left unfinished");
        gzip(lines.as_bytes(), to);
    }

    fn store(&self) -> Arc<dyn Store> {
        let settings = uaix_examples::emulator::client().config().to_builder();
        let client = Client::from_conf(settings.interceptor(self.line.clone()).build());
        let options = DynamoOptions::new().reservation_timeout(Duration::ZERO);
        Arc::new(DynamoStore::new_with(client, &self.table, &options).unwrap())
    }

    fn crash_in_a_large_commit(&self) {
        *self.line.0.lock().unwrap() = LineState::Doomed;
    }
}

/// In a root whose journal has not been applied.
const PENDING: &str = r#""pending":{"#;

#[derive(Clone, Debug, Default)]
struct Line(Arc<Mutex<LineState>>);

#[derive(Debug, Default)]
enum LineState {
    #[default]
    Up,
    Doomed,
    Down,
}

impl Intercept for Line {
    fn name(&self) -> &'static str {
        "line"
    }

    fn read_before_transmit(
        &self,
        context: &BeforeTransmitInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let body = String::from_utf8_lossy(context.request().body().bytes().unwrap_or_default());
        let mut state = self.0.lock().unwrap();
        match *state {
            LineState::Down => return Err("the line is down".into()),
            LineState::Doomed if body.contains(PENDING) => *state = LineState::Down,
            _ => {}
        }
        Ok(())
    }
}
