//! Tells the values that a project states itself from those that come from outside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::project::{Invocation, Tree, Unit};

/// The starts of the names of the variables in which cargo describes a package.
const CARGOS_OWN: [&str; 7] = [
    "CARGO_PKG_",
    "CARGO_MANIFEST_",
    "CARGO_CRATE_",
    "CARGO_BIN_",
    "CARGO_PRIMARY_PACKAGE",
    "CARGO_TARGET_TMPDIR",
    "OUT_DIR",
];
/// A shorter value would be found in any file.
const SHORTEST_VALUE: usize = 4;
/// A shorter value is more likely a switch, such as `CI=true`.
const SHORTEST_SECRET: usize = 8;

/// Where the values that one crate is compiled with may come from.
pub struct Origins {
    /// The text of the crate's build script, and of the cargo configurations that are part of the
    /// project.
    stated: String,
    /// The names and the values in the ignored `.env` files above it.
    pub env_files: Vec<(String, String)>,
    /// The secrets that the build script may have copied into its output.
    pub for_build_script: BTreeSet<String>,
    /// Whether the build script asks for a likely secret, which it may then write in any form.
    pub script_reads_a_secret: bool,
}

impl Origins {
    pub fn of(call: &Invocation, unit: &Unit, trees: &[Tree]) -> Self {
        let read = |file: &Path| std::fs::read_to_string(file).unwrap_or_default();
        let package = package_of(call)
            .filter(|_| call.is_local())
            .and_then(|path| dunce::canonicalize(path).ok());
        let folders: Vec<_> = (package.iter().flat_map(|package| package.ancestors()))
            .filter(|folder| trees.iter().any(|tree| folder.starts_with(&tree.root)))
            .collect();
        let is_ignored = |file: &Path| trees.iter().any(|tree| tree.ignores(file));

        let own = unit.package.targets.iter().find(|target| target.is_custom_build());
        let own = own.filter(|_| package_of(call) == package_of(&unit.invocation));
        let script = own.map(|target| target.src_path.clone().into());
        let script = script.or(package.as_ref().map(|package| package.join("build.rs")));
        let script = script.as_deref().map(read).unwrap_or_default();
        let configs = folders.iter().flat_map(|folder| {
            [".cargo/config.toml", ".cargo/config"].map(|name| folder.join(name))
        });
        let stated =
            configs.filter(|file| !is_ignored(file)).map(|file| read(&file)).collect::<String>()
                + &script;

        let ignored = trees.iter().flat_map(|tree| &tree.ignored);
        let name_of =
            |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_env_file = |file: &&PathBuf| {
            name_of(file).starts_with(".env")
                && file.parent().is_some_and(|it| folders.contains(&it))
        };
        let env_files: Vec<_> =
            ignored.clone().filter(is_env_file).flat_map(|file| assignments(&read(file))).collect();

        let named_files = ignored.filter(|file| script.contains(&format!("{}\"", name_of(file))));
        let mut asked: Vec<_> = named_files.flat_map(|file| assignments(&read(file))).collect();
        let inherited = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        asked.extend(inherited.filter(|(name, _)| script.contains(&format!("\"{name}\""))));
        asked.extend(env_files.iter().filter(|_| script.contains("dotenv")).cloned());
        asked.retain(|(name, value)| !is_for_the_build(name) && !Path::new(value).exists());
        let script_reads_a_secret = asked.iter().any(|(_, value)| value.len() >= SHORTEST_SECRET);
        let values = asked.into_iter().chain(env_files.clone()).map(|(_, value)| value);
        let for_build_script = values.filter(|value| value.len() >= SHORTEST_VALUE).collect();
        Self { stated, env_files, for_build_script, script_reads_a_secret }
    }

    /// Whether cargo or a file of the project gives a variable this value.
    pub fn states(&self, name: &str, value: &str) -> bool {
        let spellings = [format!("{name}={value}\""), format!("\"{value}\""), format!("'{value}'")];
        is_cargos_own(name)
            || (self.stated.contains(name) && spellings.iter().any(|it| self.stated.contains(it)))
    }
}

/// The name and the value on each line. A line with no `=` is all value.
fn assignments(text: &str) -> Vec<(String, String)> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let split = lines.map(|line| line.split_once('=').unwrap_or(("", line)));
    let trimmed = |(name, value): (&str, &str)| {
        let name = name.trim_start_matches("export ").trim();
        (name.to_owned(), value.trim().trim_matches(['"', '\'']).to_owned())
    };
    split.map(trimmed).filter(|(_, value)| !value.is_empty()).collect()
}

pub fn package_of(call: &Invocation) -> Option<&Path> {
    call.variable("CARGO_MANIFEST_DIR").map(Path::new)
}

pub fn is_cargos_own(name: &str) -> bool {
    name == "CARGO" || CARGOS_OWN.iter().any(|start| name.starts_with(start))
}

/// Whether a variable is one of those that steer a compiler.
fn is_for_the_build(name: &str) -> bool {
    is_cargos_own(name) || name.starts_with("RUST") || name.ends_with("FLAGS")
}
