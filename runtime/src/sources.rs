//! The text of this crate and of the macro crate, which the generator builds for each toolchain.

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

/// Each file that a build with `__harness` needs: its path under `src`, and its text.
pub const RUNTIME: &[(&str, &str)] = files![
    "abi.rs",
    "harness/allocation.rs",
    "harness/input.rs",
    "harness/limits.rs",
    "harness/machine.rs",
    "harness/mod.rs",
    "harness/observe.rs",
    "harness/operands.rs",
    "harness/panics.rs",
    "harness/registry.rs",
    "harness/switch.rs",
    "harness/perturbation.rs",
    "harness/test_trace.rs",
    "lib.rs",
    "machine.rs",
    "mutant.rs",
    "probes/array.rs",
    "probes/collection.rs",
    "probes/distance.rs",
    "probes/held.rs",
    "probes/lead.rs",
    "probes/mod.rs",
    "probes/mutation.rs",
    "probes/number.rs",
    "probes/operand.rs",
    "probes/pattern.rs",
    "probes/predicate.rs",
    "probes/recorder.rs",
    "probes/site.rs",
    "probes/unspecified.rs",
    "trace.rs",
];

/// Each file of the macro crate: its path under `src`, and its text.
pub const MACRO: &[(&str, &str)] = sbst_macro::sources!();
