//! Finds what a crate can reach that a fresh clone of it would not have: the user's variables, and
//! the files that git ignores.
//!
//! Invariant: no search ever sees such a value, so no input, assertion, name or report can hold one
//! or anything that was computed from one. At run time they are out of reach, and at compile time a
//! placeholder stands for each.

mod origins;
mod placeholder;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;

use super::source::Sources;
use crate::error::Exit;
use crate::project::{BuildVariant, Changes, Invocation, Substitutes, Tree, Unit};
use crate::{os, util};
use origins::{Origins, is_cargos_own, package_of};
use placeholder::Placeholder;

/// The linker and the loader need these as they are.
const SEARCH_PATHS: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

/// Where programs keep their keys in the home folder. A compiled test could otherwise read them, as
/// it may read what is outside the project.
const CREDENTIALS: [&str; 10] = [
    ".aws",
    ".cargo/credentials.toml",
    ".config",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".netrc",
    ".npmrc",
    ".ssh",
];

#[derive(Default)]
pub struct Secrets {
    /// The files and folders that the code must not read.
    pub hidden: Vec<PathBuf>,
    /// The variables that the code may see at run time.
    pub environment: Vec<(String, String)>,
    /// The variables that are compiled in, with the value of each that is set.
    variables: BTreeMap<String, Option<String>>,
    /// The variables without which the crate does not compile.
    required: BTreeSet<String>,
    /// The compiled-in variables that are paths on this machine. They are no secret, and the build may need them.
    paths: BTreeMap<String, String>,
    /// The files that are compiled in, each with its secret values. With no values, the whole file
    /// is secret.
    files: BTreeMap<PathBuf, Vec<String>>,
}

impl Secrets {
    pub fn find(unit: &Unit, workspace: &Path) -> Self {
        let calls = unit.invocation.with_dependencies();
        let mut trees: Vec<Tree> = Vec::new();
        for package in calls.iter().filter(|call| call.is_local()).filter_map(package_of) {
            let is_known = dunce::canonicalize(package).is_ok_and(|real| {
                let own_repository = real.ancestors().find(|folder| folder.join(".git").exists());
                trees.iter().any(|tree| Some(tree.root.as_path()) == own_repository)
            });
            trees.extend(
                (!is_known).then(|| Tree::around(package, workspace, &unit.folder.join("git"))),
            );
        }
        let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let credentials = home.iter().flat_map(|home| CREDENTIALS.map(|name| home.join(name)));
        let is_apart = |path: &PathBuf| trees.iter().all(|tree| !tree.root.starts_with(path));
        let credentials = credentials.filter(|path| path.exists()).filter(is_apart);
        let hidden: BTreeSet<_> =
            trees.iter().flat_map(|tree| tree.ignored.clone()).chain(credentials).collect();
        let mut secrets = Self { hidden: Vec::from_iter(hidden), ..Self::default() };
        let origins: Vec<_> = calls.iter().map(|call| Origins::of(call, unit, &trees)).collect();
        for (call, origins) in calls.iter().zip(&origins) {
            secrets.add_variables(call, origins);
            if call.is_local() {
                secrets.add_files(call, origins, &trees);
            }
        }
        // The crate's own call is the first.
        let origins = &origins[0];
        let own =
            unit.invocation.environment.iter().filter(|(name, value)| origins.states(name, value));
        secrets.environment = own.cloned().chain(os::search_paths(&unit.library_path)).collect();
        secrets
    }

    fn add_variables(&mut self, call: &Invocation, origins: &Origins) {
        for name in call.read_variables.iter().filter(|name| !is_cargos_own(name)) {
            let value = call.variable(name);
            let is_outside = match value {
                Some(value) if call.is_local() => !origins.states(name, value),
                // A published crate's own build script sets the others.
                Some(value) => std::env::var(name).is_ok_and(|inherited| inherited == value),
                None => call.is_local(),
            };
            if let Some(path) = value.filter(|_| is_outside && call.path_in(name).is_some()) {
                self.paths.insert(name.clone(), path.into());
            } else if is_outside && !SEARCH_PATHS.contains(&name.as_str()) {
                self.variables.insert(name.clone(), value.map(String::from));
            }
        }
    }

