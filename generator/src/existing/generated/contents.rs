//! A generated file, divided into the sections of its functions.

use std::ops::Range;

use super::fingerprint::{self, Fingerprints};
use super::header;
use crate::analysis::{Outline, TestItem, start_with_comments, tokens};

pub struct Contents {
    pub text: String,
    /// What the file holds, which is nothing unless it `is_valid`.
    pub outline: Outline,
    /// Whether the file is valid Rust.
    pub is_valid: bool,
    /// First the top of the file, with its header and its imports, and then one for each marker.
    /// In formats 1 and 2 the top is the whole file.
    pub sections: Vec<Section>,
}

pub struct Section {
    /// The label of the function that the section's tests are for.
    pub function: Option<String>,
    /// The section, from any comment right above its marker to the next section.
    pub extent: Range<usize>,
    /// The header or the marker, with the fingerprints below it.
    pub heading: Range<usize>,
    /// The fingerprints on the section's lines.
    pub listed: Fingerprints,
}

impl Contents {
    pub fn of(text: impl Into<String>) -> Self {
        let text = text.into();
        let outline = Outline::of(&text);
        let is_valid = outline.is_some();
        let outline = outline.unwrap_or_default();
        let sections = sections(&text, &outline);
        Self { text, outline, is_valid, sections }
    }

    pub fn top(&self) -> &Section {
        &self.sections[0]
    }

    /// The index of the section that an offset is in.
    pub fn position(&self, offset: usize) -> usize {
        self.sections.partition_point(|section| section.extent.start <= offset) - 1
    }

    pub fn section_at(&self, offset: usize) -> &Section {
        &self.sections[self.position(offset)]
    }

    pub fn function_of(&self, test: &TestItem) -> Option<&str> {
        self.section_at(test.extent.start).function.as_deref()
    }

    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().filter_map(|section| section.function.as_deref())
    }

    pub fn tests_in(&self, section: &Section) -> &[TestItem] {
        let tests = &self.outline.tests;
        let count_before = |offset| tests.partition_point(|test| test.extent.start < offset);
        &tests[count_before(section.extent.start)..count_before(section.extent.end)]
    }

    /// The lines of a part of the file, each with its ending and its place.
    pub fn lines(&self, part: &Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
        lines(&self.text, part.clone())
    }
}

fn lines(text: &str, part: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[part.clone()].split_inclusive('\n').scan(part.start, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start..*next, line))
    })
}

fn sections(text: &str, outline: &Outline) -> Vec<Section> {
    let first = lines(text, 0..text.len()).find_map(|(at, line)| Some((at, header::read(line)?)));
    let (first_line, header) = first.unzip();
    let only_function = header.filter(header::Header::is_of_one_function).map(|it| it.label);
    let has_markers = only_function.is_none();
    let mut sections = vec![section(text, only_function, 0, first_line.unwrap_or(0..0))];
    for (line, function) in if has_markers { markers(text, outline) } else { Vec::new() } {
        let last = sections.len() - 1;
        if line.start >= sections[last].heading.end {
            let start = start_with_comments(text, line.start).max(sections[last].heading.end);
            sections[last].extent.end = start;
            sections.push(section(text, Some(function.into()), start, line));
        }
    }
    for section in &mut sections {
        let lines = text[section.extent.clone()].lines();
        section.listed = lines.filter_map(fingerprint::on_line).flatten().collect();
    }
    sections
}

fn section(text: &str, function: Option<String>, start: usize, line: Range<usize>) -> Section {
    let below = lines(text, line.end..text.len()).take_while(|(_, line)| {
        header::is_own_line(line) && header::marked_function(line).is_none()
    });
    let heading = line.start..below.last().map_or(line.end, |(last, _)| last.end);
    Section { function, extent: start..text.len(), heading, listed: Fingerprints::new() }
}

/// The line and the function of each marker. One inside an item or a block comment is none.
fn markers<'t>(text: &'t str, outline: &Outline) -> Vec<(Range<usize>, &'t str)> {
    let tests = outline.tests.iter().map(|test| &test.extent);
    let mut items: Vec<_> = tests.chain(&outline.other_items).collect();
    items.sort_by_key(|item| item.start);
    let stands_free = |offset: usize| {
        let before = items[..items.partition_point(|item| item.start < offset)].last();
        let gap = text.get(before.map_or(0, |item| item.end)..offset);
        gap.is_some_and(|gap| !gap.contains("/*") || tokens(gap).is_some())
    };
    let marked = lines(text, 0..text.len())
        .filter_map(|(at, line)| Some((at, header::marked_function(line)?)));
    marked.filter(|(at, _)| stands_free(at.start)).collect()
}

#[test]
fn a_test_belongs_to_the_marker_above_it_or_else_to_the_header_of_an_old_file() {
    let body = "#[test]\nfn mine() {}\n\n// Tests of `f`:\n\n#[test]\nfn one() {\n// Tests of `x`:\n}\n\n\
        /*\n// Tests of `y`:\n*/\n#[test]\nfn two() {}\n\n// Why.\n// Tests of `T::g (Add)`: slow\n#[test]\nfn three() {}\n";
    let text = header::with_header("crate", body);
    let functions = |contents: &Contents| {
        let tests = contents.outline.tests.iter();
        tests.map(|test| contents.function_of(test).unwrap_or("-")).collect::<Vec<_>>().join(", ")
    };
    let contents = Contents::of(&text);
    assert_eq!(functions(&contents), "-, f, f, T::g (Add)");
    assert!(text[contents.sections[2].extent.clone()].starts_with("// Why."));
    let old = header::with_label(&text, "h").replace("format 3", "format 2");
    assert_eq!(functions(&Contents::of(old)), "h, h, h, h");
}
