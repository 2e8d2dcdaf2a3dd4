//! Finds the functions that a name means, and those that a run is for.

use anyhow::Result;
use wildmatch::WildMatch;

use crate::analysis::{Annotation, Catalogue, Sources};
use crate::config::{Config, Keys, Text};
use crate::error::Exit;
use crate::model::{Function, FunctionIndex, Owner};
use crate::util;

const MOST_SUGGESTIONS: usize = 5;

#[derive(Clone)]
pub struct Selection {
    /// Every function.
    pub all: bool,
    /// Names, paths and globs. With none, and without `all`, the marked functions are meant.
    pub targets: Vec<String>,
}

/// A crate whose functions may be selected.
pub struct Candidate<'a> {
    pub name: String,
    /// The names of all the crates that its package depends on.
    pub dependencies: Vec<String>,
    pub catalogue: &'a Catalogue,
    pub sources: &'a Sources,
    pub config: &'a Config,
}

/// How a function came to be selected.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    All,
    /// An annotation or a glob selects the function. It is called even if it is private.
    Marked,
    /// The command line names the function, which overrides an exclusion.
    Named,
}

impl Candidate<'_> {
    pub(super) fn annotation(&self, function: &Function) -> Option<&Annotation> {
        self.sources.function(&function.place, &function.name)?.annotation.as_ref()
    }

    /// The paths that a user might call a function by. The first is the one that sbst uses.
    fn paths_of(&self, function: &Function) -> Vec<String> {
        let public = match &function.owner {
            Owner::Free(item) => item.public_path.clone(),
            Owner::Inherent(ty) | Owner::TraitImpl { on: ty, .. } => {
                let own = self.catalogue.definition(ty);
                own.and_then(|own| Some(own.item.public_path.as_ref()?.join(&function.name)))
            }
            Owner::Trait(item) => item.public_path.as_ref().map(|path| path.join(&function.name)),
        };
        let paths =
            [self.catalogue.name_of(function)].into_iter().chain(public.map(|p| p.to_string()));
        let spellings = |path: String| match path.strip_prefix("::") {
            Some(of_dependency) => vec![of_dependency.to_owned(); 2],
            None => vec![path.clone(), format!("{}::{path}", self.name), format!("crate::{path}")],
        };
        paths.flat_map(spellings).collect()
    }
}

/// The paths of some functions, each with the number of its crate.
#[derive(Default)]
pub(super) struct Names(pub Vec<(usize, Vec<String>)>);

/// Why a name means no function.
pub(super) struct Mismatch {
    pub message: String,
    pub help: String,
}

impl Names {
    pub fn of(one: &Candidate) -> Self {
        Self(one.catalogue.functions.iter().map(|function| (0, one.paths_of(function))).collect())
    }

    pub fn with_dependencies(one: &Candidate) -> Self {
        Self(one.catalogue.usable_functions().map(|function| (0, one.paths_of(function))).collect())
    }

    pub fn exactly(&self, glob: &WildMatch) -> Vec<FunctionIndex> {
        let matches = |at: &usize| self.0[*at].1.iter().any(|path| glob.matches(path));
        (0..self.0.len()).filter(matches).map(FunctionIndex).collect()
    }

    /// A whole path wins over the same name at the end of a longer one.
    pub fn find(&self, target: &str) -> Vec<FunctionIndex> {
        let pattern = target.replace("r#", "");
        let mut found = self.exactly(&WildMatch::new(&pattern));
        if is_glob(&pattern) || found.is_empty() {
            found.extend(self.exactly(&WildMatch::new(&format!("*::{pattern}"))));
        }
        found.sort();
        found.dedup();
        found
    }

    /// The functions that a target means. Only a glob may mean functions of different names.
    pub fn matching(&self, target: &str) -> Result<Vec<FunctionIndex>, Mismatch> {
        let found = self.find(target);
        let each = || found.iter().map(|at| &self.0[at.0]);
        // Across crates, only the crate's name tells two functions apart.
        let is_one_crate = each().all(|(unit, _)| *unit == self.0[found[0].0].0);
        let mut names: Vec<&str> =
            each().map(|(_, paths)| paths[usize::from(!is_one_crate)].as_str()).collect();
        names.dedup();
        match names.len() {
            0 => Err(self.unknown(target)),
            2.. if !is_glob(target) => Err(Mismatch {
                message: format!("`{target}` is ambiguous"),
                help: format!("give one of these, or a glob for them all: {}", names.join(", ")),
            }),
            _ => Ok(found),
        }
    }

    /// The functions that a name in `sbst.toml` means. A name that means nothing may be behind a
    /// feature that is off, or in another crate that the file serves.
    pub fn configured(&self, name: &Text, config: &Config) -> Result<Vec<FunctionIndex>> {
        match self.matching(name.get_ref()) {
            Err(Mismatch { message, help }) if self.find(name.get_ref()).is_empty() => {
                if !config.is_shared {
                    config.warn(name.span(), &message, &help);
                }
                Ok(Vec::new())
            }
            found => found.map_err(|error| config.mistake(name.span(), error.message, error.help)),
        }
    }

    pub fn unknown(&self, target: &str) -> Mismatch {
        let mut names =
            util::nearest_first(target, self.0.iter().map(|(_, paths)| paths[0].as_str()));
        names.truncate(MOST_SUGGESTIONS);
        let help = match names.is_empty() {
            true => "there are no functions in this build; are some behind a feature?".into(),
            false => {
                format!("the nearest names are: {}. `sbst list` shows them all", names.join(", "))
            }
        };
        Mismatch { message: format!("no function matches `{target}`"), help }
    }
}

/// For each crate, the selected functions.
pub type Selections = Vec<Vec<(FunctionIndex, Reason)>>;

pub fn select(selection: &Selection, crates: &[Candidate]) -> Result<Selections> {
    let mut names = Names::default();
    let mut reasons = Vec::new();
    let by_marks = selection.all || selection.targets.is_empty();
    for (unit, one) in crates.iter().enumerate() {
        let own = Names::of(one);
        let mut marked = Vec::new();
        let Keys { targets, properties, .. } = &one.config.keys;
        for target in targets.iter().chain(properties).filter(|_| by_marks) {
            marked.extend(own.configured(target, one.config)?);
        }
        for (at, function) in one.catalogue.functions.iter().enumerate() {
            let is_marked =
                one.annotation(function).is_some() || marked.contains(&FunctionIndex(at));
            let reason = if by_marks && is_marked {
                Some(Reason::Marked)
            } else {
                selection.all.then_some(Reason::All)
            };
            reasons.push((unit, FunctionIndex(at), reason));
        }
        names.0.extend(own.0.into_iter().map(|(_, paths)| (unit, paths)));
    }
    for target in &selection.targets {
        let reason = Some(if is_glob(target) { Reason::Marked } else { Reason::Named });
        for at in names.matching(target).map_err(|e| Exit::Usage.because(e.message, e.help))? {
            reasons[at.0].2 = reasons[at.0].2.max(reason);
        }
    }
    if !selection.all && reasons.iter().all(|(.., reason)| reason.is_none()) {
        return Err(no_targets());
    }
    let mut selected = vec![Vec::new(); crates.len()];
    for (unit, index, reason) in reasons {
        selected[unit].extend(reason.map(|reason| (index, reason)));
    }
    Ok(selected)
}

pub fn no_targets() -> anyhow::Error {
    let help = "give --all or --target NAME, mark a function with `#[sbst::instrument]`, or list `targets` in sbst.toml";
    Exit::Usage.because("no function is annotated, and no target was given", help)
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}
