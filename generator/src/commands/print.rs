//! Prints to standard output.

use std::io::{self, Write};

use anyhow::{Context, Result};

/// Writes to standard output. A reader that has stopped reading, such as `head`, is no error.
pub fn print(show: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match show(&mut anstream::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot print")
        }
        _ => Ok(()),
    }
}
