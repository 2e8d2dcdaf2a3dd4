//! What several runs of one input have in common. The rest is not asserted.

use std::cmp::Ordering;

use crate::model::{Failure, Observed, Outcome, Pointer, ResultShape};

/// `io::Error` puts this after a message that differs from system to system.
const SYSTEMS_ERROR: &str = " (os error ";

pub struct Consensus<'a> {
    /// The project's folder. A test must not expect a text that names it.
    pub checkout: &'a str,
    /// Whether floats may differ in their last digits.
    pub allows_rounding: bool,
}

impl Consensus<'_> {
    /// Every run must fail, and in the same place. The message is kept as far as all agree on it.
    pub fn failure(&self, first: &Failure, others: &[Outcome]) -> Option<Failure> {
        let mut message = first.message.clone().unwrap_or_default();
        message.truncate(message.find(self.checkout).unwrap_or(message.len()));
        for other in others {
            let Outcome::Failed(other) = other else { return None };
            let text = (other.place == first.place)
                .then(|| other.message.as_deref().unwrap_or_default())?;
            if !text.starts_with(&message) {
                let pairs = message.chars().zip(text.chars());
                let agreed: String = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
                // The first digits of an address or a time may agree by chance.
                message = agreed.trim_end_matches(char::is_alphanumeric).into();
            }
        }
        Some(Failure { message: Some(message).filter(|text| !text.is_empty()), ..first.clone() })
    }

    /// Every run must return. There is a shape for the result and for each `&mut` argument.
    pub fn results(
        &self,
        shapes: &[&ResultShape],
        first: &[Observed],
        others: &[Outcome],
    ) -> Option<Vec<Observed>> {
        let mut runs = vec![first];
        for other in others {
            let Outcome::Returned(values) = other else { return None };
            runs.push(values);
        }
        shapes.iter().enumerate().map(|(at, shape)| self.column(shape, &runs, at)).collect()
    }

    /// What the values at one position have in common, if every row has one there.
    fn column(&self, shape: &ResultShape, rows: &[&[Observed]], at: usize) -> Option<Observed> {
        let cells = rows.iter().map(|row| row.get(at)).collect::<Option<Vec<_>>>()?;
        Some(self.common(shape, &cells))
    }

    fn columns(&self, shapes: Vec<&ResultShape>, rows: &[&[Observed]]) -> Vec<Observed> {
        let each = shapes.into_iter().enumerate();
        each.map(|(at, shape)| self.column(shape, rows, at).unwrap_or(Observed::Unknown)).collect()
    }

    /// What the observations of one value have in common. The rest is `Unknown`.
    fn common(&self, shape: &ResultShape, seen: &[&Observed]) -> Observed {
        let first = seen[0];
        let fields: Vec<_> = seen.iter().map(|value| value.fields()).collect();
        let have_one_length = seen.iter().all(|value| value.length() == first.length());
        let are_all = |wanted: usize| {
            seen.iter()
                .all(|value| matches!(value, Observed::Variant { index, .. } if *index == wanted))
        };
        match (shape, first) {
            (_, Observed::Printed(text) | Observed::Text { start: Some(text), .. })
                if text.contains(self.checkout) || text.contains(SYSTEMS_ERROR) =>
            {
                Observed::Unknown
            }
            (ResultShape::Pointer(to, _), _) => self.common(to, seen),
            (ResultShape::Tuple(_) | ResultShape::Struct(_) | ResultShape::Sealed(_), _) => {
                Observed::Fields(self.columns(shape.fields(), &fields))
            }
            (ResultShape::Enum(variants), &Observed::Variant { index, .. }) if are_all(index) => {
                Observed::Variant {
                    index,
                    fields: self.columns(variants[index].shapes().collect(), &fields),
                }
            }
            (ResultShape::List(item, _), &Observed::List { len, .. }) if have_one_length => {
                self.common_list(item, len, seen)
            }
            _ if seen.iter().all(|value| is_same(value, first)) => first.clone(),
            (_, &Observed::Text { len, .. }) if have_one_length => {
                Observed::Text { len, start: None }
            }
            (_, &Observed::Unordered { len, .. }) if have_one_length => {
                Observed::Unordered { len, entries: Vec::new() }
            }
            (ResultShape::Float { single }, _) if self.allows_rounding => {
                approximate(seen, *single).unwrap_or(Observed::Unknown)
            }
            _ => Observed::Unknown,
        }
    }

    /// Lists that differ only in their order give their sorted items. Others agree item by item.
    fn common_list(&self, item: &ResultShape, len: usize, seen: &[&Observed]) -> Observed {
        let rows = seen.iter().map(|list| match list {
            Observed::List { items, .. } => &items[..],
            _ => &[],
        });
        let rows: Vec<_> = rows.collect();
        let can_sort =
            is_ordered(item) && rows[0].len() == len && rows.iter().any(|row| *row != rows[0]);
        match can_sort
            .then(|| sorted(rows[0]))
            .filter(|first| rows.iter().all(|row| sorted(row) == *first))
        {
            Some(items) => Observed::List { len, items, is_sorted: true },
            None => Observed::List {
                len,
                items: self.columns(vec![item; rows[0].len()], &rows),
                is_sorted: false,
            },
        }
    }
}

fn is_same(a: &Observed, b: &Observed) -> bool {
    a == b || matches!((a, b), (Observed::Float(a), Observed::Float(b)) if a.is_nan() && b.is_nan())
}

