//! What a run found. The JSON reports are these types, serialised, so a field keeps its name.

mod comparison;
mod coverage;
mod exploration;
mod finding;
mod landscape;
mod repair;
mod review;
mod run;
mod unfinished;

pub use comparison::{
    ComparedFunction, ComparisonOutcome, Difference, DifferenceKind, NotCompared,
};
pub use coverage::{
    Branch, ClosestInput, CoveredBranch, LeftOutInput, ListedFunction, TargetOutcome,
    UncoveredBranch,
};
pub use exploration::{
    ArgumentSource, Exploration, ExploredArgument, ExploredCall, Invariant, MOST_REASONS,
};
pub use finding::{Confidence, Dismissal, Finding, HOW_TO_REPORT, InternalError, Occurrence};
pub use landscape::{BranchLandscape, Cell, LandscapeOutcome, Plot};
pub use repair::{Effect, FailingTest, Patch, RepairOutcome, SuspiciousLine};
pub use review::{Mutants, RecordedTest, Survivor};
pub use run::{CrateOutcome, OutOfScope, Preparation, RunOutcome, Seconds};
pub use unfinished::Unfinished;
