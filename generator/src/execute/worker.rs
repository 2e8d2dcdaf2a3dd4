//! The process in which the user's code runs.

use std::collections::{BTreeSet, HashMap};
use std::process::ExitCode;
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::abi::{Datum, Mode, SideEffect, Status};
use sbst_search::{
    Archive, Ask, Executor, FailureId, Log, MutantId, Problem, Run, Sieve, Stop, TargetId,
};

use super::RunSetup;
use super::examiner::{Trial, admits, agreed, decoded};
use super::explore;
use super::library::{Library, MAX_STACK};
use super::pacing::{Allowance, Pacing};
use super::protocol::{self, Ending, Job, Observed, Panic, Reply, Request, Response, Start};
use super::shared::{INPUT_CAPACITY, Layout, Shared};
use super::shrink::shrink;
use crate::os;

/// What things cost, as multiples of the cheapest evaluation.
pub const STEPS_PER_EVALUATION: u64 = 16;
pub const PANIC_COST: u64 = 30;
const UNSTEADY_COST: u64 = 100;
/// Room for the counted stack, and for code without probes beyond it.
const THREAD_STACK: usize = 8 * MAX_STACK;
/// Long enough for thousands of cheap calls to overlap.
const RACE_TIME: Duration = Duration::from_millis(6);
/// With the most items that a hash table may have, these try each order of any two of them.
const HASH_ORDERS: u32 = 16_384;
const HASH_ORDER_TIME: Duration = Duration::from_millis(500);
/// No input that costs more than this is worth a test for its kills alone.
const MUTANT_PATIENCE: u64 = 10_000;

pub fn serve() -> Result<ExitCode> {
    let (mut channel, memory) = os::take_standard_streams()?;
    let shared: &'static Shared = Box::leak(Box::new(Shared::map(&memory)?));
    let start: Start = protocol::receive(&mut channel)?;
    let mut own = channel.try_clone()?;
    if start.setup.is_confined {
        let RunSetup { folder, hidden, .. } = &start.setup;
        os::confine_worker(&shared.trace, folder, hidden)?;
    }
    std::thread::Builder::new().stack_size(THREAD_STACK).spawn(move || {
        if let Ok(Err(error)) = std::panic::catch_unwind(move || answer(start, &mut own, shared)) {
            eprintln!("{error:#}");
        }
        os::exit_now(1)
    })?;
    os::exit_on_hang_up(&channel)
}

fn answer(
    Start { setup, harnesses, site_count, problem }: Start,
    channel: &mut os::Channel,
    shared: &'static Layout,
) -> Result<()> {
    let (library, table) = Library::load(&setup, &shared.trace)?;
    os::finish_loading();
    protocol::send(channel, &table)?;
    let mut runner = Runner {
        problem: &problem,
        harnesses,
        site_count,
        library,
        shared,
        target: TargetId(0),
        known: HashMap::new(),
        stop_after: 0,
        is_fragile: false,
        max_steps: setup.limits.steps,
        pacing: setup.limits.pacing,
        last_panic: Panic { target: TargetId(0), input: Vec::new(), run: Run::default() },
        is_poisoned: false,
        spared: BTreeSet::new(),
        last_failed_mutant: sbst::mutant::OFF,
        last_status: Status::Returned,
        last_steps: 0,
    };
    // A new process starts with the peak of the one that forked it.
    let inherited = os::peak_memory();
    loop {
        let request = protocol::receive(channel)?;
        let reply = runner.perform(request, channel)?;
        let is_bloated = os::peak_memory() - inherited > setup.limits.memory_bytes / 4;
        protocol::send(channel, &Response { reply, is_bloated })?;
    }
}

pub struct Runner<'a> {
    pub problem: &'a Problem,
    harnesses: Vec<usize>,
    site_count: usize,
    pub library: Library,
    pub shared: &'static Layout,
    pub target: TargetId,
    known: HashMap<Vec<u128>, Run>,
    stop_after: u64,
    is_fragile: bool,
    pub max_steps: u64,
    pacing: Pacing,
    pub spared: BTreeSet<MutantId>,
    pub last_failed_mutant: u32,
    /// That of the last call that did not go smoothly.
    pub last_status: Status,
    /// Those of the last call that was observed.
    last_steps: u64,
    /// Its run has no failure until there has been one.
    last_panic: Panic,
    is_poisoned: bool,
}

