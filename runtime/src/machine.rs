//! How the generator drives a type whose states it explores. Like `abi`, it is all `repr(C)`.
//!
//! A state is a boxed value of the user's type, which the generator knows only by its address.

use std::ffi::c_void;

use crate::abi::{Call, Reply};

/// As the target of a call, makes a first state. The input says how.
pub const MAKE: u32 = 0;
/// Applies a method to a copy of the state.
pub const STEP: u32 = 1;
/// Any number from this one on asks the state for a number.
pub const FIRST_QUERY: u32 = 2;

/// The functions of one type. Each state that is passed must have come from `apply`, and not have
/// been freed.
#[repr(C)]
pub struct Table {
    /// Makes a call, with the requirements of `sbst_call`. Only [`MAKE`] needs no state.
    pub apply: unsafe extern "C" fn(&Call, *const c_void, &mut Product) -> Reply,
    /// The type's own `==`, and its key if that is in use.
    pub equal: unsafe extern "C" fn(*const c_void, *const c_void) -> bool,
    /// Says whether states are told apart by their keys too. No state may be live.
    pub use_keys: extern "C" fn(bool),
    /// Drops a state.
    pub free: unsafe extern "C" fn(*mut c_void),
    /// Reads the numbers in a state. The arrays must be valid for their lengths.
    pub read: unsafe extern "C" fn(*const c_void, &Reading),
}

/// What a call that returned gave.
#[repr(C)]
pub struct Product {
    /// A new state, or null if the call gave none or changed nothing.
    pub state: *mut c_void,
    /// The hash of that state, or the answer to a query.
    pub number: u64,
}

/// Where to put the numbers in a state. A field in a list has several.
#[repr(C)]
pub struct Reading {
    /// How many to write for each field. With none, it writes how many each field has.
    pub widths: *const usize,
    /// The length of `widths`.
    pub fields: usize,
    /// Room for what is written.
    pub numbers: *mut i64,
    /// The length of `numbers`.
    pub len: usize,
}
