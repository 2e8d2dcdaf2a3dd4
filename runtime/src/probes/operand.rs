//! Looks at a value of any type, and measures how far it is from another.

use std::any::TypeId;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::marker::PhantomData;

use super::by_type::{by_type, erased_id};
use super::{Distance, array};

/// Elements past this many add nothing to a distance, so that a probe's cost is bounded.
const MEASURED_ELEMENTS: usize = 1024;
/// A missing element costs more than a wrong byte, so that growing to the right length pays.
const MISSING_ELEMENT: u128 = 256;

/// A value, as far as distances are concerned.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// A signed integer.
    Signed(i128),
    /// An unsigned integer, a `bool` or a `char`.
    Unsigned(u128),
    /// A float.
    Float(f64),
    /// A string.
    Text(&'a str),
    /// A slice, array or vector of primitives.
    Sequence(Sequence<'a>),
    /// A value of any other type, which gives no gradient.
    Unknown,
}

/// A slice whose element type has been erased.
#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    start: *const (),
    len: usize,
    read: unsafe fn(*const (), usize) -> Operand<'static>,
    /// What an element that one side lacks adds to the distance.
    missing: u128,
    is_bytes: bool,
    /// The size of an element.
    #[cfg(feature = "__harness")]
    stride: usize,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Sequence<'a> {
    pub(super) fn new<T: Scalar>(items: &'a [T]) -> Self {
        unsafe fn read<T: Scalar>(start: *const (), index: usize) -> Operand<'static> {
            // SAFETY: `items` only passes the start of a live `[T]` and an index within it.
            unsafe { *start.cast::<T>().add(index) }.operand()
        }
        Self {
            start: items.as_ptr().cast(),
            len: items.len(),
            read: read::<T>,
            is_bytes: TypeId::of::<T>() == TypeId::of::<u8>(),
            #[cfg(feature = "__harness")]
            stride: size_of::<T>(),
            missing: MISSING_ELEMENT.pow(size_of::<T>().min(8) as u32),
            borrow: PhantomData,
        }
    }

    #[cfg(feature = "__harness")]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// At most `len` elements, from `at` or else from the end.
    #[cfg(feature = "__harness")]
    pub(crate) fn window(self, at: usize, len: usize) -> Self {
        let at = at.min(self.len);
        let start = self.start.wrapping_byte_add(at * self.stride);
        Self { start, len: len.min(self.len - at), ..self }
    }

    /// The part of the distance that comes from the difference in length.
    #[inline]
    pub(super) fn missing(self, other: Self) -> Distance {
        Distance::exact(self.missing.saturating_mul(self.len.abs_diff(other.len) as u128))
    }

    /// The elements, if they are `u8`s. Text is by far the commonest sequence, hence a fast path.
    #[inline]
    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: `start` and `len` come from one slice of `u8`s, which `'a` keeps alive.
        self.is_bytes.then(|| unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) })
    }

    #[inline]
    pub(super) fn difference(self, other: Self) -> Distance {
        if let Some((a, b)) = self.bytes().zip(other.bytes()) {
            let gaps =
                a.iter().zip(b).take(MEASURED_ELEMENTS).map(|(a, b)| u32::from(a.abs_diff(*b)));
            return self.missing(other).and(Distance::exact(gaps.sum::<u32>().into()));
        }
        let shared = self.items().zip(other.items()).filter_map(|(a, b)| a.difference(b));
        shared.fold(self.missing(other), Distance::and)
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Operand<'static>> {
        // SAFETY: `start`, `len` and `read` come from one slice, which `'a` keeps alive.
        (0..self.len.min(MEASURED_ELEMENTS)).map(move |at| unsafe { (self.read)(self.start, at) })
    }
}

pub(super) trait Scalar: Copy + 'static {
    fn operand(self) -> Operand<'static>;
}

macro_rules! scalars {
    ($($variant:ident: $($scalar:ident)*;)*) => {
        $($(impl Scalar for $scalar {
            #[inline(always)]
            fn operand(self) -> Operand<'static> {
                Operand::$variant(self as _)
            }
        })*)*

        array::of_scalars!($($($scalar)*)*);

        /// Whether `T` is an integer, a float, `bool` or `char`.
        #[inline(always)]
        pub(super) fn is_primitive<T: ?Sized>() -> bool {
            let id = erased_id::<T>();
            $($(id == TypeId::of::<$scalar>() ||)*)* false
        }

        by_type!(fn measurable(value) -> Option<Operand<'_>> {
            str => text(value),
            &str => text(value),
            &mut str => text(value),
            &&str => text(value),
            String => text(value),
            &String => text(value),
            &mut String => text(value),
            &&String => text(value),
            Cow<'_, str> => text(value),
            Option<&str> => value.and_then(text),
            $($(
                $scalar => scalar::<$scalar>(value),
                &$scalar => scalar::<$scalar>(value),
                &mut $scalar => scalar::<$scalar>(value),
                &&$scalar => scalar::<$scalar>(value),
                Option<$scalar> => value.as_ref().and_then(scalar),
                Option<&$scalar> => value.and_then(scalar),
                [$scalar] => sequence::<$scalar>(value),
                &[$scalar] => sequence::<$scalar>(value),
                &mut [$scalar] => sequence::<$scalar>(value),
                &&[$scalar] => sequence::<$scalar>(value),
                Vec<$scalar> => sequence::<$scalar>(value),
                &Vec<$scalar> => sequence::<$scalar>(value),
                &mut Vec<$scalar> => sequence::<$scalar>(value),
                &&Vec<$scalar> => sequence::<$scalar>(value),
            )*)*
        });
    };
}

