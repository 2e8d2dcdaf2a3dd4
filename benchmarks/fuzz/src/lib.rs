//! The harnesses that a user of cargo-fuzz would write. `SUBJECT` names the crate.

mod bit_sets;

use std::hint::black_box;
use std::panic::catch_unwind;

use xmlparser::Tokenizer;

/// The subject's harness, which returns whether the input passes. A panic does not end the process,
/// as it does not end sbst's search.
pub fn harness() -> impl Fn(&[u8]) -> bool {
    let harness: fn(&[u8]) = match &*std::env::var("SUBJECT").expect("SUBJECT names a crate") {
        "fixedbitset" => bit_sets::calls,
        "humantime" => |data| with_text(data, humantime::parse_duration),
        "rustc-demangle" => |data| with_text(data, demangle),
        "semver" => |data| with_text(data, semver::VersionReq::parse),
        "xmlparser" => |data| with_text(data, tokenize),
        other => panic!("no subject is called {other}"),
    };
    std::panic::set_hook(Box::new(|_| ()));
    move |data| catch_unwind(|| harness(data)).is_ok()
}

fn with_text<T>(data: &[u8], call: fn(&str) -> T) {
    black_box(std::str::from_utf8(data).map(call).ok());
}

fn demangle(text: &str) -> Option<String> {
    rustc_demangle::try_demangle(text).ok().map(|name| format!("{name} {name:#}"))
}

fn tokenize(text: &str) -> usize {
    Tokenizer::from(text).count() + Tokenizer::from_fragment(text, 0..text.len()).count()
}
