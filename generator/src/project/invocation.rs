//! One call of rustc, and the commands that are derived from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dep_info;
use crate::util;

/// The long flags that take the next word as their value.
const TAKE_A_VALUE: [&str; 21] = [
    "--allow",
    "--cap-lints",
    "--cfg",
    "--check-cfg",
    "--codegen",
    "--crate-name",
    "--crate-type",
    "--deny",
    "--diagnostic-width",
    "--edition",
    "--emit",
    "--error-format",
    "--extern",
    "--forbid",
    "--force-warn",
    "--json",
    "--out-dir",
    "--remap-path-prefix",
    "--sysroot",
    "--target",
    "--warn",
];
const SHORT_FLAGS: [&str; 9] = ["-A", "-C", "-D", "-F", "-L", "-W", "-Z", "-l", "-o"];
/// The flags that each derived command chooses for itself.
const OUTPUT_FLAGS: [&str; 10] = [
    "--cap-lints",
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
const OUTPUT_OPTIONS: [&str; 9] = [
    "debuginfo",
    "embed-bitcode",
    "extra-filename",
    "incremental",
    "instrument-coverage",
    "linker-plugin-lto",
    "lto",
    "panic",
    "split-debuginfo",
];
/// The flags that decide what the source means, which is all that rustdoc needs.
const MEANING_FLAGS: [&str; 6] = ["--cfg", "--edition", "--extern", "--sysroot", "--target", "-L"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    pub rustc: PathBuf,
    flags: Vec<(String, Option<String>)>,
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
    /// The folder that has the record of this call, and the records of its dependencies.
    pub records: PathBuf,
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
    pub(super) fn parse(
        rustc: PathBuf,
        words: impl Iterator<Item = String>,
        folder: PathBuf,
    ) -> Result<Self> {
        let mut expanded = Vec::new();
        for word in words {
            match word.strip_prefix('@') {
                Some(file) => {
                    expanded.extend(util::read_text(file.as_ref())?.lines().map(String::from))
                }
                None => expanded.push(word),
            }
        }
        let mut invocation = Self { rustc, folder, ..Self::default() };
        let mut words = expanded.into_iter();
        while let Some(word) = words.next() {
            let short = SHORT_FLAGS.iter().find_map(|flag| Some((*flag, word.strip_prefix(flag)?)));
            invocation.flags.push(match (short, word.split_once('=')) {
                (Some((flag, "")), _) => (flag.into(), words.next()),
                (Some((flag, value)), _) => (flag.into(), Some(value.into())),
                _ if !word.starts_with('-') => {
                    invocation.root = word.into();
                    continue;
                }
                (None, Some((flag, value))) => (flag.into(), Some(value.into())),
                _ if TAKE_A_VALUE.contains(&word.as_str()) => (word, words.next()),
                _ => (word, None),
            });
        }
        Ok(invocation)
    }

    fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.flags
            .iter()
            .filter(move |(flag, _)| flag == wanted)
            .filter_map(|(_, value)| value.as_deref())
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).last()
    }

    pub fn crate_name(&self) -> &str {
        self.value("--crate-name").unwrap_or_default()
    }

    pub fn is_test(&self) -> bool {
        self.flags.iter().any(|(flag, _)| flag == "--test")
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
        other.flags.push(("--crate-name".into(), Some(name.into())));
        other
    }

    /// Links this library as the dependency of that name.
    pub fn link(&mut self, name: &str, library: &Path) {
        let start = format!("{name}=");
        self.flags.retain(|(flag, value)| {
            flag != "--extern" || !value.as_ref().is_some_and(|value| value.starts_with(&start))
        });
        self.flags.push(("--extern".into(), Some(format!("{start}{}", library.display()))));
    }

    /// Adds a flag, which overrides an earlier one of its kind.
    pub fn add_flag(&mut self, flag: &str, value: String) {
        self.flags.push((flag.into(), Some(value)));
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The value of a variable, if that is the absolute path of something that exists.
    pub fn path_in(&self, variable: &str) -> Option<&Path> {
        self.variable(variable).map(Path::new).filter(|path| path.is_absolute() && path.exists())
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
        self.value("--cap-lints").is_none() || !is_fetched()
    }

    /// The call that made one of the crate's dependencies, unless that is a procedural macro.
    pub fn maker_of(&self, library: &Path) -> Option<Self> {
        let maker = recorded_maker(&self.records, library)?;
        (maker.value("--crate-type") != Some("proc-macro")).then_some(maker)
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
            option.starts_with("debug-assertions") || option.starts_with("overflow-checks")
        };
        let options = self.values("-C").filter(is_a_check);
        self.values("--cfg").chain(self.values("--edition")).chain(options)
    }

    pub(super) fn dep_info(&self) -> Option<PathBuf> {
        let suffix = self.values("-C").find_map(|option| option.strip_prefix("extra-filename="));
        let name = format!("{}{}.d", self.value("--crate-name")?, suffix.unwrap_or_default());
        Some(self.folder.join(self.value("--out-dir")?).join(name))
    }

    /// The name by which the crate knows each dependency, and that dependency's file.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values("--extern").filter_map(|dependency| dependency.split_once('='))
    }

    /// Changes whenever the text of an input does, or a dependency is built again.
    pub fn fingerprint(&self) -> String {
        let texts =
            self.inputs.iter().map(|input| std::fs::read(input).ok().map(util::stable_hash));
        let dependencies = self.dependencies();
        let times = dependencies
            .map(|(_, path)| std::fs::metadata(path).and_then(|about| about.modified()).ok());
        format!("{:?}{:?}", texts.collect::<Vec<_>>(), times.collect::<Vec<_>>())
    }

    /// A path as rustc printed it, made absolute and normal.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        util::normalise(&self.folder.join(path))
    }

    /// rustc with the same flags, but for the crate's name, its root and its output.
    pub fn rustc(&self) -> Command {
        self.command(&self.rustc, |flag, value| {
            let option = value.split('=').next().unwrap_or_default();
            !(OUTPUT_FLAGS.contains(&flag) || (flag == "-C" && OUTPUT_OPTIONS.contains(&option)))
        })
    }

    pub fn rustdoc(&self, program: &Path) -> Command {
        self.command(program, |flag, _| MEANING_FLAGS.contains(&flag))
    }

    fn command(&self, program: &Path, keep: impl Fn(&str, &str) -> bool) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null());
        for (name, value) in &self.substitutes.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for (flag, value) in &self.flags {
            if keep(flag, value.as_deref().unwrap_or_default()) {
                // A library is compiled against its dependencies' metadata, but linking needs their code.
                let linkable = value.as_ref().map(|value| match value.strip_suffix(".rmeta") {
                    Some(stem) if flag == "--extern" => format!("{stem}.rlib"),
                    _ => value.clone(),
                });
                match linkable {
                    Some(value) if flag.starts_with("--") => command.arg(format!("{flag}={value}")),
                    value => command.arg(flag).args(value),
                };
            }
        }
        command
    }
}

