//! A problem of the user's own, whose program gives the value of each solution.

use anyhow::{Result, anyhow};
use sbst_search::optimise::{BitString, Bits, Permutation, Permutations, Reals, Stop};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::meter::Meter;
use crate::optimiser::{Measured, Optimiser};

/// A program that evaluates solutions, and what those are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnProblem {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The paths of the program's sources, from the experiment's file.
    pub sources: Vec<String>,
    /// The solutions.
    pub space: Space,
}

/// The solutions of a problem, each of which is a list of numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Space {
    /// So many of 0 and 1.
    Bits(usize),
    /// A number between each of these bounds.
    Reals(Vec<[f64; 2]>),
    /// The numbers below this one, in any order.
    Permutation(usize),
}

impl Space {
    /// The length of a solution.
    pub fn size(&self) -> usize {
        match self {
            Self::Bits(len) | Self::Permutation(len) => *len,
            Self::Reals(bounds) => bounds.len(),
        }
    }

    /// What an outside solver is told.
    pub fn describe(&self) -> Value {
        match self {
            Self::Bits(_) => json!({"kind": "bits"}),
            Self::Reals(bounds) => json!({"kind": "reals", "bounds": bounds}),
            Self::Permutation(_) => json!({"kind": "permutation"}),
        }
    }

    /// The error says what a solution has to be, if this is none.
    pub fn check(&self, solution: &Value) -> Result<(), String> {
        let items = solution.as_array().filter(|it| it.len() == self.size());
        let (is_valid, expected) = match self {
            Self::Bits(_) => {
                (items.is_some_and(|it| it.iter().all(|bit| bit == 0 || bit == 1)), "of 0 and 1")
            }
            Self::Reals(bounds) => {
                let is_within = |(x, [min, max]): (&Value, &[f64; 2])| {
                    x.as_f64().is_some_and(|x| *min <= x && x <= *max)
                };
                (
                    items.is_some_and(|it| it.iter().zip(bounds).all(is_within)),
                    "numbers within their bounds",
                )
            }
            Self::Permutation(_) => {
                let order = items.and_then(|_| Permutation::new(Vec::deserialize(solution).ok()?));
                (order.is_some(), "distinct numbers, counted from 0")
            }
        };
        if is_valid {
            Ok(())
        } else {
            Err(format!("expected a list of {} {expected}", self.size()))
        }
    }

    /// Searches until the meter says stop. Returns the best solution, and the number of iterations.
    pub fn search(
        &self,
        optimiser: &Optimiser,
        seed: u64,
        meter: &mut Meter,
        mut evaluate: impl FnMut(&Value) -> Result<f64>,
    ) -> Result<(Value, u64)> {
        let mut best = Err(anyhow!("there was no time for one evaluation"));
        let mut measure = |solution: Value| {
            meter.count()?;
            let value = evaluate(&solution).map_err(|error| {
                best = Err(error);
                Stop
            })?;
            if value > meter.best() {
                meter.offer(value);
                best = Ok(solution);
            }
            Ok(-value)
        };
        let iterations = match self {
            Self::Bits(len) => {
                let fitness =
                    |bits: &BitString| measure(bits.iter().map(|&it| u8::from(it)).collect());
                optimiser.run(Measured { moves: Bits::new(*len, |_| 0.0), fitness }, seed)
            }
            Self::Reals(bounds) => {
                let moves = Reals::new(bounds.iter().map(|&[min, max]| min..=max), |_| 0.0);
                optimiser.run(
                    Measured { moves, fitness: |numbers: &Vec<f64>| measure(json!(numbers)) },
                    seed,
                )
            }
            Self::Permutation(len) => {
                let moves = Permutations::new(*len, optimiser.rearrangement, |_| 0.0);
                optimiser.run(
                    Measured { moves, fitness: |order: &Permutation| measure(json!(order[..])) },
                    seed,
                )
            }
        };
        Ok((best?, iterations))
    }
}
