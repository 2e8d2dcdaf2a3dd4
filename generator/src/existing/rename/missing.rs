//! The names in a generated file that rustc no longer finds, and the edits that replace one.

use std::ops::Range;

use heck::ToSnakeCase;

use crate::analysis::{Outline, Token, extent, tokens};
use crate::existing::edit::{self, Edit};
use crate::existing::generated::{Authorship, Fingerprint, Fingerprints};
use crate::project::Diagnostic;
use crate::util::line_ending;

/// rustc's codes for a path that leads nowhere, or to something private.
const UNKNOWN_PATH: [&str; 7] = ["E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0603"];
const UNKNOWN_MEMBER: [&str; 2] = ["E0576", "E0599"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    /// A function, a type or a trait, by its whole path.
    Item(String),
    /// A method or a variant. rustc's message names its type.
    Member { name: String, message: String },
}

pub fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The names that an error at `place` says are missing. `root` is the first name in the crate's
/// paths.
pub fn missing(text: &str, error: &Diagnostic, place: &Range<usize>, root: &str) -> Vec<Missing> {
    if UNKNOWN_MEMBER.contains(&error.code.as_str()) {
        let name = text.get(place.clone()).unwrap_or_default().into();
        return vec![Missing::Member { name, message: error.message.clone() }];
    } else if !UNKNOWN_PATH.contains(&error.code.as_str()) {
        return Vec::new();
    }
    let outline = Outline::of(text).unwrap_or_default();
    let places = std::slice::from_ref(place);
    let leaves = outline.imports.iter().flat_map(|import| edit::touched_leaves(import, places));
    let inline = paths(text, &outline).into_iter().filter(|(at, _)| edit::touches(places, at));
    let paths = leaves.map(|leaf| leaf.source().to_owned()).chain(inline.map(|(_, path)| path));
    let is_own = |path: &String| {
        let first = path.trim_start_matches("::").split_once("::").map(|(first, _)| first);
        first.is_some_and(|first| first == root || first == "super") && !path.ends_with('*')
    };
    paths.filter(is_own).map(Missing::Item).collect()
}

/// Each path outside the imports, as far as its first type. A method's or a field's name is none.
fn paths(text: &str, outline: &Outline) -> Vec<(Range<usize>, String)> {
    let is_name = |token: &Token| syn::parse_str::<syn::PathSegment>(&token.meaning).is_ok();
    let mut all = tokens(text).unwrap_or_default();
    all.retain(|token| outline.imports.iter().all(|one| !one.extent.contains(&token.extent.start)));
    let mut paths = Vec::new();
    for (at, first) in all.iter().enumerate().filter(|(_, token)| is_name(token)) {
        let before = text[..first.extent.start].trim_end();
        let mut last = at;
        let is_continued = before.strip_suffix("::").is_some_and(|start| {
            start.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '>')
        });
        let is_member = at > 0 && all[at - 1].meaning == "." && !before.ends_with("..");
        while !all[last].meaning.starts_with(char::is_uppercase)
            && text[all[last].extent.end..].starts_with("::")
            && all.get(last + 3).is_some_and(is_name)
        {
            last += 3;
        }
        let extent = first.extent.start..all[last].extent.end;
        if !is_continued && !is_member && !text[extent.end..].starts_with(": ") {
            paths.push((extent.clone(), text[extent].to_owned()));
        }
    }
    paths
}

/// The text with one item's path in the place of another's.
pub fn with_item(text: &str, old: &str, new: &str) -> String {
    let authorship = Authorship::of(text);
    let outline = Outline::of(text).unwrap_or_default();
    let mut edits = Vec::new();
    let mut added = Fingerprints::new();
    let mut is_in_scope = false;
    for import in &outline.imports {
        let Some(leaf) = import.leaves.iter().find(|leaf| leaf.source() == old) else { continue };
        let alias = &leaf.path[old.len()..];
        is_in_scope |= alias.is_empty();
        let path = format!("{new}{alias}");
        added.extend(authorship.wrote_import(import, leaf).then(|| Fingerprint::of(&path)));
        if old.strip_suffix(last_name(old)) == new.strip_suffix(last_name(new)) {
            edits.push((leaf.extent.clone(), format!("{}{alias}", last_name(new))));
        } else if import.leaves.len() == 1 {
            edits.push((import.tree.clone(), path));
        } else {
            let end = import.extent.end;
            edits.extend(edit::remove_leaves(text, import, &[leaf]));
            edits.push((end..end, format!("{}use {path};", line_ending(text))));
        }
    }
    for (extent, path) in paths(text, &outline) {
        if path == old {
            edits.push((extent, new.into()));
        } else if is_in_scope && path == last_name(old) {
            edits.push((extent, last_name(new).into()));
        }
    }
    if edits.is_empty() { text.into() } else { edit::revise(text, edits, added) }
}

/// Gives the tests that sbst named after a function its new name.
pub fn test_names(text: &str, old: &str, new: &str) -> Vec<Edit> {
    let authorship = Authorship::of(text);
    let outline = Outline::of(text).unwrap_or_default();
    let [old, new] = [old, new].map(|name| format!("{}_", name.to_snake_case()));
    let named = outline.tests.iter().filter(|test| authorship.wrote_name(test));
    let renamed = named.filter_map(|test| {
        let name = format!("{new}{}", test.name.strip_prefix(&old)?);
        (!outline.namespace.items.contains(&name)).then(|| (extent(&test.function.sig.ident), name))
    });
    renamed.collect()
}
