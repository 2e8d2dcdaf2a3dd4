//! The default algorithm. Four tactics take turns over one archive, and a tactic that has stopped
//! gaining gets fewer turns.

use serde::{Deserialize, Serialize};

use super::avm::Avm;
use super::random::RandomSearch;
use super::scan::scan_number;
use crate::engine::{Aim, Batch, Evaluator, Purpose};
use crate::input::{Input, ParsedInput};
use crate::stop::Stop;
use crate::techniques;

/// The first steps draw random inputs, which cover the easy branches at almost no cost.
const OPENING: u32 = 10;
const MUTATIONS_PER_STEP: u32 = 48;
/// The inputs of a scan cost far less to make than mutations. In a screen they also cost little to run,
/// so that about as much time then goes to each kind.
const SCANS_PER_STEP: u32 = 3;
const SCANS_PER_SCREEN: u32 = 8;
const RANDOM_PER_STEP: u32 = 8;
/// A tactic's penalty rises by one for each such amount of effort without a gain.
const PATIENCE: u64 = 20_000;
/// Solving is the quickest way to most branches, so the other tactics start this much effort
/// behind.
const HEAD_START: u64 = 400;
/// A goal that was tried in vain for long is likely infeasible. So the penalty of the solver is
/// multiplied by one more for each such number of tries at its goal, and those of AVM and of random
/// draws for each such effort in which the whole target has not gained.
const TRIES_PER_PENALTY: u64 = 256;
const IDLE_PER_PENALTY: u64 = 200_000;
const MOST_FACTOR: u64 = 8;
/// A screen is quick but misses small gains. So one step in n is scored in full, where n rises by one
/// for each such effort in which the target has not gained, up to `RAREST_FULL_SCORE`.
const IDLE_PER_SCREEN: u64 = 3_000;
const RAREST_FULL_SCORE: u64 = 64;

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
    batch: Batch,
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
        let mut factor = match TACTICS[next].tactic {
            Tactic::Avm | Tactic::Random => 1 + evaluator.idle() / IDLE_PER_PENALTY,
            Tactic::Solve | Tactic::Mutate => 1,
        };
        let result = match TACTICS[next].tactic {
            Tactic::Solve => match evaluator.pick_goal(Purpose::Solve) {
                Some((goal, tries)) => {
                    factor += u64::from(tries) / TRIES_PER_PENALTY;
                    techniques::solve(evaluator, goal, tries)
                }
                None => self.random.step(evaluator),
            },
            Tactic::Mutate => self.mutate(evaluator),
            Tactic::Avm => self.avm.step(evaluator),
            Tactic::Random => self.draw(evaluator),
        };
        let Account { paid, idle } = &mut self.accounts[next];
        let spent = evaluator.effort() - effort;
        *idle = if evaluator.gains() > gains { 0 } else { *idle + spent };
        let penalty = (1 + *idle / PATIENCE).min(TACTICS[next].most_penalty);
        *paid += spent * penalty * factor.min(MOST_FACTOR);
        result
    }

    fn draw(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let Buffers { offspring, batch, .. } = &mut self.buffers;
        let is_extreme = evaluator.aim() == Aim::Failures && evaluator.one_in(2);
        for _ in 0..RANDOM_PER_STEP {
            match is_extreme {
                true => evaluator.sampler().draw_extreme(offspring),
                false => evaluator.sampler().draw(offspring),
            }
            batch.push(offspring);
        }
        let is_screened = picks_a_screen(evaluator);
        evaluator.offer(batch, is_screened)
    }

    /// Tries mutations of the input that came nearest to some goal, or of any input in the archive.
    fn mutate(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let Buffers { parent, donor, offspring, batch } = &mut self.buffers;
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
            if !evaluator.is_repeat(offspring) {
                batch.push(offspring);
            }
        }
        let aims_at_a_flag = goal.is_some_and(|(goal, _)| evaluator.graph().is_flag(goal.site()));
        let is_screened = !aims_at_a_flag && picks_a_screen(evaluator);
        for _ in 0..if is_screened { SCANS_PER_SCREEN } else { SCANS_PER_STEP } {
            scan_number(parent, batch, evaluator);
        }
        evaluator.offer(batch, is_screened)
    }
}

/// Whether the inputs of this step go through a screen.
fn picks_a_screen(evaluator: &mut Evaluator) -> bool {
    let steps = (1 + evaluator.idle() / IDLE_PER_SCREEN).min(RAREST_FULL_SCORE);
    steps > 1 && evaluator.does_screening_pay() && !evaluator.one_in(steps as usize)
}
