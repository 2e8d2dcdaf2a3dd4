//! Runs inputs on the instrumented library, and turns their traces into runs for the search.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use sbst::abi::{Datum, Mode, SideEffect, Status};
use sbst_search::{
    Ask, Executor, FailureId, Log, MutantId, Problem, Run, Screen, Screened, Stop, TargetId,
};

use super::comparer::Comparer;
use super::library::Library;
use crate::execute::protocol::{self, Ending, INPUT_CAPACITY, Panic, WorkerState};
use crate::model::Pacing;
use crate::os;

/// Effort is counted in multiples of the cheapest evaluation, which takes about this many steps.
pub const STEPS_PER_EVALUATION: u64 = 16;

pub const PANIC_COST: u64 = 30;

pub const UNSTEADY_COST: u64 = 100;

/// A temporary folder takes far longer than this, but a search that counted all of it would give up
/// after a few inputs.
const SCRATCH_COST: u64 = 100;

pub struct Runner<'a> {
    pub problem: &'a Problem,
    pub site_count: usize,
    pub library: Library,
    /// The folder for temporary files, if calls may have one.
    pub scratch: Option<String>,
    pub comparer: Option<Box<Comparer>>,
    pub shared: &'static WorkerState,
    pub target: TargetId,
    pub known: HashMap<Vec<u128>, Run>,
    pub stop_after: u64,
    pub is_fragile: bool,
    pub max_steps: u64,
    pub pacing: Pacing,
    pub spared: BTreeSet<MutantId>,
    pub last_failed_mutant: u32,
    /// The status of the last call that failed or had a side effect.
    pub last_status: Status,
    /// The steps of the last call that was observed.
    pub last_steps: u64,
    /// The last input that panicked. Its run has no failure until one has.
    pub last_panic: Panic,
    pub is_poisoned: bool,
}

impl Runner<'_> {
    /// The harness's offers of other words for parts of an input.
    pub fn paraphrases(&mut self, input: &[u128]) -> Option<Datum> {
        let mut report = Vec::new();
        self.count_a_call().ok().filter(|()| self.would_run(input))?;
        let ending = self.call(input, Mode::Paraphrase, &mut Run::default(), Some(&mut report));
        Datum::decode(&mut &report[..]).filter(|_| ending == Ending::Returned)
    }

    /// Runs an input, and traces only its call under test.
    pub fn trace_last_call(&mut self, input: &[u128]) -> Result<Run, Stop> {
        let mut run = Run::default();
        self.count_a_call()?;
        if self.would_run(input) {
            self.call(input, Mode::LastCall, &mut run, None);
        }
        Ok(run)
    }

    /// Tells the supervisor that the job goes on, unless it has to end.
    #[inline(always)]
    pub fn count_a_call(&self) -> Result<(), Stop> {
        let calls = self.shared.calls.load(Relaxed);
        if calls >= self.stop_after || self.is_poisoned || self.shared.stop.load(Relaxed) {
            return Err(Stop);
        }
        self.shared.calls.store(calls + 1, Relaxed);
        Ok(())
    }

    /// Whether an input may be run. It must fit in shared memory, and must not have done harm
    /// before.
    #[inline(always)]
    pub fn would_run(&self, input: &[u128]) -> bool {
        input.len() <= INPUT_CAPACITY && !self.known.contains_key(input)
    }

    /// The limit on the steps of a call that may be cut short at this cost.
    #[inline(always)]
    pub fn steps_within(&self, patience: Option<u64>) -> u64 {
        let patience = patience.filter(|_| !self.is_fragile);
        patience.map_or(u64::MAX, |cost| cost * STEPS_PER_EVALUATION).min(self.max_steps)
    }

    /// Runs an input, and returns how it ended.
    #[inline(always)]
    pub fn call(
        &mut self,
        input: &[u128],
        mode: Mode,
        run: &mut Run,
        report: Option<&mut Vec<u8>>,
    ) -> Ending {
        let shared = self.shared;
        shared.set_input(input);
        shared.in_call.store(true, Relaxed);
        let answer = self.library.call(self.target, input, mode);
        shared.in_call.store(false, Relaxed);

        run.hits.clear();
        (run.failure, run.is_cut) = (None, false);
        run.cost = (answer.steps + (input.len() + shared.trace.records().len()) as u64)
            / STEPS_PER_EVALUATION;
        if let Some(report) = report {
            report.extend(answer.report);
            self.last_steps = answer.steps;
        }
        let status = answer.status;
        let place = answer.panic_place;
        let steps = answer.steps;
        let is_plain = status == Status::Returned && shared.trace.effects().0 == 0;
        run.hits.extend(shared.hits(self.site_count));
        if is_plain {
            Ending::Returned
        } else {
            self.note_trouble(input, status, place, steps, run)
        }
    }

    #[cold]
    pub fn note_trouble(
        &mut self,
        input: &[u128],
        status: Status,
        panic_place: u64,
        steps: u64,
        run: &mut Run,
    ) -> Ending {
        os::return_to_the_package();
        let ending = Ending::from(status);
        self.last_status = status;
        let limit = self.library.max_steps;
        run.is_cut = limit < self.max_steps && (status == Status::OutOfSteps || steps >= limit);
        let refusal = self.shared.trace.effects().refused().map(protocol::refusal);
        run.failure = refusal.or(match ending {
            Ending::Returned => None,
            Ending::Rejected => Some(protocol::REJECTION),
            _ => Some(FailureId(panic_place ^ ending as u64)),
        });
        run.cost +=
            if run.failure.is_some() && ending != Ending::Rejected { PANIC_COST } else { 0 };
        // An input that does as well without a clock or a generator makes a better test.
        let effects = self.shared.trace.effects();
        let is_unsteady = effects.has(SideEffect::Clock) || effects.has(SideEffect::Random);
        run.cost +=
            UNSTEADY_COST * (u64::from(is_unsteady) + u64::from(effects.has(SideEffect::Date)));
        run.cost += UNSTEADY_COST * u64::from(effects.has(SideEffect::Variables))
            + SCRATCH_COST * u64::from(effects.has(SideEffect::Scratch));
        self.is_poisoned = status == Status::Poisoned && self.last_panic.run.failure.is_some();
        if ending != Ending::Returned && !self.is_poisoned {
            self.last_panic.target = self.target;
            input.clone_into(&mut self.last_panic.input);
            self.last_panic.run.clone_from(run);
        }
        ending
    }
}

impl Executor for Runner<'_> {
    fn execute(
        &mut self,
        input: &[u128],
        run: &mut Run,
        Ask { log, patience }: Ask,
    ) -> Result<(), Stop> {
        self.count_a_call()?;
        if !self.would_run(input) {
            let too_long =
                || Run { cost: input.len() as u64 / STEPS_PER_EVALUATION, ..Run::default() };
            *run = self.known.get(input).cloned().unwrap_or_else(too_long);
            log.into_iter().for_each(Log::clear);
            return Ok(());
        }
        self.library.max_steps = self.steps_within(patience);
        if self.comparer.is_some() && log.is_none() {
            self.compare(input, run);
        } else {
            let mode = if log.is_some() { Mode::Operands } else { Mode::Trace };
            self.call(input, mode, run, None);
        }
        self.library.max_steps = self.max_steps;
        if let Some(log) = log {
            self.shared.read_log(self.site_count, log);
        }
        Ok(())
    }

    fn screen(&mut self, screen: Screen) -> Option<Screened> {
        (self.comparer.is_none() && self.library.can_screen(self.target))
            .then(|| self.run_screen(screen))
    }
}
