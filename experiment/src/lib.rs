//! Compares solvers on instances: repeated runs, statistics and plots.
//!
//! The crate knows nothing of Rust source, and starts no solver: the caller does both, as a
//! [`Runner`]. It serves only `cargo-sbst`, and has no stable API.

// A module imports only from the modules above it in this table, and never through the re-exports
// at the end of this file.
//
// | Module          | Job                                                       |
// | --------------- | --------------------------------------------------------- |
// | `statistics`    | Rank tests and summary figures                            |
// | `number`        | How a value is written                                    |
// | `configuration` | An experiment's settings and budget                       |
// | `meter`         | Counting a run's evaluations, and keeping its budget      |
// | `protocol`      | The messages to and from a solver's process               |
// | `arguments`     | A function's inputs as JSON, for an outside solver        |
// | `optimiser`     | A method of the library, with its settings                |
// | `selection`     | Knapsack and Next Release instances, and their fronts     |
// | `own_problem`   | Problems whose values come from a program of the user's   |
// | `solver`        | The algorithms that are compared, with their parameters   |
// | `file`          | Reading an experiment's YAML file                         |
// | `provenance`    | The machine, the commit and the hashes of solvers         |
// | `manifest`      | The record of what was run                                |
// | `run`           | The result of one run                                     |
// | `store`         | A folder of results                                       |
// | `runner`        | Making the runs that a store lacks                        |
// | `analysis`      | From runs to figures                                      |
// | `report`        | From figures to text, CSV, JSON and HTML                  |

mod analysis;
pub mod arguments;
mod configuration;
mod file;
mod manifest;
mod meter;
mod number;
mod optimiser;
mod own_problem;
pub mod protocol;
mod provenance;
pub mod report;
mod run;
mod runner;
mod selection;
mod solver;
pub mod statistics;
mod store;

pub use configuration::Budget;
pub use file::{Contents, Experiment, Functions, Mistake, Optimum, Source};
pub use manifest::{Instance, Manifest};
pub use meter::{Improvement, Meter, Reading};
pub use own_problem::{OwnProblem, Space};
pub use provenance::sha256;
pub use run::{Fault, Finish, Run, Status};
pub use runner::{Runner, conduct};
pub use selection::{Point, Selection, Tradeoffs};
pub use solver::{Engine, Solver};
pub use store::{Results, Store};
