//! Changes to the text of a generated file.

use std::ops::Range;

use crate::plan::Helper;
use crate::shelf::Outline;
use crate::util::line_ending;

/// Replaces a range of the text.
pub type Edit = (Range<usize>, String);

/// An edit inside an earlier or a wider one is dropped.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        if range.start >= copied {
            edited += &text[copied..range.start];
            edited += &new;
            copied = range.end;
        }
    }
    edited + &text[copied..]
}

/// Removes an item, with the space before it.
pub fn remove_item(text: &str, extent: &Range<usize>) -> Edit {
    (text[..extent.start].trim_end().len()..extent.end, String::new())
}

/// Puts an attribute on an item.
pub fn mark(text: &str, extent: &Range<usize>, attribute: &str) -> Edit {
    (extent.clone(), format!("#[{attribute}]{}{}", line_ending(text), &text[extent.clone()]))
}

fn touches(places: &[Range<usize>], extent: &Range<usize>) -> bool {
    places.iter().any(|place| place.start < extent.end && extent.start < place.end)
}

pub fn mark_imports(
    text: &str,
    outline: &Outline,
    places: &[Range<usize>],
    attribute: &str,
) -> Vec<Edit> {
    let touched = outline.imports.iter().filter(|import| touches(places, &import.extent));
    touched.map(|import| mark(text, &import.extent, attribute)).collect()
}

/// Removes the imported names that `places` touch, or a whole `use` if they touch none of its names.
pub fn remove_imports(text: &str, outline: &Outline, places: &[Range<usize>]) -> Vec<Edit> {
    let is_touched = |extent: &Range<usize>| touches(places, extent);
    let mut edits = Vec::new();
    for import in outline.imports.iter().filter(|import| is_touched(&import.extent)) {
        let leaves: Vec<_> = import.leaves.iter().filter(|leaf| is_touched(leaf)).collect();
        if leaves.is_empty() || leaves.len() == import.leaves.len() {
            let line_end =
                text[import.extent.end..].find('\n').filter(|&at| at <= 1).map_or(0, |at| at + 1);
            edits.push((import.extent.start..import.extent.end + line_end, String::new()));
        }
        for leaf in leaves {
            let start = text[..leaf.start]
                .rfind(['{', ','])
                .map_or(leaf.start, |at| at + 1)
                .max(import.extent.start + 1);
            edits.push((
                start..leaf.end + usize::from(text[leaf.end..].starts_with(',')),
                String::new(),
            ));
        }
    }
    edits
}

/// Removes the types that sbst declared for tests that are gone.
pub fn remove_idle_helpers(text: &str, outline: &Outline) -> Vec<Edit> {
    let is_in =
        |extent: &Range<usize>, helper: Helper| text[extent.clone()].contains(helper.name());
    let idle: Vec<_> = Helper::ALL
        .into_iter()
        .filter(|&helper| outline.tests.iter().all(|test| !is_in(&test.extent, helper)))
        .collect();
    let items =
        outline.other_items.iter().filter(|item| idle.iter().any(|&helper| is_in(item, helper)));
    items.map(|item| remove_item(text, item)).collect()
}

#[test]
fn one_name_goes_from_an_import_or_the_whole_line() {
    let text = "use a::{b::C, D, E};\nuse f::G;\nuse gone::{H, I};\nfn t() {}\n";
    let places = ["C", "E", "f::G", "gone"]
        .map(|name| text.find(name).map(|at| at..at + name.len()).unwrap());
    let edits = remove_imports(text, &Outline::of(text).unwrap(), &places);
    assert_eq!(apply(text, edits), "use a::{ D,};\nfn t() {}\n");
}
