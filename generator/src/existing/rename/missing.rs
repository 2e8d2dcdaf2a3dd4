//! The names in a generated file that rustc no longer finds, and the sections that use them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::analysis::{Token, tokens};
use crate::existing::edit;
use crate::existing::generated::Contents;
use crate::project::Diagnostic;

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

impl Missing {
    pub fn name(&self) -> &str {
        let (Self::Item(name) | Self::Member { name, .. }) = self;
        name
    }
}

pub fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// A generated file that does not compile.
pub struct BrokenFile {
    pub contents: Contents,
    /// Each path outside the imports, in order.
    pub paths: Vec<(Range<usize>, String)>,
    /// For the last name of each of those, the indices of the sections that have it.
    mentions: BTreeMap<String, BTreeSet<usize>>,
}

impl BrokenFile {
    pub fn of(contents: Contents) -> Self {
        let paths = paths(&contents);
        let mut mentions = BTreeMap::<_, BTreeSet<_>>::new();
        for (at, path) in &paths {
            mentions.entry(last_name(path).into()).or_default().insert(contents.position(at.start));
        }
        Self { contents, paths, mentions }
    }

    /// The names that an error at `place` says are missing. `root` is the first name in the crate's
    /// paths.
    pub fn missing(&self, error: &Diagnostic, place: &Range<usize>, root: &str) -> Vec<Missing> {
        if UNKNOWN_MEMBER.contains(&error.code.as_str()) {
            let name = self.contents.text.get(place.clone()).unwrap_or_default().into();
            return vec![Missing::Member { name, message: error.message.clone() }];
        } else if !UNKNOWN_PATH.contains(&error.code.as_str()) {
            return Vec::new();
        }
        let places = std::slice::from_ref(place);
        let imports = self.contents.outline.imports.iter();
        let imports = imports.filter(|import| edit::touches(places, &import.extent));
        let leaves = imports.flat_map(|import| edit::touched_leaves(import, places));
        let later = &self.paths[self.paths.partition_point(|(at, _)| at.end <= place.start)..];
        let inline = later.iter().take_while(|(at, _)| at.start < place.end);
        let paths = leaves.map(|leaf| leaf.source()).chain(inline.map(|(_, path)| path.as_str()));
        let is_own = |path: &&str| {
            let first = path.trim_start_matches("::").split_once("::").map(|(first, _)| first);
            first.is_some_and(|first| first == root || first == "super") && !path.ends_with('*')
        };
        paths.filter(is_own).map(|path| Missing::Item(path.into())).collect()
    }

    /// The indices of the sections that need a name which rustc missed at these places.
    pub fn users(&self, missing: &Missing, places: &[Range<usize>]) -> BTreeSet<usize> {
        let Contents { sections, .. } = &self.contents;
        match missing {
            Missing::Member { .. } => {
                places.iter().map(|place| self.contents.position(place.start)).collect()
            }
            // A trait is imported for its methods, and no test has to name it.
            Missing::Item(path) => {
                self.mentions.get(last_name(path)).cloned().unwrap_or_else(|| {
                    (0..sections.len()).filter(|&at| sections[at].function.is_some()).collect()
                })
            }
        }
    }
}

/// Each path outside the imports, as far as its first type. A method's or a field's name is none.
fn paths(Contents { text, outline, .. }: &Contents) -> Vec<(Range<usize>, String)> {
    let is_name = |token: &Token| {
        token.meaning.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && syn::parse_str::<syn::PathSegment>(&token.meaning).is_ok()
    };
    let is_imported = |offset: usize| {
        let at = outline.imports.partition_point(|import| import.extent.end <= offset);
        outline.imports.get(at).is_some_and(|import| import.extent.contains(&offset))
    };
    let mut all = tokens(text).unwrap_or_default();
    all.retain(|token| !is_imported(token.extent.start));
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
