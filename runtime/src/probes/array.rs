//! Recognises an array of primitives, or a reference to one. Each length is a type of its own.
//!
//! The generator's build has specialisation, and so knows every length. Stable Rust has to compare
//! `TypeId`s, and knows the lengths up to 64 and the powers of two up to 1,024.

/// Defines `as_array`, for arrays of these types.
#[cfg(sbst_unstable)]
macro_rules! of_scalars {
    ($($scalar:ident)*) => {
        trait Array {
            fn items(&self) -> Option<Sequence<'_>>;
        }
        impl<T: ?Sized> Array for T {
            #[inline(always)]
            default fn items(&self) -> Option<Sequence<'_>> {
                None
            }
        }
        $(
            impl<const N: usize> Array for [$scalar; N] {
                #[inline(always)]
                fn items(&self) -> Option<Sequence<'_>> {
                    Some(Sequence::new(self))
                }
            }
            impl<const N: usize> Array for &[$scalar; N] {
                #[inline(always)]
                fn items(&self) -> Option<Sequence<'_>> {
                    Some(Sequence::new(*self))
                }
            }
        )*

        #[inline(always)]
        fn as_array<T: ?Sized>(value: &T) -> Option<Sequence<'_>> {
            Array::items(value)
        }
    };
}

/// Defines `as_array`, for arrays of these types.
#[cfg(not(sbst_unstable))]
macro_rules! of_scalars {
    ($($scalar:ident)*) => {
        #[inline]
        fn as_array<T: ?Sized>(value: &T) -> Option<Sequence<'_>> {
            static KNOWN: std::sync::LazyLock<array::Known> = std::sync::LazyLock::new(|| {
                [$(array::each_length::<$scalar>()),*].into_iter().flatten().collect()
            });
            let &(read, len) = KNOWN.get(&erased_id::<T>())?;
            // SAFETY: `read` and `len` were listed under the id of `T`, and `value` is borrowed
            // for as long as the result.
            Some(unsafe { read(std::ptr::from_ref(value).cast(), len) })
        }
    };
}

pub(super) use of_scalars;
#[cfg(not(sbst_unstable))]
pub(super) use stable::{Known, each_length};

#[cfg(not(sbst_unstable))]
mod stable {
    use std::any::TypeId;
    use std::collections::BTreeMap;

    use crate::probes::operand::{Scalar, Sequence};

    /// Reads the value at an address as this many items.
    type Reader = unsafe fn(*const (), usize) -> Sequence<'static>;
    pub type Known = BTreeMap<TypeId, (Reader, usize)>;

    /// # Safety
    ///
    /// `value` must point to a `[S; len]`, which must outlive the result.
    unsafe fn array<S: Scalar>(value: *const (), len: usize) -> Sequence<'static> {
        // SAFETY: the caller promises that `value` points to `len` items.
        Sequence::new(unsafe { std::slice::from_raw_parts(value.cast::<S>(), len) })
    }

    /// # Safety
    ///
    /// `value` must point to a `&[S; len]`, which must outlive the result.
    unsafe fn reference<S: Scalar>(value: *const (), len: usize) -> Sequence<'static> {
        // SAFETY: `value` points to a reference to an array, which is just an address.
        unsafe { array::<S>(*value.cast::<*const ()>(), len) }
    }

    pub fn each_length<S: Scalar>() -> Known {
        macro_rules! ids {
            ($($len:literal)*) => {
                [$(($len, [TypeId::of::<[S; $len]>(), TypeId::of::<&[S; $len]>()])),*]
            };
        }
        let ids = ids!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28
            29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57
            58 59 60 61 62 63 64 128 256 512 1024);
        let readers: [Reader; 2] = [array::<S>, reference::<S>];
        let entries = |(len, [owned, borrowed]): (_, [_; 2])| {
            [(owned, (readers[0], len)), (borrowed, (readers[1], len))]
        };
        ids.into_iter().flat_map(entries).collect()
    }
}
