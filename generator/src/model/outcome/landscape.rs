//! The measured fitness landscapes of a function's branches.

use sbst_search::Fitness;
use serde::Serialize;

use super::coverage::Branch;

#[derive(Serialize)]
pub struct LandscapeOutcome {
    pub schema: u32,
    pub target: String,
    pub seed: u64,
    pub fitness: &'static str,
    /// The verdict of the hardest branch.
    pub verdict: &'static str,
    pub branches: Vec<BranchLandscape>,
    /// The branches for which there was no time.
    pub unmeasured: usize,
    #[serde(skip)]
    pub hardest: usize,
}

#[derive(Serialize)]
pub struct BranchLandscape {
    #[serde(flatten)]
    pub branch: Branch,
    pub autocorrelation: Option<f64>,
    pub plateau_share: Option<f64>,
    pub fitness_distance_correlation: Option<f64>,
    pub climbs: usize,
    pub successful_climbs: usize,
    pub failure_share: f64,
    pub solution: Option<String>,
    pub verdict: &'static str,
    /// The condition that is in the way.
    pub obstacle: Option<String>,
    pub reason: String,
    #[serde(skip)]
    pub plot: Option<Plot>,
}

pub struct Plot {
    /// The call at the centre of the plot.
    pub centre: String,
    /// The name and the values of the columns, and then of the rows if there are several.
    pub axes: Vec<(String, Vec<String>)>,
    /// The cells, from the greatest value of the second axis down.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub fitness: Option<Fitness>,
    /// The rank of the cell's fitness, from 0 for the nearest miss to 1 for the worst.
    pub height: f64,
}

impl Cell {
    pub fn takes_the_branch(self) -> bool {
        self.fitness.is_some_and(Fitness::is_zero)
    }
}

impl Plot {
    /// The name of an axis, and its first and last values.
    pub fn ends(&self, axis: usize) -> Option<(&str, &str, &str)> {
        let (name, values) = self.axes.get(axis)?;
        Some((name, values.first()?, values.last()?))
    }
}
