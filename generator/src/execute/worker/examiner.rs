//! Runs inputs on mutants, inside a worker, and tells whether a test would notice.

use std::sync::atomic::Ordering::Relaxed;

use sbst::abi::{Datum, Mode, SideEffect, Status};
use sbst::mutant::{OFF, SURVEY};
use sbst_search::{Ask, Examiner, Executor, FailureId, Gap, MutantId, Run, Stop};

use super::agreement::{admits, agreed, decoded, forget_paths};
use super::runner::{PANIC_COST, Runner, STEPS_PER_EVALUATION};
use crate::execute::protocol::{self, Examination};
use crate::model::Witnesses;
use crate::os;

/// A mutant that takes this many times the steps of the real code, and these more, has hung.
const SLOWDOWN: u64 = 20;
const SPARE_STEPS: u64 = 10_000;
/// What it costs to describe a result, as a multiple of the cheapest evaluation.
const OBSERVATION_COST: u64 = 3;
/// The mutants of one input may cost this much, so a slow one is tried on only some.
const EXAMINATION_EFFORT: u64 = 300_000;

pub struct MutantTrial<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    /// The failures that a passing test may have.
    deliberate: &'r [FailureId],
    patience: Option<u64>,
    /// The run of the input that was surveyed last.
    pub run: Run,
    baseline: Option<Baseline>,
    effort: u64,
}

/// How one call ended, with or without a mutant.
struct Ended {
    status: Status,
    steps: u64,
    report: Vec<u8>,
}

/// What the real code does with an input.
struct Baseline {
    status: Status,
    steps: u64,
    report: Vec<u8>,
    /// The decoded report, without the parts that change from run to run.
    steady: Datum,
}

impl<'r, 'a> MutantTrial<'r, 'a> {
    pub fn new(
        runner: &'r mut Runner<'a>,
        deliberate: &'r [FailureId],
        patience: Option<u64>,
    ) -> Self {
        Self { runner, deliberate, patience, run: Run::default(), baseline: None, effort: 0 }
    }

    /// The mutants that a test of an input kills, unless the job has been asked to stop.
    pub fn examine(
        &mut self,
        Examination { input, parts, first }: &Examination,
    ) -> Option<Vec<(MutantId, Witnesses)>> {
        let mut reached = Vec::new();
        let mut kills = Vec::new();
        let end = self.effort + EXAMINATION_EFFORT;
        let _ = self.survey(input, &mut reached);
        reached.retain(|&(_, gap)| gap == Gap::INFECTED);
        reached.sort_by_key(|(mutant, _)| !first.contains(mutant));
        for (mutant, _) in reached {
            if self.effort > end && !first.contains(&mutant) {
                break;
            }
            let Ok(witnesses) = self.witnesses(input, mutant, parts) else { break };
            kills.extend(witnesses.map(|witnesses| (mutant, witnesses)));
        }
        (!self.runner.shared.stop.load(Relaxed)).then_some(kills)
    }

    /// Runs an input without a survey, as the next one to try on mutants.
    pub fn start(&mut self, input: &[u128]) -> Result<(), Stop> {
        self.baseline = None;
        self.runner.execute(
            input,
            &mut self.run,
            Ask { patience: self.patience, ..Ask::default() },
        )?;
        self.effort += 1 + self.run.cost;
        if self.run.failure.is_some() && self.runner.last_status == Status::Poisoned {
            self.blame_a_mutant();
        }
        Ok(())
    }

    /// What the real code gives for the input that was started, as far as that is the same each time.
    pub fn steady_result(&mut self, input: &[u128]) -> Result<Datum, Stop> {
        let baseline = self.measure(input)?;
        Ok(self.baseline.insert(baseline).steady.clone())
    }

