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
    pub fn new(runs: Vec<&'a Run>, optimum: Option<u64>) -> Self {
        let count = |is: fn(Status) -> bool| runs.iter().filter(|run| is(run.status)).count();
        let failed = count(Status::is_failure);
        let skipped = count(|status| status == Status::Skipped);
        let valid: Vec<_> = runs.into_iter().filter(|run| run.status == Status::Valid).collect();
        Self {
            values: valid.iter().filter_map(|run| run.value).map(|value| value as f64).collect(),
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

    pub fn best(&self) -> Option<u64> {
        self.valid.iter().filter_map(|run| run.value).max()
    }

    pub fn worst(&self) -> Option<u64> {
        self.valid.iter().filter_map(|run| run.value).min()
    }

    pub fn mean(&self) -> Option<f64> {
        statistics::mean(&self.values)
    }

    /// How far the mean is below an optimum, in per cent of that.
    pub fn gap(&self, optimum: Option<u64>) -> Option<f64> {
        Some(100.0 * (optimum? as f64 - self.mean()?) / optimum?.max(1) as f64)
    }

    pub fn median(&self, of: impl Fn(&Run) -> Option<f64>) -> Option<f64> {
        statistics::median(&self.valid.iter().filter_map(|run| of(run)).collect::<Vec<_>>())
    }

    pub fn median_count(&self, of: impl Fn(&Run) -> Option<u64>) -> Option<f64> {
        self.median(|run| of(run).map(|count| count as f64))
    }
}
