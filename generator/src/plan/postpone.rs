//! Makes a plan smaller, when there is no time to compile all of its harness.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Planner, TestPlan};
use crate::model::{FunctionIndex, Owner};

const NO_TIME: &str = "the deadline left no time to compile a call of it";
/// Beyond this, a longer function is no more useful to call.
const MOST_LINES: usize = 40;
/// A crate's own API usually leads further into its code than a trait's method does.
const LINES_BEHIND_THE_API: usize = 10;

impl Planner<'_> {
    /// Takes about this `share` off a plan's harness, and returns whether anything could go. First
    /// the laws go, then each call loses its further variations, and then the least useful targets are left out.
    pub fn postpone(&self, plan: &mut TestPlan, share: f64) -> bool {
        let targets = self.most_useful_first(plan);
        let surplus: usize =
            plan.calls.iter().map(|call| call.variations.len().saturating_sub(1)).sum();
        let laws: Vec<_> = plan.own_laws().collect();
        if !laws.is_empty() {
            laws.into_iter().for_each(|at| plan.calls[at].variations.clear());
        } else if surplus > 0 {
            plan.calls.iter_mut().for_each(|call| call.variations.truncate(1));
        } else if targets.len() > 1 {
            let kept =
                ((targets.len() as f64 * (1.0 - share)) as usize).clamp(1, targets.len() - 1);
            plan.skipped.extend(targets[kept..].iter().map(|&function| (function, NO_TIME.into())));
            plan.postponed += targets.len() - kept;
        } else {
            return false;
        }
        self.plan_scenarios_again(plan);
        true
    }

    /// The targets: those with no tests first, so that each run goes on from the last, and then by
    /// their size. Each further function that one macro makes counts for less.
    fn most_useful_first(&self, plan: &TestPlan) -> Vec<FunctionIndex> {
        let mut made_at = BTreeMap::<_, usize>::new();
        let mut rank = |index: FunctionIndex| {
            let function = self.catalogue.function(index.0);
            let spot = self.sources.function(&function.place, &function.name);
            let lines = spot.map_or(1, |spot| spot.lines.clone().count().min(MOST_LINES));
            let is_api = !matches!(function.owner, Owner::TraitImpl { .. });
            let copies = made_at.entry(&function.place).or_default();
            *copies += 1;
            let worth = 100 * (lines + usize::from(is_api) * LINES_BEHIND_THE_API) / *copies;
            (plan.tested.contains(&index), Reverse(worth), index)
        };
        let mut ranks: Vec<_> =
            plan.own_targets().map(|at| rank(plan.calls[at].function)).collect();
        ranks.sort();
        ranks.into_iter().map(|(.., function)| function).collect()
    }
}
