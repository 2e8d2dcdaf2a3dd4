//! The parts of a result that can be asserted one by one, and which of them are worth it.

use std::cmp::Reverse;

use sbst_search::Goal;

use crate::codegen::statements::expected;
use crate::codegen::{Dialect, Names};
use crate::model::{
    CHANGES, Inspector, LOGGED, Observed, Outcome, ResultShape, Target, TestCase, Witnesses,
};

/// A test keeps up to this many assertions that add a kill to it. Any further one must add a kill
/// to the suite.
const FREE_ASSERTIONS: usize = 3;
/// Among so many cases that give lists, the others see the items that one leaves out.
const MANY_CASES: usize = 8;

/// In the harness's report of a variant or a list, the index or the length comes first. The
/// variant's fields follow it, and the list's items are together in the second part.
const FRAME: usize = 0;
const CONTENTS: usize = 1;

struct ObservedPart {
    /// The indices that lead to the part in the harness's report, where a worker compares it.
    path: Vec<usize>,
    role: Role,
    /// Whether it is what a default has, and so may be there by accident.
    is_bland: bool,
    is_scalar: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Value,
    /// A variant or a length, without which nothing inside can be asserted.
    Frame,
    /// A hand-written `Debug` text with no names of fields. It is still the likeliest to change.
    Private,
    /// That the call has had no effect on files or on a double, which few calls are meant to have.
    Untouched,
}

pub fn paths(target: &Target, case: &TestCase) -> Vec<Vec<usize>> {
    parts(target, case).into_iter().map(|part| part.path).collect()
}

fn parts(target: &Target, case: &TestCase) -> Vec<ObservedPart> {
    let mut parts = Vec::new();
    if let Outcome::Returned(values) = &case.outcome
        && !(target.function.implements("Debug", "fmt") && values.iter().any(shows_a_capacity))
    {
        for (at, (shape, observed)) in
            target.observed_shapes(&case.input).into_iter().zip(values).enumerate()
        {
            collect(shape, observed, &[at], &mut parts);
        }
    }
    parts.truncate(Witnesses::MOST);
    parts
}

fn collect(
    shape: &ResultShape,
    observed: &Observed,
    path: &[usize],
    parts: &mut Vec<ObservedPart>,
) {
    let part = |steps: &[usize], role| ObservedPart {
        path: [path, steps].concat(),
        role,
        is_bland: is_bland(observed),
        is_scalar: matches!(observed, Observed::Bool(_) | Observed::Char(_) | Observed::Int(_)),
    };
    let each_field = |shapes: Vec<&ResultShape>, first: usize, parts: &mut Vec<ObservedPart>| {
        for (at, (shape, field)) in (first..).zip(shapes.into_iter().zip(observed.fields())) {
            collect(shape, field, &[path, &[at]].concat(), parts);
        }
    };
    let is_whole =
        expected::comparable(shape, observed, &mut Names::new(&Dialect::default())).is_some();
    match (shape, observed) {
        (_, Observed::Unknown) => {}
        (ResultShape::Tuple(fields), _) if !is_whole || fields.is_empty() => {
            each_field(shape.fields(), 0, parts)
        }
        _ if is_whole => parts.push(part(&[], Role::Value)),
        (ResultShape::Pointer(to, _), _) => collect(to, observed, path, parts),
        (ResultShape::Struct(_), _) => each_field(shape.fields(), 0, parts),
        (ResultShape::Enum(variants), Observed::Variant { index, .. }) => {
            parts.push(part(&[FRAME], Role::Frame));
            each_field(variants[*index].shapes().collect(), CONTENTS, parts);
        }
        (_, Observed::Fields(fields))
            if shape.is_of_lines(&[CHANGES, LOGGED])
                && fields.first().and_then(Observed::length) == Some(0) =>
        {
            parts.push(part(&[0], Role::Untouched))
        }
        (ResultShape::Sealed(inspectors), Observed::Fields(fields)) => {
            for (at, ((inspector, shape), field)) in inspectors.iter().zip(fields).enumerate() {
                match inspector {
                    Inspector::Debug => parts.extend(
                        matches!(field, Observed::Printed(text) if !shows_a_structure(text))
                            .then(|| part(&[at], Role::Private)),
                    ),
                    _ => collect(shape, field, &[path, &[at]].concat(), parts),
                }
            }
        }
        (ResultShape::List(shape, _), Observed::List { items, is_sorted: false, .. }) => {
            parts.push(part(&[FRAME], Role::Frame));
            // A shrunk input ends with what it is about, so the last item is the first choice.
            for (at, item) in items.iter().enumerate().rev() {
                collect(shape, item, &[path, &[CONTENTS, at]].concat(), parts);
            }
        }
        _ => parts.push(part(&[], Role::Value)),
    }
}

