//! What one input did.

use sbst::abi::{Datum, SideEffect, SideEffects};
use sbst_search::Run;

use crate::execute::protocol::{Ending, Execution};
use crate::model::{Failure, FailureKind, Observed, Outcome, PanicPlace, ResultShape};

#[derive(Clone)]
pub struct Observation {
    pub run: Run,
    /// The error is a side effect that keeps it from being a test, however it ended.
    pub outcome: Result<RawOutcome, SideEffect>,
}

/// How a call ended, as the harness reported it. Only the plan knows the types of its values.
#[derive(Clone, Debug, PartialEq)]
pub enum RawOutcome {
    /// The result, and then each `&mut` argument.
    Returned(Vec<Datum>),
    Failed(Failure),
}

impl RawOutcome {
    /// Gives the values their types. There is a shape for the result, and then one for each `&mut`
    /// argument.
    pub fn typed(&self, shapes: &[&ResultShape]) -> Outcome {
        match self {
            Self::Returned(data) => {
                Outcome::Returned(Observed::read_each(shapes.iter().copied(), data))
            }
            Self::Failed(failure) => Outcome::Failed(failure.clone()),
        }
    }
}

impl Observation {
    /// Decodes an execution, unless its arguments could not be built or its report is damaged.
    pub(super) fn new(Execution { run, ending, effects, report, .. }: Execution) -> Option<Self> {
        let outcome = match SideEffects(effects).refused() {
            Some(effect) => Err(effect),
            None => Ok(outcome(ending, &report)?),
        };
        Some(Self { run, outcome })
    }
}

fn outcome(ending: Ending, mut report: &[u8]) -> Option<RawOutcome> {
    let Datum::List(parts) = Datum::decode(&mut report)? else { return None };
    Some(RawOutcome::Failed(match (ending, &parts[..]) {
        (Ending::Returned, _) => return Some(RawOutcome::Returned(parts)),
        (Ending::Rejected, _) => return None,
        (Ending::OutOfMemory, _) => Failure::of(FailureKind::OutOfMemory),
        (Ending::OutOfSteps, _) => Failure::of(FailureKind::Hang),
        (Ending::OutOfStack, _) => Failure::of(FailureKind::StackOverflow),
        (
            Ending::Panicked,
            [Datum::Text(file), Datum::Unsigned(line), Datum::Unsigned(column), rest @ ..],
        ) => Failure {
            kind: FailureKind::Panic,
            message: if let [Datum::Text(message)] = rest { Some(message.clone()) } else { None },
            place: Some(PanicPlace {
                file: file.clone(),
                line: *line as usize,
                column: *column as usize,
            }),
        },
        (Ending::Panicked, _) => Failure::of(FailureKind::Panic),
    }))
}
