//! The parts of a result that can be asserted one by one, and which of them are worth it.

use std::cmp::Reverse;

use sbst::abi::Datum;
use sbst_search::Goal;

use super::expected;
use super::names::{Dialect, Names};
use super::{Target, TestCase, body};
use crate::execute::{Outcome, Witnesses};
use crate::plan::{Inspector, ResultShape};

/// Up to this many, an assertion stays if it adds a kill to its own test. Any further one must
/// add a kill to the suite.
const FREE_ASSERTIONS: usize = 3;

struct ObservedPart {
    /// The indices that lead to it through the data of a case.
    path: Vec<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Value,
    /// A variant or a length, without which nothing inside can be asserted.
    Frame,
    /// `Debug` text of private fields, which a mere refactoring changes.
    Private,
}

pub fn paths(target: &Target, case: &TestCase) -> Vec<Vec<usize>> {
    parts(target, case).into_iter().map(|part| part.path).collect()
}

fn parts(target: &Target, case: &TestCase) -> Vec<ObservedPart> {
    let mut parts = Vec::new();
    if let Outcome::Returned(data) = &case.outcome {
        for (at, (shape, datum)) in
            body::observed_shapes(target, &case.input).into_iter().zip(data).enumerate()
        {
            collect(shape, datum, &[at], &mut parts);
        }
    }
    parts.truncate(Witnesses::MOST);
    parts
}

fn collect(shape: &ResultShape, datum: &Datum, path: &[usize], parts: &mut Vec<ObservedPart>) {
    let part = |steps: &[usize], role| ObservedPart { path: [path, steps].concat(), role };
    let each = |shapes: Vec<&ResultShape>, first: usize, parts: &mut Vec<ObservedPart>| {
        for (at, (shape, datum)) in
            shapes.into_iter().zip(datum.parts().iter().skip(first)).enumerate()
        {
            collect(shape, datum, &[path, &[first + at]].concat(), parts);
        }
    };
    let is_whole =
        expected::comparable(shape, datum, &mut Names::new(&Dialect::default())).is_some();
    match (shape, expected::variant(shape, datum)) {
        _ if *datum == Datum::Unknown => {}
        (ResultShape::Tuple(fields), _) if !is_whole || fields.is_empty() => {
            each(fields.iter().collect(), 0, parts)
        }
        _ if is_whole => parts.push(part(&[], Role::Value)),
        (ResultShape::Pointer(to, _), _) => collect(to, datum, path, parts),
        (_, Some((variant, _))) => {
            let is_enum = matches!(shape, ResultShape::Enum(_));
            parts.extend(is_enum.then(|| part(&[0], Role::Frame)));
            each(variant.fields.iter().map(|(_, shape)| shape).collect(), is_enum.into(), parts);
        }
        (ResultShape::Sealed(inspectors), _) => {
            for (at, ((inspector, shape), datum)) in
                inspectors.iter().zip(datum.parts()).enumerate()
            {
                match inspector {
                    Inspector::Debug => {
                        parts.extend((*datum != Datum::Unknown).then(|| part(&[at], Role::Private)))
                    }
                    _ => collect(shape, datum, &[path, &[at]].concat(), parts),
                }
            }
        }
        (ResultShape::List(item, _), _) if !expected::is_sorted(datum) => {
            parts.push(part(&[0], Role::Frame));
            let items = expected::sized(datum).map_or(&[][..], |(_, items)| items.parts());
            for (at, datum) in items.iter().enumerate() {
                collect(item, datum, &[path, &[1, at]].concat(), parts);
            }
        }
        _ => parts.push(part(&[], Role::Value)),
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
pub fn prune(target: &Target, case: &mut TestCase, has_mutants: bool) {
    let parts = parts(target, case);
    let Outcome::Returned(data) = &mut case.outcome else { return };
    let mut kept = vec![false; parts.len()];
    let keep = |chosen: usize, kept: &mut [bool]| {
        kept.iter_mut()
            .zip(&parts)
            .for_each(|(is_kept, part)| *is_kept |= part.is_needed_by(&parts[chosen]));
    };
    // The result and each changed argument say something, whatever the mutants do.
    for value in 0..data.len() {
        let own = (0..parts.len()).filter(|&at| parts[at].path[0] == value);
        let best = own.min_by_key(|&at| parts[at].role);
        best.into_iter().for_each(|best| keep(best, &mut kept));
    }
    // Which error it is takes no further line.
    if let Some(error) =
        parts.iter().position(|part| part.role == Role::Frame && part.path == [0, 1, 0])
    {
        keep(error, &mut kept);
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
        while goals_only || count(&kept) < FREE_ASSERTIONS {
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
    // With no mutants to go by, the first few are as good as any.
    for at in (0..parts.len()).filter(|&at| !has_mutants && parts[at].role != Role::Private) {
        if count(&kept) < FREE_ASSERTIONS {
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
    forget_all_but(&paths, data);
}

fn forget_all_but(paths: &[&[usize]], data: &mut [Datum]) {
    for (at, datum) in data.iter_mut().enumerate() {
        let inside: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(&[at])).collect();
        match datum {
            _ if inside.is_empty() => *datum = Datum::Unknown,
            Datum::List(parts) if inside.iter().all(|path| !path.is_empty()) => {
                forget_all_but(&inside, parts)
            }
            _ => {}
        }
    }
}
