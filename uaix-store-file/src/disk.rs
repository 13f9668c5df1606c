//! The file system, without following links. Every write passes here, so that tests can fail each.

use std::error::Error;
use std::fmt::Display;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
#[cfg(windows)]
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use uaix_core::store::file_system::{self, FileLock, patiently};
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};

/// The error for stored data that is not as it was written.
pub(crate) fn damaged(path: &Path, cause: impl Display) -> StoreError {
    let message = format!("{}: {cause}; restore it from a backup", path.display());
    StoreError::new(StoreErrorKind::Corrupt, message)
}

/// Refuses a format other than this release's.
pub(crate) fn check_format(path: &Path, format: u32) -> StoreResult<()> {
    if format > crate::FORMAT {
        let message = format!(
            "{}: it has format {format}, and this release reads format {}; upgrade uaix",
            path.display(),
            crate::FORMAT
        );
        return Err(StoreError::new(StoreErrorKind::NewerFormat, message));
    }
    if format < crate::FORMAT {
        return Err(damaged(path, format_args!("there is no format {format}")));
    }
    Ok(())
}

/// The kinds of operation that a test's hook tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Inspect,
    List,
    Read(usize),
    Lock,
    Create,
    Write,
    Sync,
    Rename,
    Remove,
}

/// Who else may hold a lock at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Shared,
    Exclusive,
}

/// A lock that is held. A reader of a store that nobody has written to may have none.
pub(crate) type Lock = Option<FileLock>;

/// The file system.
#[derive(Clone, Default)]
pub(crate) struct Disk {
    /// The Unix permissions that what is created gives to its group and to others.
    #[cfg(unix)]
    sharing: u32,
    #[cfg(test)]
    pub(crate) hook: Option<crate::tests::Hook>,
}

