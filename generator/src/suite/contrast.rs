//! Finds the part in which the outcomes of two versions differ, if a caller could see one.

use sbst::abi::{FIRST_ITEMS, LONGEST_TEXT};

use super::parts;
use crate::codegen::statements::expected;
use crate::codegen::{Dialect, Names};
use crate::model::{
    Constructor, Contrast, DifferenceKind, FailureKind, Intent, Observed, Outcome, PrivateNames,
    ResultShape, Rounded, Side, Sides, Target, TestCase, differ_by_rounding,
};

/// A difference is hard to see in a longer literal.
const LONGEST_WHOLE: usize = 120;

pub struct Contraster<'a> {
    pub target: &'a Target<'a>,
    pub private_names: &'a PrivateNames,
    /// Whether the function gives the words of an error.
    pub gives_a_message: bool,
    /// Whether both versions give just the same in every run. A part that is unknown in only one is
    /// then a variant that the other lacks, or comes from a getter that panics.
    pub is_steady: bool,
}

/// How two values differ, and each of them without its other parts.
type Found = Option<(DifferenceKind, Sides<Observed>)>;

impl Contraster<'_> {
    /// Cuts the cases down to tests that tell the versions apart.
    pub fn contrast(&self, cases: &mut Sides<TestCase>) -> Option<DifferenceKind> {
        for side in [Side::Baseline, Side::Current] {
            let hangs =
                cases[side.other()].failure().is_some_and(|it| it.kind == FailureKind::Hang);
            let case = &mut cases[side];
            case.contrast = Some(if hangs { Contrast::Hangs } else { Contrast::Ends });
            if let Outcome::Failed(failure) = &mut case.outcome {
                // A test can expect a panic, and can only reproduce any other failure.
                let is_a_panic = failure.kind == FailureKind::Panic && !self.target.is_law;
                case.intent = Some(if is_a_panic { Intent::Deliberate } else { Intent::Accident });
                for message in failure.message.iter_mut().filter(|_| is_a_panic) {
                    *message = self.private_names.gist_of_panic(message).into();
                }
            }
        }
        if self.target.is_law {
            let is_broken_once =
                cases.baseline.failure().is_some() != cases.current.failure().is_some();
            return is_broken_once.then_some(DifferenceKind::Law);
        }
        match (&mut cases.baseline.outcome, &mut cases.current.outcome) {
            (Outcome::Returned(old), Outcome::Returned(new)) => {
                let shapes = self.target.observed_shapes(&cases.current.input);
                let (kind, kept) = self.of_parts(
                    shapes,
                    Sides { baseline: old, current: new },
                    self.gives_a_message,
                )?;
                (*old, *new) = (kept.baseline, kept.current);
                // The length of a message decides whether it fits into a full writer.
                Some(if self.gives_a_message { DifferenceKind::Message } else { kind })
            }
            (Outcome::Failed(old), Outcome::Failed(new)) => {
                match [old.kind, new.kind].map(|it| it == FailureKind::Panic) {
                    [true, true] => (old.message != new.message).then_some(DifferenceKind::Message),
                    [false, false] => None,
                    _ => Some(DifferenceKind::Failure),
                }
            }
            _ => {
                for case in [&mut cases.baseline, &mut cases.current] {
                    if let Outcome::Returned(values) = &mut case.outcome {
                        values.iter_mut().for_each(Observed::abridge);
                    }
                    parts::prune(self.target, case, false, 1);
                }
                Some(DifferenceKind::Failure)
            }
        }
    }

    /// The first of the gravest differences among the parts.
    fn of_parts<'s>(
        &self,
        shapes: impl IntoIterator<Item = &'s ResultShape>,
        parts: Sides<&[Observed]>,
        is_in_an_error: bool,
    ) -> Option<(DifferenceKind, Sides<Vec<Observed>>)> {
        let pairs = parts
            .baseline
            .iter()
            .zip(parts.current)
            .map(|(baseline, current)| Sides { baseline, current });
        let found =
            shapes.into_iter().zip(pairs).map(|(shape, pair)| self.of(shape, pair, is_in_an_error));
        let found = found.enumerate().filter_map(|(at, found)| Some((at, found?)));
        let (at, (kind, kept)) = found.min_by_key(|(_, (kind, _))| *kind)?;
        let alone = |side: Side| {
            let mut all = vec![Observed::Unknown; parts[side].len()];
            all[at] = kept[side].clone();
            all
        };
        Some((kind, Sides::each(alone)))
    }

    fn of(&self, shape: &ResultShape, values: Sides<&Observed>, is_in_an_error: bool) -> Found {
        let (kind, kept) = self.of_smallest_part(shape, values, is_in_an_error)?;
        let dialect = Dialect::default();
        let names = &mut Names::new(&dialect);
        // A value that has a literal reads best whole.
        let kept = Sides::each(|side| {
            match (values[side], expected::comparable(shape, values[side], names)) {
                (Observed::Float(_), _) | (_, None) => kept[side].clone(),
                (_, Some(literal)) if literal.len() > LONGEST_WHOLE => kept[side].clone(),
                (whole, Some(_)) => whole.clone(),
            }
        });
        Some((kind, kept))
    }

    fn of_smallest_part(
        &self,
        shape: &ResultShape,
        values: Sides<&Observed>,
        is_in_an_error: bool,
    ) -> Found {
        use Observed::{Approximate, Fields, Float, List, Printed, Text, Unknown, Variant};
        let whole = |kind| Some((kind, values.map(Observed::clone)));
        let of_words = if is_in_an_error { DifferenceKind::Message } else { DifferenceKind::Value };
        let fields = values.map(Observed::fields);
        match (shape, values.baseline, values.current) {
            (_, old, new) if old == new => None,
            (ResultShape::Pointer(to, _), ..) => self.of(to, values, is_in_an_error),
            // A text that is too long is not reported.
            (_, Unknown, Printed(_)) | (_, Printed(_), Unknown) => None,
            (_, Unknown, _) | (_, _, Unknown) => {
                let mut kept = values.map(Observed::clone);
                kept.baseline.abridge();
                kept.current.abridge();
                self.is_steady.then_some((DifferenceKind::Value, kept))
            }
            (_, Printed(old), Printed(new))
            | (_, Text { start: Some(old), .. }, Text { start: Some(new), .. }) => {
                let alike = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
                let is_public = ![old, new].iter().any(|it| self.is_private(shape, it));
                is_public.then(|| (of_words, values.map(|it| up_to_character(it, alike))))
            }
            (_, Text { len: old, .. }, Text { len: new, .. }) => {
                whole(of_words).filter(|_| old != new)
            }
            (_, &Float(old), &Float(new)) if old.is_nan() && new.is_nan() => None,
            (_, &Float(old), &Float(new)) => {
                let kind = if differ_by_rounding(old, new) {
                    DifferenceKind::Rounding
                } else {
                    DifferenceKind::Value
                };
                let exact = |value: f64, other| match Rounded::of(value)
                    .is_some_and(|it| it.admits(other))
                {
                    true => Approximate { value, tolerance: 0.0 },
                    false => Float(value),
                };
                Some((kind, Sides { baseline: exact(old, new), current: exact(new, old) }))
            }
            (
                _,
                Approximate { value, tolerance },
                Float(other) | Approximate { value: other, .. },
            )
            | (_, Float(other), Approximate { value, tolerance }) => whole(DifferenceKind::Value)
                .filter(|_| other.is_nan() || (value - other).abs() > 2.0 * tolerance),
            (ResultShape::Enum(variants), &Variant { index, .. }, &Variant { index: new, .. })
                if index == new =>
            {
                let is_an_error = is_in_an_error
                    || matches!(variants[index].constructor, Constructor::Prelude("Err"));
                let (kind, kept) = self.of_parts(variants[index].shapes(), fields, is_an_error)?;
                Some((kind, kept.map(|fields| Variant { index, fields })))
            }
            (_, Variant { .. }, Variant { .. }) => {
                Some((DifferenceKind::Value, values.map(only_its_variant)))
            }
            (_, Fields(_), Fields(_)) => {
                let (kind, kept) = self.of_parts(shape.fields(), fields, is_in_an_error)?;
                Some((kind, kept.map(Fields)))
            }
            (
                ResultShape::List(item, _),
                List { len, items: old, is_sorted },
                List { len: other, items: new, is_sorted: is_other_sorted },
            ) => match (len == other, is_sorted | is_other_sorted) {
                (false, _) => Some((
                    DifferenceKind::Value,
                    Sides { baseline: *len, current: *other }.map(|len| List {
                        len,
                        items: Vec::new(),
                        is_sorted: false,
                    }),
                )),
                (true, true) => whole(DifferenceKind::Value)
                    .filter(|_| old.iter().any(|it| count(old, it) != count(new, it))),
                (true, false) => {
                    let items = Sides { baseline: &old[..], current: &new[..] };
                    let (kind, kept) =
                        self.of_parts(std::iter::repeat(&**item), items, is_in_an_error)?;
                    Some((kind, kept.map(|items| List { len: *len, items, is_sorted: false })))
                }
            },
            // The entries of a table are left out if they vary.
            (
                _,
                Observed::Unordered { len, entries: old },
                Observed::Unordered { len: other, entries: new },
            ) => (len != other || old.len() == new.len()).then(|| {
                let baseline = Observed::Unordered { len: *len, entries: lacking_in(new, old) };
                let current = Observed::Unordered { len: *other, entries: lacking_in(old, new) };
                (DifferenceKind::Value, Sides { baseline, current })
            }),
            _ => whole(DifferenceKind::Value),
        }
    }

    fn is_private(&self, shape: &ResultShape, text: &str) -> bool {
        let is_debug_text =
            matches!(shape, ResultShape::Opaque) || self.target.function.implements("Debug", "fmt");
        match shape {
            _ if is_debug_text => self.private_names.are_in_debug_text(text),
            ResultShape::Displayed => self.private_names.has_a_field(text),
            _ => false,
        }
    }
}

fn count(items: &[Observed], item: &Observed) -> usize {
    items.iter().filter(|it| *it == item).count()
}

/// The first few `entries` that are not among the `others`.
fn lacking_in(others: &[Vec<Observed>], entries: &[Vec<Observed>]) -> Vec<Vec<Observed>> {
    entries.iter().filter(|it| !others.contains(it)).take(FIRST_ITEMS).cloned().collect()
}

/// A long text without what follows the character in position `last`.
fn up_to_character(value: &Observed, last: usize) -> Observed {
    match value {
        Observed::Text { len, start: Some(start) } if *len > LONGEST_TEXT => {
            Observed::Text { len: *len, start: Some(start.chars().take(last + 1).collect()) }
        }
        short => short.clone(),
    }
}

/// A variant with only the variants and the numbers that are directly inside it.
fn only_its_variant(value: &Observed) -> Observed {
    match value {
        Observed::Variant { index, fields } => Observed::Variant {
            index: *index,
            fields: fields.iter().map(only_its_variant).collect(),
        },
        Observed::Bool(_) | Observed::Char(_) | Observed::Int(_) => value.clone(),
        _ => Observed::Unknown,
    }
}
