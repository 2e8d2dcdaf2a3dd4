//! Finds where a run turned away from a goal, by walking up the control dependences of that goal.

use std::collections::VecDeque;

use super::fitness::{Distance, Fitness};
use super::graph::{BranchId, Graph};
use super::run::Run;

/// The branches that lead to a goal, each with its approach level, sorted by level.
pub(crate) struct Dependences(Vec<Dependence>);

struct Dependence {
    level: u32,
    branch: BranchId,
    /// For an arm, the start of its `match`. Starting decides nothing, so it adds no level.
    start: Option<BranchId>,
}

impl Graph {
    /// The highest approach level that a run can have for `goal`.
    pub fn depth(&self, goal: BranchId) -> u32 {
        self.dependences(goal).0.last().map_or(0, |dependence| dependence.level)
    }

    /// A run's approach level for a goal plus its normalised distance, if it has entered the goal's
    /// function. It is zero if the run took the goal, even if it then failed.
    pub fn fitness(&self, run: &Run, goal: BranchId) -> Option<f64> {
        let distance = |branch: BranchId| {
            let hits = run.hits.iter().filter(|hit| hit.site == branch.site());
            hits.map(|hit| {
                if hit.taken[usize::from(branch.side())] > 0 {
                    Distance::ZERO
                } else {
                    hit.distance
                }
            })
            .min()
        };
        let (Fitness { level, distance }, _) = self.dependences(goal).approach(distance)?;
        Some(f64::from(level) + distance.normalised())
    }

    pub(crate) fn dependences(&self, goal: BranchId) -> Dependences {
        let mut dependences = Vec::new();
        let mut seen = Vec::new();
        let mut queue = VecDeque::from([(0, goal)]);
        while let Some((level, branch)) = queue.pop_front() {
            let start = self.start_of_match(branch.site());
            dependences.push(Dependence { level, branch, start });
            let site = start.unwrap_or(branch).site();
            if !seen.contains(&site) {
                seen.push(site);
                queue.extend(self.parents(site).iter().map(|&parent| (level + 1, parent)));
            }
        }
        Dependences(dependences)
    }
}

impl Dependences {
    /// The fitness of a run for the goal, and the critical branch, at which the run turned away.
    ///
    /// `distance` gives the run's distance to a branch, if the run reached that branch's site.
    /// Returns `None` if the run never entered the goal's function.
    #[inline]
    pub fn approach(
        &self,
        distance: impl Fn(BranchId) -> Option<Distance>,
    ) -> Option<(Fitness, BranchId)> {
        let mut nearest: Option<(Fitness, BranchId)> = None;
        for &Dependence { level, branch, start } in &self.0 {
            if nearest.is_some_and(|(fitness, _)| fitness.level < level) {
                break;
            }
            let found = match distance(branch) {
                Some(Distance::UNMEASURED) => Some((Distance::K, branch)),
                Some(distance) => Some((distance, branch)),
                None => {
                    start.and_then(|start| Some((Distance::K, distance(start).and(Some(start))?)))
                }
            };
            let found = found.map(|(distance, branch)| (Fitness { level, distance }, branch));
            nearest = [nearest, found].into_iter().flatten().min();
        }
        nearest
    }
}
