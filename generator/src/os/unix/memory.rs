//! Memory that two processes share, and how much this process has used.

use std::fs::File;
use std::io;

use memmap2::MmapRaw;
use nix::sys::resource::{UsageWho, getrusage};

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

/// The most memory that this process has used, in bytes.
pub fn peak_memory() -> u64 {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss() as u64 * unit)
}
