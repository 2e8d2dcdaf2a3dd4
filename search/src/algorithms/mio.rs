//! The many independent objective algorithm (Arcuri, 2018): a small population for each goal. It
//! starts wide and random, and ends as a (1+1) climb from each goal's best test.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::individual::{Breeder, Individual};
use crate::coverage::{BranchId, Distance};
use crate::engine::{Evaluator, Miss};
use crate::input::Input;
use crate::random::RngExt;
use crate::stop::Stop;

/// The paper narrows the search until half of the budget is spent. The budget is unknown here, so
/// the search narrows anew in each cycle of this many steps.
const CYCLE: u32 = 2_000;
const FIRST_POPULATION: usize = 10;
const LAST_MUTATIONS: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mio {
    populations: BTreeMap<BranchId, Population>,
    steps: u32,
    #[serde(skip)]
    breeder: Breeder,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Population {
    /// Sorted with the nearest input first.
    tests: Vec<(Distance, Input)>,
    /// How often the population has been sampled since it last improved.
    samples: u32,
}

impl Mio {
    /// Evaluates one random input, or a series of mutations from the least sampled population.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        self.steps = (self.steps + 1) % CYCLE;
        let focus = (100 * self.steps / (CYCLE / 2)).min(100) as usize;
        let first = evaluator.tuning().population.unwrap_or(FIRST_POPULATION);
        let capacity = first - (first - 1) * focus / 100;
        self.populations.retain(|&goal, _| !evaluator.is_covered(goal));
        let least_sampled =
            self.populations.iter_mut().min_by_key(|(_, population)| population.samples);
        let Some((&goal, population)) =
            least_sampled.filter(|_| evaluator.random().below(200) >= 100 - focus)
        else {
            let test = self.breeder.random(evaluator)?;
            self.add(&test, capacity);
            return Ok(());
        };
        population.samples += 1;
        let (mut distance, mut input) =
            population.tests[evaluator.random().below(population.tests.len())].clone();
        for _ in 0..1 + (LAST_MUTATIONS - 1) * focus / 100 {
            let offspring = self.breeder.offspring(&input, &input, evaluator)?;
            self.add(&offspring, capacity);
            if offspring.distance(goal) <= distance {
                distance = offspring.distance(goal);
                input = offspring.input;
            }
        }
        Ok(())
    }

    fn add(&mut self, test: &Individual, capacity: usize) {
        for &Miss { goal, distance, .. } in &test.misses {
            let Population { tests, samples } = self.populations.entry(goal).or_default();
            let at = tests.partition_point(|(other, input)| {
                (*other, input.len()) < (distance, test.input.len())
            });
            if tests.first().is_some_and(|(best, _)| distance < *best) {
                *samples = 0;
            }
            if at < capacity {
                tests.insert(at, (distance, test.input.clone()));
            }
            tests.truncate(capacity);
        }
    }
}
