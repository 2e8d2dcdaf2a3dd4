//! The instrumented library, inside a worker.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use sbst::abi::{Bytes, Call, Mode, Reply, Status, TraceBuffer};
use sbst::machine::Table;
use sbst::screen::{Batch, Best, Screened};
use sbst_search::{Problem, TargetId};

use super::statements::{self, Words};
use super::threads::{MAX_STACK, spawn};
use crate::execute::launch::runtime_setup;
use crate::execute::protocol::Harnesses;
use crate::model::{Operations, RunSetup};
use crate::os;

/// What it costs to prepare a statement and to start a thread, as steps of the user's code.
const STEPS_OF_A_STATEMENT: u64 = 40;
const STEPS_OF_A_THREAD: u64 = 1_000;

#[derive(Clone)]
pub struct Library {
    call: unsafe extern "C" fn(&Call) -> Reply,
    set_bests: unsafe extern "C" fn(*const Best, usize),
    screen: unsafe extern "C" fn(&Call, &Batch) -> Screened,
    trace: &'static TraceBuffer,
    targets: &'static Targets,
    /// The words of the last scenario, and the report of the last call on a thread of its own.
    words: Vec<u128>,
    report: Vec<u8>,
    /// A wait of this many seconds is a hang. Zero if calls are made on other threads too.
    pub longest_wait: u32,
    /// The functions of the type that is explored, if one is.
    pub machine: Option<&'static Table>,
    pub max_steps: u64,
    /// The user's limit on steps. A call that is cut short has a lower one, but its destructors do not.
    steps_to_unwind: u64,
    /// How hash keys, the date and maths are varied for a call. Zero leaves them as they are.
    pub perturbation: u64,
    /// Which mutant is on.
    pub switch: u32,
    /// Whether the implicit checks record their distances.
    pub has_checks: bool,
}

/// What it takes to call each target.
pub struct Targets {
    /// The number of each target's harness, and whether it reads the search's words as they are.
    harnesses: Vec<(usize, bool)>,
    operations: Operations,
    problem: &'static Problem,
}

impl Targets {
    pub fn new(Harnesses { numbers, operations }: Harnesses, problem: &'static Problem) -> Self {
        let is_plain = |call| {
            !operations.vocabularies.contains_key(&call)
                && !operations.on_own_thread.contains(&call)
        };
        let harnesses = numbers.into_iter().map(|call| (call, is_plain(call))).collect();
        Self { harnesses, operations, problem }
    }
}

pub struct Answer<'a> {
    pub status: Status,
    pub panic_place: u64,
    pub steps: u64,
    pub report: &'a [u8],
}

impl Library {
    /// Returns the library, and its encoded table of sites if that is wanted.
    pub fn load(
        setup: &RunSetup,
        scratch: Option<&Path>,
        trace: &'static TraceBuffer,
        targets: &'static Targets,
        is_table_wanted: bool,
    ) -> Result<(Self, Vec<u8>)> {
        let told = runtime_setup(setup, &setup.library, scratch.map(Path::to_owned))?;
        // SAFETY: loading runs the user's constructors, which is what this process is for. The
        // library was built from the same `abi` as this program, and is never unloaded.
        unsafe {
            let library =
                os::DynamicLibrary::load(&setup.library).context("cannot load the library")?;
            let load = library.function::<unsafe extern "C" fn(Bytes) -> bool>("sbst_load")?;
            let is_hooked = load(Bytes { start: told.as_ptr(), len: told.len() });
            ensure!(is_hooked, "sbst cannot see the library's calls of the system");
            let describe = library.function::<unsafe extern "C" fn() -> Bytes>("sbst_describe")?;
            let table = if is_table_wanted { bytes(&describe()).to_vec() } else { Vec::new() };
            let call = library.function("sbst_call")?;
            let machine =
                library.function::<extern "C" fn() -> Option<&'static Table>>("sbst_machine")?();
            Ok((
                Self {
                    call,
                    set_bests: library.function("sbst_set_bests")?,
                    screen: library.function("sbst_screen")?,
                    trace,
                    machine,
                    targets,
                    words: Vec::new(),
                    report: Vec::new(),
                    longest_wait: setup.limits.timeout.as_secs_f64().ceil() as u32,
                    max_steps: setup.limits.steps,
                    steps_to_unwind: setup.limits.steps,
                    perturbation: 0,
                    switch: sbst::mutant::OFF,
                    has_checks: false,
                },
                table,
            ))
        }
    }

