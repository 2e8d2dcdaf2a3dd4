//! Logs the operands that a run compares, when the search asks for them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::abi::{ComparisonHeader, OperandKind, Split, TraceBuffer};
use crate::probes::{Operand, recorder};

/// Of a longer string or slice, only this many items are logged.
const LONGEST_OPERAND: usize = 96;

static LOGGING: AtomicBool = AtomicBool::new(false);

#[inline]
pub(super) fn start(wanted: bool, trace: &TraceBuffer) {
    trace.log_len.store(0, Relaxed);
    LOGGING.store(wanted, Relaxed);
}

#[inline(always)]
pub(crate) fn offer(site: impl FnOnce() -> u32, split: Split, left: Operand, right: Operand) {
    if LOGGING.load(Relaxed) {
        log(site(), split, left, right);
    }
}

/// Attributes the last logged comparison also to `site`, which has no comparison of its own.
#[inline(always)]
pub(crate) fn repeat(site: impl FnOnce() -> u32) {
    if LOGGING.load(Relaxed)
        && let Some(trace) = recorder::buffer()
    {
        let header = ComparisonHeader {
            site: site(),
            split: Split::Equal,
            kind: OperandKind::Repeat,
            lens: [0; 2],
        };
        append(trace, header, std::iter::empty());
    }
}

#[cold]
fn log(site: u32, split: Split, left: Operand, right: Operand) -> Option<()> {
    let halves = |n: u128| [n as u64, (n >> 64) as u64];
    let header = |kind, lens: [usize; 2]| ComparisonHeader {
        site,
        split,
        kind,
        lens: lens.map(|len| len as u8),
    };
    let trace = recorder::buffer()?;
    match (left, right) {
        (Operand::Float(a), Operand::Float(b)) => append(
            trace,
            header(OperandKind::Floats, [1, 1]),
            [a.to_bits(), b.to_bits()].into_iter(),
        ),
        (Operand::Text(a), Operand::Text(b)) => {
            let [a, b] = [a, b].map(|text| text.chars().take(LONGEST_OPERAND).map(u64::from));
            append(
                trace,
                header(OperandKind::Sequences, [a.clone().count(), b.clone().count()]),
                a.chain(b),
            )
        }
        (Operand::Text(_) | Operand::Sequence(_), _) => {
            let a = left.sequence()?.window(0, LONGEST_OPERAND);
            let b = right.sequence()?.window(0, LONGEST_OPERAND);
            let items = a.items().chain(b.items()).map(|item| integer(item).unwrap_or(0) as u64);
            append(trace, header(OperandKind::Sequences, [a.len(), b.len()]), items)
        }
        _ => append(
            trace,
            header(OperandKind::Integers, [2, 2]),
            [integer(left)?, integer(right)?].into_iter().flat_map(halves),
        ),
    }
}

fn integer(operand: Operand) -> Option<u128> {
    match operand {
        Operand::Signed(n) => Some(n as u128),
        Operand::Unsigned(n) => Some(n),
        _ => None,
    }
}

/// Adds a comparison to the log. Racing threads may garble the log, which only guides the search.
fn append(
    trace: &TraceBuffer,
    header: ComparisonHeader,
    words: impl Iterator<Item = u64>,
) -> Option<()> {
    let start = trace.log_len.load(Relaxed) as usize;
    let end = start + 1 + usize::from(header.lens[0]) + usize::from(header.lens[1]);
    let Some(room) = trace.log.get(start..end) else {
        LOGGING.store(false, Relaxed);
        return None;
    };
    room.iter()
        .zip([header.to_word()].into_iter().chain(words))
        .for_each(|(place, word)| place.store(word, Relaxed));
    trace.log_len.store(end as u32, Relaxed);

    Some(())
}
