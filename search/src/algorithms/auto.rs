//! Takes turns among tactics over one archive. One that has stopped gaining gets fewer turns.

use serde::{Deserialize, Serialize};

use super::avm::Avm;
use super::random::RandomSearch;
use crate::engine::{Gate, Purpose};
use crate::input::{Input, Specimen};
use crate::random::Dice;
use crate::stop::Stop;
use crate::techniques;

/// Random inputs come first, because they take the easy branches for next to nothing.
const OPENING: u32 = 10;
const MUTANTS_PER_STEP: u32 = 48;
const SWEEPS_PER_STEP: u32 = 3;
const RANDOM_PER_STEP: u32 = 8;
/// For each such effort without a gain, a tactic pays once more for its turns.
const PATIENCE: u64 = 20_000;
/// Solving is the quickest way to most branches, so the others wait until it has had this effort.
const HEAD_START: u64 = 400;

#[derive(Clone, Copy, PartialEq)]
enum Tactic {
    Solve,
    Mutate,
    Avm,
    Random,
}

/// Each tactic with its share of the effort, and the most by which that is divided.
const TACTICS: [(Tactic, u64, u64); 4] =
    [(Tactic::Solve, 8, 4), (Tactic::Mutate, 12, 1), (Tactic::Avm, 3, 3), (Tactic::Random, 1, 1)];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Auto {
    opened: u32,
    /// For each tactic, what it has paid, and its effort since it last gained.
    accounts: [(u64, u64); TACTICS.len()],
    avm: Avm,
    random: RandomSearch,
    #[serde(skip)]
    buffers: (Specimen, Specimen, Input),
}

impl Auto {
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        // With nothing left to cover, what is left to find is an overflow.
        if self.opened < OPENING || gate.open_goals().is_empty() {
            self.opened += 1;
            return self.random.step(gate).and_then(|()| self.random.extreme_step(gate));
        }
        let wait = |tactic| if tactic == Tactic::Solve { 0 } else { HEAD_START };
        let behind = |&at: &usize| (self.accounts[at].0 + wait(TACTICS[at].0)) / TACTICS[at].1;
        let next = (0..TACTICS.len()).min_by_key(behind).unwrap_or(0);
        let (effort, gains) = (gate.effort(), gate.gains());
        let result = match TACTICS[next].0 {
            Tactic::Solve => techniques::solve(gate)
                .and_then(|had_goal| if had_goal { Ok(()) } else { self.random.step(gate) }),
            Tactic::Mutate => self.mutate(gate),
            Tactic::Avm => self.avm.step(gate),
            Tactic::Random => (0..RANDOM_PER_STEP).try_for_each(|_| self.random.step(gate)),
        };
        let ((paid, idle), spent) = (&mut self.accounts[next], gate.effort() - effort);
        *idle = if gate.gains() > gains { 0 } else { *idle + spent };
        *paid += spent * (1 + *idle / PATIENCE).min(TACTICS[next].2);
        result
    }

    /// Tries mutants of the input that came nearest to some goal, or of any in the archive.
    fn mutate(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        let (parent, other, mutant) = &mut self.buffers;
        if !gate.pick_archived(other) {
            return self.random.step(gate);
        }
        // The nearest input to a flat goal is just the lightest, so half of the steps start elsewhere.
        let goal = gate.one_in(2).then(|| gate.pick_goal(Purpose::Vary)).flatten();
        match goal.and_then(|(goal, _)| gate.nearest(goal)) {
            Some(nearest) => gate.survey(parent, nearest),
            None => drop(gate.pick_archived(parent)),
        }
        for turn in 0..MUTANTS_PER_STEP {
            gate.sampler().mutate(parent, if turn % 2 == 0 { other } else { parent }, mutant);
            gate.offer(mutant)?;
        }
        (0..SWEEPS_PER_STEP).try_for_each(|_| sweep(parent, mutant, gate))
    }
}

/// Picks a part as a mutation does. If it is a number, flips each of its bits in turn, or moves it
/// by a step of each scale. That needs no choice for each mutant, which pays where calls are cheap.
fn sweep(parent: &Specimen, mutant: &mut Input, gate: &mut Gate) -> Result<(), Stop> {
    let Some(part) =
        gate.random().pick(&parent.tickets).map(|&ticket| parent.parts[ticket as usize])
    else {
        return Ok(());
    };
    let Some(domain) = gate.input().0.domain(part.shape).filter(|_| gate.is_cheap()) else {
        return Ok(());
    };
    let (word, kind, digits) =
        (parent.words[part.start], gate.random().below(5), gate.random().word() | 1 << 127);
    mutant.clone_from(&parent.words);
    for bit in 0..domain.bits() {
        mutant[part.start] = if kind == 0 {
            domain.flipped(word, 1 << bit)
        } else {
            domain.step(word, kind < 3, digits >> (127 - bit))
        };
        gate.offer(mutant)?;
    }
    Ok(())
}
