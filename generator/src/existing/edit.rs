//! Changes to the text of a generated file. They remove only what sbst wrote.

use std::ops::Range;

use super::generated::{Authorship, Fingerprints, authorship, header};
use crate::analysis::{Import, Leaf, Outline};
use crate::model::{Helper, Remedy};
use crate::util::line_ending;

/// Replaces a range of the text.
pub type Edit = (Range<usize>, String);

/// An edit inside an earlier or a wider one is dropped.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut edited = String::new();
    let mut copied = 0;
    for (range, new) in edits {
        if range.start >= copied {
            edited += &text[copied..range.start];
            edited += &new;
            copied = range.end;
        }
    }
    edited + &text[copied..]
}

/// A part of the text, with the edits that are inside it.
pub fn apply_within(text: &str, part: &Range<usize>, edits: &[Edit]) -> String {
    let inside = edits.iter().filter(|(at, _)| part.start <= at.start && at.end <= part.end);
    let moved = inside.map(|(at, new)| (at.start - part.start..at.end - part.start, new.clone()));
    apply(&text[part.clone()], moved.collect())
}

/// Applies edits and updates the fingerprints. A test that was sbst's stays so, and the `added`
/// fingerprints are listed too.
pub fn revise(text: &str, edits: Vec<Edit>, mut added: Fingerprints) -> String {
    let authorship = Authorship::of(text);
    for test in Outline::of(text).unwrap_or_default().tests {
        added.extend(authorship.inherited(&test, &apply_within(text, &test.extent, &edits)));
    }
    let new = apply(text, edits);
    authorship::relisted(&apply(&new, remove_idle_helpers(&new)), added)
}

/// Removes an item, with the space before it.
pub fn remove_item(text: &str, extent: &Range<usize>) -> Edit {
    (text[..extent.start].trim_end().len()..extent.end, String::new())
}

/// Puts an attribute on an item.
pub fn mark(text: &str, extent: &Range<usize>, attribute: &str) -> Edit {
    (extent.clone(), format!("#[{attribute}]{}{}", line_ending(text), &text[extent.clone()]))
}

pub fn comment_out(text: &str, extent: &Range<usize>) -> Edit {
    let lines = text[extent.clone()].lines().map(|line| format!("// {line}").trim_end().to_owned());
    // Code that follows on the last line must not become a part of the comment.
    let is_followed = text[extent.end..].lines().next().is_some_and(|rest| !rest.trim().is_empty());
    let lines: Vec<_> = lines.chain(is_followed.then(String::new)).collect();
    (extent.clone(), lines.join(line_ending(text)))
}

pub fn touches(places: &[Range<usize>], extent: &Range<usize>) -> bool {
    places.iter().any(|place| place.start < extent.end && extent.start < place.end)
}

/// The names of a `use` that `places` touch. If they touch only its start, that is all of them.
pub fn touched_leaves<'i>(import: &'i Import, places: &[Range<usize>]) -> Vec<&'i Leaf> {
    let is_named = import.leaves.iter().any(|leaf| touches(places, &leaf.extent));
    let is_meant =
        |leaf: &&Leaf| touches(places, if is_named { &leaf.extent } else { &import.extent });
    import.leaves.iter().filter(is_meant).collect()
}

pub fn remove_leaves(text: &str, import: &Import, leaves: &[&Leaf]) -> Vec<Edit> {
    let Range { start, end } = import.extent;
    if leaves.len() == import.leaves.len() {
        let line_end = text[end..].find('\n').filter(|&at| text[end..][..at].trim().is_empty());
        return vec![(start..end + line_end.map_or(0, |at| at + 1), String::new())];
    }
    let remove = |Leaf { extent, .. }: &&Leaf| {
        let first = text[..extent.start].rfind(['{', ',']).map_or(extent.start, |at| at + 1);
        let comma = usize::from(text[extent.end..].starts_with(','));
        (first.max(start + 1)..extent.end + comma, String::new())
    };
    leaves.iter().map(remove).collect()
}

/// Comments a `use` out, and imports its other names anew.
pub fn comment_out_leaves(text: &str, import: &Import, leaves: &[&Leaf]) -> Edit {
    let (extent, mut new) = comment_out(text, &import.extent);
    if leaves.len() < import.leaves.len() {
        new += line_ending(text);
        new += &apply_within(text, &extent, &remove_leaves(text, import, leaves));
    }
    (extent, new)
}

/// Removes the types that sbst declared for tests that are gone.
fn remove_idle_helpers(text: &str) -> Vec<Edit> {
    let authorship = Authorship::of(text);
    let outline = Outline::of(text).unwrap_or_default();
    let mut edits = Vec::new();
    for name in Helper::ALL.map(Helper::name) {
        let items = outline
            .other_items
            .iter()
            .filter(|&item| text[item.clone()].contains(name) && authorship.wrote_item(item));
        let removals: Vec<_> = items.map(|item| remove_item(text, item)).collect();
        if !apply(text, removals.clone()).contains(name) {
            edits.extend(removals);
        }
    }
    edits
}

pub fn remove_generated_tests(text: &str) -> Vec<Edit> {
    let authorship = Authorship::of(text);
    let outline = Outline::of(text).unwrap_or_default();
    let tests = outline.tests.iter().filter(|test| authorship.wrote_test(test));
    tests.map(|test| remove_item(text, &test.extent)).collect()
}

/// Whether nothing but the header is left of a file without what sbst wrote.
pub fn is_all_generated(text: &str) -> bool {
    let authorship = Authorship::of(text);
    let outline = Outline::of(text).unwrap_or_default();
    let imports = outline
        .imports
        .iter()
        .filter(|import| import.leaves.iter().all(|leaf| authorship.wrote_import(import, leaf)));
    let items = outline.attributes.iter().chain(&outline.other_items);
    let own =
        items.filter(|item| authorship.wrote_item(item)).chain(imports.map(|one| &one.extent));
    let mut edits = remove_generated_tests(text);
    edits.extend(own.map(|extent| (extent.clone(), String::new())));
    apply(text, edits).lines().all(|line| line.trim().is_empty() || header::is_own_line(line))
}

/// Takes an item out of the build. `features` is the `cfg` predicate of that build.
pub fn withdraw(remedy: Remedy, text: &str, extent: &Range<usize>, features: &str) -> Edit {
    match remedy {
        Remedy::Remove => remove_item(text, extent),
        Remedy::Ignore => mark(text, extent, "ignore = \"the code has changed\""),
        Remedy::Gate => mark(text, extent, &format!("cfg(not({features}))")),
        _ => comment_out(text, extent),
    }
}

#[test]
fn one_name_goes_from_an_import_or_the_whole_line() {
    let text = "use a::{b::C, D, E};\nuse f::G;\nuse gone::{H, I};\nfn t() {}\n";
    let places = ["C", "E", "f::G", "gone"]
        .map(|name| text.find(name).map(|at| at..at + name.len()).unwrap());
    let imports = Outline::of(text).unwrap().imports;
    let edits =
        imports.iter().flat_map(|one| remove_leaves(text, one, &touched_leaves(one, &places)));
    assert_eq!(apply(text, edits.collect()), "use a::{ D,};\nfn t() {}\n");
}
