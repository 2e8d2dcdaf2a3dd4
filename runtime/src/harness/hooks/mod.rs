//! The functions that a library calls in the place of the system's, in every search.
//!
//! They count, note or perturb what no sandbox could see, as it takes no system call.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::imports::Address;

/// Declares a module's `HOOKS`. Each has the name of the function that it stands in for, and calls that
/// as `name::real`.
macro_rules! hooks {
    ($($(#[cfg($system:meta)])? fn $name:ident($($argument:ident: $ty:ty),* $(,)?) $(-> $output:ty)? $body:block)*) => {
        $(
            $(#[cfg($system)])?
            #[allow(non_snake_case, clippy::too_many_arguments)]
            pub(super) mod $name {
                #[allow(unused_imports)]
                use super::*;
                pub static REAL: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

                #[inline]
                pub unsafe fn real($($argument: $ty),*) $(-> $output)? {
                    let real = REAL.load(std::sync::atomic::Ordering::Relaxed);
                    // SAFETY: a hook is called only once this is the original, which has the same type.
                    unsafe {
                        std::mem::transmute::<usize, unsafe extern "C" fn($($ty),*) $(-> $output)?>(real)($($argument),*)
                    }
                }

                pub unsafe extern "C" fn hook($($argument: $ty),*) $(-> $output)? {
                    // SAFETY: a hook only uses its arguments as the original does, and its caller passes
                    // what that requires.
                    #[allow(unused_unsafe)]
                    unsafe { $body }
                }
            }
        )*

        pub(super) static HOOKS: &[super::Hook] = &[$(
            $(#[cfg($system)])?
            super::Hook { name: stringify!($name), function: $name::hook as *const (), real: &$name::REAL },
        )*];
    };
}

mod allocation;
mod clock;
pub mod environment;
mod maths;
mod process;
pub mod waiting;

pub use clock::notice_a_clock;

struct Hook {
    name: &'static str,
    function: *const (),
    real: &'static AtomicUsize,
}

// SAFETY: the pointer is to a function, which every thread may call.
unsafe impl Sync for Hook {}

fn find(name: &str) -> Option<&'static Hook> {
    let all = [
        allocation::HOOKS,
        clock::HOOKS,
        environment::HOOKS,
        maths::HOOKS,
        process::HOOKS,
        waiting::HOOKS,
    ];
    all.into_iter().flatten().find(|hook| hook.name == name)
}

pub fn has_hook(name: &str) -> bool {
    find(name).is_some()
}

/// The function to call in the place of the `real` one, which it is itself if it has no hook.
pub fn wrap(name: &str, real: Address) -> Address {
    find(name).map_or(real, |hook| {
        hook.real.store(real, Relaxed);
        hook.function.expose_provenance()
    })
}
