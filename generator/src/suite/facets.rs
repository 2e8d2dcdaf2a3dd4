//! The parts of a result that can be asserted one by one, and which of them are worth it.

use std::cmp::Reverse;

use sbst::abi::Datum;
use sbst_search::Goal;

use super::expected;
use super::names::{Dialect, Names};
use super::{Case, Subject, body};
use crate::execute::{Outcome, Witnesses};
use crate::plan::{Lens, View};

/// Up to this many, an assertion stays if it adds a kill to its own test. Any further one must
/// add a kill to the suite.
const FREE_ASSERTIONS: usize = 3;

struct Facet {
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

pub fn paths(subject: &Subject, case: &Case) -> Vec<Vec<usize>> {
    facets(subject, case).into_iter().map(|facet| facet.path).collect()
}

fn facets(subject: &Subject, case: &Case) -> Vec<Facet> {
    let mut facets = Vec::new();
    if let Outcome::Returned(data) = &case.outcome {
        for (at, (view, datum)) in
            body::observed_views(subject, &case.input).into_iter().zip(data).enumerate()
        {
            collect(view, datum, &[at], &mut facets);
        }
    }
    facets.truncate(Witnesses::MOST);
    facets
}

fn collect(view: &View, datum: &Datum, path: &[usize], facets: &mut Vec<Facet>) {
    let facet = |steps: &[usize], role| Facet { path: [path, steps].concat(), role };
    let each = |views: Vec<&View>, first: usize, facets: &mut Vec<Facet>| {
        for (at, (view, datum)) in
            views.into_iter().zip(datum.parts().iter().skip(first)).enumerate()
        {
            collect(view, datum, &[path, &[first + at]].concat(), facets);
        }
    };
    let is_whole =
        expected::comparable(view, datum, &mut Names::new(&Dialect::default())).is_some();
    match (view, expected::variant(view, datum)) {
        _ if *datum == Datum::Unknown => {}
        (View::Tuple(fields), _) if !is_whole || fields.is_empty() => {
            each(fields.iter().collect(), 0, facets)
        }
        _ if is_whole => facets.push(facet(&[], Role::Value)),
        (View::Pointer(to, _), _) => collect(to, datum, path, facets),
        (_, Some((variant, _))) => {
            let is_enum = matches!(view, View::Enum(_));
            facets.extend(is_enum.then(|| facet(&[0], Role::Frame)));
            each(variant.fields.iter().map(|(_, view)| view).collect(), is_enum.into(), facets);
        }
        (View::Sealed(lenses), _) => {
            for (at, ((lens, view), datum)) in lenses.iter().zip(datum.parts()).enumerate() {
                match lens {
                    Lens::Debug => facets
                        .extend((*datum != Datum::Unknown).then(|| facet(&[at], Role::Private))),
                    _ => collect(view, datum, &[path, &[at]].concat(), facets),
                }
            }
        }
        (View::List(item, _), _) if !expected::is_sorted(datum) => {
            facets.push(facet(&[0], Role::Frame));
            let items = expected::sized(datum).map_or(&[][..], |(_, items)| items.parts());
            for (at, datum) in items.iter().enumerate() {
                collect(item, datum, &[path, &[1, at]].concat(), facets);
            }
        }
        _ => facets.push(facet(&[], Role::Value)),
    }
}

impl Facet {
    /// Whether asserting `other` takes asserting this.
    fn is_needed_by(&self, other: &Self) -> bool {
        self.path == other.path
            || (self.role == Role::Frame
                && other.path.starts_with(&self.path[..self.path.len() - 1]))
    }
}

/// Forgets the parts of a case's results that are not worth an assertion, and the kills that only
/// those would make.
pub fn prune(subject: &Subject, case: &mut Case, is_hunted: bool) {
    let facets = facets(subject, case);
    let Outcome::Returned(data) = &mut case.outcome else { return };
    let mut kept = vec![false; facets.len()];
    let keep = |chosen: usize, kept: &mut [bool]| {
        kept.iter_mut()
            .zip(&facets)
            .for_each(|(is_kept, facet)| *is_kept |= facet.is_needed_by(&facets[chosen]));
    };
    // The result and each changed argument say something, whatever the mutants do.
    for value in 0..data.len() {
        let own = (0..facets.len()).filter(|&at| facets[at].path[0] == value);
        let best = own.min_by_key(|&at| facets[at].role);
        best.into_iter().for_each(|best| keep(best, &mut kept));
    }
    // Which error it is takes no further line.
    if let Some(error) =
        facets.iter().position(|facet| facet.role == Role::Frame && facet.path == [0, 1, 0])
    {
        keep(error, &mut kept);
    }
    let is_seen = |witnesses: Witnesses, kept: &[bool]| {
        witnesses == Witnesses::ANY || (0..kept.len()).any(|at| kept[at] && witnesses.include(at))
    };
    let count = |kept: &[bool]| {
        facets
            .iter()
            .zip(kept)
            .filter(|(facet, is_kept)| **is_kept && facet.role != Role::Frame)
            .count()
    };
    for duties_only in [true, false] {
        while duties_only || count(&kept) < FREE_ASSERTIONS {
            let wanted = case.kills.iter().filter(|(mutant, witnesses)| {
                !is_seen(*witnesses, &kept)
                    && (!duties_only || case.duties.contains(&Goal::Kill(*mutant)))
            });
            let wanted: Vec<_> = wanted.map(|(_, witnesses)| *witnesses).collect();
            let gain = |at: usize| wanted.iter().filter(|witnesses| witnesses.include(at)).count();
            let offers = (0..facets.len())
                .filter(|&at| gain(at) > 0 && (duties_only || facets[at].role != Role::Private));
            let Some(best) =
                offers.min_by_key(|&at| (facets[at].role == Role::Private, Reverse(gain(at))))
            else {
                break;
            };
            keep(best, &mut kept);
        }
    }
    // With no mutants to go by, the first few are as good as any.
    for at in (0..facets.len()).filter(|&at| !is_hunted && facets[at].role != Role::Private) {
        if count(&kept) < FREE_ASSERTIONS {
            keep(at, &mut kept);
        }
    }
    case.kills.retain(|(_, witnesses)| is_seen(*witnesses, &kept));
    let paths: Vec<_> = facets
        .iter()
        .zip(kept)
        .filter(|(_, is_kept)| *is_kept)
        .map(|(facet, _)| &facet.path[..])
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
