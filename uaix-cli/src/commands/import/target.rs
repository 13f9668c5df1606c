//! The store that an import goes to, which is made only once there is something to put in it.

use uaix_core::store::{MemoryStore, StoreErrorKind};
use uaix_core::{Binding, Engine, Error, Project, ProjectId, Result};
use uaix_interop::cards::Derivation;

use crate::context::Context;
use crate::integrity::Keys;
use crate::store_url::{Opening, StoreUrl};

pub(super) struct Target<'c> {
    pub(super) context: &'c Context,
    url: StoreUrl,
    keys: Keys,
    id: ProjectId,
    /// `None` while there is no store.
    project: Option<Project>,
}

impl<'c> Target<'c> {
    pub(super) fn open(context: &'c Context) -> crate::failure::Result<Self> {
        let (url, keys, id) = (context.url()?, context.keys()?, context.project_id()?);
        let project = match url.open(Opening::Existing, &keys) {
            Err(Error::Store(error)) if error.kind() == StoreErrorKind::NoStore => None,
            engine => Some(engine?.project(&id)?),
        };
        Ok(Self {
            context,
            url,
            keys,
            id,
            project,
        })
    }

    /// Runs `import`, which is told whether to store nothing.
    pub(super) fn run<T>(
        &mut self,
        dry_run: bool,
        import: impl Fn(&Project, bool) -> Result<T>,
    ) -> Result<T> {
        if let Some(project) = &self.project {
            return import(project, dry_run);
        }
        // A rehearsal in memory keeps a refused or dry import from leaving a store behind.
        let rehearsal = import(&Engine::new(MemoryStore::new()).project(&self.id)?, true)?;
        if dry_run {
            return Ok(rehearsal);
        }
        let engine = self.url.open(Opening::Creating, &self.keys)?;
        import(self.project.insert(engine.project(&self.id)?), false)
    }

    /// What the package `name` was last derived from, if it is there and is a card's.
    pub(super) fn derivation(&self, name: &Binding) -> Result<Option<Derivation>> {
        let Some(project) = &self.project else {
            return Ok(None);
        };
        match project
            .package(name)
            .and_then(|stored| stored.get(Derivation::PATH))
        {
            Ok(file) => Ok(Some(Derivation::from_json(file.bytes())?)),
            Err(Error::NotFound(_)) => Ok(None),
            Err(other) => Err(other),
        }
    }
}
