//! One target's search for inputs that kill mutants.
//!
//! To kill a mutant, a run must reach it, change the state there, and carry that change to its
//! result (DeMillo and Offutt, 1991). The gap leads to the second; a walk among the inputs that get
//! that far looks for the third.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::mutant::{Examiner, Gap, MutantId, MutantSet};
use crate::coverage::{Problem, TargetId};
use crate::input::{Constants, Input, Sampler, Scratch, ShapeId, Specimen};
use crate::random::{Dice, Random};
use crate::stop::Stop;

/// A mutant that is not the one being aimed at is tried ever less often after this many misses.
const FREE_TRIES: usize = 12;
const CHILDREN: usize = 6;
/// After this many inputs, a walk whose changes never show starts over.
const PATIENCE: usize = 10 * CHILDREN;
/// A walk may move to an input that is this many words longer.
const GROWTH: usize = 12;

/// A piece of a [`MutantSearch`](crate::Hunt). Like a round, it can run in any process, and run again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MutantJob {
    /// Which target.
    pub target: TargetId,
    pub(crate) random: Random,
    /// The inputs to start from. Each is tried as it is, if there is no quarry yet.
    pub(crate) pool: Vec<Input>,
    pub(crate) parts: Vec<(ShapeId, Input)>,
    /// The mutants to aim at, each with inputs that killed its neighbours.
    pub(crate) quarry: Vec<(MutantId, Vec<Input>)>,
    /// What each may cost.
    pub(crate) effort: u64,
    pub(crate) settled: MutantSet,
    pub(crate) leads: BTreeMap<MutantId, Lead>,
    pub(crate) kills: Vec<(MutantId, Input)>,
    pub(crate) inputs: u64,
}

/// The input that came nearest to killing a mutant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lead {
    pub gap: Gap,
    pub input: Input,
    misses: usize,
}

impl MutantJob {
    /// Runs it, and returns it with what it found.
    pub fn run(mut self, problem: &Problem, examiner: &mut dyn Examiner) -> Self {
        let (pool, parts) = (std::mem::take(&mut self.pool), std::mem::take(&mut self.parts));
        let mut reached = Vec::new();
        let _ = match self.quarry.is_empty() {
            true => self.replay(&pool, &mut reached, examiner),
            false => std::mem::take(&mut self.quarry).into_iter().try_for_each(|quarry| {
                self.pursue(quarry, problem, (&pool, &parts), &mut reached, examiner)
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

    fn pursue(
        &mut self,
        (mutant, hints): (MutantId, Vec<Input>),
        problem: &Problem,
        (pool, parts): (&[Input], &[(ShapeId, Input)]),
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        let (grammar, target) = (&problem.grammar, &problem.targets[self.target.0]);
        let (mut parent, mut donor, mut child) =
            (Specimen::default(), Specimen::default(), Input::new());
        let (mut scratch, none, end) =
            (Scratch::default(), Constants::default(), examiner.effort() + self.effort);
        let seeds = problem.seeding.then_some([
            &target.literals,
            &problem.literals,
            &none,
            &problem.literals,
        ]);
        for turn in 0.. {
            let is_stuck = turn % PATIENCE == 0
                && self.leads.get(&mutant).is_some_and(|lead| lead.gap == Gap::INFECTED);
            if let Some(hint) = self.random.pick(&hints).filter(|_| is_stuck) {
                self.start_over(mutant, hint, reached, examiner)?;
            }
            let Some(lead) = self.leads.get(&mutant).filter(|_| examiner.effort() < end) else {
                break;
            };
            if turn % CHILDREN == 0 {
                let other = self.random.pick(pool).unwrap_or(&lead.input);
                let (first, second) =
                    if self.random.one_in(5) { (other, &lead.input) } else { (&lead.input, other) };
                parent.set(grammar, target.input, first);
                donor.set(grammar, target.input, second);
            }
            let mut sampler = Sampler {
                grammar,
                root: target.input,
                random: &mut self.random,
                seeds,
                parts,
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

    /// What carried a change at a nearby site to the result is likely to carry this one.
    fn start_over(
        &mut self,
        mutant: MutantId,
        hint: &[u128],
        reached: &mut Vec<(MutantId, Gap)>,
        examiner: &mut dyn Examiner,
    ) -> Result<(), Stop> {
        examiner.survey(hint, reached)?;
        let gap = reached.iter().find(|(one, _)| *one == mutant).map(|(_, gap)| *gap);
        if let Some((lead, gap)) = self.leads.get_mut(&mutant).zip(gap) {
            (lead.gap, lead.input) = (gap, hint.into());
        }
        Ok(())
    }

    /// Tries an input on every live mutant that it infects, and keeps it where it leads.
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
            let lead = self.leads.entry(mutant).or_insert_with(|| Lead {
                gap,
                input: input.into(),
                misses: 0,
            });
            let is_aim = aim == Some(mutant);
            let is_due = is_aim || (!is_slow && self.random.one_in(1 + lead.misses / FREE_TRIES));
            if gap == Gap::INFECTED && is_due {
                if examiner.kills(input, mutant)? {
                    self.leads.remove(&mutant);
                    self.settled.insert(mutant);
                    self.kills.push((mutant, input.into()));
                    continue;
                }
                lead.misses += 1;
            }
            let may_drift =
                is_aim && !is_slow && input.len() <= lead.input.len() + self.random.below(GROWTH);
            if gap < lead.gap || (gap == lead.gap && may_drift) {
                lead.gap = gap;
                input.clone_into(&mut lead.input);
            }
        }
        Ok(())
    }
}
