//! Compiles tests as `cargo test` would, but in a mirror, so that the project is not touched.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::diagnostics::{self, Diagnostic};
use super::invocation::Invocation;
use super::memo::Memo;
use super::mirror::Mirror;
use super::unit::{self, TEST_TARGET, Unit};
use crate::error::Exit;
use crate::util;

/// Ends the root of a test program, to start the guard before any test.
const GUARD: &str = "\nextern crate sbst_probes as __sbst_guard; __sbst_guard::at_load!(crate::__sbst_guard::harness::guard_the_program());\n";

/// How to compile the tests of the public API without asking cargo, which would first build every
/// dev-dependency.
pub fn api_tests(unit: &Unit) -> Result<Invocation> {
    let mut invocation = unit.invocation.for_crate(TEST_TARGET, &unit::api_index(unit));
    invocation.link(&unit.crate_name(), unit.rlib().context("the crate has no library to link")?);
    Ok(invocation)
}

/// Compiles a test program. It is there only if no diagnostic is an error.
pub fn compile_tests(
    unit: &Unit,
    invocation: &Invocation,
    revisions: &Revisions,
    adjust: impl FnOnce(&mut Command),
) -> Result<(PathBuf, Vec<Diagnostic>)> {
    let TestBuild { mut rustc, program, .. } = TestBuild::new(unit, "", invocation, revisions)?;
    adjust(&mut rustc);
    Ok((program, diagnostics::compile(rustc, invocation)?))
}

/// As [`compile_tests`] with no warnings, for one of several programs that are in use at once.
pub fn compile_numbered_tests(
    unit: &Unit,
    number: usize,
    invocation: &Invocation,
    revisions: &Revisions,
) -> Result<(PathBuf, Vec<Diagnostic>)> {
    let TestBuild { mut rustc, program, .. } =
        TestBuild::new(unit, &format!("-{number}"), invocation, revisions)?;
    rustc.arg("-Awarnings");
    Ok((program, diagnostics::compile(rustc, invocation)?))
}

/// As [`compile_tests`], for a program that most runs find as it was. One is kept for each `purpose`.
pub fn compile_existing_tests(
    unit: &Unit,
    purpose: &str,
    invocation: &Invocation,
    revisions: &Revisions,
    adjust: impl FnOnce(&mut Command),
) -> Result<(PathBuf, Vec<Diagnostic>)> {
    let name = &format!("-{purpose}-{}", invocation.crate_name());
    let TestBuild { mirror, mut rustc, program } =
        TestBuild::new(unit, name, invocation, revisions)?;
    adjust(&mut rustc);
    let name = &program.file_name().unwrap_or_default().to_string_lossy();
    let outputs = std::slice::from_ref(&program);
    let memo = Memo { unit, mirror: &mirror, name, outputs, may_be_incremental: true };
    let said = memo.compile(rustc, invocation, Duration::MAX)?.context("rustc has not ended")?.said;
    Ok((program.clone(), said))
}

struct TestBuild {
    mirror: Mirror,
    rustc: Command,
    program: PathBuf,
}

impl TestBuild {
    /// The `suffix` keeps its files apart from those of other builds.
    fn new(
        unit: &Unit,
        suffix: &str,
        invocation: &Invocation,
        revisions: &Revisions,
    ) -> Result<Self> {
        let suffix = format!("{}{suffix}", invocation.substitutes.name);
        let mirror = Mirror::new(unit.folder.join(format!("mirror{suffix}")), invocation)?;
        revisions
            .iter()
            .filter_map(|(path, text)| Some((path, text.as_ref()?)))
            .try_for_each(|(path, text)| mirror.write(path, text))?;
        let mut rustc = mirror.rustc(invocation);
        if let Some(runtime) = &unit.guard {
            let root = invocation.folder.join(&invocation.root);
            mirror.write(&root, util::read_text(&mirror.path(&root))? + GUARD)?;
            link_runtime(&mut rustc, runtime);
        }
        let program = unit.folder.join(format!("tests{suffix}{EXE_SUFFIX}"));
        rustc.args(["--test", "--crate-name", invocation.crate_name(), "--cap-lints=warn"]);
        rustc.args(["-Cdebuginfo=0", "-Cstrip=debuginfo", "-o"]).arg(&program);
        Ok(Self { mirror, rustc, program })
    }
}

/// The error for tests that do not compile, because of code that sbst did not write.
pub fn broken_tests(error: &Diagnostic) -> anyhow::Error {
    let message =
        format!("the tests do not compile, so nothing was written\n{}", error.rendered.trim_end());
    Exit::DoesNotCompile.because(message, "fix that, and run sbst again")
}

/// The whole new text of each file, or none for one that is removed.
pub type Revisions = BTreeMap<PathBuf, Option<String>>;

/// Makes the runtime a dependency, as `sbst_probes`. Its macro is beside its `library`.
pub fn link_runtime(rustc: &mut Command, library: &Path) {
    rustc.arg("--extern").arg(assignment("sbst_probes", library));
    rustc.arg("-L").arg(assignment("dependency", library.parent().unwrap_or(library)));
}

pub fn assignment(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), path.as_os_str()])
}
