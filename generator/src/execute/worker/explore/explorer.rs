//! The user's type as a system for the sweep, inside a worker.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use sbst::abi::{SideEffect, Status};
use sbst_search::Distance;
use sbst_search::sweep::{Label, Measure, Sweep, System, Visit};

use super::budget::{self, Budget};
use super::driver::{Applied, Driver, State};
use super::nearest::NearestCalls;
use crate::execute::protocol::{
    ExploreJob, Explored, Flaw, Limit, Move, Tally, Witness, WorkerState,
};
use crate::execute::worker::runner::Runner;
use crate::os;
use crate::plan::Role;

const TRAIL_BUFFER: usize = 1 << 16;
/// The measure is found from this many states, unless that takes more than this many calls.
const SAMPLED_STATES: usize = 1024;
const SAMPLED_CALLS: usize = 200_000;
/// The measure sees this many numbers of a state at most.
const MOST_NUMBERS: usize = 256;
const MOST_DEAD_ENDS: usize = 8;
const VISITS_BETWEEN_WEIGHINGS: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Sampling,
    Sweeping,
    /// The explorer only follows calls, to count states.
    Counting,
    /// It only follows calls, to shorten a path.
    Following,
}

/// What came of a call.
pub enum Effect {
    /// The call returned. It has the next state, unless that stayed as it was, and a query's
    /// answer.
    Returned(Option<State>, i64),
    /// The call panicked, or its precondition did not hold. Neither is a transition.
    Failed,
    Unknown,
}

pub struct Explorer<'a> {
    pub(super) driver: Driver<'a>,
    pub(super) shared: &'static WorkerState,
    pub(super) job: &'a ExploreJob,
    pub(super) phase: Phase,
    measure: Measure,
    numbers: Vec<i64>,
    pub(super) witnesses: NearestCalls,
    /// The calls that are not made any more, as each would cost a timeout or a worker.
    pub(super) retired: BTreeSet<Move>,
    /// For each step, whether it has ever done more than return. Such a step would spoil a batch.
    pub(super) is_troubled: Vec<bool>,
    /// The hashes of the dead ends that are examples. A clash only loses an example.
    shown: Vec<u64>,
    /// Some sampled states, each with the user's measure of it.
    measured: HashMap<State, i64>,
    visits: u64,
    max_memory: u64,
    budget: Option<Budget>,
    found: Explored,
}

pub fn sweep_states(runner: &Runner, job: &ExploreJob, trail: impl Write) -> io::Result<Explored> {
    let started = Instant::now();
    let mut explorer = Explorer::new(runner, job);
    // A new process starts with the peak of the one that forked it.
    (explorer.phase, explorer.max_memory) =
        (Phase::Sampling, job.max_memory.max(os::peak_memory()));
    explorer.sample();

    explorer.begin(Phase::Sweeping);
    let mut sweep = Sweep::run(&mut explorer, BufWriter::with_capacity(TRAIL_BUFFER, trail))?;
    let limit = explorer.found.limit;
    let calls = explorer.driver.calls;
    let seconds = started.elapsed().as_secs_f64();
    if sweep.is_complete() && sweep.sweeps() > 1 {
        explorer.begin(Phase::Counting);
    }
    let states = sweep.count_states(&mut explorer);
    let visits = sweep.visits();
    let peak_stored = sweep.peak_stored();
    let sweeps = sweep.sweeps();
    // The process is about to end, which frees the states sooner.
    std::mem::forget(sweep);
    // A call that depends on more than its state may, another time, leave a state that seemed a
    // dead end.
    let varies = |flaw: &Flaw| matches!(flaw, Flaw::Unsteady | Flaw::SideEffects(_));
    if explorer.found.flaws.iter().any(|(call, flaw)| matches!(call, Move::Step(_)) && varies(flaw))
    {
        explorer.found.dead_ends = Tally::default();
    }

    let weights = explorer.measure.weights().into();
    Ok(Explored {
        limit,
        states,
        visits,
        peak_stored,
        sweeps,
        calls,
        weights,
        seconds,
        ..explorer.witnesses.add_to(explorer.found)
    })
}

impl<'a> Explorer<'a> {
    pub fn new(runner: &'a Runner, job: &'a ExploreJob) -> Self {
        Self {
            driver: Driver::new(&runner.library, runner.shared, job),
            shared: runner.shared,
            job,
            phase: Phase::Following,
            measure: Measure::default(),
            numbers: Vec::new(),
            witnesses: NearestCalls::new(&runner.problem.graph),
            retired: BTreeSet::new(),
            is_troubled: vec![false; job.calls[1].len()],
            shown: Vec::new(),
            measured: HashMap::new(),
            visits: 0,
            max_memory: u64::MAX,
            budget: job.budget.map(|calls| Budget::new(calls, job.calls[1].len(), job.has_key)),
            found: Explored {
                violations: vec![Tally::default(); job.roles.len()],
                ..Explored::default()
            },
        }
    }

    pub fn calls(&self) -> u64 {
        self.driver.calls
    }

