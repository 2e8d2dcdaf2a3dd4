//! What probed code calls. Only the macro's output may use this module.
//!
//! Invariant: no probe runs any of the user's code, so none can change what a program does. The
//! one exception is a mutant that the generator has switched on.

/// Declares functions that are `const` where the compiler can tell run time from compile time.
macro_rules! const_if_unstable {
    ($($(#[$attribute:meta])* $visibility:vis $(unsafe $($unsafe:lifetime)?)? fn $name:ident
        $([$($generics:tt)*])? ($($parameters:tt)*) $(-> $output:ty)? $body:block)*) => {$(
        #[cfg(sbst_unstable)]
        $(#[$attribute])*
        $visibility const $(unsafe $($unsafe)?)? fn $name $(<$($generics)*>)? ($($parameters)*)
            $(-> $output)? $body

        #[cfg(not(sbst_unstable))]
        $(#[$attribute])*
        $visibility $(unsafe $($unsafe)?)? fn $name $(<$($generics)*>)? ($($parameters)*)
            $(-> $output)? $body
    )*};
}

mod array;
mod by_type;
#[cfg(feature = "__harness")]
pub mod call;
#[cfg(feature = "__harness")]
pub(crate) mod check;
#[cfg(feature = "__harness")]
pub mod collection;
mod distance;
mod held;
#[cfg(feature = "__harness")]
mod last_distance;
#[cfg(feature = "__harness")]
pub mod mutation;
#[cfg(feature = "__harness")]
mod number;
mod operand;
#[cfg(feature = "__harness")]
pub mod overloaded;
mod pattern;
#[cfg(feature = "__harness")]
mod precondition;
#[cfg(feature = "__harness")]
mod predicate;
pub(crate) mod recorder;
#[cfg(feature = "__harness")]
pub(crate) mod screen;
mod site;
#[cfg(feature = "__harness")]
pub mod table;
#[cfg(feature = "__harness")]
pub mod unspecified;
#[cfg(feature = "__harness")]
pub mod whole;

pub use crate::abi::{SiteKind, Split};
pub use distance::Distance;
pub use held::Held;
pub use operand::Operand;
pub use site::{Cause, Function, Site, Turns};

/// Calls `action` at run time, and gives `at_compile_time` in a constant.
#[cfg(sbst_unstable)]
#[inline(always)]
pub(crate) const fn at_run_time<R: Copy, F: FnOnce() -> R + Copy>(
    at_compile_time: R,
    action: F,
) -> R {
    const fn skip<R: Copy, F: Copy>(value: R, _: F) -> R {
        value
    }
    #[inline(always)]
    fn run<R, F: FnOnce() -> R>(_: R, action: F) -> R {
        action()
    }
    core::intrinsics::const_eval_select((at_compile_time, action), skip, run)
}

/// Without unstable features no probe is `const`, so it is always run time.
#[cfg(not(sbst_unstable))]
#[inline(always)]
fn at_run_time<R>(_: R, action: impl FnOnce() -> R) -> R {
    action()
}
