//! Ranks the solvers, and tests each pair of them.

use std::collections::HashMap;

use serde::Serialize;

use super::cell::Cell;
use crate::manifest::Instance;
use crate::statistics::{self, ALPHA, Fisher, Friedman, MannWhitney};
use crate::store::Results;

/// The score of a solver with no valid result on an instance. Any other score is from 0 to 1.
const LAST: f64 = -1.0;

pub struct Analysis<'a> {
    pub results: &'a Results,
    /// Indexed by instance, and then by solver.
    pub cells: Vec<Vec<Cell<'a>>>,
    /// For each instance, the best value that is known: its optimum, or the best of any run.
    pub references: Vec<f64>,
    /// For each instance, zero, or the least value with which a run began if that is less.
    floors: Vec<f64>,
    pub is_disqualified: Vec<bool>,
    /// The test of the solvers that are not disqualified. The others share the last ranks.
    pub friedman: Friedman,
    pub critical_difference: f64,
    /// The test of each pair of solvers over all instances.
    pub pairs: Vec<Pair<Wilcoxon>>,
    /// For each instance, the test of each pair of solvers on it.
    pub instance_pairs: Vec<Vec<Pair<MannWhitney>>>,
    /// The same for how often each finds the optimum, and for the evaluations of the runs that do.
    pub success_pairs: Vec<Vec<Pair<Fisher>>>,
    pub speed_pairs: Vec<Vec<Pair<MannWhitney>>>,
}

/// A statistical test of two solvers.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pair<T> {
    #[serde(skip)]
    pub solvers: [usize; 2],
    #[serde(flatten)]
    pub test: T,
    /// The p-value after Holm's adjustment over all pairs.
    pub adjusted_p: f64,
}

/// The number of instances on which the first solver is better, and worse, with Wilcoxon's p-value.
#[derive(Clone, Copy, Serialize)]
pub struct Wilcoxon {
    pub wins: usize,
    pub losses: usize,
    pub p: f64,
}

impl<'a> Analysis<'a> {
    pub fn new(results: &'a Results) -> Self {
        let instances = &results.manifest.instances;
        let solvers = &results.manifest.solvers;
        let mut runs: HashMap<_, Vec<_>> = HashMap::new();
        results
            .runs
            .iter()
            .for_each(|run| runs.entry((&run.instance, &run.solver)).or_default().push(run));
        let mut row = |instance: &'a Instance| -> Vec<_> {
            solvers
                .iter()
                .map(|solver| {
                    Cell::new(
                        runs.remove(&(&instance.name, &solver.name)).unwrap_or_default(),
                        instance.optimum,
                    )
                })
                .collect()
        };
        let cells: Vec<_> = instances.iter().map(&mut row).collect();
        let reference = |(row, instance): (&Vec<Cell>, &Instance)| {
            row.iter()
                .map(Cell::best)
                .chain([instance.optimum])
                .flatten()
                .reduce(f64::max)
                .unwrap_or(0.0)
        };
        let references: Vec<_> = cells.iter().zip(instances).map(reference).collect();
        let floor = |row: &Vec<Cell>| {
            let firsts =
                row.iter().flat_map(|cell| &cell.valid).filter_map(|run| run.trace.first());
            firsts.map(|it| it.value).fold(0.0, f64::min)
        };
        let floors: Vec<_> = cells.iter().map(floor).collect();
        let is_disqualified: Vec<_> =
            solvers.iter().map(|solver| results.is_disqualified(&solver.name)).collect();