impl Disk {
    /// Makes what is created as open to other users as `folder` is. Otherwise it is its owner's
    /// alone. A commit replaces files, and must not lock out those whom the store was shared with.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(crate) fn share_like(&mut self, folder: &Path) {
        #[cfg(unix)]
        if let Ok(found) = fs::symlink_metadata(folder) {
            self.sharing = found.permissions().mode() & 0o077;
        }
    }

    fn file_options(&self) -> fs::OpenOptions {
        let mut options = File::options();
        options.read(true);
        #[cfg(unix)]
        options.mode(0o600 | self.sharing & 0o066);
        options
    }

    /// Creates a folder, and any above it that are missing.
    pub(crate) fn create_folders(&self, path: &Path) -> io::Result<()> {
        self.folder_builder(true).create(path)
    }

    fn folder_builder(&self, recursive: bool) -> fs::DirBuilder {
        let mut builder = fs::DirBuilder::new();
        builder.recursive(recursive);
        #[cfg(unix)]
        builder.mode(0o700 | self.sharing);
        builder
    }

    #[cfg_attr(not(test), expect(unused_variables))]
    fn run<T>(
        &self,
        operation: Operation,
        path: &Path,
        work: impl FnOnce() -> io::Result<T>,
    ) -> StoreResult<T> {
        let fail = |cause| StoreError::io(path, cause);
        #[cfg(test)]
        if let Some(hook) = &self.hook {
            return hook.around(operation, path, work).map_err(fail);
        }
        work().map_err(fail)
    }

    fn sync(&self, path: &Path, flush: impl FnOnce() -> io::Result<()>) -> StoreResult<()> {
        // A hook sees each flush, and its thousands of commits need not wait for any.
        #[cfg(test)]
        let flush = || self.hook.as_ref().map_or_else(flush, |_| Ok(()));
        self.run(Operation::Sync, path, flush)
    }

    /// What is at `path` itself, if anything.
    pub(crate) fn inspect(&self, path: &Path) -> StoreResult<Option<Metadata>> {
        self.run(Operation::Inspect, path, || {
            match fs::symlink_metadata(path) {
                // A store from another system may have a head whose name no file can have here.
                Err(error) if cfg!(windows) && error.kind() == ErrorKind::InvalidFilename => {
                    Ok(None)
                }
                found => unless(ErrorKind::NotFound, found),
            }
        })
    }

    pub(crate) fn exists(&self, path: &Path) -> StoreResult<bool> {
        Ok(self.inspect(path)?.is_some())
    }

    /// Whether there is a folder at `path`. Anything else there is damage.
    pub(crate) fn has_folder(&self, path: &Path) -> StoreResult<bool> {
        match self.inspect(path)? {
            Some(found) if !found.is_dir() => Err(damaged(path, "it is a link or no folder")),
            found => Ok(found.is_some()),
        }
    }

    /// Whether there is a plain file at `path`. Anything else there is damage.
    fn has_file(&self, path: &Path) -> StoreResult<bool> {
        match self.inspect(path)? {
            Some(found) if !found.is_file() => Err(damaged(path, "it is a link or no plain file")),
            found => Ok(found.is_some()),
        }
    }

    /// The names in a folder.
    pub(crate) fn list(&self, folder: &Path) -> StoreResult<Vec<String>> {
        self.run(Operation::List, folder, || {
            let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
            fs::read_dir(folder)?.map(|entry| entry.map(name)).collect()
        })
    }

    /// Opens what is expected to be a plain file, and looks its path up only once. `None` says
    /// nothing of what is there.
    pub(crate) fn open_if_plain(&self, path: &Path) -> StoreResult<Option<(File, Metadata)>> {
        self.run(Operation::Inspect, path, || {
            let file = open_without_following(path).ok();
            Ok(file.and_then(|file| {
                let found = file.metadata().ok().filter(Metadata::is_file)?;
                Some((file, found))
            }))
        })
    }

    /// A file of the store's own, with its length.
    pub(crate) fn open(&self, path: &Path) -> StoreResult<Option<(File, u64)>> {
        if let Some((file, found)) = self.open_if_plain(path)? {
            return Ok(Some((file, found.len())));
        }
        if !self.has_file(path)? {
            return Ok(None);
        }
        self.run(Operation::Inspect, path, || {
            let file = unless(ErrorKind::NotFound, patiently(|| File::open(path)))?;
            let measure = |file: File| file.metadata().map(|found| (file, found.len()));
            file.map(measure).transpose()
        })
    }

    pub(crate) fn read_at(
        &self,
        file: &File,
        path: &Path,
        offset: u64,
        length: usize,
    ) -> StoreResult<Vec<u8>> {
        self.run(Operation::Read(length), path, || {
            let mut bytes = vec![0; length];
            read_exact_at(file, &mut bytes, offset)?;
            Ok(bytes)
        })
    }

    /// The start of a plain file that was seen to have `length` bytes: one more, if it has grown.
    /// `file` is that file, if it is open already.
    pub(crate) fn read(
        &self,
        file: Option<File>,
        path: &Path,
        length: usize,
    ) -> StoreResult<Vec<u8>> {
        self.run(Operation::Read(length), path, || {
            let mut file = file.map_or_else(|| patiently(|| File::open(path)), Ok)?;
            let mut bytes = vec![0; length + 1];
            // If there was room for more than came, and that is the length seen, it is all.
            let first = unless(ErrorKind::Interrupted, file.read(&mut bytes))?;
            bytes.truncate(first.unwrap_or(0));
            if first != Some(length) {
                let rest = length + 1 - bytes.len();
                file.take(rest as u64).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        })
    }

    /// [`Self::read`], for what a listing has just shown to be a plain file.
    pub(crate) fn read_listed(&self, path: &Path, length: usize) -> StoreResult<Vec<u8>> {
        let file = self.run(Operation::Inspect, path, || open_without_following(path))?;
        self.read(Some(file), path, length)
    }

    /// A short text file of the store's own.
    pub(crate) fn read_line(&self, path: &Path) -> StoreResult<Option<String>> {
        let Some((file, length)) = self.open(path)? else {
            return Ok(None);
        };
        let bytes = self.read_at(&file, path, 0, length.min(256) as usize)?;
        Ok(Some(String::from_utf8_lossy(&bytes).trim_end().to_owned()))
    }

    /// Waits for the lock at `path`.
    pub(crate) fn lock(&self, path: &Path, access: Access) -> StoreResult<Lock> {
        let exists = self.has_file(path)?;
        let locked = self.run(Operation::Lock, path, || {
            let writes = !exists || access == Access::Exclusive;
            let file = match self.file_options().write(writes).create(writes).open(path) {
                // It may have been marked read-only. Only a network's locks need it to be writable.
                Err(error) if exists && error.kind() == ErrorKind::PermissionDenied => {
                    File::open(path)
                }
                opened => opened,
            }?;
            match access {
                Access::Shared => FileLock::shared(file),
                Access::Exclusive => FileLock::exclusive(file),
            }
        });
        match locked {
            // Nobody has written under a lock that does not exist, and a reader may be unable to.
            Err(error) if !exists && access == Access::Shared && is_unwritable(&error) => Ok(None),
            locked => locked.map(Some),
        }
    }

    /// Creates an empty file.
    pub(crate) fn create_empty(&self, path: &Path) -> StoreResult<File> {
        self.run(Operation::Create, path, || {
            // Windows keeps a removed file's name taken until the last program has closed it.
            patiently(|| self.file_options().write(true).create_new(true).open(path))
        })
    }

    /// Creates a file and flushes it.
    pub(crate) fn create(&self, path: &Path, bytes: &[u8]) -> StoreResult<()> {
        self.flush(path, &self.create_unflushed(path, bytes, None)?)
    }

    pub(crate) fn create_unflushed(
        &self,
        path: &Path,
        bytes: &[u8],
        permissions: Option<Permissions>,
    ) -> StoreResult<File> {
        let mut file = self.create_empty(path)?;
        self.run(Operation::Write, path, || {
            permissions.map_or(Ok(()), |wanted| file.set_permissions(wanted))?;
            file.write_all(bytes)
        })?;
        Ok(file)
    }

    pub(crate) fn flush(&self, path: &Path, file: &File) -> StoreResult<()> {
        self.sync(path, || file.sync_all())
    }

    /// Creates a folder durably, unless it exists.
    pub(crate) fn create_folder(&self, path: &Path) -> StoreResult<()> {
        if self.has_folder(path)? {
            return Ok(());
        }
        self.run(Operation::Create, path, || {
            unless(
                ErrorKind::AlreadyExists,
                self.folder_builder(false).create(path),
            )
        })?;
        path.parent().map_or(Ok(()), |up| self.sync_folder(up))
    }

    pub(crate) fn sync_folder(&self, folder: &Path) -> StoreResult<()> {
        self.sync(folder, || {
            // Only Unix can open a folder to flush its entries.
            if cfg!(unix) {
                File::open(folder)?.sync_all()?;
            }
            Ok(())
        })
    }

    pub(crate) fn rename(&self, from: &Path, to: &Path) -> StoreResult<()> {
        self.run(Operation::Rename, to, || file_system::rename(from, to))
    }

    /// Removes a file, if it exists.
    pub(crate) fn remove(&self, path: &Path) -> StoreResult<()> {
        self.run(Operation::Remove, path, || {
            unless(ErrorKind::NotFound, file_system::remove_file(path)).map(drop)
        })
    }

    /// Removes a folder if it is empty, and says whether it is gone.
    pub(crate) fn remove_if_empty(&self, folder: &Path) -> StoreResult<bool> {
        self.run(
            Operation::Remove,
            folder,
            || match file_system::remove_empty_folder(folder) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
                Err(error) if file_system::is_in_use(&error) => Ok(false),
                removed => unless(ErrorKind::NotFound, removed).map(|_| true),
            },
        )
    }

    /// Fails if there is a file at `path` that another program keeps from being replaced or removed.
    #[cfg(windows)]
    pub(crate) fn check_released(&self, path: &Path) -> StoreResult<()> {
        const DELETE: u32 = 0x0001_0000;
        if !self.inspect(path)?.is_some_and(|found| found.is_file()) {
            return Ok(());
        }
        self.run(Operation::Inspect, path, || {
            let opened = patiently(|| File::options().access_mode(DELETE).open(path));
            unless(ErrorKind::NotFound, opened).map(drop)
        })
    }
}

