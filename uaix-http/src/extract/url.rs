//! The path and the query.

use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use uaix_core::Problem;

use crate::refusal::{Refusal, Result};

/// The one parameter in the route's own path. An application can have others before it.
pub(crate) struct Path<T>(pub(crate) T);

impl<T: FromStr<Err = Problem>, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let all = axum::extract::Path::<Vec<String>>::from_request_parts(parts, state).await;
        let mut all = all.map_err(|rejection| Refusal::malformed(rejection.body_text()))?;
        Ok(Self(all.pop().unwrap_or_default().parse()?))
    }
}

/// The query. A list is given by repeating its name.
pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = parts.uri.query().unwrap_or_default();
        // The reader takes an empty value for an absent one, so `clearance=` would hide nothing.
        let has_no_value = |pair: &str| {
            pair.split_once('=')
                .is_none_or(|(_, value)| value.is_empty())
        };
        if let Some(pair) = query
            .split('&')
            .find(|pair| !pair.is_empty() && has_no_value(pair))
        {
            return Err(Refusal::unfit(format_args!(
                "the query: {pair:?} has no value; give one, or leave it out"
            )));
        }
        let reader = serde_html_form::Deserializer::from_bytes(query.as_bytes());
        let parsed = serde_path_to_error::deserialize(reader);
        parsed
            .map(Self)
            .map_err(|error| Refusal::unfit(format_args!("the query: {error}")))
    }
}
