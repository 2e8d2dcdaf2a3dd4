//! States the covering of one branch as a problem for the methods of [`optimise`].

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::evaluator::Evaluator;
use crate::coverage::{BranchId, Distance, Fitness};
use crate::input::{Domain, Input, IntKind, ParsedInput, Variable};
use crate::optimise::{self, Random};
use crate::stop::Stop;

/// For annealing, losing one approach level is as bad as doubling the distance this many times.
const LEVEL: f64 = 8.0;
/// How many random mutations join the neighbours of an input that has lengths or variants, which
/// steps of numbers cannot change.
const RESHAPINGS: usize = 24;

/// How a branch is stated as a problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Formulation {
    /// Whether the fitness only tells if the branch was taken.
    pub is_flat: bool,
    /// If given, the numbers of a first input are at most this far from zero.
    pub within: Option<u64>,
    /// If given, an integer steps only by the powers of ten up to this one.
    pub largest_step: Option<u64>,
}

/// Which inputs count as the neighbours of an input.
#[derive(Clone, Copy)]
pub(crate) enum Moves {
    /// This many random mutations.
    Mutations(usize),
    /// The steps of one number by powers of ten.
    Number(Variable),
    /// The steps of every number, and some mutations if the input is more than numbers.
    All,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers {
    /// The input whose neighbours were asked for last.
    pub parsed: ParsedInput,
    /// For each step from that input, the index of the word that changes, and the new word.
    steps: Vec<(usize, u128)>,
    numbers: Vec<u128>,
    donor: ParsedInput,
}

/// The problem of covering `goal`.
///
/// Inputs are drawn from the evaluator's generator, and not from the one that a method passes in,
/// because only the evaluator's is kept between rounds.
pub(crate) struct BranchProblem<'s, 'a> {
    pub evaluator: &'s mut Evaluator<'a>,
    pub goal: BranchId,
    pub moves: Moves,
    pub formulation: Formulation,
    pub buffers: &'s mut Buffers,
}

impl BranchProblem<'_, '_> {
    /// Derives a generator for a method's own choices.
    pub fn fork(&mut self) -> Random {
        Random::new(self.evaluator.random().next_u64())
    }

    /// Runs an input. Returns its fitness and, unless it took the goal, the branch at which it
    /// turned away.
    pub fn measure(&mut self, input: &[u128]) -> Result<(Fitness, Option<BranchId>), Stop> {
        self.evaluator.evaluate(input)?;
        Ok(match self.evaluator.approach(self.goal) {
            Some((fitness, _)) if fitness.is_zero() => (fitness, None),
            _ if self.formulation.is_flat => {
                (Fitness { level: 0, distance: Distance::K }, Some(self.goal))
            }
            Some((fitness, at)) => (fitness, Some(at)),
            None => (Fitness::WORST, None),
        })
    }

    fn parse(&mut self, input: &[u128]) {
        if self.buffers.parsed.parts.is_empty() || self.buffers.parsed.words != input {
            self.evaluator.parse(&mut self.buffers.parsed, input);
        }
    }
}

impl optimise::Problem for BranchProblem<'_, '_> {
    type Solution = Input;
    type Fitness = Fitness;

    fn random_solution(&mut self, _: &mut Random) -> Input {
        let mut input = Input::new();
        self.evaluator.sampler().draw(&mut input);
        let Some(within) = self.formulation.within else { return input };
        self.parse(&input);
        for Variable { at, domain } in self.buffers.parsed.variables(self.evaluator.input().0) {
            input[at] = match domain {
                Domain::Int(range) if range.kind == IntKind::Char => continue,
                Domain::Int(range) => {
                    let [min, max] =
                        [false, true].map(|up| range.step(range.zero(), up, within.into()));
                    range.flip(self.evaluator.random().random_range(min..=max))
                }
                Domain::Float(range) => {
                    range.word(within as f64 * self.evaluator.random().random_range(-1.0..=1.0))
                }
            };
        }
        input
    }

    fn neighbours(&mut self, input: &Input) -> usize {
        self.parse(input);
        let Buffers { parsed, steps, numbers, .. } = &mut *self.buffers;
        let grammar = self.evaluator.input().0;
        steps.clear();
        let largest = self.formulation.largest_step.map_or(u128::MAX, u128::from);
        let mut add = |Variable { at, domain }| {
            domain.decimal_neighbours(input[at], largest, numbers);
            steps.extend(numbers.iter().map(|&word| (at, word)));
        };
        let mutations = match self.moves {
            Moves::Mutations(count) => count,
            Moves::Number(variable) => {
                add(variable);
                0
            }
            Moves::All => {
                parsed.variables(grammar).for_each(add);
                if parsed.scalars(grammar).count() < input.len() { RESHAPINGS } else { 0 }
            }
        };
        steps.len() + mutations
    }

    fn step(&mut self, input: &mut Input, index: usize, _: &mut Random) {
        let Buffers { parsed, steps, .. } = &*self.buffers;
        match steps.get(index) {
            Some(&(at, word)) => input[at] = word,
            None => self.evaluator.sampler().mutate(parsed, parsed, input),
        }
    }

    fn fitness(&mut self, input: &Input) -> Result<Fitness, Stop> {
        Ok(self.measure(input)?.0)
    }

    fn coordinates(&mut self, input: &Input) -> Vec<f64> {
        self.parse(input);
        let variables = self.buffers.parsed.variables(self.evaluator.input().0);
        variables.map(|Variable { at, domain }| domain.coordinate(input[at])).collect()
    }

    fn place(&mut self, input: &mut Input, coordinates: &[f64], _: &mut Random) {
        self.parse(input);
        let variables = self.buffers.parsed.variables(self.evaluator.input().0);
        for (Variable { at, domain }, &coordinate) in variables.zip(coordinates) {
            // A coordinate has fewer digits than some numbers do.
            if domain.coordinate(input[at]) != coordinate {
                input[at] = domain.at(coordinate);
            }
        }
    }

    /// Each argument comes from the donor half of the time.
    fn crossover(&mut self, child: &mut Input, donor: &Input, random: &mut Random) {
        self.parse(child);
        self.evaluator.parse(&mut self.buffers.donor, donor);
        let Buffers { parsed, donor, .. } = &*self.buffers;
        let grammar = self.evaluator.input().0;
        let pairs: Vec<_> = parsed.arguments(grammar).zip(donor.arguments(grammar)).collect();
        // Arguments are replaced from the last, so that a change of length moves none that is yet
        // to come.
        for (own, other) in pairs.into_iter().rev() {
            if own.shape == other.shape && random.below(2) == 1 {
                child.splice(
                    own.start..own.end,
                    donor.words[other.start..other.end].iter().copied(),
                );
            }
        }
    }
}

impl optimise::Fitness for Fitness {
    /// The loss is in bits, because with d/(d+1) every move between large distances would look
    /// harmless.
    fn loss(self, worse: Self) -> f64 {
        match worse.level - self.level {
            0 => (worse.distance.to_f64() / self.distance.to_f64()).log2(),
            levels => LEVEL * f64::from(levels),
        }
    }
}
