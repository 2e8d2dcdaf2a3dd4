//! Explores with samples of the arguments, then with all of the small ones, and then with those that
//! a search finds. A wider round may have too many states, so each keeps what it has found.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Algorithm, TargetId, Value};

use crate::codegen;
use crate::execute::{self, ExploreJob, ExploreRound, ExploreRounds, Limit, Pool};
use crate::instrument::ProbedCrate;
use crate::model::SearchSettings;
use crate::os::interrupt;
use crate::pipeline::Pipeline;
use crate::plan::{Extent, Gap, Machine, Moves};

/// How many values an integer may have to be taken whole, in each attempt.
const WIDTHS: [u128; 3] = [1 << u16::BITS, 1 << u8::BITS, 0];
/// A round after the first may make this many calls for each state that `--max-states` allows.
const CALLS_PER_STATE: u64 = 16;
/// A later round gets this many times fewer calls if even the first round had too many states.
const HOPELESS_DIVISOR: u64 = 64;
/// A round with a key gets this many times fewer calls. A key is slow to compare, and its fields
/// often grow without end.
const KEYED_DIVISOR: u64 = 8;
const SEARCH_EVALUATIONS: u64 = 300_000;
const LONGEST_SEARCH: Duration = Duration::from_secs(20);
/// The dependencies that keep no state which their callers can read.
const STATELESS_CRATES: [&str; 4] = ["anyhow", "log", "sbst", "tracing"];

/// How far an exploration may go.
#[derive(Clone, Copy)]
pub struct ExploreBudget {
    /// The most visits of states.
    pub max_states: u64,
    pub time: Duration,
    /// The seed of the walks from which the measure is found, and of the search for arguments.
    pub seed: u64,
}

/// Decides which rounds to make.
pub struct RoundPlanner<'a> {
    pub pipeline: Pipeline<'a>,
    pub probed: &'a ProbedCrate<'a>,
    pub machine: &'a Machine,
    pub budget: ExploreBudget,
}

