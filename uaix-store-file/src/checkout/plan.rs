//! Decides what a commit does to the checkout, and refuses it if that would undo a hand edit.

use std::collections::{BTreeMap, HashMap};
use std::fs::Permissions;

use uaix_core::store::file_system::fold_name;
use uaix_core::store::{Commit, StoreError, StoreResult};
use uaix_core::{Digest, LogicalPath};

use super::steps::{Placement, Steps};
use super::{Checkout, FilePath, Found, Head, Tracked};
use crate::disk::damaged;
use crate::journal::Journal;
use crate::parcel::{Parcels, Value};
use crate::tree::key;

/// The changes that a commit will make to the checkout. Making a plan writes nothing.
#[derive(Default)]
pub(crate) struct Plan {
    removals: BTreeMap<FilePath, Digest>,
    writes: Vec<Write>,
}

struct Write {
    path: FilePath,
    replaces: Vec<Option<Digest>>,
    permissions: Option<Permissions>,
    bytes: Value,
}

/// A file that a commit concerns.
struct Change {
    path: FilePath,
    before: Option<Digest>,
    after: Option<(Digest, Value)>,
    is_manifest: bool,
}

impl Plan {
    /// Plans `commit`, and notes in `journal` what the checkout will hold. The journal must have
    /// advanced to the commit, and have its revisions.
    pub(crate) fn new(
        commit: &Commit,
        journal: &mut Journal,
        checkout: &Checkout<'_>,
        parcels: &mut Parcels<'_>,
    ) -> StoreResult<Self> {
        let mut tracked: Tracked = parcels.decode(&journal.tracked)?;
        let mut plan = Self::default();
        if journal.has_checkout() {
            tracked.withdrawn.clear();
            let mut changes = head_changes(commit, journal, &mut tracked, parcels)?;
            changes.extend(manifest_change(commit, journal, &mut tracked, checkout)?);
            // Removals come first, since they can make room for the rest.
            changes.sort_by_key(|change| change.after.is_some());
            plan.add_all(changes, commit, checkout)?;
        } else {
            plan.withdraw(&mut tracked, checkout)?;
            journal.manifest = None;
        }
        journal.tracked = Value::encode(&tracked)?;
        plan.check_writable(checkout)?;
        Ok(plan)
    }

    /// Writes the new files into the hidden folder, from where a rename publishes each.
    pub(crate) fn stage(self, parcels: &mut Parcels<'_>) -> StoreResult<Steps> {
        let mut steps = Steps::default();
        if !self.removals.is_empty() {
            let token = parcels.allocate();
            parcels.disk.create_empty(&parcels.path(token))?;
            steps.removals = Some((token, self.removals));
        }
        for write in self.writes {
            let (staged, bytes) = (parcels.allocate(), parcels.read(&write.bytes)?);
            parcels.write(parcels.path(staged), &bytes, write.permissions)?;
            steps.placements.push(Placement {
                staged,
                path: write.path,
                replaces: write.replaces,
            });
        }
        Ok(steps)
    }

    /// Takes the whole checkout away. A removal spares a file that was edited.
    fn withdraw(&mut self, tracked: &mut Tracked, checkout: &Checkout<'_>) -> StoreResult<()> {
        tracked.withdrawn.extend(checkout.files(tracked)?);
        let manifest = checkout.own_manifest(tracked)?;
        self.removals.extend(manifest.zip(tracked.manifest.take()));
        let heads = std::mem::take(&mut tracked.heads).into_iter();
        let heads = heads.map(|(path, head)| (FilePath::of_head(&path), head.digest));
        self.removals.extend(heads);
        Ok(())
    }

    fn add_all(
        &mut self,
        changes: Vec<Change>,
        commit: &Commit,
        checkout: &Checkout<'_>,
    ) -> StoreResult<()> {
        let sealed = commit.sealed_edits.iter();
        let sealed: HashMap<_, _> = sealed
            .map(|edit| (&*edit.path, edit.content.as_ref().map(Digest::of)))
            .collect();
        // Where the file system ignores case or Unicode form, removing one spelling removes the other.
        let mut vacated = HashMap::new();
        for change in changes {
            let (seal, path) = (sealed.get(&*change.path.0), change.path);
            let after = change.after.as_ref().map(|(digest, _)| *digest);
            if after == change.before && seal.is_none() {
                continue;
            }
            let found = checkout.look(&path.0)?;
            if let Found::Unfit(cause) = found {
                return Err(checkout.refuse(&path.0, cause, "replace or remove it"));
            }
            let digest = found.digest();
            let is_twin = digest.is_some() && vacated.get(&fold_name(&path.0)) == Some(&digest);
            if !is_twin && digest == after {
                continue;
            }
            if !is_twin && digest != change.before && seal != Some(&digest) {
                if after == change.before {
                    continue;
                }
                let cause = "it was changed by hand, and the write would undo that";
                let cure = "seal the package's folder to take the edit in, or undo it";
                return Err(checkout.refuse(&path.0, cause, cure));
            }
            let Some((_, bytes)) = change.after else {
                vacated.insert(fold_name(&path.0), digest);
                self.removals.extend(digest.map(|digest| (path, digest)));
                continue;
            };
            if change.is_manifest {
                // Signatures of the old manifest would keep the folder from opening.
                let signatures = path.signatures();
                let digest = checkout.look(&signatures.0)?.digest();
                self.removals.extend(digest.map(|d| (signatures, d)));
            }
            self.writes.push(Write {
                permissions: self.make_room(&path, found, checkout)?,
                replaces: [digest]
                    .into_iter()
                    .chain(is_twin.then_some(None))
                    .collect(),
                path,
                bytes,
            });
        }
        Ok(())
    }

