//! What a package must hold, and commits to it of the kind that the engine makes.

use std::collections::BTreeMap;

use uaix_core::store::{
    Commit, Erasure, HeadChange, HeadEntry, NewRevision, NewRow, PackageKey, PackageSummary,
    RevisionRef, Row, Table, Target, Version,
};
use uaix_core::{
    Binding, Content, Environment, LogicalPath, ManifestRevision, PackageId, Profile, ProjectId,
    Reason, RecordState, Sequence, SystemEnvironment,
};

use crate::check::{Check, present};
use crate::samples;

/// The record and the table that most cases write to.
pub(crate) const NOTES: &str = ".uai/notes.uai";
pub(crate) const TABLE: &str = "notes";

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) key: PackageKey,
    pub(crate) binding: Option<Binding>,
    /// Its sequence number is zero until the first commit.
    pub(crate) version: Version,
    pub(crate) state: Vec<u8>,
    pub(crate) hidden: bool,
    /// In the order of their making. `None` is one that the store must not have.
    pub(crate) revisions: Vec<(RevisionRef, Option<Content>)>,
    /// A table without rows is one that must be empty.
    pub(crate) tables: BTreeMap<Table, BTreeMap<Vec<u8>, Row>>,
    heads: BTreeMap<LogicalPath, HeadEntry>,
    manifest_revision: ManifestRevision,
    next_number: u32,
}

impl Model {
    /// A package that is not stored yet.
    pub(crate) fn new(project: &ProjectId, binding: &str) -> Check<Self> {
        let mut id = *PackageId::mint(&SystemEnvironment).as_bytes();
        // One case tries ids that end in 0xFF. In any other, a failure on one would look like chance.
        id[15] &= 0xfe;
        Self::with_id(project, PackageId::from_bytes(id), binding)
    }

    pub(crate) fn with_id(project: &ProjectId, id: PackageId, binding: &str) -> Check<Self> {
        Ok(Self::blank(project, id, Some(Binding::new(binding)?)))
    }

    pub(crate) fn reserved(project: &ProjectId) -> Self {
        Self::blank(project, PackageId::from_bytes([0; 16]), None)
    }

    /// A stored package of which only the summary is known.
    pub(crate) fn listed(project: &ProjectId, summary: PackageSummary) -> Self {
        Self {
            version: summary.version,
            hidden: summary.hidden,
            ..Self::blank(project, summary.id, summary.binding)
        }
    }

    /// The same key and binding in a new life, which must show nothing of this one.
    pub(crate) fn reborn(&self) -> Self {
        let mut next = Self::blank(&self.key.project, self.key.package, self.binding.clone());
        next.next_number = self.next_number;
        next.must_lack(self);
        next
    }

    fn blank(project: &ProjectId, package: PackageId, binding: Option<Binding>) -> Self {
        let project = project.clone();
        Self {
            key: PackageKey { project, package },
            binding,
            version: Version {
                sequence: Sequence::new(0),
                incarnation: samples::incarnation(),
            },
            state: Vec::new(),
            hidden: false,
            revisions: Vec::new(),
            tables: BTreeMap::new(),
            heads: BTreeMap::new(),
            manifest_revision: ManifestRevision::mint(&SystemEnvironment),
            next_number: 1,
        }
    }

    pub(crate) fn is_stored(&self) -> bool {
        self.version.sequence.get() > 0
    }

    pub(crate) fn summary(&self) -> PackageSummary {
        let binding = self.binding.clone();
        PackageSummary::new(self.key.package, binding, self.version, self.hidden)
    }

    pub(crate) fn rows(&self, table: &Table) -> Vec<Row> {
        let rows = self.tables.get(table).into_iter().flatten();
        rows.map(|(_, row)| row.clone()).collect()
    }

    pub(crate) fn references(&self) -> Vec<RevisionRef> {
        self.revisions.iter().map(|(found, _)| *found).collect()
    }

    /// The bytes of the revision with this number, if it is a head.
    pub(crate) fn head_bytes(&self, number: u32) -> Option<&[u8]> {
        let is_head = self.heads.values().any(|head| head.number == number);
        let mut revisions = self.revisions.iter().filter(|_| is_head);
        let (_, content) = revisions.find(|(found, _)| found.number == number)?;
        content.as_deref()
    }

