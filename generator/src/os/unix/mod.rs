//! What every Unix can do.

pub mod channel;
pub mod files;
pub mod memory;
pub mod process;
