//! The toolchain that cargo would use in the current folder.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::error::Exit;
use crate::progress::Logged;
use crate::util;

/// Probes need the line numbers that procedural macros could first ask for in this release.
const OLDEST_MINOR_VERSION: u32 = 88;

pub struct Toolchain {
    /// All of `rustc -vV`, which tells one build of the compiler from another.
    pub identity: String,
    pub host: String,
    sysroot: PathBuf,
}

impl Toolchain {
    pub(super) fn find() -> Result<Self> {
        let (identity, sysroot) = util::both(|| ask_rustc("-vV"), || ask_rustc("--print=sysroot"));
        let identity = identity?;
        let field = |name: &str| identity.lines().find_map(|line| line.strip_prefix(name));
        let (release, host) =
            field("release: ").zip(field("host: ")).context("cannot read `rustc -vV`")?;
        let minor = release.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < OLDEST_MINOR_VERSION) {
            return Err(Exit::Error.because(
                format!("sbst needs Rust 1.{OLDEST_MINOR_VERSION} or later, but this project uses {release}"),
                "run `rustup update`, or choose a newer toolchain as in `cargo +stable sbst`",
            ));
        }
        let host = host.to_owned();
        let sysroot = sysroot?.trim().into();
        Ok(Self { identity, host, sysroot })
    }

    /// One of the toolchain's own programs, so that it is the same in whichever folder it runs.
    pub fn program(&self, name: &str) -> PathBuf {
        let own = self.sysroot.join("bin").join(name);
        if own.exists() { own } else { name.into() }
    }
}

fn ask_rustc(question: &str) -> Result<String> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let help = "install Rust, and check that `rustc --version` works in this folder";
    let output = Command::new(rustc).arg(question).logged_output();
    let output =
        output.map_err(|error| Exit::Error.because(format!("cannot run rustc: {error}"), help))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Exit::Error.because(format!("rustc fails: {}", said.trim()), help));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
