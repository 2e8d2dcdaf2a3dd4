//! Keeps what all the reruns of a test agree on, so that no test is flaky.

use std::cmp::Ordering;

use sbst::abi::{Contact, Datum};

use super::expected::sized;
use super::{Case, Intent, Subject};
use crate::execute::{Failure, Hazard, Outcome, Reruns};
use crate::plan::{Pointer, View};

/// Why an input that made a contact is never written as a test.
pub fn refusal(contact: Contact) -> &'static str {
    match contact {
        Contact::Write => "it tries to change files",
        Contact::Process => "it tries to start or signal a process",
        Contact::Network => "it tries to use the network",
        Contact::OtherCall => "it tries a system call that the sandbox forbids",
        Contact::StandardInput => "it reads standard input",
        Contact::OtherFile | Contact::PackageFile => "it depends on files",
        Contact::Environment => "it depends on the environment",
        Contact::SetsVariable => "it changes the environment, which other tests share",
        Contact::HashOrder => "it changes between runs, with the order of a hash table",
        Contact::LongHashOrder => "it may depend on the order of a large hash table",
        Contact::Toolchain => "it depends on a hash or a type's name, which Rust may change",
        Contact::Backtrace => "it depends on RUST_BACKTRACE",
        Contact::Clock => "it depends on the clock",
        Contact::Random => "it depends on random numbers",
        Contact::Maths => "it depends on the platform's maths library",
    }
}

