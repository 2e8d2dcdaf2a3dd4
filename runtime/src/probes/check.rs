//! How near an implicit check is to failing: that of an operator, an index or an `unwrap`.
//!
//! Only the search for failures switches these probes on, so they do not slow the one for branches.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::by_type::by_type;
use super::number::Number;
use super::predicate::{Prediction, holds_at_zero};
use super::{Distance, Operand, Site, SiteKind, Split, at_run_time};

/// A text with no character of several bytes this near to a cut is this far from failing.
const FARTHEST_CHARACTER: usize = 64;

static IS_ON: AtomicBool = AtomicBool::new(false);

#[inline]
pub(crate) fn switch(is_on: bool) {
    IS_ON.store(is_on, Relaxed);
}

#[inline(always)]
pub(super) fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// An integer, and the limits of its type. The upper half of a `u128` counts as `i128::MAX`.
#[derive(Clone, Copy)]
struct Integer {
    value: i128,
    min: i128,
    max: i128,
    bits: u32,
}

impl Integer {
    fn of(number: Number) -> Option<Self> {
        let clamped = |n: u128| i128::try_from(n).unwrap_or(i128::MAX);
        let (value, min, max, bits) = match number {
            Number::Signed(n, bits) => (n, -1 << (bits - 1), !(-1 << (bits - 1)), bits),
            Number::Unsigned(n, bits) => (clamped(n), 0, clamped(u128::MAX >> (128 - bits)), bits),
            Number::Float(..) => return None,
        };
        Some(Self { value, min, max, bits })
    }
}

by_type!(fn ends(index) -> Option<(Option<usize>, Option<usize>)> {
    usize => Some((None, Some(index.saturating_add(1)))),
    Range<usize> => Some((Some(index.start), Some(index.end))),
    RangeFrom<usize> => Some((Some(index.start), None)),
    RangeTo<usize> => Some((None, Some(index.end))),
    RangeInclusive<usize> => Some((Some(*index.start()), Some(index.end().saturating_add(1)))),
    RangeToInclusive<usize> => Some((None, Some(index.end.saturating_add(1)))),
});

macro_rules! narrowings {
    ($($integer:ident)*) => {
        by_type!(fn narrowed(result) -> Option<Number> {
            $(Result<$integer, std::num::TryFromIntError> => Number::of(result.as_ref().ok()?),)*
        });
    };
}