impl Runner<'_> {
    fn perform(&mut self, request: Request, channel: &mut os::Channel) -> Result<Reply> {
        (self.target, self.known, self.stop_after) =
            (request.target, request.known, request.stop_after);
        (self.is_fragile, self.spared) = (request.is_fragile, request.spared);
        let reply = match request.job {
            Job::Round(round) => Reply::Searched(Box::new(round.run(self.problem, self))),
            Job::Shrink { input, goals, failure } => {
                Reply::Shrunk(shrink(self, input, &goals, failure))
            }
            Job::SearchMutants(mutant_job) => {
                let problem = self.problem;
                Reply::MutantsSearched(Box::new(mutant_job.run(
                    problem,
                    &mut Trial::new(self, &request.deliberate, Some(MUTANT_PATIENCE)),
                )))
            }
            Job::Examine(inputs) => {
                let mut trial = Trial::new(self, &request.deliberate, None);
                Reply::Examined(inputs.iter().map(|input| trial.examine(input)).collect())
            }
            Job::Attempt(measured) => Reply::Attempted(measured.run(self)),
            Job::Survey(survey) => Reply::Surveyed(survey.run(self.problem, self.target, self)),
            Job::Explore(job) => {
                Reply::Explored(Box::new(explore::run(self, &job, protocol::TrailSender(channel))?))
            }
            Job::Shorten(job, counterexample) => {
                Reply::Shortened(explore::shorten(self, &job, counterexample))
            }
            Job::Score(inputs) => Reply::Scored(Archive::of(&inputs, &self.problem.graph, self)),
            Job::Race(input) => Reply::Repeated(self.race(&input)),
            Job::Repeat(input) => Reply::Repeated(self.repeat(&input)),
            Job::Observe { input, perturbation, on_new_thread } => {
                self.library.perturbation = perturbation;
                let observed = if on_new_thread {
                    std::thread::scope(|scope| spawn(scope, || self.observe(&input)).join())
                        .unwrap_or_else(|_| os::exit_now(1))
                } else {
                    self.observe(&input)
                };
                self.library.perturbation = 0;
                Reply::Observed(observed)
            }
        };
        Ok(if self.is_poisoned {
            Reply::Poisoned(Box::new(self.last_panic.clone()))
        } else {
            reply
        })
    }

    fn observe(&mut self, input: &[u128]) -> Observed {
        let mut run = Run::default();
        let mut report = Vec::new();
        let ending = self.call(input, Mode::Observe, &mut run, Some(&mut report), None);
        let (effects, steps) = (self.shared.trace.effects().0, self.last_steps);
        Observed { run, ending, report, effects, steps }
    }

    /// The runs that differ in some part in which all those before them agreed.
    fn repeat(&mut self, input: &[u128]) -> Vec<Observed> {
        let mut allowance = Allowance::new(self.pacing, HASH_ORDER_TIME);
        let mut telling = vec![self.observe(input)];
        let mut steady = decoded(&telling[0].report);
        for _ in 0..HASH_ORDERS {
            allowance.charge(self.last_steps);
            if allowance.is_spent() {
                break;
            }
            let _ = self.count_a_call();
            let next = self.observe(input);
            if next.ending != telling[0].ending {
                telling.push(next);
                break;
            }
            let seen = (next.report != telling[0].report).then(|| decoded(&next.report));
            if let Some(seen) = seen.filter(|seen| !admits(&steady, seen)) {
                steady = agreed(steady, &seen);
                telling.push(next);
            }
        }
        telling.into_iter().map(|one| Observed { run: Run::default(), ..one }).collect()
    }

    fn race(&self, input: &[u128]) -> Vec<Observed> {
        let (harness, start) = (self.harness(), Barrier::new(2));
        let repeat = || {
            let (mut library, mut distinct) = (self.library.clone(), Vec::<Observed>::new());
            start.wait();
            let started = Instant::now();
            while distinct.len() < 2 && (distinct.is_empty() || started.elapsed() < RACE_TIME) {
                let answer = library.call(harness, input, Mode::Observe);
                let ending = Ending::from(answer.status);
                if !distinct
                    .iter()
                    .any(|known| known.ending == ending && known.report == answer.report)
                {
                    distinct.push(Observed {
                        run: Run::default(),
                        ending,
                        effects: 0,
                        steps: answer.steps,
                        report: answer.report.into(),
                    });
                }
            }
            distinct
        };
        let (mut first, second) = std::thread::scope(|scope| {
            let (other, own) = (spawn(scope, repeat), repeat());
            (other.join().unwrap_or_else(|_| os::exit_now(1)), own)
        });
        first.extend(second);
        first
    }

    /// The harness's offers of other words for parts of an input.
    pub fn paraphrases(&mut self, input: &[u128]) -> Option<Datum> {
        let mut report = Vec::new();
        self.count_a_call().ok().filter(|()| self.would_run(input))?;
        let ending =
            self.call(input, Mode::Paraphrase, &mut Run::default(), Some(&mut report), None);
        Datum::decode(&mut &report[..]).filter(|_| ending == Ending::Returned)
    }

    pub fn harness(&self) -> usize {
        self.harnesses[self.target.0]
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

    /// Any other input is too long, or has done harm before.
    #[inline(always)]
    pub fn would_run(&self, input: &[u128]) -> bool {
        input.len() <= INPUT_CAPACITY && !self.known.contains_key(input)
    }

    /// Runs an input, and returns how it ended.
    #[inline(always)]
    fn call(
        &mut self,
        input: &[u128],
        mode: Mode,
        run: &mut Run,
        report: Option<&mut Vec<u8>>,
        sieve: Option<Sieve>,
    ) -> Ending {
        let shared = self.shared;
        shared.set_input(input);
        shared.in_call.store(true, Relaxed);
        let answer = self.library.call(self.harnesses[self.target.0], input, mode);
        shared.in_call.store(false, Relaxed);

        run.hits.clear();
        (run.failure, run.is_cut) = (None, false);
        run.cost = (answer.steps + (input.len() + shared.trace.records().len()) as u64)
            / STEPS_PER_EVALUATION;
        if let Some(report) = report {
            report.extend(answer.report);
            self.last_steps = answer.steps;
        }
        let (status, place, steps) = (answer.status, answer.panic_place, answer.steps);
        let is_plain = status == Status::Returned && shared.trace.effects().0 == 0;
        match sieve {
            Some(sieve)
                if is_plain && sieve.stops(shared.hits(self.site_count), input, run.cost) => {}
            _ => run.hits.extend(shared.hits(self.site_count)),
        }
        if is_plain {
            Ending::Returned
        } else {
            self.note_trouble(input, (status, place, steps), run)
        }
    }

    #[cold]
    fn note_trouble(
        &mut self,
        input: &[u128],
        (status, panic_place, steps): (Status, u64, u64),
        run: &mut Run,
    ) -> Ending {
        let ending = Ending::from(status);
        self.last_status = status;
        let limit = self.library.max_steps;
        run.is_cut = limit < self.max_steps && (status == Status::OutOfSteps || steps >= limit);
        let refusal = self.shared.trace.effects().refused().map(protocol::refusal);
        run.failure = refusal
            .or((ending != Ending::Returned).then_some(FailureId(panic_place ^ ending as u64)));
        run.cost +=
            if run.failure.is_some() && ending != Ending::Rejected { PANIC_COST } else { 0 };
        // An input that does as well without a clock or a generator makes a better test.
        let effects = self.shared.trace.effects();
        run.cost += if effects.has(SideEffect::Clock) || effects.has(SideEffect::Random) {
            UNSTEADY_COST
        } else {
            0
        };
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
        Ask { log, patience, sieve }: Ask,
    ) -> Result<(), Stop> {
        self.count_a_call()?;
        if !self.would_run(input) {
            let too_long =
                || Run { cost: input.len() as u64 / STEPS_PER_EVALUATION, ..Run::default() };
            *run = self.known.get(input).cloned().unwrap_or_else(too_long);
            log.into_iter().for_each(Log::clear);
            return Ok(());
        }
        let patience = patience.filter(|_| !self.is_fragile);
        self.library.max_steps =
            patience.map_or(u64::MAX, |cost| cost * STEPS_PER_EVALUATION).min(self.max_steps);
        self.call(
            input,
            if log.is_some() { Mode::Operands } else { Mode::Trace },
            run,
            None,
            sieve,
        );
        self.library.max_steps = self.max_steps;
        if let Some(log) = log {
            self.shared.read_log(self.site_count, log);
        }
        Ok(())
    }
}

fn spawn<'s, R: Send + 's>(
    scope: &'s Scope<'s, '_>,
    action: impl FnOnce() -> R + Send + 's,
) -> ScopedJoinHandle<'s, R> {
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, action);
    thread.unwrap_or_else(|_| os::exit_now(1))
}
