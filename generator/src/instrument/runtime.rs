//! Builds the probe runtime and its macro from the text that this program carries, once for each
//! toolchain. So a crate needs no dependency on sbst, and the two can never disagree.
//!
//! The macro takes longest, so this program also carries it ready-built, for its own compiler.

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::error::Exit;
use crate::progress::Logged;
use crate::project::{self, Toolchain, assignment};
use crate::{os, util};

const MACRO_MANIFEST: &str = r#"
[package]
name = "sbst-macro"
edition = "2021"

[lib]
proc-macro = true

[features]
__embed = []

[dependencies]
proc-macro2 = { version = "1.0.107", features = ["span-locations"] }
quote = "1.0.47"
sbst-attribute.path = "attribute"
syn = { version = "3.0.10", features = ["full", "visit-mut"] }

[profile.dev]
debug = false
incremental = false

[workspace]
# Chooses versions of the dependencies that the user's toolchain can build.
resolver = "3"
"#;
const ATTRIBUTE_MANIFEST: &str = r#"
[package]
name = "sbst-attribute"
edition = "2024"

[features]
__embed = []

[dependencies]
proc-macro2 = "1"
syn = { version = "3", features = ["full"] }
"#;
const LIBRARY: &str = "libsbst_probes.rlib";

#[derive(Clone)]
pub struct Runtime {
    folder: PathBuf,
}

impl Runtime {
    /// Finds the build for this toolchain, or calls `announce` and makes it.
    pub fn prepare(toolchain: &Toolchain, offline: bool, announce: impl FnOnce()) -> Result<Self> {
        let texts = embedded_files().map(|(_, text)| text);
        let key = util::stable_hash(texts.chain([&*toolchain.identity]).collect::<String>());
        let cache = std::env::var_os("SBST_CACHE_DIR").map(PathBuf::from);
        let cache = cache
            .or_else(|| Some(dirs::cache_dir()?.join("sbst")))
            .context("set SBST_CACHE_DIR")?;
        let folder = std::path::absolute(cache)?.join(format!("runtime-{key:016x}"));
        let runtime = Self { folder };
        if !runtime.folder.join(LIBRARY).exists() {
            let lock = runtime.folder.join("lock");
            util::write(&lock, "").map_err(|error| {
                Exit::Error.because(
                    format!("{error:#}"),
                    "set SBST_CACHE_DIR to a folder that you can write to",
                )
            })?;
            let _lock = os::lock(&lock, || ())?;
            if !runtime.folder.join(LIBRARY).exists() {
                announce();
                runtime.build(toolchain, offline)?;
            }
        }
        Ok(runtime)
    }

    pub fn library(&self) -> PathBuf {
        self.folder.join(LIBRARY)
    }

    /// Links the runtime, which stands in for the `undefined` symbols.
    pub fn link(&self, rustc: &mut Command, undefined: &BTreeSet<String>) {
        project::link_runtime(rustc, &self.library());
        let flags = os::flags_to_stand_in(sbst::abi::UNDEFINED, undefined);
        rustc.args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    }

    fn build(&self, toolchain: &Toolchain, offline: bool) -> Result<()> {
        let work = self.folder.join("work");
        util::fresh_folder(&work)?;
        embedded_files().try_for_each(|(path, text)| util::write(&work.join(path), text))?;
        let macros = self.folder.join(format!("{DLL_PREFIX}sbst_macro{DLL_SUFFIX}"));
        match sbst::BUILT_MACRO {
            (compiler, library) if compiler == toolchain.identity => util::write(&macros, library)?,
            _ => std::fs::rename(build_macro(&work.join("macro"), toolchain, offline)?, &macros)
                .context("cannot move the macro into the cache")?,
        }

        let mut rustc = Command::new(toolchain.program("rustc"));
        rustc.current_dir(&work).args([
            "runtime/src/lib.rs",
            "--edition=2024",
            "--crate-type=rlib",
        ]);
        rustc.args([
            "--crate-name=sbst_probes",
            "-Copt-level=3",
            "-Ccodegen-units=4",
            "--cap-lints=allow",
        ]);
        rustc.args([r#"--cfg=feature="probes""#, r#"--cfg=feature="__harness""#]);
        // Probes in a `const fn` need an intrinsic. No other crate is compiled with this variable.
        rustc.env("RUSTC_BOOTSTRAP", "1").arg("--cfg=sbst_unstable");
        let output =
            rustc.arg("--extern").arg(assignment("sbst_macro", &macros)).logged_output()?;
        if !output.status.success() {
            bail!(
                "the probe runtime does not compile:\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        // The library appears last and all at once, so a build that was cut short is done again.
        std::fs::rename(work.join(LIBRARY), self.folder.join(LIBRARY))?;
        Ok(std::fs::remove_dir_all(work)?)
    }
}

/// Each file of the three crates, as its path in the build folder and its text.
fn embedded_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let manifests =
        [("macro/Cargo.toml", MACRO_MANIFEST), ("macro/attribute/Cargo.toml", ATTRIBUTE_MANIFEST)];
    sbst::SOURCES.iter().copied().chain(manifests)
}

/// Tries offline first: installing sbst has usually left the dependencies in cargo's cache.
fn build_macro(package: &Path, toolchain: &Toolchain, offline: bool) -> Result<PathBuf> {
    let mut said = String::new();
    for flag in [Some("--offline"), None].into_iter().take(if offline { 1 } else { 2 }) {
        let mut cargo = Command::new(toolchain.program("cargo"));
        cargo.current_dir(package).args(["build", "--quiet", "--target-dir=target"]).args(flag);
        cargo.arg("--message-format=json-render-diagnostics").stdin(Stdio::null());
        // The flags meant for the user's crate may not suit this one.
        cargo.env("RUSTC", toolchain.program("rustc")).env("CARGO_ENCODED_RUSTFLAGS", "");
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo
            .env("CARGO_BUILD_BUILD_DIR", package.join("target"))
            .arg("--target")
            .arg(&toolchain.host);
        let output = cargo.logged_output().context("cannot run cargo")?;
        for message in cargo_metadata::Message::parse_stream(&output.stdout[..]) {
            if let Ok(cargo_metadata::Message::CompilerArtifact(made)) = message
                && made.target.name == "sbst_macro"
            {
                return made.filenames.first().map(PathBuf::from).context("cargo built no macro");
            }
        }
        said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    }
    Err(Exit::Error.because(
        format!("cannot build sbst's probes for this toolchain:\n{said}"),
        "the first run needs the crates syn, quote and proc-macro2; run it once with a network, or have them in cargo's cache",
    ))
}
