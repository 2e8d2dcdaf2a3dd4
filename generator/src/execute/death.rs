//! Tells why a process that ran the user's code ended.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::ExitStatus;

use crate::model::{Failure, FailureKind};
use crate::os;

/// Tells why a process died. Rust aborts with one signal for several reasons, and only its error
/// output says which.
pub fn failure_of_process(status: ExitStatus, error_output: &str) -> Failure {
    let with = |kind, message| Failure { message: Some(message), ..Failure::of(kind) };
    match os::exit_code(status) {
        Some(code) => with(FailureKind::Exit, format!("it ends the process with status {code}")),
        None if error_output.contains("has overflowed its stack") => {
            Failure::of(FailureKind::StackOverflow)
        }
        None if error_output.contains("memory allocation of") => {
            Failure::of(FailureKind::OutOfMemory)
        }
        None if os::aborted(status) => Failure::of(FailureKind::Abort),
        None => with(
            FailureKind::Crash,
            format!("it crashes with {}", status.to_string().replace(" (core dumped)", "")),
        ),
    }
}

/// The last bytes of a file, which code may have flooded.
pub fn tail(file: &mut File, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let len = file.metadata().map_or(0, |about| about.len());
    let _ = file
        .seek(SeekFrom::Start(len.saturating_sub(most)))
        .and_then(|_| file.read_to_end(&mut bytes));
    bytes
}
