//! Picks the branch to aim at next. Branches that have been tried less are preferred, so that an
//! infeasible one does not take the whole budget (Arcuri, 2018).

use super::context::{Aim, RoundContext};
use crate::coverage::{BranchId, Distance, Graph, Scorer, Target};
use crate::random::{Random, RngExt};

/// Of this many branches, the one that has been tried least is picked.
const TOURNAMENT: usize = 4;

/// Why a goal is picked. Each purpose has its own count of tries, so that a goal is still solved
/// for after many mutations have failed.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Vary,
    Solve,
}

/// The goals of one target, by how near the search is to them. Rebuilt when a run finds something
/// new.
pub(crate) struct GoalSelector {
    /// The goals that the target has yet to cover.
    pub open: Vec<BranchId>,
    /// The open goals whose sites have been reached, and the guides that no target has taken. In a
    /// search for failures, the checks that have not failed.
    pub reached: Vec<BranchId>,
    /// The other missed branches, such as those of callees that only other targets have covered.
    /// They may lead to something new.
    covered_elsewhere: Vec<BranchId>,
}

impl GoalSelector {
    pub fn new(graph: &Graph, target: &Target, scorer: &Scorer, context: &RoundContext) -> Self {
        let settled = &context.settled;
        let missed = scorer.archive.entries().filter(|(branch, entry)| {
            entry.distance != Distance::ZERO
                && graph.is_objective(*branch)
                && !graph.is_check(*branch)
        });
        let is_wanted = |&branch: &BranchId| {
            !settled.contains(branch) || target.functions.contains(&graph.function(branch.site()))
        };
        let (mut reached, mut covered_elsewhere): (Vec<_>, Vec<_>) =
            missed.map(|(branch, _)| branch).partition(is_wanted);
        let mut open = target
            .open_goals(graph, &scorer.archive, settled, |goal| Some(scorer.entry(goal)?.distance));
        if context.aim == Aim::Failures {
            covered_elsewhere.append(&mut reached);
            reached.extend(scorer.archive.open_checks(graph));
            open.extend(&reached);
        }
        Self { open, reached, covered_elsewhere }
    }

    /// Picks a branch and counts the try. Returns the branch, and its earlier tries for this
    /// purpose.
    pub fn pick(
        &self,
        purpose: Purpose,
        scorer: &mut Scorer,
        random: &mut Random,
    ) -> Option<(BranchId, u16)> {
        let is_elsewhere =
            !self.covered_elsewhere.is_empty() && (self.reached.is_empty() || random.one_in(5));
        let branches = if is_elsewhere { &self.covered_elsewhere } else { &self.reached };
        let drawn = (0..TOURNAMENT).filter_map(|_| random.pick(branches).copied());
        let branch = drawn.min_by_key(|&branch| {
            scorer.entry(branch).map(|entry| entry.tries[purpose as usize])
        })?;
        let tries = &mut scorer.entry_mut(branch).tries[purpose as usize];
        Some((branch, std::mem::replace(tries, tries.saturating_add(1))))
    }
}
