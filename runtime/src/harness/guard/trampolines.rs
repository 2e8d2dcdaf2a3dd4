//! Functions that can stand in for any whose arguments and result are integers or pointers.
//!
//! C's conventions put each such argument in the same place whatever its type, and let a function be
//! given more than it takes. An import table holds only addresses, so each rule needs its own function.

use std::sync::OnceLock;

use super::Rule;
use crate::harness::imports::Address;

/// macOS on ARM has eight registers for arguments, and passes variable ones on the stack after those.
const WORDS: usize = 10;
/// More than all the rules have names.
const COUNT: usize = 256;

type W = usize;
type Function = unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W) -> W;

static TARGETS: [OnceLock<(&Rule, Address)>; COUNT] = [const { OnceLock::new() }; COUNT];

pub struct Call {
    real: Address,
    /// Only as many as the function takes mean anything, and only as many bits as their types have.
    pub words: [W; WORDS],
}

impl Call {
    pub fn has_function(&self) -> bool {
        self.real != 0
    }

    /// Makes the call.
    pub fn forward(&self) -> W {
        let [a, b, c, d, e, f, g, h, i, j] = self.words;
        // SAFETY: these are the arguments that the code gave to this function.
        unsafe { std::mem::transmute::<Address, Function>(self.real)(a, b, c, d, e, f, g, h, i, j) }
    }

    pub fn int(&self, at: usize) -> i32 {
        self.words[at] as i32
    }

    pub fn pointer<T>(&self, at: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.words[at])
    }
}

#[allow(clippy::too_many_arguments)]
extern "C" fn trampoline<const NUMBER: usize>(
    a: W,
    b: W,
    c: W,
    d: W,
    e: W,
    f: W,
    g: W,
    h: W,
    i: W,
    j: W,
) -> W {
    enter(NUMBER, &[a, b, c, d, e, f, g, h, i, j])
}

#[inline(never)]
fn enter(number: usize, &words: &[W; WORDS]) -> W {
    let &(rule, real) = TARGETS[number].get().expect("a trampoline is handed out with its target");
    super::answer(rule, &Call { real, words })
}

macro_rules! trampolines {
    ($($row:literal)*) => { [$(trampolines!(@ $row 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    (@ $row:literal $($column:literal)*) => { [$(trampoline::<{ $row * 16 + $column }> as Function),*] };
}

/// A function that applies a rule to the calls of the `real` one.
pub fn to(rule: &'static Rule, real: Address) -> Address {
    static ALL: [[Function; 16]; COUNT / 16] = trampolines!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    let is_for_it = |target: &OnceLock<_>| {
        let &(own_rule, own_real): &(&Rule, _) = target.get_or_init(|| (rule, real));
        std::ptr::eq(own_rule, rule) && own_real == real
    };
    let number = TARGETS.iter().position(is_for_it).expect("there are more trampolines than names");
    ALL.as_flattened()[number] as Address
}

#[test]
fn there_is_a_trampoline_for_each_name_and_for_the_unknown_ones() {
    let names = super::system::RULES.iter().flat_map(|rule| rule.names.split_ascii_whitespace());
    assert!(names.clone().all(|name| !name.ends_with('*')) && names.count() < COUNT);
}
