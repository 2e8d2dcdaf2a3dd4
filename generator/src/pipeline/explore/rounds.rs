//! Explores with samples of the arguments, then with all of the small ones, and then with those that
//! a search finds. A wider round may have too many states, so each keeps what it has found.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{TargetId, Value};

use crate::execute::explore::{ExploreJob, Limit, Round, Rounds};
use crate::execute::{self, Pool, SearchSettings};
use crate::os::interrupt;
use crate::pipeline::Instrumented;
use crate::pipeline::extend::Run;
use crate::plan::explore::{Extent, Gap, Machine, Moves};

/// How many values an integer may have to be taken whole, in each attempt.
const WIDTHS: [u128; 3] = [1 << u16::BITS, 1 << u8::BITS, 0];
/// A round after the first may make this many calls for each state that `--max-states` allows.
const CALLS_PER_STATE: u64 = 16;
/// It gets this many times fewer if even the first round had too many states.
const HOPELESS_DIVISOR: u64 = 64;
/// The same with a key, which is slow to compare, and whose fields often grow without end.
const KEYED_DIVISOR: u64 = 8;
const SEARCH_EVALUATIONS: u64 = 300_000;
const LONGEST_SEARCH: Duration = Duration::from_secs(20);
/// The dependencies that keep no state which their callers can read.
const STATELESS_CRATES: [&str; 4] = ["anyhow", "log", "sbst", "tracing"];

pub(super) struct Explorations<'a> {
    pub of: &'a Instrumented<'a>,
    pub machine: &'a Machine,
    pub pool: &'a Pool<'a>,
    pub run: &'a Run<'a>,
    pub started: Instant,
}

impl<'a> Explorations<'a> {
    pub fn make(&self) -> Result<Rounds<'a>> {
        let (mut rounds, mut extent) =
            (Rounds { all: Vec::new(), gaps: self.gaps(), evaluations: 0 }, Extent::default());
        self.explore(&extent, &mut rounds)?;
        let first = &rounds.all[0];
        let has_ended = matches!(first.traversal.explored.limit, Some(Limit::Told | Limit::Deaths));
        if first.moves.gaps.is_empty() || has_ended {
            return Ok(rounds);
        }
        for widest in WIDTHS {
            let wider = Extent { widest, has_literals: true, has_key: true, ..Extent::default() };
            if self.explore(&wider, &mut rounds)? {
                extent = wider;
                break;
            }
        }
        if rounds.widest().moves.has_samples && !interrupt::is_requested() {
            extent.found = self.search(&mut rounds)?;
            extent.has_literals = true;
            self.explore(&extent, &mut rounds)?;
        }
        Ok(rounds)
    }

    fn gaps(&self) -> Vec<Gap> {
        let crates = self.of.unit.dependencies.iter().map(|(name, _)| name);
        let used = crates.filter(|name| {
            self.machine.words.contains(*name) && !STATELESS_CRATES.contains(&name.as_str())
        });
        let used = used.map(|name| format!("it uses `{name}`, which may keep state of its own"));
        self.machine.gaps.iter().cloned().chain(used.map(Gap::in_transitions)).collect()
    }

    fn time_left(&self) -> Option<Duration> {
        self.run.effort.search.time.map(|time| time.saturating_sub(self.started.elapsed()))
    }

    /// Adds a round, unless one like it has been made. Returns whether that came to its end.
    fn explore(&self, extent: &Extent, rounds: &mut Rounds<'a>) -> Result<bool> {
        let (Self { of, machine, .. }, Run { effort, progress, .. }) = (self, self.run);
        let moves = Moves::new(machine, &of.plan.recipes, of.planner, extent);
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
        let budget = divisor.map(|by| effort.max_states.saturating_mul(CALLS_PER_STATE) / by);
        let job = ExploreJob {
            calls: moves.encoded.clone(),
            roles: machine.queries.iter().map(|query| query.role).collect(),
            fields: machine.fields.len(),
            seed: effort.search.seed,
            max_visits: effort.max_states,
            max_memory: of.setup.limits.memory_bytes / divisor.unwrap_or(1).min(KEYED_DIVISOR),
            budget,
            has_key: moves.has_key,
            has_every_step: rounds.gaps.iter().chain(&moves.gaps).all(|gap| !gap.hides_transitions),
            fatal: Vec::new(),
            max_calls: u64::MAX,
        };
        // A later round leaves time for a narrower one, or for the search.
        let time = self.time_left().map(|time| if budget.is_some() { time / 2 } else { time });
        progress.stage("exploring");
        let traversal =
            self.pool.explore(job, time, &of.unit.folder, |bytes| progress.exploring(bytes))?;
        let round = Round { moves, traversal };
        let is_finished = round.is_finished();
        rounds.all.push(round);
        Ok(is_finished)
    }

    /// The makers and the steps on the way to each branch that no round has taken.
    fn search(&self, rounds: &mut Rounds) -> Result<[Vec<Value>; 2]> {
        let (of, Run { effort, progress, .. }) = (self.of, self.run);
        let mut targets = of.targets();
        let tallies =
            self.machine.queries.iter().zip(&rounds.widest().traversal.explored.violations);
        let broken = tallies.filter(|(_, tally)| tally.is_met()).map(|(query, _)| query.function);
        let (broken, invariants) = (Vec::from_iter(broken), of.callable(true).into_iter());
        targets.extend(invariants.filter(|one| !broken.contains(&one.call.function)));
        let problem = of.problem(&targets, effort.seeding, &[]);
        let harnesses = targets.iter().map(|target| target.harness).collect();
        let pool = Pool::new(&of.setup, &problem, harnesses, effort.jobs.get())?;
        let settings = SearchSettings {
            time: self.time_left().map(|time| LONGEST_SEARCH.min(time / 2)),
            evaluations: Some(SEARCH_EVALUATIONS),
            ..effort.search
        };
        progress.stage("searching for arguments");
        let searched = execute::search(&pool, settings, false, |_, _| {})?;
        rounds.evaluations = searched.evaluations;

        let (Round { moves, traversal }, mut found) = (rounds.widest(), <[Vec<_>; 2]>::default());
        let mut reached = traversal.explored.reached.clone();
        let mut offers = Vec::new();
        for (at, archive) in searched.archives.iter().enumerate() {
            let taken = archive.covered().chain(archive.covered_by_failures());
            offers.extend(taken.map(|(branch, words)| (words, at, branch)));
        }
        // Each further call multiplies the states, so only the shortest input for a branch counts.
        offers.sort_by_key(|(words, ..)| words.len());
        for (words, at, branch) in offers {
            if problem.graph.is_goal(branch) && !reached.contains(branch) {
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
