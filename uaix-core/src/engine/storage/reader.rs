//! Reading one version of a package. Nothing comes out that has not been checked.

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{Kept, Lender, Phase, Place, State};
use crate::record::{
    Binding, Content, Identity, LogicalPath, ManifestRevision, Record, RecordState, Sequence,
};
use crate::store::{Incarnation, PackageKey, Row, Table, Version};
use crate::{Engine, Error, Result};

/// Reads what hangs from one version of a package. It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub(crate) engine: Engine,
    pub(crate) key: PackageKey,
    pub(crate) version: Version,
    /// Where the revisions are, if the package has none of its own.
    pub(crate) lender: Option<Arc<Lender>>,
}

impl Reader {
    pub(crate) fn new(engine: &Engine, key: &PackageKey, version: Version) -> Self {
        Self {
            engine: engine.clone(),
            key: key.clone(),
            version,
            lender: None,
        }
    }

    pub(crate) fn corrupt(&self, what: impl Display) -> Error {
        Error::Corrupt {
            package: self.key.package,
            what: what.to_string(),
        }
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self, bytes: &[u8], what: &str) -> Result<T> {
        super::decode(bytes).ok_or_else(|| self.corrupt(format_args!("{what} does not parse")))
    }

    /// The bytes of each revision, with the right length and source hash.
    pub(crate) fn contents(&self, wanted: &[&Kept]) -> Result<Vec<Content>> {
        self.try_contents(wanted)?.into_iter().collect()
    }

    /// Like [`Self::contents`], but a damaged revision does not stop the others.
    pub(crate) fn try_contents(&self, wanted: &[&Kept]) -> Result<Vec<Result<Content>>> {
        if let Some(lender) = &self.lender {
            return lender.try_contents(wanted);
        }
        let references: Vec<_> = wanted.iter().map(|kept| kept.reference()).collect();
        let mut found = self
            .engine
            .store()
            .revisions(&self.key, &references)?
            .into_iter();
        let check = |kept: &&Kept| {
            let how = match found.next().flatten() {
                Some(bytes) if kept.revision.is_of(&bytes) => return Ok(bytes.into()),
                Some(_) => "does not have its length and hash",
                None => "is missing",
            };
            // The path could be one that the reader may not know of.
            Err(self.corrupt(format_args!("revision number {} {how}", kept.number)))
        };
        Ok(wanted.iter().map(check).collect())
    }

    pub(crate) fn content(&self, kept: &Kept) -> Result<Content> {
        Ok(self.contents(&[kept])?.pop().unwrap_or_default())
    }

    /// The row without its envelope.
    pub(crate) fn unwrap_row(&self, table: &Table, row: Row) -> Result<Row> {
        let place = Place::Row(table, &row.key, row.sequence);
        let body = self.engine.0.keyring.unwrap(&self.key, place, &row.value)?;
        Ok(Row::new(row.key.clone(), row.sequence, body.to_vec()))
    }

    /// Whether the package has left this version, so that what looked like damage may have been
    /// erased by a prune or a purge in the meantime.
    pub(crate) fn is_outdated(&self) -> Result<bool> {
        let now = self.engine.store().load(&self.key, None)?;
        Ok(now.map(|snapshot| snapshot.version) != Some(self.version))
    }
}

/// One version of a package, with its state.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub(crate) reader: Reader,
    pub(crate) state: State,
}

impl Deref for View {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl View {
    /// The package as it is now, in whatever phase.
    pub(crate) fn load(engine: &Engine, key: &PackageKey) -> Result<Option<Self>> {
        Ok(Self::load_with(engine, key, None)?.0)
    }

    /// The package, and its row of receipts under `receipt`.
    pub(crate) fn load_with(
        engine: &Engine,
        key: &PackageKey,
        receipt: Option<&[u8]>,
    ) -> Result<(Option<Self>, Option<Row>)> {
        let (mut found, row) = Self::load_as_stored(engine, key, receipt)?;
        if let Some(view) = &mut found {
            view.meet_lender()?;
        }
        Ok((found, row))
    }