scalars! {
    Signed: i8 i16 i32 i64 i128 isize;
    Unsigned: u8 u16 u32 u64 u128 usize bool char;
    Float: f32 f64;
}

#[inline(always)]
fn text(text: &str) -> Option<Operand<'_>> {
    Some(Operand::Text(text))
}

#[inline(always)]
fn scalar<S: Scalar>(scalar: &S) -> Option<Operand<'_>> {
    Some(scalar.operand())
}

#[inline(always)]
fn sequence<S: Scalar>(items: &[S]) -> Option<Operand<'_>> {
    Some(Operand::Sequence(Sequence::new(items)))
}

impl<'a> Operand<'a> {
    /// Looks at a value, without running any of its type's code.
    #[inline]
    pub fn of<T: ?Sized>(value: &'a T) -> Self {
        match measurable(value) {
            Some(operand) => operand,
            None => as_array(value).map_or(Self::Unknown, Self::Sequence),
        }
    }

    /// |a − b|, or its like for strings and slices: the sum over their elements.
    #[inline(always)]
    pub(crate) fn difference(self, other: Self) -> Option<Distance> {
        Some(match (self, other) {
            (Self::Signed(a), Self::Signed(b)) => Distance::exact(a.abs_diff(b)),
            (Self::Unsigned(a), Self::Unsigned(b)) => Distance::exact(a.abs_diff(b)),
            (Self::Signed(a), Self::Unsigned(b)) | (Self::Unsigned(b), Self::Signed(a)) => {
                Distance::exact(match u128::try_from(a) {
                    Ok(a) => a.abs_diff(b),
                    Err(_) => a.unsigned_abs().saturating_add(b),
                })
            }
            (Self::Float(a), Self::Float(b)) => Distance::between_floats(a, b),
            (Self::Text(a), Self::Text(b)) => text_difference(a, b),
            (Self::Sequence(a), Self::Sequence(b)) => a.difference(b),
            _ => return None,
        })
    }

    /// The difference that decides an ordering: for strings and slices, the first one.
    #[inline(always)]
    pub(crate) fn deciding_difference(self, other: Self) -> Option<Distance> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => {
                Some(first_difference(Sequence::new(a.as_bytes()), Sequence::new(b.as_bytes())))
            }
            (Self::Sequence(a), Self::Sequence(b)) => Some(first_difference(a, b)),
            _ => self.difference(other),
        }
    }

    /// The elements of a slice, or the bytes of a string.
    #[cfg(feature = "__harness")]
    pub(crate) fn sequence(self) -> Option<Sequence<'a>> {
        match self {
            Self::Text(text) => Some(Sequence::new(text.as_bytes())),
            Self::Sequence(sequence) => Some(sequence),
            _ => None,
        }
    }

    /// The order of two numbers.
    #[inline(always)]
    pub(crate) fn order(self, other: Self) -> Option<Ordering> {
        let mixed = |a: i128, b: u128| u128::try_from(a).map_or(Ordering::Less, |a| a.cmp(&b));
        match (self, other) {
            (Self::Signed(a), Self::Signed(b)) => Some(a.cmp(&b)),
            (Self::Unsigned(a), Self::Unsigned(b)) => Some(a.cmp(&b)),
            (Self::Signed(a), Self::Unsigned(b)) => Some(mixed(a, b)),
            (Self::Unsigned(a), Self::Signed(b)) => Some(mixed(b, a).reverse()),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            _ => None,
        }
    }
}

/// A character costs at most what its absence would, so one wrong character never hides progress.
fn text_difference(a: &str, b: &str) -> Distance {
    let mut a = a.chars();
    let mut b = b.chars();
    let mut sum = 0;
    for _ in 0..MEASURED_ELEMENTS {
        sum += match (a.next(), b.next()) {
            (None, None) => break,
            (Some(a), Some(b)) => match u32::from(a).abs_diff(b.into()) {
                near @ ..128 => near.into(),
                far => 128 + u128::from(far.ilog2()),
            },
            _ => MISSING_ELEMENT,
        };
    }
    Distance::exact(sum)
}

fn first_difference(a: Sequence, b: Sequence) -> Distance {
    let mut shared = a.items().zip(b.items()).filter_map(|(a, b)| a.difference(b));
    let lengths = Distance::exact(a.len.abs_diff(b.len) as u128);
    shared.find(|gap| *gap != Distance::ZERO).unwrap_or(lengths)
}
