//! Keeps what all the reruns of a test agree on, so that no test is flaky.

use std::cmp::Ordering;

use sbst::abi::{Datum, SideEffect};

use super::expected::sized;
use super::{Intent, Target, TestCase};
use crate::execute::{Failure, Hazard, Outcome, Reruns};
use crate::plan::{Pointer, ResultShape};

/// Why an input that made a side effect is never written as a test.
pub fn refusal(effect: SideEffect) -> &'static str {
    match effect {
        SideEffect::Write => "it tries to change files",
        SideEffect::Process => "it tries to start or signal a process",
        SideEffect::Network => "it tries to use the network",
        SideEffect::OtherCall => "it tries a system call that the sandbox forbids",
        SideEffect::StandardInput => "it reads standard input",
        SideEffect::OtherFile | SideEffect::PackageFile => "it depends on files",
        SideEffect::Environment => "it depends on the environment",
        SideEffect::SetsVariable => "it changes the environment, which other tests share",
        SideEffect::HashOrder => "it changes between runs, with the order of a hash table",
        SideEffect::LongHashOrder => "it may depend on the order of a large hash table",
        SideEffect::Toolchain => "it depends on a hash or a type's name, which Rust may change",
        SideEffect::Backtrace => "it depends on RUST_BACKTRACE",
        SideEffect::Clock => "it depends on the clock",
        SideEffect::Random => "it depends on random numbers",
        SideEffect::Maths => "it depends on the platform's maths library",
    }
}

/// Cuts a test's expectations down to the stable ones. The error is the reason to leave it out.
pub fn stabilise(
    case: &mut TestCase,
    target: &Target,
    reruns: &Reruns,
    checkout: &str,
) -> Result<(), &'static str> {
    let causes = [
        SideEffect::Clock,
        SideEffect::Random,
        SideEffect::PackageFile,
        SideEffect::Toolchain,
        SideEffect::HashOrder,
        SideEffect::Maths,
        SideEffect::Backtrace,
    ];
    let cause = causes.into_iter().find(|&effect| reruns.effects.has(effect));
    let varies = cause.map_or(
        "it changes between runs, as with hash order, addresses, threads or earlier calls",
        refusal,
    );
    match (reruns.effects.refused(), reruns.hazard) {
        (Some(effect), _) => return Err(refusal(effect)),
        // It is ignored, so it need only be harmless. Verification shows whether it fails.
        _ if case.is_reproduction() => return Ok(()),
        _ if reruns.effects.has(SideEffect::LongHashOrder) => {
            return Err(refusal(SideEffect::LongHashOrder));
        }
        (_, Some(Hazard::LeavesAThread)) => return Err("it leaves a thread running"),
        (_, Some(Hazard::Poisons)) if case.failure().is_some() => {
            case.intent = Some(Intent::Poisons);
            return Ok(());
        }
        (_, Some(_)) => return Err(varies),
        (_, None) => {}
    }
    // A comparison with the time may come out the same on all but one day. Its distance does not.
    let mut traces =
        reruns.observations.iter().map(|one| &one.run.hits).filter(|hits| !hits.is_empty());
    let first = traces.next();
    if matches!(cause, Some(SideEffect::Clock | SideEffect::Random))
        && traces.any(|hits| Some(hits) != first)
    {
        return Err(varies);
    }

    let outcomes = reruns
        .observations
        .iter()
        .map(|observation| observation.outcome.as_ref().map_err(|_| varies));
    let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
    let judge = Judge { checkout, allows_rounding: reruns.effects.has(SideEffect::Maths) };
    let stable = match &case.outcome {
        Outcome::Failed(failure) => {
            Outcome::Failed(judge.failure(failure, &outcomes).ok_or(varies)?)
        }
        // The package's own files are there wherever the test is, but may be edited.
        Outcome::Returned(_) if reruns.effects.has(SideEffect::PackageFile) => {
            case.uncheck("The result depends on the package's files, so it is not checked.");
            return Ok(());
        }
        Outcome::Returned(data) => {
            Outcome::Returned(judge.results(target, data, &outcomes, &case.input).ok_or(varies)?)
        }
    };
    let asserted_before = super::body::asserts_anything(target, case);
    let is_in_checkout = format!("{:?}", case.outcome).contains(checkout);
    case.outcome = stable;
    match asserted_before && !super::body::asserts_anything(target, case) {
        true if is_in_checkout => Err("it depends on where the project is"),
        true => Err(varies),
        false => Ok(()),
    }
}

