//! Compiles a copy of the crate, with probes and a harness, into a library.
//!
//! Where rustc rejects a probe or a piece of harness, that place alone falls back to a weaker
//! form and the crate is compiled again.

mod build;
mod changes;
mod culprit;
mod estimate;
mod extension;
mod fallback;
mod inventory;
mod known_calls;
mod linker;
mod pieces;
mod preconditions;
mod probed_crate;
mod probed_source;
mod runtime;

pub use build::{Build, Ingredients, build_with_probes};
pub use changes::Changes;
pub use extension::{HarnessExtension, NoExtension};
pub use inventory::{read_inventory, uncallable};
pub use linker::{LINKER_VARIABLE, wrap_linker};
pub use pieces::have_one_harness;
pub use probed_crate::ProbedCrate;
pub use runtime::Runtime;
