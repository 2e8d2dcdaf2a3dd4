//! The attribute that marks functions for sbst, a search-based test generator.
//!
//! ```
//! #[sbst::instrument(month = 1..=12)]
//! pub fn is_summer(month: u8) -> bool {
//!     month >= 6 && month <= 8
//! }
//! ```
//!
//! In an ordinary build the attribute leaves the code exactly as written. `sbst generate`, from
//! the `cargo-sbst` package, reads it to choose its targets and to bound their inputs.
//!
//! With the `probes` feature, the attribute makes each branch report how near a run came to
//! taking it, and `sbst::trace` returns those reports. The feature needs `std`.
#![cfg_attr(not(any(feature = "probes", feature = "__embed")), no_std)]
// The generator builds its own copy of this crate with unstable features allowed.
#![allow(unexpected_cfgs)]
#![cfg_attr(sbst_unstable, allow(internal_features))]
#![cfg_attr(sbst_unstable, feature(alloc_error_hook, const_eval_select, core_intrinsics))]
#![cfg_attr(sbst_unstable, feature(min_specialization))]

#[cfg(any(feature = "probes", feature = "__embed"))]
#[doc(hidden)]
pub mod abi;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod edits;
#[cfg(feature = "__harness")]
#[doc(hidden)]
pub mod harness;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod listing;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod machine;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod mutant;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod places;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probes;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod screen;
#[cfg(any(feature = "__harness", feature = "__embed"))]
#[doc(hidden)]
pub mod setup;
#[cfg(feature = "probes")]
mod trace;

/// Marks a function, or every function in an `impl`, a trait or an inline `mod`.
///
/// Each argument bounds the numbers or characters that the generator tries for one parameter:
/// `#[sbst::instrument(month = 1..=12, ratio = 0.0..1.0, grade = 'a'..='f')]`. The ends of a
/// range are literals, and either may be left out. `owner = any_email` names a function that
/// makes an argument, and `requires(low <= high)` states a precondition. `property` marks a
/// function that must return `true` or `Ok`, or else not panic.
#[cfg(not(feature = "probes"))]
pub use sbst_macro::instrument;
/// Marks a function, or every function in an `impl`, a trait or an inline `mod`, and makes its
/// branches report to [`trace()`]. A `const fn` is left without probes.
///
/// Each argument bounds the numbers or characters that the generator tries for one parameter:
/// `#[sbst::instrument(month = 1..=12, ratio = 0.0..1.0, grade = 'a'..='f')]`. The ends of a
/// range are literals, and either may be left out. `owner = any_email` names a function that
/// makes an argument, and `requires(low <= high)` states a precondition. `property` marks a
/// function that must return `true` or `Ok`, or else not panic.
#[cfg(feature = "probes")]
pub use sbst_macro::instrument_with_probes as instrument;
#[cfg(feature = "__harness")]
#[doc(hidden)]
pub use sbst_macro::{probe, probe_fragment};
#[cfg(feature = "probes")]
pub use trace::{Branch, Trace, trace};

/// Each source file of this crate, the macro and the attribute's parser, as its path in the folder
/// where the generator builds them, and its text.
#[cfg(feature = "__embed")]
#[doc(hidden)]
pub const SOURCES: &[(&str, &str)] = sbst_macro::sources!();

/// The `rustc -vV` of the compiler that has built sbst, and the macro's library as it built that.
#[cfg(feature = "__embed")]
#[doc(hidden)]
pub static BUILT_MACRO: (&str, &[u8]) = sbst_macro::own_library!();