    /// Notes that what `other` has beyond this package must not show in it. A store may know a
    /// revision by its number alone, so one whose number is in use here proves nothing.
    pub(crate) fn must_lack(&mut self, other: &Self) {
        for (theirs, _) in &other.revisions {
            let mut ours = self.revisions.iter();
            if ours.all(|(ours, _)| ours.number != theirs.number) {
                self.revisions.push((*theirs, None));
            }
        }
        for table in other.tables.keys() {
            self.tables.entry(table.clone()).or_default();
        }
    }

    pub(crate) fn erasure(&self, target: Target) -> Erasure {
        Erasure::new(self.key.clone(), self.version.incarnation, target)
    }

    /// Follows an erasure.
    pub(crate) fn remove(&mut self, target: &Target) {
        match target {
            Target::Package => *self = self.reborn(),
            Target::Revisions(gone) => {
                let revisions = self.revisions.iter_mut();
                for (_, content) in revisions.filter(|(found, _)| gone.contains(found)) {
                    *content = None;
                }
            }
            Target::Rows(table, keys) => {
                let rows = self.tables.entry(table.clone()).or_default();
                rows.retain(|key, _| !keys.contains(key));
            }
        }
    }

    /// Starts the next commit. Its state differs from that of every other draft.
    pub(crate) fn draft(&self) -> Draft {
        let mut after = self.clone();
        let sequence = self.version.sequence.get() + 1;
        after.version.sequence = Sequence::new(sequence);
        after.state = format!("state {sequence} of {}", samples::unique_name()).into_bytes();
        Draft {
            base: self.is_stored().then_some(self.version),
            shown: (!self.hidden).then(|| self.heads.clone()),
            after,
            revisions: Vec::new(),
            rows: Vec::new(),
        }
    }
}

/// A commit in the making.
pub(crate) struct Draft {
    pub(crate) base: Option<Version>,
    /// The package, if the commit lands.
    pub(crate) after: Model,
    /// The heads that the store has been told of; none while the package is hidden.
    shown: Option<BTreeMap<LogicalPath, HeadEntry>>,
    revisions: Vec<NewRevision>,
    rows: Vec<NewRow>,
}

impl Draft {
    /// Adds a revision of [`NOTES`], a row and a receipt, all of which hold `text`.
    pub(crate) fn note(mut self, text: &str) -> Check<Self> {
        self.file(NOTES, text)?;
        self.row(TABLE, text, text);
        self.row(Table::RECEIPTS.as_str(), text, text);
        Ok(self)
    }

    /// Adds this many files and as many rows, all of which hold `text`.
    pub(crate) fn bulk(mut self, count: usize, text: &str) -> Check<Self> {
        for index in 0..count {
            let text = format!("{text} {index}");
            self.file(&format!(".uai/bulk/{index}.uai"), &text)?;
            self.row(TABLE, &text, &text);
        }
        Ok(self)
    }

    pub(crate) fn hidden(mut self) -> Self {
        self.after.hidden = true;
        self
    }

    /// Shows a hidden package under any version, as the last commit of a copy does.
    pub(crate) fn unveiled(mut self, version: Version) -> Self {
        (self.after.hidden, self.after.version) = (false, version);
        self
    }

    /// Sets the number of the next revision.
    pub(crate) fn number(&mut self, number: u32) {
        self.after.next_number = number;
    }

