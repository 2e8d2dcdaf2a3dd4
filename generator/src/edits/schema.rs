//! Writes many edits into one program, each behind a switch (Untch, Offutt and Harrold, 1993).
//!
//! A host becomes a `match`, with an arm for the code as it is and one for each edit. Each location
//! also gets a *mark*, which counts a step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use super::constants::{COPY, Use};
use super::{Code, Edit, EditId, Form, Host, Location, LocationId};

const RUNTIME: &str = "sbst_probes::harness::edits";

pub struct Schema {
    pub texts: BTreeMap<PathBuf, String>,
    /// What the parts of each text are there for, an outer part before those in it.
    pub(super) parts: BTreeMap<PathBuf, Vec<(Range<usize>, Part)>>,
}

#[derive(Clone)]
pub(super) enum Part {
    /// A function, with the index of one of its locations.
    Function(usize),
    Host(Vec<EditId>),
    Arm(EditId),
}

/// Text that goes around some code.
struct Wrapper {
    extent: Range<usize>,
    opening: String,
    /// The text after the code, in pieces, each with the edit whose arm it is.
    closing: Vec<(String, Option<EditId>)>,
    part: Option<Part>,
}

impl Schema {
    /// The code with the `chosen` of its edits, and with marks at all but the `unmarked` locations.
    pub fn new(
        code: &Code,
        edits: &[Edit],
        chosen: &BTreeSet<EditId>,
        unmarked: &BTreeSet<usize>,
    ) -> Self {
        let mut schema = Self { texts: BTreeMap::new(), parts: BTreeMap::new() };
        let chosen = Vec::from_iter(chosen.iter().copied());
        let (of_constants, of_functions): (Vec<_>, Vec<_>) = chosen
            .chunk_by(|a, b| edits[a.0].host == edits[b.0].host)
            .partition(|ids| edits[ids[0].0].host.form == Form::Constant);
        for (at, file) in code.files.iter().enumerate() {
            let locations = code.locations.iter().enumerate();
            let marked = Vec::from_iter(locations.filter(|(id, it)| {
                it.file == at && it.form != Form::Constant && !unmarked.contains(id)
            }));
            let functions =
                marked.chunk_by(|a, b| a.1.function == b.1.function).map(|all| Wrapper {
                    extent: all[0].1.function.clone(),
                    opening: String::new(),
                    closing: Vec::new(),
                    part: Some(Part::Function(all[0].0)),
                });
            let hosts = of_functions.iter().filter(|ids| edits[ids[0].0].host.file == at);
            let hosts = hosts.map(|ids| switch(&file.text, &marked, edits, ids));
            let uses =
                marked.iter().flat_map(|(id, _)| code.uses_in(LocationId(*id))).flat_map(|it| {
                    of_constants.iter().filter_map(|ids| switch_of_a_constant(code, it, edits, ids))
                });
            let wrappers =
                functions.chain(marked.iter().map(mark)).chain(hosts).chain(uses).collect();
            let (text, parts) = wrap(&file.text, 0..file.text.len(), wrappers);
            if !marked.is_empty() {
                schema.texts.insert(file.path.clone(), text);
                schema.parts.insert(file.path.clone(), parts);
            }
        }
        schema
    }
}

impl EditId {
    /// The number that switches it on. Zero stands for the code as it is.
    pub fn switch(self) -> usize {
        self.0 + 1
    }
}

fn mark(&(id, location): &(usize, &Location)) -> Wrapper {
    let (call, extent) = (format!("{RUNTIME}::reach({id}); "), location.extent.clone());
    match location.form == Form::Statement {
        true => Wrapper {
            extent: extent.start..extent.start,
            opening: call,
            closing: Vec::new(),
            part: None,
        },
        false => Wrapper {
            extent,
            opening: format!("{{ {call}("),
            closing: vec![(") }".into(), None)],
            part: None,
        },
    }
}