/// A capacity changes with the way that a collection grows, which no crate promises.
fn shows_a_capacity(observed: &Observed) -> bool {
    let fields = [" cap: ", " capacity: "];
    matches!(observed, Observed::Text { start: Some(text), .. } if fields.iter().any(|it| text.contains(it)))
}

/// Whether a `Debug` text has named fields, or inside it a type or a variant that may be private.
fn shows_a_structure(text: &str) -> bool {
    let mut heads = text.split_inclusive('(').filter_map(|it| it.strip_suffix('('));
    let is_inner = |head: &str| {
        let name = head.rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
        name.starts_with(char::is_uppercase) && name != "Some" && !text.starts_with(name)
    };
    text.contains(" { ") || heads.any(is_inner)
}

#[test]
fn only_the_outermost_name_of_a_debug_text_is_known_to_be_public() {
    let texts = ["Queue([(1, Some(2))])", "[1, 2]", "{Index(1): 5}", "Queue { len: 1 }"];
    assert_eq!(texts.map(shows_a_structure), [false, false, true, true]);
}

fn is_bland(observed: &Observed) -> bool {
    match observed {
        Observed::Int(n) => n.magnitude == 0,
        Observed::Float(x) => *x == 0.0,
        Observed::Bool(truth) => !truth,
        Observed::Printed(text) => text.is_empty(),
        Observed::Variant { index, fields } => *index == 0 && fields.is_empty(),
        other => other.length() == Some(0),
    }
}

impl ObservedPart {
    /// Whether asserting `other` takes asserting this.
    fn is_needed_by(&self, other: &Self) -> bool {
        self.path == other.path
            || (self.role == Role::Frame
                && other.path.starts_with(&self.path[..self.path.len() - 1]))
    }
}

/// Forgets the parts of a case's results that are not worth an assertion, and the kills that only
/// those would make.
pub fn prune(target: &Target, case: &mut TestCase, has_mutants: bool, siblings: usize) {
    let shape = &target.variation(&case.input).0.result;
    let is_one_of_many = siblings >= MANY_CASES && matches!(shape, ResultShape::List(..));
    let free = if is_one_of_many { 1 } else { FREE_ASSERTIONS };
    let parts = parts(target, case);
    let error =
        parts.iter().position(|it| it.role == Role::Frame && it.path == [0, CONTENTS, FRAME]);
    let is_told = error.is_some() && case.is_refused(target);
    let free = if is_told { 0 } else { free };
    let Outcome::Returned(values) = &mut case.outcome else { return };
    let mut kept = vec![false; parts.len()];
    let keep = |chosen: usize, kept: &mut [bool]| {
        kept.iter_mut()
            .zip(&parts)
            .for_each(|(is_kept, part)| *is_kept |= part.is_needed_by(&parts[chosen]));
    };
    let plainest = parts.iter().map(|part| part.role).min().unwrap_or(Role::Value);
    // The result and each changed argument say something, whatever the mutants do.
    for value in usize::from(is_told)..values.len() {
        let own = (0..parts.len()).filter(|&at| parts[at].path[0] == value);
        let best = own.min_by_key(|&at| (parts[at].role, parts[at].is_bland));
        let best = best.filter(|&at| parts[at].role < Role::Private || parts[at].role == plainest);
        best.into_iter().for_each(|best| keep(best, &mut kept));
    }
    // Asserting which error was returned takes no further line, and nor does a number in it.
    if let Some(error) = error {
        keep(error, &mut kept);
    }
    for at in
        (0..parts.len()).filter(|&at| is_told && parts[at].path[0] == 0 && parts[at].is_scalar)
    {
        keep(at, &mut kept);
    }
    let is_seen = |witnesses: Witnesses, kept: &[bool]| {
        witnesses == Witnesses::ANY || (0..kept.len()).any(|at| kept[at] && witnesses.include(at))
    };
    let count = |kept: &[bool]| {
        parts
            .iter()
            .zip(kept)
            .filter(|(part, is_kept)| **is_kept && part.role != Role::Frame)
            .count()
    };
    for goals_only in [true, false] {
        while goals_only || count(&kept) < free {
            let wanted = case.kills.iter().filter(|(mutant, witnesses)| {
                !is_seen(*witnesses, &kept)
                    && (!goals_only || case.goals.contains(&Goal::Kill(*mutant)))
            });
            let wanted: Vec<_> = wanted.map(|(_, witnesses)| *witnesses).collect();
            let gain = |at: usize| wanted.iter().filter(|witnesses| witnesses.include(at)).count();
            let offers = (0..parts.len())
                .filter(|&at| gain(at) > 0 && (goals_only || parts[at].role != Role::Private));
            let Some(best) =
                offers.min_by_key(|&at| (parts[at].role == Role::Private, Reverse(gain(at))))
            else {
                break;
            };
            keep(best, &mut kept);
        }
    }
    // With no mutants to go by, the first few are as good as any. A field shows more than any mutant.
    let is_worth_it = |part: &ObservedPart| match has_mutants {
        true => {
            part.role == Role::Value && !part.is_bland && part.path[0] == 0 && has_fields(shape)
        }
        false => part.role < Role::Private,
    };
    for at in (0..parts.len()).filter(|&at| is_worth_it(&parts[at])) {
        if count(&kept) < free {
            keep(at, &mut kept);
        }
    }
    case.kills.retain(|(_, witnesses)| is_seen(*witnesses, &kept));
    let paths: Vec<_> = parts
        .iter()
        .zip(kept)
        .filter(|(_, is_kept)| *is_kept)
        .map(|(part, _)| &part.path[..])
        .collect();
    forget_all_but(&paths, 0, values);
}

