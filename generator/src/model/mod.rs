//! The plain data that stages hand to each other.
//!
//! Nothing here reads a file, starts a process or writes Rust. The central types are [`Target`] (a
//! function to call), [`Scenario`] (the statements of a test), [`Observed`] (a value that a call gave), [`TestCase`] (an input and its
//! outcome), [`Finding`] (a failure to report) and [`RunOutcome`] (all that a run found).

mod call;
mod changes;
mod existing;
mod failure;
pub mod fixtures;
mod function;
mod helpers_in_use;
mod input_parts;
mod inventory;
mod law;
mod observed;
mod operation;
mod outcome;
mod path;
mod place;
mod recipe;
mod replay;
mod result_shape;
mod rust_version;
mod scenario;
mod settings;
mod sides;
mod systems;
mod target;
mod template;
mod test_case;
mod tests;
mod type_recipes;
mod types;
mod witnesses;

pub use call::{Call, Kept, Variation};
pub use changes::{Change, ChangeId, Mark, Marks, PrivateNames};
pub use existing::{ExistingCoverage, ExistingFailure, LIKELY_BUG, Regression, Remedy};
pub use failure::{Failure, FailureKind};
pub use function::{Format, Function, FunctionIndex, Generic, Item, Owner, Parameter, Usage};
pub use helpers_in_use::HelpersInUse;
pub use input_parts::{InputPart, Slot};
pub use inventory::{Entry, Inventory, Site, label};
pub use law::{Basis, Law};
pub use observed::{Observed, Rounded, differ_by_rounding};
pub use operation::{
    Action, Operand, Operation, OperationId, Operations, VariableType, Vocabulary,
};
pub use outcome::{
    ArgumentSource, Branch, BranchLandscape, Cell, ClosestInput, ComparedFunction,
    ComparisonOutcome, Confidence, CoveredBranch, CrateOutcome, Difference, DifferenceKind,
    Dismissal, Effect, Exploration, ExploredArgument, ExploredCall, FailingTest, Finding,
    HOW_TO_REPORT, InternalError, Invariant, LandscapeOutcome, LeftOutInput, ListedFunction,
    MOST_REASONS, Mutants, NotCompared, Occurrence, OutOfScope, Patch, Plot, Preparation,
    RecordedTest, RepairOutcome, RunOutcome, Seconds, Survivor, SuspiciousLine, TargetOutcome,
    UncoveredBranch, Unfinished,
};
pub use path::{ItemPath, Visibility};
pub use place::{PanicPlace, Place};
pub use recipe::{
    Access, Application, Argument, Extract, Inputs, Origin, Recipe, Referent, TypeRecipeId,
};
pub use replay::{Replay, ReplayCheck};
pub use result_shape::{
    CHANGES, Constructor, Inspector, LOGGED, ListKind, MOST_ITEMS, MOST_ROOM, Pointer, ResultShape,
    STATE, Style, TextKind, VariantShape,
};
pub use rust_version::{RustVersion, Stable};
pub use scenario::{Node, Run, Scenario, Statement, Variable};
pub use settings::{Limits, Pacing, RunSetup, Sandbox, SearchSettings};
pub use sides::{Side, Sides};
pub use systems::{SYSTEMS, Systems};
pub use target::Target;
pub use template::{Helper, HelperId, Piece, Template};
pub use test_case::{
    Apart, CHILD_VARIABLE, Contrast, HANG_SECONDS, Intent, LeftOut, OUTDATED, Outcome,
    POISONS_A_LOCK, Spelling, Suite, TestCase, Triage,
};
pub use type_recipes::{Ownership, TypeRecipe, TypeRecipes};
pub use types::{IntType, TraitBound, Type, is_standard};
pub use witnesses::Witnesses;
