//! Shares the search for killing inputs among targets, once their branches have been searched.
//!
//! First each target tries what its archive holds. Then each live mutant is chased by the targets
//! that came nearest, with more effort in each stage. As in a campaign, a wave depends only on
//! those before it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rand::SeedableRng;

use super::job::{Lead, MutantJob};
use super::mutant::{MutantId, MutantSet};
use crate::coverage::{Archive, Problem, TargetId};
use crate::input::{Input, Pantry};
use crate::random::{Dice, Random};

/// The effort for each live mutant in each stage. The last ones follow only while stages kill.
const STAGES: [u64; 6] = [200, 800, 3_200, 12_800, 51_200, 204_800];
const SURE_STAGES: usize = 3;
/// A target tries its smallest inputs before the first stage, and all of them before this one.
const FIRST_REPLAY_EFFORT: u64 = 8_000;
const FULL_REPLAY: (usize, u64) = (2, 400_000);
/// A chase may start over from the inputs that killed this many mutants on each side of its own.
const NEIGHBOURS: usize = 3;
/// Waves are small, so that a mutant that many targets reach is mostly killed once.
const WAVE: usize = 8;
/// A chase has this effort at most, so that one target can use many cores.
const LONGEST_CHASE: u64 = 400_000;
/// A chase takes this many inputs along to borrow from.
const DONORS: usize = 96;

/// The search for inputs that kill a crate's mutants.
pub struct MutantSearch<'a> {
    problem: &'a Problem,
    random: Random,
    pools: Vec<Vec<Input>>,
    leads: Vec<BTreeMap<MutantId, Lead>>,
    /// For each target, the place in its pool of the input that killed each mutant.
    killers: Vec<BTreeMap<MutantId, usize>>,
    pantry: Pantry,
    /// The chases of this stage that are yet to go out: a target, its quarry, and the effort.
    pending: VecDeque<(TargetId, Vec<MutantId>, u64)>,
    stage: usize,
    kills_before: usize,
    inputs_left: u64,
    /// Those that are dead, or not wanted.
    settled: MutantSet,
    /// The target whose own code a mutant is in.
    owner: &'a dyn Fn(MutantId) -> Option<TargetId>,
    /// Those that only another target has killed. Their owners go on for the first stages, or
    /// their own tests would check little.
    owed: BTreeMap<MutantId, TargetId>,
    kills: Vec<Kill>,
}

/// The first input that was found to kill a mutant.
pub struct Kill {
    /// The mutant.
    pub mutant: MutantId,
    /// The target that the input is for.
    pub target: TargetId,
    /// The input.
    pub input: Input,
}

impl<'a> MutantSearch<'a> {
    /// Starts from each target's archive. It tries `most_inputs` new ones at most, and leaves the
    /// `unwanted` mutants alone.
    pub fn new(
        problem: &'a Problem,
        archives: &[Archive],
        seed: u64,
        most_inputs: Option<u64>,
        unwanted: MutantSet,
        owner: &'a dyn Fn(MutantId) -> Option<TargetId>,
    ) -> Self {
        let (mut pantry, mut pools) = (Pantry::default(), Vec::new());
        for (archive, target) in archives.iter().zip(&problem.targets) {
            let mut pool = archive.inputs.clone();
            pool.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            pool.dedup();
            let covering: BTreeSet<_> = archive.covered().map(|(_, input)| input).collect();
            covering
                .into_iter()
                .filter(|_| problem.seeding)
                .for_each(|input| pantry.store(&problem.grammar, target.input, input));
            pools.push(pool);
        }
        Self {
            problem,
            random: Random::seed_from_u64(seed),
            leads: vec![BTreeMap::new(); pools.len()],
            pending: replays(pools.len(), FIRST_REPLAY_EFFORT).collect(),
            killers: vec![BTreeMap::new(); pools.len()],
            pools,
            pantry,
            stage: 0,
            kills_before: 0,
            inputs_left: most_inputs.unwrap_or(u64::MAX),
            settled: unwanted,
            owner,
            owed: BTreeMap::new(),
            kills: Vec::new(),
        }
    }

    /// The next chases. There are none when the hunt is over.
    pub fn next_wave(&mut self) -> Vec<MutantJob> {
        let mut wave = Vec::new();
        while wave.len() < WAVE
            && (!self.pending.is_empty() || (wave.is_empty() && self.plan_a_stage()))
        {
            let Some((target, mut quarry, effort)) = self.pending.pop_front() else { continue };
            let is_replay = quarry.is_empty();
            quarry.retain(|&mutant| self.is_open(mutant, target));
            if is_replay || !quarry.is_empty() {
                wave.push(self.chase(target, quarry, effort));
            }
        }
        wave
    }

    fn is_open(&self, mutant: MutantId, target: TargetId) -> bool {
        !self.settled.contains(mutant)
            || (self.stage <= SURE_STAGES && self.owed.get(&mutant) == Some(&target))
    }

