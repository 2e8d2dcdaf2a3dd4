//! The process of a solver or of a problem, as the bench sees it. It ends when it is dropped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_experiment::protocol::Message;
use sbst_experiment::{Fault, Status};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::progress::Logged;
use crate::{execute, os};

/// A run is killed this long after its budget of time.
pub const GRACE: Duration = Duration::from_secs(5);
const START_UP: Duration = Duration::from_secs(60);
/// A process that has closed its streams gets this long to give its own exit status.
const EXIT_WAIT: Duration = Duration::from_millis(500);
const LONGEST_LINE: u64 = 64 << 20;
/// How many bytes a run's record quotes of a line that is not understood, and of standard error.
const QUOTED: usize = 200;
const QUOTED_ERRORS: u64 = 2_000;

pub struct Program {
    child: Child,
    line: BufReader<Line>,
    errors: File,
    /// The time that the current run, or the start, was allowed.
    allowed: Duration,
}

/// The channel, which fails once the deadline has passed however busy it is.
struct Line {
    channel: os::Channel,
    deadline: Instant,
}

impl Line {
    fn time_left(&self) -> io::Result<Duration> {
        let left =
            self.deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        left.ok_or(io::ErrorKind::TimedOut.into())
    }
}

impl Read for Line {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time = self.time_left()?;
        os::set_read_timeout(&mut self.channel, time);
        self.channel.read(buffer)
    }
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let time = self.time_left()?;
        os::set_write_timeout(&mut self.channel, time);
        self.channel.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The command for a program of the user's, which runs in this folder.
pub fn command_in(folder: &Path, words: &[String]) -> Command {
    let is_a_path = words[0].contains(std::path::is_separator);
    let mut command =
        Command::new(if is_a_path { folder.join(&words[0]) } else { words[0].clone().into() });
    command.args(&words[1..]).current_dir(folder);
    command
}

impl Program {
    /// Starts a program, and waits until it says that it is ready.
    pub fn start(mut command: Command) -> Result<Result<Self, Fault>> {
        let channel = os::connect(&mut command)?;
        let errors = os::memory_file()?;
        os::shield(&mut command).stderr(errors.try_clone()?);
        let child = command.logged_spawn();
        let program = command.get_program().to_owned();
        // The command holds the other end, and a death shows only once that is closed.
        drop(command);
        let child = match child {
            Ok(child) => child,
            Err(error) => {
                return Ok(Err(Fault(
                    Status::Crashed,
                    format!("{} does not start: {error}", program.display()),
                )));
            }
        };
        let line = BufReader::new(Line { channel, deadline: Instant::now() + START_UP });
        let mut process = Self { child, line, errors, allowed: START_UP };
        Ok(match process.receive() {
            Ok(Message::Ready { .. }) => Ok(process),
            Ok(_) => Err(Fault(Status::Invalid, r#"its first line is not {"ready": true}"#.into())),
            Err(Fault(status, reason)) => {
                Err(Fault(status, format!("before it was ready, {reason}")))
            }
        })
    }

    /// Starts the clock of a run.
    pub fn begin(&mut self, allowed: Duration) {
        (self.allowed, self.line.get_mut().deadline) = (allowed, Instant::now() + allowed);
        // Only this run's error output is wanted, and the file takes memory.
        let _ = self.errors.set_len(0).and_then(|()| self.errors.rewind());
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<(), Fault> {
        let text = serde_json::to_string(message).map_err(io::Error::other);
        text.and_then(|text| self.line.get_mut().write_all((text + "\n").as_bytes()))
            .map_err(|error| self.diagnose(&error))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let mut line = Vec::new();
        match self.line.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
            Ok(0) => Err(self.diagnose(&io::ErrorKind::UnexpectedEof.into())),
            Err(error) => Err(self.diagnose(&error)),
            Ok(_) => serde_json::from_slice(&line).map_err(|_| {
                let start = String::from_utf8_lossy(&line[..line.len().min(QUOTED)]);
                Fault(
                    Status::Invalid,
                    format!(
                        "this line is no message; print anything else to standard error: {}",
                        start.trim_end()
                    ),
                )
            }),
        }
    }

    /// Ends a process that can no longer be talked to, and tells why.
    fn diagnose(&mut self, error: &io::Error) -> Fault {
        let is_late = matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock);
        let started = Instant::now();
        while !is_late && started.elapsed() < EXIT_WAIT && matches!(self.child.try_wait(), Ok(None))
        {
            std::thread::sleep(Duration::from_millis(2));
        }
        let (status, reason) = match self.child.try_wait() {
            Ok(Some(status)) => (Status::Crashed, format!("it ended with {status}")),
            _ if is_late => {
                (Status::TimedOut, format!("it was killed after {} s", self.allowed.as_secs_f64()))
            }
            _ => (Status::Crashed, "it closed its standard streams".into()),
        };
        let error_output = execute::tail(&mut self.errors, QUOTED_ERRORS);
        Fault(
            status,
            format!("{reason}\n{}", String::from_utf8_lossy(&error_output)).trim_end().into(),
        )
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = os::kill(&mut self.child);
    }
}
