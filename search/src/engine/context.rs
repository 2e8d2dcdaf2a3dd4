//! What an evaluator borrows for a round: the random generator, seed values and counters.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::coverage::BranchSet;
use crate::input::{Constants, Input, ShapeId};
use crate::random::Random;

/// Even a function that is covered at once gets this many inputs, so that there is a choice of tests.
pub(crate) const LEAST_EVALUATIONS: u64 = 48;

/// What a search is after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    /// Inputs that take the branches.
    #[default]
    Branches,
    /// Inputs that fail, or break a law.
    Failures,
}

/// The state that an evaluator reads and updates, and that the campaign gets back after the round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RoundContext {
    pub aim: Aim,
    pub random: Random,
    /// The operands that were seen at run time.
    pub operands: Constants,
    /// The branches that any target had covered when the round began.
    pub settled: BranchSet,
    /// Parts of inputs that did well for any target, sorted by their shapes.
    pub fragments: Vec<(ShapeId, Input)>,
    pub counters: Counters,
}

/// The counts of one round.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counters {
    /// The number of evaluations in the target's earlier rounds.
    pub earlier: u64,
    pub most_evaluations: u64,
    /// Whether the search goes on when nothing is left to cover.
    pub outlasts_coverage: bool,
    pub evaluations: u64,
    /// Evaluations weighted by their cost. Effort stands in for time, and is the same on every
    /// machine.
    pub effort: u64,
    /// The effort since the last clear improvement of the archive, or else since the round began.
    pub idle: u64,
    pub gains: u64,
    /// The effort without a gain that all the target's lanes had spent before, until this one gains.
    pub earlier_idle: u64,
}

impl RoundContext {
    /// The context for a search outside a campaign, which only its executor ends.
    pub fn standalone(seed: u64) -> Self {
        Self {
            aim: Aim::Branches,
            random: Random::seed_from_u64(seed),
            operands: Constants::default(),
            settled: BranchSet::default(),
            fragments: Vec::new(),
            counters: Counters {
                most_evaluations: u64::MAX,
                outlasts_coverage: true,
                ..Counters::default()
            },
        }
    }
}

impl Counters {
    pub fn is_first_round(&self) -> bool {
        self.earlier == 0
    }

    pub fn note_gain(&mut self) {
        (self.idle, self.earlier_idle) = (0, 0);
        self.gains += 1;
    }
}
