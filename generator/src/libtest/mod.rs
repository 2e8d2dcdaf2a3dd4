//! Compiles tests as `cargo test` would, but in a mirror, so that the project is not touched; and
//! runs them.

mod run;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

pub use run::{CHILD_VARIABLE, HANG_SECONDS, Ran, TestProgram, panic_in};

use crate::error::Exit;
use crate::instrument::Mirror;
use crate::project::{self, Diagnostic, Invocation, Unit};
use crate::shelf::{self, Revisions, TEST_TARGET};

/// How to compile the tests of the public API without asking cargo, which would first build every
/// dev-dependency.
pub fn api_tests(unit: &Unit) -> Result<Invocation> {
    let mut invocation = unit.invocation.for_crate(TEST_TARGET, &shelf::api_index(unit));
    invocation
        .link(&unit.crate_name(), unit.rlib.as_ref().context("the crate has no library to link")?);
    Ok(invocation)
}

/// Returns the program, which is only there if no diagnostic is an error.
pub fn compile(
    unit: &Unit,
    invocation: &Invocation,
    revisions: &Revisions,
    adjust: impl FnOnce(&mut Command),
) -> Result<(PathBuf, Vec<Diagnostic>)> {
    let variant = invocation.substitutes.name;
    let mirror = Mirror::new(unit.folder.join(format!("mirror{variant}")), invocation)?;
    revisions
        .iter()
        .filter_map(|(path, text)| Some((path, text.as_ref()?)))
        .try_for_each(|(path, text)| mirror.write(path, text))?;
    let (mut rustc, program) =
        (mirror.rustc(invocation), unit.folder.join(format!("tests{variant}")));
    rustc.args([
        "--test",
        "--crate-name",
        invocation.crate_name(),
        "--cap-lints=warn",
        "-Cdebuginfo=0",
        "-Cstrip=debuginfo",
    ]);
    adjust(rustc.arg("-o").arg(&program));
    Ok((program, project::compile(rustc, invocation)?))
}

/// For an error in code that sbst did not write.
pub fn broken(error: &Diagnostic) -> anyhow::Error {
    let message =
        format!("the tests do not compile, so nothing was written\n{}", error.rendered.trim_end());
    Exit::DoesNotCompile.because(message, "fix that, and run sbst again")
}
