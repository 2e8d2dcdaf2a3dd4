//! The names in a function that may stand for another value than the one that its caller gave.

use std::collections::BTreeSet;

use super::tokens;

/// The names that follow a `let` or the `mut` of a binding.
pub fn rebound_names(function: &str) -> BTreeSet<String> {
    let all = tokens(function).unwrap_or_default();
    let binds = |before: &str, word: &str| word == "let" || (word == "mut" && before != "&");
    let bindings = all.windows(3).filter(|it| binds(&it[0].meaning, &it[1].meaning));
    bindings.map(|it| it[2].meaning.clone()).filter(|name| name != "mut").collect()
}

#[test]
fn a_mutable_borrow_binds_nothing() {
    let code = "fn f(mut a: u8, b: u8, c: u8, d: u8) { let b = g(&mut c); let mut d = d; }";
    assert_eq!(Vec::from_iter(rebound_names(code)), ["a", "b", "d"]);
}