    /// Finds the measure. It also makes each call twice, which shows if one depends on more than its state.
    fn sample(&mut self) {
        let mut widths = vec![0; self.job.fields];
        let mut counts = vec![0; self.job.fields];
        for (_, state) in self.first_states() {
            state.read(&[], &mut counts);
            widths
                .iter_mut()
                .zip(&counts)
                .for_each(|(width, &count)| *width = (count as usize).max(*width));
        }
        let mut room = if self.query(Role::Progress).is_some() { 0 } else { MOST_NUMBERS };
        for width in &mut widths {
            *width = room.min(*width);
            room -= *width;
        }
        let len = widths.iter().sum();
        let vector = |state: &State| {
            let mut numbers = vec![0; len];
            state.read(&widths, &mut numbers);
            numbers
        };
        let states = SAMPLED_STATES
            .min(SAMPLED_CALLS / self.job.calls.iter().map(Vec::len).sum::<usize>().max(1));
        self.measure = Measure::sampled(self, vector, states.max(1), self.job.seed);
        self.measured.clear();
        (self.found.widths, self.numbers) = (widths, vec![0; len]);
    }

    /// Starts a phase with fresh tallies. Each state comes up once in the last phase, so its
    /// tallies are exact.
    fn begin(&mut self, phase: Phase) {
        (self.phase, self.found.limit, self.visits) = (phase, None, 0);
        self.found
            .violations
            .iter_mut()
            .chain([&mut self.found.dead_ends])
            .for_each(|tally| tally.count = 0);
        // The sweep has to meet them itself, to have a path to them.
        self.retired.retain(|_| phase != Phase::Sweeping);
    }

    pub(super) fn query(&self, role: Role) -> Option<Move> {
        self.job.roles.iter().position(|&other| other == role).map(|at| Move::Ask(at as Label))
    }

    #[inline]
    pub fn attempt(&mut self, call: Move, state: Option<&State>, visit: Option<Visit>) -> Effect {
        if !self.retired.is_empty() && self.retired.contains(&call) {
            return Effect::Unknown;
        }
        let witness = match call {
            Move::Make(label) | Move::Step(label) if self.phase == Phase::Sweeping => {
                Some(Witness(visit, label))
            }
            _ => None,
        };
        match self.driver.apply(call, state) {
            Some(Applied { status: Status::Returned, state: next, answer, .. })
                if self.shared.trace.effects().0 == 0 =>
            {
                witness
                    .into_iter()
                    .for_each(|one| self.witnesses.offer(&self.shared.trace, Distance::ZERO, one));
                if self.phase == Phase::Sampling {
                    self.repeat(call, state, &next);
                }
                Effect::Returned(next, answer)
            }
            applied => self.note_trouble(call, applied, witness),
        }
    }

    #[cold]
    fn repeat(&mut self, call: Move, state: Option<&State>, first: &Option<State>) {
        let Some(again) = self.driver.apply(call, state) else { return };
        if again.state != *first {
            self.found.flaws.entry(call).or_insert(Flaw::Unsteady);
        }
        // A measure that tells equal states apart would make each of them count many times.
        let query = self.query(Role::Progress).filter(|_| self.measured.len() < SAMPLED_STATES);
        if let Some((query, next)) = query.zip(again.state) {
            let progress = self.progress(&next);
            if *self.measured.entry(next).or_insert(progress) != progress {
                self.found.flaws.insert(query, Flaw::Unsteady);
            }
        }
    }

    #[cold]
    fn note_trouble(
        &mut self,
        call: Move,
        applied: Option<Applied>,
        witness: Option<Witness>,
    ) -> Effect {
        if let Move::Step(label) = call {
            self.is_troubled[label as usize] = true;
        }
        let Some(Applied { status, panic_place, state, answer }) = applied else {
            let labels = 0..self.job.calls.iter().map(Vec::len).max().unwrap_or(0) as Label;
            let alike = labels
                .flat_map(|label| [Move::Make(label), Move::Step(label)])
                .filter(|&other| self.way(other) == self.way(call));
            self.retired.extend(alike.chain([call]).collect::<Vec<_>>());
            witness
                .into_iter()
                .for_each(|one| self.witnesses.note_failure(u128::MAX, self.driver.calls, one));
            self.found.flaws.insert(call, Flaw::Fatal);
            return Effect::Unknown;
        };
        let effects = self.shared.trace.effects();
        // The calls that lead to a state are replayed in a process that other tests share.
        let is_refused = effects.refused().is_some() || effects.has(SideEffect::Variables);
        let (effect, flaw) = match status {
            _ if is_refused => (Effect::Unknown, Some(Flaw::SideEffects(effects.0))),
            Status::Returned => (Effect::Returned(state, answer), None),
            Status::Rejected | Status::Panicked => (Effect::Failed, None),
            Status::Poisoned => (Effect::Unknown, Some(Flaw::Unsteady)),
            Status::OutOfSteps | Status::OutOfStack | Status::OutOfMemory => {
                self.retired.insert(call);
                (Effect::Unknown, Some(Flaw::Cut))
            }
        };
        if let Some(budget) = self.budget.as_mut().filter(|_| status != Status::Returned) {
            budget.charge(if flaw == Some(Flaw::Cut) {
                budget::CUT_SURCHARGE
            } else {
                budget::PANIC_SURCHARGE
            });
        }
        if let (Move::Ask(query), Status::Panicked) = (call, status) {
            self.found.failed_queries.insert(query);
        }
        let varies = effects.has(SideEffect::Clock) || effects.has(SideEffect::Random);
        if let Some(flaw) = flaw.or(varies.then_some(Flaw::SideEffects(effects.0))) {
            self.found.flaws.entry(call).or_insert(flaw);
        }
        if let Some(witness) = witness {
            let has_failed = status != Status::Returned || is_refused;
            self.witnesses.offer(
                &self.shared.trace,
                if has_failed { Distance::FAILED } else { Distance::ZERO },
                witness,
            );
            if let Some((_, way)) =
                self.way(call).filter(|_| is_refused || (has_failed && status != Status::Rejected))
            {
                self.witnesses.note_failure(way, panic_place ^ status as u64, witness);
                self.found.panics += u64::from(status == Status::Panicked);
            }
        }
        effect
    }

