//! The hidden folder at the store's root: its format, its locks, and where each package is.
//!
//! A pointer, named after a package's id, holds the name of the package's folder. It is
//! *provisional* while the package is being created or erased: then the journal decides whether
//! the package exists. Behind any other pointer, a missing journal is damage.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use uaix_core::store::{PackageKey, StoreError, StoreErrorKind, StoreResult};
use uaix_core::{Digest, Folder, PackageId, ProjectId};

use crate::disk::{Access, Disk, Lock, check_format, damaged};
use crate::journal::{GITIGNORE, Home, IGNORE_ALL};
use crate::names;

const FORMAT_FILE: &str = "format";
const FORMAT_NAME: &str = "uaix-file-store ";
const LOCKS: &str = "locks";
const POINTERS: &str = "packages";
const PROVISIONAL: &str = "provisional";

/// Where a package is, or may be.
pub(crate) struct Pointer {
    pub(crate) name: String,
    pub(crate) is_provisional: bool,
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) disk: Disk,
    pub(crate) root: PathBuf,
    folder: PathBuf,
}

impl Catalog {
    pub(crate) fn new(mut disk: Disk, root: &Path) -> StoreResult<Self> {
        let root = std::path::absolute(root).map_err(|cause| StoreError::io(root, cause))?;
        let folder = root.join(Folder::STORE_STATE);
        disk.share_like(&folder);
        Ok(Self { disk, root, folder })
    }

    /// Whether there is a store here. One that this release cannot use is an error.
    pub(crate) fn exists(&self) -> StoreResult<bool> {
        if !self.disk.has_folder(&self.folder)? {
            return Ok(false);
        }
        let path = self.folder.join(FORMAT_FILE);
        let Some(line) = self.disk.read_line(&path)? else {
            return Ok(false);
        };
        let format = line
            .lines()
            .next()
            .and_then(|l| l.strip_prefix(FORMAT_NAME));
        let format = format.and_then(|number| number.parse().ok());
        let format = format.ok_or_else(|| self.damaged(&path, "it names no format"))?;
        check_format(&path, format)?;
        for name in [LOCKS, POINTERS] {
            let folder = self.folder.join(name);
            if !self.disk.has_folder(&folder)? {
                return Err(self.damaged(&folder, "it is missing"));
            }
        }
        Ok(true)
    }

    /// Creates the store, with pointers to the packages that are already under its root.
    pub(crate) fn create(&self) -> StoreResult<()> {
        let (disk, root) = (&self.disk, &self.root);
        let is_package = disk.exists(&self.folder.join("journal"))?;
        if is_package {
            let message = format!(
                "{}: it is one package of a file store; open the folder two levels up",
                root.display()
            );
            return Err(StoreError::new(StoreErrorKind::NoStore, message));
        }
        let absent: Vec<_> = root.ancestors().take_while(|at| !at.exists()).collect();
        disk.create_folders(root)
            .map_err(|cause| StoreError::io(root, cause))?;
        for parent in absent.iter().filter_map(|created| created.parent()) {
            disk.sync_folder(parent)?;
        }
        disk.create_folder(&self.folder)?;
        disk.create_folder(&self.folder.join(LOCKS))?;
        disk.create_folder(&self.folder.join(POINTERS))?;
        let _lock = disk.lock(&self.folder.join(LOCKS).join("store"), Access::Exclusive)?;
        if self.exists()? {
            return Ok(());
        }
        self.overwrite(&self.folder.join(GITIGNORE), IGNORE_ALL)?;
        for project in self.subfolders(root)? {
            for folder in self.subfolders(&project)? {
                self.enlist(folder)?;
            }
        }
        let draft = self.folder.join("format.new");
        let line = format!("{FORMAT_NAME}{}\n", crate::FORMAT);
        self.overwrite(&draft, line.as_bytes())?;
        disk.rename(&draft, &self.folder.join(FORMAT_FILE))?;
        disk.sync_folder(&self.folder)
    }

