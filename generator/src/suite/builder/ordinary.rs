//! Gives a function an ordinary case, where its others are all held to boundaries.

use anyhow::Result;
use sbst_search::Goal;

use super::{Candidates, SuiteBuilder};
use crate::execute::Shrinking;
use crate::model::TestCase;
use crate::schedule::Stage;

impl SuiteBuilder<'_, '_> {
    /// A copy of each function's fullest case, if that gets longer lists or texts once it need
    /// kill no mutant.
    pub(super) fn ordinary_cases(
        &self,
        shrunk: &[TestCase],
        candidates: &mut Candidates,
    ) -> Result<Vec<TestCase>> {
        let mut plain = Vec::from_iter(shrunk.iter().filter(|case| {
            let target = &self.targets[case.target.0];
            case.asserts_anything()
                && !(target.is_law || case.is_refused(target) || case.is_unusual())
                && !self.known.served.contains(&case.target)
        }));
        // The side of a branch on which its condition holds is mostly the one that does the work.
        let work = |case: &TestCase| case.covered_by_call.iter().filter(|it| it.side()).count();
        plain.sort_by_key(|case| (case.target, work(case), case.input.size()));
        let fullest = plain.chunk_by(|a, b| a.target == b.target).filter_map(|all| all.last());
        let held =
            Vec::from_iter(fullest.filter(|it| it.goals.iter().any(|it| it.mutant().is_some())));
        let mut inputs = Vec::from_iter(held.iter().map(|case| Shrinking {
            target: case.target,
            input: case.input.clone(),
            goals: case.covered.iter().copied().map(Goal::Cover).collect(),
            in_call: Vec::new(),
            failure: None,
            only_enriches: true,
        }));
        let end = self.schedule.end_of(Stage::Shrinking, inputs.len());
        candidates.mutant_workers.shrink(&mut inputs, end)?;
        let grown =
            inputs.into_iter().zip(held).filter(|(new, old)| new.input.size() > old.input.size());
        let (mut cases, _) =
            self.observe(grown.map(|(new, _)| (new.target, new.input)).collect())?;
        cases.retain(TestCase::asserts_anything);
        cases.iter_mut().for_each(|case| case.is_ordinary = true);
        Ok(cases)
    }
}
