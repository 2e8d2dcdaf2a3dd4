//! Combines the other algorithms over one archive, each with a fixed share of the effort.

use serde::{Deserialize, Serialize};

use super::hill_climb::HillClimb;
use super::random;
use super::whole_suite::WholeSuite;
use crate::executor::Stop;
use crate::gate::Gate;

/// Random inputs come first, because they take the easy branches for next to nothing.
const OPENING: u32 = 16;
const MUTANTS_PER_STEP: u32 = 16;

#[derive(Clone, Copy)]
enum Tactic {
    MutateArchive,
    HillClimb,
    WholeSuite,
    Random,
}

const SHARES: [(Tactic, u64); 4] = [
    (Tactic::MutateArchive, 10),
    (Tactic::HillClimb, 7),
    (Tactic::WholeSuite, 2),
    (Tactic::Random, 1),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Auto {
    opened: u32,
    /// The effort spent on each of `SHARES`.
    spent: [u64; SHARES.len()],
    hill_climb: HillClimb,
    whole_suite: WholeSuite,
}

impl Auto {
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        if self.opened < OPENING {
            self.opened += 1;
            let input = gate.sampler().extreme_input();
            return random::step(gate).and_then(|()| gate.evaluate(&input).map(drop));
        }
        // The tactic that is furthest behind its share. The head start orders the first turns.
        let behind = |&at: &usize| (self.spent[at] + 256) / SHARES[at].1;
        let next = (0..SHARES.len()).min_by_key(behind).unwrap_or(0);
        let before = gate.effort();
        let result = match SHARES[next].0 {
            Tactic::MutateArchive => mutate_archive(gate),
            Tactic::HillClimb => self.hill_climb.step(gate),
            Tactic::WholeSuite => self.whole_suite.step(gate),
            Tactic::Random => random::step(gate),
        };
        self.spent[next] += gate.effort() - before;
        result
    }
}

/// Tries mutants of the input that came nearest to some goal.
fn mutate_archive(gate: &mut Gate) -> Result<(), Stop> {
    let nearest = gate.pick_goal().and_then(|goal| Some(gate.archive().entry(goal)?.input.clone()));
    let Some(other) = gate.pick_archived() else { return random::step(gate) };
    let parent = nearest.as_ref().unwrap_or(&other);
    let mut mutant = parent.clone();
    for turn in 0..MUTANTS_PER_STEP {
        // One in four starts elsewhere: the nearest input to a flat goal is just the first.
        let (base, donor) =
            [(parent, parent), (parent, &other), (parent, parent), (&other, parent)]
                [turn as usize % 4];
        mutant.clone_from(base);
        gate.sampler().mutate(&mut mutant, donor);
        gate.evaluate(&mutant)?;
    }
    Ok(())
}
