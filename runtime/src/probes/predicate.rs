//! How near a predicate of the standard library is to giving the other answer.
//!
//! A probe knows only the method's name, and looks at its operands before the call. So a prediction
//! steers the search, but never decides what the program does. Unknown types get no prediction.

use super::operand::is_primitive;
use super::{Distance, Operand, Site, Split, at_run_time};

/// A needle is looked for at this many places, so that a probe's cost is bounded.
const MOST_PLACES: usize = 256;

/// Whether a predicate holds, and the distance to the opposite answer.
pub type Prediction = Option<(bool, Distance)>;

/// The prediction of a predicate that holds when `gap` is zero.
pub(super) fn holds_at_zero(gap: Distance) -> Prediction {
    Some((gap == Distance::ZERO, gap.and(Distance::K)))
}

/// Where in a haystack a needle has to be.
#[derive(Clone, Copy)]
enum Anchor {
    Start,
    End,
    Anywhere,
}

impl Site {
    const_if_unstable! {
        /// Records what a predicate is about to answer, if that can be predicted.
        #[inline]
        pub fn hint[F: FnOnce() -> Prediction + Copy](&'static self, prediction: F) {
            at_run_time((), || {
                if self.needs_distance() && let Some((holds, distance)) = prediction() {
                    self.record(holds, distance);
                }
            });
        }
    }

    /// For `starts_with` and `strip_prefix`.
    pub fn prefix(&'static self, haystack: Operand, needle: Operand) -> Prediction {
        self.search(haystack, needle, Anchor::Start)
    }

    /// For `ends_with` and `strip_suffix`.
    pub fn suffix(&'static self, haystack: Operand, needle: Operand) -> Prediction {
        self.search(haystack, needle, Anchor::End)
    }

    /// For `contains`, `find` and `split_once` on text.
    pub fn infix(&'static self, haystack: Operand, needle: Operand) -> Prediction {
        let Operand::Text(_) = haystack else { return None };
        self.search(haystack, needle, Anchor::Anywhere)
    }

    fn search(&'static self, haystack: Operand, needle: Operand, anchor: Anchor) -> Prediction {
        let items = haystack.sequence()?;
        let gap = match (haystack, needle) {
            // In text, a slice of characters stands for any one of them.
            (Operand::Text(_), Operand::Sequence(any)) => {
                let gaps = any.items().map(|one| self.search(haystack, one, anchor));
                return gaps.flatten().min_by_key(|&(holds, distance)| (!holds, distance));
            }
            (Operand::Text(_), Operand::Unsigned(code)) => {
                let mut buffer = [0; 4];
                let text = char::from_u32(code.try_into().ok()?)?.encode_utf8(&mut buffer);
                return self.search(haystack, Operand::Text(text), anchor);
            }
            _ => {
                let needle = needle.sequence()?;
                let last = items.len().saturating_sub(needle.len());
                let places = match anchor {
                    Anchor::Start => 0..=0,
                    Anchor::End => last..=last,
                    Anchor::Anywhere => 0..=last.min(MOST_PLACES),
                };
                match (items.bytes(), needle.bytes()) {
                    (Some(bytes @ [_, ..]), Some(&[wanted])) => Distance::exact(
                        bytes[places].iter().map(|byte| byte.abs_diff(wanted)).min()?.into(),
                    ),
                    _ => {
                        places.map(|at| items.window(at, needle.len()).difference(needle)).min()?
                    }
                }
            }
        };
        self.compared(Split::Equal, haystack, needle);
        holds_at_zero(gap)
    }

    /// For `eq_ignore_ascii_case`.
    pub fn same_letters(&'static self, a: Operand, b: Operand) -> Prediction {
        let lower = |item| match item {
            Operand::Unsigned(code @ 0x41..=0x5a) => Operand::Unsigned(code + 0x20),
            other => other,
        };
        self.compared(Split::Equal, a, b);
        let Some((a, b)) = a.sequence().zip(b.sequence()) else {
            return holds_at_zero(lower(a).difference(lower(b))?);
        };
        let gaps = a.items().zip(b.items()).filter_map(|(a, b)| lower(a).difference(lower(b)));
        holds_at_zero(gaps.fold(a.missing(b), Distance::and))
    }