        // Scores are shares of the best value, so that a large instance does not outweigh a small
        // one.
        let score = |instance: usize, solver: usize| {
            cells[instance][solver]
                .mean()
                .map_or(LAST, |mean| share(mean, floors[instance], references[instance]))
        };
        let blocks: Vec<Vec<_>> = (0..instances.len())
            .map(|at| (0..solvers.len()).map(|solver| score(at, solver)).collect())
            .collect();
        let wilcoxon = |a: usize, b: usize| {
            if is_disqualified[a] || is_disqualified[b] {
                return None;
            }
            // Differences are rounded, so that two which are equal as fractions tie.
            let differences: Vec<_> =
                blocks.iter().map(|block| ((block[a] - block[b]) * 1e13).round()).collect();
            let count = |sign: f64| {
                differences.iter().filter(|&difference| difference * sign > 0.0).count()
            };
            Some(Wilcoxon {
                wins: count(1.0),
                losses: count(-1.0),
                p: statistics::wilcoxon(&differences),
            })
        };
        let instance_pairs = |row: &Vec<Cell>| {
            pairs(
                solvers.len(),
                |a, b| statistics::mann_whitney(&row[a].values, &row[b].values),
                |test| test.p,
            )
        };
        let success_pairs = |row: &Vec<Cell>| {
            pairs(
                solvers.len(),
                |a, b| statistics::fisher(row[a].successes()?, row[b].successes()?),
                |test| test.p,
            )
        };
        let speed_pairs = |(row, instance): (&Vec<Cell>, &Instance)| {
            let counts =
                Vec::from_iter(row.iter().map(|cell| cell.evaluations_to(instance.optimum)));
            pairs(
                solvers.len(),
                |a, b| statistics::mann_whitney(&counts[a], &counts[b]),
                |test| test.p,
            )
        };
        let qualified = is_disqualified.iter().filter(|it| !**it).count();
        Self {
            results,
            friedman: friedman_without(&is_disqualified, &blocks),
            critical_difference: statistics::critical_difference(qualified, instances.len()),
            success_pairs: cells.iter().map(success_pairs).collect(),
            speed_pairs: cells.iter().zip(instances).map(speed_pairs).collect(),
            pairs: pairs(solvers.len(), wilcoxon, |test| test.p),
            instance_pairs: cells.iter().map(instance_pairs).collect(),
            cells,
            references,
            floors,
            is_disqualified,
        }
    }

    /// A value as a share of the best that is known of an instance. No value counts as zero.
    pub fn share(&self, instance: usize, value: Option<f64>) -> f64 {
        value.map_or(0.0, |value| share(value, self.floors[instance], self.references[instance]))
    }

    pub fn solver_name(&self, solver: usize) -> &'a str {
        &self.results.manifest.solvers[solver].name
    }

    /// The solvers by their mean ranks, the best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.is_disqualified.len()).collect();
        order.sort_by(|&a, &b| self.friedman.mean_ranks[a].total_cmp(&self.friedman.mean_ranks[b]));
        order
    }

    /// A solver's runs on all instances together.
    pub fn overall(&self, solver: usize) -> Cell<'a> {
        Cell::merged(self.cells.iter().map(|row| &row[solver]))
    }

    /// Whether there are several instances and several solvers, which the tests over instances
    /// need.
    pub fn has_blocks(&self) -> bool {
        self.cells.len() > 1 && !self.pairs.is_empty()
    }

    pub fn warnings(&self) -> Vec<String> {
        let results = self.results;
        let mut warnings = Vec::new();
        if !results.is_finished() {
            warnings.push(format!(
                "Only {} of the {} runs have been made.",
                results.runs.len(),
                results.manifest.planned_runs()
            ));
        }
        // Winning on all of n instances gives a p-value of 2/2ⁿ, which Holm multiplies by the pairs.
        let needed = (2.0 * self.pairs.len() as f64 / ALPHA).log2().floor() as usize + 1;
        if !self.pairs.is_empty() && self.cells.len() < needed {
            warnings.push(format!(
                "There are too few instances for Wilcoxon's test to find any pair different: it takes {needed}. The tests on each instance still hold."
            ));
        }
        for solver in (0..self.is_disqualified.len()).filter(|&solver| self.is_disqualified[solver])
        {
            warnings.push(format!(
                "{} failed three times, so it is disqualified: it ranks last, and is in no test over instances.",
                self.solver_name(solver)
            ));
        }
        for (instance, &best) in results.manifest.instances.iter().zip(&self.references) {
            // With values that are not whole, an optimum is a level that is good enough.
            let beaten = instance.optimum.filter(|&optimum| optimum < best && best.fract() == 0.0);
            warnings.extend(beaten.map(|optimum| {
                format!("The optimum of {} is not {optimum}: a run found {best}.", instance.name)
            }));
        }
        warnings
    }
}

fn share(value: f64, floor: f64, reference: f64) -> f64 {
    if reference > floor { (value - floor) / (reference - floor) } else { 0.0 }
}

/// A solver that is last on every instance by rule would make any two others look different.
fn friedman_without(is_left_out: &[bool], blocks: &[Vec<f64>]) -> Friedman {
    let kept = |block: &Vec<f64>| {
        Vec::from_iter(block.iter().zip(is_left_out).filter(|it| !it.1).map(|it| *it.0))
    };
    let test = statistics::friedman(&Vec::from_iter(blocks.iter().map(kept)));
    let last = (test.mean_ranks.len() + 1 + is_left_out.len()) as f64 / 2.0;
    let mut ranks = test.mean_ranks.iter().copied();
    let mean_ranks = is_left_out
        .iter()
        .map(|&it| if it { last } else { ranks.next().unwrap_or(last) })
        .collect();
    Friedman { mean_ranks, ..test }
}

fn pairs<T>(
    solvers: usize,
    test: impl Fn(usize, usize) -> Option<T>,
    p: impl Fn(&T) -> f64,
) -> Vec<Pair<T>> {
    let all = (0..solvers).flat_map(|a| (a + 1..solvers).map(move |b| [a, b]));
    let tests: Vec<_> = all.filter_map(|[a, b]| Some(([a, b], test(a, b)?))).collect();
    let adjusted = statistics::holm(&tests.iter().map(|(_, test)| p(test)).collect::<Vec<_>>());
    tests
        .into_iter()
        .zip(adjusted)
        .map(|((solvers, test), adjusted_p)| Pair { solvers, test, adjusted_p })
        .collect()
}

impl<T> Pair<T> {
    /// Finds the test of solvers `a` and `b`. Also returns whether it has them in the other order.
    pub fn find(pairs: &[Self], a: usize, b: usize) -> Option<(&Self, bool)> {
        pairs.iter().find(|pair| pair.solvers == [a.min(b), a.max(b)]).map(|pair| (pair, a > b))
    }
}
