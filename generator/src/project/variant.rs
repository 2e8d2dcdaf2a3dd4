//! Compiles a crate otherwise than the user does: without its secrets, or as it will be elsewhere.
//!
//! Only the libraries that a variant changes are compiled again, with those that link them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::diagnostics::{self, Diagnostic};
use super::invocation::{Invocation, Substitutes};
use super::mirror::Mirror;
use super::overlay::Overlay;
use super::unit::Unit;
use crate::util;

/// The flags with which a backtrace has files and lines.
pub const LINE_TABLES: [&str; 2] = ["-Cdebuginfo=line-tables-only", "-Cstrip=none"];
/// The variables in which cargo tells a crate its version.
const VERSION: &str = "CARGO_PKG_VERSION";
const VERSION_PARTS: [&str; 3] = ["_MAJOR", "_MINOR", "_PATCH"];

#[derive(Default)]
pub struct BuildVariant {
    changes: Changes,
    /// For each library that has been looked at, its new build if it needs one.
    rebuilt: Mutex<BTreeMap<PathBuf, Option<PathBuf>>>,
    /// Keeps two threads from building one library.
    turn: Mutex<()>,
}

/// The crate as it is built elsewhere, with `--release` and with `--no-default-features`. Most crates
/// are the same there, and have no such variant.
#[derive(Default)]
pub struct Variants {
    pub elsewhere: Option<BuildVariant>,
    pub release: Option<BuildVariant>,
    pub bare: Option<BuildVariant>,
}

#[derive(Clone, Default)]
pub struct Changes {
    pub substitutes: Substitutes,
    /// Whether each local package has a later version.
    pub is_later: bool,
    /// Whether debug assertions and overflow checks are off.
    pub is_release: bool,
    /// Whether the crate has the line tables that a backtrace needs.
    pub has_lines: bool,
    /// The features of the crate that are off. Those of its dependencies stay on.
    pub without: BTreeSet<String>,
    /// The new text of each source file that is edited.
    pub edited: BTreeMap<PathBuf, String>,
    /// The runtime's library, if the edited files call it.
    pub runtime: Option<PathBuf>,
}

impl Changes {
    /// Gives a call the edited files that it reads, and the runtime. Returns whether it reads any.
    fn edit(&self, call: &mut Invocation) -> bool {
        let edited =
            call.files().filter_map(|it| Some((self.edited.get(&it)?.clone().into_bytes(), it)));
        let edited = Vec::from_iter(edited.map(|(text, path)| (path, text)));
        let reads_any = !edited.is_empty();
        call.substitutes.files.extend(edited);
        if let Some(library) = &self.runtime {
            call.link("sbst_probes", library);
            call.flags.add("-L", format!("dependency={}", library.with_file_name("").display()));
        }
        reads_any
    }

    /// What rustc says of a crate with the edited files, under the crate's own lints or under none.
    /// It says nothing of a crate that has no such file, unless there are none at all.
    pub fn check(&self, unit: &Unit, has_lints: bool) -> Result<Vec<Diagnostic>> {
        let mut call = unit.invocation.clone();
        if !self.edit(&mut call) && !self.edited.is_empty() {
            return Ok(Vec::new());
        }
        let folder = unit.folder.join("check");
        let mut rustc = Mirror::new(folder.join("mirror"), &call)?.rustc(&call);
        let crate_type = if unit.target.is_bin() { "bin" } else { call.plain_crate_type() };
        rustc.args(["--crate-name", call.crate_name(), "--crate-type", crate_type]);
        rustc.args(["--emit=metadata", "--json=diagnostic-short", "--out-dir"]).arg(folder);
        rustc.args((!has_lints).then_some("--cap-lints=allow"));
        diagnostics::compile(rustc, &call)
    }
}

/// The crate does not compile with a variant's changes.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(String);

impl BuildVariant {
    /// Builds a variant, unless the changes make no difference to the crate.
    fn new(changes: Changes, unit: &Unit) -> Result<Option<Self>> {
        let variant = Self::unbuilt(changes, unit)?;
        Ok(variant.rebuild(unit, &unit.invocation)?.map(|_| variant))
    }

    /// A variant whose libraries are compiled only once it is applied to something that links them.
    pub fn unbuilt(changes: Changes, unit: &Unit) -> Result<Self> {
        let variant = Self { changes, ..Self::default() };
        util::fresh_folder(&variant.folder(unit))?;
        for (file, contents) in &variant.changes.substitutes.files {
            variant.overlay(unit).replace(file, contents)?;
        }
        Ok(variant)
    }

