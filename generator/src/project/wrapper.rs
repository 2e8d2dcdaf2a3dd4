//! Stands between cargo and rustc, to record exactly how each crate is compiled.
//!
//! Cargo takes one wrapper for all crates, so this one calls the user's, such as sccache.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::dep_info;
use super::invocation::{Invocation, Records};
use crate::util;

/// Names the folder of records. Its presence makes this program the wrapper.
pub const RECORDS_VARIABLE: &str = "SBST_INVOCATIONS";
/// The names of the variables that cargo inherited. They may hold secrets, so they are not stored.
const INHERITED_VARIABLE: &str = "SBST_INHERITED";
const WRAPPER_VARIABLE: &str = "SBST_USERS_WRAPPER";

/// The options that would keep a library from being linked into the copy with probes, or from
/// running in the sandbox, each with the value that undoes it. None changes what the code does.
const UNDONE: [(&str, &str, &str); 5] = [
    ("-C", "instrument-coverage", "no"),
    ("-C", "linker-plugin-lto", "no"),
    ("-C", "lto", "no"),
    ("-C", "relocation-model", "pic"),
    ("-Z", "embed-metadata", "yes"),
];

pub fn install(cargo: &mut Command, records: &Records) -> Result<()> {
    let inherited: Vec<_> = variables().map(|(name, _)| name).collect();
    cargo.env("RUSTC_WRAPPER", std::env::current_exe().context("cannot find the sbst program")?);
    cargo.envs(records.wrapper.iter().map(|wrapper| (WRAPPER_VARIABLE, wrapper)));
    cargo.env(RECORDS_VARIABLE, &records.folder).env(INHERITED_VARIABLE, inherited.join("="));
    Ok(())
}

fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// Runs rustc as cargo asked, and records the call if it compiled a crate.
pub fn wrap_rustc(folder: &Path) -> Result<ExitCode> {
    let wrapper = std::env::var_os(WRAPPER_VARIABLE).map(PathBuf::from);
    let records = Records { folder: folder.into(), wrapper };
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
    let mut invocation = Invocation::parse(texts, std::env::current_dir()?, records)?;
    let mut undoing = Vec::new();
    for (flag, name, value) in UNDONE {
        if invocation.flags.option(flag, name).is_some() {
            invocation.flags.add(flag, format!("{name}={value}"));
            undoing.push(format!("{flag}{name}={value}").into());
        }
    }
    let wrapper = invocation.records.wrapper.iter().map(OsString::from);
    if !lists_the_inputs_of_a_test(&invocation) && !run(wrapper.chain(words).chain(undoing))? {
        return Ok(ExitCode::FAILURE);
    }
    // Cargo and build scripts also call the compiler just to ask it things.
    if let Some(list) = invocation.dep_info().filter(|list| list.exists()) {
        record(invocation, &list)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn run(mut words: impl Iterator<Item = OsString>) -> Result<bool> {
    let program = words.next().unwrap_or_default();
    let status = Command::new(&program).args(words).status();
    Ok(status.with_context(|| format!("cannot run {}", program.display()))?.success())
}

/// Stores a call with what its dep-info `list` says.
fn record(mut invocation: Invocation, list: &Path) -> Result<()> {
    let dependencies = dep_info::parse(&util::read_text(list)?);
    let inherited = std::env::var(INHERITED_VARIABLE).unwrap_or_default();
    let inherited: HashSet<_> = inherited.split('=').collect();
    let is_needed = |name: &str| {
        let describes_the_crate = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_CRATE_", "OUT_DIR"];
        let own = [RECORDS_VARIABLE, INHERITED_VARIABLE, WRAPPER_VARIABLE, "RUSTC_WRAPPER"];
        !own.contains(&name)
            && name != "CARGO_MAKEFLAGS"
            && (!inherited.contains(name)
                || describes_the_crate.iter().any(|start| name.starts_with(start))
                || dependencies.variables.iter().any(|read| read == name))
    };
    invocation.environment = variables().filter(|(name, _)| is_needed(name)).collect();
    invocation.inputs =
        dependencies.inputs.iter().map(|file| invocation.folder.join(file)).collect();
    invocation.outputs =
        dependencies.outputs.iter().map(|file| invocation.folder.join(file)).collect();
    invocation.read_variables = dependencies.variables;
    let name = list.file_stem().unwrap_or_default().to_string_lossy();
    util::write(&invocation.records.path(&name), serde_json::to_vec(&invocation)?)
}

/// sbst compiles each test program itself, in a mirror, so all that it needs here is the list of
/// files. A name that does not resolve is no obstacle to that.
fn lists_the_inputs_of_a_test(invocation: &Invocation) -> bool {
    let Some(list) = invocation.dep_info().filter(|_| invocation.is_test()) else { return false };
    let _ = std::fs::remove_file(&list);
    let mut rustc = invocation.rustc();
    rustc.arg(&invocation.root).args(["--test", "--crate-name", invocation.crate_name()]);
    rustc.arg(OsString::from_iter(["--emit=dep-info=".as_ref(), list.as_os_str()])).output().is_ok()
        && list.exists()
}
