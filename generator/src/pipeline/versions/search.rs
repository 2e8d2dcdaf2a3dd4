//! Searches for inputs on which the versions differ. Each version guides the search in turn, and
//! every input runs on both.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Input, Problem, TargetId, Validator, Value};

use super::Versions;
use crate::execute::{
    self, Compared, Counterpart, Divergence, Harnesses, Latitude, MutantWorkers, Pool, Searched,
    Suspect,
};
use crate::instrument::{Changes, ProbedCrate};
use crate::model::{PrivateNames, SearchSettings, Side, Sides, Target};
use crate::schedule::Stage;
use crate::suite::Promoter;
use crate::{analysis, util};

/// The time of a search that was given no budget: once, for each target, and at most.
const USUAL_SECONDS: (f64, f64, f64) = (3.0, 0.02, 30.0);
/// While no difference has shown, such a search goes on until the run has taken about so long, as a user waits that long.
const USUAL_RUN: Duration = Duration::from_secs(11);
/// The shares of a version's budget for its branches, and for the mutants of its changes. The rest,
/// and the time that those leave, is for mutating the inputs that they find.
const SHARES: (f64, f64) = (0.5, 0.2);
/// Of the targets that meet the same changes and differ in the same way, so many have their inputs shrunk.
const MOST_OF_A_CAUSE: usize = 6;

/// One version of a crate, as the search sees it.
pub struct Version<'a> {
    pub probed: &'a ProbedCrate<'a>,
    pub targets: Vec<Target<'a>>,
    pub changes: Changes,
    pub problem: Problem,
}

/// What the searches of one crate have found.
pub struct Suspicions {
    /// For each target, the calls that each version has guided.
    pub compared: Sides<Vec<Compared>>,
    /// The small inputs on which the versions seem to differ.
    pub inputs: Vec<(TargetId, Value)>,
}

impl<'a> Version<'a> {
    /// Each version's search also draws on the literals of the other, and on those of the package's tests.
    pub fn both(probed: &'a Sides<ProbedCrate<'a>>, seeding: bool) -> Sides<Self> {
        let ProbedCrate { unit, secrets, .. } = &probed.current;
        let from_tests = match seeding {
            true => analysis::test_literals(&unit.package_root(), &secrets.hidden),
            false => Vec::new(),
        };
        let mut both = Sides::each(|side| {
            let (probed, targets) = (&probed[side], probed[side].targets_and_laws());
            let changes = Changes::of(probed);
            let problem = Problem {
                focus: changes.focus.clone(),
                ..probed.problem(&targets, seeding, &from_tests)
            };
            Self { probed, targets, changes, problem }
        });
        let Sides { baseline, current } = &mut both;
        baseline.problem.share_literals(&mut current.problem);
        both
    }
}

impl Sides<Version<'_>> {
    pub fn private_names(&self) -> PrivateNames {
        let mut names = PrivateNames::default();
        for version in [&self.baseline, &self.current] {
            version.probed.planner.catalogue.add_private_names(&mut names);
        }
        names
    }
}

