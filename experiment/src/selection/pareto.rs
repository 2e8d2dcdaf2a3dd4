//! The built-in searches for the front of a selection.

use sbst_search::optimise::{BitString, Method, Nsga2, Objectives, Problem, Random, Stop, solve};
use serde::{Deserialize, Serialize};

use super::front::Tradeoffs;
use super::instance::Selection;
use crate::meter::Meter;
use crate::optimiser::Measured;

/// The evaluations of one weighted sum, where the budget has no number of them.
const USUAL_TURN: u64 = 1_000;

/// A way to search for a front. Each is credited with the front of all that it evaluates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pareto {
    Nsga2(Nsga2),
    /// Hill climbing on each of so many evenly spaced weightings of value and cost, in turn.
    WeightedSums(u64),
    Random,
}

/// Selections that have their dependencies.
struct Closed<'a> {
    selection: &'a Selection,
    dependants: &'a [Vec<usize>],
}

impl Problem for Closed<'_> {
    type Solution = BitString;
    type Fitness = f64;

    /// Each size is as likely, so that random selections spread along the whole front.
    fn random_solution(&mut self, random: &mut Random) -> BitString {
        let share = random.fraction();
        let mut bits = (0..self.selection.size()).map(|_| random.chance(share)).collect();
        self.selection.add_required(&mut bits);
        bits
    }

    fn neighbours(&mut self, bits: &BitString) -> usize {
        bits.len()
    }

    fn step(&mut self, bits: &mut BitString, index: usize, _: &mut Random) {
        if bits[index] {
            self.selection.drop(bits, index, self.dependants);
        } else {
            self.selection.choose(bits, vec![index]);
        }
    }

    fn crossover(&mut self, child: &mut BitString, donor: &BitString, random: &mut Random) {
        child.cross(donor, random);
        self.selection.add_required(child);
    }

    /// The value alone. Each search has a fitness of its own.
    fn fitness(&mut self, bits: &BitString) -> Result<f64, Stop> {
        Ok(-(self.selection.sum(bits, |item| item.value) as f64))
    }
}

impl Selection {
    /// Searches until the meter says stop.
    pub fn search_front(&self, pareto: &Pareto, seed: u64, meter: &mut Meter) -> Tradeoffs<'_> {
        let (mut found, most, mut has_stopped) =
            (Tradeoffs::new(self), meter.budget().max_evaluations, false);
        let mut measure = |bits: &BitString| {
            meter.count()?;
            let ([cost, value], _) = found.offer_bits(bits);
            meter.offer(found.hypervolume());
            Ok(Objectives([cost as f64, -(value as f64)]))
        };
        let dependants = &self.dependants();
        let moves = || Closed { selection: self, dependants };
        match *pareto {
            Pareto::Nsga2(nsga2) => {
                _ = nsga2.solve(&mut Measured { moves: moves(), fitness: measure }, u64::MAX, seed)
            }
            Pareto::Random => {
                _ = solve(
                    &mut Measured { moves: moves(), fitness: measure },
                    &Method::Random,
                    u64::MAX,
                    seed,
                )
            }
            Pareto::WeightedSums(weights) => {
                let all = vec![true; self.size()];
                let [costs, values] = [self.sum(&all, |it| it.cost), self.sum(&all, |it| it.value)]
                    .map(|it| it.max(1) as f64);
                let (turn, seeds) =
                    (most.map_or(USUAL_TURN, |it| it.div_ceil(weights)), &mut Random::new(seed));
                for weight in (0..weights).cycle().map(|at| (at as f64 + 0.5) / weights as f64) {
                    let fitness = |bits: &BitString| {
                        let Objectives([cost, value]) =
                            measure(bits).inspect_err(|_| has_stopped = true)?;
                        Ok(weight * cost / costs + (1.0 - weight) * value / values)
                    };
                    solve(
                        &mut Measured { moves: moves(), fitness },
                        &Method::HillClimb,
                        turn,
                        seeds.below(u32::MAX as usize) as u64,
                    );
                    if has_stopped {
                        break;
                    }
                }
            }
        }
        found
    }
}
