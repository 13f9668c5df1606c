//! The holder of a token, and its calls of the engine.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use uaix_core::{Error, IdempotencyKey, LeaseId, PackageId, StoredPackage};

use super::{LEASE, OptionalKey, header};
use crate::Service;
use crate::guard::{Bearer, Slot};
use crate::refusal::{Refusal, Result};

/// A token, with the request's lease and idempotency key.
pub(crate) struct Caller {
    bearer: Bearer,
    lease: Option<LeaseId>,
    pub(crate) key: Option<IdempotencyKey>,
    pub(crate) slot: Slot,
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let admitted = parts.extensions.remove().zip(parts.extensions.remove());
        let (bearer, slot) = admitted.ok_or(Error::Unauthenticated)?;
        let lease = header(&parts.headers, LEASE)?.map(str::parse).transpose()?;
        let OptionalKey(key) = OptionalKey::of(&parts.headers)?;
        Ok(Self {
            bearer,
            lease,
            key,
            slot,
        })
    }
}

impl Caller {
    /// The caller, if `id` is its package. Nothing is looked up, so a foreign package and an absent
    /// one cannot differ.
    pub(crate) fn at(self, id: PackageId) -> Result<Self> {
        match self.bearer.package_id() == id {
            true => Ok(self),
            false => Err(Error::NotFound("the token has no package of this id".into()).into()),
        }
    }

    /// Waits until the call may hold a whole package in memory. Only a valid token gets in line.
    pub(crate) async fn make_room_for_archive(&mut self, service: &Service) -> Result<()> {
        self.bearer.confirm(&self.slot).await?;
        let admission = &service.0.admission;
        admission.make_room_for_archive(&mut self.slot).await
    }

    /// For a call whose answer must not be stored, and so cannot be replayed.
    pub(crate) fn without_key(self) -> Self {
        Self { key: None, ..self }
    }

    /// The token's package, under the lease and the key. It may block.
    pub(crate) fn package(&self) -> Result<StoredPackage> {
        let mut package = self.bearer.package()?;
        if let Some(lease) = self.lease {
            package = package.with_lease(lease);
        }
        match &self.key {
            Some(key) => Ok(package.with_key(key)?),
            None => Ok(package),
        }
    }

    /// Calls the engine, and serializes its answer, off the runtime's threads.
    pub(crate) async fn run<R: IntoResponse>(
        self,
        work: impl FnOnce(StoredPackage) -> Result<R> + Send + 'static,
    ) -> Result<Response> {
        let slot = self.slot.clone();
        slot.run(move || Ok(work(self.package()?)?.into_response()))
            .await
    }
}