    fn subfolders(&self, parent: &Path) -> StoreResult<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for name in self.disk.list(parent)? {
            let path = parent.join(&name);
            let is_folder = |found: fs::Metadata| found.is_dir();
            if names::is_well_formed(&name) && self.disk.inspect(&path)?.is_some_and(is_folder) {
                folders.push(path);
            }
        }
        Ok(folders)
    }

    /// Points to the package in `folder`, if there is one and that is its place.
    fn enlist(&self, folder: PathBuf) -> StoreResult<()> {
        let mut home = Home::new(&self.disk, folder);
        if let Some(journal) = home.journal()? {
            let key = journal.key();
            let name = names::of_package(key.package, journal.binding.as_ref());
            if self.home(&key.project, &name).folder() == home.folder() {
                self.propose(&key, &name)?;
                self.confirm(&key)?;
            }
        }
        Ok(())
    }

    fn overwrite(&self, path: &Path, bytes: &[u8]) -> StoreResult<()> {
        self.disk.remove(path)?;
        self.disk.create(path, bytes)
    }

    fn damaged(&self, path: &Path, cause: &str) -> StoreError {
        let message = format!(
            "{}: {cause}; while nothing uses the store, delete {}; creating the store again \
             finds its packages",
            path.display(),
            self.folder.display()
        );
        StoreError::new(StoreErrorKind::Corrupt, message)
    }

    pub(crate) fn home(&self, project: &ProjectId, name: &str) -> Home<'_> {
        let folder = self.root.join(names::of_project(project)).join(name);
        Home::new(&self.disk, folder)
    }

    /// Guards a package's pointer and folder. Packages share 256 lock files, which are never
    /// removed, so that no process can hold a lock that another no longer finds.
    pub(crate) fn lock_package(&self, key: &PackageKey, access: Access) -> StoreResult<Lock> {
        let text = [key.project.as_str().as_bytes(), key.package.as_bytes()].concat();
        self.lock("id", &text, access)
    }

    /// Guards a folder while a package moves in or out. It is taken after the package's lock.
    pub(crate) fn lock_name(&self, name: &str, access: Access) -> StoreResult<Lock> {
        self.lock("name", name.as_bytes(), access)
    }

    fn lock(&self, kind: &str, text: &[u8], access: Access) -> StoreResult<Lock> {
        let name = format!("{kind}-{:02x}", Digest::of(text).as_bytes()[0]);
        self.disk.lock(&self.folder.join(LOCKS).join(name), access)
    }

    fn pointers(&self, project: &ProjectId) -> PathBuf {
        self.folder.join(POINTERS).join(names::of_project(project))
    }

    /// The paths of a package's pointer: confirmed, and provisional.
    fn pointer_paths(&self, key: &PackageKey) -> (PathBuf, PathBuf) {
        let path = self.pointers(&key.project).join(key.package.to_string());
        let provisional = path.with_extension(PROVISIONAL);
        (path, provisional)
    }

    /// Whether the project has pointers. A store that has gone away does not pass for an empty one.
    fn has_project(&self, project: &ProjectId) -> StoreResult<bool> {
        let found = self.disk.has_folder(&self.pointers(project))?;
        let all = self.folder.join(POINTERS);
        if !found && !self.disk.has_folder(&all)? {
            return Err(damaged(&all, "it is missing"));
        }
        Ok(found)
    }

    pub(crate) fn pointer(&self, key: &PackageKey) -> StoreResult<Option<Pointer>> {
        if !self.has_project(&key.project)? {
            return Ok(None);
        }
        let (path, provisional) = self.pointer_paths(key);
        if let Some(name) = self.disk.read_line(&path)? {
            if !names::is_well_formed(&name) {
                return Err(self.damaged(&path, "it names no folder"));
            }
            return Ok(Some(Pointer {
                name,
                is_provisional: false,
            }));
        }
        // One that is half written comes before any folder.
        let name = self.disk.read_line(&provisional)?;
        let name = name.filter(|name| names::is_well_formed(name));
        Ok(name.map(|name| Pointer {
            name,
            is_provisional: true,
        }))
    }

    /// The error for a confirmed pointer whose package is not in `folder`.
    pub(crate) fn dangling(&self, key: &PackageKey, folder: &Path) -> StoreError {
        let message = format!(
            "{}: package {} is no longer here; put its folder back with the hidden {}, or give \
             the package up by deleting {}",
            folder.display(),
            key.package,
            Folder::STORE_STATE,
            self.pointer_paths(key).0.display()
        );
        StoreError::new(StoreErrorKind::Corrupt, message)
    }

    /// The error for a package in `folder` that no pointer leads to.
    pub(crate) fn unlisted(&self, folder: &Path) -> StoreError {
        self.damaged(folder, "the store's catalog does not list this package")
    }

    /// The ids that have a pointer, in order.
    pub(crate) fn ids(&self, project: &ProjectId) -> StoreResult<BTreeSet<PackageId>> {
        if !self.has_project(project)? {
            return Ok(BTreeSet::new());
        }
        let names = self.disk.list(&self.pointers(project))?;
        let id = |name: &String| name.split('.').next()?.parse().ok();
        Ok(names.iter().filter_map(id).collect())
    }

    /// The projects that have a package. A folder's name is a hash, so one journal in each is read.
    pub(crate) fn projects(&self) -> StoreResult<BTreeSet<ProjectId>> {
        let (all, mut projects) = (self.folder.join(POINTERS), BTreeSet::new());
        for project in self.disk.list(&all)? {
            if names::is_well_formed(&project) {
                projects.extend(self.project_in(&project)?);
            }
        }
        Ok(projects)
    }

    /// The id of the project whose folder has this name, if it has a package.
    fn project_in(&self, project: &str) -> StoreResult<Option<ProjectId>> {
        let pointers = self.folder.join(POINTERS).join(project);
        let mut failure = None;
        for pointer in self.disk.list(&pointers)? {
            let path = pointers.join(&pointer);
            let name = self.disk.read_line(&path)?;
            let Some(name) = name.filter(|name| names::is_well_formed(name)) else {
                continue;
            };
            // A journal is replaced in one step and never changes its project, so no lock is needed.
            match Home::new(&self.disk, self.root.join(project).join(name)).journal() {
                Ok(Some(journal)) if names::of_project(&journal.key().project) == project => {
                    return Ok(Some(journal.key().project));
                }
                // The package is on its way in or out.
                _ if pointer.ends_with(PROVISIONAL) || !self.disk.exists(&path)? => {}
                Ok(_) => failure = Some(self.damaged(&path, "its package is no longer there")),
                Err(error) => failure = Some(error),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// Writes a provisional pointer, durably.
    pub(crate) fn propose(&self, key: &PackageKey, name: &str) -> StoreResult<()> {
        let folder = self.pointers(&key.project);
        self.disk.create_folder(&folder)?;
        self.overwrite(&self.pointer_paths(key).1, format!("{name}\n").as_bytes())?;
        self.disk.sync_folder(&folder)
    }

    pub(crate) fn confirm(&self, key: &PackageKey) -> StoreResult<()> {
        let (path, provisional) = self.pointer_paths(key);
        self.disk.rename(&provisional, &path)
    }

    /// Makes a confirmed pointer provisional again, durably.
    pub(crate) fn retract(&self, key: &PackageKey) -> StoreResult<()> {
        let (path, provisional) = self.pointer_paths(key);
        self.disk.rename(&path, &provisional)?;
        self.disk.sync_folder(&self.pointers(&key.project))
    }

    /// Removes a provisional pointer.
    pub(crate) fn forget(&self, key: &PackageKey) -> StoreResult<()> {
        self.disk.remove(&self.pointer_paths(key).1)
    }
}