/// The call that made a library or a test program. The record has the name of the file that was
/// made.
pub fn recorded_maker(records: &Path, made: &Path) -> Option<Invocation> {
    let stem = made.file_stem()?.to_str()?;
    let name = if made.extension().is_some() { stem.strip_prefix("lib")? } else { stem };
    serde_json::from_slice(&std::fs::read(records.join(format!("{name}.json"))).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invocation(line: &str) -> Invocation {
        Invocation::parse("rustc".into(), line.split(' ').map(String::from), "/project".into())
            .unwrap()
    }

    #[test]
    fn a_flag_is_read_in_each_of_its_spellings() {
        let call = invocation(
            "--crate-name demo --edition=2021 src/lib.rs -Copt-level=1 -C overflow-checks=on --test",
        );
        assert_eq!((call.crate_name(), call.value("--edition")), ("demo", Some("2021")));
        assert_eq!(call.resolve(&call.root), Path::new("/project/src/lib.rs"));
        assert_eq!(Vec::from_iter(call.settings()), ["2021", "overflow-checks=on"]);
        assert!(call.is_test());
    }

    #[test]
    fn a_derived_call_drops_the_output_and_links_code() {
        let call = invocation(
            "--crate-name demo src/lib.rs --emit=metadata -C incremental=/i --cfg unix --extern a=/t/liba.rmeta -l z",
        );
        assert_eq!(
            Vec::from_iter(call.rustc().get_args()),
            ["--cfg=unix", "--extern=a=/t/liba.rlib", "-l", "z"]
        );
    }
}
