//! The process in which the user's code runs.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use sbst::abi::{Datum, Mode, Status};
use sbst_search::{BranchId, Constant, Executor, FailureId, Problem, Run, Stop, TargetId, Value};

use super::library::{Library, MAX_STACK};
use super::protocol::{self, Ending, Job, Panic, Reply, Request, Response, Start};
use super::shared::{INPUT_CAPACITY, Layout, Shared};
use crate::os;

/// What things cost, as multiples of the cheapest evaluation.
const STEPS_PER_EVALUATION: u64 = 16;
const PANIC_COST: u64 = 30;
/// Shrinking one input may cost this much.
const SHRINK_EFFORT: u64 = 200_000;

pub fn serve() -> Result<ExitCode> {
    let (channel, memory) = os::take_standard_streams()?;
    let shared: &'static Shared = Box::leak(Box::new(Shared::map(&memory)?));
    let mut own = channel.try_clone()?;
    std::thread::Builder::new().stack_size(8 * MAX_STACK).spawn(move || {
        if let Ok(Err(error)) = std::panic::catch_unwind(move || answer(&mut own, shared)) {
            eprintln!("{error:#}");
        }
        os::exit_now(1)
    })?;
    os::exit_on_hang_up(&channel)
}

fn answer(channel: &mut os::Channel, shared: &'static Layout) -> Result<()> {
    let Start { setting, work } = protocol::receive(channel)?;
    let (library, table) = Library::load(&setting, &shared.trace)?;
    protocol::send(channel, &table)?;
    let Some((problem, harnesses)) = work else { return Ok(()) };
    let mut runner = Runner {
        problem: &problem,
        harnesses,
        library,
        shared,
        target: TargetId(0),
        known: HashMap::new(),
        stop_after: 0,
        words: Vec::new(),
        last_panic: Panic { target: TargetId(0), input: Vec::new(), run: Run::default() },
        is_poisoned: false,
    };
    loop {
        let reply = runner.perform(protocol::receive(channel)?);
        let is_bloated = os::peak_memory() > setting.limits.memory_bytes / 4;
        protocol::send(channel, &Response { reply, is_bloated })?;
    }
}

struct Runner<'a> {
    problem: &'a Problem,
    harnesses: Vec<usize>,
    library: Library,
    shared: &'static Layout,
    target: TargetId,
    known: HashMap<Vec<u128>, Run>,
    stop_after: u64,
    /// The current input, encoded.
    words: Vec<u128>,
    /// Its run has no failure until there has been one.
    last_panic: Panic,
    is_poisoned: bool,
}

impl Runner<'_> {
    fn perform(&mut self, request: Request) -> Reply {
        (self.target, self.known, self.stop_after) =
            (request.target, request.known, request.stop_after);
        let reply = match request.job {
            Job::Round(round) => Reply::Searched(Box::new(round.run(self.problem, self))),
            Job::Shrink { input, goals, failure } => {
                Reply::Shrunk(self.shrink(input, &goals, failure))
            }
            Job::Observe(words) => {
                self.words = words;
                let mut run = Run::default();
                let (ending, report) = self.call(Mode::Observe, &mut run);
                Reply::Observed { run, ending, report }
            }
        };
        if self.is_poisoned { Reply::Poisoned(Box::new(self.last_panic.clone())) } else { reply }
    }

    fn shrink(&mut self, input: Value, goals: &[BranchId], failure: Option<FailureId>) -> Value {
        let problem = self.problem;
        let (mut run, mut effort) = (Run::default(), 0);
        sbst_search::shrink(
            &problem.grammar,
            problem.targets[self.target.0].input,
            input,
            &mut |input| {
                self.execute(input, &mut run, None)?;
                effort += 20 + run.cost.min(2_000);
                let covered = run.covered(&problem.graph);
                let keeps = run.failure == failure
                    && goals.iter().all(|goal| covered.binary_search(goal).is_ok());
                if effort > SHRINK_EFFORT { Err(Stop) } else { Ok(keeps) }
            },
        )
    }

    /// Runs the current input. Returns how it ended, and the report that `mode` asks for.
    #[inline]
    fn call(&mut self, mode: Mode, run: &mut Run) -> (Ending, Vec<u8>) {
        self.shared.set_input(&self.words);
        self.shared.in_call.store(true, Relaxed);
        let answer = self.library.call(self.harnesses[self.target.0], &self.words, mode);
        self.shared.in_call.store(false, Relaxed);

        let ending = match answer.status {
            Status::Returned => Ending::Returned,
            Status::Panicked | Status::Poisoned => Ending::Panicked,
            Status::OutOfSteps => Ending::OutOfSteps,
            Status::OutOfStack => Ending::OutOfStack,
        };
        run.hits.clear();
        run.hits.extend(self.shared.hits(self.problem.graph.site_count()));
        run.failure =
            (ending != Ending::Returned).then_some(FailureId(answer.panic_place ^ ending as u64));
        run.cost =
            (answer.steps + self.words.len() as u64 + run.hits.len() as u64) / STEPS_PER_EVALUATION;
        if run.failure.is_some() {
            run.cost += PANIC_COST;
            self.is_poisoned =
                answer.status == Status::Poisoned && self.last_panic.run.failure.is_some();
            if !self.is_poisoned {
                self.last_panic.target = self.target;
                self.last_panic.input.clone_from(&self.words);
                self.last_panic.run.clone_from(run);
            }
        }
        (ending, answer.report.to_vec())
    }
}

impl Executor for Runner<'_> {
    fn execute(
        &mut self,
        input: &Value,
        run: &mut Run,
        operands: Option<&mut Vec<Constant>>,
    ) -> Result<(), Stop> {
        let calls = self.shared.calls.load(Relaxed);
        if calls >= self.stop_after || self.is_poisoned || self.shared.stop.load(Relaxed) {
            return Err(Stop);
        }
        self.shared.calls.store(calls + 1, Relaxed);
        self.words.clear();
        self.problem.grammar.encode(
            self.problem.targets[self.target.0].input,
            input,
            &mut self.words,
        );

        if self.words.len() > INPUT_CAPACITY {
            *run = Run { cost: self.words.len() as u64 / STEPS_PER_EVALUATION, ..Run::default() };
        } else if let Some(known) = self.known.get(&self.words) {
            run.clone_from(known);
        } else if let Some(operands) = operands {
            let (_, report) = self.call(Mode::Operands, run);
            if let Some(Datum::List(compared)) = Datum::decode(&mut &report[..]) {
                operands.extend(compared.iter().map(constant));
            }
        } else {
            self.call(Mode::Trace, run);
        }
        Ok(())
    }
}

fn constant(operand: &Datum) -> Constant {
    match operand {
        Datum::Signed(n) => Constant::Integer((*n).into()),
        Datum::Unsigned(n) => Constant::Integer((*n).into()),
        Datum::Float(x) => Constant::Float(*x),
        Datum::Text(text) => text.as_str().into(),
        Datum::List(items) => {
            let integer =
                |item| if let Constant::Integer(n) = constant(item) { Some(n) } else { None };
            Constant::Sequence(items.iter().filter_map(integer).collect())
        }
    }
}
