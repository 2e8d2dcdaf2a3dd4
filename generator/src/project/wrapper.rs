//! Stands between cargo and rustc, to record exactly how each crate is compiled.
//!
//! The records are kept, because cargo does not call the wrapper for a crate that is unchanged.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use cargo_metadata::Artifact;

use super::dep_info;
use super::invocation::Invocation;
use crate::util;

/// Names the folder of records. Its presence makes this program the wrapper.
pub const RECORDS_VARIABLE: &str = "SBST_INVOCATIONS";
/// The names of the variables that cargo inherited. They may hold secrets, so they are not stored.
const INHERITED_VARIABLE: &str = "SBST_INHERITED";

pub fn install(cargo: &mut Command, records: &Path) -> Result<()> {
    let inherited: Vec<_> = variables().map(|(name, _)| name).collect();
    let own = std::env::current_exe().context("cannot find the sbst program")?;
    // Dependencies are recorded too, unless that would displace a wrapper that the user has.
    let is_free =
        cargo_config2::Config::load().is_ok_and(|config| config.build.rustc_wrapper.is_none());
    match is_free {
        true => cargo.env("RUSTC_WRAPPER", own).env("RUSTC_WORKSPACE_WRAPPER", ""),
        false => cargo.env("RUSTC_WORKSPACE_WRAPPER", own),
    };
    cargo.env(RECORDS_VARIABLE, records);
    cargo.env(INHERITED_VARIABLE, inherited.join("="));
    Ok(())
}

fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// Runs rustc as cargo asked, and records the call if it compiled a crate.
pub fn wrap_rustc(records: &Path) -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    let rustc = words.next().context("the wrapper was not given a compiler")?;
    let words: Vec<_> = words.collect();
    let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
    let mut invocation = Invocation::parse(rustc.clone().into(), texts, std::env::current_dir()?)?;
    if !lists_the_inputs_of_a_test(&invocation)
        && !Command::new(&rustc).args(&words).status().context("cannot run rustc")?.success()
    {
        return Ok(ExitCode::FAILURE);
    }
    // Cargo and build scripts also call the compiler just to ask it things.
    let Some(path) = invocation.dep_info().filter(|path| path.exists()) else {
        return Ok(ExitCode::SUCCESS);
    };
    let dependencies = dep_info::parse(&util::read_text(&path)?);
    let inherited = std::env::var(INHERITED_VARIABLE).unwrap_or_default();
    let inherited: HashSet<_> = inherited.split('=').collect();
    let is_needed = |name: &str| {
        let describes_the_crate = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_CRATE_", "OUT_DIR"];
        ![
            RECORDS_VARIABLE,
            INHERITED_VARIABLE,
            "RUSTC_WRAPPER",
            "RUSTC_WORKSPACE_WRAPPER",
            "CARGO_MAKEFLAGS",
        ]
        .contains(&name)
            && (!inherited.contains(name)
                || describes_the_crate.iter().any(|start| name.starts_with(start))
                || dependencies.variables.iter().any(|read| read == name))
    };
    invocation.environment = variables().filter(|(name, _)| is_needed(name)).collect();
    invocation.inputs =
        dependencies.inputs.iter().map(|file| invocation.folder.join(file)).collect();
    invocation.outputs =
        dependencies.outputs.iter().map(|file| invocation.folder.join(file)).collect();
    (invocation.read_variables, invocation.records) = (dependencies.variables, records.into());
    let record = records.join(path.file_name().unwrap_or_default()).with_extension("json");
    util::write(&record, serde_json::to_vec(&invocation)?)?;
    Ok(ExitCode::SUCCESS)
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

/// The call that made an artifact. A crate has a record for each set of flags and toolchain that
/// it was ever built with, and cargo does not say which is current, but the output shows it.
pub fn recorded(records: &Path, artifact: &Artifact) -> Result<Invocation> {
    let name = artifact.target.name.replace('-', "_");
    let made_it = |invocation: &Invocation| {
        let made = artifact.filenames.first();
        made.is_some_and(|made| invocation.outputs.iter().any(|file| is_copy(file, made.as_ref())))
    };
    let found = all(records, &name).find(made_it);
    Ok(found.ok_or(NoRecord(name))?)
}

#[derive(Debug, thiserror::Error)]
#[error(
    "cargo did not let sbst see how `{0}` is compiled; is another `rustc-workspace-wrapper` forced?"
)]
pub struct NoRecord(String);

/// The records of the crates whose names start so.
fn all<'a>(records: &Path, name: &'a str) -> impl Iterator<Item = Invocation> + use<'a> {
    let files = std::fs::read_dir(records).into_iter().flatten().flatten();
    let files = files.filter(move |file| file.file_name().to_string_lossy().starts_with(name));
    files.filter_map(|file| serde_json::from_slice(&std::fs::read(file.path()).ok()?).ok())
}

/// Cargo links or copies an output to where it reports it, and either keeps its size and time.
fn is_copy(a: &Path, b: &Path) -> bool {
    let stamp =
        |path: &Path| path.metadata().and_then(|about| Ok((about.len(), about.modified()?))).ok();
    stamp(a).is_some() && stamp(a) == stamp(b)
}