impl Versions<'_> {
    pub fn search(
        &self,
        versions: &Sides<Version>,
        private_names: &PrivateNames,
        settings: SearchSettings,
        searches_mutants: bool,
    ) -> Result<Suspicions> {
        let pipeline = self.pipelines.current;
        pipeline.progress.stage("searching for differences");
        let (once, each, most) = USUAL_SECONDS;
        let usual =
            Duration::from_secs_f64(most.min(once + each * versions.current.targets.len() as f64));
        let longer = usual.max(USUAL_RUN.saturating_sub(pipeline.project.clock.elapsed()));
        let most = pipeline.schedule.time_to_search()(0);
        let mut suspicions = Suspicions { compared: Sides::default(), inputs: Vec::new() };
        for side in [Side::Current, Side::Baseline] {
            let Version { probed, targets, changes, problem } = &versions[side];
            let latitude = |Target { function, .. }: &Target| Latitude {
                has_any_order: function.promises_no_order(),
                is_debug_text: function.implements("Debug", "fmt"),
            };
            let counterpart = Counterpart {
                library: versions[side.other()].probed.setup.library.clone(),
                marks: changes.marks.clone(),
                private_names: private_names.clone(),
                targets: versions.current.targets.iter().map(latitude).collect(),
            };
            let pool = Pool::new(
                &probed.setup,
                problem,
                Harnesses::of(targets),
                Some(counterpart),
                pipeline.scope.jobs.get(),
            )?;
            let usual = if suspicions.inputs.is_empty() { longer } else { usual };
            let time = util::earliest(
                settings.time.or(settings.evaluations.is_none().then_some(usual)),
                most,
            );
            let half = SearchSettings { time, ..settings }.part(0.5);
            self.search_guided_by(&versions[side], &pool, half, searches_mutants)?;
            let compared = pool.compared();
            let suspects = most_telling(&compared, &versions[side]);
            log::info!("{} inputs are suspects", suspects.len());
            let end = pipeline.schedule.part(0.5).end_of(Stage::Shrinking, suspects.len());
            suspicions.inputs.extend(pool.shrink_suspects(suspects, end)?);
            suspicions.inputs.extend(pool.fatal_inputs());
            suspicions.compared[side] = compared;
        }
        Ok(suspicions)
    }

    pub(super) fn starting_points(&self, targets: &[Target]) -> Vec<Vec<Input>> {
        self.saved
            .map_or_else(|| vec![Vec::new(); targets.len()], |saved| saved.starting_points(targets))
    }

    fn search_guided_by(
        &self,
        version: &Version,
        pool: &Pool,
        whole: SearchSettings,
        searches_mutants: bool,
    ) -> Result<()> {
        let (started, (for_branches, for_mutants)) = (Instant::now(), SHARES);
        let schedule = self.pipelines.current.schedule;
        let searched = execute::run_campaign(
            pool,
            self.starting_points(&version.targets),
            whole.part(for_branches),
            schedule,
            false,
            |_, _| (),
        )?;
        log::info!("the branches took {} evaluations", searched.evaluations);
        // An input that tells changed code from its mutants may well tell it from its other version.
        let settings = whole.part(for_mutants);
        let searched = Searched { time_left: settings.time, ..searched };
        let Version { probed, changes, targets, problem } = version;
        if searches_mutants && probed.setup.sandbox.is_confined() && !changes.all.is_empty() {
            let mut workers = MutantWorkers::new(pool, Vec::new(), probed.build.has_unsafe_code);
            workers.search(&searched, settings, changes.distant_mutants.clone())?;
        }
        let time = whole.time.map(|time| time.saturating_sub(started.elapsed()));
        let promoter = Promoter::new(targets);
        let promote = |target, words: &[u128]| {
            let each = promoter.inputs(target, &problem.decode(target, words)).into_iter();
            let valid = each.filter(|&(target, ref it)| {
                Validator { problem, target, last_mutant: 0 }.value(it)
            });
            valid.map(|(target, input)| (target, problem.encode(target, &input))).collect()
        };
        let settings = SearchSettings { time, ..whole.part(1.0 - for_branches - for_mutants) };
        pool.search_divergence(&searched.archives, settings, &promote)
    }
}

/// For each cause, the suspects of the functions that have the change, and those with the smallest inputs.
fn most_telling(
    compared: &[Compared],
    Version { targets, changes, .. }: &Version,
) -> Vec<(TargetId, Suspect)> {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for (id, of_target) in (0..).map(TargetId).zip(compared) {
        let is_telling = |it: &&Suspect| {
            !targets[id.0].is_law || matches!(it.divergence, Divergence::Ending(..))
        };
        for suspect in of_target.suspects.iter().filter(is_telling) {
            let function = Some(targets[id.0].call.function);
            // The worker's memory, and so the index, may have been written over.
            let is_own = suspect
                .changes
                .iter()
                .any(|it| changes.all.get(it.0).is_some_and(|it| it.function == function));
            let apart = (is_own || suspect.changes.is_empty()).then_some(id);
            by_cause
                .entry((suspect.changes.len(), &suspect.changes, suspect.kind(), apart))
                .or_default()
                .push((id, suspect));
        }
    }
    let smallest = by_cause.into_values().flat_map(|mut all| {
        all.sort_by_key(|(_, suspect)| suspect.input.len());
        all.into_iter().take(MOST_OF_A_CAUSE).map(|(id, suspect)| (id, suspect.clone()))
    });
    smallest.collect()
}
