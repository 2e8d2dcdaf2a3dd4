//! The sandbox of Windows: a low integrity level, and a job that allows no further process.
//!
//! At that level a process can write only to what is labelled as low, such as `AppData\LocalLow`.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use anyhow::{Context, Result};
use sbst::abi::TraceBuffer;
use windows_sys::Win32::Security::*;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::handles::{checked, owned};
use super::job;
use crate::model::{RunSetup, Sandbox};

/// `SE_GROUP_INTEGRITY`, which marks a group as an integrity level.
const IS_A_LEVEL: u32 = 0x20;

/// A process may lower its own level, and cannot raise it again. Its children inherit it.
fn lower_integrity() -> io::Result<()> {
    let mut low = [0u32; SECURITY_MAX_SID_SIZE as usize / 4];
    let (mut len, sid) = (size_of_val(&low) as u32, low.as_mut_ptr().cast());
    let label =
        TOKEN_MANDATORY_LABEL { Label: SID_AND_ATTRIBUTES { Sid: sid, Attributes: IS_A_LEVEL } };
    let mut token = null_mut();
    // SAFETY: the buffer has room for any identifier, the token is new, and the struct is that of its class.
    unsafe {
        checked(CreateWellKnownSid(WinLowLabelSid, null_mut(), sid, &mut len))?;
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_DEFAULT, &mut token))?;
        let (token, size) = (owned(token)?, size_of_val(&label) as u32 + len);
        let label = (&raw const label).cast();
        checked(SetTokenInformation(token.as_raw_handle(), TokenIntegrityLevel, label, size))
    }
}

fn confine(processes: u32) -> Result<()> {
    job::limit_processes(processes).context("cannot join a job")?;
    lower_integrity().context("cannot lower the integrity level")
}

pub fn try_sandbox(_: bool) -> Result<Sandbox> {
    confine(1).map(|()| Sandbox::GuardAndLowIntegrity)
}

pub fn confine_worker(_: &RunSetup, _: &'static TraceBuffer, _: Option<&Path>) -> Result<()> {
    confine(1)
}

/// Windows has no `exec`, so the program is a second process.
pub fn confine_program(_: Sandbox, _: &[PathBuf], _: &Path, _: Option<&Path>) -> Result<()> {
    confine(2)
}

/// The guard does not vary the order of a folder's entries here, so a test would assert it.
pub fn has_scratch(_: Sandbox) -> bool {
    false
}

pub fn perturb_files(_: u64) {}
