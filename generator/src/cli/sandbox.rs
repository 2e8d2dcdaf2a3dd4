//! Decides whether a command may run where there is no sandbox.

use anyhow::Result;

use crate::error::Exit;
use crate::execute;
use crate::model::Sandbox;

/// Asks for the guard where seccomp would otherwise be used.
const VARIABLE: &str = "SBST_SANDBOX";

/// The sandbox of this machine, or else why it has none.
pub fn available_sandbox() -> Result<Result<Sandbox, String>> {
    let asked = std::env::var_os(VARIABLE).unwrap_or_default();
    if !asked.is_empty() && asked != "portable" {
        let message = format!("{VARIABLE} is {asked:?}, which sbst does not know");
        return Err(Exit::Usage.because(message, "set it to `portable`, or unset it"));
    }
    Ok(execute::available_sandbox(!asked.is_empty()))
}

pub fn choose_sandbox(is_waived: bool, calls_unnamed_functions: bool) -> Result<Sandbox> {
    if is_waived {
        return Ok(Sandbox::None);
    }
    available_sandbox()?.or_else(|reason| {
        let message = format!("there is no sandbox here: {reason}");
        if calls_unnamed_functions {
            let help =
                "name functions that you know to be harmless with --target, or give --no-sandbox";
            return Err(Exit::Error.because(message, help));
        }
        anstream::eprintln!(
            "warning: {message}. Your code runs unconfined, but sbst stops the calls that it sees"
        );
        Ok(Sandbox::Guard)
    })
}