/// Cuts a test's expectations down to the stable ones. The error is the reason to leave it out.
pub fn stabilise(
    case: &mut Case,
    subject: &Subject,
    reruns: &Reruns,
    checkout: &str,
) -> Result<(), &'static str> {
    let causes = [
        Contact::Clock,
        Contact::Random,
        Contact::PackageFile,
        Contact::Toolchain,
        Contact::HashOrder,
        Contact::Maths,
        Contact::Backtrace,
    ];
    let cause = causes.into_iter().find(|&contact| reruns.contacts.has(contact));
    let varies = cause.map_or(
        "it changes between runs, as with hash order, addresses, threads or earlier calls",
        refusal,
    );
    match (reruns.contacts.refused(), reruns.hazard) {
        (Some(contact), _) => return Err(refusal(contact)),
        // It is ignored, so it need only be harmless. Verification shows whether it fails.
        _ if case.is_reproduction() => return Ok(()),
        _ if reruns.contacts.has(Contact::LongHashOrder) => {
            return Err(refusal(Contact::LongHashOrder));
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
    if matches!(cause, Some(Contact::Clock | Contact::Random))
        && traces.any(|hits| Some(hits) != first)
    {
        return Err(varies);
    }

    let outcomes = reruns
        .observations
        .iter()
        .map(|observation| observation.outcome.as_ref().map_err(|_| varies));
    let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
    let judge = Judge { checkout, allows_rounding: reruns.contacts.has(Contact::Maths) };
    let stable = match &case.outcome {
        Outcome::Failed(failure) => {
            Outcome::Failed(judge.failure(failure, &outcomes).ok_or(varies)?)
        }
        // The package's own files are there wherever the test is, but may be edited.
        Outcome::Returned(_) if reruns.contacts.has(Contact::PackageFile) => {
            case.uncheck("The result depends on the package's files, so it is not checked.");
            return Ok(());
        }
        Outcome::Returned(data) => {
            Outcome::Returned(judge.results(subject, data, &outcomes, &case.input).ok_or(varies)?)
        }
    };
    let asserted_before = super::body::asserts_anything(subject, case);
    let is_in_checkout = format!("{:?}", case.outcome).contains(checkout);
    case.outcome = stable;
    match asserted_before && !super::body::asserts_anything(subject, case) {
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
        subject: &Subject,
        first: &[Datum],
        others: &[&Outcome],
        input: &sbst_search::Value,
    ) -> Option<Vec<Datum>> {
        let mut runs = vec![first];
        for other in others {
            let Outcome::Returned(data) = other else { return None };
            runs.push(data);
        }
        let views = super::body::observed_views(subject, input).into_iter().enumerate();
        views
            .map(|(at, view)| {
                Some(self.common(
                    view,
                    &runs.iter().map(|data| data.get(at)).collect::<Option<Vec<_>>>()?,
                ))
            })
            .collect()
    }

    /// What the observations of one value have in common. The rest is `Unknown`.
    fn common(&self, view: &View, seen: &[&Datum]) -> Datum {
        let first = seen[0];
        let column = |of: &[&'_ Datum], at: usize, view: &View| match of
            .iter()
            .map(|datum| datum.parts().get(at))
            .collect::<Option<Vec<_>>>()
        {
            Some(cells) => self.common(view, &cells),
            None => Datum::Unknown,
        };
        let fields = |views: &mut dyn Iterator<Item = &View>, skip: usize| {
            let fields = views.enumerate().map(|(at, view)| column(seen, skip + at, view));
            Datum::List(first.parts().iter().take(skip).cloned().chain(fields).collect())
        };
        let agree_on_first_part =
            seen.iter().all(|datum| datum.parts().first() == first.parts().first());
        match view {
            _ if self.names_the_checkout(view, first) => Datum::Unknown,
            View::Pointer(to, _) => self.common(to, seen),
            View::Tuple(views) => fields(&mut views.iter(), 0),
            View::Struct(only) => fields(&mut only.fields.iter().map(|(_, view)| view), 0),
            View::Sealed(lenses) => fields(&mut lenses.iter().map(|(_, view)| view), 0),
            View::Enum(_) if agree_on_first_part => match super::expected::variant(view, first) {
                Some((variant, _)) => fields(&mut variant.fields.iter().map(|(_, view)| view), 1),
                None => Datum::Unknown,
            },
            View::List(item, _) if agree_on_first_part => {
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
            View::Text(_) | View::Unordered(_) if agree_on_first_part => {
                Datum::List(vec![first.parts()[0].clone(), Datum::Unknown])
            }
            View::Float { single } if self.allows_rounding => {
                approximate(seen, *single).unwrap_or(Datum::Unknown)
            }
            _ => Datum::Unknown,
        }
    }

    fn names_the_checkout(&self, view: &View, datum: &Datum) -> bool {
        let text =
            if let View::Text(_) = view { sized(datum).map(|(_, text)| text) } else { Some(datum) };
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
fn sorted_alike(item: &View, seen: &[&Datum]) -> Option<Vec<Datum>> {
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
fn is_ordered(view: &View) -> bool {
    match view {
        View::Bool | View::Char | View::Int(_) | View::Text(_) => true,
        View::Tuple(fields) => view.is_comparable() && fields.iter().all(is_ordered),
        View::Pointer(to, pointer) => *pointer == Pointer::Shared && is_ordered(to),
        _ => false,
    }
}

/// The order that `sort` will give.
fn order(view: &View, a: &Datum, b: &Datum) -> Ordering {
    match (view, a, b) {
        (View::Pointer(to, _), ..) => order(to, a, b),
        (_, Datum::Signed(a), Datum::Signed(b)) => a.cmp(b),
        (_, Datum::Unsigned(a), Datum::Unsigned(b)) => a.cmp(b),
        (_, Datum::Text(a), Datum::Text(b)) => a.cmp(b),
        (View::Text(_), ..) => {
            sized(a).zip(sized(b)).map_or(Ordering::Equal, |(a, b)| order(view, a.1, b.1))
        }
        (View::Tuple(fields), ..) => {
            let each = fields.iter().zip(a.parts().iter().zip(b.parts()));
            each.fold(Ordering::Equal, |so_far, (view, (a, b))| {
                so_far.then_with(|| order(view, a, b))
            })
        }
        _ => Ordering::Equal,
    }
}
