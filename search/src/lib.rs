//! Search algorithms for any problem, and the search behind sbst's test generation.
//!
//! [`optimise`] and [`sweep`] are the public API. The other modules serve `cargo-sbst`, and are
//! hidden because they are not stable.
//!
//! The crate is pure. The caller supplies a seed and a way to evaluate an input, and the crate knows
//! nothing of cargo, Rust syntax, processes or files. With no time limit, the same seed and the same
//! answers always give the same result.

// A module imports only from the modules above it in this table. It names them as
// `crate::coverage::Archive`, and never goes through the re-exports at the end of this file.
//
// | Module       | Job                                                                  |
// | ------------ | -------------------------------------------------------------------- |
// | `random`     | The seeded generator and its draws                                   |
// | `stop`       | The signal that ends a search                                        |
// | `optimise`   | Metaheuristics for any problem                                       |
// | `sweep`      | Exploration of a state space                                         |
// | `input`      | The grammar of inputs, and sampling and mutating them                |
// | `coverage`   | Branches, runs, approach level, branch distance and the archive      |
// | `engine`     | The evaluator that every algorithm uses, and the choice of goals     |
// | `techniques` | Solving for a comparison from its operands                           |
// | `algorithms` | The algorithms of `--algorithm`, each in a file                      |
// | `campaign`   | Rounds, and the sharing of a budget among targets                    |
// | `mutation`   | The search for inputs that kill mutants                              |
// | `divergence` | The search for inputs on which two versions of the code differ       |
// | `minimise`   | Shrinking inputs, and choosing tests by set cover                    |
// | `landscape`  | Measuring why a branch is hard                                       |
// | `validate`   | Checks on results from a process that ran the code under test        |
// | `sources`    | The text of this crate, which experiments hash                       |

mod algorithms;
mod campaign;
mod coverage;
mod divergence;
mod engine;
mod input;
#[doc(hidden)]
pub mod landscape;
mod minimise;
mod mutation;
pub mod optimise;
mod random;
#[cfg(feature = "__embed")]
#[doc(hidden)]
pub mod sources;
mod stop;
pub mod sweep;
mod techniques;
mod validate;

#[doc(hidden)]
pub use {
    algorithms::Algorithm,
    campaign::{Attempt, Budget, Campaign, Round, Strategy},
    coverage::{
        Archive, Ask, Best, BranchId, BranchSet, Cause, Causes, Closest, Distance, Executor,
        FailureId, Fitness, FunctionId, Graph, Hit, Log, Problem, Run, Screen, Screened, SiteId,
        SiteKind, Split, Target, TargetId, Tuning,
    },
    divergence::{DivergenceJob, DivergenceSearch, Promote, Reach, Standing},
    engine::{Aim, Formulation, examples},
    input::{
        Constant, Constants, FloatRange, Grammar, Input, IntKind, IntRange, Integer, Shape,
        ShapeId, Value,
    },
    minimise::{Candidate, Choice, Enrichment, Rank, Wish, choose_tests, enrich, shrink},
    mutation::{Examiner, Gap, Goal, Kill, MutantId, MutantJob, MutantSearch, MutantSet},
    stop::Stop,
    validate::Validator,
};
