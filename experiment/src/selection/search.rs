//! States a selection as a problem for the methods of `sbst_search::optimise`.

use sbst_search::optimise::{
    BitString, Decoded, Method, Penalised, Problem, Random, Repaired, Stop,
};
use serde::{Deserialize, Serialize};

use super::instance::Selection;
use crate::meter::Meter;

/// What is done about a selection that is over the budget, or lacks a dependency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constraints {
    /// Missing dependencies are added, and then random items are dropped until the selection fits.
    Repair,
    /// The selection loses more value than the violation could bring.
    Penalty,
    /// Each set bit asks for an item, which is added if it still fits, the best value for its cost
    /// first.
    Decoder,
}

impl Constraints {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("repair", Self::Repair), ("penalty", Self::Penalty), ("decoder", Self::Decoder)];
}

/// The problem without its constraints. Only a feasible solution counts as an improvement.
struct Unconstrained<'a> {
    selection: &'a Selection,
    meter: &'a mut Meter,
    best: &'a mut Vec<usize>,
}

impl Problem for Unconstrained<'_> {
    type Solution = BitString;
    type Fitness = f64;

    fn random_solution(&mut self, random: &mut Random) -> BitString {
        BitString::random(self.selection.size(), random)
    }

    fn neighbours(&mut self, bits: &BitString) -> usize {
        bits.len()
    }

    fn step(&mut self, bits: &mut BitString, index: usize, _: &mut Random) {
        bits[index] ^= true;
    }

    fn crossover(&mut self, child: &mut BitString, donor: &BitString, random: &mut Random) {
        child.cross(donor, random);
    }

    fn fitness(&mut self, bits: &BitString) -> Result<f64, Stop> {
        self.meter.count()?;
        let value = self.selection.sum(bits, |item| item.value);
        if value > self.meter.best() && self.selection.violation(bits) == (0, 0) {
            self.meter.offer(value);
            *self.best = bits.ones().collect();
        }
        Ok(-(value as f64))
    }
}

impl Selection {
    /// Searches until the meter says stop. Returns the best items, and the number of iterations.
    pub fn search(
        &self,
        method: &Method,
        constraints: Constraints,
        iterations: u64,
        seed: u64,
        meter: &mut Meter,
    ) -> (Vec<usize>, u64) {
        let mut best = Vec::new();
        let random = &mut Random::new(seed);
        let problem = Unconstrained { selection: self, meter, best: &mut best };
        let densities: Vec<_> =
            self.items.iter().map(|item| item.value as f64 / item.cost.max(1) as f64).collect();
        let iterations = match constraints {
            Constraints::Repair => {
                let mut dependants = vec![Vec::new(); self.size()];
                for (at, item) in self.items.iter().enumerate() {
                    item.requires.iter().for_each(|&other| dependants[other].push(at));
                }
                let repair = |bits: &mut BitString, random: &mut Random| {
                    self.repair(bits, &dependants, random)
                };
                method.run(&mut Repaired::new(problem, repair), iterations, random)
            }
            Constraints::Penalty => {
                let per_cost = 1.0 + densities.iter().copied().fold(0.0, f64::max);
                let per_dependency =
                    1.0 + self.items.iter().map(|item| item.value).max().unwrap_or(0) as f64;
                let penalty = |bits: &BitString| {
                    let (excess, unmet) = self.violation(bits);
                    per_cost * excess as f64 + per_dependency * unmet as f64
                };
                method.run(&mut Penalised::new(problem, penalty), iterations, random)
            }
            Constraints::Decoder => {
                let mut order: Vec<_> = (0..self.size()).collect();
                order.sort_by(|&a, &b| densities[b].total_cmp(&densities[a]));
                method.run(
                    &mut Decoded::new(problem, self.size(), |genotype: &BitString| {
                        self.decode(genotype, &order)
                    }),
                    iterations,
                    random,
                )
            }
        };
        (best, iterations)
    }

    /// Chooses the `pending` items and all that they require. Returns the items that were not
    /// chosen before.
    fn choose(&self, bits: &mut [bool], mut pending: Vec<usize>) -> Vec<usize> {
        let mut added = Vec::new();
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut bits[at], true) {
                added.push(at);
                pending.extend(&self.items[at].requires);
            }
        }
        added
    }

    fn repair(&self, bits: &mut BitString, dependants: &[Vec<usize>], random: &mut Random) {
        let required = bits.ones().flat_map(|at| &self.items[at].requires).copied().collect();
        self.choose(bits, required);
        let mut chosen = Vec::from_iter(bits.ones());
        let mut cost = self.sum(bits, |item| item.cost);
        while cost > self.budget {
            let mut pending = vec![chosen.swap_remove(random.below(chosen.len()))];
            while let Some(at) = pending.pop() {
                if std::mem::take(&mut bits[at]) {
                    cost -= self.items[at].cost;
                    pending.extend(&dependants[at]);
                }
            }
        }
    }

    fn decode(&self, genotype: &BitString, order: &[usize]) -> BitString {
        let mut bits: BitString = genotype.iter().map(|_| false).collect();
        let mut left = self.budget;
        for &item in order.iter().filter(|&&at| genotype[at]) {
            let added = self.choose(&mut bits, vec![item]);
            match left.checked_sub(added.iter().map(|&at| self.items[at].cost).sum()) {
                Some(rest) => left = rest,
                None => added.into_iter().for_each(|at| bits[at] = false),
            }
        }
        bits
    }
}

#[test]
fn each_way_with_constraints_finds_the_optimum_of_small_random_instances() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let mut item = |_| super::instance::Item {
            value: 1 + random.below(50) as u64,
            cost: random.below(20) as u64,
            // Dependencies may form cycles.
            requires: random.chance(0.4).then(|| random.below(8)).into_iter().collect(),
        };
        let selection =
            Selection { budget: 30, items: (0..8).map(&mut item).collect(), optimum: None };
        let subsets = (0..256).map(|mask| Vec::from_iter((0..8).filter(|at| mask >> at & 1 == 1)));
        let optimum = subsets
            .map(|chosen| selection.evaluate(&chosen).unwrap())
            .filter(|(_, is_feasible)| *is_feasible)
            .max();
        for (name, constraints) in Constraints::NAMED {
            let mut meter = Meter::start(
                crate::configuration::Budget { max_evaluations: Some(2000), max_seconds: 1e6 },
                None,
            );
            let (best, _) =
                selection.search(&Method::HillClimb, constraints, u64::MAX, seed, &mut meter);
            assert_eq!(selection.evaluate(&best).ok(), optimum, "{name} with seed {seed}");
        }
    }
}
