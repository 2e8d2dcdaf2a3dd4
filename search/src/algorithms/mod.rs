//! The algorithms, each in a file of its own.
//!
//! An algorithm is a plain value with a `step` of bounded length. Counting, archiving and stopping
//! are all behind the gate that it evaluates through.

mod auto;
mod hill_climb;
mod random;
mod whole_suite;

use serde::{Deserialize, Serialize};

use crate::executor::Stop;
use crate::gate::Gate;

/// A way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// All the others in turn, and mutation of the archive.
    Auto,
    /// Independent random inputs: the baseline.
    Random,
    /// Hill climbing on one goal at a time, with restarts.
    HillClimb,
    /// A genetic algorithm whose individuals are test suites.
    WholeSuite,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: [Self; 4] = [Self::Auto, Self::Random, Self::HillClimb, Self::WholeSuite];

    /// Its name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Random => "random",
            Self::HillClimb => "hill-climb",
            Self::WholeSuite => "whole-suite",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum State {
    Auto(auto::Auto),
    Random,
    HillClimb(hill_climb::HillClimb),
    WholeSuite(whole_suite::WholeSuite),
}

impl State {
    pub fn new(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::Auto => Self::Auto(Default::default()),
            Algorithm::Random => Self::Random,
            Algorithm::HillClimb => Self::HillClimb(Default::default()),
            Algorithm::WholeSuite => Self::WholeSuite(Default::default()),
        }
    }

    /// Evaluates at least one input.
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        match self {
            Self::Auto(auto) => auto.step(gate),
            Self::Random => random::step(gate),
            Self::HillClimb(climb) => climb.step(gate),
            Self::WholeSuite(evolution) => evolution.step(gate),
        }
    }
}
