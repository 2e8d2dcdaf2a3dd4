//! Arithmetic on a primitive of any type, so that a mutant can use another operator.

use std::any::TypeId;

use super::by_type::{by_type, erased_id};
use crate::mutant::Change;

/// A number or a `bool`, with its width in bits.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Signed(i128, u32),
    Unsigned(u128, u32),
    Float(f64, u32),
}

macro_rules! numbers {
    ($($variant:ident: $($scalar:ident)*;)*) => {
        by_type!(fn number(value) -> Option<Number> {
            bool => Some(Number::Unsigned((*value).into(), 1)),
            &bool => Some(Number::Unsigned((**value).into(), 1)),
            $($(
                $scalar => Some(Number::$variant(*value as _, 8 * size_of::<$scalar>() as u32)),
                &$scalar => Some(Number::$variant(**value as _, 8 * size_of::<$scalar>() as u32)),
            )*)*
        });

        /// Whether `from_word` can make a value of this type.
        #[inline(always)]
        pub(super) fn is_number(id: TypeId) -> bool {
            $($(id == TypeId::of::<$scalar>() ||)*)* id == TypeId::of::<bool>()
        }
    };
}

numbers! {
    Signed: i8 i16 i32 i64 i128 isize;
    Unsigned: u8 u16 u32 u64 u128 usize;
    Float: f32 f64;
}

impl Number {
    /// The value, if it is a number or a reference to one.
    #[inline(always)]
    pub fn of<T>(value: &T) -> Option<Self> {
        number(value)
    }

    /// The bits of the number in its original type, in the low end of a word.
    pub fn word(self) -> u128 {
        match self {
            Self::Signed(n, bits) => n as u128 & mask(bits),
            Self::Unsigned(n, bits) => n & mask(bits),
            Self::Float(x, _) if x.is_nan() => u128::MAX,
            Self::Float(x, 32) => (x as f32).to_bits().into(),
            Self::Float(x, _) => x.to_bits().into(),
        }
    }

    /// The word of the number that is one more, or else one less.
    pub fn neighbour(self) -> Option<u128> {
        let one = match self {
            Self::Signed(_, bits) => Self::Signed(1, bits),
            Self::Unsigned(_, bits) => Self::Unsigned(1, bits),
            Self::Float(_, bits) => Self::Float(1.0, bits),
        };
        self.apply(Change::Add, one).or_else(|| self.apply(Change::Subtract, one))
    }

    /// The word of an operator's result. There is none where a debug build panics.
    pub fn apply(self, operator: Change, other: Self) -> Option<u128> {
        macro_rules! checked {
            ($a:ident, $b:ident) => {
                match operator {
                    Change::Add => $a.checked_add($b)?,
                    Change::Subtract => $a.checked_sub($b)?,
                    Change::Multiply => $a.checked_mul($b)?,
                    Change::Divide => $a.checked_div($b)?,
                    Change::Remainder => $a.checked_rem($b)?,
                    Change::And => $a & $b,
                    Change::Or => $a | $b,
                    _ => $a ^ $b,
                }
            };
        }
        let places = |bits| u32::try_from(other.word()).ok().filter(|&places| places < bits);
        let result = match (self, operator, other) {
            (_, Change::Omit, _) => self,
            (Self::Signed(a, bits), Change::ShiftLeft, _) => Self::Signed(a << places(bits)?, bits),
            (Self::Signed(a, bits), Change::ShiftRight, _) => {
                Self::Signed(a >> places(bits)?, bits)
            }
            (Self::Unsigned(a, bits), Change::ShiftLeft, _) => {
                Self::Unsigned(a << places(bits)?, bits)
            }
            (Self::Unsigned(a, bits), Change::ShiftRight, _) => {
                Self::Unsigned(a >> places(bits)?, bits)
            }
            (Self::Signed(a, bits), _, Self::Signed(b, _)) => {
                let n = checked!(a, b);
                matches!(n >> (bits - 1), 0 | -1).then_some(Self::Signed(n, bits))?
            }
            (Self::Unsigned(a, bits), _, Self::Unsigned(b, _)) => {
                let n = checked!(a, b);
                (n <= mask(bits)).then_some(Self::Unsigned(n, bits))?
            }
            (Self::Float(a, bits), _, Self::Float(b, _)) => {
                Self::Float(float(a, operator, b), bits)
            }
            _ => return None,
        };
        Some(result.word())
    }
}

fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn float(a: f64, operator: Change, b: f64) -> f64 {
    match operator {
        Change::Add => a + b,
        Change::Subtract => a - b,
        Change::Multiply => a * b,
        Change::Divide => a / b,
        _ => a % b,
    }
}

/// Lays a word out so that its first bytes are a valid `T`. Panics unless `T` is a number.
#[inline]
pub(super) fn from_word<T>(word: u128) -> u128 {
    let id = erased_id::<T>();
    assert!(is_number(id), "an operator on numbers gives a number");
    let word = if id == TypeId::of::<bool>() { word & 1 } else { word };
    if cfg!(target_endian = "big") { word << (128 - 8 * size_of::<T>()) } else { word }
}

#[test]
fn operators_agree_with_the_compilers() {
    use Change::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract, Xor};
    macro_rules! check {
        ($a:expr, $b:expr) => {
            let a = $a;
            let b = $b;
            let by = $b as u8 as u32;
            let real = [
                a.checked_add(b),
                a.checked_sub(b),
                a.checked_mul(b),
                a.checked_div(b),
                Some(a ^ b),
                a.checked_shl(by),
                a.checked_shr(by),
            ];
            let x = Number::of(&a).unwrap();
            let y = Number::of(&&b).unwrap();
            let own = [Add, Subtract, Multiply, Divide, Xor, ShiftLeft, ShiftRight]
                .map(|operator| x.apply(operator, y));
            assert_eq!(own, real.map(|n| n.map(|n| u128::from(n as u8))), "{a} {b}");
        };
    }
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        check!(a, b);
        check!(a as i8, b as i8);
    }
}
