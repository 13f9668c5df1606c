//! Writes a ZIP whose bytes depend on nothing but its files.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::record::path;
use crate::{Error, Package, Result};

const BLOCK_BYTES: usize = 32 << 10;

/// Writes a ZIP whose bytes depend only on what is put in it.
pub(crate) struct ArchiveWriter<'n, W: Write + Seek> {
    zip: ZipWriter<Fused<W>>,
    name: &'n Path,
    /// The last block of the history.
    rest: Vec<u8>,
}

impl<'n, W: Write + Seek> ArchiveWriter<'n, W> {
    pub(crate) fn new(to: W, name: &'n Path) -> Self {
        let zip = ZipWriter::new(Fused {
            to,
            position: 0,
            failed: false,
        });
        Self {
            zip,
            name,
            rest: Vec::new(),
        }
    }

    fn start(&mut self, file: &str, may_be_huge: bool) -> Result<()> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(6))
            .last_modified_time(DateTime::DEFAULT)
            .system(zip::System::Unix)
            .unix_permissions(0o644)
            .large_file(may_be_huge);
        self.zip
            .start_file(file, options)
            .map_err(|error| failure(self.name, error))
    }

    /// Starts the history, which comes first because the manifest holds its hash.
    pub(crate) fn start_history(&mut self) -> Result<impl Write + '_> {
        self.start(path::HISTORY, true)?;
        Ok(Blocks {
            to: &mut self.zip,
            block: &mut self.rest,
        })
    }

    pub(crate) fn add(&mut self, file: &str, bytes: &[u8]) -> Result<()> {
        self.start(file, false)?;
        self.zip.write_all(bytes).map_err(Error::io(self.name))
    }

    /// Adds the package's files, and closes the archive.
    pub(crate) fn finish(mut self, package: &Package) -> Result<()> {
        if !self.rest.is_empty() {
            self.zip
                .write_all(&self.rest)
                .map_err(Error::io(self.name))?;
        }
        for (file, bytes) in package.to_files() {
            crate::limits::check_file_size(bytes.len() as u64).map_err(|p| p.in_file(file))?;
            self.add(file, &bytes)?;
        }
        self.close()
    }

    pub(crate) fn close(self) -> Result<()> {
        let mut to = self
            .zip
            .finish()
            .map_err(|error| failure(self.name, error))?;
        to.flush().map_err(Error::io(self.name))
    }
}

fn failure(name: &Path, error: ZipError) -> Error {
    Error::io(name)(match error {
        ZipError::Io(cause) => cause,
        other => io::Error::other(other),
    })
}

/// Passes bytes on in blocks of one size, since what Deflate gives depends on how its input is cut.
struct Blocks<'a, W> {
    to: &'a mut W,
    block: &'a mut Vec<u8>,
}

impl<W: Write> Write for Blocks<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK_BYTES {
            self.to.write_all(self.block)?;
            self.block.clear();
        }
        let room = BLOCK_BYTES - self.block.len();
        self.block.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Discards everything after its first error.
///
/// A dropped `ZipWriter` tries to finish, and prints to standard error if that fails too.
struct Fused<W> {
    to: W,
    /// Kept up after a failure too, since the ZIP writer computes sizes from it.
    position: u64,
    failed: bool,
}

impl<W> Fused<W> {
    /// Does `work`, or once anything has failed, gives `pretended`.
    fn attempt<T>(
        &mut self,
        pretended: T,
        work: impl FnOnce(&mut W) -> io::Result<T>,
    ) -> io::Result<T> {
        if self.failed {
            return Ok(pretended);
        }
        work(&mut self.to).inspect_err(|e| self.failed = e.kind() != io::ErrorKind::Interrupted)
    }
}

impl<W: Write> Write for Fused<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.attempt(bytes.len(), |to| match to.write(bytes) {
            Ok(0) if !bytes.is_empty() => Err(io::ErrorKind::StorageFull.into()),
            outcome => outcome,
        })?;
        self.position += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt((), W::flush)
    }
}

impl<W: Seek> Seek for Fused<W> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let pretended = match place {
            SeekFrom::Start(offset) => offset,
            _ => self.position,
        };
        self.position = self.attempt(pretended, |to| to.seek(place))?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AdoptOptions;

    #[test]
    fn a_disk_that_fills_at_any_byte_gives_an_error_and_no_panic() {
        let files = [(".uai/a.uai", "Words."), ("AGENTS.md", "More.")];
        let package = Package::from_files(files, &AdoptOptions::new()).unwrap();
        for room in 0..package.to_bytes().unwrap().len() {
            let disk = io::Cursor::new(vec![0; room].into_boxed_slice());
            let outcome = ArchiveWriter::new(disk, Path::new("a.uaix")).finish(&package);
            assert_eq!(outcome.unwrap_err().code(), "io");
        }
    }
}
