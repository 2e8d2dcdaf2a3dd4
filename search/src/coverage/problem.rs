//! The problem of covering a crate: its branches, its targets and the shapes of their inputs.

use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::fitness::Distance;
use super::graph::{BranchId, BranchSet, FunctionId, Graph, SiteKind};
use crate::input::{Constants, Grammar, Input, ShapeId, Value};

/// Everything about a crate that stays the same during a search.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Problem {
    /// The branches.
    pub graph: Graph,
    /// The shapes of the inputs.
    pub grammar: Grammar,
    /// The functions that can be called.
    pub targets: Vec<Target>,
    /// How many of the last targets state a law. They are searched only for failures, and what they
    /// cover counts for nothing.
    pub laws: usize,
    /// The literals of the whole crate.
    pub literals: Constants,
    /// The literals of each function, by [`FunctionId`]. They seed inputs while a goal in that
    /// function is aimed at.
    pub local_literals: Vec<Constants>,
    /// Whether inputs are drawn from literals, operands, limits and small values. Without seeding,
    /// inputs are uniform and only the fitness guides the search.
    pub seeding: bool,
    /// The branches of code that has changed. Each target that reaches one aims at it, even if
    /// another has covered it, because a change may show in only some of its callers.
    pub focus: BranchSet,
    /// The settings of the algorithm, where they are not its own.
    pub tuning: super::tuning::Tuning,
}

impl Problem {
    /// A copy of the problem with one target, which becomes `TargetId(0)`.
    pub(crate) fn only(&self, target: TargetId, seeding: bool) -> Self {
        Self { targets: vec![self.targets[target.0].clone()], laws: 0, seeding, ..self.clone() }
    }

    /// Whether a target states a law.
    pub fn is_law(&self, target: TargetId) -> bool {
        target.0 + self.laws >= self.targets.len()
    }

    /// A copy with only what it takes to read inputs.
    pub fn shapes_alone(&self) -> Self {
        let bare = |target: &Target| Target { literals: Constants::default(), ..target.clone() };
        let targets = self.targets.iter().map(bare).collect();
        Self { grammar: self.grammar.clone(), targets, ..Self::default() }
    }

    /// Lets two problems with the same targets each draw on the literals of both.
    pub fn share_literals(&mut self, other: &mut Self) {
        let of_targets = self
            .targets
            .iter_mut()
            .zip(&mut other.targets)
            .map(|(a, b)| (&mut a.literals, &mut b.literals));
        for (first, second) in of_targets.chain([(&mut self.literals, &mut other.literals)]) {
            let own = first.clone();
            first.absorb(second.clone());
            second.absorb(own);
        }
    }

    /// Encodes an input of a target as flat words.
    pub fn encode(&self, target: TargetId, input: &Value) -> Input {
        let mut words = Input::new();
        self.grammar.encode(self.targets[target.0].input, input, &mut words);
        words
    }

    /// Decodes the flat words of a target's input as a tree.
    pub fn decode(&self, target: TargetId, words: &[u128]) -> Value {
        self.grammar.decode(self.targets[target.0].input, words)
    }
}

/// An index into a problem's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TargetId(pub usize);

/// A function that the search calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// Mixed into the seed, so that adding a target does not change the search of another.
    pub salt: u64,
    /// The shape of the function's arguments.
    pub input: ShapeId,
    /// The function itself, and the probed macros that it expands.
    pub functions: Vec<FunctionId>,
    /// The literals in the function's body.
    pub literals: Constants,
}

impl Target {
    /// The goals that the target has yet to cover: its own, and those goals of its callees that are
    /// not `settled` by another target.
    pub(crate) fn open_goals(
        &self,
        graph: &Graph,
        archive: &Archive,
        settled: &BranchSet,
        distance: impl Fn(BranchId) -> Option<Distance>,
    ) -> Vec<BranchId> {
        let entered = archive
            .records
            .iter()
            .map(|record| record.site)
            .filter(|&site| graph.kind(site) == SiteKind::Entry);
        let callees =
            entered.map(|site| graph.function(site)).filter(|f| !self.functions.contains(f));
        let own = self.functions.iter().flat_map(|&function| graph.goals(function));
        let others = callees.flat_map(|f| graph.goals(f)).filter(|&goal| !settled.contains(goal));
        own.chain(others).filter(|&goal| distance(goal) != Some(Distance::ZERO)).collect()
    }
}
