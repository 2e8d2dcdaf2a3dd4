//! The changes between two builds of the same crates: in their files, their dependencies and their settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::items::SourceItem;
use super::users::Located;
use super::{Diff, is_rust};
use crate::model::{Place, Side, Sides};
use crate::project::{Blob, Invocation, OldFiles, Project, Unit};
use crate::util;
use crate::util::real;

/// The variables that hold the folders which a crate's files are in. The inner one comes first.
const FOLDERS: [&str; 2] = ["OUT_DIR", "CARGO_MANIFEST_DIR"];

/// What differs for a crate, apart from its files.
struct Surroundings {
    files: BTreeSet<PathBuf>,
    manifest: PathBuf,
    has_other_settings: bool,
    has_other_variables: bool,
    /// The names of the dependencies that differ, each with its line in the manifest.
    dependencies: BTreeMap<String, usize>,
}

impl Diff {
    /// What the `side`, which is the `project`, has that the other version of each crate has not.
    pub fn between(crates: &[Sides<&Unit>], side: Side, project: &Project) -> Result<Self> {
        let mut files = OldFiles::new();
        crates.iter().for_each(|it| add_changed_files(it[side], it[side.other()], &mut files));
        let surroundings =
            Vec::from_iter(crates.iter().map(|it| Surroundings::of(it[side], it[side.other()])));
        let outside = |one: Located, beside: &[SourceItem]| {
            surroundings
                .iter()
                .filter(|it| it.files.contains(one.file))
                .find_map(|it| it.cause(one.item, beside))
        };
        Self::of(&files, project, &Vec::from_iter(crates.iter().map(|it| it[side])), &outside)
    }
}

/// Adds the files that differ, by the paths that they have or would have in the `own` version.
fn add_changed_files(own: &Unit, other: &Unit, files: &mut OldFiles) {
    let gone = files_of(other).into_iter().filter_map(|file| counterpart(&file, other, own));
    for file in BTreeSet::from_iter(files_of(own).into_iter().chain(gone)) {
        let Some(old) = counterpart(&file, own, other) else { continue };
        if std::fs::read(&old).ok() != std::fs::read(&file).ok() {
            files.insert(real(&file), old.exists().then_some(Blob::Copied(old)));
        }
    }
}

/// The files that a crate is compiled from, and the Rust files beside them, which a `cfg` may leave out.
fn files_of(Unit { invocation, .. }: &Unit) -> Vec<PathBuf> {
    let folder = invocation.resolve(&invocation.root).with_file_name("");
    let is_a_package = |path: &Path| path.join("Cargo.toml").exists() || path.ends_with("target");
    let beside =
        WalkDir::new(folder).into_iter().filter_entry(|it| !is_a_package(it.path())).flatten();
    let beside = beside.map(|it| it.into_path()).filter(|path| is_rust(path));
    invocation.files().chain(beside).collect()
}

/// The path in one version of a crate that stands for a file of another. A file may be above its package.
fn counterpart(file: &Path, from: &Unit, to: &Unit) -> Option<PathBuf> {
    let pairs = FOLDERS
        .iter()
        .filter_map(|name| from.invocation.variable(name).zip(to.invocation.variable(name)));
    let pairs = Vec::from_iter(pairs.map(|(from, to)| (Path::new(from), Path::new(to))));
    let above =
        pairs.last().into_iter().flat_map(|(from, to)| from.ancestors().zip(to.ancestors()));
    let mut folders =
        pairs.iter().copied().chain(above).filter(|(from, _)| from.parent().is_some());
    folders.find_map(|(from, to)| Some(to.join(file.strip_prefix(from).ok()?)))
}

impl Surroundings {
    fn of(own: &Unit, other: &Unit) -> Self {
        let mut known = BTreeMap::new();
        let [new, old] = [own, other].map(|unit| {
            let each = unit
                .dependencies
                .iter()
                .map(|(name, call)| (name.clone(), fingerprint(call, &mut known)));
            BTreeMap::from_iter(each)
        });
        let manifest = PathBuf::from(&own.package.manifest_path);
        let text = std::fs::read_to_string(&manifest).unwrap_or_default().replace('-', "_");
        let line = |name: &str| 1 + text.lines().position(|line| line.contains(name)).unwrap_or(0);
        let changed = new.into_iter().filter(|(name, now)| old.get(name) != Some(now));
        Self {
            files: own.invocation.inputs.iter().map(|input| real(input)).collect(),
            has_other_settings: !own.invocation.settings().eq(other.invocation.settings()),
            has_other_variables: variables(&own.invocation) != variables(&other.invocation),
            dependencies: changed.map(|(name, _)| (name.clone(), line(&name))).collect(),
            manifest,
        }
    }

    /// A trait of a dependency serves code that never names it, so a name counts for its whole file.
    fn cause(&self, item: &SourceItem, beside: &[SourceItem]) -> Option<Place> {
        let names =
            |item: &SourceItem| Vec::from_iter(item.mentions.iter().map(|it| it.name.clone()));
        let reads_a_variable = || names(item).iter().any(|name| name.ends_with("env!"));
        let mut mentioned =
            beside.iter().filter(|_| !self.dependencies.is_empty()).flat_map(|it| &it.mentions);
        let line = match self.has_other_settings || (self.has_other_variables && reads_a_variable())
        {
            true => 1,
            false => mentioned.find_map(|it| self.dependencies.get(&it.name).copied())?,
        };
        Some(Place { file: self.manifest.clone(), line })
    }
}

/// The values that a crate compiles in, but for the paths, which always differ.
fn variables(call: &Invocation) -> BTreeMap<&str, Option<&str>> {
    let names = call.read_variables.iter().filter(|name| call.path_in(name).is_none());
    names.map(|name| (name.as_str(), call.variable(name))).collect()
}

/// A hash of all that a library is made from, which does not depend on where it is built.
fn fingerprint(call: &Invocation, known: &mut BTreeMap<Vec<PathBuf>, u64>) -> u64 {
    if let Some(&hash) = known.get(&call.outputs) {
        return hash;
    }
    // A published crate is known by its folder, which has its version or its commit in it.
    let source = match call.is_local() {
        true => {
            let texts =
                call.inputs.iter().map(|input| std::fs::read(input).ok().map(util::stable_hash));
            format!("{:?}{:?}", BTreeSet::from_iter(texts), variables(call))
        }
        false => format!(
            "{:?}{:?}",
            call.variable("CARGO_PKG_VERSION"),
            call.variable("CARGO_MANIFEST_DIR").and_then(|it| Path::new(it).file_name())
        ),
    };
    let makers = call.dependencies().filter_map(|(_, file)| call.any_maker_of(file.as_ref()));
    let dependencies = BTreeSet::from_iter(makers.map(|maker| fingerprint(&maker, known)));
    let hash =
        util::stable_hash(format!("{source}{:?}{dependencies:?}", Vec::from_iter(call.settings())));
    known.insert(call.outputs.clone(), hash);
    hash
}
