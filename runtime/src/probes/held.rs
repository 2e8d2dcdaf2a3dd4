//! Reads an operand the way the compiler would, where syntax cannot tell its type.
//!
//! A comparison copies a primitive operand at once, and borrows any other. The difference shows
//! in `n < grow(&mut n)`, and in a field of a packed struct, which cannot be borrowed at all.

use std::alloc::Layout;
use std::fmt::Pointer;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute_copy};
use std::ops::Deref;

use super::at_run_time;
use super::operand::is_primitive;

/// A copy of a primitive, or a borrow of anything else.
pub struct Held<T: ?Sized> {
    place: *const T,
    copy: Option<MaybeUninit<u128>>,
}

// SAFETY: a `Held<T>` stands for a `&T`, and must cross an `.await` wherever a `&T` can.
unsafe impl<T: ?Sized + Sync> Send for Held<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized + Sync> Sync for Held<T> {}

impl<T: ?Sized> Held<T> {
    const_if_unstable! {
        /// Reads an operand.
        ///
        /// # Safety
        ///
        /// `place` must be an operand of a comparison that compiles without probes, and the result
        /// must not outlive that comparison. The compiler has then checked that a place which is
        /// neither a primitive nor a pointer is aligned and stays borrowed. `as_pointer` must call
        /// the method of that name.
        #[inline]
        pub unsafe fn new(place: *const T, as_pointer: fn(Kind<T>) -> Option<Layout>) -> Self {
            // A constant can compare nothing but primitives.
            if !at_run_time(true, move || is_copied(as_pointer)) {
                return Self { place, copy: None };
            }
            let mut copy = MaybeUninit::new(0);
            // SAFETY: `T` is a primitive or a pointer, so it is sized and fits a `u128`. It is
            // copied as bytes because a packed field is not aligned.
            unsafe {
                let size = size_of_val(Self::view(&copy));
                place.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), size);
            }
            Self { place, copy: Some(copy) }
        }
    }

    /// The operand's value.
    #[inline]
    pub const fn get(&self) -> &T {
        match &self.copy {
            // SAFETY: `new` only makes a copy of a sized `T`.
            Some(copy) => unsafe { Self::view(copy) },
            // SAFETY: the caller of `new` promised that the place stays borrowed.
            None => unsafe { &*self.place },
        }
    }

    /// # Safety
    ///
    /// `T` must be sized, and fit a `u128`.
    #[inline]
    const unsafe fn view(copy: &MaybeUninit<u128>) -> &T {
        // SAFETY: a reference to a sized type is just an address.
        unsafe { transmute_copy(&copy) }
    }
}

/// Whether the built-in comparisons may take a `T` by value.
#[inline]
fn is_copied<T: ?Sized>(as_pointer: fn(Kind<T>) -> Option<Layout>) -> bool {
    let fits =
        |layout: Layout| layout.size() <= size_of::<u128>() && layout.align() <= align_of::<u128>();
    is_primitive::<T>() || as_pointer(Kind(PhantomData)).is_some_and(fits)
}

/// Tells pointers, which have no one `TypeId`, from other types. A call of `as_pointer` finds the
/// method here if its bounds hold, and otherwise the method of [`NoPointer`].
pub struct Kind<T: ?Sized>(PhantomData<T>);

impl<T: Pointer + Copy> Kind<T> {
    /// The layout of the pointer.
    #[inline]
    pub fn as_pointer(&self) -> Option<Layout> {
        Some(Layout::new::<T>())
    }
}

/// The fallback that a [`Kind`] dereferences to when its type is not a pointer.
pub struct NoPointer;

impl NoPointer {
    /// There is no pointer, so there is no layout.
    #[inline]
    pub fn as_pointer(&self) -> Option<Layout> {
        None
    }
}

impl<T: ?Sized> Deref for Kind<T> {
    type Target = NoPointer;

    #[inline]
    fn deref(&self) -> &NoPointer {
        &NoPointer
    }
}