/// Whether a value is a struct or a tuple, or has one inside an enum.
fn has_fields(shape: &ResultShape) -> bool {
    match shape {
        ResultShape::Enum(variants) => variants.iter().flat_map(|it| it.shapes()).any(has_fields),
        other => matches!(other, ResultShape::Struct(_) | ResultShape::Tuple(_)),
    }
}

/// Makes unknown whatever none of the `paths` leads to. The `values` are numbered from `first`.
fn forget_all_but(paths: &[&[usize]], first: usize, values: &mut [Observed]) {
    for (at, value) in (first..).zip(values) {
        let inside = paths_within(paths, at);
        match value {
            _ if inside.is_empty() => *value = Observed::Unknown,
            _ if inside.iter().any(|path| path.is_empty()) => {}
            Observed::Fields(fields) => forget_all_but(&inside, 0, fields),
            Observed::Variant { fields, .. } => forget_all_but(&inside, CONTENTS, fields),
            Observed::List { items, .. } => match paths_within(&inside, CONTENTS) {
                to_items if to_items.is_empty() => items.clear(),
                to_items => forget_all_but(&to_items, 0, items),
            },
            _ => {}
        }
    }
}

fn paths_within<'p>(paths: &[&'p [usize]], index: usize) -> Vec<&'p [usize]> {
    paths.iter().filter_map(|path| path.strip_prefix(&[index])).collect()
}

#[cfg(test)]
mod tests {
    use sbst_search::MutantId;

    use super::*;
    use crate::model::fixtures::{Fixture, int, option_shape, returning, struct_shape};

    fn wide() -> (Fixture, TestCase) {
        let fixture = Fixture::new("wide", option_shape(struct_shape(&["a", "b", "c", "d", "e"])));
        let fields = vec![Observed::Fields((1..=5).map(int).collect())];
        (fixture, returning(0, Observed::Variant { index: 1, fields }))
    }

    /// The fields of the struct that would still be asserted.
    fn asserted(case: &TestCase) -> Vec<Observed> {
        let Outcome::Returned(values) = &case.outcome else { panic!("the case returns") };
        let fields = values[0].fields()[0].fields().iter();
        fields.filter(|field| **field != Observed::Unknown).cloned().collect()
    }

    #[test]
    fn paths_count_a_variants_index_as_its_first_part() {
        let (fixture, case) = wide();
        assert_eq!(paths(&fixture.target(), &case)[..3], [&[0, 0][..], &[0, 1, 0], &[0, 1, 1]]);
    }

    #[test]
    fn without_mutants_the_first_few_parts_are_kept() {
        let (fixture, mut case) = wide();
        prune(&fixture.target(), &mut case, false, 1);
        assert_eq!(asserted(&case), [1, 2, 3].map(int));
    }

    #[test]
    fn the_part_in_which_a_mutant_shows_is_kept() {
        let (fixture, mut case) = wide();
        let only_the_last = Witnesses::among((0..6).map(|part| part == 5)).unwrap();
        case.kills = vec![(MutantId(1), only_the_last)];
        prune(&fixture.target(), &mut case, true, 1);
        assert_eq!(asserted(&case), [1, 2, 5].map(int));
        assert_eq!(case.kills.len(), 1);
    }
}