    /// Checks that a file can go to `path` after the removals, and gives the permissions to keep.
    fn make_room(
        &self,
        path: &FilePath,
        found: Found,
        checkout: &Checkout<'_>,
    ) -> StoreResult<Option<Permissions>> {
        let in_the_way = match found {
            Found::File { permissions, .. } => return Ok(Some(permissions)),
            Found::Below(file) => vec![file],
            Found::Folder => checkout.walk(&path.0)?.1,
            Found::Nothing | Found::Unfit(_) => Vec::new(),
        };
        let mut in_the_way = in_the_way.into_iter().map(FilePath);
        match in_the_way.find(|file| !self.removals.contains_key(file)) {
            Some(file) => {
                let cause = format_args!("it is in the way of {}", path.0);
                Err(checkout.refuse(&file.0, cause, "move or remove it"))
            }
            None => Ok(None),
        }
    }

    /// Refuses a read-only folder now, which would otherwise fail only after the commit point.
    #[cfg(not(windows))]
    fn check_writable(&self, checkout: &Checkout<'_>) -> StoreResult<()> {
        let paths = self.writes.iter().map(|w| &w.path);
        let paths = paths.chain(self.removals.keys());
        let parent = |path: &'_ FilePath| path.0[..path.0.rfind('/').unwrap_or(0)].to_owned();
        for parent in paths.map(parent).collect::<std::collections::BTreeSet<_>>() {
            let mut nearest = checkout.folder.clone();
            let mut found = checkout.disk.inspect(&nearest)?;
            for segment in parent.split_terminator('/') {
                match checkout.disk.inspect(&nearest.join(segment))? {
                    Some(inner) if inner.is_dir() => found = Some(inner),
                    _ => break,
                }
                nearest.push(segment);
            }
            if found.is_some_and(|folder| folder.permissions().readonly()) {
                let cause = std::io::ErrorKind::PermissionDenied.into();
                return Err(StoreError::io(&nearest, cause));
            }
        }
        Ok(())
    }

    /// Refuses a name that Windows forbids, and a file that another program keeps open. Either would
    /// otherwise fail only after the commit point, and hold up every later write.
    #[cfg(windows)]
    fn check_writable(&self, checkout: &Checkout<'_>) -> StoreResult<()> {
        use uaix_core::PortablePaths;
        use uaix_core::store::StoreErrorKind::Misconfigured;
        let written = self.writes.iter().map(|write| &write.path);
        for head in written.clone().flat_map(|path| LogicalPath::new(&path.0)) {
            PortablePaths::new().add(&head).map_err(|problem| {
                let cure = "rename it in a SQLite store, or on another system";
                StoreError::new(Misconfigured, format!("{head}: {}; {cure}", problem.cause))
            })?;
        }
        let mut paths = written.chain(self.removals.keys());
        paths.try_for_each(|path| checkout.disk.check_released(&checkout.folder.join(&path.0)))
    }
}

/// The heads that move, and those whose sealed edit left the head as it was.
fn head_changes(
    commit: &Commit,
    journal: &Journal,
    tracked: &mut Tracked,
    parcels: &mut Parcels<'_>,
) -> StoreResult<Vec<Change>> {
    let mut numbers = BTreeMap::new();
    for edit in &commit.sealed_edits {
        if let Ok(path) = LogicalPath::new(&edit.path)
            && let Some(head) = tracked.heads.get(&path)
        {
            numbers.insert(path, Some(head.number));
        }
    }
    for change in &commit.heads {
        let file = (change.after.as_ref()).filter(|head| !head.revision.is_tombstone());
        numbers.insert(change.path.clone(), file.map(|head| head.number));
    }
    let keys = numbers.values().flatten().copied().map(key::of_revision);
    let values = journal.tree.get(parcels, &keys.collect::<Vec<_>>())?;
    let (mut values, mut changes) = (values.into_iter(), Vec::new());
    for (path, number) in numbers {
        let mut change = Change {
            path: FilePath::of_head(&path),
            before: tracked.heads.remove(&path).map(|head| head.digest),
            after: None,
            is_manifest: false,
        };
        if let Some(number) = number {
            let Some(value) = values.next().flatten() else {
                let cause = format_args!("revision {number}, the head of {path}, is missing");
                return Err(damaged(&parcels.folder, cause));
            };
            let digest = Digest::of(parcels.read(&value)?);
            let length = value.length() as u64;
            tracked.heads.insert(
                path,
                Head {
                    number,
                    length,
                    digest,
                },
            );
            change.after = Some((digest, value));
        }
        changes.push(change);
    }
    Ok(changes)
}

fn manifest_change(
    commit: &Commit,
    journal: &mut Journal,
    tracked: &mut Tracked,
    checkout: &Checkout<'_>,
) -> StoreResult<Option<Change>> {
    let before = tracked.manifest;
    if let Some(manifest) = commit.manifest() {
        tracked.manifest = Some(Digest::of(&manifest));
        journal.manifest = Some(manifest.into());
    } else if commit.sealed_edits.is_empty() {
        return Ok(None);
    }
    let Some(after) = tracked.manifest.zip(journal.manifest.clone()) else {
        return Ok(None);
    };
    Ok(Some(Change {
        path: checkout.manifest_path()?,
        before,
        after: Some(after),
        is_manifest: true,
    }))
}
