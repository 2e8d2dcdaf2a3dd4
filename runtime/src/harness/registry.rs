//! The probed functions and the targets of a library.
//!
//! Macro calls cannot share a list, and no path leads from the crate root into a private module.
//! So each entry adds itself as the library is loaded. This way also lists functions that nothing
//! calls, and leaves out those that `cfg` removed.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::Input;
use crate::abi::Datum;
use crate::probes::{Cause, Function, Site};

/// A harness function. Returns `None` if an argument could not be built.
pub type Thunk = fn(&mut Input) -> Option<()>;

/// The harness functions that have one number: one for each variation of a call.
type Target = &'static [Thunk];

static FUNCTIONS: Mutex<Vec<&Function>> = Mutex::new(Vec::new());
static REGISTERED_TARGETS: Mutex<Vec<Option<Target>>> = Mutex::new(Vec::new());
static TARGETS: OnceLock<Vec<Option<Target>>> = OnceLock::new();

/// Runs a statement when the library is loaded.
#[doc(hidden)]
#[macro_export]
macro_rules! at_load {
    ($action:expr) => {
        const _: () = {
            extern "C" fn __sbst_at_load() {
                $action
            }
            #[used]
            #[cfg_attr(
                target_vendor = "apple",
                unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
            )]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
            #[cfg_attr(
                not(any(target_vendor = "apple", windows)),
                unsafe(link_section = ".init_array")
            )]
            static __SBST_AT_LOAD: extern "C" fn() = __sbst_at_load;
        };
    };
}

/// Adds a probed function to the table. `describe` later renumbers its sites in source order.
pub fn register_function(function: &'static Function) {
    static SITES: AtomicU32 = AtomicU32::new(0);
    number(function.sites.iter(), SITES.fetch_add(function.sites.len() as u32, Relaxed));
    FUNCTIONS.lock().unwrap().push(function);
}

fn number(sites: impl Iterator<Item = &'static Site>, first: u32) {
    (first..).zip(sites).for_each(|(id, site)| site.id.store(id, Relaxed));
}

/// Adds harness functions by their numbers. A file that is compiled as two modules offers them
/// twice, so only the copy in the `wanted` module counts.
pub fn register_targets(module: &str, wanted: &str, numbered: &[(usize, Target)]) {
    let mut targets = REGISTERED_TARGETS.lock().unwrap();
    for &(number, target) in numbered.iter().filter(|_| module.replace("r#", "") == wanted) {
        let len = targets.len().max(number + 1);
        targets.resize(len, None);
        targets[number] = Some(target);
    }
}

/// Runs the harness function with this number.
#[inline]
pub(super) fn call(number: u32, input: &mut Input) -> Option<()> {
    call_one_of(target(number), input)
}

#[inline]
pub(super) fn target(number: u32) -> Target {
    let targets = TARGETS.get_or_init(|| REGISTERED_TARGETS.lock().unwrap().clone());
    targets[number as usize].expect("the generator only calls the targets that were listed")
}

/// If there are several harness functions, the input picks one.
#[inline]
pub(super) fn call_one_of(target: Target, input: &mut Input) -> Option<()> {
    match target {
        [only] => only(input),
        variations => variations.get(input.word() as usize)?(input),
    }
}

/// The site with this number, once the sites have their final numbers.
pub(super) fn site(number: u32) -> &'static Site {
    static SITES: OnceLock<Vec<&Site>> = OnceLock::new();
    let all = || FUNCTIONS.lock().unwrap().iter().flat_map(|function| function.sites).collect();
    SITES.get_or_init(all)[number as usize]
}

/// Lists each function's name, file, line, serial and number of sites, in the order of the sites.
pub(super) fn outline() -> Datum {
    let row = |function: &&Function| {
        Datum::List(vec![
            Datum::Text(function.name.into()),
            Datum::Text(function.file.into()),
            Datum::Unsigned(function.line.into()),
            Datum::Unsigned(function.serial.into()),
            Datum::Unsigned(function.sites.len() as u128),
        ])
    };
    Datum::List(FUNCTIONS.lock().unwrap().iter().map(row).collect())
}

pub(super) fn number_sites() {
    let mut functions = FUNCTIONS.lock().unwrap();
    functions.sort_by_key(|function| (function.file, function.line, function.serial));
    number(functions.iter().flat_map(|function| function.sites), 0);
}

/// Lists the functions, and then the numbers of the targets.
pub(super) fn describe() -> Datum {
    let functions = FUNCTIONS.lock().unwrap();
    let targets = REGISTERED_TARGETS.lock().unwrap();
    let numbers = (0..).zip(targets.iter()).filter(|(_, target)| target.is_some());
    Datum::List(vec![
        Datum::List(functions.iter().copied().map(describe_function).collect()),
        Datum::List(numbers.map(|(number, _)| Datum::Unsigned(number)).collect()),
    ])
}

fn describe_function(function: &Function) -> Datum {
    Datum::List(vec![
        Datum::Text(function.name.into()),
        Datum::Text(function.module.into()),
        Datum::Text(function.file.into()),
        Datum::Unsigned(function.line.into()),
        Datum::Text(function.unprobed.into()),
        Datum::List(function.sites.iter().map(describe_site).collect()),
    ])
}

fn describe_site(site: &Site) -> Datum {
    let parent = |&(at, side): &(u32, bool)| Datum::Unsigned(u128::from(at) * 2 + u128::from(side));
    let cause = |&Cause { value, way, outcome, is_avoided }: &Cause| {
        Datum::List(vec![
            Datum::Unsigned(value.into()),
            Datum::Unsigned(way.into()),
            parent(&outcome),
            Datum::Unsigned(is_avoided.into()),
        ])
    };
    Datum::List(vec![
        Datum::Unsigned(site.kind as u128),
        Datum::Unsigned(site.compiled.into()),
        Datum::Text(site.file.into()),
        Datum::Unsigned(site.line.into()),
        Datum::Text(site.text.into()),
        Datum::List(site.parents.iter().map(parent).collect()),
        Datum::List(site.causes.iter().map(cause).collect()),
    ])
}
