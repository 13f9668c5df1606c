//! The one kind of data file: values, then a header that points at them, each with a checksum.
//!
//! A parcel never changes once written, and a value is read without reading its neighbours.

use std::fs::{File, Permissions};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uaix_core::Content;
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};

use crate::disk::{Disk, check_format, damaged};

const MAGIC: &[u8; 8] = b"UAIXFILE";
/// The magic, the format, the header's offset and the header's checksum.
const PREFIX: usize = 8 + 4 + 8 + 4;
/// Reads are widened to multiples of this, so that neighbouring values take one.
const BLOCK: u64 = 8 << 10;
/// The most files that are kept open until they are flushed.
const UNFLUSHED: usize = 8;

/// Names a file of a package's hidden folder. Numbers rise and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FileNumber(u64);

impl FileNumber {
    /// The journal, which is the one file that is replaced.
    pub(crate) const JOURNAL: Self = Self(0);
    pub(crate) const FIRST: Self = Self(1);

    pub(crate) fn parse(name: &str) -> Option<Self> {
        match name {
            "journal" => Some(Self::JOURNAL),
            name => name.parse().ok().map(Self).filter(|n| n.name() == name),
        }
    }

    fn name(self) -> String {
        match self {
            Self::JOURNAL => "journal".to_owned(),
            Self(number) => number.to_string(),
        }
    }
}

/// Bytes that are in a parcel, or are about to be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Value {
    Stored {
        file: FileNumber,
        offset: u64,
        length: usize,
        checksum: u32,
    },
    #[serde(skip)]
    Fresh(Content),
}

impl Value {
    pub(crate) fn encode(value: &impl Serialize) -> StoreResult<Self> {
        encode(value).map(Self::from)
    }

    pub(crate) fn length(&self) -> usize {
        match self {
            Self::Stored { length, .. } => *length,
            Self::Fresh(bytes) => bytes.len(),
        }
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Fresh(bytes.into())
    }
}

/// The header of a parcel.
pub(crate) trait Header: Serialize + DeserializeOwned {
    /// The values that the parcel holds.
    fn values(&mut self) -> impl Iterator<Item = &mut Value>;
}

/// The numbered files of one package, for as long as its lock is held.
pub(crate) struct Parcels<'a> {
    pub(crate) disk: &'a Disk,
    pub(crate) folder: PathBuf,
    /// The number of the next file to be written.
    pub(crate) next: FileNumber,
    /// The files that the commit in the making no longer needs.
    pub(crate) replaced: Vec<FileNumber>,
    last: Option<Reader>,
    unflushed: Vec<(PathBuf, File)>,
}

impl<'a> Parcels<'a> {
    pub(crate) fn new(disk: &'a Disk, folder: PathBuf) -> Self {
        Self {
            disk,
            folder,
            next: FileNumber::FIRST,
            replaced: Vec::new(),
            last: None,
            unflushed: Vec::new(),
        }
    }

    pub(crate) fn path(&self, file: FileNumber) -> PathBuf {
        self.folder.join(file.name())
    }

    pub(crate) fn allocate(&mut self) -> FileNumber {
        let file = self.next;
        self.next = FileNumber(file.0.saturating_add(1));
        file
    }

    /// Writes a new file, which is durable after the next [`Self::flush`]. A file system takes far
    /// less time to flush several that were all written first.
    pub(crate) fn write(
        &mut self,
        path: PathBuf,
        bytes: &[u8],
        permissions: Option<Permissions>,
    ) -> StoreResult<()> {
        if self.unflushed.len() == UNFLUSHED {
            self.flush()?;
        }
        let file = self.disk.create_unflushed(&path, bytes, permissions)?;
        self.unflushed.push((path, file));
        Ok(())
    }

    /// Flushes and closes the files that have been written.
    pub(crate) fn flush(&mut self) -> StoreResult<()> {
        (self.unflushed.drain(..)).try_for_each(|(path, file)| self.disk.flush(&path, &file))
    }

    /// Must come before a parcel is replaced or removed, which Windows may refuse while it is open.
    pub(crate) fn close(&mut self) {
        self.last = None;
    }

    /// The header of a parcel with its checksum, or `None` if there is no such file.
    pub(crate) fn header<H: Header>(&mut self, file: FileNumber) -> StoreResult<Option<(H, u32)>> {
        self.last = Reader::open(self.disk, file, self.path(file))?;
        let disk = self.disk;
        self.last.as_mut().map(|last| last.header(disk)).transpose()
    }

