//! The way to evaluate an input, which the caller supplies.

use super::comparison::Log;
use super::run::Run;
use super::sieve::Sieve;
use crate::stop::Stop;

/// Runs one target.
pub trait Executor {
    /// Runs `input`, and overwrites `run` with what happened.
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop>;
}

/// Tells an executor's [`Stop`] from that of a round, and lets no call through after it.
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

/// How to run an input.
#[derive(Default)]
pub struct Ask<'a> {
    /// What to overwrite with its comparisons.
    pub log: Option<&'a mut Log>,
    /// The cost at which it may be cut short.
    pub patience: Option<u64>,
    /// The hits of a run that returns may be left out if this stops them all.
    pub sieve: Option<Sieve<'a>>,
}
