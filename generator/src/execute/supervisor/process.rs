//! One worker process, as its supervisor sees it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use sbst::abi::{Datum, SCRATCH_PLACES, TEST_FOLDER};
use tempfile::TempDir;

use crate::execute::death::tail;
use crate::execute::launch::{self, PREPARE_ARGUMENT, WORKER_ARGUMENT};
use crate::execute::protocol::{self, Request, Response, SharedMemory, Start};
use crate::model::RunSetup;
use crate::os;

const WATCH_EVERY: Duration = Duration::from_millis(25);
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// A mutant gets only this share of the timeout.
const MUTANT_IMPATIENCE: u32 = 4;
/// How long a call may go on once its job has been asked to stop for good.
pub const GRACE: Duration = Duration::from_secs(1);

pub struct WorkerProcess {
    child: Child,
    channel: os::Channel,
    pub shared: SharedMemory,
    pub started: Instant,
    /// The worker's standard error, if it is kept.
    errors: Option<File>,
    /// How many threads it had before it ran any call.
    own_threads: usize,
    /// It is removed once the worker has ended, with whatever a killed call has left in it.
    _scratch: Option<TempDir>,
}

/// When a job is asked to end.
#[derive(Clone, Copy)]
pub struct Deadline {
    /// How long one call may take.
    pub call: Duration,
    /// Whether Ctrl-C counts as reaching the soft deadline.
    pub is_interruptible: bool,
    /// From this time, the job starts on no new input.
    pub soft: Option<Instant>,
    /// Soon after this time, the worker is killed.
    pub hard: Option<Instant>,
}

impl Deadline {
    /// A deadline that limits each call, and not the job.
    pub fn of_calls(setup: &RunSetup) -> Self {
        Self { call: setup.limits.timeout, is_interruptible: false, soft: None, hard: None }
    }

    fn says_stop(&self) -> bool {
        self.soft.is_some_and(|soft| Instant::now() >= soft)
            || (self.is_interruptible && os::interrupt::is_requested())
    }
}

/// Why a job got no answer.
pub enum Death {
    /// One call took longer than the timeout.
    Stuck,
    /// A destructor ran out of steps while its call unwound, so the worker ended itself.
    Looped,
    /// The time for the whole job ran out.
    Late,
    Ended(ExitStatus),
}

impl fmt::Display for Death {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stuck => f.write_str("was killed, because one call took longer than the timeout"),
            Self::Looped => f.write_str("ended, as a call loops in a destructor"),
            Self::Late => f.write_str("was killed, because the time for its job ran out"),
            Self::Ended(status) => write!(f, "died with {status}"),
        }
    }
}

/// The table of sites of the library that `setup` names.
pub fn describe(setup: &RunSetup) -> Result<Datum> {
    let start = protocol::encode(&Start {
        setup: setup.clone(),
        harnesses: Default::default(),
        site_count: 0,
        problem: Default::default(),
        is_table_wanted: true,
        counterpart: None,
    })?;
    let (_, table) = WorkerProcess::start(setup, &start, true)?;
    Datum::decode(&mut &table[..]).context("the library's table of sites is damaged")
}

impl WorkerProcess {
    /// Starts a worker, sends it the encoded `start`, and returns it with its answer.
    pub fn start(setup: &RunSetup, start: &[u8], keep_errors: bool) -> Result<(Self, Vec<u8>)> {
        let (shared, memory) = SharedMemory::create().context("cannot create shared memory")?;
        let errors = keep_errors.then(os::memory_file).transpose()?;
        let role = if setup.sandbox.has_seccomp() { PREPARE_ARGUMENT } else { WORKER_ARGUMENT };
        let mut command = launch::helper_command(setup, role)?;
        command.arg(setup.limits.memory_bytes.to_string());
        let channel = os::connect_worker(&mut command, memory)?;
        let scratch = setup.has_scratch.then(scratch_folder).transpose();
        let scratch = scratch.context("cannot create a temporary folder")?;
        command.args(scratch.as_ref().map(TempDir::path));
        command.stderr(
            errors.as_ref().map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from),
        );
        let child = command.spawn().context("cannot start a worker")?;
        log::debug!("started worker {}", child.id());
        // The command holds the other end, and a death shows only once that is closed.
        drop(command);

