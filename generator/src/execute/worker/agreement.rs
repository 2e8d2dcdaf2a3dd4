//! Compares the reports of two calls, as the assertions of a test would.

use sbst::abi::Datum;

use crate::model::Rounded;

pub fn decoded(mut report: &[u8]) -> Datum {
    Datum::decode(&mut report).unwrap_or(Datum::Unknown)
}

/// Whether assertions of what is known of `real` hold for `seen`.
pub fn admits(real: &Datum, seen: &Datum) -> bool {
    match (real, seen) {
        (Datum::Unknown, _) => true,
        (Datum::List(real), Datum::List(seen)) => {
            real.len() == seen.len() && real.iter().zip(seen).all(|(real, seen)| admits(real, seen))
        }
        (Datum::Float(real), Datum::Float(seen)) => {
            real == seen
                || (real.is_nan() && seen.is_nan())
                || Rounded::of(*real).is_some_and(|it| it.admits(*seen))
        }
        _ => real == seen,
    }
}

pub fn agreed(first: Datum, second: &Datum) -> Datum {
    match (first, second) {
        (Datum::List(first), Datum::List(second)) if first.len() == second.len() => {
            Datum::List(first.into_iter().zip(second).map(|(a, b)| agreed(a, b)).collect())
        }
        (first, _) if admits(&first, second) => first,
        _ => Datum::Unknown,
    }
}
