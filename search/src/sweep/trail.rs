//! The trail records how each state was reached. It is written once and in order, so it can go to a
//! disk.

use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

/// A record is the number of the previous visit, and then the label, both little-endian.
const RECORD_BYTES: usize = size_of::<u64>() + size_of::<Label>();
/// The previous visit of a first state.
const NOWHERE: u64 = u64::MAX;

/// The number that a system gives to one of its transitions, or to one of its first states.
pub type Label = u32;

/// One arrival at a state, as a place in the trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Visit(u64);

pub(super) struct Trail<W> {
    writer: W,
    records: u64,
}

impl<W: Write> Trail<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, records: 0 }
    }

    #[inline]
    pub fn record(&mut self, from: Option<Visit>, label: Label) -> io::Result<Visit> {
        let record = u128::from(label) << 64 | u128::from(from.map_or(NOWHERE, |from| from.0));
        self.writer.write_all(&record.to_le_bytes()[..RECORD_BYTES])?;
        self.records += 1;
        Ok(Visit(self.records - 1))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// The label of a first state, and then the labels of the transitions from there to a visit.
/// Returns `None` if that takes more than `most` transitions.
///
/// # Errors
///
/// If the trail cannot be read, or ends before the visit.
pub fn path(
    trail: &mut (impl Read + Seek),
    Visit(mut at): Visit,
    most: usize,
) -> io::Result<Option<Vec<Label>>> {
    let mut labels = Vec::new();
    while at != NOWHERE {
        if labels.len() > most {
            return Ok(None);
        }
        let mut bytes = [0; size_of::<u128>()];
        trail.seek(SeekFrom::Start(at.saturating_mul(RECORD_BYTES as u64)))?;
        trail.read_exact(&mut bytes[..RECORD_BYTES])?;
        let record = u128::from_le_bytes(bytes);
        labels.push((record >> 64) as Label);
        at = record as u64;
    }
    labels.reverse();
    Ok(Some(labels))
}
