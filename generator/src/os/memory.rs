//! Memory that two processes share.

use std::fs::File;
use std::io;

use memmap2::MmapRaw;

/// A file in memory. Every process that maps the file sees the writes of the others.
pub struct Mapping(MmapRaw);

impl Mapping {
    /// Maps a whole file, which has to have exactly `len` bytes.
    pub fn new(file: &File, len: usize) -> io::Result<Self> {
        let map = MmapRaw::map_raw(file)?;
        if map.len() == len { Ok(Self(map)) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    /// The first byte, which is aligned to a page.
    #[inline]
    pub fn start(&self) -> *const u8 {
        self.0.as_ptr()
    }
}
