//! Stands between rustc and the linker, to cut down the list of symbols that a library exports.
//!
//! rustc lists each `#[export_name]` without quotes. Those of `defmt` are JSON, which no linker reads.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::project::Invocation;
use crate::{os, util};

/// Names the real linker. Its presence makes this program the linker.
pub const LINKER_VARIABLE: &str = "SBST_LINKER";
/// The name of the folder that the library with probes is built into.
pub const OUTPUT_FOLDER: &str = "probed";

pub fn install(rustc: &mut Command, invocation: &Invocation) -> Result<()> {
    let own = std::env::current_exe().context("cannot find the sbst program")?;
    rustc.env(LINKER_VARIABLE, invocation.flags.option("-C", "linker").unwrap_or("cc"));
    rustc.arg(format!("-Clinker={}", own.display()));
    Ok(())
}

pub fn wrap_linker(linker: &OsStr) -> Result<ExitCode> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let lists = words.iter().filter_map(|it| it.to_str()?.strip_prefix("-Wl,--version-script="));
    // The user's flags may name a list too. rustc's is in a temporary folder beside the output.
    let is_rustcs = |list: &&Path| {
        list.ends_with("list")
            && list.ancestors().nth(2).is_some_and(|it| it.ends_with(OUTPUT_FOLDER))
    };
    if let Some(list) = lists.map(Path::new).find(is_rustcs) {
        util::write(list, "{ global: sbst_*; local: *; };")?;
    }
    Err(os::become_program(Command::new(linker).args(words))).context("cannot run the linker")
}
