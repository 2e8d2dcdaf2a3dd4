//! Decides whether a command may run where there is no sandbox.

use anyhow::Result;

use crate::error::Exit;
use crate::execute;
use crate::model::Sandbox;

pub fn choose_sandbox(is_waived: bool, calls_unnamed_functions: bool) -> Result<Sandbox> {
    if is_waived {
        return Ok(Sandbox::None);
    }
    execute::available_sandbox().or_else(|reason| {
        let message = format!("there is no sandbox here: {reason}");
        if calls_unnamed_functions {
            let help =
                "name functions that you know to be harmless with --target, or give --no-sandbox";
            return Err(Exit::Error.because(message, help));
        }
        anstream::eprintln!("warning: {message}. Your code runs unconfined");
        Ok(Sandbox::None)
    })
}
