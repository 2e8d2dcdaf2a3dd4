//! Shares the search for killing inputs among targets, once their branches have been searched.
//!
//! First each target replays its archive. Then, in stages of rising effort, each live mutant goes
//! to the targets that came nearest to it. As in a campaign, a wave of jobs depends only on the
//! waves before it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rand::SeedableRng;

use super::job::{Aim, MutantJob, NearestInput};
use super::mutant::{Gap, MutantId, MutantSet};
use crate::coverage::{Archive, Problem, TargetId};
use crate::input::{FragmentPool, Input};
use crate::random::{Random, RngExt};

/// The effort for each live mutant in each stage. After the first `SURE_STAGES`, a stage follows
/// only if the one before it killed a mutant.
const STAGES: [u64; 6] = [200, 800, 3_200, 12_800, 51_200, 204_800];
const SURE_STAGES: usize = 3;
/// Before the first stage, each target replays its inputs, smallest first, within this effort.
const FIRST_REPLAY_EFFORT: u64 = 8_000;
/// Before this stage, each target replays its inputs again, within `FULL_REPLAY_EFFORT`.
const FULL_REPLAY_STAGE: usize = 2;
const FULL_REPLAY_EFFORT: u64 = 400_000;
/// A mutant's hints are the inputs that killed this many mutants on each side of it.
const NEIGHBOURS: usize = 3;
/// The number of jobs in a wave. It is small, so that a mutant that many targets reach is seldom
/// killed twice.
const WAVE: usize = 8;
/// The most effort of one job, so that one target can use many cores.
const LONGEST_JOB: u64 = 400_000;
/// The number of inputs that a job takes along to borrow parts from.
const DONORS: usize = 96;

/// The search for inputs that kill a crate's mutants.
pub struct MutantSearch<'a> {
    problem: &'a Problem,
    random: Random,
    /// For each target, its known inputs.
    pools: Vec<Vec<Cow<'a, [u128]>>>,
    nearest_inputs: Vec<BTreeMap<MutantId, NearestInput>>,
    /// For each target and each mutant that it killed, the index of the killing input in the
    /// target's pool.
    killers: Vec<BTreeMap<MutantId, usize>>,
    fragment_pool: FragmentPool,
    /// The jobs of this stage that are yet to be given out.
    pending: VecDeque<PendingJob>,
    stage: usize,
    kills_before: usize,
    inputs_left: u64,
    /// The mutants that are dead, or not wanted.
    settled: MutantSet,
    /// Gives the target whose own code a mutant is in.
    owner: &'a dyn Fn(MutantId) -> Option<TargetId>,
    /// The mutants that only another target has killed, each with its owner. The owner keeps trying
    /// for the first stages, or its own tests would check little.
    killed_elsewhere: BTreeMap<MutantId, TargetId>,
    kills: Vec<Kill>,
}

/// A job that has been planned, and not yet handed out.
struct PendingJob {
    target: TargetId,
    /// Empty for a job that only replays the target's known inputs.
    aims: Vec<MutantId>,
    effort: u64,
}

/// A target that reaches some mutant. The least contender is the likeliest to kill it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Contender {
    gap: Gap,
    /// How many live mutants the target reaches.
    reach: usize,
    target: usize,
}

/// The first input that was found to kill a mutant.
pub struct Kill {
    /// The mutant that was killed.
    pub mutant: MutantId,
    /// The target that the input is for.
    pub target: TargetId,
    /// The killing input.
    pub input: Input,
}

