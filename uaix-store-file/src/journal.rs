//! A package's hidden folder: the journal, whose rename is the commit point, and recovery.
//!
//! A write creates the marker, writes new files under numbers that no journal names yet, renames
//! the new journal into place, does what that journal says is left to do, and removes the marker.
//! Whoever finds the marker repeats the last two steps for the journal that is in place.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uaix_core::store::{
    Commit, Incarnation, PackageKey, PackageSummary, StoreError, StoreResult, Version,
};
use uaix_core::{Binding, Folder, PackageId, ProjectId, Sequence};

use crate::checkout::{Checkout, Steps, Tracked};
use crate::disk::{Disk, damaged};
use crate::parcel::{FileNumber, Header, Parcels, Value};
use crate::tree::Node;

/// Exists while a write is under way, and after one was cut off.
pub(crate) const MARKER: &str = "busy";
pub(crate) const GITIGNORE: &str = ".gitignore";
pub(crate) const IGNORE_ALL: &[u8] = b"*\n";
const DRAFT: &str = "journal.new";

/// A package as its last commit left it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    project: ProjectId,
    id: PackageId,
    pub(crate) binding: Option<Binding>,
    sequence: Sequence,
    incarnation: u64,
    hidden: bool,
    /// No file from this number on belongs to a commit.
    next_file: FileNumber,
    pub(crate) state: Value,
    /// A [`Tracked`].
    pub(crate) tracked: Value,
    /// The manifest, which is kept so that a sealed edit of it can be undone.
    pub(crate) manifest: Option<Value>,
    /// An [`Aftermath`].
    pub(crate) aftermath: Value,
    pub(crate) tree: Node,
}

/// What is left to do after the commit point. All of it is safe to repeat.
#[derive(Debug, Serialize, Deserialize)]
struct Aftermath {
    steps: Steps,
    replaced: Vec<FileNumber>,
}

impl Header for Journal {
    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let own = [&mut self.state, &mut self.tracked, &mut self.aftermath];
        let own = own.into_iter().chain(&mut self.manifest);
        own.chain(self.tree.values())
    }
}

impl Journal {
    /// The journal of the package that `commit` creates, with nothing in it.
    pub(crate) fn new(commit: &Commit) -> StoreResult<Self> {
        Ok(Self {
            project: commit.package.project.clone(),
            id: commit.package.package,
            binding: commit.binding.clone(),
            sequence: Sequence::default(),
            incarnation: 0,
            hidden: true,
            next_file: FileNumber::FIRST,
            state: Vec::new().into(),
            tracked: Value::encode(&Tracked::default())?,
            manifest: None,
            aftermath: Vec::new().into(),
            tree: Node::default(),
        })
    }

    pub(crate) fn advance(&mut self, commit: &Commit) {
        self.sequence = commit.version.sequence;
        self.incarnation = commit.version.incarnation.get();
        self.hidden = commit.hidden;
        self.state = commit.state.clone().into();
    }

    pub(crate) fn key(&self) -> PackageKey {
        PackageKey {
            project: self.project.clone(),
            package: self.id,
        }
    }

    pub(crate) fn version(&self) -> Version {
        Version {
            sequence: self.sequence,
            incarnation: Incarnation::new(self.incarnation),
        }
    }

    pub(crate) fn summary(&self) -> PackageSummary {
        PackageSummary::new(self.id, self.binding.clone(), self.version(), self.hidden)
    }

    pub(crate) fn has_checkout(&self) -> bool {
        self.binding.is_some() && !self.hidden
    }
}

/// The folder of one package. To change it takes the package's exclusive lock.
pub(crate) struct Home<'a> {
    pub(crate) checkout: Checkout<'a>,
    pub(crate) parcels: Parcels<'a>,
}

impl<'a> Home<'a> {
    pub(crate) fn new(disk: &'a Disk, folder: PathBuf) -> Self {
        Self {
            parcels: Parcels::new(disk, folder.join(Folder::STORE_STATE)),
            checkout: Checkout { disk, folder },
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.checkout.folder
    }

    /// The folders from the project's down to the hidden one.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        let own = [self.folder(), &self.parcels.folder];
        self.folder().parent().into_iter().chain(own)
    }