/// The `match` for the edits of one host. The code as it is comes first, so that it decides the type.
fn switch(text: &str, marked: &[(usize, &Location)], edits: &[Edit], ids: &[EditId]) -> Wrapper {
    let Host { start, end, form, .. } = edits[ids[0].0].host;
    let (outside, around_an_arm) = match form {
        Form::Statement => (["", " "], ["__sbst.of({", "})"]),
        Form::Else => (["{ ", " }"], ["__sbst.of({", "})"]),
        Form::Expression | Form::Constant => (["(", ")"], ["__sbst.of(", ")"]),
    };
    let inside = Vec::from_iter(
        marked.iter().filter(|(_, it)| start < it.extent.start && it.extent.end <= end),
    );
    let arms = ids.iter().map(|&id| {
        let Edit { range, text: new, .. } = &edits[id.0];
        // A loop in the copy has to count its steps too.
        let part = |extent: Range<usize>| {
            let own = inside
                .iter()
                .filter(|(_, it)| extent.start <= it.extent.start && it.extent.end <= extent.end);
            wrap(text, extent.clone(), own.map(|it| mark(it)).collect()).0
        };
        format!("{}{new}{}", part(start..range.start), part(range.end..end))
    });
    arms_around(start..end, ids, arms, outside, around_an_arm)
}

/// The `match` for the edits of a constant at one use, if they reach that. It is a place that lives as long as the constant.
fn switch_of_a_constant(code: &Code, at: &Use, edits: &[Edit], ids: &[EditId]) -> Option<Wrapper> {
    let arm =
        |id: &EditId| Some(format!("{{ {} {COPY} }}", code.copy_of(at.constant, &edits[id.0])?));
    let arms = ids.iter().map(arm).collect::<Option<Vec<_>>>()?;
    Some(arms_around(at.extent.clone(), ids, arms.into_iter(), ["(*", ")"], ["__sbst.of(&", ")"]))
}

/// Makes some code the first arm of a `match` that has a further one for each edit.
fn arms_around(
    extent: Range<usize>,
    ids: &[EditId],
    arms: impl Iterator<Item = String>,
    [before, after]: [&str; 2],
    [open, close]: [&str; 2],
) -> Wrapper {
    let (first, last) = (ids[0].switch(), ids[ids.len() - 1].switch());
    let arms = ids.iter().zip(arms).map(|(&id, arm)| {
        (format!("({}, __sbst) => {open}{arm}{close},\n", id.switch()), Some(id))
    });
    let closing = [(format!("{close},\n"), None)].into_iter().chain(arms);
    Wrapper {
        extent,
        opening: format!(
            "{before}match {RUNTIME}::chosen({first}, {last}) {{ (0, __sbst) => {open}"
        ),
        closing: closing.chain([(format!("_ => loop {{}} }}{after}"), None)]).collect(),
        part: Some(Part::Host(ids.to_vec())),
    }
}

/// A part of a text with its wrappers, which nest. Of those with one extent, the earlier is outside.
fn wrap(
    text: &str,
    whole: Range<usize>,
    mut wrappers: Vec<Wrapper>,
) -> (String, Vec<(Range<usize>, Part)>) {
    wrappers.sort_by_key(|Wrapper { extent, .. }| {
        (extent.start, !extent.is_empty(), std::cmp::Reverse(extent.end))
    });
    let (mut written, mut parts, mut copied) =
        (String::new(), Vec::<(Range<usize>, Part)>::new(), whole.start);
    let mut open: Vec<(Wrapper, usize)> = Vec::new();
    for next in wrappers.into_iter().map(Some).chain([None]) {
        let until = next.as_ref().map_or(whole.end, |it| it.extent.start);
        while let Some((wrapper, at)) = open.pop_if(|(it, _)| it.extent.end <= until) {
            written +=
                &text[std::mem::replace(&mut copied, wrapper.extent.end)..wrapper.extent.end];
            for (piece, id) in wrapper.closing {
                parts.extend(
                    id.map(|id| (written.len()..written.len() + piece.len(), Part::Arm(id))),
                );
                written += &piece;
            }
            if wrapper.part.is_some() {
                parts[at].0.end = written.len();
            }
        }
        written += &text[std::mem::replace(&mut copied, until)..until];
        if let Some(wrapper) = next {
            let at = parts.len();
            parts.extend(wrapper.part.clone().map(|part| (written.len()..written.len(), part)));
            written += &wrapper.opening;
            open.push((wrapper, at));
        }
    }
    (written, parts)
}
