//! [`Project`]: finding, listing and creating packages.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::authority::{Access, Caller};
use super::storage::{Backoff, Client, Draft, Phase, Request, Transaction, View};
use super::{intent, purge};
use crate::record::{Binding, IdempotencyKey, PackageId, ProjectId};
use crate::store::{PackageFilter, PackageKey, PackageQuery, PackageSummary, Target};
use crate::{Engine, Error, Problem, ProblemKind, Result, StoredPackage};

const PAGE: usize = 1024;

/// One project of a store, as its owner. Nothing in it can be reached from another project.
#[derive(Clone, Debug)]
pub struct Project {
    pub(super) engine: Engine,
    id: ProjectId,
    idempotency_key: Option<IdempotencyKey>,
}

pub(super) fn no_such_package(binding: &Binding) -> Error {
    Error::NotFound(format!("there is no package named {:?}", binding.as_str()))
}

pub(super) fn name_taken(binding: &Binding) -> Error {
    let name = binding.as_str();
    Error::AlreadyExists(format!(
        "there is a package named {name:?}; choose another name"
    ))
}

impl View {
    pub(super) fn holds_its_name(&self) -> Error {
        let binding = &self.state.binding;
        match self.state.phase {
            Phase::Absent => Error::AlreadyExists(format!(
                "the name {:?} is that of a despawned package, which a save slot has; choose \
                 another name, or delete the slot",
                binding.as_str()
            )),
            _ => name_taken(binding),
        }
    }
}

fn id_taken(other: &View) -> Error {
    Error::AlreadyExists(format!(
        "package {} is in this project already, as {:?}; use that name, or import it as a new \
         package",
        other.key.package,
        other.state.binding.as_str()
    ))
}

impl Project {
    pub(super) fn new(engine: Engine, id: ProjectId) -> Self {
        Self {
            engine,
            id,
            idempotency_key: None,
        }
    }

    /// The project's id.
    pub fn id(&self) -> &ProjectId {
        &self.id
    }

    /// The same project, for one import that is safe to repeat. See [`StoredPackage::with_key`].
    pub fn with_key(&self, key: impl AsRef<str>) -> Result<Self> {
        Ok(Self {
            idempotency_key: Some(IdempotencyKey::new(key)?),
            ..self.clone()
        })
    }

    /// The package of this name.
    pub fn package(&self, binding: impl AsRef<str>) -> Result<StoredPackage> {
        let binding = Binding::new(binding)?;
        self.settle()?;
        self.find(&binding)?
            .ok_or_else(|| no_such_package(&binding))
    }

    /// Every package, in the order of their names.
    pub fn packages(&self) -> Result<Vec<StoredPackage>> {
        self.settle()?;
        let summaries = self.summaries()?.into_iter();
        let live = summaries.filter_map(|summary| self.if_live(summary).transpose());
        let mut packages = live.collect::<Result<Vec<_>>>()?;
        packages.sort_by(|a, b| a.binding().cmp(b.binding()));
        Ok(packages)
    }

    /// Erases what interrupted purges, copies, branches and restores have left, and says how many
    /// packages that was. A copy, branch or restore that is still running fails. It also finishes
    /// an interrupted [disposal](Self::dispose).
    pub fn sweep(&self) -> Result<usize> {
        let swept = self.clear_hidden()?;
        self.finish_disposals()?;
        Ok(swept)
    }

    fn clear_hidden(&self) -> Result<usize> {
        let mut swept = 0;
        for summary in self.summaries()?.iter().filter(|summary| summary.hidden) {
            swept += usize::from(self.clear(summary.id)?.is_none());
        }
        Ok(swept + self.engine.store().sweep(&self.id)?)
    }

    pub(super) fn key(&self, package: PackageId) -> PackageKey {
        let project = self.id.clone();
        PackageKey { project, package }
    }

    pub(super) fn handle(&self, package: PackageId, binding: Binding) -> StoredPackage {
        StoredPackage::new(&self.engine, self.key(package), binding, Caller::Owner)
    }

    /// No tag covers a listing, so only the state can say that a package is not there. A purge that
    /// was interrupted is finished.
    fn if_live(&self, summary: PackageSummary) -> Result<Option<StoredPackage>> {
        match summary.binding {
            _ if summary.id == PackageId::RESERVED => return Ok(None),
            Some(binding) if !summary.hidden => return Ok(Some(self.handle(summary.id, binding))),
            _ => {}
        }
        let Some(view) = View::load(&self.engine, &self.key(summary.id))? else {
            return Ok(None);
        };
        match view.state.phase {
            Phase::Live => Ok(Some(self.handle(summary.id, view.state.binding))),
            Phase::Filling | Phase::Absent | Phase::Template => Ok(None),
            Phase::Erasing => view.erase(Target::Package).map(|()| None),
        }
    }

    /// Whether the store lists a live package of this id under this name.
    pub(super) fn lists(&self, package: PackageId, binding: &Binding) -> Result<bool> {
        let summary = self.summary(binding)?;
        Ok(summary.is_some_and(|summary| summary.id == package && !summary.hidden))
    }