    /// Whether a call is a step, and which of the constructors or methods it is of.
    fn way(&self, call: Move) -> Option<(bool, u128)> {
        let (is_step, label) = match call {
            Move::Make(label) => (false, label),
            Move::Step(label) => (true, label),
            Move::Ask(_) => return None,
        };
        Some((is_step, self.job.calls[usize::from(is_step)].get(label as usize)?[0]))
    }

    /// Whether a state breaks an invariant. An invariant that panics is broken.
    pub fn breaks(&mut self, state: &State, query: Label) -> bool {
        matches!(
            self.attempt(Move::Ask(query), Some(state), None),
            Effect::Returned(_, 0) | Effect::Failed
        )
    }

    /// Notes any limit that does not wait for the end of a state's calls.
    #[cold]
    pub(super) fn has_to_stop(&mut self) -> bool {
        self.found.limit = self.urgent_limit();
        self.found.limit.is_some()
    }

    fn urgent_limit(&self) -> Option<Limit> {
        let is_spent = |budget: &Budget| {
            matches!(self.phase, Phase::Sampling | Phase::Sweeping)
                && budget.is_spent(self.driver.calls)
        };
        match self.shared.stop.load(Relaxed) {
            true => Some(Limit::Told),
            false => self.budget.as_ref().is_some_and(is_spent).then_some(Limit::Budget),
        }
    }

    fn limit(&self) -> Option<Limit> {
        if let Some(limit) = self.urgent_limit() {
            Some(limit)
        } else if self.driver.calls >= self.job.max_calls {
            Some(Limit::Deaths)
        } else if self.phase == Phase::Sweeping && self.visits >= self.job.max_visits {
            Some(Limit::States)
        } else {
            (self.visits.is_multiple_of(VISITS_BETWEEN_WEIGHINGS)
                && os::peak_memory() > self.max_memory)
                .then_some(Limit::Memory)
        }
    }
}

impl System for Explorer<'_> {
    type State = State;

    fn first_states(&mut self) -> Vec<(Label, State)> {
        let labels = 0..self.job.calls[0].len() as Label;
        let made = labels.filter_map(|label| match self.attempt(Move::Make(label), None, None) {
            Effect::Returned(state, _) => Some((label, state?)),
            _ => None,
        });
        made.collect()
    }

    fn expand(
        &mut self,
        state: &State,
        visit: Option<Visit>,
        successors: &mut Vec<(Label, State)>,
    ) -> ControlFlow<()> {
        self.found.limit = self.limit();
        if self.found.limit.is_some() {
            return ControlFlow::Break(());
        }
        self.visits += 1;
        for (query, &role) in (0..).zip(&self.job.roles) {
            if role == Role::Invariant && self.breaks(state, query) {
                let Tally { count, examples } = &mut self.found.violations[query as usize];
                *count += 1;
                examples.extend(visit.filter(|_| examples.is_empty()));
            }
        }
        if self
            .try_all(state, visit, |label, next| successors.extend(next.map(|next| (label, next))))
        {
            self.found.dead_ends.count += 1;
            if visit.is_some()
                && self.shown.len() < MOST_DEAD_ENDS
                && !self.shown.contains(&state.hash)
            {
                self.shown.push(state.hash);
                self.found.dead_ends.examples.extend(visit);
            }
        }
        if let Some(budget) = &mut self.budget {
            budget.meet(successors.iter().map(|(_, next)| next.hash));
        }
        if self.found.limit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline]
    fn prefetch(&self, state: &State) {
        state.prefetch();
    }

    /// The measure of a state. Where the user's measure fails it is zero, which is still a function
    /// of the state.
    #[inline]
    fn progress(&mut self, state: &State) -> i64 {
        match self.query(Role::Progress).map(|query| self.attempt(query, Some(state), None)) {
            Some(Effect::Returned(_, progress)) => progress,
            Some(_) => 0,
            None if self.measure.weights().is_empty() => 0,
            None => {
                state.read(&self.found.widths, &mut self.numbers);
                self.measure.progress(&self.numbers)
            }
        }
    }
}