        let mut process = Self {
            child,
            channel,
            shared,
            started: Instant::now(),
            errors,
            own_threads: 0,
            _scratch: scratch,
        };
        os::set_read_timeout(&mut process.channel, START_TIMEOUT);
        match process
            .channel
            .write_all(start)
            .and_then(|()| protocol::receive(&mut process.channel))
        {
            Ok(table) => {
                process.own_threads = os::thread_count(process.id()).unwrap_or(usize::MAX);
                Ok((process, table))
            }
            Err(_) => {
                let status = os::kill(&mut process.child)?;
                Err(anyhow!("{status}\n{}", process.error_output())
                    .context("a worker cannot load the crate"))
            }
        }
    }

    pub fn ask(
        &mut self,
        request: &Request,
        deadline: Deadline,
    ) -> Result<Result<Response, Death>> {
        self.shared.calls.store(0, Relaxed);
        self.shared.stop.store(deadline.says_stop(), Relaxed);
        os::set_read_timeout(&mut self.channel, WATCH_EVERY);
        // If sending fails, so does listening, which then tells how the worker ended.
        let _ = protocol::send(&mut self.channel, request);
        self.listen(deadline)
    }

    /// Waits for the next answer to the job that is running.
    pub fn listen(&mut self, deadline: Deadline) -> Result<Result<Response, Death>> {
        self.shared.stop.fetch_or(deadline.says_stop(), Relaxed);
        let mut watch =
            Watch { process: self, deadline, progress: CallProgress::at(0), verdict: None };
        if let Ok(response) = protocol::receive(&mut watch) {
            return Ok(Ok(response));
        }
        let verdict = watch.verdict;
        let status = os::kill(&mut self.child)?;
        let has_hung = self.shared.trace.has_hung.load(Relaxed);
        let death = verdict.unwrap_or(if has_hung { Death::Looped } else { Death::Ended(status) });
        log::debug!("worker {} {death}", self.id());
        Ok(Err(death))
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Whether the user's code has left a thread running. One that is ending gets a moment.
    pub fn has_stray_threads(&self) -> bool {
        (0..8).all(|attempt| {
            let has_more =
                os::thread_count(self.child.id()).is_some_and(|count| count > self.own_threads);
            std::thread::sleep(Duration::from_millis(u64::from(has_more) << attempt));
            has_more
        })
    }

    /// The end of what it wrote to standard error.
    pub fn error_output(&mut self) -> String {
        let bytes = self.errors.as_mut().map(|file| tail(file, 16 << 10));
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into()
    }
}

/// The first name is taken in one of its places, so that a test's folder has another name there.
fn scratch_folder() -> io::Result<TempDir> {
    let scratch = launch::scratch_folder()?;
    let [usual, other] = SCRATCH_PLACES.map(|place| scratch.path().join(place));
    std::fs::create_dir(usual)?;
    std::fs::create_dir_all(other.join(format!("{TEST_FOLDER}0")))?;
    Ok(scratch)
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = os::kill(&mut self.child);
        }
    }
}

/// Reads from a worker, and keeps an eye on it while there is nothing to read.
struct Watch<'a> {
    process: &'a mut WorkerProcess,
    deadline: Deadline,
    progress: CallProgress,
    verdict: Option<Death>,
}

/// The last change in a worker's count of calls.
struct CallProgress {
    calls: u64,
    when: Instant,
    /// How long the worker had waited for a core when it was first seen not to move on.
    waited: Option<Duration>,
}

impl CallProgress {
    fn at(calls: u64) -> Self {
        Self { calls, when: Instant::now(), waited: None }
    }

    /// The time that the current call has had. A busy machine must not turn a call into a hang.
    fn time_in_call(&mut self, worker: u32) -> Duration {
        let waited = os::time_waiting_for_a_core(worker).unwrap_or_default();
        self.when
            .elapsed()
            .saturating_sub(waited.saturating_sub(*self.waited.get_or_insert(waited)))
    }
}

impl Read for Watch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.process.channel.read(buffer) {
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
                    ) => {}
                result => return result,
            }
            let shared = &self.process.shared;
            let now = Instant::now();
            let calls = shared.calls.load(Relaxed);
            if calls != self.progress.calls {
                self.progress = CallProgress::at(calls);
            }
            if self.deadline.says_stop() {
                shared.stop.store(true, Relaxed);
            }
            let allowed = match (shared.in_call.load(Relaxed), shared.mutant.load(Relaxed)) {
                (false, _) => START_TIMEOUT,
                (true, sbst::mutant::OFF) => self.deadline.call,
                (true, _) => self.deadline.call / MUTANT_IMPATIENCE,
            };
            if self.progress.time_in_call(self.process.id()) > allowed {
                self.verdict = Some(Death::Stuck);
            } else if self.deadline.hard.is_some_and(|hard| now >= hard + GRACE) {
                self.verdict = Some(Death::Late);
            }
            if self.verdict.is_some() {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}
