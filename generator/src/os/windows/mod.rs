//! What Win32 can do.

pub mod channel;
pub mod files;
mod handles;
mod job;
pub mod memory;
pub mod process;
mod sandbox;

pub use memory::peak_memory_of;
pub use process::{end_with_parent, thread_count};
pub use sandbox::{confine_program, confine_worker, has_scratch, perturb_files, try_sandbox};

pub use super::not_linux::*;
