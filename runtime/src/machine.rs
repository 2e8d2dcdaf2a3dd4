//! How the generator drives a type whose states it explores. As in `abi`, the data is `repr(C)`.
//!
//! A state is a boxed value of the user's type, which the generator knows only by its address.

use std::ffi::c_void;
use std::sync::atomic::AtomicU64;

use crate::abi::{Call, Reply};

/// The `Call::target` that makes an initial state, with the constructor that the input names.
pub const MAKE: u32 = 0;
/// The `Call::target` that applies a method to a copy of the state.
pub const STEP: u32 = 1;
/// Each `Call::target` from this one on calls a query method, such as an invariant.
pub const FIRST_QUERY: u32 = 2;

/// The functions of one type. Each state that is passed must have come from `apply`, and not have
/// been freed.
#[repr(C)]
pub struct Table {
    /// Makes a call, with the requirements of `sbst_call`. Only [`MAKE`] needs no state.
    pub apply: unsafe extern "C" fn(&Call, *const c_void, &mut Product) -> Reply,
    /// Makes several steps from one state as a [screen](crate::screen), and returns whether they all
    /// returned.
    /// The call's input is that of each step in turn.
    pub apply_all: unsafe extern "C" fn(&Call, *const c_void, &mut Batch) -> bool,
    /// Compares two states by the type's own `==`, and by their keys if keys are in use.
    pub equal: unsafe extern "C" fn(*const c_void, *const c_void) -> bool,
    /// Sets whether states are also compared by their keys: the fields that a hand-written `==`
    /// may ignore. No state may be live.
    pub use_keys: extern "C" fn(bool),
    /// Drops a state.
    pub free: unsafe extern "C" fn(*mut c_void),
    /// Reads the numbers in a state. The arrays must be valid for their lengths.
    pub read: unsafe extern "C" fn(*const c_void, &Reading),
    /// The bytes that a state's box holds.
    pub size: usize,
}

/// The steps of [`Table::apply_all`].
#[repr(C)]
pub struct Batch<'a> {
    /// How many words each step has.
    pub lens: *const usize,
    /// Where the new states go.
    pub products: *mut Change,
    /// How many of those there are so far.
    pub changes: usize,
    /// The length of `lens` and of `products`.
    pub len: usize,
    /// Gains one before each step, so that a crash can be blamed on it.
    pub calls: &'a AtomicU64,
    /// Becomes whether a step has done better at some site than the exploration had.
    pub has_done_better: bool,
}

/// A step of a batch that has changed the state.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Change {
    /// The step's index in the batch.
    pub at: usize,
    /// The new state.
    pub product: Product,
}

/// The result of a call that returned.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Product {
    /// A new state, or null if the call gave none or changed nothing.
    pub state: *mut c_void,
    /// The hash of the new state, or the answer to a query.
    pub number: u64,
}

impl Product {
    /// No new state.
    pub const NONE: Self = Self { state: std::ptr::null_mut(), number: 0 };
}

/// Where to put the numbers in a state. A field in a list has several.
#[repr(C)]
pub struct Reading {
    /// How many numbers to write for each field. If empty, each field's count is written instead.
    pub widths: *const usize,
    /// The length of `widths`.
    pub fields: usize,
    /// The buffer to write to.
    pub numbers: *mut i64,
    /// The length of `numbers`.
    pub len: usize,
}
