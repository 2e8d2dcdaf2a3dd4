//! Collects the operands that a run compares, when the search asks for them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::abi::Datum;
use crate::probes::Operand;

const MOST_OPERANDS: usize = 256;
const LONGEST_OPERAND: usize = 256;

static COLLECTING: AtomicBool = AtomicBool::new(false);
/// The left and the right operand of each distinct comparison, in turn.
static OPERANDS: Mutex<Vec<Datum>> = Mutex::new(Vec::new());

#[inline]
pub(super) fn collect(wanted: bool) {
    COLLECTING.store(wanted, Relaxed);
}

pub(super) fn take() -> Vec<Datum> {
    std::mem::take(&mut OPERANDS.lock().unwrap_or_else(PoisonError::into_inner))
}

#[inline(always)]
pub(crate) fn offer(left: Operand, right: Operand) {
    if COLLECTING.load(Relaxed) {
        keep(left, right);
    }
}

#[cold]
fn keep(left: Operand, right: Operand) {
    let (Some(left), Some(right)) = (datum(left), datum(right)) else { return };
    let pair = [left, right];
    let mut operands = OPERANDS.lock().unwrap_or_else(PoisonError::into_inner);
    if !operands.chunks(2).any(|known| known == pair) {
        operands.extend(pair);
    }
    collect(operands.len() < MOST_OPERANDS);
}

fn datum(operand: Operand) -> Option<Datum> {
    Some(match operand {
        Operand::Signed(n) => Datum::Signed(n),
        Operand::Unsigned(n) => Datum::Unsigned(n),
        Operand::Float(x) => Datum::Float(x),
        Operand::Text(text) => Datum::Text(text.chars().take(LONGEST_OPERAND).collect()),
        Operand::Sequence(sequence) => {
            Datum::List(sequence.items().take(LONGEST_OPERAND).filter_map(datum).collect())
        }
        Operand::Unknown => return None,
    })
}
