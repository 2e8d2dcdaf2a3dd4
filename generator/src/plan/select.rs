//! Finds the functions that the command line means.

use anyhow::Result;
use wildmatch::WildMatch;

use super::{FunctionIndex, Planner};
use crate::catalogue::{Function, Owner};
use crate::error::Exit;

const MOST_SUGGESTIONS: usize = 5;

pub struct Selection {
    /// Every function.
    pub all: bool,
    /// Names, paths and globs. With none, and without `all`, the annotated functions are meant.
    pub targets: Vec<String>,
}

/// One function, and the paths that a user might call it by. The first is the one that sbst uses.
struct Known {
    unit: usize,
    index: FunctionIndex,
    paths: Vec<String>,
    is_annotated: bool,
}

/// For each crate, the selected functions, and whether each was singled out by name or annotation.
pub fn select(
    selection: &Selection,
    crates: &[(String, Planner)],
) -> Result<Vec<Vec<(FunctionIndex, bool)>>> {
    let mut known = Vec::new();
    for (unit, (crate_name, planner)) in crates.iter().enumerate() {
        for (at, function) in planner.catalogue.functions.iter().enumerate() {
            let paths = paths_of(function, crate_name, planner);
            let is_annotated = planner.annotation(function).is_some();
            known.push(Known { unit, index: FunctionIndex(at), paths, is_annotated });
        }
    }
    let by_annotation = selection.all || selection.targets.is_empty();
    let mut singled_out: Vec<bool> =
        known.iter().map(|k| by_annotation && k.is_annotated).collect();
    for target in &selection.targets {
        matching(target, &known)?.into_iter().for_each(|at| singled_out[at] = true);
    }
    if !selection.all && !singled_out.contains(&true) {
        let help = "give --all or --target NAME, or mark a function with `#[sbst::instrument]`";
        return Err(Exit::Usage.because("no function is annotated, and no target was given", help));
    }
    let mut selected = vec![Vec::new(); crates.len()];
    for (function, singled_out) in known.iter().zip(singled_out) {
        if selection.all || singled_out {
            selected[function.unit].push((function.index, singled_out));
        }
    }
    Ok(selected)
}

fn paths_of(function: &Function, crate_name: &str, planner: &Planner) -> Vec<String> {
    let public = match &function.owner {
        Owner::Free(item) => item.public_path.clone(),
        Owner::Inherent(ty) | Owner::TraitImpl { on: ty, .. } => {
            let own = planner.catalogue.definition(ty);
            own.and_then(|own| Some(own.item.public_path.as_ref()?.join(&function.name)))
        }
        Owner::Trait(item) => item.public_path.as_ref().map(|path| path.join(&function.name)),
    };
    let paths = [planner.catalogue.name_of(function)]
        .into_iter()
        .chain(public.map(|path| path.to_string()));
    paths
        .flat_map(|path| [path.clone(), format!("{crate_name}::{path}"), format!("crate::{path}")])
        .collect()
}

fn matching(target: &str, known: &[Known]) -> Result<Vec<usize>> {
    let pattern = target.replace("r#", "");
    let find = |pattern: &str| -> Vec<usize> {
        let glob = WildMatch::new(pattern);
        (0..known.len())
            .filter(|&at| known[at].paths.iter().any(|path| glob.matches(path)))
            .collect()
    };
    let is_glob = pattern.contains(['*', '?']);
    // A whole path wins over the same name at the end of a longer one.
    let mut found = find(&pattern);
    if is_glob || found.is_empty() {
        found.extend(find(&format!("*::{pattern}")));
    }
    // Across crates, only the crate's name tells two functions apart.
    let is_one_crate = found.iter().all(|&at| known[at].unit == known[found[0]].unit);
    let mut names: Vec<&str> =
        found.iter().map(|&at| known[at].paths[usize::from(!is_one_crate)].as_str()).collect();
    names.dedup();
    match names.len() {
        0 => Err(unknown(target, &pattern, known)),
        2.. if !is_glob => Err(Exit::Usage.because(
            format!("`{target}` is ambiguous"),
            format!("give one of these, or a glob for them all: {}", names.join(", ")),
        )),
        _ => Ok(found),
    }
}

fn unknown(target: &str, pattern: &str, known: &[Known]) -> anyhow::Error {
    let likeness = |path: &str| {
        let last = path.rsplit("::").next().unwrap_or(path);
        strsim::jaro_winkler(pattern, path).max(strsim::jaro_winkler(pattern, last))
    };
    let mut names: Vec<&str> = known.iter().map(|function| function.paths[0].as_str()).collect();
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    names.dedup();
    names.truncate(MOST_SUGGESTIONS);
    let help = match names.is_empty() {
        true => "there are no functions in this build; are some behind a feature?".into(),
        false => format!("the nearest names are: {}. `sbst list` shows them all", names.join(", ")),
    };
    Exit::Usage.because(format!("no function matches `{target}`"), help)
}