    /// The parts of the result in which a mutant shows. There are none if it survives.
    fn witnesses(
        &mut self,
        input: &[u128],
        mutant: MutantId,
        parts: &[Vec<usize>],
    ) -> Result<Option<Witnesses>, Stop> {
        let baseline = match self.baseline.take() {
            Some(known) => known,
            None => self.measure(input)?,
        };
        let Ended { status, report, .. } =
            self.observe(input, mutant.0, SLOWDOWN * baseline.steps + SPARE_STEPS)?;
        let witnesses = match (baseline.status, status) {
            // Another panic may well have the expected message.
            (Status::Panicked, _) => (status == Status::Returned).then_some(Witnesses::ANY),
            (_, Status::Returned) if report == baseline.report => None,
            (_, Status::Returned) => {
                let seen = decoded(&report);
                let differs = |path: &Vec<usize>| {
                    part(&baseline.steady, path)
                        .zip(part(&seen, path))
                        .is_some_and(|(real, seen)| !admits(real, seen))
                };
                Witnesses::among(parts.iter().map(differs))
            }
            _ => Some(Witnesses::ANY),
        };
        self.baseline = Some(baseline);
        Ok(witnesses)
    }

    fn measure(&mut self, input: &[u128]) -> Result<Baseline, Stop> {
        let most = self.runner.max_steps;
        let Ended { status, steps, report } = self.observe(input, OFF, most)?;
        let again = self.observe(input, OFF, most)?.report;
        let mut steady = agreed(decoded(&report), &decoded(&again));
        self.runner.scratch.iter().for_each(|folder| forget_paths(&mut steady, folder));
        Ok(Baseline { status, steps, steady, report })
    }

    fn observe(&mut self, input: &[u128], switch: u32, most_steps: u64) -> Result<Ended, Stop> {
        self.runner.count_a_call()?;
        let shared = self.runner.shared;
        let mut library = self.runner.library.clone();
        (library.switch, library.max_steps) = (switch, most_steps);
        shared.mutant.store(switch, Relaxed);
        shared.in_call.store(true, Relaxed);
        let answer = library.call(self.runner.target, input, Mode::Observe);
        shared.in_call.store(false, Relaxed);
        shared.mutant.store(OFF, Relaxed);
        self.effort +=
            OBSERVATION_COST + (answer.steps + input.len() as u64) / STEPS_PER_EVALUATION;
        match answer.status {
            Status::Returned => {}
            Status::Poisoned => self.blame_a_mutant(),
            _ => (self.runner.last_failed_mutant, self.effort) = (switch, self.effort + PANIC_COST),
        }
        Ok(Ended { status: answer.status, steps: answer.steps, report: answer.report.into() })
    }

    /// A poisoned lock spoils every later call, so the process ends as if the mutant had crashed.
    fn blame_a_mutant(&self) {
        if self.runner.last_failed_mutant != OFF {
            self.runner.shared.mutant.store(self.runner.last_failed_mutant, Relaxed);
            os::exit_now(1);
        }
    }
}

impl Examiner for MutantTrial<'_, '_> {
    fn survey(&mut self, input: &[u128], reached: &mut Vec<(MutantId, Gap)>) -> Result<(), Stop> {
        reached.clear();
        self.runner.library.switch = SURVEY;
        let started = self.start(input);
        self.runner.library.switch = OFF;
        started?;
        let trace = &self.runner.shared.trace;
        let is_steady = [SideEffect::Clock, SideEffect::Random, SideEffect::PackageFile]
            .iter()
            .all(|&effect| !trace.effects().has(effect));
        if is_steady
            && self.runner.would_run(input)
            && self.run.failure.is_none_or(|failure| self.deliberate.contains(&failure))
        {
            // Unsafe code may have written over the log.
            let numbers = 1..=protocol::last_mutant(self.runner.problem);
            let mutants = trace
                .mutants()
                .filter(|(number, _)| numbers.contains(number))
                .map(|(number, gap)| (MutantId(number), Gap(gap)));
            reached.extend(mutants.filter(|(mutant, _)| !self.runner.spared.contains(mutant)));
            // A survey makes each step slower.
            self.effort += self.run.cost + reached.len() as u64 / STEPS_PER_EVALUATION;
        }
        Ok(())
    }

    fn kills(&mut self, input: &[u128], mutant: MutantId) -> Result<bool, Stop> {
        Ok(!self.runner.spared.contains(&mutant)
            && self.witnesses(input, mutant, &[Vec::new()])?.is_some())
    }

    fn effort(&self) -> u64 {
        self.effort
    }
}

/// A part that has turned unknown, as when a getter panics, stands for all that was inside it.
fn part<'d>(datum: &'d Datum, path: &[usize]) -> Option<&'d Datum> {
    path.iter().try_fold(datum, |datum, &at| match datum {
        Datum::List(parts) => parts.get(at),
        other => Some(other),
    })
}
