//! Convergence curves and performance profiles.

use super::comparison::Analysis;
use crate::statistics;

/// The points of a curve, whose heights are from 0 to 1.
pub type Curve = Vec<(f64, f64)>;

impl Analysis<'_> {
    /// For each solver, its mean best value as a share of the best known, over these instances, after
    /// 1, 2, 5, 10 and so on evaluations. An instance without a valid run counts as zero.
    pub fn convergence(&self, instances: std::ops::Range<usize>) -> Vec<Curve> {
        let runs = self.cells[instances.clone()].iter().flatten().flat_map(|cell| &cell.valid);
        let last = runs.filter_map(|run| run.evaluations).max().unwrap_or(0).max(1);
        let rounds = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let checkpoints: Vec<_> = rounds.take_while(|&count| count < last).chain([last]).collect();
        let share = |solver: usize, instance: usize, count| {
            let values: Vec<_> = self.cells[instance][solver]
                .valid
                .iter()
                .map(|run| self.share(instance, run.value_at(count)))
                .collect();
            statistics::mean(&values).unwrap_or(0.0)
        };
        let point = |solver, count| {
            (
                count as f64,
                instances.clone().map(|at| share(solver, at, count)).sum::<f64>()
                    / instances.len() as f64,
            )
        };
        (0..self.is_disqualified.len())
            .map(|solver| checkpoints.iter().map(|&count| point(solver, count)).collect())
            .collect()
    }

    /// For each solver, the share of the instances that it solves within each multiple of the least
    /// cost of any solver (Dolan and Moré, 2002).
    pub fn profiles(&self) -> Vec<Curve> {
        let solvers = 0..self.is_disqualified.len();
        let ratio = |solver, instance| {
            let least = solvers
                .clone()
                .map(|other| self.cost(other, instance))
                .fold(f64::INFINITY, f64::min);
            Some(self.cost(solver, instance) / least).filter(|ratio| ratio.is_finite())
        };
        let profile = |solver| {
            let mut ratios: Vec<_> =
                (0..self.cells.len()).filter_map(|instance| ratio(solver, instance)).collect();
            ratios.sort_by(f64::total_cmp);
            let solved = |most: f64| {
                (
                    most,
                    ratios.partition_point(|&ratio| ratio <= most) as f64 / self.cells.len() as f64,
                )
            };
            let mut curve: Curve = [1.0].iter().chain(&ratios).map(|&most| solved(most)).collect();
            curve.dedup();
            curve
        };
        solvers.clone().map(profile).collect()
    }

    /// The median number of evaluations that a solver takes to reach the best median value of any
    /// solver. A run that never reaches that value, or that fails, counts as infinite.
    fn cost(&self, solver: usize, instance: usize) -> f64 {
        let row = &self.cells[instance];
        let cell = &self.cells[instance][solver];
        // Of two middle values the lower is taken, so that more than half of that solver's runs
        // reach it.
        let goal =
            row.iter().filter_map(|it| it.middle_run()?.value).reduce(f64::max).unwrap_or(0.0);
        let reached = cell
            .valid
            .iter()
            .map(|run| run.evaluations_to(goal).map_or(f64::INFINITY, |count| count.max(1) as f64));
        let costs: Vec<_> =
            reached.chain(std::iter::repeat_n(f64::INFINITY, cell.failed + cell.skipped)).collect();
        statistics::median(&costs)
            .filter(|_| !self.is_disqualified[solver])
            .unwrap_or(f64::INFINITY)
    }
}
