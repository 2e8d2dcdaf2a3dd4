//! NSGA-II, a genetic algorithm for several objectives (Deb et al., 2002).

use serde::{Deserialize, Serialize};

use super::genetic::Genetic;
use super::pareto::{Front, Objectives};
use super::problem::Problem;
use super::random::Random;
use super::ranked::is_nan;

/// NSGA-II with the settings of a genetic algorithm. Of parents and children together, those live on
/// that the fewest layers dominate, and of one layer, those that are the least crowded.
///
/// ```
/// use sbst_search::optimise::{BitString, Nsga2, Objectives, Problem, Random, Stop};
///
/// /// Chooses among four features, for much value and little cost.
/// struct Release;
///
/// impl Problem for Release {
///     type Solution = BitString;
///     type Fitness = Objectives<2>;
///
///     fn random_solution(&mut self, random: &mut Random) -> BitString {
///         BitString::random(4, random)
///     }
///     fn neighbours(&mut self, _: &BitString) -> usize {
///         4
///     }
///     fn step(&mut self, bits: &mut BitString, index: usize, _: &mut Random) {
///         bits[index] ^= true;
///     }
///     fn fitness(&mut self, bits: &BitString) -> Result<Objectives<2>, Stop> {
///         let value: f64 = bits.ones().map(|at| [9.0, 5.0, 4.0, 1.0][at]).sum();
///         Ok(Objectives([-value, bits.ones().count() as f64]))
///     }
/// }
///
/// let front = Nsga2::default().solve(&mut Release, 300, 1);
/// let values: Vec<_> = front.solutions().iter().map(|(_, it)| -it.0[0]).collect();
/// assert_eq!(values, [19.0, 18.0, 14.0, 9.0, 0.0]);
/// assert_eq!(front.hypervolume([0.0, 5.0]), 60.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nsga2(pub Genetic);

impl Default for Nsga2 {
    /// A population has to spread along the whole front, so it is larger than for one objective.
    fn default() -> Self {
        Self(Genetic { population: 100, ..Genetic::default() })
    }
}

impl Nsga2 {
    /// Searches until the `evaluations` are spent or the problem says [`Stop`](super::Stop). Returns the
    /// front of all that was evaluated. The same seed gives the same result.
    pub fn solve<P, const N: usize>(
        &self,
        problem: &mut P,
        evaluations: u64,
        seed: u64,
    ) -> Front<P::Solution, N>
    where
        P: Problem<Fitness = Objectives<N>>,
    {
        let (random, size) = (&mut Random::new(seed), self.0.population.max(2));
        let (mut front, mut parents, mut children) = (Front::default(), Vec::new(), Vec::new());
        for _ in 0..evaluations {
            // The parents are sorted, so the lesser index wins a tournament.
            let [parent, donor] =
                [(); 2].map(|()| random.below(parents.len()).min(random.below(parents.len())));
            let child = match (parents.get(parent), parents.get(donor)) {
                (Some((parent, _)), Some((donor, _))) => {
                    self.0.child(parent, donor, problem, random)
                }
                _ => problem.random_solution(random),
            };
            let Ok(objectives) = problem.fitness(&child) else { break };
            front.offer(&child, objectives);
            children.extend((!is_nan(objectives)).then_some((child, objectives)));
            if children.len() == size {
                children.append(&mut parents);
                let order = best_first(&Vec::from_iter(children.iter().map(|it| it.1)), size);
                parents = order.into_iter().map(|at| children[at].clone()).collect();
                children.clear();
            }
        }
        front
    }
}

/// The indices of the best `count` points, by their layers of dominance and then by their crowding distances.
fn best_first<const N: usize>(points: &[Objectives<N>], count: usize) -> Vec<usize> {
    let (mut order, mut rest) = (Vec::new(), Vec::from_iter(0..points.len()));
    while order.len() < count && !rest.is_empty() {
        // A repeat goes to the next layer, or copies of one point would fill the population.
        let beats = |a: usize, b: usize| points[a] < points[b] || (a < b && points[a] == points[b]);
        let (layer, others): (Vec<_>, _) =
            rest.iter().partition(|&&at| !rest.iter().any(|&it| beats(it, at)));
        let mut layer = Vec::from_iter(layer.into_iter().map(|at| (at, 0.0)));
        for objective in 0..N {
            let value = |(at, _): (usize, f64)| points[at].0[objective];
            layer.sort_by(|a, b| value(*a).total_cmp(&value(*b)));
            let (last, width) = (layer.len() - 1, value(layer[layer.len() - 1]) - value(layer[0]));
            for at in 1..last {
                layer[at].1 +=
                    (value(layer[at + 1]) - value(layer[at - 1])) / width.max(f64::MIN_POSITIVE);
            }
            (layer[0].1, layer[last].1) = (f64::INFINITY, f64::INFINITY);
        }
        layer.sort_by(|a, b| b.1.total_cmp(&a.1));
        order.extend(layer.into_iter().map(|(at, _)| at));
        rest = others;
    }
    order.truncate(count);
    order
}

#[test]
fn the_ends_of_a_layer_come_first_and_a_crowded_or_dominated_point_last() {
    let points =
        [[5.0, 5.0], [0.0, 9.0], [1.0, 8.0], [1.5, 7.5], [9.0, 0.0], [9.0, 9.0]].map(Objectives);
    assert_eq!(best_first(&points, 6), [4, 1, 0, 3, 2, 5]);
}
