//! One target's search for inputs that kill mutants.
//!
//! To kill a mutant, a run must reach it, infect the state there, and propagate that change to the
//! result (DeMillo and Offutt, 1991). The [`Gap`] guides the search to an infection. A random walk
//! among the infecting inputs then looks for propagation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::mutant::{Examiner, Gap, MutantId, MutantSet};
use crate::coverage::{Problem, TargetId};
use crate::input::{Constants, Input, ParsedInput, Sampler, Scratch, ShapeId};
use crate::random::{Random, RngExt};
use crate::stop::Stop;

/// A mutant that is not being aimed at is tried ever less often after it has survived this many
/// inputs.
const FREE_TRIES: usize = 12;
/// A walk picks its parents anew after this many inputs.
const CHILDREN: usize = 6;
/// A walk whose infections never propagate starts over after this many inputs.
const PATIENCE: usize = 10 * CHILDREN;
/// A walk may move to an input that is longer by fewer than this many words.
const GROWTH: usize = 12;

/// A piece of a [`MutantSearch`](super::MutantSearch). Like a round, a job can run in any process,
/// and can be run again after a crash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MutantJob {
    /// The target that is called.
    pub target: TargetId,
    pub(crate) random: Random,
    /// Known inputs. A job without `aims` replays them, and any other job borrows parts of them.
    pub(crate) pool: Vec<Input>,
    pub(crate) fragments: Vec<(ShapeId, Input)>,
    /// The mutants to aim at, one after another.
    pub(crate) aims: Vec<Aim>,
    /// The effort for each aim, or for the whole replay.
    pub(crate) effort: u64,
    pub(crate) settled: MutantSet,
    pub(crate) nearest_inputs: BTreeMap<MutantId, NearestInput>,
    pub(crate) kills: Vec<(MutantId, Input)>,
    pub(crate) inputs: u64,
}

/// A mutant that a job tries to kill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Aim {
    pub mutant: MutantId,
    /// Inputs that killed nearby mutants, from which a stuck search starts over.
    pub hints: Vec<Input>,
}

/// The input that came nearest to killing a mutant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NearestInput {
    pub gap: Gap,
    pub input: Input,
    misses: usize,
}

impl MutantJob {
    /// Runs the job, and returns it with what it found.
    pub fn run(mut self, problem: &Problem, examiner: &mut dyn Examiner) -> Self {
        let pool = std::mem::take(&mut self.pool);
        let fragments = std::mem::take(&mut self.fragments);
        let mut reached = Vec::new();
        let _ = match self.aims.is_empty() {
            true => self.replay(&pool, &mut reached, examiner),
            false => std::mem::take(&mut self.aims).into_iter().try_for_each(|aim| {
                self.search_for(aim, problem, &pool, &fragments, &mut reached, examiner)
            }),
        };
        self.settled = MutantSet::default();
        self
    }

    fn replay(
        &mut self,
        pool: &[Input],
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        let end = examiner.effort() + self.effort;
        for input in pool {
            self.attempt(input, None, reached, examiner)?;
            if examiner.effort() > end {
                break;
            }
        }
        Ok(())
    }

    /// Mutates the nearest input of one mutant, until that mutant is killed or its effort is spent.
    fn search_for(
        &mut self,
        Aim { mutant, hints }: Aim,
        problem: &Problem,
        pool: &[Input],
        fragments: &[(ShapeId, Input)],
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        let grammar = &problem.grammar;
        let target = &problem.targets[self.target.0];
        let mut parent = ParsedInput::default();
        let mut donor = ParsedInput::default();
        let mut child = Input::new();
        let mut scratch = Scratch::default();
        let none = Constants::default();
        let end = examiner.effort() + self.effort;
        let seeds = problem.seeding.then_some([
            &target.literals,
            &problem.literals,
            &none,
            &problem.literals,
        ]);
        for turn in 0.. {
            let is_stuck = turn % PATIENCE == 0
                && self
                    .nearest_inputs
                    .get(&mutant)
                    .is_some_and(|nearest| nearest.gap == Gap::INFECTED);
            if let Some(hint) = self.random.pick(&hints).filter(|_| is_stuck) {
                self.start_over(mutant, hint, reached, examiner)?;
            }
            let Some(nearest) =
                self.nearest_inputs.get(&mutant).filter(|_| examiner.effort() < end)
            else {
                break;
            };
            if turn % CHILDREN == 0 {
                let other = self.random.pick(pool).unwrap_or(&nearest.input);
                let (first, second) = if self.random.one_in(5) {
                    (other, &nearest.input)
                } else {
                    (&nearest.input, other)
                };
                parent.set(grammar, target.input, first);
                donor.set(grammar, target.input, second);
            }
            let mut sampler = Sampler {
                grammar,
                root: target.input,
                random: &mut self.random,
                seeds,
                fragments,
                scratch: &mut scratch,
            };
            match turn % 16 {
                15 => sampler.draw(&mut child),
                _ => sampler.mutate(
                    &parent,
                    if turn % 2 == 0 { &donor } else { &parent },
                    &mut child,
                ),
            }
            self.inputs += 1;
            self.attempt(&child, Some(mutant), reached, examiner)?;
        }
        Ok(())
    }

    /// Restarts a mutant's walk from `hint`. An input that propagated a nearby mutant's infection
    /// is likely to propagate this one's too.
    fn start_over(
        &mut self,
        mutant: MutantId,
        hint: &[u128],
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        examiner.survey(hint, reached)?;
        let gap = reached.iter().find(|(one, _)| *one == mutant).map(|(_, gap)| *gap);
        if let Some((nearest, gap)) = self.nearest_inputs.get_mut(&mutant).zip(gap) {
            nearest.gap = gap;
            nearest.input = hint.into();
        }
        Ok(())
    }

    /// Tries an input on the live mutants that it infects, and keeps it for each mutant that it has
    /// come nearest to.
    fn attempt(
        &mut self,
        input: &[u128],
        aim: Option<MutantId>,
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        let before = examiner.effort();
        examiner.survey(input, reached)?;
        let is_slow = examiner.effort() - before > self.effort / 4;
        for &(mutant, gap) in reached.iter() {
            if self.settled.contains(mutant) {
                continue;
            }
            let nearest = self.nearest_inputs.entry(mutant).or_insert_with(|| NearestInput {
                gap,
                input: input.into(),
                misses: 0,
            });
            let is_aim = aim == Some(mutant);
            let is_due =
                is_aim || (!is_slow && self.random.one_in(1 + nearest.misses / FREE_TRIES));
            if gap == Gap::INFECTED && is_due {
                if examiner.kills(input, mutant)? {
                    self.nearest_inputs.remove(&mutant);
                    self.settled.insert(mutant);
                    self.kills.push((mutant, input.into()));
                    continue;
                }
                nearest.misses += 1;
            }
            let may_drift = is_aim
                && !is_slow
                && input.len() <= nearest.input.len() + self.random.below(GROWTH);
            if gap < nearest.gap || (gap == nearest.gap && may_drift) {
                nearest.gap = gap;
                input.clone_into(&mut nearest.input);
            }
        }
        Ok(())
    }
}
