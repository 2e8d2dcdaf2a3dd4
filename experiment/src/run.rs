//! One run, as a line of `runs.jsonl`.

use serde::{Deserialize, Serialize};

use crate::manifest::FORMAT;
use crate::meter::{Improvement, Reading};
use crate::selection::Point;

/// What one solver did on one instance, with one seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub(crate) format: u32,
    /// The instance's name.
    pub instance: String,
    /// The solver's name.
    pub solver: String,
    /// The seed that the solver was given.
    pub seed: u64,
    /// How the run ended.
    pub status: Status,
    /// What went wrong, unless the run is valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Only a valid run has a value, and the fields below.
    #[serde(serialize_with = "crate::number::optional")]
    pub(crate) value: Option<f64>,
    pub(crate) evaluations: Option<u64>,
    pub(crate) iterations: Option<u64>,
    pub(crate) seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) solution: Option<serde_json::Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) front: Vec<Point>,
    pub(crate) trace: Vec<Improvement>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The result was checked, and is true.
    Valid,
    /// The solver was killed at the hard limit on time.
    TimedOut,
    /// The solver's process died, or did not start.
    Crashed,
    /// The result was false, or the solver broke the protocol.
    Invalid,
    /// The run was not made, because the solver had been disqualified.
    Skipped,
}

/// A result that has been checked.
#[derive(Default)]
pub struct Finish {
    /// The solution's value, as the runner measured it.
    pub value: f64,
    /// The evaluations and the improvements, as the runner counted them.
    pub reading: Reading,
    /// The iterations, as the solver counted them.
    pub iterations: Option<u64>,
    /// The time from the task to the claim.
    pub seconds: f64,
    /// The solution, unless it is the inputs of a function or a front.
    pub solution: Option<serde_json::Value>,
    /// The points of a front.
    pub front: Vec<Point>,
}

/// Why a run has no result.
#[derive(Debug)]
pub struct Fault(pub Status, pub String);

impl Status {
    /// Whether the run counts towards disqualifying its solver.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Valid | Self::Skipped)
    }
}

impl Run {
    pub(crate) fn new(
        instance: &str,
        solver: &str,
        seed: u64,
        outcome: Result<Finish, Fault>,
    ) -> Self {
        let status = outcome.as_ref().map_or_else(|fault| fault.0, |_| Status::Valid);
        let error = outcome.as_ref().err().map(|fault| fault.1.clone());
        let finish = outcome.ok();
        // A solver may return less than the best that it had evaluated.
        let trace = finish.iter().flat_map(|finish| {
            finish
                .reading
                .trace
                .iter()
                .map(|point| Improvement { value: point.value.min(finish.value), ..*point })
        });
        let mut trace: Vec<_> = trace.collect();
        trace.dedup_by_key(|point| point.value);
        Self {
            format: FORMAT,
            instance: instance.into(),
            solver: solver.into(),
            seed,
            status,
            error,
            value: finish.as_ref().map(|finish| finish.value),
            evaluations: finish.as_ref().map(|finish| finish.reading.evaluations),
            iterations: finish.as_ref().and_then(|finish| finish.iterations),
            seconds: finish.as_ref().map(|finish| (finish.seconds * 1e6).round() / 1e6),
            front: finish.iter().flat_map(|finish| finish.front.clone()).collect(),
            solution: finish.and_then(|finish| finish.solution),
            trace,
        }
    }

    /// The evaluation at which the run first had this value or more.
    pub(crate) fn evaluations_to(&self, value: f64) -> Option<u64> {
        let found =
            self.trace.iter().find(|point| point.value >= value).map(|point| point.evaluation);
        // A selection or a suite has the value zero before it has anything in it.
        let starts_at_zero = self.trace.first().is_none_or(|first| first.value > 0.0);
        if value == 0.0 && starts_at_zero { Some(0) } else { found }
    }

    /// The run's best value after this many evaluations, if it has had any gain by then.
    pub(crate) fn value_at(&self, evaluations: u64) -> Option<f64> {
        self.trace
            .iter()
            .take_while(|point| point.evaluation <= evaluations)
            .last()
            .map(|point| point.value)
    }
}
