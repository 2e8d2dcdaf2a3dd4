//! The text of the crate with the attribute before every `fn`, and the harness appended.
//!
//! Nothing is inserted on a line of its own before the end of a file, so line numbers stay true.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::culprit::{Culprit, Spot, Strength, Weakenings};
use super::known_calls::KnownCalls;
use super::pieces::HarnessPieces;
use crate::analysis::SourceFile;
use crate::codegen::harness;
use crate::model::ItemPath;
use crate::plan::Planner;
use crate::project::{DiagnosticPlace, Unit};

pub struct ProbedSource {
    files: BTreeMap<PathBuf, ProbedFile>,
}

struct ProbedFile {
    text: String,
    /// The bytes of each culprit. The ranges may nest.
    culprits: Vec<(Range<usize>, Culprit)>,
}

/// Replaces a range of the original. Its culprit, if any, extends to the original offset given.
struct Edit {
    range: Range<usize>,
    text: String,
    culprits: Vec<(Culprit, Option<usize>)>,
}

impl Edit {
    fn insert(at: usize, text: String, culprits: Vec<(Culprit, Option<usize>)>) -> Self {
        Self { range: at..at, text, culprits }
    }
}

impl ProbedSource {
    pub fn new(
        unit: &Unit,
        planner: Planner,
        harness_pieces: HarnessPieces,
        weakenings: &Weakenings,
        preconditions: &[(Spot, &str)],
    ) -> Self {
        let files = &planner.sources.files;
        let macros = planner.sources.macro_names();
        let calls = KnownCalls::of(unit, planner);
        let mut edits: BTreeMap<&Path, Vec<Edit>> = files
            .iter()
            .map(|(path, file)| {
                (path.as_path(), probes(path, file, (&macros, &calls), weakenings, preconditions))
            })
            .collect();
        let root = unit.invocation.resolve(&unit.invocation.root);
        let end_of_root = (root.as_path(), files.get(&root).map_or(0, |file| file.text.len()));
        let mut append = |(path, offset): (&Path, usize), text: String, culprits| {
            if let (Some(edits), Some(file)) = (edits.get_mut(path), files.get(path)) {
                // A file may end in a comment.
                let start = if offset == file.text.len() { "\n" } else { " " };
                edits.push(Edit::insert(offset, format!("{start}{text}"), culprits));
            }
        };
        append(end_of_root, "extern crate sbst_probes as __sbst;".into(), Vec::new());
        if planner.catalogue.is_compared {
            append(end_of_root, harness::DESCRIBE_IN_FULL.into(), Vec::new());
        }
        for (home, pieces) in harness_pieces {
            let end = planner.module_end(&home).map_or(end_of_root, |end| (end.file, end.offset));
            append(end, harness::OPENING.into(), Vec::new());
            for (text, culprit) in pieces {
                append(end, text, Vec::from_iter(culprit.map(|culprit| (culprit, None))));
            }
            append(end, harness::CLOSING.into(), Vec::new());
        }
        let files =
            edits.into_iter().map(|(path, edits)| (path.into(), apply(&files[path].text, edits)));
        Self { files: files.collect() }
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, file)| (path.as_path(), file.text.as_str()))
    }

    /// The innermost culprit at a place.
    pub fn culprit(&self, place: &DiagnosticPlace) -> Option<Culprit> {
        let around = self.files.get(&place.file)?.culprits.iter().filter(|(range, culprit)| {
            // An error in the attribute's expansion also points at the attribute, but is the
            // probes' fault.
            range.contains(&place.bytes.start)
                && !(place.in_expansion && matches!(culprit, Culprit::Attribute(_)))
        });
        around.min_by_key(|(range, _)| range.len()).map(|(_, culprit)| culprit.clone())
    }
}

fn probes(
    path: &Path,
    file: &SourceFile,
    (macros, calls): (&BTreeSet<String>, &KnownCalls),
    weakenings: &Weakenings,
    preconditions: &[(Spot, &str)],
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, function) in file.functions.iter().enumerate() {
        let spot = (path.to_owned(), at);
        if weakenings.suspects.as_ref().is_some_and(|suspects| !suspects.contains(&spot)) {
            continue;
        }
        let code = &file.text[function.extent.clone()];
        let called = macros.iter().filter(|name| code.contains(&format!("{name}!")));
        let own_macros: String = called.map(|name| ItemPath::identifier(name) + ",").collect();
        let strength = weakenings.functions.get(&spot).unwrap_or(&Strength::Full);
        if let Some(attribute) = strength.attribute(&own_macros, &calls.named_in(code)) {
            let start = function.extent.start;
            let culprits = vec![
                (Culprit::Attribute(spot.clone()), None),
                (Culprit::Function(spot.clone()), Some(function.extent.end)),
            ];
            edits.push(Edit::insert(start, attribute, culprits));
            for (at, (_, code)) in
                preconditions.iter().enumerate().filter(|(_, (of, _))| *of == spot)
            {
                edits.push(Edit::insert(
                    start,
                    format!("{code},"),
                    vec![(Culprit::Precondition(at), None)],
                ));
            }
            edits.push(Edit::insert(start, "))] ".into(), Vec::new()));
        }
    }
    for (at, inside) in file.fragments.iter().enumerate() {
        let spot = (path.to_owned(), at);
        if !weakenings.no_fragments && !weakenings.fragments.contains(&spot) {
            let culprits = vec![(Culprit::Fragment(spot), Some(inside.end))];
            edits.push(Edit::insert(
                inside.start,
                "crate::__sbst::probe_fragment!{".into(),
                culprits,
            ));
            edits.push(Edit::insert(inside.end, "}".into(), Vec::new()));
        }
    }
    // The user's own annotation, for one, would probe the function first if the `probes` feature were on.
    for range in file.inert_attributes.iter().cloned() {
        let breaks = "\n".repeat(file.text[range.clone()].matches('\n').count());
        edits.push(Edit { range, text: format!("allow(){breaks}"), culprits: Vec::new() });
    }
    edits
}

fn apply(original: &str, mut edits: Vec<Edit>) -> ProbedFile {
    edits.sort_by_key(|edit| edit.range.start);
    let mut text = String::new();
    let mut copied = 0;
    // Where each edit ends, in the original and in the new text.
    let mut ends = Vec::new();
    for edit in &edits {
        text += &original[copied..edit.range.start];
        text += &edit.text;
        copied = edit.range.end;
        ends.push((copied, text.len()));
    }
    text += &original[copied..];
    let moved = |offset: usize| {
        let (old, new) =
            ends[..ends.partition_point(|(end, _)| *end < offset)].last().unwrap_or(&(0, 0));
        new + offset - old
    };
    let mut culprits = Vec::new();
    for (edit, &(_, end)) in edits.into_iter().zip(&ends) {
        let start = end - edit.text.len();
        culprits.extend(
            edit.culprits
                .into_iter()
                .map(|(culprit, until)| (start..until.map_or(end, moved), culprit)),
        );
    }
    ProbedFile { text, culprits }
}