    /// Gives each live mutant to the target that came nearest, and to any other that reaches it.
    fn plan_a_stage(&mut self) -> bool {
        let has_killed =
            std::mem::replace(&mut self.kills_before, self.kills.len()) < self.kills.len();
        let Some(&effort) =
            STAGES.get(self.stage).filter(|_| has_killed || self.stage < SURE_STAGES)
        else {
            return false;
        };
        if self.stage == FULL_REPLAY.0 {
            self.pending.extend(replays(self.pools.len(), FULL_REPLAY.1));
        }
        self.stage += 1;
        let mut chasers: BTreeMap<MutantId, Vec<_>> = BTreeMap::new();
        for (at, leads) in self.leads.iter().enumerate() {
            let open = || leads.iter().filter(|(mutant, _)| self.is_open(**mutant, TargetId(at)));
            let reach = open().count();
            open().for_each(|(&mutant, lead)| {
                chasers.entry(mutant).or_default().push((lead.gap, reach, at))
            });
        }
        // An input costs some effort, so this keeps the count of inputs too.
        let effort = effort.min(self.inputs_left / (2 * chasers.len().max(1) as u64));
        let mut quarries = vec![Vec::new(); self.leads.len()];
        for (mutant, targets) in chasers.into_iter().filter(|_| effort > 0) {
            let chosen = [targets.iter().min(), self.random.pick(&targets)];
            chosen.into_iter().flatten().for_each(|&(.., at)| quarries[at].push(mutant));
        }
        for (at, quarry) in quarries.iter().enumerate() {
            let pieces = quarry.chunks((LONGEST_CHASE / effort.max(1)).max(1) as usize);
            self.pending.extend(pieces.map(|piece| (TargetId(at), piece.to_vec(), effort)));
        }
        true
    }

    fn chase(&mut self, target: TargetId, quarry: Vec<MutantId>, effort: u64) -> MutantJob {
        let (known, shape) = (&self.pools[target.0], self.problem.targets[target.0].input);
        let pool = match quarry.is_empty() {
            true => known.clone(),
            false => (0..DONORS).filter_map(|_| self.random.pick(known).cloned()).collect(),
        };
        let mut leads = self.leads[target.0].clone();
        leads.retain(|&mutant, _| self.is_open(mutant, target));
        let mut settled = self.settled.clone();
        self.owed
            .keys()
            .filter(|&&mutant| self.is_open(mutant, target))
            .for_each(|&mutant| settled.remove(mutant));
        let killers = &self.killers[target.0];
        let near = |&mutant: &MutantId| {
            let (before, after) = (killers.range(..mutant).rev(), killers.range(mutant..));
            let places = before.take(NEIGHBOURS).chain(after.take(NEIGHBOURS)).map(|(_, at)| *at);
            (mutant, BTreeSet::from_iter(places).into_iter().map(|at| known[at].clone()).collect())
        };
        MutantJob {
            target,
            random: Random::from_rng(&mut self.random),
            pool,
            parts: self.pantry.serve(&self.problem.grammar, shape, &mut self.random),
            quarry: quarry.iter().map(near).collect(),
            effort,
            settled,
            leads,
            kills: Vec::new(),
            inputs: 0,
        }
    }

    /// Takes a chase that has been run. Those of a wave must come back in the order they went out.
    pub fn merge(&mut self, MutantJob { target, leads, kills, inputs, .. }: MutantJob) {
        self.inputs_left = self.inputs_left.saturating_sub(inputs);
        for (mutant, lead) in leads {
            let own = self.leads[target.0].get(&mutant);
            if own.is_none_or(|own| lead.gap <= own.gap) {
                self.leads[target.0].insert(mutant, lead);
            }
        }
        for (mutant, input) in kills {
            let pool = &mut self.pools[target.0];
            let at = pool.iter().position(|known| *known == input).unwrap_or(pool.len());
            self.killers[target.0].insert(mutant, at);
            if at == pool.len() {
                if self.problem.seeding {
                    self.pantry.store(
                        &self.problem.grammar,
                        self.problem.targets[target.0].input,
                        &input,
                    );
                }
                pool.push(input.clone());
            }
            match (self.owner)(mutant) {
                Some(owner) if owner == target => _ = self.owed.remove(&mutant),
                Some(owner) if !self.settled.contains(mutant) => {
                    _ = self.owed.insert(mutant, owner)
                }
                _ => {}
            }
            self.settled.insert(mutant);
            self.kills.push(Kill { mutant, target, input });
        }
    }

    /// The kills, and the mutants that were reached and are still alive.
    pub fn finish(self) -> (Vec<Kill>, BTreeSet<MutantId>) {
        let reached = self.leads.iter().flat_map(BTreeMap::keys).copied();
        let alive = reached.filter(|mutant| !self.settled.contains(*mutant)).collect();
        (self.kills, alive)
    }
}

fn replays(targets: usize, effort: u64) -> impl Iterator<Item = (TargetId, Vec<MutantId>, u64)> {
    (0..targets).map(move |at| (TargetId(at), Vec::new(), effort))
}
