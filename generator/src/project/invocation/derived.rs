//! The commands that compile or document a crate as a recorded call would.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::Invocation;
use super::flags::name_of;
use crate::progress::Logged;

/// The flags that each derived command chooses for itself.
const OUTPUT_FLAGS: [&str; 11] = [
    "--cap-lints",
    "--color",
    "--crate-name",
    "--crate-type",
    "--diagnostic-width",
    "--emit",
    "--error-format",
    "--json",
    "--out-dir",
    "--test",
    "-o",
];
const OUTPUT_OPTIONS: [&str; 10] = [
    "debuginfo",
    "embed-bitcode",
    "extra-filename",
    "incremental",
    "instrument-coverage",
    "linker-plugin-lto",
    "lto",
    "panic",
    "prefer-dynamic",
    "split-debuginfo",
];
/// The flags that decide what the source means, which is all that rustdoc needs.
const MEANING_FLAGS: [&str; 5] = ["--edition", "--extern", "--sysroot", "--target", "-L"];
const MEANING_OPTIONS: [&str; 3] = ["crate-attr", "target-cpu", "target-feature"];
/// The bytes of rustc's stack. Probes nest an expression several times as deeply as it was.
const STACK: usize = 256 << 20;

impl Invocation {
    /// rustc with the same flags and wrappers, but for the crate's name, its root and its output.
    pub fn rustc(&self) -> Command {
        let mut programs =
            self.records.wrapper.iter().chain(&self.workspace_wrapper).chain([&self.rustc]);
        let mut rustc = Command::new(programs.next().unwrap_or(&self.rustc));
        rustc.args(programs);
        self.complete(rustc, |flag, option| {
            !(OUTPUT_FLAGS.contains(&flag) || (flag == "-C" && OUTPUT_OPTIONS.contains(&option)))
        })
    }

    /// rustdoc with the `cfg`s of the build, whichever flag or wrapper they come from.
    pub fn rustdoc(&self, program: &Path) -> Result<Command> {
        let mut rustdoc = self.complete(Command::new(program), |flag, option| {
            MEANING_FLAGS.contains(&flag) || MEANING_OPTIONS.contains(&option)
        });
        rustdoc.args(self.cfgs()?.iter().map(|cfg| format!("--cfg={cfg}")));
        rustdoc.arg(format!("-Cdebug-assertions={}", self.has_debug_assertions()));
        Ok(rustdoc)
    }

    /// The options that are set, as `--cfg` takes them.
    pub fn cfgs(&self) -> Result<Vec<String>> {
        let output = self.rustc().arg("--print=cfg").logged_output().context("cannot run rustc")?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect())
    }

    /// Gives a command the call's surroundings, and the flags that it should `keep`.
    fn complete(&self, mut command: Command, keep: impl Fn(&str, &str) -> bool) -> Command {
        command.current_dir(&self.folder).envs(self.environment.iter().cloned());
        command.env("RUST_MIN_STACK", STACK.to_string()).stdin(Stdio::null());
        for (name, value) in &self.substitutes.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for (flag, value) in self.flags.iter() {
            if keep(flag, &name_of(value.unwrap_or_default())) {
                match value.map(|value| linkable(flag, value)) {
                    Some(value) if flag.starts_with("--") => command.arg(format!("{flag}={value}")),
                    value => command.arg(flag).args(value),
                };
            }
        }
        command
    }
}

/// A flag's value for a command that may link a shared library.
fn linkable(flag: &str, value: &str) -> String {
    match (flag, value.strip_suffix(".rmeta")) {
        // A library is compiled against its dependencies' metadata, but linking needs their code.
        ("--extern", Some(stem)) => format!("{stem}.rlib"),
        // A later `-crt-static` would not override it.
        ("-C", _) => value.replace("+crt-static", "-crt-static"),
        _ => value.into(),
    }
}

#[test]
fn a_derived_call_drops_the_output_and_links_code() {
    let line = "wrapper rustc --crate-name demo src/lib.rs --emit=metadata -C incremental=/i \
                --cfg unix --extern a=/t/liba.rmeta -l z -Ctarget-feature=+avx,+crt-static";
    let words = line.split(' ').map(String::from);
    let records = super::Records { folder: "/t".into(), wrapper: Some("cache".into()) };
    let rustc = Invocation::parse(words, "/project".into(), records).unwrap().rustc();
    let words = Vec::from_iter([rustc.get_program()].into_iter().chain(rustc.get_args()));
    assert_eq!(
        words.join(" ".as_ref()),
        "cache wrapper rustc --cfg=unix --extern=a=/t/liba.rlib -l z -C target-feature=+avx,-crt-static"
    );
}