narrowings!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl Site {
    const_if_unstable! {
        /// Records whether a check is about to fail, if that can be predicted.
        #[inline]
        pub fn check[F: FnOnce() -> Prediction + Copy](&'static self, prediction: F) {
            at_run_time((), || if is_on() { self.record_check(prediction()) });
        }

        /// For the `Option` or the `Result` of a call, before its `unwrap`.
        #[inline]
        pub fn unwrapped[T](&'static self, value: &T) {
            at_run_time((), || {
                self.tally.await_distance(false);
                if is_on() {
                    self.check_unwrap(narrowed(value));
                }
            });
        }

        /// For a number that goes to a method such as `abs` or `div_ceil`, by the operator that
        /// fails as that does.
        #[inline]
        pub fn operand_of[T](&'static self, operator: char, value: &T) {
            at_run_time((), || if is_on() && let Some(number) = Number::of(value) {
                self.check_operator(number, operator, number);
            });
        }

        /// For the one quotient that overflows.
        #[inline]
        pub fn quotient[A, B](&'static self, a: &A, b: &B) {
            at_run_time((), || if is_on() && let Some((a, b)) = Number::of(a).zip(Number::of(b)) {
                self.record_check(self.least_by_minus_one(a, b));
            });
        }
    }

    fn record_check(&'static self, prediction: Prediction) {
        if let Some((fails, distance)) = prediction {
            self.record(fails, distance);
        }
    }

    /// A conversion is as far from failing as its result is from the limit. Any other call is as far
    /// as its last comparison was from going the other way, and the failure itself ends the search.
    fn check_unwrap(&'static self, converted: Option<Number>) {
        match converted.and_then(Integer::of) {
            Some(integer) => self.record_check(self.overflow(integer.value, integer)),
            None => self.inherit(false),
        }
    }

    /// `n` is negation, and `<` and `>` are the shifts.
    #[inline(never)]
    pub(super) fn check_operator(&'static self, a: Number, operator: char, b: Number) {
        let (Some(a), Some(b), SiteKind::Check) = (Integer::of(a), Integer::of(b), self.kind)
        else {
            return;
        };
        self.record_check(match operator {
            '-' if a.min == 0 => self.exceeds(b.value, a.value),
            '-' => self.overflow(a.value.saturating_sub(b.value), a),
            '+' => self.overflow(a.value.saturating_add(b.value), a),
            '*' => self.overflow(a.value.saturating_mul(b.value), a),
            'n' => self.equals(a.value, a.min),
            '/' | '%' => self.equals(b.value, 0),
            _ if b.value < 0 => Some((true, Distance::K)),
            _ => self.exceeds(b.value, i128::from(a.bits) - 1),
        });
    }

    fn overflow(&'static self, exact: i128, Integer { min, max, bits, .. }: Integer) -> Prediction {
        let (fails, distance) =
            if exact < 0 { self.exceeds(min, exact)? } else { self.exceeds(exact, max)? };
        // A counter would otherwise come nearer with every further item of an input.
        let is_remote = bits > 16 && exact.unsigned_abs() >> (bits / 2) == 0;
        Some((fails, if is_remote { Distance::exact(max.unsigned_abs()) } else { distance }))
    }

    fn exceeds(&'static self, a: i128, b: i128) -> Prediction {
        self.compared(Split::Greater, Operand::Signed(a), Operand::Signed(b));
        Some((a > b, Distance::exact(a.abs_diff(b)).and(Distance::K)))
    }

    fn equals(&'static self, a: i128, b: i128) -> Prediction {
        self.compared(Split::Equal, Operand::Signed(a), Operand::Signed(b));
        holds_at_zero(Distance::exact(a.abs_diff(b)))
    }

    fn least_by_minus_one(&'static self, a: Number, b: Number) -> Prediction {
        let (a, b) = (Integer::of(a).filter(|it| it.min < 0)?, Integer::of(b)?);
        let (is_least, to_least) = self.equals(a.value, a.min)?;
        let (is_minus_one, to_minus_one) = self.equals(b.value, -1)?;
        Some((is_least && is_minus_one, to_least.and(to_minus_one)))
    }

    /// For an index or a range, in a collection of this length.
    pub fn bounds<I>(&'static self, len: Option<usize>, index: &I) -> Prediction {
        self.outside(len?, ends(index)?)
    }

    fn outside(&'static self, len: usize, ends: (Option<usize>, Option<usize>)) -> Prediction {
        let past_the_end = self.exceeds(ends.1.or(ends.0)? as i128, len as i128)?;
        let crossed = ends.0.zip(ends.1).and_then(|(a, b)| self.exceeds(a as i128, b as i128));
        crossed.into_iter().chain([past_the_end]).min_by_key(|&(fails, gap)| (!fails, gap))
    }

    /// For a range in a text: whether an end falls inside a character.
    pub fn boundary<I>(&'static self, text: Operand, index: &I) -> Prediction {
        let (Operand::Text(text), (start, end)) = (text, ends(index)?) else { return None };
        let is_inside = |at: usize| at < text.len() && !text.is_char_boundary(at);
        let gap = |cut: usize| {
            let is_near = |by: &usize| {
                is_inside(cut.saturating_add(*by)) || is_inside(cut.saturating_sub(*by))
            };
            (0..FARTHEST_CHARACTER).find(is_near).unwrap_or(FARTHEST_CHARACTER)
        };
        holds_at_zero(Distance::exact(start.into_iter().chain(end).map(gap).min()? as u128))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probes::Function;

    static FUNCTION: Function =
        Function { name: "", module: "", file: "", line: 0, serial: 0, unprobed: "", sites: &[] };
    static SITE: Site = Site::new(&FUNCTION, SiteKind::Check, true, ("", 0), "", &[]);

    #[test]
    fn a_sum_a_product_and_a_quotient_fail_when_the_compilers_do() {
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let [x, y] = [a, b].map(|it| Number::of(&it).unwrap());
            let limits = Integer::of(x).unwrap();
            let fails = |exact| SITE.overflow(exact, limits).unwrap().0;
            assert_eq!(fails(i128::from(a) + i128::from(b)), a.checked_add(b).is_none());
            assert_eq!(fails(i128::from(a) * i128::from(b)), a.checked_mul(b).is_none());
            let overflows = b != 0 && a.checked_div(b).is_none();
            assert_eq!(SITE.least_by_minus_one(x, y).unwrap().0, overflows);
        }
    }

    #[test]
    fn a_range_fails_when_slicing_does() {
        let text = "aé€b";
        for (start, end) in (0..9).flat_map(|start| (0..9).map(move |end| (start, end))) {
            let is_outside = SITE.bounds(Some(text.len()), &(start..end)).unwrap().0;
            let is_inside_a_character =
                SITE.boundary(Operand::Text(text), &(start..end)).unwrap().0;
            assert_eq!(is_outside, text.as_bytes().get(start..end).is_none());
            assert_eq!(is_outside || is_inside_a_character, text.get(start..end).is_none());
        }
    }
}
