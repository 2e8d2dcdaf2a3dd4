//! The instrumented library, inside a worker.

use anyhow::{Context, Result};
use sbst::abi::{Bytes, Call, Mode, Reply, Status, TraceBuffer};
use sbst::machine::Table;

use crate::model::RunSetup;
use crate::os;

/// A test's thread has 2 MiB, but probes make frames larger.
pub const MAX_STACK: usize = 8 << 20;

#[derive(Clone)]
pub struct Library {
    call: unsafe extern "C" fn(&Call) -> Reply,
    trace: &'static TraceBuffer,
    /// The functions of the type that is explored, if one is.
    pub machine: Option<&'static Table>,
    pub max_steps: u64,
    /// How hash keys, the date and maths are varied for a call. Zero leaves them as they are.
    pub perturbation: u64,
    /// Which mutant is on.
    pub switch: u32,
}

pub struct Answer<'a> {
    pub status: Status,
    pub panic_place: u64,
    pub steps: u64,
    pub report: &'a [u8],
}

impl Library {
    /// Returns the library, and its encoded table of sites.
    pub fn load(setup: &RunSetup, trace: &'static TraceBuffer) -> Result<(Self, Vec<u8>)> {
        // SAFETY: loading runs the user's constructors, which is what this process is for. The
        // library was built from the same `abi` as this program, and is never unloaded.
        unsafe {
            let library =
                os::DynamicLibrary::load(&setup.library).context("cannot load the library")?;
            let table = bytes(&library.function::<unsafe extern "C" fn() -> Bytes>("sbst_load")?())
                .to_vec();
            let call = library.function("sbst_call")?;
            let machine =
                library.function::<extern "C" fn() -> Option<&'static Table>>("sbst_machine")?();
            Ok((
                Self {
                    call,
                    trace,
                    machine,
                    max_steps: setup.limits.steps,
                    perturbation: 0,
                    switch: sbst::mutant::OFF,
                },
                table,
            ))
        }
    }

    #[inline]
    pub fn request(&self, target: u32, input: &[u128], mode: Mode) -> Call {
        Call {
            target,
            mode,
            input: input.as_ptr(),
            input_len: input.len(),
            trace: self.trace,
            perturbation: self.perturbation,
            switch: self.switch,
            max_steps: self.max_steps,
            max_stack: MAX_STACK,
        }
    }

    #[inline]
    pub fn call(&mut self, harness: usize, input: &[u128], mode: Mode) -> Answer<'_> {
        let call = self.request(harness as u32, input, mode);
        // SAFETY: the pointers are valid, and the report is this thread's own until its next call,
        // which `&mut self` rules out while the answer is borrowed.
        unsafe {
            let Reply { status, panic_place, steps, report } = (self.call)(&call);
            Answer { status, panic_place, steps, report: bytes(&report) }
        }
    }
}

/// # Safety
///
/// The result must not be used once the library has been called again.
unsafe fn bytes<'a>(bytes: &Bytes) -> &'a [u8] {
    // SAFETY: the library keeps them until its next call.
    unsafe { std::slice::from_raw_parts(bytes.start, bytes.len) }
}
