//! Tells the type of a value inside a generic function. A trait bound would disturb the inference of
//! the user's code, and would see nothing inside the user's own generic functions.
//!
//! The generator's build has specialisation, which costs nothing even with no optimisation. Stable
//! Rust compares `TypeId`s, and the optimiser folds that away.

use std::any::TypeId;
use std::marker::PhantomData;

/// Defines a function of a `&T` that evaluates the arm for `T`, or gives `None` if there is none.
#[cfg(sbst_unstable)]
macro_rules! by_type {
    (fn $name:ident($value:ident) -> $output:ty { $($ty:ty => $arm:expr,)* }) => {
        #[inline(always)]
        fn $name<T: ?Sized>(value: &T) -> $output {
            trait Arm {
                fn evaluate(&self) -> $output;
            }
            impl<T: ?Sized> Arm for T {
                #[inline(always)]
                default fn evaluate(&self) -> $output {
                    None
                }
            }
            $(impl Arm for $ty {
                #[inline(always)]
                fn evaluate(&self) -> $output {
                    let $value = self;
                    $arm
                }
            })*
            Arm::evaluate(value)
        }
    };
}

/// Defines a function of a `&T` that evaluates the arm for `T`, or gives `None` if there is none.
#[cfg(not(sbst_unstable))]
macro_rules! by_type {
    (fn $name:ident($value:ident) -> $output:ty { $($ty:ty => $arm:expr,)* }) => {
        #[inline(always)]
        fn $name<T: ?Sized>(value: &T) -> $output {
            let id = $crate::probes::by_type::erased_id::<T>();
            $(if id == std::any::TypeId::of::<$ty>() {
                // SAFETY: the types are the same but for lifetimes, and the signature shortens
                // those to that of `value`.
                let $value = unsafe { *(&raw const value).cast::<&$ty>() };
                return $arm;
            })*
            None
        }
    };
}

pub(super) use by_type;

/// The `TypeId` that `T` would have if all its lifetimes were `'static`.
#[inline(always)]
pub(super) fn erased_id<T: ?Sized>() -> TypeId {
    trait Identify {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }
    impl<T: ?Sized> Identify for PhantomData<T> {
        #[inline(always)]
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }
    let marker: &dyn Identify = &PhantomData::<T>;
    // SAFETY: only a lifetime changes, on a value that holds no data.
    let marker: &(dyn Identify + 'static) = unsafe { std::mem::transmute(marker) };
    marker.id()
}