    fn add_files(&mut self, call: &Invocation, origins: &Origins, trees: &[Tree]) {
        let built = call.variable("OUT_DIR").and_then(|folder| dunce::canonicalize(folder).ok());
        for input in call.inputs.iter().filter(|input| input.is_file()) {
            let real = util::real(input);
            let text = std::fs::read_to_string(input).unwrap_or_default();
            let is_required = |name: &&String| {
                let asked = format!("env!(\"{name}\"");
                text.match_indices(&asked).any(|(at, _)| !text[..at].ends_with("option_"))
            };
            self.required.extend(call.read_variables.iter().filter(is_required).cloned());
            let is_built = built.as_ref().is_some_and(|folder| real.starts_with(folder));
            if is_built && !origins.script_reads_a_secret {
                let copied = origins.for_build_script.iter().filter(|value| text.contains(*value));
                let copied: Vec<_> = copied.cloned().collect();
                self.files.extend((!copied.is_empty()).then(|| (util::normalise(input), copied)));
            } else if is_built
                || trees.iter().any(|tree| tree.ignores(&real))
                || !(is_rust(input) || trees.iter().any(|tree| real.starts_with(&tree.root)))
            {
                self.files.insert(util::normalise(input), Vec::new());
            }
            // A procedural macro that reads an `.env` file tells rustc nothing of that. By
            // convention a variable that is set comes before the file.
            let asked = origins
                .env_files
                .iter()
                .filter(|(name, _)| text.contains(&format!("!(\"{name}\"")));
            for (name, value) in asked.filter(|(name, _)| !call.read_variables.contains(name)) {
                self.variables.insert(name.clone(), Some(value.clone()));
            }
        }
    }

    /// Forgets each source file that holds a secret, so that it gives no literal, gets no probe and
    /// is in no report.
    pub fn mask(&self, sources: &mut Sources) {
        sources.files.retain(|path, _| !self.files.contains_key(path));
    }

    /// The names of the variables and the files that are compiled in.
    pub fn compiled_in(&self) -> Vec<String> {
        let set = self.variables.iter().filter(|(_, value)| value.is_some());
        let files = self.files.keys().map(|file| util::shown_path(file).display().to_string());
        set.map(|(name, _)| format!("${name}")).chain(files).collect()
    }

    /// The crate with a placeholder for each secret, if it has any.
    pub fn masked(&self, unit: &Unit) -> Result<Option<BuildVariant>> {
        let changes = [Placeholder::Plain, Placeholder::Shaped].map(|placeholder| Changes {
            substitutes: self.substitutes(placeholder),
            ..Changes::default()
        });
        BuildVariant::first_of(changes, unit)?.map_err(|rejected| {
            let names = self.compiled_in().join(", ");
            Exit::Error.because(
                format!("`{}` compiles in {names}, which may be secret, and does not compile with a placeholder: {rejected}", unit.crate_name()),
                "commit a file that holds no secret, and set a variable to a harmless value under `[env]` in .cargo/config.toml",
            )
        })
    }

    /// A placeholder for each secret file that is compiled in.
    pub fn placeholder_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.substitutes(Placeholder::Shaped).files
    }

    fn substitutes(&self, placeholder: Placeholder) -> Substitutes {
        let set = self.variables.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let variables = set.map(|(name, value)| (name.clone(), Some(placeholder.text(value))));
        let files = self.files.iter().map(|(file, values)| {
            let bytes = std::fs::read(file).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes).into_owned();
            let replace =
                |text: String, value: &String| text.replace(value, &placeholder.text(value));
            let masked = match values.is_empty() {
                true if is_rust(file) => placeholder.source(&text).into(),
                true => placeholder.bytes(&bytes),
                false => values.iter().fold(text, replace).into(),
            };
            (file.clone(), masked)
        });
        Substitutes { name: "-masked", variables: variables.collect(), files: files.collect() }
    }

    /// The crate on another machine and in a later version. Each variable that is not set here is
    /// set there. Each secret is missing or empty, as far as the crate then still compiles.
    pub fn elsewhere(&self, unit: &Unit) -> Result<Option<BuildVariant>> {
        let changes = [(true, true), (false, true), (false, false)].map(|(empties, removes)| {
            let Substitutes { mut variables, files, .. } =
                if empties { self.substitutes(Placeholder::Empty) } else { Substitutes::default() };
            variables.extend(self.variables.iter().filter_map(|(name, value)| match value {
                Some(_) => (removes && !self.required.contains(name)).then(|| (name.clone(), None)),
                None => Some((name.clone(), Some("1".into()))),
            }));
            let moved = |(name, path): (&String, &String)| {
                (
                    name.clone(),
                    Some(path.replacen(
                        MAIN_SEPARATOR,
                        &format!("{MAIN_SEPARATOR}.{MAIN_SEPARATOR}"),
                        1,
                    )),
                )
            };
            variables.extend(self.paths.iter().map(moved));
            let substitutes = Substitutes { name: "-elsewhere", variables, files };
            Changes { substitutes, is_later: true, ..Changes::default() }
        });
        Ok(BuildVariant::first_of(changes, unit)?.unwrap_or_default())
    }
}

fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "rs")
}
