//! The keys of cargo's `[build]` table that sbst has to act on itself.
//!
//! Cargo is asked for them, as only it knows every place that they may come from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use super::cargo;
use crate::progress::Logged;

#[derive(Clone)]
pub struct Settings {
    pub rustc: Option<PathBuf>,
    pub rustdoc: Option<PathBuf>,
    pub wrapper: Option<PathBuf>,
    pub has_workspace_wrapper: bool,
    /// The platforms that a plain `cargo build` is for, unless that is just this machine.
    pub targets: Vec<String>,
}

impl Settings {
    pub fn find() -> Result<Self> {
        Self::read(&ask_cargo("build")?, |name| std::env::var(name).ok())
    }

    /// Whether a nightly cargo would build the standard library itself.
    pub fn has_build_std() -> Result<bool> {
        Ok(!ask_cargo("unstable.build-std")?.is_empty())
    }

    /// A variable overrides the `table`, in which each value has its file as a comment.
    fn read(table: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let document: DocumentMut = table.parse().context("cannot read cargo's settings")?;
        let value = |key| document.get("build")?.get(key).and_then(Item::as_value);
        let program = |key: &'static str| {
            let name = key.to_uppercase().replace('-', "_");
            if let Some(path) = variable(&name).or(variable(&format!("CARGO_BUILD_{name}"))) {
                return program_at(&path, Path::new(""));
            }
            let file = value(key)?.decor().suffix()?.as_str()?.strip_prefix(" # ")?;
            program_at(value(key)?.as_str()?, Path::new(file).parent()?.parent()?)
        };
        let targets = match (variable("CARGO_BUILD_TARGET"), value("target")) {
            (Some(target), _) => vec![target],
            (None, Some(toml_edit::Value::Array(list))) => {
                list.iter().filter_map(|one| one.as_str()).map(String::from).collect()
            }
            (None, one) => Vec::from_iter(one.and_then(|one| one.as_str()).map(String::from)),
        };
        Ok(Self {
            rustc: program("rustc"),
            rustdoc: program("rustdoc"),
            wrapper: program("rustc-wrapper"),
            has_workspace_wrapper: program("rustc-workspace-wrapper").is_some(),
            targets,
        })
    }
}

/// A key's value as TOML. For a key that is not set, cargo fails and prints nothing.
fn ask_cargo(key: &str) -> Result<String> {
    let mut cargo = cargo::command();
    // The command is unstable, so this one process is told that it may use it.
    cargo.env("RUSTC_BOOTSTRAP", "1").args([
        "-Zunstable-options",
        "config",
        "get",
        key,
        "--show-origin",
    ]);
    let output = cargo.logged_output().context("cannot run cargo")?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// A bare name is looked up in `PATH`, and an empty one turns the setting off.
fn program_at(path: &str, folder: &Path) -> Option<PathBuf> {
    match path.contains(std::path::is_separator) {
        true => std::path::absolute(folder.join(path)).ok(),
        false => (!path.is_empty()).then(|| path.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "build.rustc = \"tools/rustc\" # /a #1/.cargo/config.toml
build.rustc-wrapper = \"sccache\" # /home/.cargo/config.toml
build.target = [\n    \"one\", # /a\n    \"two\", # /b\n]\n";

    #[test]
    fn a_path_starts_from_the_folder_above_its_file() {
        let settings = Settings::read(TABLE, |_| None).unwrap();
        assert_eq!(settings.rustc, std::path::absolute("/a #1/tools/rustc").ok());
        assert_eq!((settings.wrapper, settings.rustdoc), (Some("sccache".into()), None));
        assert_eq!(settings.targets, ["one", "two"]);
    }

    #[test]
    fn an_empty_variable_turns_a_wrapper_off() {
        let settings = Settings::read(TABLE, |name| (name == "RUSTC_WRAPPER").then(String::new));
        assert_eq!(settings.unwrap().wrapper, None);
    }
}
