//! Errors that name a next step, and the exit status of each way that a run can end.

use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::util;

/// Why a run did not succeed. Scripts rely on these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Error = 1,
    /// clap uses this status too.
    Usage = 2,
    DoesNotCompile = 3,
    NoTests = 4,
    Findings = 5,
    LowCoverage = 6,
    Regressions = 7,
    Untested = 8,
    Differs = 9,
    NoPatch = 10,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// An error that the user can do something about.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Advice {
    pub exit: Exit,
    pub message: String,
    pub help: String,
}

impl Exit {
    pub fn because(self, message: impl Into<String>, help: impl Into<String>) -> anyhow::Error {
        Advice { exit: self, message: message.into(), help: help.into() }.into()
    }
}

const ERROR: Style = AnsiColor::Red.on_default().bold();
const BOLD: Style = Style::new().bold();

/// Prints an error with its causes and its help.
pub fn report(error: &anyhow::Error) -> Exit {
    let text = util::printable_lines;
    anstream::eprintln!("{ERROR}error{ERROR:#}: {}", text(&error.to_string()));
    for cause in error.chain().skip(1) {
        anstream::eprintln!("  {BOLD}cause{BOLD:#}: {}", text(&cause.to_string()));
    }
    let advice = error.downcast_ref::<Advice>();
    if let Some(advice) = advice {
        anstream::eprintln!("  {BOLD}help{BOLD:#}: {}", text(&advice.help));
    }
    advice.map_or(Exit::Error, |advice| advice.exit)
}