    pub(super) fn request(&self, arguments: &impl Serialize) -> Request {
        Request::new(
            &self.engine,
            Client::Owner,
            self.idempotency_key.as_ref(),
            arguments,
        )
    }

    pub(super) fn summaries(&self) -> Result<Vec<PackageSummary>> {
        let mut all: Vec<PackageSummary> = Vec::new();
        loop {
            let filter = PackageFilter::After(all.last().map(|summary| summary.id));
            let query = PackageQuery::new(self.id.clone(), filter, PAGE);
            let page = self.engine.store().packages(&query)?;
            let is_last = !page.more || page.items.is_empty();
            all.extend(page.items);
            if is_last {
                return Ok(all);
            }
        }
    }

    /// What has the name, in whatever phase.
    pub(super) fn summary(&self, binding: &Binding) -> Result<Option<PackageSummary>> {
        let query = PackageQuery::new(self.id.clone(), PackageFilter::Binding(binding.clone()), 1);
        Ok(self.engine.store().packages(&query)?.items.pop())
    }

    pub(super) fn find(&self, binding: &Binding) -> Result<Option<StoredPackage>> {
        self.summary(binding)?
            .map_or(Ok(None), |summary| self.if_live(summary))
    }

    /// Erases the package if it is half filled or half erased, and otherwise returns it.
    pub(super) fn clear(&self, package: PackageId) -> Result<Option<View>> {
        let mut backoff = Backoff::new(&self.engine);
        loop {
            match View::load(&self.engine, &self.key(package))? {
                Some(view) if view.is_kept() => return Ok(Some(view)),
                Some(view) if !purge::hide_and_erase(&view, &view.state.binding)? => {
                    backoff.wait()?
                }
                _ => return Ok(None),
            }
        }
    }

    /// [`Self::clear`], which also erases a despawned package that no save slot has.
    fn vacate(&self, package: PackageId) -> Result<Option<View>> {
        match self.clear(package)? {
            Some(view) if view.state.phase == Phase::Absent && self.release(&view)? => Ok(None),
            found => Ok(found),
        }
    }

    /// Clears a name and an id of hidden packages. Returns the package that has both, if one does.
    pub(super) fn make_room(&self, package: PackageId, binding: &Binding) -> Result<Option<View>> {
        if package == PackageId::RESERVED {
            let cause = "the nil UUID is not a package's id";
            return Err(
                Problem::new(ProblemKind::Argument, cause, "import it as a new package").into(),
            );
        }
        if let Some(named) = self.summary(binding)?.filter(|named| named.id != package)
            && let Some(other) = self.vacate(named.id)?
        {
            return Err(other.holds_its_name());
        }
        match self.vacate(package)? {
            Some(other) if other.state.binding != *binding => Err(id_taken(&other)),
            found => Ok(found),
        }
    }

    /// Creates a package in one commit, unless `request` has done so before.
    pub(super) fn create<T: Serialize + DeserializeOwned>(
        &self,
        package: PackageId,
        binding: &Binding,
        request: Request,
        mut decide: impl FnMut(&mut Draft<'_>) -> Result<T>,
    ) -> Result<T> {
        self.make_room(package, binding)?;
        let key = self.key(package);
        let admit = |found: Option<View>| {
            let view = found.unwrap_or_else(|| View::blank(&self.engine, &key, binding));
            Ok((view, Access::owner()))
        };
        Transaction::new(&self.engine, &key, Some(request)).run(admit, |draft, _| {
            match draft.is_stored() {
                false => decide(draft),
                true if draft.state.binding == *binding => Err(draft.holds_its_name()),
                true => Err(id_taken(draft)),
            }
        })
    }

    /// The package in which the project keeps what spans its packages, if it has needed one.
    pub(super) fn reserved(&self) -> Result<Option<View>> {
        View::load(&self.engine, &self.key(PackageId::RESERVED))
    }

    pub(super) fn blank_reserved(&self) -> View {
        let key = self.key(PackageId::RESERVED);
        View::blank(&self.engine, &key, &Binding::literal("reserved"))
    }

    /// Finishes what the project has begun across its packages, and returns the reserved one.
    pub(super) fn settle(&self) -> Result<Option<View>> {
        loop {
            match self.reserved()? {
                Some(view) if view.state.intent.is_some() => intent::finish(view)?,
                settled => return Ok(settled),
            }
        }
    }

    pub(super) fn write_reserved<T: Serialize + DeserializeOwned>(
        &self,
        request: Option<Request>,
        mut decide: impl FnMut(&mut Draft<'_>) -> Result<T>,
    ) -> Result<T> {
        let key = self.key(PackageId::RESERVED);
        let admit = |found: Option<View>| {
            let view = found.unwrap_or_else(|| self.blank_reserved());
            Ok((view, Access::owner()))
        };
        Transaction::new(&self.engine, &key, request).run(admit, |draft, _| decide(draft))
    }
}
