//! What a startup and a write cost on DynamoDB: requests, capacity units and dollars.
//!
//! `UAIX_TEST_DYNAMO` names an emulator on loopback, which is asked for the units of each request.

use std::sync::{Arc, Mutex};

use uaix_benches::{Figure, Target, boot_everything, persona, record};
use uaix_core::{Dimension, Engine};
use uaix_store_dynamo::DynamoStore;
use uaix_store_dynamo::aws_sdk_dynamodb::config::interceptors::{
    AfterDeserializationInterceptorContextRef, BeforeSerializationInterceptorContextMut,
};
use uaix_store_dynamo::aws_sdk_dynamodb::config::{self, ConfigBag, Intercept, RuntimeComponents};
use uaix_store_dynamo::aws_sdk_dynamodb::operation::{
    batch_get_item as batch, get_item as get, transact_get_items as snapshot,
    transact_write_items as write,
};
use uaix_store_dynamo::aws_sdk_dynamodb::types::ReturnConsumedCapacity;
use uaix_store_dynamo::aws_sdk_dynamodb::{Client, Config};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The list prices of a million read and write request units: on demand, US East (N. Virginia).
const DOLLARS: [f64; 2] = [0.125, 0.625];

/// Each request's read and write units, or `None` if it did not say.
#[derive(Clone, Debug, Default)]
struct Meter(Arc<Mutex<Vec<Option<[f64; 2]>>>>);

impl Intercept for Meter {
    fn name(&self) -> &'static str {
        "meter"
    }

    fn modify_before_serialization(
        &self,
        context: &mut BeforeSerializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<()> {
        macro_rules! ask {
            ($($input:ty),+) => {$(
                if let Some(input) = context.input_mut().downcast_mut::<$input>() {
                    input.return_consumed_capacity = Some(ReturnConsumedCapacity::Total);
                }
            )+};
        }
        ask!(
            get::GetItemInput,
            batch::BatchGetItemInput,
            snapshot::TransactGetItemsInput,
            write::TransactWriteItemsInput
        );
        Ok(())
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<()> {
        let output = context.output_or_error().ok();
        macro_rules! units {
            ($output:ty) => {
                output
                    .and_then(|output| output.downcast_ref::<$output>()?.consumed_capacity.as_ref())
            };
        }
        let read = units!(get::GetItemOutput)
            .or(units!(batch::BatchGetItemOutput).and_then(|tables| tables.first()))
            .or(units!(snapshot::TransactGetItemsOutput).and_then(|tables| tables.first()));
        let written = units!(write::TransactWriteItemsOutput).and_then(|tables| tables.first());
        let [read, written] = [read, written].map(|consumed| consumed?.capacity_units);
        let units = read
            .map(|units| [units, 0.0])
            .or(written.map(|units| [0.0, units]));
        self.0.lock().unwrap().push(units);
        Ok(())
    }
}

impl Meter {
    fn measure<T>(&self, work: &str, call: impl FnOnce() -> uaix_core::Result<T>) -> Result<()> {
        self.0.lock().unwrap().clear();
        call()?;
        let requests = self.0.lock().unwrap().clone();
        Figure::new(
            format!("DynamoDB: {work}"),
            requests.len() as f64,
            "requests",
            Target::AtMost(3.0),
        )
        .report();
        let units: Option<Vec<_>> = requests.into_iter().collect();
        let units = units.ok_or("a request did not say what it consumed")?;
        let [read, written] = [0, 1].map(|kind| units.iter().map(|units| units[kind]).sum::<f64>());
        let dollars = read * DOLLARS[0] + written * DOLLARS[1];
        Figure::new(
            format!("DynamoDB: a million {work}s"),
            dollars,
            "USD",
            Target::None,
        )
        .detail(format_args!("{read} read and {written} write units each"))
        .report();
        Ok(())
    }
}

fn main() -> Result<()> {
    let endpoint = std::env::var("UAIX_TEST_DYNAMO").or(Err("set UAIX_TEST_DYNAMO"))?;
    let meter = Meter::default();
    let settings = Config::builder()
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .endpoint_url(endpoint)
        .region(config::Region::new("local"))
        .credentials_provider(config::Credentials::new(
            "bench", "bench", None, None, "bench",
        ))
        .interceptor(meter.clone());
    let store = DynamoStore::new(Client::from_conf(settings.build()), "uaix-bench")?;
    store.create_table()?;
    let project = Engine::new(store).project(format!("bench-{}", std::process::id()))?;
    project.import("npc", &persona(0)?)?;
    let (package, voice) = (project.package("npc")?, Dimension::Voice.path());
    let head = package.get(&voice)?.revision_id();
    meter.measure("startup", || package.boot_with(&boot_everything()))?;
    meter.measure("write", || package.put(&voice, record(100), head))?;
    Ok(package.purge()?)
}