    pub(crate) fn read(&mut self, value: &Value) -> StoreResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(value, &mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn decode<T: DeserializeOwned>(&mut self, value: &Value) -> StoreResult<T> {
        decode(&self.read(value)?, &self.folder)
    }

    /// The bytes of the parcel `file`, and its header's checksum. `header` is made to point into it.
    pub(crate) fn pack(
        &mut self,
        file: FileNumber,
        header: &mut impl Header,
    ) -> StoreResult<(Vec<u8>, u32)> {
        let mut bytes = vec![0; PREFIX];
        for value in header.values() {
            let start = bytes.len();
            self.append(value, &mut bytes)?;
            *value = Value::Stored {
                file,
                offset: start as u64,
                length: bytes.len() - start,
                checksum: crc32fast::hash(&bytes[start..]),
            };
        }
        // The file that was read last may be about to be replaced.
        self.last = None;
        let header = encode(header)?;
        let checksum = crc32fast::hash(&header);
        let prefix = [
            &MAGIC[..],
            &crate::FORMAT.to_le_bytes(),
            &(bytes.len() as u64).to_le_bytes(),
            &checksum.to_le_bytes(),
        ];
        bytes[..PREFIX].copy_from_slice(&prefix.concat());
        bytes.extend_from_slice(&header);
        Ok((bytes, checksum))
    }

    fn append(&mut self, value: &Value, to: &mut Vec<u8>) -> StoreResult<()> {
        let disk = self.disk;
        to.extend_from_slice(match value {
            Value::Fresh(bytes) => bytes,
            &Value::Stored {
                file,
                offset,
                length,
                checksum,
            } => self.reader(file)?.checked(disk, offset, length, checksum)?,
        });
        Ok(())
    }

    fn reader(&mut self, file: FileNumber) -> StoreResult<&mut Reader> {
        let reader = match self.last.take() {
            Some(last) if last.number == file => Some(last),
            _ => Reader::open(self.disk, file, self.path(file))?,
        };
        let reader = reader.ok_or_else(|| damaged(&self.path(file), "it is missing"))?;
        Ok(self.last.insert(reader))
    }
}

/// An open parcel, with the part of it that was read last.
struct Reader {
    number: FileNumber,
    path: PathBuf,
    file: File,
    length: u64,
    window_start: u64,
    window: Vec<u8>,
}

impl Reader {
    fn open(disk: &Disk, number: FileNumber, path: PathBuf) -> StoreResult<Option<Self>> {
        Ok(disk.open(&path)?.map(|(file, length)| Self {
            number,
            path,
            file,
            length,
            window_start: 0,
            window: Vec::new(),
        }))
    }

    fn header<H: Header>(&mut self, disk: &Disk) -> StoreResult<(H, u32)> {
        let path = self.path.clone();
        let prefix = self.bytes(disk, 0, PREFIX)?;
        let fields = prefix.strip_prefix(MAGIC).and_then(|rest| {
            let (format, rest) = rest.split_first_chunk()?;
            let (offset, checksum) = rest.split_first_chunk()?;
            Some((*format, *offset, *checksum.first_chunk()?))
        });
        let (format, offset, checksum) =
            fields.ok_or_else(|| damaged(&path, "it is no file of a store"))?;
        check_format(&path, u32::from_le_bytes(format))?;
        let (offset, checksum) = (u64::from_le_bytes(offset), u32::from_le_bytes(checksum));
        let length = self.length.saturating_sub(offset) as usize;
        let header = decode(self.checked(disk, offset, length, checksum)?, &path)?;
        Ok((header, checksum))
    }

    fn checked(
        &mut self,
        disk: &Disk,
        offset: u64,
        length: usize,
        checksum: u32,
    ) -> StoreResult<&[u8]> {
        if crc32fast::hash(self.bytes(disk, offset, length)?) != checksum {
            let cause = format_args!("the checksum of the data at byte {offset} is wrong");
            return Err(damaged(&self.path, cause));
        }
        self.bytes(disk, offset, length)
    }

    fn bytes(&mut self, disk: &Disk, offset: u64, length: usize) -> StoreResult<&[u8]> {
        let end = offset.saturating_add(length as u64);
        if end > self.length {
            return Err(damaged(&self.path, "it is cut short"));
        }
        if offset < self.window_start || end > self.window_start + self.window.len() as u64 {
            let start = offset - offset % BLOCK;
            let wide = end.next_multiple_of(BLOCK).min(self.length) - start;
            self.window = disk.read_at(&self.file, &self.path, start, wide as usize)?;
            self.window_start = start;
        }
        Ok(&self.window[(offset - self.window_start) as usize..][..length])
    }
}

fn encode(value: &impl Serialize) -> StoreResult<Vec<u8>> {
    postcard::to_allocvec(value).map_err(|cause| {
        let message = format!("the commit cannot be encoded: {cause}");
        StoreError::new(StoreErrorKind::Unavailable, message)
    })
}

fn decode<T: DeserializeOwned>(bytes: &[u8], place: &Path) -> StoreResult<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| damaged(place, format_args!("it cannot be decoded ({cause})")))
}
