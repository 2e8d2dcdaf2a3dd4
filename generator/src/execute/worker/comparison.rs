//! Runs each input on two versions of the crate, inside a worker, and keeps those on which they differ.
//!
//! Each library has its own copy of the standard library and of the probes. They share the trace, so
//! the worker's own version always runs last.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;

use sbst::abi::{Mode, SideEffect, SideEffects, Status};
use sbst_search::{DivergenceJob, Hit, Reach, Run, Stop};

use super::comparer::Comparer;
use super::divergence::{Ended, Judge};
use super::runner::{Runner, STEPS_PER_EVALUATION};
use crate::execute::protocol::{
    Compared, Counterpart, Divergence, Ending, Suspect, is_steady_on_one_machine,
};
use crate::os;

/// What the second call and the two descriptions cost, as a multiple of the cheapest evaluation.
const COMPARISON_COST: u64 = 8;
/// The other version may take so many times the steps that the search allows its own.
const SLACK: u64 = 4;
/// A difference must hold in so many further runs, each with other hash keys and another date.
const RERUNS: u64 = 2;
/// No input that costs more than this is worth mutating.
const PATIENCE: u64 = 10_000;

impl Runner<'_> {
    /// Makes a call of the other version, if there is one.
    pub fn call_the_counterpart(&mut self, input: &[u128]) -> Option<Ended> {
        let Comparer { library, is_spoilt, .. } = &mut **self.comparer.as_mut()?;
        library.max_steps = self.library.max_steps.saturating_mul(SLACK).min(self.max_steps);
        library.perturbation = self.library.perturbation;
        self.shared.set_input(input);
        self.shared.in_call.store(true, Relaxed);
        let answer = library.call(self.target, input, Mode::Observe);
        self.shared.in_call.store(false, Relaxed);
        let effects = self.shared.trace.effects();
        if answer.status != Status::Returned || effects.0 != 0 {
            os::return_to_the_package();
        }
        *is_spoilt |= answer.status == Status::Poisoned;
        let ending = if *is_spoilt { Ending::Rejected } else { answer.status.into() };
        Some(Ended { ending, effects, steps: answer.steps, report: answer.report.into() })
    }

    /// How the call ends in the worker's own version and in the other, if those can be compared.
    fn call_both(&mut self, input: &[u128], run: &mut Run) -> Option<[Ended; 2]> {
        let theirs = self.call_the_counterpart(input)?;
        let mut report = Vec::new();
        let ending = self.call(input, Mode::Observe, run, Some(&mut report));
        run.cost += COMPARISON_COST + theirs.steps / STEPS_PER_EVALUATION;
        let ours =
            Ended { ending, effects: self.shared.trace.effects(), steps: self.last_steps, report };
        let limit = self.library.max_steps;
        if theirs.ending == Ending::OutOfSteps && limit < self.max_steps && !run.is_cut {
            self.library.max_steps = self.max_steps;
            let ended = self.call_both(input, run);
            self.library.max_steps = limit;
            return ended;
        }
        let is_sound = |it: &Ended| it.ending != Ending::Rejected && it.effects.refused().is_none();
        let has_ended = |it: &Ended| matches!(it.ending, Ending::Returned | Ending::Panicked);
        let both = [ours, theirs];
        (both.iter().all(is_sound) && both.iter().any(has_ended) && !run.is_cut).then_some(both)
    }

    /// Runs an input on both versions. Returns how they differ, if they do.
    pub fn compare(&mut self, input: &[u128], run: &mut Run) -> Option<Divergence> {
        let first = self.call_both(input, run)?;
        let effects = SideEffects(first[0].effects.0 | first[1].effects.0);
        let Comparer { compared, .. } = &mut **self.comparer.as_mut()?;
        // Such a result may differ however often the versions agree.
        if ![SideEffect::Clock, SideEffect::Random].iter().any(|&it| effects.has(it)) {
            compared.calls += 1;
            compared.taken.extend(run.taken());
        }
        let (divergence, suspect) = self.first_suspicion(input, run, &first)?;
        if let Some(suspect) =
            suspect.filter(|it| self.comparer.as_ref().is_some_and(|own| own.compared.wants(it)))
        {
            let suspects = Vec::from_iter(self.confirmed(suspect, first));
            self.comparer.as_mut()?.compared.add(Compared { suspects, ..Compared::default() });
            // The trace has to be that of the run which the search has asked for.
            self.call(input, Mode::Observe, &mut Run::default(), None);
        }
        Some(divergence)
    }

    fn judge(&self) -> Option<Judge<'_>> {
        let Counterpart { private_names, targets, .. } = &self.comparer.as_ref()?.counterpart;
        Some(Judge { private_names, latitude: targets[self.target.0] })
    }

    /// How one run of each version differs, and the input as a suspect if a caller could see that.
    fn first_suspicion(
        &self,
        input: &[u128],
        run: &Run,
        ended: &[Ended; 2],
    ) -> Option<(Divergence, Option<Suspect>)> {
        let divergence = self.judge()?.divergence(std::slice::from_ref(ended))?;
        let marks = &self.comparer.as_ref()?.counterpart.marks;
        let suspect = (divergence != Divergence::State).then(|| Suspect {
            divergence,
            has_effects: !ended.iter().all(|it| is_steady_on_one_machine(it.effects)),
            changes: marks.met_by(run.taken()),
            input: input.into(),
        });
        Some((divergence, suspect))
    }

    /// The suspect, as far as each version does the same in further runs.
    fn confirmed(&mut self, suspect: Suspect, first: [Ended; 2]) -> Option<Suspect> {
        let mut runs = vec![Some(first)];
        for perturbation in 1..=RERUNS {
            self.library.perturb(if suspect.has_effects { perturbation } else { 0 });
            runs.push(self.call_both(&suspect.input, &mut Run::default()));
        }
        self.library.perturb(0);
        let divergence =
            self.judge()?.divergence(&runs.into_iter().collect::<Option<Vec<_>>>()?)?;
        (divergence != Divergence::State).then_some(Suspect { divergence, ..suspect })
    }

    /// The input as a suspect if it is one, and what it has cost to find that out.
    pub fn suspect(&mut self, input: &[u128]) -> Result<(Option<Suspect>, u64), Stop> {
        self.count_a_call()?;
        let mut run = Run::default();
        let first = self.would_run(input).then(|| self.call_both(input, &mut run)).flatten();
        let found = first.and_then(|first| {
            let suspect = self.first_suspicion(input, &run, &first)?.1?;
            if suspect.has_effects { self.confirmed(suspect, first) } else { Some(suspect) }
        });
        Ok((found, run.cost))
    }

    pub fn search_divergence(&mut self, job: DivergenceJob) -> DivergenceJob {
        let problem = self.problem;
        let mut run = Run::default();
        if !self.is_fragile {
            self.library.max_steps = self.max_steps.min(PATIENCE * STEPS_PER_EVALUATION);
        }
        let job = job.run(problem, |input| {
            self.count_a_call()?;
            if !self.would_run(input) {
                return Ok((Reach::Apart, 1));
            }
            let divergence = self.compare(input, &mut run);
            let in_focus = |hit: &&Hit| {
                [false, true].iter().any(|&side| problem.focus.contains(hit.site.branch(side)))
            };
            let reach = match run
                .hits
                .iter()
                .filter(in_focus)
                .map(part_of_a_path)
                .reduce(u64::wrapping_add)
            {
                _ if run.failure.is_some() => Reach::Apart,
                _ if divergence == Some(Divergence::State) => Reach::Infected,
                path => path.map_or(Reach::Apart, Reach::Reached),
            };
            Ok((reach, 1 + run.cost))
        });
        self.library.max_steps = self.max_steps;
        job
    }
}

/// A number for a site, and for whether it came out each way never, once or more often.
fn part_of_a_path(hit: &Hit) -> u64 {
    let mut hasher = DefaultHasher::new();
    (hit.site, hit.taken.map(|count| count.min(2))).hash(&mut hasher);
    hasher.finish()
}
