//! The process in which the user's code runs.

mod agreement;
mod attempt;
mod comparer;
mod comparison;
mod divergence;
mod enrich;
mod examiner;
mod explore;
mod goal_check;
mod library;
mod repeat;
mod runner;
mod screen;
mod shrink;
mod statements;
mod threads;

use std::collections::{BTreeSet, HashMap};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use sbst::abi::Status;
use sbst_search::{Archive, Run, TargetId};

use super::protocol::{
    self, Counterpart, Job, Panic, Reply, Request, Response, SharedMemory, Start, WorkerState,
};
use super::trial::Canary;
use crate::error::Exit;
use crate::model::RunSetup;
use crate::os;
use comparer::Comparer;
use examiner::MutantTrial;
use goal_check::GoalCheck;
use library::{Library, Targets};
use runner::Runner;
use shrink::{shrink, shrink_suspect};
use threads::THREAD_STACK;

/// No input that costs more than this is worth a test for its kills alone.
const MUTANT_PATIENCE: u64 = 10_000;

/// The second argument of the process is the most memory that it may have, in bytes. A third is its
/// scratch folder.
pub fn serve_worker() -> Result<ExitCode> {
    os::limit_this_process(std::env::args().nth(2).unwrap_or_default().parse()?);
    let (mut channel, memory, hang_up) = os::take_standard_streams()?;
    let shared: &'static SharedMemory = Box::leak(Box::new(SharedMemory::map(&memory)?));
    let start: Start = protocol::receive(&mut channel)?;
    let scratch = std::env::args_os().nth(3).map(PathBuf::from);
    if start.setup.sandbox.is_confined() {
        let canary = Canary::new(start.setup.library.with_extension("canary"))?;
        os::confine_worker(&start.setup, &shared.trace, scratch.as_deref())?;
        if let Err(error) = canary.prove_out_of_reach() {
            let help = "give --no-sandbox if you know the code to be harmless";
            leave(&Exit::Error.because(format!("there is no sandbox here: {error}"), help));
        }
    }
    std::thread::Builder::new().stack_size(THREAD_STACK).spawn(move || {
        let answer = || answer(start, scratch.as_deref(), &mut channel, shared);
        if let Ok(Err(error)) = std::panic::catch_unwind(AssertUnwindSafe(answer)) {
            leave(&error);
        }
        os::exit_now(1)
    })?;
    hang_up.exit()
}

/// The supervisor kills a worker whose channel closes, so an error has to be written before that.
fn leave(error: &anyhow::Error) -> ! {
    os::exit_now(crate::error::report(error) as i32)
}

fn answer(
    Start { setup, harnesses, site_count, problem, is_table_wanted, counterpart }: Start,
    scratch: Option<&Path>,
    channel: &mut os::Channel,
    shared: &'static WorkerState,
) -> Result<()> {
    let problem = &*Box::leak(Box::new(problem));
    let targets = Box::leak(Box::new(Targets::new(harnesses, problem)));
    let (library, table) = Library::load(&setup, scratch, &shared.trace, targets, is_table_wanted)?;
    let load_the_other = |counterpart: Counterpart| -> Result<_> {
        let setup = RunSetup { library: counterpart.library.clone(), ..setup.clone() };
        let (library, _) = Library::load(&setup, scratch, &shared.trace, targets, false)?;
        Ok(Box::new(Comparer::new(library, counterpart)))
    };
    let comparer = counterpart.map(load_the_other).transpose()?;
    os::finish_loading();
    protocol::send(channel, &table)?;
    let mut runner = Runner {
        problem,
        site_count,
        library,
        scratch: scratch.map(|it| it.to_string_lossy().into_owned()),
        comparer,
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
        let reply = perform(&mut runner, request, channel)?;
        let is_bloated = os::peak_memory() - inherited > setup.limits.memory_bytes / 4;
        let (compared, is_spoilt) =
            runner.comparer.as_mut().map(|it| it.finish_job()).unwrap_or_default();
        protocol::send(
            channel,
            &Response { reply, is_bloated: is_bloated || is_spoilt, compared },
        )?;
    }
}

fn perform(runner: &mut Runner, request: Request, channel: &mut os::Channel) -> Result<Reply> {
    (runner.target, runner.known, runner.stop_after) =
        (request.target, request.known, request.stop_after);
    (runner.is_fragile, runner.spared) = (request.is_fragile, request.spared);
    runner.library.has_checks =
        matches!(&request.job, Job::Round(round) if round.has_checks(runner.problem));
    let reply = match request.job {
        Job::Round(round) => Reply::Searched(Box::new(round.run(runner.problem, runner))),
        Job::Shrink(input, keeps) => Reply::Shrunk(shrink(runner, input, &keeps)),
        Job::Enrich(input, keeps, wishes) => {
            Reply::Shrunk(enrich::enrich(&mut GoalCheck::new(runner, &keeps), input, &wishes))
        }
        Job::SearchMutants(mutant_job) => {
            let problem = runner.problem;
            Reply::MutantsSearched(Box::new(mutant_job.run(
                problem,
                &mut MutantTrial::new(runner, &request.deliberate, Some(MUTANT_PATIENCE)),
            )))
        }
        Job::SearchDivergence(job) => {
            Reply::DivergenceSearched(Box::new(runner.search_divergence(*job)))
        }
        Job::ShrinkSuspect(suspect) => Reply::Shrunk(shrink_suspect(runner, &suspect)),
        Job::Examine(inputs) => {
            let mut trial = MutantTrial::new(runner, &request.deliberate, None);
            Reply::Examined(inputs.iter().map_while(|input| trial.examine(input)).collect())
        }
        Job::Attempt(measured) => Reply::Attempted(attempt::attempt(&measured, runner)),
        Job::Survey(survey) => Reply::Surveyed(survey.run(runner.problem, runner.target, runner)),
        Job::Explore(job) => Reply::Explored(Box::new(explore::sweep_states(
            runner,
            &job,
            protocol::TrailSender(channel),
        )?)),
        Job::Shorten(job, counterexample) => {
            Reply::Shortened(explore::shorten(runner, &job, counterexample))
        }
        Job::Score(inputs) => Reply::Scored(Archive::of(&inputs, &runner.problem.graph, runner)),
        Job::Race(input) => Reply::Repeated(runner.race(&input)),
        Job::Repeat(input) => Reply::Repeated(runner.repeat(&input)),
        Job::Observe(input) => {
            // The supervisor asks this to learn whether an input kills a worker, in either version.
            runner.call_the_counterpart(&input);
            Reply::Observed(runner.observe(&input))
        }
        Job::Perturb { input, perturbations, uses_threads } => {
            let (distinct, steps) = runner.perturb(&input, perturbations, uses_threads);
            Reply::Perturbed(distinct, steps)
        }
        Job::TraceLastCalls(inputs) => Reply::Traced(
            inputs.iter().map(|input| runner.trace_last_call(input).unwrap_or_default()).collect(),
        ),
    };
    Ok(if runner.is_poisoned {
        Reply::Poisoned(Box::new(runner.last_panic.clone()))
    } else {
        reply
    })
}
