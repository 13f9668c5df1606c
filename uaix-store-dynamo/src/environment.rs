//! A client's configuration from the standard variables. No message repeats a variable's value.

use std::env::{self, VarError};
use std::time::Duration;

use aws_sdk_dynamodb::config::{Builder, SharedHttpClient};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};
use uaix_runtime::Runtime;

const REGION: &[&str] = &["AWS_REGION", "AWS_DEFAULT_REGION"];

pub(crate) fn configuration(runtime: &Runtime, timeout: Duration) -> StoreResult<Builder> {
    let endpoint = first_of(&["AWS_ENDPOINT_URL_DYNAMODB", "AWS_ENDPOINT_URL"])?;
    if let Some((name, url)) = &endpoint
        && !is_endpoint(url)
    {
        return Err(unusable(format!(
            "{name} is no endpoint; give http://HOST:PORT or https://HOST, with no user or password"
        )));
    }
    if let Some((name, region)) = first_of(REGION)?
        && !is_region(&region)
    {
        return Err(unusable(format!(
            "{name} is no region; give one such as us-east-1, of letters, digits and hyphens"
        )));
    }
    let http = aws_smithy_http_client::Builder::new()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .build_https();
    let builder = identity(runtime, timeout, http)?;
    Ok(match endpoint {
        Some((_, url)) => builder.endpoint_url(url),
        None => builder,
    })
}

#[cfg(not(feature = "credential-chain"))]
fn identity(_: &Runtime, _: Duration, http: SharedHttpClient) -> StoreResult<Builder> {
    use aws_sdk_dynamodb::config::{Credentials, Region};

    let value = |names| Ok::<_, StoreError>(first_of(names)?.map(|(_, value)| value));
    let region = value(REGION)?.ok_or_else(no_region)?;
    let key = value(&["AWS_ACCESS_KEY_ID"])?.zip(value(&["AWS_SECRET_ACCESS_KEY"])?);
    let (id, secret) = key.ok_or_else(|| {
        let message = "there are no credentials for DynamoDB; set AWS_ACCESS_KEY_ID and \
            AWS_SECRET_ACCESS_KEY, or, to use profiles, SSO or an instance's role, build uaix-cli or \
            uaix-store-dynamo with the feature `credential-chain`";
        StoreError::new(StoreErrorKind::Denied, message)
    })?;
    let token = value(&["AWS_SESSION_TOKEN"])?;
    Ok(Builder::new()
        .http_client(http)
        .region(Region::new(region))
        .credentials_provider(Credentials::new(id, secret, token, None, "environment")))
}

#[cfg(feature = "credential-chain")]
fn identity(runtime: &Runtime, timeout: Duration, http: SharedHttpClient) -> StoreResult<Builder> {
    let loader = aws_config::defaults(aws_config::BehaviorVersion::latest()).http_client(http);
    let shared = runtime.run(timeout, loader.load()).map_err(|cause| {
        unusable(format!(
            "cannot load the AWS configuration: {cause}; set AWS_REGION"
        ))
    })?;
    shared.region().ok_or_else(no_region)?;
    Ok(Builder::from(&shared))
}

/// The first of the variables that is set and not blank, with its name.
fn first_of(names: &[&'static str]) -> StoreResult<Option<(&'static str, String)>> {
    for name in names {
        match env::var(name) {
            Ok(value) if !value.trim().is_empty() => return Ok(Some((name, value.trim().into()))),
            Ok(_) | Err(VarError::NotPresent) => {}
            Err(VarError::NotUnicode(_)) => {
                return Err(unusable(format!("{name} is not UTF-8; set it again")));
            }
        }
    }
    Ok(None)
}

fn is_endpoint(url: &str) -> bool {
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(['@', '?', '#', ' ']))
}

/// A region becomes one label of a host's name.
fn is_region(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric());
    name.len() < 64 && name.split('-').all(is_word)
}

fn no_region() -> StoreError {
    unusable("there is no region for DynamoDB; set AWS_REGION".into())
}

fn unusable(message: String) -> StoreError {
    StoreError::new(StoreErrorKind::Misconfigured, message)
}
