//! The toolchain that cargo would use in the current folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::settings::Settings;
use crate::error::Exit;
use crate::progress::Logged;
use crate::util;

/// Probes need the line numbers that procedural macros could first ask for in this release.
const OLDEST_MINOR_VERSION: u32 = 88;

#[derive(Clone)]
pub struct Toolchain {
    /// All of `rustc -vV`, which tells one build of the compiler from another.
    pub identity: String,
    pub host: String,
    sysroot: PathBuf,
    pub(super) settings: Settings,
}

impl Toolchain {
    pub(super) fn find() -> Result<Self> {
        let settings = Settings::find()?;
        let rustc = settings.rustc.as_deref().unwrap_or("rustc".as_ref());
        let (identity, sysroot) =
            util::both(|| ask(rustc, "-vV"), || ask(rustc, "--print=sysroot"));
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
        if ["-nightly", "-dev"].iter().any(|end| release.ends_with(end))
            && Settings::has_build_std()?
        {
            return Err(Exit::Error.because(
                "this project sets `build-std`, but tests on this machine need the toolchain's own standard library",
                "run `cargo +stable sbst` and `cargo +stable test`, which ignore it, or give `-Zbuild-std` only to the device's build",
            ));
        }
        if host.contains("-windows-gnu") {
            return Err(Exit::Error.because(
                "the GNU toolchain for Windows links its own maths functions, whose results sbst could not tell from exact ones",
                "use the MSVC toolchain, as in `cargo +stable-msvc sbst`; the tests then run with either",
            ));
        }
        let host = host.to_owned();
        let sysroot = sysroot?.trim().into();
        Ok(Self { identity, host, sysroot, settings })
    }

    /// One of the toolchain's own programs, so that it is the same in whichever folder it runs.
    pub fn program(&self, name: &str) -> PathBuf {
        let own = self.sysroot.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
        if own.exists() { own } else { name.into() }
    }

    pub fn rustdoc(&self) -> PathBuf {
        self.settings.rustdoc.clone().unwrap_or_else(|| self.program("rustdoc"))
    }

    /// Clippy, unless it would take the place of a program of the user's, which may add flags.
    pub fn clippy(&self) -> Option<PathBuf> {
        let Settings { rustc, has_workspace_wrapper, .. } = &self.settings;
        let is_plain = rustc.as_ref().is_none_or(|rustc| *rustc == self.program("rustc"));
        let clippy = self.program("clippy-driver");
        (is_plain && !has_workspace_wrapper && clippy.is_absolute()).then_some(clippy)
    }

    /// The platform other than this machine that the project is built for, if there is one.
    pub fn foreign_target(&self) -> Option<&str> {
        let mut targets = self.settings.targets.iter().map(String::as_str);
        targets.find(|target| ![&*self.host, "host-tuple"].contains(target))
    }

    /// The folder that has the standard library as a shared library.
    pub(super) fn shared_libraries(&self) -> PathBuf {
        self.sysroot.join("lib/rustlib").join(&self.host).join("lib")
    }
}

fn ask(rustc: &Path, question: &str) -> Result<String> {
    let name = rustc.display();
    let help = &format!("install Rust, and check that `{name} --version` works in this folder");
    let output = Command::new(rustc).arg(question).logged_output();
    let output =
        output.map_err(|error| Exit::Error.because(format!("cannot run {name}: {error}"), help))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Exit::Error.because(format!("{name} fails: {}", said.trim()), help));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
