//! Tells from their reports whether two versions differ. This only finds suspects: the types are not known here.

use sbst::abi::{Datum, SideEffect, SideEffects};

use super::agreement::decoded;
use crate::execute::protocol::{Divergence, Ending, Latitude};
use crate::model::{PrivateNames, STATE, differ_by_rounding};

/// How one call has ended.
pub struct Ended {
    pub ending: Ending,
    pub effects: SideEffects,
    pub steps: u64,
    pub report: Vec<u8>,
}

pub struct Judge<'a> {
    pub private_names: &'a PrivateNames,
    pub latitude: Latitude,
}

/// A part of the report in each run of each version.
type Parts<'d> = [Vec<&'d Datum>; 2];

impl Judge<'_> {
    /// The gravest way in which the versions differ, in what each does the same in all the `runs`.
    pub fn divergence(&self, runs: &[[Ended; 2]]) -> Option<Divergence> {
        let [ours, theirs] = runs.first()?;
        let is_steady =
            runs.iter().all(|[a, b]| (a.ending, b.ending) == (ours.ending, theirs.ending));
        if !is_steady || (ours.ending == theirs.ending && ours.report == theirs.report) {
            return None;
        } else if ours.ending != theirs.ending {
            return Some(Divergence::Ending(ours.ending as u8, theirs.ending as u8));
        }
        let has_any_order = self.latitude.has_any_order
            || [SideEffect::HashOrder, SideEffect::LongHashOrder]
                .iter()
                .any(|&it| ours.effects.has(it) || theirs.effects.has(it));
        let read = |ended: &Ended| {
            let mut datum = decoded(&ended.report);
            match (ended.ending, datum.parts()) {
                (Ending::Returned, _) if has_any_order => sort_lists(&mut datum),
                (Ending::Returned, _) => {}
                // The place of a panic is no part of what a function does.
                (_, [_, _, _, Datum::Text(message)]) => {
                    datum = Datum::Text(self.private_names.gist_of_panic(message).into())
                }
                _ => datum = Datum::Text(String::new()),
            }
            datum
        };
        let data = [0, 1].map(|side| Vec::from_iter(runs.iter().map(|run| read(&run[side]))));
        let divergence = self.of_parts(data.each_ref().map(|runs| runs.iter().collect()))?;
        Some(if ours.ending == Ending::Returned { divergence } else { Divergence::PanicMessage })
    }

    fn of_parts(&self, parts: Parts) -> Option<Divergence> {
        let is_steady = |runs: &Vec<&Datum>| runs.iter().all(|it| is_same(it, runs[0]));
        let (ours, theirs) = (parts[0][0], parts[1][0]);
        let if_steady = |divergence| parts.iter().all(is_steady).then_some(divergence);
        match (ours, theirs) {
            _ if is_same(ours, theirs) => None,
            _ if ours.parts().first() == Some(&Datum::Signed(STATE)) => {
                if_steady(Divergence::State)
            }
            // A text that is too long is not reported.
            (Datum::Text(_), Datum::Unknown) | (Datum::Unknown, Datum::Text(_)) => None,
            _ if self.is_private(ours) || self.is_private(theirs) => if_steady(Divergence::State),
            _ if text_of(ours).is_some() && text_of(theirs).is_some() => {
                if_steady(Divergence::Text)
            }
            (Datum::Float(a), Datum::Float(b)) if differ_by_rounding(*a, *b) => {
                if_steady(Divergence::Rounding)
            }
            (Datum::List(a), Datum::List(b)) => {
                let lengths = parts
                    .each_ref()
                    .map(|runs| Vec::from_iter(runs.iter().map(|it| it.parts().len())));
                let are_steady = lengths.iter().all(|all| all.iter().all(|len| *len == all[0]));
                if a.len() != b.len() || !are_steady {
                    return are_steady.then_some(Divergence::Value);
                }
                let column = |at: usize| {
                    parts.each_ref().map(|runs| runs.iter().map(|it| &it.parts()[at]).collect())
                };
                (0..a.len()).filter_map(|at| self.of_parts(column(at))).max()
            }
            _ => if_steady(Divergence::Value),
        }
    }

    fn is_private(&self, datum: &Datum) -> bool {
        text_of(datum).is_some_and(|text| match datum {
            _ if self.latitude.is_debug_text => self.private_names.are_in_debug_text(text),
            Datum::Text(_) => self.private_names.has_a_field(text),
            _ => false,
        })
    }
}

/// What `Display` or `Debug` has printed, or a string, which comes after its length.
fn text_of(datum: &Datum) -> Option<&str> {
    match (datum, datum.parts()) {
        (Datum::Text(text), _) => Some(text),
        (_, [Datum::Unsigned(len), Datum::Text(text)]) if *len >= text.len() as u128 => Some(text),
        _ => None,
    }
}

fn is_same(a: &Datum, b: &Datum) -> bool {
    match (a, b) {
        (Datum::Float(x), Datum::Float(y)) => x == y || (x.is_nan() && y.is_nan()),
        _ => a == b,
    }
}

/// Sorts the items of each list, which come after its length.
fn sort_lists(datum: &mut Datum) {
    let Datum::List(parts) = datum else { return };
    parts.iter_mut().for_each(sort_lists);
    if let [Datum::Unsigned(len), Datum::List(items)] = &mut parts[..]
        && *len == items.len() as u128
    {
        items.sort_by_cached_key(|item| format!("{item:?}"));
    }
}

#[test]
fn a_part_that_varies_hides_no_difference_beside_it() {
    let ended = |time, value| {
        let mut report = Vec::new();
        Datum::List(vec![Datum::Unsigned(time), Datum::Signed(value)]).encode(&mut report);
        Ended { ending: Ending::Returned, effects: SideEffects(0), steps: 0, report }
    };
    let latitude = Latitude { has_any_order: false, is_debug_text: false };
    let judge = Judge { private_names: &PrivateNames::default(), latitude };
    let runs = |new| [[ended(1, 7), ended(2, new)], [ended(3, 7), ended(4, new)]];
    assert_eq!([7, 8].map(|new| judge.divergence(&runs(new))), [None, Some(Divergence::Value)]);
}
