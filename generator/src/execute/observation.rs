//! What one input did.

use sbst::abi::{Datum, SideEffect, SideEffects};
use sbst_search::Run;

use super::protocol::{Ending, Observed};
use super::{Failure, FailureKind, PanicPlace};

#[derive(Clone)]
pub struct Observation {
    pub run: Run,
    /// The error is a side effect that keeps it from being a test, however it ended.
    pub outcome: Result<Outcome, SideEffect>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The result, and then each `&mut` argument.
    Returned(Vec<Datum>),
    Failed(Failure),
}

impl Observation {
    /// There is none if the arguments could not be built, or the report is damaged.
    pub(super) fn new(Observed { run, ending, effects, report, .. }: Observed) -> Option<Self> {
        let outcome = match SideEffects(effects).refused() {
            Some(effect) => Err(effect),
            None => Ok(outcome(ending, &report)?),
        };
        Some(Self { run, outcome })
    }
}

fn outcome(ending: Ending, mut report: &[u8]) -> Option<Outcome> {
    let Datum::List(parts) = Datum::decode(&mut report)? else { return None };
    Some(Outcome::Failed(match (ending, &parts[..]) {
        (Ending::Returned, _) => return Some(Outcome::Returned(parts)),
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
