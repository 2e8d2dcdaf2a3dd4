//! The entry points of a [screen](crate::screen).

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::{Input, limits, per_call, registry};
use crate::abi::Call;
use crate::probes::screen::{has_done_better, measure_everywhere};
use crate::probes::{Site, recorder};
use crate::screen::{Batch, Best, Screened, span};

/// Sets the best of the search at these sites. Every other site is as if unreached.
///
/// # Safety
///
/// `bests` must point to `len` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sbst_set_bests(bests: *const Best, len: usize) {
    static REACHED: Mutex<Vec<&Site>> = Mutex::new(Vec::new());
    let mut reached = REACHED.lock().unwrap();
    reached.drain(..).for_each(|site| site.tally.set_best(None));
    // SAFETY: the caller promises that the items are there.
    for best in unsafe { std::slice::from_raw_parts(bests, len) } {
        let site = registry::site(best.site);
        site.tally.set_best(Some(best));
        reached.push(site);
    }
}

/// Calls a target with each input of a batch, until one does better than the search or has trouble.
///
/// # Safety
///
/// As for [`sbst_call`](super::sbst_call), and `batch.lens` must point to `batch.len` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sbst_screen(call: &Call, batch: &Batch) -> Screened {
    // SAFETY: the caller promises that the lengths are there, and that the buffer is never freed.
    let (lens, trace) =
        unsafe { (std::slice::from_raw_parts(batch.lens, batch.len), &*call.trace) };
    let (mut len, mut steps) = (0, 0);
    let action = |input: &mut Input| {
        let (words, calls) = (input.position(), batch.calls.load(Relaxed));
        let (target, mut start) = (registry::target(call.target), 0);
        for &words_of_input in lens {
            if batch.stop.load(Relaxed) {
                return;
            }
            let end = start + words_of_input as usize;
            batch.running.store(span(start, end - start), Relaxed);
            batch.calls.store(calls + 1 + len as u64, Relaxed);
            recorder::start_screened();
            measure_everywhere(false);
            limits::refill(call.max_steps);
            input.start_call(&words[start..end]);
            let _ = registry::call_one_of(target, input);
            input.end_call();
            per_call::end();
            let Some(steps_left) = limits::steps_left() else { return };
            if has_done_better() || trace.effects().0 != 0 {
                return;
            }
            (len, steps, start) = (len + 1, steps + (call.max_steps - steps_left), end);
        }
    };
    // A call that panicked may have left its hits.
    has_done_better();
    // SAFETY: the caller promises what this requires.
    let last = unsafe { super::run(call, action) };
    measure_everywhere(true);
    Screened { len, steps, last }
}
