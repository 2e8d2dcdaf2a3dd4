//! One call of rustc, as cargo made it.

mod derived;
mod flags;
mod records;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use records::{NoRecord, Records};

use super::dep_info;
use crate::util;
use flags::Flags;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    pub rustc: PathBuf,
    workspace_wrapper: Vec<PathBuf>,
    pub flags: Flags,
    /// The crate root, as cargo spelled it.
    pub root: PathBuf,
    /// The working folder, which relative paths in spans and panics start from.
    pub folder: PathBuf,
    /// The variables that cargo added.
    pub environment: Vec<(String, String)>,
    /// Every file that the compiler read. The paths are absolute, but may have `..` in them.
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    /// The names that `env!` and `option_env!` asked for.
    pub read_variables: Vec<String>,
    #[serde(skip)]
    pub(super) records: Records,
    #[serde(skip)]
    pub substitutes: Substitutes,
}

/// The variables and files that a compilation gets in the place of the real ones.
#[derive(Clone, Debug, Default)]
pub struct Substitutes {
    /// A suffix that keeps the output apart from that of the real compilation.
    pub name: &'static str,
    /// The variables to change. A variable with no value is removed.
    pub variables: BTreeMap<String, Option<String>>,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Invocation {
    /// The `words` start with any workspace wrapper, and then rustc.
    pub(super) fn parse(
        words: impl Iterator<Item = String>,
        folder: PathBuf,
        records: Records,
    ) -> Result<Self> {
        let mut words = words.peekable();
        let programs = std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '@'])));
        let mut workspace_wrapper: Vec<_> = programs.map(PathBuf::from).collect();
        let rustc = workspace_wrapper.pop().context("the wrapper was not given a compiler")?;
        let (flags, root) = Flags::parse(words)?;
        Ok(Self { rustc, workspace_wrapper, flags, root, folder, records, ..Self::default() })
    }

    pub fn crate_name(&self) -> &str {
        self.flags.value("--crate-name").unwrap_or_default()
    }

    pub fn is_test(&self) -> bool {
        self.flags.iter().any(|(flag, _)| flag == "--test")
    }

    pub fn is_proc_macro(&self) -> bool {
        self.flags.value("--crate-type") == Some("proc-macro")
    }

    /// The crate type for a copy of the crate that is only checked, or is linked by another.
    pub fn plain_crate_type(&self) -> &str {
        if self.is_proc_macro() { "proc-macro" } else { "rlib" }
    }

    /// Rustflags override the profile, so only the flags tell.
    pub fn has_debug_assertions(&self) -> bool {
        match self.flags.option("-C", "debug-assertions") {
            Some(value) => !["n", "no", "off", "false"].contains(&value),
            None => self.flags.option("-C", "opt-level").is_none_or(|level| level == "0"),
        }
    }

    /// A call with the same flags for another crate, which is made from the files in the folder of
    /// its root.
    pub fn for_crate(&self, name: &str, root: &Path) -> Self {
        let files = root.with_file_name("").read_dir().into_iter().flatten().flatten();
        let mut other = Self {
            root: root.into(),
            inputs: files.map(|file| file.path()).collect(),
            ..self.clone()
        };
        other.flags.add("--crate-name", name.into());
        other.flags.remove("--crate-type", |_| true);
        other
    }

    /// Links this library as the dependency of that name.
    pub fn link(&mut self, name: &str, library: &Path) {
        self.unlink(name);
        self.flags.add("--extern", format!("{name}={}", library.display()));
    }

    pub fn unlink(&mut self, name: &str) {
        self.flags.remove("--extern", |value| dependency(value).is_some_and(|(of, _)| of == name));
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The value of a variable, if that is the absolute path of something that exists.
    pub fn path_in(&self, variable: &str) -> Option<&Path> {
        self.variable(variable).map(Path::new).filter(|path| path.is_absolute() && path.exists())
    }

    /// The files that it reads, as other paths are compared with them.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.inputs.iter().map(|input| util::normalise(input))
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.files().any(|it| it == file)
    }

    /// The text of one of the crate's Rust files, or of its substitute.
    pub fn text_of(&self, file: &Path) -> Option<String> {
        let is_rust =
            file.extension().is_some_and(|it| it == "rs") || file == self.resolve(&self.root);
        let substitute = || self.substitutes.files.get(file).cloned();
        String::from_utf8(is_rust.then(|| substitute().or_else(|| std::fs::read(file).ok()))??).ok()
    }

    /// The files that a run of this call has listed in its dep-info.
    pub fn inputs_in(&self, dep_info: &Path) -> Result<Vec<PathBuf>> {
        let inputs = dep_info::parse(&util::read_text(dep_info)?).inputs;
        Ok(inputs.iter().map(|input| self.resolve(input)).collect())
    }

    /// Whether the crate is of a package on a path, which may hold the user's secrets.
    ///
    /// Cargo caps the lints of other packages, but rustflags may cap them all. So a package also has
    /// to be in cargo's own folder, or be vendored, to count as someone else's.
    pub fn is_local(&self) -> bool {
        let is_fetched = || {
            let Some(package) = self.variable("CARGO_MANIFEST_DIR").map(Path::new) else {
                return false;
            };
            let home = home::cargo_home_with_cwd(&self.folder);
            let is_in =
                |folder| home.as_ref().is_ok_and(|home| package.starts_with(home.join(folder)));
            is_in("registry") || is_in("git") || package.join(".cargo-checksum.json").exists()
        };
        self.flags.value("--cap-lints").is_none() || !is_fetched()
    }

    /// The call that made one of the crate's dependencies.
    pub fn any_maker_of(&self, library: &Path) -> Option<Self> {
        self.records.maker_of(library)
    }

    /// The same, unless that is a procedural macro.
    pub fn maker_of(&self, library: &Path) -> Option<Self> {
        self.any_maker_of(library).filter(|maker| !maker.is_proc_macro())
    }

    /// This call, and then the call of every library that the crate links, each once.
    pub fn with_dependencies(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        let mut seen = BTreeSet::new();
        let mut next = 0;
        while let Some(one) = all.get(next) {
            let files = one.dependencies().map(|(_, file)| Path::new(file));
            let new = files.filter(|file| seen.insert(file.with_extension("")));
            all.extend(new.filter_map(|file| one.maker_of(file)).collect::<Vec<_>>());
            next += 1;
        }
        all
    }

    /// The settings that decide the meaning of the sources, and hold no path.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        let is_a_check = |option: &&str| {
            ["debug-assertions", "overflow-checks"].contains(&&*flags::name_of(option))
        };
        let options = self.flags.values("-C").filter(is_a_check);
        self.flags.values("--cfg").chain(self.flags.values("--edition")).chain(options)
    }

    pub(super) fn dep_info(&self) -> Option<PathBuf> {
        let suffix = self.flags.option("-C", "extra-filename").unwrap_or_default();
        let name = format!("{}{suffix}.d", self.flags.value("--crate-name")?);
        Some(self.folder.join(self.flags.value("--out-dir")?).join(name))
    }

    /// The name by which the crate knows each dependency, and that dependency's file.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        // Cargo may name both the code and the metadata.
        let mut seen = BTreeSet::new();
        self.flags
            .values("--extern")
            .filter_map(dependency)
            .filter(move |(name, _)| seen.insert(*name))
    }

    /// Changes whenever the text of an input does, or a dependency is built again.
    pub fn fingerprint(&self) -> String {
        let texts =
            self.inputs.iter().map(|input| std::fs::read(input).ok().map(util::stable_hash));
        format!("{:?}{}", texts.collect::<Vec<_>>(), self.times_of_dependencies())
    }

    /// Changes whenever a dependency is built again.
    pub fn times_of_dependencies(&self) -> String {
        let time = |(_, path)| std::fs::metadata(path).and_then(|about| about.modified()).ok();
        format!("{:?}", self.dependencies().map(time).collect::<Vec<_>>())
    }

    /// A path as rustc printed it, made absolute and normal.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        util::normalise(&self.folder.join(path))
    }
}

/// The name and the file in the value of `--extern`, which may start with options such as `priv:`.
fn dependency(value: &str) -> Option<(&str, &str)> {
    let (name, file) = value.split_once('=')?;
    Some((name.rsplit(':').next()?, file))
}
