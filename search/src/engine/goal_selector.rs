//! Which branch to aim at next. One that does not yield gives way to those that have been tried
//! less (Arcuri, 2018).

use crate::coverage::{BranchId, BranchSet, Distance, Graph, Scoreboard, Target};
use crate::random::{Dice, Random};

/// Of this many branches, the one that has been tried least is picked.
const TOURNAMENT: usize = 4;

/// Each has its own count of tries, so that a new goal is solved for however often it was mutated.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Vary,
    Solve,
}

pub(crate) struct Agenda {
    /// The goals that the target has yet to cover.
    pub open: Vec<BranchId>,
    /// Those whose sites have been reached, and the guides that no target has taken.
    pub near: Vec<BranchId>,
    /// What only another target has covered. It may be on the way to something new.
    detours: Vec<BranchId>,
}

impl Agenda {
    pub fn new(graph: &Graph, target: &Target, board: &Scoreboard, settled: &BranchSet) -> Self {
        let missed = board.archive.entries().filter(|(branch, entry)| {
            entry.distance != Distance::ZERO && graph.is_objective(*branch)
        });
        let is_wanted = |&branch: &BranchId| {
            !settled.contains(branch) || target.functions.contains(&graph.function(branch.site()))
        };
        let (near, detours) = missed.map(|(branch, _)| branch).partition(is_wanted);
        let open = target
            .open_goals(graph, &board.archive, settled, |goal| Some(board.entry(goal)?.distance));
        Self { open, near, detours }
    }

    pub fn pick(
        &self,
        purpose: Purpose,
        board: &mut Scoreboard,
        random: &mut Random,
    ) -> Option<(BranchId, u16)> {
        let is_detour = !self.detours.is_empty() && (self.near.is_empty() || random.one_in(5));
        let branches = if is_detour { &self.detours } else { &self.near };
        let entrants = (0..TOURNAMENT).filter_map(|_| random.pick(branches).copied());
        let branch = entrants
            .min_by_key(|&branch| board.entry(branch).map(|entry| entry.tries[purpose as usize]))?;
        let tries = &mut board.entry_mut(branch).tries[purpose as usize];
        Some((branch, std::mem::replace(tries, tries.saturating_add(1))))
    }
}
