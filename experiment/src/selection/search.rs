//! States a selection as a problem for the methods of `sbst_search::optimise`.

use sbst_search::optimise::{BitString, Bits, Decoded, Penalised, Random, Repaired};

use super::instance::Selection;
use crate::meter::Meter;
use crate::optimiser::{Constraints, Measured, Optimiser};

impl Selection {
    /// Searches until the meter says stop. Returns the best items, and the number of iterations.
    pub fn search(&self, optimiser: &Optimiser, seed: u64, meter: &mut Meter) -> (Vec<usize>, u64) {
        let mut best = Vec::new();
        // This is the problem without its constraints. Only a feasible solution counts as an improvement.
        let fitness = |bits: &BitString| {
            meter.count()?;
            let value = self.sum(bits, |item| item.value) as f64;
            if value > meter.best() && self.violation(bits) == (0, 0) {
                meter.offer(value);
                best = bits.ones().collect();
            }
            Ok(-value)
        };
        let problem = Measured { moves: Bits::new(self.size(), |_| 0.0), fitness };
        let densities: Vec<_> =
            self.items.iter().map(|item| item.value as f64 / item.cost.max(1) as f64).collect();
        let iterations = match optimiser.constraints {
            Constraints::Repair => {
                let dependants = self.dependants();
                let repair = |bits: &mut BitString, random: &mut Random| {
                    self.repair(bits, &dependants, random)
                };
                optimiser.run(Repaired::new(problem, repair), seed)
            }
            Constraints::Penalty => {
                let per_cost = 1.0 + densities.iter().copied().fold(0.0, f64::max);
                let per_dependency =
                    1.0 + self.items.iter().map(|item| item.value).max().unwrap_or(0) as f64;
                let penalty = |bits: &BitString| {
                    let (excess, unmet) = self.violation(bits);
                    per_cost * excess as f64 + per_dependency * unmet as f64
                };
                optimiser.run(Penalised::new(problem, penalty), seed)
            }
            Constraints::Decoder => {
                let mut order: Vec<_> = (0..self.size()).collect();
                order.sort_by(|&a, &b| densities[b].total_cmp(&densities[a]));
                let decode = |genotype: &BitString| self.decode(genotype, &order);
                optimiser.run(Decoded::new(problem, self.size(), decode), seed)
            }
        };
        (best, iterations)
    }

    /// Chooses the `pending` items and all that they require. Returns the items that were not
    /// chosen before.
    pub(super) fn choose(&self, bits: &mut [bool], mut pending: Vec<usize>) -> Vec<usize> {
        let mut added = Vec::new();
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut bits[at], true) {
                added.push(at);
                pending.extend(&self.items[at].requires);
            }
        }
        added
    }

    /// For each item, those that require it.
    pub(super) fn dependants(&self) -> Vec<Vec<usize>> {
        let mut dependants = vec![Vec::new(); self.size()];
        for (at, item) in self.items.iter().enumerate() {
            item.requires.iter().for_each(|&other| dependants[other].push(at));
        }
        dependants
    }

    pub(super) fn add_required(&self, bits: &mut BitString) {
        let required = bits.ones().flat_map(|at| &self.items[at].requires).copied().collect();
        self.choose(bits, required);
    }

    /// Drops an item and all that require it. Returns the cost that this saves.
    pub(super) fn drop(&self, bits: &mut [bool], item: usize, dependants: &[Vec<usize>]) -> u64 {
        let (mut pending, mut saved) = (vec![item], 0);
        while let Some(at) = pending.pop() {
            if std::mem::take(&mut bits[at]) {
                saved += self.items[at].cost;
                pending.extend(&dependants[at]);
            }
        }
        saved
    }

    fn repair(&self, bits: &mut BitString, dependants: &[Vec<usize>], random: &mut Random) {
        self.add_required(bits);
        let mut chosen = Vec::from_iter(bits.ones());
        let mut cost = self.sum(bits, |item| item.cost);
        while cost > self.budget {
            cost -= self.drop(bits, chosen.swap_remove(random.below(chosen.len())), dependants);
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
            let climb = Optimiser::new(sbst_search::optimise::Method::HillClimb);
            let (best, _) = selection.search(&Optimiser { constraints, ..climb }, seed, &mut meter);
            assert_eq!(selection.evaluate(&best).ok(), optimum, "{name} with seed {seed}");
        }
    }
}
