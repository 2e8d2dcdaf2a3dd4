//! Changes to the text of a generated file. They remove only what sbst wrote.

use std::ops::Range;

use super::generated::{Contents, Listings, Section, header};
use crate::analysis::{Import, Leaf, tokens};
use crate::model::{OUTDATED, Remedy};
use crate::util::{Edit, apply_edits, line_ending};

/// A part of the text, with the edits that are inside it.
pub fn apply_within(text: &str, part: &Range<usize>, edits: &[Edit]) -> String {
    let inside = edits.iter().filter(|(at, _)| part.start <= at.start && at.end <= part.end);
    let moved = inside.map(|(at, new)| (at.start - part.start..at.end - part.start, new.clone()));
    apply_edits(&text[part.clone()], moved.collect())
}

/// Applies edits, and updates the fingerprints of the sections that they are in. A test that was
/// sbst's stays so, and the `added` fingerprints are listed too.
pub fn revise(contents: &Contents, mut edits: Vec<Edit>, mut added: Listings) -> String {
    let Contents { text, outline, .. } = contents;
    edits.sort_by_key(|(at, _)| at.start);
    added.entry(0).or_default();
    for (at, _) in &edits {
        added.entry(contents.position(at.end.saturating_sub(1))).or_default();
    }
    for test in &outline.tests {
        let count_before = |offset| edits.partition_point(|(at, _)| at.start < offset);
        let own = &edits[count_before(test.extent.start)..count_before(test.extent.end)];
        if !own.is_empty() {
            let new = contents.inherited(test, &apply_within(text, &test.extent, own));
            added.entry(contents.position(test.extent.start)).or_default().extend(new);
        }
    }
    let mut new = Contents::of(apply_edits(text, edits));
    while let Some(idle) = remove_idle_helper(&new) {
        new = Contents::of(apply_edits(&new.text, idle));
    }
    let mut edits = new.relist(&added);
    let edited = added.keys().filter_map(|&at| new.sections.get(at).filter(|_| at > 0));
    edits.extend(edited.filter_map(|section| remove_if_empty(&new, section)));
    apply_edits(&new.text, edits)
}

/// Removes a marker that has nothing left below it.
fn remove_if_empty(contents: &Contents, section: &Section) -> Option<Edit> {
    let code = contents.text[section.extent.clone()].trim_end();
    let start = section.extent.start;
    has_only_headings(code).then(|| remove_item(&contents.text, &(start..start + code.len())))
}

fn has_only_headings(text: &str) -> bool {
    text.lines().all(|line| line.trim().is_empty() || header::is_own_line(line))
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

/// Removes one helper that sbst declared for tests that are gone. That may leave another one idle.
fn remove_idle_helper(contents: &Contents) -> Option<Vec<Edit>> {
    let Contents { text, outline, .. } = contents;
    let own: Vec<_> = outline.other_items.iter().filter(|item| contents.wrote_item(item)).collect();
    let words = if own.is_empty() { Vec::new() } else { tokens(text)? };
    let follows = |keywords: &[&str], item: &Range<usize>| {
        let inside = &words[words.partition_point(|word| word.extent.start < item.start)..];
        let mut head = inside
            .windows(2)
            .take_while(|pair| pair[0].meaning != "{" && pair[1].extent.end <= item.end);
        head.find(|pair| keywords.contains(&pair[0].meaning.as_str()))
            .map(|pair| pair[1].meaning.as_str())
    };
    own.iter().filter_map(|item| follows(&["struct", "fn"], item)).find_map(|name| {
        let items = own.iter().filter(|item| {
            follows(&["struct", "fn", "for"], item).or_else(|| follows(&["impl"], item))
                == Some(name)
        });
        let mut uses = words.iter().filter(|word| word.meaning == name);
        let is_idle = uses.all(|word| items.clone().any(|item| item.contains(&word.extent.start)));
        is_idle.then(|| items.map(|item| remove_item(text, item)).collect())
    })
}

pub fn remove_generated_tests(contents: &Contents, section: &Section) -> Vec<Edit> {
    let tests = contents.tests_in(section).iter().filter(|test| contents.wrote_test(test));
    tests.map(|test| remove_item(&contents.text, &test.extent)).collect()
}

/// Whether nothing but the header and the markers is left of a file without what sbst wrote.
pub fn is_all_generated(contents: &Contents) -> bool {
    let Contents { text, outline, sections, .. } = contents;
    let imports =
        outline.imports.iter().filter(|import| contents.wrote_import(import, &import.leaves));
    let items = outline.attributes.iter().chain(&outline.other_items);
    let own = items.filter(|item| contents.wrote_item(item)).chain(imports.map(|one| &one.extent));
    let tests = sections.iter().flat_map(|section| remove_generated_tests(contents, section));
    let edits = tests.chain(own.map(|extent| (extent.clone(), String::new())));
    has_only_headings(&apply_edits(text, edits.collect()))
}

/// Takes an item out of the build. `features` is the `cfg` predicate of that build.
pub fn withdraw(remedy: Remedy, text: &str, extent: &Range<usize>, features: &str) -> Edit {
    match remedy {
        Remedy::Remove => remove_item(text, extent),
        Remedy::Ignore => mark(text, extent, &format!("ignore = {OUTDATED:?}")),
        Remedy::Gate => mark(text, extent, &format!("cfg(not({features}))")),
        _ => comment_out(text, extent),
    }
}

#[test]
fn one_name_goes_from_an_import_or_the_whole_line() {
    let text = "use a::{b::C, D, E};\nuse f::G;\nuse gone::{H, I};\nfn t() {}\n";
    let places = ["C", "E", "f::G", "gone"]
        .map(|name| text.find(name).map(|at| at..at + name.len()).unwrap());
    let imports = Contents::of(text).outline.imports;
    let edits =
        imports.iter().flat_map(|one| remove_leaves(text, one, &touched_leaves(one, &places)));
    assert_eq!(apply_edits(text, edits.collect()), "use a::{ D,};\nfn t() {}\n");
}

#[test]
fn a_marker_goes_with_its_last_test_and_no_other_section_changes() {
    let section = |name: &str| format!("\n// Tests of `{name}`:\n\n#[test]\nfn {name}_1() {{}}\n");
    let file = |names: &[&str]| {
        let body: String = names.iter().map(|name| section(name)).collect();
        Contents::of(header::with_header("crate", &body)).with_everything_listed()
    };
    let contents = Contents::of(file(&["a", "b", "c"]));
    for (gone, rest) in [(&[1][..], &["b", "c"][..]), (&[2, 3], &["a"]), (&[1, 2], &["c"])] {
        let edits =
            gone.iter().flat_map(|&at| remove_generated_tests(&contents, &contents.sections[at]));
        assert_eq!(revise(&contents, edits.collect(), Listings::new()), file(rest));
    }
}