/// A float as its value and a tolerance, which is far above the spread that one last digit made.
fn approximate(seen: &[&Observed], single: bool) -> Option<Observed> {
    let values = seen.iter().map(|value| match value {
        Observed::Float(x) if x.is_finite() => Some(*x),
        _ => None,
    });
    let values = values.collect::<Option<Vec<f64>>>()?;
    let value = values[0];
    let spread = values.iter().map(|x| (x - value).abs()).fold(0.0, f64::max);
    let tolerance = (spread * 32.0).max(value.abs() * if single { 1e-6 } else { 1e-12 });
    let tolerance = format!("1e{}", tolerance.log10().ceil()).parse().ok()?;
    (tolerance <= value.abs().max(1.0) / 100.0)
        .then_some(Observed::Approximate { value, tolerance })
}

/// Whether a type is surely `Ord` and `Clone`, so that a test can sort a list of it.
fn is_ordered(shape: &ResultShape) -> bool {
    match shape {
        ResultShape::Bool | ResultShape::Char | ResultShape::Int(_) | ResultShape::Text(_) => true,
        ResultShape::Tuple(fields) => shape.is_comparable() && fields.iter().all(is_ordered),
        ResultShape::Pointer(to, pointer) => *pointer == Pointer::Shared && is_ordered(to),
        _ => false,
    }
}

fn sorted(items: &[Observed]) -> Vec<Observed> {
    let mut items = items.to_vec();
    items.sort_by(order);
    items
}

/// The order that `sort` will give in the test.
fn order(a: &Observed, b: &Observed) -> Ordering {
    match (a, b) {
        (Observed::Bool(a), Observed::Bool(b)) => a.cmp(b),
        (Observed::Char(a), Observed::Char(b)) => a.cmp(b),
        (Observed::Int(a), Observed::Int(b)) if a.negative && b.negative => {
            b.magnitude.cmp(&a.magnitude)
        }
        (Observed::Int(a), Observed::Int(b)) => {
            (!a.negative, a.magnitude).cmp(&(!b.negative, b.magnitude))
        }
        (Observed::Text { start: a, .. }, Observed::Text { start: b, .. }) => a.cmp(b),
        _ => {
            let mut by_field = a.fields().iter().zip(b.fields()).map(|(a, b)| order(a, b));
            by_field.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{U8, int, list, option_shape, struct_shape, text, vector_shape};
    use crate::model::{FailureKind, TextKind};

    const CONSENSUS: Consensus = Consensus { checkout: "/home/me/demo", allows_rounding: true };

    fn common(shape: &ResultShape, a: Observed, b: Observed) -> Observed {
        CONSENSUS.common(shape, &[&a, &b])
    }

    #[test]
    fn only_the_parts_that_every_run_has_are_kept() {
        let point = |x, y| Observed::Fields(vec![int(x), int(y)]);
        assert_eq!(
            common(&struct_shape(&["x", "y"]), point(1, 2), point(1, 3)),
            Observed::Fields(vec![int(1), Observed::Unknown])
        );
        let string = ResultShape::Text(TextKind::String);
        assert_eq!(common(&string, text("ab"), text("cd")), Observed::Text { len: 2, start: None });
        assert_eq!(common(&string, text("ab"), text("abc")), Observed::Unknown);
        let variant = |index, fields| Observed::Variant { index, fields };
        assert_eq!(
            common(
                &option_shape(ResultShape::Int(U8)),
                variant(0, Vec::new()),
                variant(1, vec![int(1)])
            ),
            Observed::Unknown
        );
    }

    #[test]
    fn lists_that_differ_only_in_order_are_sorted_as_rust_would() {
        let items = [-30, -2, 0, 11].map(int).into();
        assert_eq!(
            common(&vector_shape(), list(&[0, -2, 11, -30]), list(&[11, -30, 0, -2])),
            Observed::List { len: 4, items, is_sorted: true }
        );
        assert_eq!(common(&vector_shape(), list(&[2, 1]), list(&[2, 1])), list(&[2, 1]));
    }

    #[test]
    fn a_float_may_differ_in_its_last_digits_and_no_more() {
        let float = |a, b| {
            common(&ResultShape::Float { single: false }, Observed::Float(a), Observed::Float(b))
        };
        assert_eq!(
            float(2.0, 2f64.next_up()),
            Observed::Approximate { value: 2.0, tolerance: 1e-11 }
        );
        assert_eq!(float(2.0, 2.1), Observed::Unknown);
    }

    #[test]
    fn a_text_that_names_the_project_is_never_kept() {
        let path = text("/home/me/demo/data.txt");
        assert_eq!(
            common(&ResultShape::Text(TextKind::String), path.clone(), path),
            Observed::Unknown
        );
    }

    #[test]
    fn a_message_is_cut_before_the_word_that_varies() {
        let panic = |message: &str| Failure {
            message: Some(message.into()),
            ..Failure::of(FailureKind::Panic)
        };
        let other = Outcome::Failed(panic("bad pointer 0x7f20"));
        assert_eq!(
            CONSENSUS.failure(&panic("bad pointer 0x7f10"), &[other]),
            Some(panic("bad pointer "))
        );
        assert_eq!(CONSENSUS.failure(&panic("bad"), &[Outcome::Returned(Vec::new())]), None);
    }
}
