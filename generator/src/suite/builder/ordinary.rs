//! Gives a function an ordinary case, where its others are all held to boundaries or to defaults.

use anyhow::Result;
use sbst_search::{Goal, TargetId, Value, Wish};

use super::{Candidates, SuiteBuilder};
use crate::execute::{Keeps, Shrinking};
use crate::model::TestCase;
use crate::schedule::Stage;
use crate::suite::wishes;

impl SuiteBuilder<'_, '_> {
    /// A copy of each function's fullest case, if that gets more in it once it need kill no mutant.
    pub(super) fn ordinary_cases(
        &self,
        shrunk: &[TestCase],
        candidates: &mut Candidates,
    ) -> Result<Vec<TestCase>> {
        let mut plain = Vec::from_iter(shrunk.iter().filter(|case| self.is_plain(case)));
        // The side of a branch on which its condition holds is mostly the one that does the work.
        let work = |case: &TestCase| case.covered_by_call.iter().filter(|it| it.side()).count();
        plain.sort_by_key(|case| (case.target, work(case), case.input.size()));
        let fillings = |id: TargetId, input: &Value| {
            let (target, catalogue) = (&self.targets[id.0], self.probed.planner.catalogue);
            [wishes::contents(target, input), wishes::items(target, input, catalogue)].concat()
        };
        let (mut inputs, mut sources) = (Vec::new(), Vec::new());
        for cases in plain.chunk_by(|a, b| a.target == b.target) {
            let fullest = cases[cases.len() - 1];
            let is_held = fullest.goals.iter().any(|it| it.mutant().is_some());
            let own = fullest.covered_by_call.iter().copied().map(Goal::Cover);
            let (input, goals) = match self.as_in_an_example(fullest) {
                Some(example) => (example, Vec::new()),
                None if !fillings(fullest.target, &fullest.input).is_empty() => {
                    (fullest.input.clone(), Vec::new())
                }
                None if is_held => (fullest.input.clone(), own.collect()),
                None => continue,
            };
            let keeps = Keeps { goals, ..Keeps::default() };
            inputs.push(Shrinking { target: fullest.target, input, keeps });
            sources.push(fullest);
        }
        let contents = |one: &Shrinking| fillings(one.target, &one.input);
        let end = self.schedule.end_of(Stage::Enriching, inputs.len());
        candidates.mutant_workers.enrich(inputs.iter_mut().collect(), contents, end)?;
        let is_fuller = |(new, old): &(Shrinking, &TestCase)| new.input.size() > old.input.size();
        let fuller = inputs.into_iter().zip(sources).filter(is_fuller);
        let (mut cases, _) = self.observe(fuller.map(|(it, _)| (it.target, it.input)).collect())?;
        let is_news = |case: &TestCase| {
            plain.iter().all(|it| it.target != case.target || it.outcome != case.outcome)
        };
        cases.retain(|case| self.is_plain(case) && is_news(case));
        cases.iter_mut().for_each(|case| case.is_ordinary = true);
        Ok(cases)
    }

    fn is_plain(&self, case: &TestCase) -> bool {
        let target = &self.targets[case.target.0];
        case.asserts_anything()
            && !(target.is_law || case.is_refused(target) || case.is_unusual())
            && !self.known.served.contains(&case.target)
    }

    /// A case's input with the best text in each place that has a wish, and no text twice.
    fn as_in_an_example(&self, case: &TestCase) -> Option<Value> {
        let (target, catalogue) = (&self.targets[case.target.0], self.probed.planner.catalogue);
        let (mut input, mut used) = (case.input.clone(), Vec::new());
        for wish in wishes::texts(target, &case.input, catalogue) {
            if let Wish::Values(path, values) = wish {
                let text = values.into_iter().find(|it| !used.contains(it))?;
                input = input.with(&path, text.clone());
                used.push(text);
            }
        }
        (input != case.input).then_some(input)
    }
}