impl<'a> MutantSearch<'a> {
    /// Starts from each target's archive. The search tries at most `most_inputs` new inputs, and
    /// ignores the `unwanted` mutants.
    pub fn new(
        problem: &'a Problem,
        archives: &'a [Archive],
        seed: u64,
        most_inputs: Option<u64>,
        unwanted: MutantSet,
        owner: &'a dyn Fn(MutantId) -> Option<TargetId>,
    ) -> Self {
        let mut fragment_pool = FragmentPool::default();
        let mut pools = Vec::new();
        for (archive, target) in archives.iter().zip(&problem.targets) {
            let mut pool: Vec<_> = archive.inputs.iter().map(Cow::from).collect();
            pool.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            pool.dedup();
            let covering: BTreeSet<_> = archive.covered().map(|(_, input)| input).collect();
            covering
                .into_iter()
                .filter(|_| problem.seeding)
                .for_each(|input| fragment_pool.store(&problem.grammar, target.input, input));
            pools.push(pool);
        }
        Self {
            problem,
            random: Random::seed_from_u64(seed),
            nearest_inputs: vec![BTreeMap::new(); pools.len()],
            pending: replays(pools.len(), FIRST_REPLAY_EFFORT).collect(),
            killers: vec![BTreeMap::new(); pools.len()],
            pools,
            fragment_pool,
            stage: 0,
            kills_before: 0,
            inputs_left: most_inputs.unwrap_or(u64::MAX),
            settled: unwanted,
            owner,
            killed_elsewhere: BTreeMap::new(),
            kills: Vec::new(),
        }
    }

    /// Plans the next jobs. The list is empty when the search is over.
    pub fn next_wave(&mut self) -> Vec<MutantJob> {
        let mut wave = Vec::new();
        while wave.len() < WAVE
            && (!self.pending.is_empty() || (wave.is_empty() && self.plan_a_stage()))
        {
            let Some(PendingJob { target, mut aims, effort }) = self.pending.pop_front() else {
                continue;
            };
            let is_replay = aims.is_empty();
            aims.retain(|&mutant| self.is_open(mutant, target));
            if is_replay || !aims.is_empty() {
                wave.push(self.job(target, aims, effort));
            }
        }
        wave
    }

    fn is_open(&self, mutant: MutantId, target: TargetId) -> bool {
        !self.settled.contains(mutant)
            || (self.stage <= SURE_STAGES && self.killed_elsewhere.get(&mutant) == Some(&target))
    }

    /// Gives each live mutant to the target that came nearest, and to a random target that reaches
    /// it. Returns false if no stage is left.
    fn plan_a_stage(&mut self) -> bool {
        let has_killed =
            std::mem::replace(&mut self.kills_before, self.kills.len()) < self.kills.len();
        let Some(&effort) =
            STAGES.get(self.stage).filter(|_| has_killed || self.stage < SURE_STAGES)
        else {
            return false;
        };
        if self.stage == FULL_REPLAY_STAGE {
            self.pending.extend(replays(self.pools.len(), FULL_REPLAY_EFFORT));
        }
        self.stage += 1;
        let mut candidates: BTreeMap<MutantId, Vec<_>> = BTreeMap::new();
        for (at, nearest_inputs) in self.nearest_inputs.iter().enumerate() {
            let open =
                || nearest_inputs.iter().filter(|(mutant, _)| self.is_open(**mutant, TargetId(at)));
            let reach = open().count();
            open().for_each(|(&mutant, nearest)| {
                candidates.entry(mutant).or_default().push(Contender {
                    gap: nearest.gap,
                    reach,
                    target: at,
                })
            });
        }
        // Each input costs some effort, so a limit on effort also limits the number of inputs.
        let effort = effort.min(self.inputs_left / (2 * candidates.len().max(1) as u64));
        let mut assigned = vec![Vec::new(); self.nearest_inputs.len()];
        for (mutant, targets) in candidates.into_iter().filter(|_| effort > 0) {
            let chosen = [targets.iter().min(), self.random.pick(&targets)];
            chosen.into_iter().flatten().for_each(|one| assigned[one.target].push(mutant));
        }
        for (at, aims) in assigned.iter().enumerate() {
            let pieces = aims.chunks((LONGEST_JOB / effort.max(1)).max(1) as usize);
            self.pending.extend(pieces.map(|piece| PendingJob {
                target: TargetId(at),
                aims: piece.to_vec(),
                effort,
            }));
        }
        true
    }