    pub fn substitutes(&self) -> &Substitutes {
        &self.changes.substitutes
    }

    /// The crate as `cargo test --release` has it, if that differs and compiles.
    pub fn release(unit: &Unit) -> Result<Option<Self>> {
        let substitutes = Substitutes { name: "-release", ..Substitutes::default() };
        let changes = Changes { substitutes, is_release: true, ..Changes::default() };
        Ok(Self::first_of(unit.invocation.has_debug_assertions().then_some(changes), unit)?
            .unwrap_or_default())
    }

    /// The crate with none of its default features, if that differs and compiles.
    pub fn bare(unit: &Unit) -> Result<Option<Self>> {
        let features = BTreeSet::from_iter(unit.default_features().into_iter().map(|it| it.0));
        let is_mentioned = |file: &PathBuf| {
            let text = std::fs::read_to_string(file).unwrap_or_default();
            features.iter().any(|feature| text.contains(&format!("\"{feature}\"")))
        };
        match unit.invocation.inputs.iter().any(is_mentioned) {
            true => Self::without(unit, features, "-bare"),
            false => Ok(None),
        }
    }

    /// The crate without some features, if it compiles so. The `name` is that of the variant's folder.
    pub fn without(
        unit: &Unit,
        without: BTreeSet<String>,
        name: &'static str,
    ) -> Result<Option<Self>> {
        let substitutes = Substitutes { name, ..Substitutes::default() };
        let changes = Changes { substitutes, without, ..Changes::default() };
        Ok(Self::first_of([changes], unit)?.unwrap_or_default())
    }

    /// The crate with line tables, if it compiles so.
    pub fn with_lines(unit: &Unit) -> Result<Option<Self>> {
        let substitutes = Substitutes { name: "-lines", ..Substitutes::default() };
        let changes = Changes { substitutes, has_lines: true, ..Changes::default() };
        Ok(Self::first_of([changes], unit)?.unwrap_or_default())
    }

