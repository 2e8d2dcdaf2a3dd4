//! The memory that a worker shares with its supervisor, which can still read it after a crash.

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use sbst::abi::{OperandKind, TraceBuffer};
use sbst::screen;
use sbst_search::{Distance, Hit, Log, SiteId, Split};

use crate::os;

/// The most words in an encoded input. A larger one is not run.
pub const INPUT_CAPACITY: usize = 1 << 17;

/// The contents of the shared memory. All zeroes is valid, and every field is atomic, so both
/// processes may hold a reference.
#[repr(C)]
pub struct WorkerState {
    /// Asks the worker to end its job after the current call.
    pub stop: AtomicBool,
    /// Whether the user's code is running.
    pub in_call: AtomicBool,
    /// The number of the mutant that is on, if any.
    pub mutant: AtomicU32,
    /// How many inputs the current job has started on.
    pub calls: AtomicU64,
    /// Where in `words` the input is that runs, or ran last.
    pub running: AtomicU64,
    words: [[AtomicU64; 2]; INPUT_CAPACITY],
    pub trace: TraceBuffer,
}

pub struct SharedMemory(os::Mapping);

impl SharedMemory {
    /// New memory, and the nameless file through which a worker can map it.
    pub fn create() -> io::Result<(Self, File)> {
        let file = os::memory_file()?;
        file.set_len(size_of::<WorkerState>() as u64)?;
        Ok((Self::map(&file)?, file))
    }

    pub fn map(file: &File) -> io::Result<Self> {
        os::Mapping::new(file, size_of::<WorkerState>()).map(Self)
    }
}

impl std::ops::Deref for SharedMemory {
    type Target = WorkerState;

    fn deref(&self) -> &WorkerState {
        // SAFETY: the map has the size of a `WorkerState`, is aligned to a page, and lives as long.
        unsafe { &*self.0.start().cast() }
    }
}

impl WorkerState {
    /// Stores an input, or the inputs of a screen.
    #[inline]
    pub fn set_input(&self, words: &[u128]) {
        self.running.store(screen::span(0, words.len()), Relaxed);
        let words = &words[..words.len().min(INPUT_CAPACITY)];
        let place = self.words.as_ptr().cast_mut();
        // SAFETY: the place has room for these words, and is made of atomics, which may be written
        // through a shared reference. The supervisor reads it only once this process is done with it.
        unsafe { place.copy_from_nonoverlapping(words.as_ptr().cast(), words.len()) }
    }

    pub fn input(&self) -> Vec<u128> {
        let words = self.words.get(screen::range(self.running.load(Relaxed))).unwrap_or_default();
        let word = |halves: &[AtomicU64; 2]| {
            let bytes = halves.each_ref().map(|half| half.load(Relaxed).to_ne_bytes());
            u128::from_ne_bytes(std::array::from_fn(|at| bytes[at / 8][at % 8]))
        };
        words.iter().map(word).collect()
    }

    /// Copies the comparisons. Those at sites that do not exist are left out.
    pub fn read_log(&self, site_count: usize, log: &mut Log) {
        log.clear();
        for (heading, left, right) in
            self.trace.comparisons().filter(|(heading, ..)| (heading.site as usize) < site_count)
        {
            let site = SiteId(heading.site);
            let split = [Split::Equal, Split::Less, Split::Greater][heading.split as usize];
            let number = |words: &[AtomicU64]| {
                words.iter().rev().fold(0, |n: u128, word| n << 64 | u128::from(word.load(Relaxed)))
            };
            let item = |word: &AtomicU64| word.load(Relaxed) as i64 as u128;
            match heading.kind {
                OperandKind::Integers => {
                    log.integers(site, split, number(left) as i128, number(right) as i128)
                }
                OperandKind::Floats => log.floats(
                    site,
                    split,
                    f64::from_bits(number(left) as u64),
                    f64::from_bits(number(right) as u64),
                ),
                OperandKind::Repeat => log.repeat(site),
                OperandKind::Sequences => {
                    log.sequences(site, left.iter().map(item), right.iter().map(item))
                }
            }
        }
    }

    /// The trace. Unsafe code may have written over it, so a site that does not exist reads
    /// as the last one.
    #[inline]
    pub fn hits(&self, site_count: usize) -> impl Iterator<Item = Hit> {
        let last = (site_count as u32).saturating_sub(1);
        self.trace.records().iter().map(move |record| {
            let (whole, rest) = record.distance();
            Hit {
                site: SiteId(record.site().min(last)),
                taken: record.taken(),
                distance: Distance::new(whole, rest),
            }
        })
    }
}