    pub fn perturb(&mut self, perturbation: u64) {
        self.perturbation = perturbation;
        os::perturb_files(perturbation);
    }

    #[inline]
    pub fn request(&self, target: u32, input: &[u128], mode: Mode) -> Call {
        Call {
            target,
            statements: 0,
            longest_wait: self.longest_wait,
            mode,
            input: input.as_ptr(),
            input_len: input.len(),
            trace: self.trace,
            perturbation: self.perturbation,
            switch: self.switch,
            has_checks: self.has_checks,
            max_steps: self.max_steps,
            steps_to_unwind: self.steps_to_unwind,
            max_stack: MAX_STACK,
        }
    }

    #[inline]
    pub fn call(&mut self, target: TargetId, input: &[u128], mode: Mode) -> Answer<'_> {
        match self.targets.harnesses[target.0] {
            (harness, true) => self.send(&self.request(harness as u32, input, mode)),
            (harness, false) => self.call_scenario(target, harness, input, mode),
        }
    }

    /// Only a harness that reads the search's words as they are can take a batch of them.
    pub fn can_screen(&self, target: TargetId) -> bool {
        self.targets.harnesses[target.0].1
    }

    pub fn set_bests(&self, bests: &[Best]) {
        // SAFETY: the pointer and the length are those of one slice.
        unsafe { (self.set_bests)(bests.as_ptr(), bests.len()) }
    }

    /// # Safety
    ///
    /// `batch.lens` must point to `batch.len` items.
    pub unsafe fn screen(&mut self, target: TargetId, words: &[u128], batch: &Batch) -> Screened {
        let call = self.request(self.targets.harnesses[target.0].0 as u32, words, Mode::Trace);
        // SAFETY: the pointers of the call are valid, and the caller promises that of the batch.
        unsafe { (self.screen)(&call, batch) }
    }

    #[inline]
    fn send(&mut self, call: &Call) -> Answer<'_> {
        // SAFETY: the pointers are valid, and the report is this thread's own until its next call,
        // which `&mut self` rules out while the answer is borrowed.
        unsafe {
            let Reply { status, panic_place, steps, report } = (self.call)(call);
            Answer { status, panic_place, steps, report: bytes(&report) }
        }
    }

    #[inline(never)]
    fn call_scenario(
        &mut self,
        target: TargetId,
        harness: usize,
        input: &[u128],
        mode: Mode,
    ) -> Answer<'_> {
        let Targets { operations, problem, .. } = self.targets;
        let mut statements = 0;
        if operations.vocabularies.contains_key(&harness) {
            let shape = problem.targets[target.0].input;
            let input = Words { grammar: &problem.grammar, shape, words: input };
            statements = statements::encode(operations, harness, input, &mut self.words);
        } else {
            input.clone_into(&mut self.words);
        }
        let request = |library: &Self| Call {
            statements,
            ..library.request(harness as u32, &library.words, mode)
        };
        let overhead = u64::from(statements) * STEPS_OF_A_STATEMENT;
        if !operations.on_own_thread.contains(&harness) {
            let answer = self.send(&request(self));
            return Answer { steps: answer.steps + overhead, ..answer };
        }
        // Each test has a new thread, and so sees none of the settings of those before it.
        let call = || {
            let Answer { status, panic_place, steps, report } = self.send(&request(self));
            self.report = report.into();
            (status, panic_place, steps + overhead + STEPS_OF_A_THREAD)
        };
        let (status, panic_place, steps) = std::thread::scope(|scope| spawn(scope, call).join())
            .unwrap_or_else(|_| os::exit_now(1));
        Answer { status, panic_place, steps, report: &self.report }
    }
}

/// # Safety
///
/// The result must not be used once the library has been called again.
unsafe fn bytes<'a>(bytes: &Bytes) -> &'a [u8] {
    // SAFETY: the library keeps them until its next call.
    unsafe { std::slice::from_raw_parts(bytes.start, bytes.len) }
}
