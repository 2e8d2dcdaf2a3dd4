//! Traces a whole test program, which knows nothing of the harness, and reports as it ends.

use std::alloc::{Layout, alloc_zeroed};
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;

use super::{registry, switch};
use crate::abi::{Datum, TRACE_MARK, TraceBuffer};
use crate::probes::recorder;

unsafe extern "C" {
    pub(super) safe fn atexit(action: extern "C" fn()) -> std::ffi::c_int;
}

/// Starts a trace that lasts until the program exits.
pub fn watch_the_program() {
    // SAFETY: the layout is not empty, zeroes are a valid buffer, and it is never freed.
    let trace =
        unsafe { alloc_zeroed(Layout::new::<TraceBuffer>()).cast::<TraceBuffer>().as_ref() };
    let Some(trace) = trace else { return };
    switch::set(crate::mutant::SURVEY, trace);
    recorder::start(trace);
    atexit(report);
}

/// Writes the table of functions, the outcomes that were taken and the mutants that would have
/// made a difference. The report follows whatever the tests have written to standard error.
extern "C" fn report() {
    let Some(trace) = recorder::buffer() else { return };
    recorder::stop();
    let outcomes = trace.records().iter().flat_map(|record| {
        let sides = (0..2).filter(|&side| record.taken[side].load(Relaxed) > 0);
        sides.map(|side| Datum::Unsigned(u128::from(record.site()) * 2 + side as u128))
    });
    let noticed = trace
        .mutants()
        .filter(|&(_, gap)| gap == 0)
        .map(|(number, _)| Datum::Unsigned(number.into()));
    let mut bytes = TRACE_MARK.to_vec();
    Datum::List(vec![
        registry::outline(),
        Datum::List(outcomes.collect()),
        Datum::List(noticed.collect()),
    ])
    .encode(&mut bytes);
    let _ = std::io::stderr().write_all(&bytes);
}
