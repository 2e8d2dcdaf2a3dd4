//! The runs of one solver on one instance, summed up.

use crate::run::{Run, Status};
use crate::statistics;

/// The runs of one solver on one instance. Every figure is of the valid runs alone.
#[derive(Default)]
pub struct Cell<'a> {
    pub valid: Vec<&'a Run>,
    pub values: Vec<f64>,
    pub failed: usize,
    pub skipped: usize,
    /// The number of runs that found the optimum, if one is known.
    pub hits: Option<usize>,
}

impl<'a> Cell<'a> {
    pub fn new(runs: Vec<&'a Run>, optimum: Option<f64>) -> Self {
        let count = |is: fn(Status) -> bool| runs.iter().filter(|run| is(run.status)).count();
        let failed = count(Status::is_failure);
        let skipped = count(|status| status == Status::Skipped);
        let valid: Vec<_> = runs.into_iter().filter(|run| run.status == Status::Valid).collect();
        Self {
            values: valid.iter().filter_map(|run| run.value).collect(),
            hits: optimum
                .map(|optimum| valid.iter().filter(|run| run.value >= Some(optimum)).count()),
            valid,
            failed,
            skipped,
        }
    }

    pub fn merged<'c>(cells: impl Iterator<Item = &'c Self>) -> Self
    where
        'a: 'c,
    {
        cells.fold(Self::default(), |mut all, cell| {
            all.valid.extend(&cell.valid);
            all.values.extend(&cell.values);
            let hits = all.hits.into_iter().chain(cell.hits).reduce(|a, b| a + b);
            Self {
                failed: all.failed + cell.failed,
                skipped: all.skipped + cell.skipped,
                hits,
                ..all
            }
        })
    }

    pub fn best(&self) -> Option<f64> {
        self.values.iter().copied().reduce(f64::max)
    }

    pub fn worst(&self) -> Option<f64> {
        self.values.iter().copied().reduce(f64::min)
    }

    /// The run with the middle value, or with the lower of two.
    pub fn middle_run(&self) -> Option<&'a Run> {
        let mut runs = self.valid.clone();
        runs.sort_by(|a, b| a.value.unwrap_or(0.0).total_cmp(&b.value.unwrap_or(0.0)));
        runs.get(runs.len().saturating_sub(1) / 2).copied()
    }

    /// The runs that found the optimum, and those that did not. A failed run did not.
    pub fn successes(&self) -> Option<[u64; 2]> {
        self.hits.map(|hits| [hits, self.valid.len() + self.failed - hits].map(|it| it as u64))
    }

    /// The evaluations that each run which found an optimum took to do so.
    pub fn evaluations_to(&self, optimum: Option<f64>) -> Vec<f64> {
        self.valid
            .iter()
            .filter_map(|run| run.evaluations_to(optimum?))
            .map(|it| it as f64)
            .collect()
    }

    pub fn mean(&self) -> Option<f64> {
        statistics::mean(&self.values)
    }

    /// How far the mean is below an optimum, in per cent of that.
    pub fn gap(&self, optimum: Option<f64>) -> Option<f64> {
        Some(100.0 * (optimum? - self.mean()?) / if optimum? == 0.0 { 1.0 } else { optimum?.abs() })
    }

    pub fn median(&self, of: impl Fn(&Run) -> Option<f64>) -> Option<f64> {
        statistics::median(&self.valid.iter().filter_map(|run| of(run)).collect::<Vec<_>>())
    }

    pub fn median_count(&self, of: impl Fn(&Run) -> Option<u64>) -> Option<f64> {
        self.median(|run| of(run).map(|count| count as f64))
    }
}
