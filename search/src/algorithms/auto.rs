//! The default algorithm. Four tactics take turns over one archive, and a tactic that has stopped
//! gaining gets fewer turns.

use serde::{Deserialize, Serialize};

use super::avm::Avm;
use super::random::RandomSearch;
use crate::engine::{Aim, Evaluator, Purpose};
use crate::input::{Input, ParsedInput};
use crate::random::RngExt;
use crate::stop::Stop;
use crate::techniques;

/// The first steps draw random inputs, which cover the easy branches at almost no cost.
const OPENING: u32 = 10;
const MUTATIONS_PER_STEP: u32 = 48;
const SCANS_PER_STEP: u32 = 3;
const RANDOM_PER_STEP: u32 = 8;
/// A tactic's penalty rises by one for each such amount of effort without a gain.
const PATIENCE: u64 = 20_000;
/// Solving is the quickest way to most branches, so the other tactics start this much effort
/// behind.
const HEAD_START: u64 = 400;

#[derive(Clone, Copy, PartialEq)]
enum Tactic {
    Solve,
    Mutate,
    Avm,
    Random,
}

/// A tactic's claim on the effort.
struct Quota {
    tactic: Tactic,
    /// The tactic's share of the effort while it gains.
    share: u64,
    /// The most that the share is divided by once the tactic has stopped gaining.
    most_penalty: u64,
}

const TACTICS: [Quota; 4] = [
    Quota { tactic: Tactic::Solve, share: 8, most_penalty: 4 },
    Quota { tactic: Tactic::Mutate, share: 12, most_penalty: 1 },
    Quota { tactic: Tactic::Avm, share: 3, most_penalty: 3 },
    Quota { tactic: Tactic::Random, share: 1, most_penalty: 1 },
];

/// What a tactic has spent.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Account {
    /// The tactic's effort, multiplied by its penalties.
    paid: u64,
    /// The effort since the tactic last gained.
    idle: u64,
}

/// Inputs that are reused between steps, so that mutation allocates nothing.
#[derive(Clone, Debug, Default)]
struct Buffers {
    parent: ParsedInput,
    donor: ParsedInput,
    offspring: Input,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Auto {
    /// How many steps of the opening have been made.
    opened: u32,
    /// One for each of `TACTICS`.
    accounts: [Account; TACTICS.len()],
    avm: Avm,
    random: RandomSearch,
    #[serde(skip)]
    buffers: Buffers,
}

impl Auto {
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let seeks_failures = evaluator.aim() == Aim::Failures;
        if self.opened < OPENING || (evaluator.open_goals().is_empty() && !seeks_failures) {
            self.opened += 1;
            return self.random.step(evaluator).and_then(|()| self.random.extreme_step(evaluator));
        }
        let wait = |tactic| if tactic == Tactic::Solve { 0 } else { HEAD_START };
        let behind =
            |&at: &usize| (self.accounts[at].paid + wait(TACTICS[at].tactic)) / TACTICS[at].share;
        let next = (0..TACTICS.len()).min_by_key(behind).unwrap_or(0);
        let effort = evaluator.effort();
        let gains = evaluator.gains();
        let result = match TACTICS[next].tactic {
            Tactic::Solve => techniques::solve(evaluator)
                .and_then(|had_goal| if had_goal { Ok(()) } else { self.random.step(evaluator) }),
            Tactic::Mutate => self.mutate(evaluator),
            Tactic::Avm => self.avm.step(evaluator),
            Tactic::Random if seeks_failures && evaluator.one_in(2) => {
                (0..RANDOM_PER_STEP).try_for_each(|_| self.random.extreme_step(evaluator))
            }
            Tactic::Random => (0..RANDOM_PER_STEP).try_for_each(|_| self.random.step(evaluator)),
        };
        let Account { paid, idle } = &mut self.accounts[next];
        let spent = evaluator.effort() - effort;
        *idle = if evaluator.gains() > gains { 0 } else { *idle + spent };
        *paid += spent * (1 + *idle / PATIENCE).min(TACTICS[next].most_penalty);
        result
    }

    /// Tries mutations of the input that came nearest to some goal, or of any input in the archive.
    fn mutate(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let Buffers { parent, donor, offspring } = &mut self.buffers;
        if !evaluator.pick_archived(donor) {
            return self.random.step(evaluator);
        }
        // Where a goal has no gradient, its nearest input is merely the smallest. So half of the
        // steps start from another input.
        let goal = evaluator.one_in(2).then(|| evaluator.pick_goal(Purpose::Vary)).flatten();
        match goal.and_then(|(goal, _)| evaluator.nearest(goal)) {
            Some(nearest) => evaluator.parse(parent, nearest),
            None => drop(evaluator.pick_archived(parent)),
        }
        for turn in 0..MUTATIONS_PER_STEP {
            evaluator.sampler().mutate(
                parent,
                if turn % 2 == 0 { donor } else { parent },
                offspring,
            );
            evaluator.offer(offspring)?;
        }
        (0..SCANS_PER_STEP).try_for_each(|_| scan_number(parent, offspring, evaluator))
    }
}

/// Picks a part of `parent` as a mutation does. If the part is a number, flips each of its bits in
/// turn, or moves it by a step of each scale.
///
/// One random choice then serves many inputs, which pays where calls are cheap.
fn scan_number(
    parent: &ParsedInput,
    offspring: &mut Input,
    evaluator: &mut Evaluator,
) -> Result<(), Stop> {
    let Some(part) =
        evaluator.random().pick(&parent.weighted_parts).map(|&index| parent.parts[index as usize])
    else {
        return Ok(());
    };
    let Some(domain) = evaluator.input().0.domain(part.shape).filter(|_| evaluator.is_cheap())
    else {
        return Ok(());
    };
    let word = parent.words[part.start];
    let kind = evaluator.random().below(5);
    let digits = evaluator.random().word() | 1 << 127;
    offspring.clone_from(&parent.words);
    for bit in 0..domain.bits() {
        offspring[part.start] = if kind == 0 {
            domain.flipped(word, 1 << bit)
        } else {
            domain.step(word, kind < 3, digits >> (127 - bit))
        };
        evaluator.offer(offspring)?;
    }
    Ok(())
}
