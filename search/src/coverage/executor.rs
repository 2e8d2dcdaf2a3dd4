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
pub(crate) struct Fuse<'a> {
    pub executor: &'a mut dyn Executor,
    pub is_blown: bool,
}

impl Executor for Fuse<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.is_blown = self.is_blown || self.executor.execute(input, run, ask).is_err();
        if self.is_blown { Err(Stop) } else { Ok(()) }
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