    /// Whether the hidden folder exists, with no link on the way to it.
    fn exists(&self) -> StoreResult<bool> {
        for folder in self.folders() {
            if !self.parcels.disk.has_folder(folder)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn journal(&mut self) -> StoreResult<Option<Journal>> {
        if !self.exists()? {
            return Ok(None);
        }
        let header = self.parcels.header::<Journal>(FileNumber::JOURNAL)?;
        Ok(header.map(|(journal, _)| {
            self.parcels.next = journal.next_file;
            journal
        }))
    }

    /// The journal, where it takes the lock on the folder's name to know that none is on its way.
    pub(crate) fn occupant(&mut self) -> StoreResult<Option<Journal>> {
        let journal = self.journal()?;
        if journal.is_none() && self.exists()? && !self.is_unfinished()? {
            let names = self.parcels.disk.list(&self.parcels.folder)?;
            if !names.is_empty() {
                let journal = self.parcels.path(FileNumber::JOURNAL);
                return Err(damaged(&journal, "it is missing"));
            }
        }
        Ok(journal)
    }

    pub(crate) fn is_unfinished(&self) -> StoreResult<bool> {
        self.parcels.disk.exists(&self.own(MARKER))
    }

    /// The steps that a write which was cut off has still to take in the checkout.
    pub(crate) fn pending_steps(&mut self, journal: &Journal) -> StoreResult<Steps> {
        if !self.is_unfinished()? {
            return Ok(Steps::default());
        }
        let aftermath: Aftermath = self.parcels.decode(&journal.aftermath)?;
        aftermath.steps.pending(&self.parcels)
    }

    fn own(&self, name: &str) -> PathBuf {
        self.parcels.folder.join(name)
    }

    /// Creates the hidden folder, for a first commit.
    pub(crate) fn create(&self) -> StoreResult<()> {
        let disk = self.parcels.disk;
        self.folders().try_for_each(|at| disk.create_folder(at))?;
        self.begin()?;
        disk.create(&self.own(GITIGNORE), IGNORE_ALL)
    }

    /// Must come before any file is written.
    pub(crate) fn begin(&self) -> StoreResult<()> {
        self.parcels.disk.create_empty(&self.own(MARKER)).map(drop)
    }

    /// Makes `journal` the package's, and brings the checkout in line with it.
    pub(crate) fn publish(&mut self, journal: &mut Journal, steps: Steps) -> StoreResult<()> {
        let (disk, draft) = (self.parcels.disk, self.own(DRAFT));
        let replaced = std::mem::take(&mut self.parcels.replaced);
        let aftermath = Aftermath { steps, replaced };
        let names_new_nodes = (journal.tree.children.iter()).any(|c| c.file >= journal.next_file);
        journal.aftermath = Value::encode(&aftermath)?;
        journal.next_file = self.parcels.next;
        let (bytes, _) = self.parcels.pack(FileNumber::JOURNAL, journal)?;
        self.parcels.write(draft.clone(), &bytes, None)?;
        self.parcels.flush()?;
        if names_new_nodes {
            disk.sync_folder(&self.parcels.folder)?;
        }
        self.parcels.close();
        disk.rename(&draft, &self.parcels.path(FileNumber::JOURNAL))
            .and_then(|()| self.finish(&aftermath))
            .map_err(StoreError::maybe_applied)
    }

    fn finish(&self, aftermath: &Aftermath) -> StoreResult<()> {
        let disk = self.parcels.disk;
        disk.sync_folder(&self.parcels.folder)?;
        aftermath.steps.take(&self.checkout, &self.parcels)?;
        for &file in &aftermath.replaced {
            disk.remove(&self.parcels.path(file))?;
        }
        disk.remove(&self.own(MARKER))
    }

    /// Undoes a write that was cut off before its commit point, or completes one cut off after it.
    pub(crate) fn recover(&mut self, journal: &Journal) -> StoreResult<()> {
        self.parcels.disk.remove(&self.own(DRAFT))?;
        self.remove_files_from(journal.next_file)?;
        let aftermath = self.parcels.decode(&journal.aftermath)?;
        self.parcels.close();
        self.finish(&aftermath)
    }

    fn remove_files_from(&self, first: FileNumber) -> StoreResult<()> {
        for name in self.parcels.disk.list(&self.parcels.folder)? {
            if FileNumber::parse(&name).is_some_and(|file| file >= first) {
                self.parcels.disk.remove(&self.own(&name))?;
            }
        }
        Ok(())
    }

    /// Removes the hidden folder, and the package's folder if nothing else is in it.
    pub(crate) fn demolish(&mut self) -> StoreResult<()> {
        self.parcels.close();
        let disk = self.parcels.disk;
        if self.exists()? {
            if !self.is_unfinished()? {
                self.begin()?;
            }
            self.remove_files_from(FileNumber::FIRST)?;
            disk.remove(&self.own(DRAFT))?;
            disk.remove(&self.parcels.path(FileNumber::JOURNAL))?;
            for name in disk.list(&self.parcels.folder)? {
                if name != MARKER {
                    disk.remove(&self.own(&name))?;
                }
            }
            disk.sync_folder(&self.parcels.folder)?;
            disk.remove(&self.own(MARKER))?;
            disk.remove_if_empty(&self.parcels.folder)?;
        }
        disk.remove_if_empty(self.folder()).map(drop)
    }
}
