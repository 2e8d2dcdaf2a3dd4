//! The settings that an experiment may give an algorithm.

use serde::{Deserialize, Serialize};

use crate::optimise::{Annealing, Swarm, Tabu};

/// Settings in the place of an algorithm's own. Most are named as those of [`optimise`](crate::optimise) are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// After so many steps or generations without a gain, the search starts again.
    pub patience: Option<u32>,
    /// The number of individuals or particles, which is at least two.
    pub population: Option<usize>,
    /// The chance of a crossover.
    pub crossover: Option<f64>,
    /// The first temperature, in doublings of the distance.
    pub temperature: Option<f64>,
    /// What the temperature is multiplied by after each step.
    pub cooling: Option<f64>,
    /// The moves at each temperature.
    pub moves: Option<usize>,
    /// For how many steps an input stays tabu.
    pub tenure: Option<usize>,
    /// The mutations that a step of tabu search tries.
    pub neighbours: Option<usize>,
    /// The share of its velocity that a particle keeps.
    pub inertia: Option<f64>,
    /// The pull towards a particle's own best place.
    pub cognitive: Option<f64>,
    /// The pull towards the swarm's best place.
    pub social: Option<f64>,
}

impl Tuning {
    /// The `usual` settings, but for those that are given.
    pub fn annealing(&self, usual: Annealing) -> Annealing {
        Annealing {
            temperature: self.temperature.unwrap_or(usual.temperature),
            cooling: self.cooling.unwrap_or(usual.cooling),
            moves: self.moves.unwrap_or(usual.moves),
        }
    }

    /// As [`annealing`](Self::annealing).
    pub fn tabu(&self, usual: Tabu) -> Tabu {
        Tabu {
            tenure: self.tenure.unwrap_or(usual.tenure),
            neighbours: self.neighbours.unwrap_or(usual.neighbours),
        }
    }

    /// As [`annealing`](Self::annealing).
    pub fn swarm(&self, usual: Swarm) -> Swarm {
        Swarm {
            particles: self.population.unwrap_or(usual.particles),
            inertia: self.inertia.unwrap_or(usual.inertia),
            cognitive: self.cognitive.unwrap_or(usual.cognitive),
            social: self.social.unwrap_or(usual.social),
        }
    }
}
