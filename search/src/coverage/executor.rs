//! How the search runs the code under test. The caller supplies the executor.

use super::comparison::Log;
use super::run::Run;
use super::screen::{Screen, Screened};
use crate::stop::Stop;

/// Runs one target.
pub trait Executor {
    /// Runs `input`, and overwrites `run` with what happened.
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop>;

    /// Passes over the first inputs that add nothing. `None` if this executor cannot screen.
    fn screen(&mut self, _screen: Screen) -> Option<Screened> {
        None
    }
}

/// Remembers that an executor has said [`Stop`], and refuses every later call. The caller can then
/// tell the end of the whole search from the end of a round.
pub(crate) struct StopLatch<'a> {
    pub executor: &'a mut dyn Executor,
    pub has_stopped: bool,
}

impl Executor for StopLatch<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.has_stopped = self.has_stopped || self.executor.execute(input, run, ask).is_err();
        if self.has_stopped { Err(Stop) } else { Ok(()) }
    }
}

/// The options for one execution.
#[derive(Default)]
pub struct Ask<'a> {
    /// If given, the executor overwrites this log with the run's comparisons.
    pub log: Option<&'a mut Log>,
    /// The cost at which the executor may cut the run short.
    pub patience: Option<u64>,
}