    /// [`Self::load_with`], without the heads that the package borrows.
    pub(crate) fn load_as_stored(
        engine: &Engine,
        key: &PackageKey,
        receipt: Option<&[u8]>,
    ) -> Result<(Option<Self>, Option<Row>)> {
        let Some(snapshot) = engine.store().load(key, receipt)? else {
            return Ok((None, None));
        };
        let reader = Reader::new(engine, key, snapshot.version);
        let place = Place::State(snapshot.version);
        let body = engine.0.keyring.unwrap(key, place, &snapshot.state)?;
        let state = reader.decode(body, "its state")?;
        let row = snapshot.receipt;
        if row.as_ref().is_some_and(|row| Some(&*row.key) != receipt) {
            return Err(reader.corrupt("the store gave another request's receipt"));
        }
        let row = row.map(|row| reader.unwrap_row(&Table::RECEIPTS, row));
        Ok((Some(Self { reader, state }), row.transpose()?))
    }

    /// A package before its first commit.
    pub(crate) fn blank(engine: &Engine, key: &PackageKey, binding: &Binding) -> Self {
        let environment = engine.environment();
        let revision = ManifestRevision::mint(environment);
        let version = Version {
            sequence: Sequence::default(),
            incarnation: Incarnation::new(u64::from_be_bytes(environment.random())),
        };
        Self {
            reader: Reader::new(engine, key, version),
            state: State::blank(Phase::Live, binding.clone(), revision),
        }
    }

    pub(crate) fn sequence(&self) -> Sequence {
        self.version.sequence
    }

    /// Whether any commit has made it.
    pub(crate) fn is_stored(&self) -> bool {
        self.sequence() > Sequence::default()
    }

    pub(crate) fn is_live(&self) -> bool {
        self.state.phase == Phase::Live
    }

    /// Whether it is whole and is to stay, though callers may not see it.
    pub(crate) fn is_kept(&self) -> bool {
        !matches!(self.state.phase, Phase::Filling | Phase::Erasing)
    }

    /// Whether anything that it refers to may have been erased since it was loaded.
    pub(crate) fn is_erased_since(&self) -> Result<bool> {
        let now = Self::load(&self.engine, &self.key)?.filter(Self::is_kept);
        Ok(now.is_none_or(|now| {
            now.version.incarnation != self.version.incarnation
                || now.state.erasures != self.state.erasures
        }))
    }

    /// For a stream, which cannot start again: what a prune took from under it is no damage.
    pub(crate) fn explain(&self, error: Error) -> Error {
        match error {
            Error::Corrupt { .. } if self.is_erased_since().unwrap_or(false) => Error::Busy,
            other => other,
        }
    }

    pub(crate) fn identity(&self) -> Arc<Identity> {
        Arc::new(self.state.identity(self.key.package))
    }

    /// The revisions as records, not yet cut down to any clearance.
    pub(crate) fn records<'k>(
        &self,
        wanted: impl IntoIterator<Item = (&'k Kept, RecordState)>,
    ) -> Result<Vec<Record>> {
        let (kept, states): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
        let identity = self.identity();
        let parts = self.contents(&kept)?.into_iter().zip(kept).zip(states);
        let record = |((content, kept), state): ((_, &Kept), _)| {
            Record::new(&identity, kept.revision.clone(), state, content)
        };
        Ok(parts.map(record).collect())
    }

    pub(crate) fn record(&self, kept: &Kept, state: RecordState) -> Result<Record> {
        let (revision, content) = (kept.revision.clone(), self.content(kept)?);
        Ok(Record::new(&self.identity(), revision, state, content))
    }

    /// Fails if the store's checkout has hand edits, which the heads would then misrepresent.
    pub(crate) fn require_sealed(&self) -> Result<()> {
        let edits = self.engine.store().hand_edits(&self.key)?;
        if edits.is_empty() {
            return Ok(());
        }
        Err(Error::Unsealed(edits.into_iter().map(|e| e.path).collect()))
    }

    /// The paths that have open conflicts.
    pub(crate) fn conflicted(&self) -> Vec<LogicalPath> {
        let heads = self.state.heads.iter().filter(|head| head.is_conflicted());
        heads.map(|head| head.revision().path.clone()).collect()
    }
}
