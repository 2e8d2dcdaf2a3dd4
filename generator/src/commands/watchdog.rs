//! Ends a run at its deadline, whatever it is doing.
//!
//! The stages plan their work to end before that. This is for when one of them is wrong, as about
//! how long rustc will take.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::pipeline::Pipeline;
use crate::{error, os};

/// Does the `work`, which adds to a result, and then concludes with the result.
///
/// If the deadline comes first, `conclude` gets the result so far and the stage that was running,
/// and the process then ends. The work must change nothing in the project.
pub fn until_deadline<T: Default + Send>(
    Pipeline { progress, schedule, .. }: Pipeline,
    work: impl FnOnce(&Mutex<T>) -> Result<()>,
    conclude: impl Fn(T, Option<&'static str>) -> Result<()> + Sync,
) -> Result<()> {
    let result = &Mutex::new(T::default());
    let lock = || result.lock().unwrap_or_else(PoisonError::into_inner);
    let (is_working, wait) = mpsc::channel::<()>();
    let conclude = &conclude;
    let watch = move || {
        // The clock may stand still for a while, so the time that is left is read again.
        while let Some(left) = schedule.left() {
            if wait.recv_timeout(left) != Err(RecvTimeoutError::Timeout) {
                return;
            } else if left.is_zero() {
                let mut so_far = lock();
                let ended =
                    conclude(std::mem::take(&mut so_far), progress.finish().or(Some("starting")));
                os::exit_now(ended.map_or_else(|error| error::report(&error) as i32, |()| 0));
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(watch);
        let _is_working = is_working;
        work(result)
    })?;
    progress.finish();
    conclude(std::mem::take(&mut lock()), None)
}