    /// For `cmp` and its like, whose rarest answer is that the two are equal.
    pub fn equal(&'static self, a: Operand, b: Operand) -> Prediction {
        self.compared(Split::Equal, a, b);
        holds_at_zero(a.difference(b)?)
    }

    /// For `is_ascii_digit` and its like. `ranges` has the first and the last byte of each range.
    pub fn class(&'static self, value: Operand, ranges: &[u8]) -> Prediction {
        let Operand::Unsigned(code) = value else { return None };
        let nearest = ranges.chunks(2).map(|ends| code.clamp(ends[0].into(), ends[1].into()));
        let nearest = nearest.min_by_key(|nearest| nearest.abs_diff(code))?;
        self.compared(Split::Equal, value, Operand::Unsigned(nearest));
        holds_at_zero(Distance::exact(nearest.abs_diff(code)))
    }

    /// For `parse`, whose type is mostly a number: whether the text is a whole one.
    pub fn decimal(&'static self, text: Operand) -> Prediction {
        let Operand::Text(text) = text else { return None };
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text).bytes().take(MOST_PLACES);
        let gaps = digits.map(|byte| u32::from(byte.abs_diff(byte.clamp(b'0', b'9'))));
        holds_at_zero(Distance::exact(gaps.reduce(|sum, gap| sum + gap).unwrap_or(256).into()))
    }

    /// For `checked_add` and its like, each by its operator: whether there is a result.
    #[inline]
    pub fn fits<T: ?Sized>(&'static self, a: &T, operator: char, b: Operand) -> Prediction {
        let bits = is_primitive::<T>().then(|| 8 * size_of_val(a) as u32)?;
        fits(Operand::of(a), bits, operator, b)
    }
}

/// Computes with a sign and a magnitude, which together can hold an integer of any type.
fn fits(a: Operand, bits: u32, operator: char, b: Operand) -> Prediction {
    let split = |operand| match operand {
        Operand::Signed(n) => Some((n < 0, n.unsigned_abs())),
        Operand::Unsigned(n) => Some((false, n)),
        _ => None,
    };
    let (is_negative, size) = split(a)?;
    let (by_negative, by) = split(b)?;
    let (is_negative, size) = match operator {
        '/' => return Some((by != 0, Distance::exact(by).and(Distance::K))),
        '<' => return Some((by < bits.into(), Distance::exact(by.abs_diff(bits.into()) + 1))),
        '*' => (is_negative != by_negative, size.checked_mul(by)),
        '^' => (is_negative && by % 2 == 1, size.checked_pow(by.try_into().ok()?)),
        _ if is_negative == (by_negative != (operator == '-')) => {
            (is_negative, size.checked_add(by))
        }
        _ => (is_negative != (by > size), Some(size.abs_diff(by))),
    };
    let largest = u128::MAX >> (128 - bits);
    let (below, above) = match a {
        Operand::Signed(_) => (largest / 2 + 1, largest / 2),
        _ => (0, largest),
    };
    let limit = if is_negative { below } else { above };
    // An unsigned subtraction can only fail below zero, however large it is.
    let room_below = below == 0 && operator == '-';
    Some(match size {
        Some(size) if room_below && !is_negative => (true, Distance::exact(size).and(Distance::K)),
        Some(size) => (size <= limit, Distance::exact(size.abs_diff(limit)).and(Distance::K)),
        None => (false, Distance::exact(u128::MAX)),
    })
}

#[test]
fn checked_arithmetic_agrees_with_the_standard_library() {
    let holds = |a: Operand, operator, b: Operand| fits(a, 8, operator, b).unwrap().0;
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let x = Operand::of(&a);
        let y = Operand::of(&b);
        let real = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)];
        assert_eq!(['+', '-', '*', '/'].map(|op| holds(x, op, y)), real.map(|n| n.is_some()));
        let a = a as i8;
        let b = b as i8;
        let x = Operand::of(&a);
        let y = Operand::of(&b);
        let real = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b)];
        assert_eq!(['+', '-', '*'].map(|op| holds(x, op, y)), real.map(|n| n.is_some()));
    }
}