    pub(crate) fn file(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Check<RevisionRef> {
        let new = self.successor(path, path, bytes.as_ref())?;
        Ok(self.advance(new, RecordState::Active))
    }

    pub(crate) fn rename(&mut self, from: &str, to: &str, bytes: &str) -> Check<RevisionRef> {
        let new = self.successor(from, to, bytes.as_bytes())?;
        let old = self.after.heads.remove(&LogicalPath::new(from)?);
        present("the record to rename", old)?;
        Ok(self.advance(new, RecordState::Active))
    }

    pub(crate) fn delete(&mut self, path: &str) -> Check<RevisionRef> {
        let mut new = self.successor(path, path, b"")?;
        new.revision.deleted = Some(Reason::new("no longer needed")?);
        new.revision.canonical_hash = new.revision.source_hash;
        Ok(self.advance(new, RecordState::Tombstoned))
    }

    /// Stores a rival of the head at `path`, which stays and becomes conflicted.
    pub(crate) fn candidate(&mut self, path: &str, bytes: &str) -> Check<RevisionRef> {
        let mut new = self.successor(path, path, bytes.as_bytes())?;
        let head = self.after.heads.get_mut(&new.revision.path);
        let head = present("the record in conflict", head)?;
        head.state = RecordState::Conflicted;
        new.revision.parent = head.revision.parent;
        Ok(self.keep(new))
    }

    pub(crate) fn row(&mut self, table: &str, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        let (key, value) = (key.as_ref().to_vec(), value.as_ref().to_vec());
        self.carry(table, Row::new(key, self.after.version.sequence, value));
    }

    /// Stores a row with the sequence number that it has, as a copy does.
    pub(crate) fn carry(&mut self, table: &str, row: Row) {
        let table = Table::new(table);
        let rows = self.after.tables.entry(table.clone()).or_default();
        rows.insert(row.key.clone(), row.clone());
        self.rows.push(NewRow { table, row });
    }

    /// A revision at `to`, which follows the head at `from` if there is one.
    fn successor(&mut self, from: &str, to: &str, bytes: &[u8]) -> Check<NewRevision> {
        if self.revisions.is_empty() {
            self.after.manifest_revision = ManifestRevision::mint(&SystemEnvironment);
        }
        let number = self.after.next_number;
        let mut new = NewRevision::for_test(number, LogicalPath::new(to)?, bytes.to_vec())?;
        new.revision.manifest_revision = self.after.manifest_revision;
        if let Some(head) = self.after.heads.get(&LogicalPath::new(from)?) {
            new.revision.record_id = head.revision.record_id;
            new.revision.parent = Some(head.revision.id);
        }
        Ok(new)
    }

    fn advance(&mut self, new: NewRevision, state: RecordState) -> RevisionRef {
        let head = HeadEntry::new(new.number, new.revision.clone(), state);
        self.after.heads.insert(new.revision.path.clone(), head);
        self.keep(new)
    }

    fn keep(&mut self, new: NewRevision) -> RevisionRef {
        let reference = new.reference();
        let known = &mut self.after.revisions;
        known.retain(|(other, content)| content.is_some() || other.number != new.number);
        known.push((reference, Some(new.content.clone())));
        self.after.next_number = new.number + 1;
        self.revisions.push(new);
        reference
    }

    pub(crate) fn commit(&self) -> Commit {
        let after = &self.after;
        let (key, state) = (after.key.clone(), after.state.clone());
        let mut commit = Commit::new(key, self.base, after.version, state);
        commit.binding = after.binding.clone();
        commit.hidden = after.hidden;
        commit.revisions = self.revisions.clone();
        commit.rows = self.rows.clone();
        commit.profile = Some(Profile::open().name());
        commit.manifest_revision = Some(after.manifest_revision);
        commit.at = SystemEnvironment.now();
        commit.heads = self.head_changes();
        if after.hidden {
            return commit;
        }
        let is_new = self.base.is_none() || self.shown.is_none();
        if after.binding.is_some() && (is_new || !commit.heads.is_empty()) {
            let (id, revision) = (after.key.package, after.manifest_revision);
            let manifest = format!(r#"{{"manifest_revision":"{revision}","package_id":"{id}"}}"#);
            commit.set_manifest(move || manifest.clone().into_bytes());
        }
        commit
    }

    fn head_changes(&self) -> Vec<HeadChange> {
        let mut sides: BTreeMap<_, [Option<HeadEntry>; 2]> = BTreeMap::new();
        let before = self.shown.iter().flatten().map(|head| (0, head));
        let after = self.after.heads.iter().filter(|_| !self.after.hidden);
        for (side, (path, head)) in before.chain(after.map(|head| (1, head))) {
            sides.entry(path).or_default()[side] = Some(head.clone());
        }
        let changed = sides.into_iter().filter(|(_, [then, now])| then != now);
        changed
            .map(|(path, [then, now])| HeadChange::new(path.clone(), then, now))
            .collect()
    }
}