struct Judge<'a> {
    checkout: &'a str,
    /// Whether floats may differ in their last digits.
    allows_rounding: bool,
}

impl Judge<'_> {
    /// Every run must fail in the same place. The message is kept as far as all agree on it.
    fn failure(&self, first: &Failure, others: &[&Outcome]) -> Option<Failure> {
        let mut message = first.message.clone().unwrap_or_default();
        message.truncate(message.find(self.checkout).unwrap_or(message.len()));
        for other in others {
            let Outcome::Failed(other) = other else { return None };
            let text = (other.place == first.place)
                .then(|| other.message.as_deref().unwrap_or_default())?;
            if !text.starts_with(&message) {
                let agreed: String = message
                    .chars()
                    .zip(text.chars())
                    .take_while(|(a, b)| a == b)
                    .map(|(a, _)| a)
                    .collect();
                // The first digits of an address or a time may agree by chance.
                message = agreed.trim_end_matches(char::is_alphanumeric).into();
            }
        }
        Some(Failure { message: Some(message).filter(|text| !text.is_empty()), ..first.clone() })
    }

    fn results(
        &self,
        target: &Target,
        first: &[Datum],
        others: &[&Outcome],
        input: &sbst_search::Value,
    ) -> Option<Vec<Datum>> {
        let mut runs = vec![first];
        for other in others {
            let Outcome::Returned(data) = other else { return None };
            runs.push(data);
        }
        let shapes = super::body::observed_shapes(target, input).into_iter().enumerate();
        shapes
            .map(|(at, shape)| {
                Some(self.common(
                    shape,
                    &runs.iter().map(|data| data.get(at)).collect::<Option<Vec<_>>>()?,
                ))
            })
            .collect()
    }

    /// What the observations of one value have in common. The rest is `Unknown`.
    fn common(&self, shape: &ResultShape, seen: &[&Datum]) -> Datum {
        let first = seen[0];
        let column = |of: &[&'_ Datum], at: usize, shape: &ResultShape| match of
            .iter()
            .map(|datum| datum.parts().get(at))
            .collect::<Option<Vec<_>>>()
        {
            Some(cells) => self.common(shape, &cells),
            None => Datum::Unknown,
        };
        let fields = |shapes: &mut dyn Iterator<Item = &ResultShape>, skip: usize| {
            let fields = shapes.enumerate().map(|(at, shape)| column(seen, skip + at, shape));
            Datum::List(first.parts().iter().take(skip).cloned().chain(fields).collect())
        };
        let agree_on_first_part =
            seen.iter().all(|datum| datum.parts().first() == first.parts().first());
        match shape {
            _ if self.names_the_checkout(shape, first) => Datum::Unknown,
            ResultShape::Pointer(to, _) => self.common(to, seen),
            ResultShape::Tuple(shapes) => fields(&mut shapes.iter(), 0),
            ResultShape::Struct(only) => fields(&mut only.fields.iter().map(|(_, shape)| shape), 0),
            ResultShape::Sealed(inspectors) => {
                fields(&mut inspectors.iter().map(|(_, shape)| shape), 0)
            }
            ResultShape::Enum(_) if agree_on_first_part => {
                match super::expected::variant(shape, first) {
                    Some((variant, _)) => {
                        fields(&mut variant.fields.iter().map(|(_, shape)| shape), 1)
                    }
                    None => Datum::Unknown,
                }
            }
            ResultShape::List(item, _) if agree_on_first_part => {
                let Some(lists) =
                    seen.iter().map(|datum| Some(sized(datum)?.1)).collect::<Option<Vec<_>>>()
                else {
                    return Datum::Unknown;
                };
                let items =
                    (0..lists[0].parts().len()).map(|at| column(&lists, at, item)).collect();
                let in_place = vec![first.parts()[0].clone(), Datum::List(items)];
                Datum::List(
                    sorted_alike(item, seen)
                        .filter(|_| seen.iter().any(|datum| *datum != first))
                        .unwrap_or(in_place),
                )
            }
            _ if seen.iter().all(|datum| is_same(datum, first)) => first.clone(),
            ResultShape::Text(_) | ResultShape::Unordered(_) if agree_on_first_part => {
                Datum::List(vec![first.parts()[0].clone(), Datum::Unknown])
            }
            ResultShape::Float { single } if self.allows_rounding => {
                approximate(seen, *single).unwrap_or(Datum::Unknown)
            }
            _ => Datum::Unknown,
        }
    }

    fn names_the_checkout(&self, shape: &ResultShape, datum: &Datum) -> bool {
        let text = if let ResultShape::Text(_) = shape {
            sized(datum).map(|(_, text)| text)
        } else {
            Some(datum)
        };
        matches!(text, Some(Datum::Text(text)) if text.contains(self.checkout))
    }
}

