//! The algorithms, each in a file of its own.
//!
//! An algorithm is a serialisable value with a `Default`, and with a `step` that does a bounded
//! amount of work. It runs inputs through an [`Evaluator`], which does all counting, archiving and
//! stopping. The table at the end of this file registers it.

mod anneal;
mod auto;
mod avm;
mod dynamosa;
mod hill_climb;
mod individual;
mod mio;
mod random;
mod scan;
mod swarm;
mod tabu;
mod walk;
mod whole_suite;

use serde::{Deserialize, Serialize};

use crate::engine::Evaluator;
use crate::stop::Stop;

impl Algorithm {
    /// The fields of a [`Tuning`](crate::coverage::Tuning) that it reads.
    pub fn settings(self) -> &'static [&'static str] {
        match self {
            Self::Random => &[],
            Self::Auto | Self::Avm | Self::HillClimb => &["patience"],
            Self::Anneal => &["patience", "temperature", "cooling", "moves"],
            Self::Tabu => &["patience", "tenure", "neighbours"],
            Self::WholeSuite => &["patience", "population", "crossover"],
            Self::DynaMosa | Self::Mio => &["population"],
            Self::Swarm => &["patience", "population", "inertia", "cognitive", "social"],
        }
    }
}

macro_rules! algorithms {
    ($($(#[$doc:meta])* $variant:ident($state:ty) = $name:literal,)*) => {
        /// An algorithm that `--algorithm` can name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Algorithm {
            $($(#[$doc])* $variant,)*
        }

        impl Algorithm {
            /// Every algorithm.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The algorithm's name on the command line and in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) enum AlgorithmState {
            $($variant(Box<$state>),)*
        }

        impl AlgorithmState {
            pub fn new(algorithm: Algorithm) -> Self {
                match algorithm {
                    $(Algorithm::$variant => Self::$variant(Box::default()),)*
                }
            }

            /// Makes one step of the algorithm.
            pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
                match self {
                    $(Self::$variant(state) => state.step(evaluator),)*
                }
            }
        }
    };
}

algorithms! {
    /// Solving from operands, mutation of the archive and `Avm`, in turns.
    Auto(auto::Auto) = "auto",
    /// Independent random inputs: the baseline.
    Random(random::RandomSearch) = "random",
    /// Hill climbing on one goal at a time, with restarts.
    HillClimb(hill_climb::HillClimb) = "hill-climb",
    /// A genetic algorithm whose individuals are test suites.
    WholeSuite(whole_suite::WholeSuite) = "whole-suite",
    /// The alternating variable method.
    Avm(avm::Avm) = "avm",
    /// Simulated annealing.
    Anneal(anneal::Anneal) = "anneal",
    /// Tabu search.
    Tabu(tabu::Tabu) = "tabu",
    /// A genetic algorithm with an objective for each goal.
    DynaMosa(dynamosa::DynaMosa) = "dynamosa",
    /// A small population for each goal.
    Mio(mio::Mio) = "mio",
    /// A particle swarm.
    Swarm(swarm::Swarm) = "swarm",
}
