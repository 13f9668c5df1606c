//! Reading one version of a package. Nothing comes out that has not been checked.

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{Kept, Lender, Phase, Place, State};
use crate::record::{
    Binding, Content, Digest, Identity, LogicalPath, ManifestRevision, Record, RecordState,
    Sequence,
};
use crate::store::{HeadBytes, Incarnation, PackageKey, Row, Snapshot, Table, Version};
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
        self.fetch(wanted, Vec::new())
    }

    /// Asks the store for those that are not `at_hand`, and checks them all.
    fn fetch(&self, wanted: &[&Kept], mut at_hand: Vec<HeadBytes>) -> Result<Vec<Result<Content>>> {
        if let Some(lender) = &self.lender {
            return lender.try_contents(wanted);
        }
        at_hand.sort_unstable_by_key(HeadBytes::number);
        let near = |kept: &Kept| {
            let place = at_hand.binary_search_by_key(&kept.number, HeadBytes::number);
            place.ok().map(|place| &at_hand[place])
        };
        let far = wanted.iter().filter(|kept| near(kept).is_none());
        let references: Vec<_> = far.map(|kept| kept.reference()).collect();
        let mut found = match references.is_empty() {
            true => Vec::new().into_iter(),
            false => (self.engine.store().revisions(&self.key, &references)?).into_iter(),
        };
        let check = |kept: &&Kept| {
            let bytes = match near(kept) {
                Some(head) => Some((head.digest(), head.content().clone())),
                None => (found.next().flatten()).map(|bytes| (Digest::of(&bytes), bytes.into())),
            };
            let how = match bytes {
                Some((digest, bytes)) if kept.revision.has(bytes.len(), digest) => {
                    return Ok(bytes);
                }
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

/// What came with a state, and need not be asked for.
#[derive(Default)]
pub(crate) struct AtHand {
    pub(crate) heads: Vec<HeadBytes>,
    pub(crate) is_unedited: bool,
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
        let view = Self::of(engine, key, &snapshot)?;
        let row = snapshot.receipt;
        if row.as_ref().is_some_and(|row| Some(&*row.key) != receipt) {
            return Err(view.corrupt("the store gave another request's receipt"));
        }
        let row = row.map(|row| view.unwrap_row(&Table::RECEIPTS, row));
        Ok((Some(view), row.transpose()?))
    }

    /// [`Self::load`], with what else the store has at hand for a startup.
    pub(crate) fn preload(engine: &Engine, key: &PackageKey) -> Result<(Option<Self>, AtHand)> {
        let Some(found) = engine.store().preload(key)? else {
            return Ok((None, AtHand::default()));
        };
        let mut view = Self::of(engine, key, &found.snapshot)?;
        view.meet_lender()?;
        let at_hand = AtHand {
            heads: found.heads,
            is_unedited: found.is_unedited,
        };
        Ok((Some(view), at_hand))
    }

    fn of(engine: &Engine, key: &PackageKey, snapshot: &Snapshot) -> Result<Self> {
        let reader = Reader::new(engine, key, snapshot.version);
        let place = Place::State(snapshot.version);
        let body = engine.0.keyring.unwrap(key, place, &snapshot.state)?;
        let state = reader.decode(body, "its state")?;
        Ok(Self { reader, state })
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
        self.records_from(Vec::new(), wanted)
    }

    /// [`Self::records`], some of whose bytes may be `at_hand`.
    pub(crate) fn records_from<'k>(
        &self,
        at_hand: Vec<HeadBytes>,
        wanted: impl IntoIterator<Item = (&'k Kept, RecordState)>,
    ) -> Result<Vec<Record>> {
        let (kept, states): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
        let identity = self.identity();
        let mut records = Vec::with_capacity(kept.len());
        for ((content, kept), state) in self
            .fetch(&kept, at_hand)?
            .into_iter()
            .zip(kept)
            .zip(states)
        {
            records.push(Record::new(
                &identity,
                kept.revision.clone(),
                state,
                content?,
            ));
        }
        Ok(records)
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
