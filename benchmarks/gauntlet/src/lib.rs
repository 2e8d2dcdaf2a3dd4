//! Functions with hard-to-reach branches, for measuring test generators.
//!
//! Every branch outcome is reachable, and nothing here panics, overflows or
//! loops forever on any input.
#![forbid(unsafe_code)]

pub mod basic;
pub mod bits;
pub mod calendar;
pub mod checksums;
pub mod flags;
pub mod floats;
pub mod formats;
pub mod linear;
pub mod loops;
pub mod maps;
pub mod nonlinear;
pub mod patterns;
pub mod records;
pub mod slices;
pub mod stateful;
pub mod strings;
pub mod triangle;
pub mod wide;
