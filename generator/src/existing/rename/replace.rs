//! Puts new names in the place of missing ones in a generated file.

use std::collections::BTreeMap;
use std::ops::Range;

use super::missing::{BrokenFile, Missing, last_name};
use crate::analysis::{Import, Leaf};
use crate::codegen::use_lines;
use crate::existing::edit;
use crate::existing::generated::{Contents, Fingerprint, Listings, module_of};
use crate::util::{Edit, line_ending};

/// A missing name, the places where rustc missed it in one file, and its successor.
pub struct Replacement<'a> {
    pub missing: &'a Missing,
    pub places: &'a [Range<usize>],
    pub new: &'a str,
}

/// The text of a file with these replacements.
pub fn replaced(file: &BrokenFile, replacements: &[Replacement]) -> String {
    let contents = &file.contents;
    let mut edits = Vec::new();
    let mut items = BTreeMap::new();
    for &Replacement { missing, places, new } in replacements {
        match missing {
            Missing::Item(old) => drop(items.insert(old.as_str(), new)),
            Missing::Member { .. } => {
                edits.extend(places.iter().map(|at| (at.clone(), new.into())))
            }
        }
    }
    let mut added = Listings::new();
    let mut spellings = items.clone();
    for import in &contents.outline.imports {
        let is_bare = contents.is_bare(import);
        let mut moves = Vec::new();
        for leaf in &import.leaves {
            let Some(new) = items.get(leaf.source()) else { continue };
            let alias = &leaf.path[leaf.source().len()..];
            if alias.is_empty() {
                spellings.insert(last_name(leaf.source()), last_name(new));
            }
            let path = format!("{new}{alias}");
            let is_own = is_bare && contents.lists_import(leaf);
            added.entry(0).or_default().extend(is_own.then(|| Fingerprint::of(&path)));
            moves.push((leaf, path));
        }
        edits.extend(import_edits(contents, import, moves));
    }
    for (extent, path) in &file.paths {
        edits.extend(spellings.get(path.as_str()).map(|&new| (extent.clone(), new.into())));
    }
    edit::revise(contents, edits, added)
}

/// Gives some names of a `use` their new paths.
fn import_edits(contents: &Contents, import: &Import, moves: Vec<(&Leaf, String)>) -> Vec<Edit> {
    let text = &contents.text;
    let renamed = |(leaf, path): &(&Leaf, String)| (leaf.extent.clone(), last_name(path).into());
    let (staying, leaving): (Vec<_>, Vec<_>) =
        moves.into_iter().partition(|(leaf, path)| module_of(&leaf.path) == module_of(path));
    let mut edits: Vec<_> = staying.iter().map(renamed).collect();
    let Some((first, path)) = leaving.first() else { return edits };
    let moves_alike = |(leaf, new): &(&Leaf, String)| {
        module_of(&leaf.path) == module_of(&first.path) && module_of(new) == module_of(path)
    };
    let before_first = &text[import.tree.start..first.extent.start];
    if leaving.len() == import.leaves.len()
        && leaving.iter().all(moves_alike)
        && before_first.starts_with(module_of(&first.path))
    {
        let module = import.tree.start..import.tree.start + module_of(&first.path).len();
        edits.push((module, module_of(path).into()));
        edits.extend(leaving.iter().map(renamed));
        return edits;
    }
    let lines = use_lines(leaving.iter().map(|(_, path)| path.as_str()));
    let lines = lines.trim_end().replace('\n', line_ending(text));
    if leaving.len() == import.leaves.len() {
        return vec![(import.extent.clone(), lines)];
    }
    let leaves: Vec<_> = leaving.iter().map(|(leaf, _)| *leaf).collect();
    edits.extend(edit::remove_leaves(text, import, &leaves));
    edits.push((import.extent.end..import.extent.end, format!("{}{lines}", line_ending(text))));
    edits
}

#[test]
fn names_that_share_an_import_go_to_their_own_modules() {
    let check = |text: &str, renames: &[(&str, &str)]| {
        let missing: Vec<_> = renames.iter().map(|&(old, _)| Missing::Item(old.into())).collect();
        let pairs = missing.iter().zip(renames);
        let all = pairs.map(|(missing, (_, new))| Replacement { missing, places: &[], new });
        replaced(&BrokenFile::of(Contents::of(text)), &all.collect::<Vec<_>>())
    };
    let text = "use c::m::{a, b};\nfn t() { a(b(), c::m::a()); }\n";
    assert_eq!(
        check(text, &[("c::m::a", "c::n::x"), ("c::m::b", "c::n::b")]),
        "use c::n::{x, b};\nfn t() { x(b(), c::n::x()); }\n"
    );
    assert_eq!(
        check(text, &[("c::m::a", "c::n::a"), ("c::m::b", "c::m::y")]),
        "use c::m::{ y};\nuse c::n::a;\nfn t() { a(y(), c::n::a()); }\n"
    );
}
