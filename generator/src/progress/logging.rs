//! The log on standard error: each stage with its time, and each command that is run.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Output};
use std::time::Instant;

use anyhow::Result;
use log::LevelFilter;

use crate::error::Exit;
use crate::util;

const LEVEL_VARIABLE: &str = "SBST_LOG";

/// Starts the log. `verbosity` counts the `-v` flags, which can only raise the level of `SBST_LOG`.
pub fn start_log(verbosity: u8) -> Result<()> {
    let stated = std::env::var_os(LEVEL_VARIABLE).unwrap_or_default();
    let level = level(verbosity, &stated.to_string_lossy())?;
    let started = Instant::now();
    env_logger::Builder::new()
        .filter_module(env!("CARGO_CRATE_NAME"), level)
        .format(move |out, record| {
            let text = util::printable(&record.args().to_string());
            writeln!(out, "[{:7.2} s] {text}", started.elapsed().as_secs_f64())
        })
        .init();
    Ok(())
}

fn level(verbosity: u8, stated: &str) -> Result<LevelFilter> {
    let stated = match stated.trim() {
        "" => LevelFilter::Off,
        word => word.parse().map_err(|_| {
            Exit::Usage.because(
                format!("{LEVEL_VARIABLE} is `{word}`, which is no level of the log"),
                "set it to `info` for stages and commands, `debug` for workers too, or `off`",
            )
        })?,
    };
    Ok(stated.max(match verbosity {
        0 => LevelFilter::Off,
        1 => LevelFilter::Info,
        _ => LevelFilter::Debug,
    }))
}

/// Runs a command and logs it.
pub trait Logged {
    /// As [`Command::output`]. The log also gets the command's status and time.
    fn logged_output(&mut self) -> io::Result<Output>;

    /// As [`Command::spawn`].
    fn logged_spawn(&mut self) -> io::Result<Child>;
}

impl Logged for Command {
    fn logged_output(&mut self) -> io::Result<Output> {
        log_command(self);
        let started = Instant::now();
        self.output().inspect(|output| {
            let program = Path::new(self.get_program()).file_name().unwrap_or_default().display();
            let seconds = started.elapsed().as_secs_f64();
            log::info!("{program} took {seconds:.2} s, {}", output.status);
        })
    }

    fn logged_spawn(&mut self) -> io::Result<Child> {
        log_command(self);
        self.spawn()
    }
}

/// Logs a command that a library is about to run.
pub fn log_command(command: &Command) {
    log::info!("running {}", command_line(command));
}

/// The program and its arguments. The variables are left out, as their values may be secret.
fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    let line =
        shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_else(|_| words.join(" "));
    match command.get_current_dir() {
        Some(folder) => format!("{line} (in {})", folder.display()),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_logged_with_quotes_and_without_its_variables() {
        let mut command = Command::new("rustc");
        command.args(["my crate/lib.rs", "-O"]).env("TOKEN", "hunter2").current_dir("/project");
        assert_eq!(command_line(&command), "rustc 'my crate/lib.rs' -O (in /project)");
    }

    #[test]
    fn the_flag_and_the_variable_give_the_higher_level() {
        assert_eq!(level(0, "").unwrap(), LevelFilter::Off);
        assert_eq!(level(1, "off").unwrap(), LevelFilter::Info);
        assert_eq!(level(1, "DEBUG").unwrap(), LevelFilter::Debug);
        assert_eq!(
            level(0, "loud").unwrap_err().to_string(),
            "SBST_LOG is `loud`, which is no level of the log"
        );
    }
}