    /// A call of rustc with the variant's changes, and with the libraries that have them.
    pub fn apply(&self, unit: &Unit, invocation: &Invocation) -> Result<Invocation> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(self.changed(unit, invocation)?.0)
    }

    /// Applies a variant if there is one.
    pub fn apply_any(variant: Option<&Self>, unit: &Unit, call: &Invocation) -> Result<Invocation> {
        variant.map_or_else(|| Ok(call.clone()), |variant| variant.apply(unit, call))
    }

    fn folder(&self, unit: &Unit) -> PathBuf {
        unit.folder.join(format!("variant{}", self.changes.substitutes.name))
    }

    fn overlay(&self, unit: &Unit) -> Overlay {
        Overlay { folder: self.folder(unit).join("overlay") }
    }

    /// A call with the variant's changes, and whether they make any difference to it.
    fn changed(&self, unit: &Unit, invocation: &Invocation) -> Result<(Invocation, bool)> {
        let Changes { substitutes, is_later, is_release, has_lines, without, .. } = &self.changes;
        let mut changed = invocation.clone();
        changed.substitutes = substitutes.clone();
        if *is_later && invocation.is_local() {
            changed.substitutes.variables.extend(later_version(invocation));
        }
        let is_replaced = |file: &PathBuf| substitutes.files.contains_key(&util::normalise(file));
        let is_read = |name: &String| invocation.read_variables.contains(name);
        // A procedural macro of a local crate may read a variable that rustc does not list.
        let mut differs = changed.substitutes.variables.keys().any(is_read)
            || (invocation.is_local() && !substitutes.variables.is_empty());
        let reads_a_substitute = invocation.inputs.iter().any(is_replaced);
        for name in invocation.read_variables.iter().filter(|_| reads_a_substitute) {
            if let Some(path) = invocation.path_in(name) {
                let path = self.overlay(unit).enter(path)?.to_string_lossy().into();
                changed.substitutes.variables.insert(name.clone(), Some(path));
            }
        }
        differs |= reads_a_substitute | self.changes.edit(&mut changed);
        if *is_release {
            changed.flags.add("-C", "debug-assertions=off".into());
            changed.flags.add("-C", "overflow-checks=off".into());
            differs |= invocation.is_local() && invocation.inputs.iter().any(has_debug_code);
        }
        differs |= *has_lines && invocation.outputs == unit.invocation.outputs;
        let package = |it: &Invocation| it.variable("CARGO_MANIFEST_DIR").map(String::from);
        let mut absent = BTreeSet::new();
        if !without.is_empty() && package(invocation) == package(&unit.invocation) {
            let is_off = |cfg: &str| without.iter().any(|it| cfg == format!("feature=\"{it}\""));
            changed.flags.remove("--cfg", is_off);
            absent = unit.dependencies_only_with(without);
            absent.iter().for_each(|name| changed.unlink(name));
            differs = true;
        }
        for (name, file) in invocation.dependencies().filter(|it| !absent.contains(it.0)) {
            let is_the_unit = unit.rlib() == Some(Path::new(file));
            let maker = if is_the_unit {
                Some(unit.invocation.clone())
            } else {
                invocation.maker_of(file.as_ref())
            };
            if let Some(library) =
                maker.map(|maker| self.rebuild(unit, &maker)).transpose()?.flatten()
            {
                changed.link(name, &library);
                differs = true;
            }
        }
        changed.flags.add("-L", format!("dependency={}", self.folder(unit).display()));
        Ok((changed, differs))
    }

    /// Compiles a crate as a library, unless the changes make no difference to it.
    fn rebuild(&self, unit: &Unit, maker: &Invocation) -> Result<Option<PathBuf>> {
        let rebuilt = || self.rebuilt.lock().unwrap_or_else(PoisonError::into_inner);
        let key = maker.outputs.first().cloned().unwrap_or_default();
        if let Some(known) = rebuilt().get(&key) {
            return Ok(known.clone());
        }
        let (changed, differs) = self.changed(unit, maker)?;
        let name = maker.crate_name();
        let folder = self.folder(unit);
        let hash = util::stable_hash(key.as_os_str().as_encoded_bytes());
        let library = differs.then(|| folder.join(format!("lib{name}-{hash:x}.rlib")));
        if differs {
            let mut rustc = Mirror::new(folder.join("mirror"), &changed)?.rustc(&changed);
            rustc.args([
                "--crate-name",
                name,
                "--crate-type",
                maker.plain_crate_type(),
                "--cap-lints=allow",
            ]);
            rustc.args(LINE_TABLES.iter().filter(|_| self.changes.has_lines));
            let list = folder.join(format!("{name}-{hash:x}.d"));
            rustc.arg("--emit=link,dep-info").arg("--out-dir").arg(&folder);
            rustc.arg(format!("-Cextra-filename=-{hash:x}"));
            let said = diagnostics::compile(rustc, &changed)?;
            if let Some(error) = said.into_iter().find(|said| said.is_error) {
                return Err(Rejected(error.message).into());
            }
            let files = &self.changes.substitutes.files;
            if let Some(real) = changed.inputs_in(&list)?.iter().find(|it| files.contains_key(*it))
            {
                return Err(
                    Rejected(format!("it names {} by its whole path", real.display())).into()
                );
            }
        }
        rebuilt().insert(key, library.clone());
        Ok(library)
    }

    /// The first of some alternatives with which the crate compiles.
    pub fn first_of(
        alternatives: impl IntoIterator<Item = Changes>,
        unit: &Unit,
    ) -> Result<Result<Option<Self>, Rejected>> {
        let mut outcome = Ok(None);
        for changes in alternatives {
            match Self::new(changes, unit) {
                Ok(variant) => return Ok(Ok(variant)),
                Err(error) => outcome = Err(error.downcast::<Rejected>()?),
            }
        }
        Ok(outcome)
    }
}

/// Every part gains a digit, so that not even the length stays.
fn later_version(invocation: &Invocation) -> BTreeMap<String, Option<String>> {
    let parts = VERSION_PARTS.map(|part| {
        let name = format!("{VERSION}{part}");
        let number: u64 = invocation.variable(&name).and_then(|n| n.parse().ok()).unwrap_or(0);
        (name, number.saturating_add(11).to_string())
    });
    let was_final = invocation.variable(&format!("{VERSION}_PRE")).is_none_or(str::is_empty);
    let whole = parts.each_ref().map(|(_, number)| number.as_str()).join(".");
    let (pre, whole) = if was_final { ("rc.1", whole + "-rc.1") } else { ("", whole) };
    let rest = [(VERSION.into(), whole), (format!("{VERSION}_PRE"), pre.into())];
    parts.into_iter().chain(rest).map(|(name, value)| (name, Some(value))).collect()
}

/// Whether a file has `cfg(debug_assertions)`, or an assertion that only a debug build makes.
fn has_debug_code(file: &PathBuf) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| text.contains("debug_assert"))
}
