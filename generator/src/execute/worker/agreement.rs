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

/// Forgets each text that has a temporary `folder` in it, as no test can assert that.
pub fn forget_paths(datum: &mut Datum, folder: &str) {
    let Datum::List(parts) = datum else { return };
    match &parts[..] {
        // A text is reported with its length.
        [Datum::Unsigned(_), Datum::Text(text)] if text.contains(folder) => *datum = Datum::Unknown,
        _ => parts.iter_mut().for_each(|part| forget_paths(part, folder)),
    }
}

#[test]
fn a_mutant_does_not_show_in_a_temporary_path() {
    let text =
        |it: &str| Datum::List(vec![Datum::Unsigned(it.len() as u128), Datum::Text(it.into())]);
    let mut real = Datum::List(vec![text("/scratch/a"), text("b")]);
    forget_paths(&mut real, "/scratch");
    assert!(admits(&real, &Datum::List(vec![text(""), text("b")])));
    assert!(!admits(&real, &Datum::List(vec![text("/scratch/a"), text("c")])));
}
