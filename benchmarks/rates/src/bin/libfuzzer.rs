//! Fuzzes the subject that `SUBJECT` names.

#![no_main]

use std::sync::OnceLock;

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};

macro_rules! harnesses {
    ($($name:ident($($parameter:ident: $type:ty),*) $call:expr;)*) => {
        fn harness(name: &str) -> fn(&[u8]) {
            match name {
                $(stringify!($name) => |data| {
                    if let Ok(($($parameter,)*)) = <($($type,)*)>::arbitrary_take_rest(Unstructured::new(data)) {
                        rates::$name($($parameter),*);
                    }
                },)*
                _ => panic!("no subject is called {name}"),
            }
        }
    };
}

rates::with_subjects!(harnesses);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    static HARNESS: OnceLock<fn(&[u8])> = OnceLock::new();
    HARNESS.get_or_init(|| harness(&std::env::var("SUBJECT").unwrap()))(data);
});
