//! Inflates a ZIP's small entries with one decoder, since making one costs as much as using it.

use std::io::Read;

use flate2::{Crc, Decompress, FlushDecompress, Status};
use zip::CompressionMethod;
use zip::read::ZipFile;

/// The most that an entry may claim to hold, packed or not.
const SMALL: u64 = 64 << 10;
/// The decoder's quick loop runs only while the longest match would fit.
const SLACK: usize = 320;

pub(super) struct Inflater {
    decoder: Decompress,
    packed: Vec<u8>,
}

impl Inflater {
    pub(super) fn new() -> Self {
        Self {
            decoder: Decompress::new(false),
            packed: Vec::new(),
        }
    }

    /// The bytes of a raw entry, if it is small and deflated, and is just what its header claims.
    pub(super) fn inflate(&mut self, mut raw: ZipFile<'_, impl Read>) -> Option<Vec<u8>> {
        let (size, packed_size) = (raw.size(), raw.compressed_size());
        if raw.compression() != CompressionMethod::Deflated || size.max(packed_size) > SMALL {
            return None;
        }
        self.packed.resize(packed_size as usize, 0);
        raw.read_exact(&mut self.packed).ok()?;
        self.decoder.reset(false);
        let mut bytes = Vec::with_capacity(size as usize + SLACK);
        let status =
            (self.decoder).decompress_vec(&self.packed, &mut bytes, FlushDecompress::Finish);
        let mut crc = Crc::new();
        crc.update(&bytes);
        let found = (status.ok()?, bytes.len() as u64, crc.sum());
        (found == (Status::StreamEnd, size, raw.crc32())).then_some(bytes)
    }
}
