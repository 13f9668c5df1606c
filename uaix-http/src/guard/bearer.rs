//! A request's token, which the store is asked about once.

use std::sync::{Arc, OnceLock};

use uaix_core::{Engine, PackageId, Scope, StoredPackage, Token};

use super::Slot;
use crate::refusal::Result;

/// It is cheap to clone, and the clones share what they learn.
#[derive(Clone)]
pub(crate) struct Bearer(Arc<Claim>);

struct Claim {
    engine: Engine,
    token: Token,
    scopes: Vec<Scope>,
    package: OnceLock<Result<StoredPackage>>,
}

impl Bearer {
    pub(super) fn new(engine: Engine, token: Token, scopes: Vec<Scope>) -> Self {
        Self(Arc::new(Claim {
            engine,
            token,
            scopes,
            package: OnceLock::new(),
        }))
    }

    /// The package that the token names. That says nothing of whether it is valid.
    pub(crate) fn package_id(&self) -> PackageId {
        self.0.token.package_id()
    }

    /// The token's package, if the token is valid and has the route's scopes. It may block.
    pub(crate) fn package(&self) -> Result<StoredPackage> {
        let claim = &*self.0;
        let ask = || Ok(claim.engine.authenticate_for(&claim.token, &claim.scopes)?);
        claim.package.get_or_init(ask).clone()
    }

    /// Fails as [`Self::package`] does. It takes a thread only if the store has not been asked yet.
    pub(crate) async fn confirm(&self, slot: &Slot) -> Result<()> {
        match self.0.package.get() {
            Some(known) => known.as_ref().map(drop).map_err(Clone::clone),
            None => {
                let bearer = self.clone();
                slot.run(move || bearer.package().map(drop)).await
            }
        }
    }
}