/// Whether the error is one that a medium which can still be read gives to a write.
pub(crate) fn is_unwritable(error: &StoreError) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref());
    matches!(error.kind(), StoreErrorKind::Denied | StoreErrorKind::Full)
        || cause.is_some_and(file_system::is_in_use)
}

#[cfg(unix)]
fn open_without_following(path: &Path) -> io::Result<File> {
    // Opening a pipe would wait for its other end.
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY;
    File::options().read(true).custom_flags(flags).open(path)
}

#[cfg(windows)]
fn open_without_following(path: &Path) -> io::Result<File> {
    const OPEN_REPARSE_POINT: u32 = 0x0020_0000;
    const REPARSE_POINT: u32 = 0x400;
    let mut options = File::options();
    let file = options
        .read(true)
        .custom_flags(OPEN_REPARSE_POINT)
        .open(path)?;
    // It need not be a link. A compressed or deduplicated file is one too, and must be followed.
    match file.metadata()?.file_attributes() & REPARSE_POINT {
        0 => Ok(file),
        _ => Err(ErrorKind::Unsupported.into()),
    }
}

#[cfg(not(any(unix, windows)))]
fn open_without_following(_: &Path) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

fn unless<T>(expected: ErrorKind, result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == expected => Ok(None),
        result => result.map(Some),
    }
}