fn is_same(a: &Datum, b: &Datum) -> bool {
    a == b || matches!((a, b), (Datum::Float(a), Datum::Float(b)) if a.is_nan() && b.is_nan())
}

/// A float as its value and a tolerance, which is far above the spread that one last digit made.
fn approximate(seen: &[&Datum], single: bool) -> Option<Datum> {
    let values = seen.iter().map(|datum| {
        if let Datum::Float(x) = datum { Some(*x).filter(|x| x.is_finite()) } else { None }
    });
    let values = values.collect::<Option<Vec<f64>>>()?;
    let spread = values.iter().map(|x| (x - values[0]).abs()).fold(0.0, f64::max);
    let tolerance = (spread * 32.0).max(values[0].abs() * if single { 1e-6 } else { 1e-12 });
    let tolerance = format!("1e{}", tolerance.log10().ceil()).parse().ok()?;
    (tolerance <= values[0].abs().max(1.0) / 100.0)
        .then(|| Datum::List(vec![Datum::Float(values[0]), Datum::Float(tolerance)]))
}

/// A list that has the same items in every run, as its length, its sorted items and a third part
/// that marks it so.
fn sorted_alike(item: &ResultShape, seen: &[&Datum]) -> Option<Vec<Datum>> {
    let sorted = |datum: &Datum| {
        let (len, items) = sized(datum)?;
        let mut items = items.parts().to_vec();
        items.sort_by(|a, b| order(item, a, b));
        (items.len() == len).then_some(items)
    };
    let first = sorted(seen[0]).filter(|_| is_ordered(item))?;
    let is_alike = seen.iter().all(|datum| sorted(datum).as_ref() == Some(&first));
    is_alike.then(|| vec![Datum::Unsigned(first.len() as u128), Datum::List(first), Datum::Unknown])
}

/// Whether it is surely `Ord` and `Clone`.
fn is_ordered(shape: &ResultShape) -> bool {
    match shape {
        ResultShape::Bool | ResultShape::Char | ResultShape::Int(_) | ResultShape::Text(_) => true,
        ResultShape::Tuple(fields) => shape.is_comparable() && fields.iter().all(is_ordered),
        ResultShape::Pointer(to, pointer) => *pointer == Pointer::Shared && is_ordered(to),
        _ => false,
    }
}

/// The order that `sort` will give.
fn order(shape: &ResultShape, a: &Datum, b: &Datum) -> Ordering {
    match (shape, a, b) {
        (ResultShape::Pointer(to, _), ..) => order(to, a, b),
        (_, Datum::Signed(a), Datum::Signed(b)) => a.cmp(b),
        (_, Datum::Unsigned(a), Datum::Unsigned(b)) => a.cmp(b),
        (_, Datum::Text(a), Datum::Text(b)) => a.cmp(b),
        (ResultShape::Text(_), ..) => {
            sized(a).zip(sized(b)).map_or(Ordering::Equal, |(a, b)| order(shape, a.1, b.1))
        }
        (ResultShape::Tuple(fields), ..) => {
            let each = fields.iter().zip(a.parts().iter().zip(b.parts()));
            each.fold(Ordering::Equal, |so_far, (shape, (a, b))| {
                so_far.then_with(|| order(shape, a, b))
            })
        }
        _ => Ordering::Equal,
    }
}