    fn job(&mut self, target: TargetId, aims: Vec<MutantId>, effort: u64) -> MutantJob {
        let known = &self.pools[target.0];
        let shape = self.problem.targets[target.0].input;
        let pool = match aims.is_empty() {
            true => known.iter().map(|input| input.to_vec()).collect(),
            false => (0..DONORS).filter_map(|_| Some(self.random.pick(known)?.to_vec())).collect(),
        };
        let mut nearest_inputs = self.nearest_inputs[target.0].clone();
        nearest_inputs.retain(|&mutant, _| self.is_open(mutant, target));
        let mut settled = self.settled.clone();
        self.killed_elsewhere
            .keys()
            .filter(|&&mutant| self.is_open(mutant, target))
            .for_each(|&mutant| settled.remove(mutant));
        let killers = &self.killers[target.0];
        let with_hints = |&mutant: &MutantId| {
            let before = killers.range(..mutant).rev();
            let after = killers.range(mutant..);
            let places = before.take(NEIGHBOURS).chain(after.take(NEIGHBOURS)).map(|(_, at)| *at);
            let hints = BTreeSet::from_iter(places).into_iter().map(|at| known[at].to_vec());
            Aim { mutant, hints: hints.collect() }
        };
        MutantJob {
            target,
            random: Random::from_rng(&mut self.random),
            pool,
            fragments: self.fragment_pool.sample(&self.problem.grammar, shape, &mut self.random),
            aims: aims.iter().map(with_hints).collect(),
            effort,
            settled,
            nearest_inputs,
            kills: Vec::new(),
            inputs: 0,
        }
    }

    /// Takes the results of a job. The jobs of a wave must be merged in the order they were given
    /// out.
    pub fn merge(&mut self, MutantJob { target, nearest_inputs, kills, inputs, .. }: MutantJob) {
        self.inputs_left = self.inputs_left.saturating_sub(inputs);
        for (mutant, nearest) in nearest_inputs {
            let own = self.nearest_inputs[target.0].get(&mutant);
            if own.is_none_or(|own| nearest.gap <= own.gap) {
                self.nearest_inputs[target.0].insert(mutant, nearest);
            }
        }
        for (mutant, input) in kills {
            let pool = &mut self.pools[target.0];
            let at = pool.iter().position(|known| *known == input).unwrap_or(pool.len());
            self.killers[target.0].insert(mutant, at);
            if at == pool.len() {
                if self.problem.seeding {
                    self.fragment_pool.store(
                        &self.problem.grammar,
                        self.problem.targets[target.0].input,
                        &input,
                    );
                }
                pool.push(input.clone().into());
            }
            match (self.owner)(mutant) {
                Some(owner) if owner == target => _ = self.killed_elsewhere.remove(&mutant),
                Some(owner) if !self.settled.contains(mutant) => {
                    _ = self.killed_elsewhere.insert(mutant, owner)
                }
                _ => {}
            }
            self.settled.insert(mutant);
            self.kills.push(Kill { mutant, target, input });
        }
        // A target may reach thousands of mutants, and most of them are soon dead.
        let mut nearest_inputs = std::mem::take(&mut self.nearest_inputs[target.0]);
        nearest_inputs.retain(|&mutant, _| self.is_open(mutant, target));
        self.nearest_inputs[target.0] = nearest_inputs;
    }

    /// The kills, and the mutants that were reached and are still alive.
    pub fn finish(self) -> (Vec<Kill>, BTreeSet<MutantId>) {
        let reached = self.nearest_inputs.iter().flat_map(BTreeMap::keys).copied();
        let alive = reached.filter(|mutant| !self.settled.contains(*mutant)).collect();
        (self.kills, alive)
    }
}

fn replays(targets: usize, effort: u64) -> impl Iterator<Item = PendingJob> {
    (0..targets).map(move |at| PendingJob { target: TargetId(at), aims: Vec::new(), effort })
}
