//! Says why a changed file is out of a run's scope.

use std::path::{Path, PathBuf};

use crate::project::{Project, TEST_MODULE, Unit};
use crate::util::real;

/// The files that decide how everything is built.
const SETTINGS: [&str; 6] = [
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config.toml",
    ".cargo/config",
    "rust-toolchain.toml",
    "rust-toolchain",
];

/// Why a changed file that none of the `units` compiles is out of scope. A test, or a file that is
/// no code, needs no reason.
pub fn reason(file: &Path, is_new: bool, project: &Project, units: &[&Unit]) -> Option<String> {
    if SETTINGS.iter().any(|name| file.ends_with(name)) {
        // A first build makes the lock file.
        let is_made = is_new && file.ends_with("Cargo.lock");
        return (!is_made).then(|| "it can change how any function is built".into());
    }
    let is_rust = file.extension().is_some_and(|ending| ending == "rs");
    let Some(root) = file.ancestors().skip(1).find(|folder| folder.join("Cargo.toml").is_file())
    else {
        return is_rust.then(|| "it is in no package".into());
    };
    let inside: PathBuf = file.strip_prefix(root).ok()?.with_extension("");
    if inside.iter().any(|part| ["tests", "test", TEST_MODULE].iter().any(|name| part == *name)) {
        return None;
    }
    let is_at = |package: &&cargo_metadata::Package| {
        real(package.manifest_path.as_ref()).parent() == Some(root)
    };
    let Some(package) = project.members.iter().find(is_at) else {
        return is_rust.then(|| "it is in a package outside the workspace".into());
    };
    let target = package.targets.iter().find(|target| real(target.src_path.as_ref()) == file);
    let has_script = package.targets.iter().any(|target| target.is_custom_build());
    let is_prose = file.extension().is_some_and(|ending| ending == "md")
        || inside.to_string_lossy().starts_with('.');
    Some(match target {
        _ if !is_rust => (has_script && !is_prose).then_some("the build script may read it")?.into(),
        Some(target) if target.is_test() => return None,
        Some(target) if target.is_custom_build() => "it is a build script".into(),
        _ if inside.starts_with("examples") || inside.starts_with("benches") => "sbst tests no examples or benchmarks".into(),
        _ if package.targets.iter().any(|target| target.is_proc_macro()) => "sbst tests no procedural macros".into(),
        _ if units.iter().all(|unit| unit.package.id != package.id) => {
            format!("it is in the package `{}`; give --workspace", package.name)
        }
        _ if !file.exists() => return None,
        Some(target) if !target.required_features.is_empty() => {
            format!("it needs --features {}", target.required_features.join(","))
        }
        _ => "this build does not compile it, as it is behind a feature or a `cfg`, or in another target".into(),
    })
}
