//! The DynamoDB emulator that the tests are given.

use uaix_store_dynamo::aws_sdk_dynamodb::{Client, Config, config};

/// Its address, which must be on loopback.
pub fn endpoint() -> String {
    let endpoint = std::env::var("UAIX_TEST_DYNAMO").expect("UAIX_TEST_DYNAMO is set");
    assert!(
        endpoint.starts_with("http://127.0.0.1:"),
        "{endpoint} is not on loopback"
    );
    endpoint
}

/// A client of it, with made-up credentials.
pub fn client() -> Client {
    let settings = Config::builder()
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .endpoint_url(endpoint())
        .region(config::Region::new("local"))
        .credentials_provider(config::Credentials::new("test", "test", None, None, "test"));
    Client::from_conf(settings.build())
}