impl<'a> RoundPlanner<'a> {
    pub fn make_rounds(&self, pool: &Pool) -> Result<ExploreRounds<'a>> {
        let end = Instant::now() + self.budget.time;
        let mut rounds = ExploreRounds { all: Vec::new(), gaps: self.gaps(), evaluations: 0 };
        let mut extent = Extent::default();
        self.explore(pool, &extent, end, &mut rounds)?;
        let first = &rounds.all[0];
        let has_ended = matches!(first.traversal.explored.limit, Some(Limit::Told | Limit::Deaths));
        if first.moves.gaps.is_empty() || has_ended {
            return Ok(rounds);
        }
        for widest in WIDTHS {
            let wider = Extent { widest, has_literals: true, has_key: true, ..Extent::default() };
            if self.explore(pool, &wider, end, &mut rounds)? {
                extent = wider;
                break;
            }
        }
        if rounds.widest().moves.has_samples && !interrupt::is_requested() {
            extent.found = self.search(end, &mut rounds)?;
            extent.has_literals = true;
            self.explore(pool, &extent, end, &mut rounds)?;
        }
        Ok(rounds)
    }

    fn gaps(&self) -> Vec<Gap> {
        let crates = self.probed.unit.dependencies.iter().map(|(name, _)| name);
        let used = crates.filter(|name| {
            self.machine.words.contains(*name) && !STATELESS_CRATES.contains(&name.as_str())
        });
        let used = used.map(|name| format!("it uses `{name}`, which may keep state of its own"));
        self.machine.gaps.iter().cloned().chain(used.map(Gap::in_transitions)).collect()
    }

    /// Adds a round, unless one like it has been made. Returns whether that came to its end.
    fn explore(
        &self,
        pool: &Pool,
        extent: &Extent,
        end: Instant,
        rounds: &mut ExploreRounds<'a>,
    ) -> Result<bool> {
        let Self { pipeline: Pipeline { progress, .. }, probed, machine, budget: whole } = self;
        let moves =
            Moves::new(machine, &probed.plan.recipes, probed.planner, extent, codegen::way_text);
        if let Some(earlier) = rounds.all.iter().find(|round| round.moves.repeats(&moves)) {
            return Ok(earlier.is_finished());
        } else if interrupt::is_requested() && !rounds.all.is_empty() {
            return Ok(false);
        }
        let divisor = rounds.all.first().map(|first| match first.is_finished() {
            false => HOPELESS_DIVISOR,
            true if moves.has_key => KEYED_DIVISOR,
            true => 1,
        });
        let budget = divisor.map(|by| whole.max_states.saturating_mul(CALLS_PER_STATE) / by);
        let job = ExploreJob {
            calls: moves.encoded.clone(),
            roles: machine.queries.iter().map(|query| query.role).collect(),
            fields: machine.fields.len(),
            seed: whole.seed,
            max_visits: whole.max_states,
            max_memory: probed.setup.limits.memory_bytes / divisor.unwrap_or(1).min(KEYED_DIVISOR),
            budget,
            has_key: moves.has_key,
            has_every_step: rounds.gaps.iter().chain(&moves.gaps).all(|gap| !gap.hides_transitions),
            fatal: Vec::new(),
            max_calls: u64::MAX,
        };
        // A later round leaves time for a narrower one, or for the search.
        let left = end.saturating_duration_since(Instant::now());
        let time = if budget.is_some() { left / 2 } else { left };
        progress.stage("exploring");
        let traversal =
            pool.explore(job, time, &probed.unit.folder, |bytes| progress.exploring(bytes))?;
        let round = ExploreRound { moves, traversal };
        let is_finished = round.is_finished();
        rounds.all.push(round);
        Ok(is_finished)
    }

    /// The makers and the steps on the way to each branch that no round has taken.
    fn search(&self, end: Instant, rounds: &mut ExploreRounds) -> Result<[Vec<Value>; 2]> {
        let Self { pipeline, probed, .. } = self;
        let mut targets = probed.targets();
        let tallies =
            self.machine.queries.iter().zip(&rounds.widest().traversal.explored.violations);
        let broken = tallies.filter(|(_, tally)| tally.is_met()).map(|(query, _)| query.function);
        let broken = Vec::from_iter(broken);
        let invariants = probed.excluded_targets().into_iter();
        targets.extend(invariants.filter(|one| !broken.contains(&one.call.function)));
        let problem = probed.problem(&targets, true, &[]);
        let pool = pipeline.workers(probed, &targets, &problem)?;
        let settings = SearchSettings {
            algorithm: Algorithm::Auto,
            seed: self.budget.seed,
            time: Some(LONGEST_SEARCH.min(end.saturating_duration_since(Instant::now()) / 2)),
            evaluations: Some(SEARCH_EVALUATIONS),
        };
        pipeline.progress.stage("searching for arguments");
        let searched = execute::run_campaign(
            &pool,
            Vec::new(),
            settings,
            pipeline.schedule,
            false,
            |_, _| {},
        )?;
        rounds.evaluations = searched.evaluations;

        let ExploreRound { moves, traversal } = rounds.widest();
        let mut found = <[Vec<_>; 2]>::default();
        let mut reached = traversal.explored.reached.clone();
        let mut offers = Vec::new();
        for (at, archive) in searched.archives.iter().enumerate() {
            let taken = archive.covered().chain(archive.covered_by_failures());
            offers.extend(taken.map(|(branch, words)| (words, at, branch)));
        }
        // Each further call multiplies the states, so only the shortest input for a branch counts.
        offers.sort_by_key(|(words, ..)| words.len());
        for (words, at, branch) in offers {
            if problem.graph.is_counted(branch) && !reached.contains(branch) {
                reached.insert(branch);
                moves.take_apart(
                    targets[at].call,
                    &problem.decode(TargetId(at), words),
                    &mut found,
                );
            }
        }
        Ok(found)
    }
}
