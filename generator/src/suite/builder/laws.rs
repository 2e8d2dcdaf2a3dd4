//! From the failures of the laws' targets to the cases that show a broken law.

use std::collections::BTreeMap;

use anyhow::Result;
use sbst::abi::SideEffect;
use sbst_search::{Archive, TargetId, Value};

use super::{Candidates, SuiteBuilder};
use crate::execute::{REJECTION, RawOutcome};
use crate::model::{Basis, Failure, FailureKind, Law, Node, Outcome, TestCase};
use crate::suite::triage::InputFacts;

/// A law that is broken in more ways than this has one cause for many of them.
const MOST_WAYS: usize = 3;
/// How many inputs show how often a convention holds, and how many of them it must apply to.
const EXAMPLES: usize = 160;
const LEAST_EXAMPLES: usize = 4;
/// A convention is taken as meant if it holds for this share of the ordinary inputs. Searched
/// inputs are much odder than real ones, so this stands for nearly all of those.
const MEANT: f64 = 0.75;
/// Below this share it was never meant, and is not reported at all.
const PERHAPS_MEANT: f64 = 0.4;

impl SuiteBuilder<'_, '_> {
    /// Adds the inputs that break a law. The `archives` are those of the last targets.
    pub fn add_broken_laws(
        &mut self,
        candidates: &mut Candidates,
        archives: &[Archive],
    ) -> Result<()> {
        let problem = self.pool.problem();
        for (at, archive) in (self.targets.len() - archives.len()..).zip(archives) {
            let id = TargetId(at);
            let failing = archive.failures().filter(|(failure, _)| *failure != REJECTION);
            let mut inputs: Vec<_> = failing.map(|(_, it)| (id, problem.decode(id, it))).collect();
            inputs.sort_by_key(|(_, input)| input.size());
            let mut by_law = BTreeMap::<_, Vec<_>>::new();
            for case in self.observe(inputs)?.0 {
                by_law.entry(case.input.variant().0).or_default().push(case);
            }
            for (variation, mut cases) in by_law {
                let law = self.targets[at].call.variations[variation].law.as_ref();
                if law.is_some_and(|law| law.basis == Basis::Convention) {
                    let share = self.share_that_holds(id, variation, archive)?;
                    if share.is_some_and(|share| share < PERHAPS_MEANT) {
                        continue;
                    }
                    let is_usual = share.is_some_and(|share| share >= MEANT);
                    self.usual_laws.extend(is_usual.then_some((id, variation)));
                }
                self.triage(&mut cases);
                cases.sort_by_key(TestCase::confidence);
                candidates.cases.extend(cases.into_iter().take(MOST_WAYS));
            }
        }
        Ok(())
    }

    /// Of the ordinary inputs that a law says something of, the share for which it holds.
    fn share_that_holds(
        &self,
        id: TargetId,
        variation: usize,
        archive: &Archive,
    ) -> Result<Option<f64>> {
        let (problem, target) = (self.pool.problem(), &self.targets[id.0]);
        let count = EXAMPLES * target.call.variations.len();
        let is_wanted = |input: &Value| {
            input.variant().0 == variation
                && InputFacts::of(target, input, self.probed.planner.catalogue).is_ordinary()
        };
        let examples = sbst_search::examples(problem, id, archive, count);
        let examples = examples.iter().map(|words| problem.decode(id, words)).filter(is_wanted);
        let inputs = Vec::from_iter(examples.map(|input| (id, input)));
        let message = target.call.variations[variation].law.as_ref().map(|law| &law.message);
        let (mut holds, mut broken) = (0, 0);
        for observation in self.pool.observe(&inputs)?.into_iter().flatten() {
            match observation.outcome {
                Ok(RawOutcome::Returned(data)) => holds += usize::from(!data.is_empty()),
                Ok(RawOutcome::Failed(failure)) => {
                    let said = failure.message.zip(message);
                    broken += usize::from(said.is_some_and(|(said, law)| said.contains(law)));
                }
                Err(_) => {}
            }
        }
        log::info!("a convention of {} holds {holds} times, and not {broken}", target.label());
        Ok((holds + broken >= LEAST_EXAMPLES).then(|| holds as f64 / (holds + broken) as f64))
    }
}

/// What an outcome says of a law. There is nothing if the function's own tests show it as well.
pub(super) fn outcome_of(law: &Law, outcome: Outcome) -> Option<Outcome> {
    let Outcome::Failed(failure) = outcome else {
        return (law.basis == Basis::Property).then_some(outcome);
    };
    let said = failure.message.as_deref().filter(|_| failure.place.is_none());
    let message = said.and_then(|said| Some(said[said.find(&law.message)?..].to_owned()));
    let kind = match law.basis {
        _ if message.is_none() => {
            let is_its_own = matches!(law.basis, Basis::Property | Basis::Nesting);
            return is_its_own.then_some(Outcome::Failed(failure));
        }
        Basis::Invariant => FailureKind::Invariant,
        _ => FailureKind::Law,
    };
    Some(Outcome::Failed(Failure { kind, message, place: None }))
}

/// Whether two values that are built alike may differ all the same.
pub(super) fn may_differ(has: impl Fn(SideEffect) -> bool) -> bool {
    use SideEffect::{Clock, HashOrder, LongHashOrder, Random, Scratch};
    [HashOrder, LongHashOrder, Random, Clock, Scratch].into_iter().any(has)
}
