//! DynaMOSA (Panichella, Kifetew and Tonella, 2018): a genetic algorithm with an objective for each
//! goal. A goal becomes an objective only once the branch that it depends on is covered.

use serde::{Deserialize, Serialize};

use super::individual::{Breeder, Individual};
use crate::coverage::Distance;
use crate::engine::Evaluator;
use crate::random::RngExt;
use crate::stop::Stop;

const POPULATION: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DynaMosa {
    /// Sorted with the best individual first.
    population: Vec<Individual>,
    #[serde(skip)]
    breeder: Breeder,
}

impl DynaMosa {
    /// Breeds one generation.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let parents = self.population.len();
        let size = evaluator.tuning().population.unwrap_or(POPULATION);
        for _ in 0..size {
            // A tournament of two. The population is ranked, so the lower index wins.
            let [parent, donor] = [(); 2]
                .map(|()| evaluator.random().below(parents).min(evaluator.random().below(parents)));
            let child = match parents == 0 || evaluator.one_in(10) {
                true => self.breeder.random(evaluator)?,
                false => self.breeder.offspring(
                    &self.population[parent].input,
                    &self.population[donor].input,
                    evaluator,
                )?,
            };
            self.population.push(child);
        }
        // The offspring go first, so that they win ties and the population can cross a plateau.
        self.population.reverse();
        let objectives = |test: &Individual| {
            evaluator.reached_goals().iter().map(|&goal| test.distance(goal)).collect()
        };
        let order =
            preference_order(&self.population.iter().map(objectives).collect::<Vec<_>>(), size);
        self.population =
            order.into_iter().take(size).map(|at| self.population[at].clone()).collect();
        Ok(())
    }
}

/// Ranks tests by their distances to each objective, and returns their indices.
///
/// The best test for each objective comes first. The others follow by their fronts of dominance,
/// and within a front the tests that are hardest to beat come first.
fn preference_order(tests: &[Vec<Distance>], size: usize) -> Vec<usize> {
    let objectives = tests.first().map_or(0, Vec::len);
    let mut order: Vec<_> = (0..objectives)
        .filter_map(|goal| (0..tests.len()).min_by_key(|&at| tests[at][goal]))
        .collect();
    order.sort_unstable();
    order.dedup();
    // The number of objectives in which test `a` is better than test `b`.
    let wins = |a: usize, b: usize| tests[a].iter().zip(&tests[b]).filter(|(a, b)| a < b).count();
    let mut rest: Vec<_> = (0..tests.len()).filter(|at| !order.contains(at)).collect();
    while order.len() < size && !rest.is_empty() {
        let is_dominated =
            |&at: &usize| rest.iter().any(|&other| wins(other, at) > 0 && wins(at, other) == 0);
        let (later, front): (Vec<_>, Vec<_>) = rest.iter().copied().partition(is_dominated);
        let mut ranked = front.clone();
        ranked.sort_by_cached_key(|&at| front.iter().map(|&other| wins(other, at)).max());
        order.extend(ranked);
        rest = later;
    }
    order
}

#[test]
fn the_best_for_a_goal_come_before_a_good_compromise() {
    let tests =
        [[5, 5], [2, 2], [1, 9], [9, 1]].map(|pair| pair.map(|d| Distance::new(d, 0)).to_vec());
    assert_eq!(preference_order(&tests, POPULATION), [2, 3, 1, 0]);
}
