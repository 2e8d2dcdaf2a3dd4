//! Fuzzes the crate that `SUBJECT` names.

#![no_main]

use std::sync::LazyLock;

type Harness = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    static HARNESS: LazyLock<Harness> = LazyLock::new(|| Box::new(fuzz::harness()));
    HARNESS(data);
});
