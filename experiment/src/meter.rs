//! Counts a run's evaluations and keeps its budget, so that no solver has to be trusted with
//! either.

use std::time::Instant;

use sbst_search::optimise::Stop;
use serde::{Deserialize, Serialize};

use crate::configuration::Budget;

/// The counter and the clock of one run.
pub struct Meter {
    budget: Budget,
    /// The value at which nothing is left to find.
    enough: Option<f64>,
    /// The best value so far.
    best: f64,
    started: Instant,
    reading: Reading,
}

/// What a meter has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The number of evaluations.
    pub evaluations: u64,
    /// Each time that the best value rose.
    pub trace: Vec<Improvement>,
}

/// A new best value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Improvement {
    /// The number of the evaluation that found the value, counted from one.
    pub evaluation: u64,
    /// The time since the start of the run.
    pub seconds: f64,
    /// The value. More is better.
    #[serde(serialize_with = "crate::number::plain")]
    pub value: f64,
}

impl Meter {
    /// Starts the clock. The run also ends once its value is `enough`.
    pub fn start(budget: Budget, enough: Option<f64>) -> Self {
        Self { budget, enough, best: 0.0, started: Instant::now(), reading: Reading::default() }
    }

    /// A meter for a problem in which even a value below zero is better than none.
    pub fn with_any_sign(self) -> Self {
        Self { best: f64::NEG_INFINITY, ..self }
    }

    /// What the run may use.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Allows one more evaluation, if the run is not over.
    #[inline]
    pub fn count(&mut self) -> Result<(), Stop> {
        if self.budget.max_evaluations == Some(self.reading.evaluations)
            || self.enough.is_some_and(|enough| self.best() >= enough)
            || self.started.elapsed().as_secs_f64() >= self.budget.max_seconds
        {
            return Err(Stop);
        }
        self.reading.evaluations += 1;
        Ok(())
    }

    /// Notes the value of the last evaluation.
    pub fn offer(&mut self, value: f64) {
        if value > self.best {
            self.best = value;
            let seconds = self.started.elapsed().as_micros() as f64 / 1e6;
            self.reading.trace.push(Improvement {
                evaluation: self.reading.evaluations,
                seconds,
                value,
            });
        }
    }

    /// The best value so far. It starts at zero, the value of choosing or covering nothing.
    #[inline]
    pub fn best(&self) -> f64 {
        self.best
    }

    /// Ends the run.
    pub fn finish(self) -> Reading {
        self.reading
    }
}

impl Reading {
    /// The last value of the trace, or else zero.
    #[inline]
    pub fn best(&self) -> f64 {
        self.trace.last().map_or(0.0, |last| last.value)
    }
}
