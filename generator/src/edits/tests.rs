use std::collections::BTreeSet;
use std::path::Path;

use super::{Code, EditId, LocationId, Schema, unified_diff};

/// The code of one function, which constants may come before.
fn code(function: &str) -> Code {
    let extents = Vec::from_iter(function.find("fn ").map(|start| start..function.len()));
    Code::new(std::iter::once((Path::new("lib.rs"), function, extents)))
}

/// The function after each of its edits.
fn variants(function: &str) -> Vec<String> {
    let code = code(function);
    let edits = code.edits(&|_| true);
    let valid = edits.iter().filter(|it| code.parses(it));
    valid.flat_map(|it| code.patched(&[it]).into_values()).map(|[_, new]| new).collect()
}

#[test]
fn each_kind_of_edit_is_proposed() {
    let function = "fn f(v: &[u8], at: usize, n: u32) -> Option<u32> {
    let mut sum = (n * 3 + 1) / 2;
    if at < v.len() && n > 0 {
        sum += u32::from(v[at].min(9));
    }
    Some(sum)
}";
    let all = variants(function);
    for (old, new) in [
        ("at < v", "at <= v"),
        ("n > 0", "n > 1"),
        ("v[at]", "v[at - 1]"),
        ("n > 0", "sum > 0"),
        ("(n * 3 + 1)", "(n * 3).checked_add(1)?"),
        ("(n * 3 + 1) / 2", "(((n as u64) * 3 + 1) / 2) as u32"),
        ("sum += u32::from(v[at].min(9))", "sum = sum.saturating_add(u32::from(v[at].min(9)))"),
        ("v[at]", "*v.get(at)?"),
        (".min(9)", ".max(9)"),
        ("        sum += u32::from(v[at].min(9));\n", ""),
        ("    Some(sum)", "    sum += u32::from(v[at].min(9));\n    Some(sum)"),
        ("    let mut", "    if n == 0 {\n        return None;\n    }\n    let mut"),
    ] {
        assert!(all.contains(&function.replace(old, new)), "{new}");
    }
}

#[test]
fn no_edit_changes_an_assertion_or_returns_before_one() {
    let checks =
        ["assert!(a < b);", "if a == 7 {\n", "panic!(\"{}\", a + 1);", ".expect(\"small\")"];
    let function = "fn f(a: u8, b: u8) -> Option<u8> {
    assert!(a < b);
    if a == 7 {
        panic!(\"{}\", a + 1);
    }
    a.checked_add(b).expect(\"small\");
    None
}";
    let all = variants(function);
    assert!(all.len() > 5);
    for variant in all {
        assert!(checks.iter().all(|it| variant.contains(it)), "{variant}");
        assert!(
            variant.find("return").is_none_or(|at| Some(at) > variant.find("expect")),
            "{variant}"
        );
    }
}

#[test]
fn a_schema_of_every_edit_is_valid_syntax() {
    let code = code(
        "fn f(mut n: u8, m: Option<u8>) -> u8 {
    let Some(k) = m else { return 0 };
    'outer: for i in 0..n { while n > i { n -= 1; continue 'outer } } // A remark.
    if n == 1 { n = 2 } else if let Some(3) = m { n = 4; } else if n > 9 { return [k][0] }
    match n + 1 { 0..=3 if k > 1 => (|x| x + k)(n), 4 => { write!(out, \"{a}\", a = n - 1); 1 } _ => -n }
}",
    );
    let edits = code.edits(&|_| true);
    let chosen =
        BTreeSet::from_iter((0..edits.len()).map(EditId).filter(|it| code.parses(&edits[it.0])));
    assert!(chosen.len() > 100);
    let text = &Schema::new(&code, &edits, &chosen, &BTreeSet::new()).texts[Path::new("lib.rs")];
    assert!(syn::parse_file(text).is_ok(), "{text}");
}

#[test]
fn a_statement_under_cfg_does_not_keep_the_others_from_edits() {
    let function = "fn f(n: u8) -> u8 { #[cfg(old)] let n = 1; n + 6 }";
    assert!(variants(function).contains(&function.replace('+', "-")));
}

#[test]
fn a_diff_keeps_line_endings_and_quotes_an_odd_name() {
    assert_eq!(
        unified_diff("a \"b\".rs", "one\r\ntwo", "one\r\nthree"),
        "diff --git \"a/a \\042b\\042.rs\" \"b/a \\042b\\042.rs\"\n--- \"a/a \\042b\\042.rs\"\t\n+++ \"b/a \\042b\\042.rs\"\t\n\
         @@ -1,2 +1,2 @@\n one\r\n-two\n\\ No newline at end of file\n+three\n\\ No newline at end of file\n"
    );
}

#[test]
fn the_same_check_in_two_places_is_alike() {
    let code = code("fn f(v: &[u8], a: usize) -> u8 { let x = v[a]; let y = v[0]; x ^ y }");
    let edits = code.edits(&|_| true);
    let likeness = |text: &str| code.likeness(edits.iter().find(|it| it.text == text).unwrap());
    let [first, second] =
        ["a", "0"].map(|at| likeness(&format!("v.get({at}).copied().unwrap_or_default()")));
    assert!(first.is_some() && first == second && first != likeness("a % v.len()"));
}

#[test]
fn no_edit_needs_a_newer_rust_than_the_package_does() {
    let edits = code("fn f(a: u8, b: u8) -> u8 { a / b }").edits(&|_| true);
    let edit = edits.iter().find(|it| it.text == "a.div_ceil(b)").unwrap();
    assert_eq!(
        [None, Some(73), Some(72)].map(|it| edit.suits(crate::model::RustVersion(it))),
        [true, true, false]
    );
}

#[test]
fn a_slice_is_cut_between_characters_in_one_way_for_each_rust() {
    let edits = code("fn f(s: &str, n: usize) -> &str { &s[..n] }").edits(&|_| true);
    let cuts = |rust| {
        let suited = edits.iter().filter(|it| it.suits(crate::model::RustVersion(rust)));
        suited.map(|it| &*it.text).filter(|it| it.contains("char_boundary")).collect::<Vec<_>>()
    };
    assert_eq!(cuts(Some(91)), ["s.floor_char_boundary(n)"]);
    assert_eq!(cuts(Some(90)), ["(0..=n).rfind(|&at| s.is_char_boundary(at)).unwrap_or(0)"]);
}

#[test]
fn no_edit_returns_from_a_closure() {
    let function = "fn f(text: &str) -> Option<usize> {
    let at = text.find(|it| {
        it == 'a' || it != 'b'
    })?;
    Some(at)
}";
    let all = variants(function);
    assert!(all.contains(&function.replace("!=", "==")));
    assert!(all.iter().any(|it| it.contains("return None")));
    for variant in all {
        let closure = variant.split_once("|it| {").and_then(|it| it.1.split_once("\n    })"));
        assert!(closure.is_none_or(|it| !it.0.contains("return")), "{variant}");
    }
}

#[test]
fn a_bit_pattern_a_cast_flag_and_a_comparison_of_a_cast_are_edited() {
    let function =
        "fn f(n: u8, on: bool) -> bool { let m = 0; (0 << n) + on as u8 > m && n as usize == 3 }";
    let all = variants(function);
    for (old, new) in
        [("= 0", "= !0"), ("(0", "(!0"), ("on as", "!on as"), ("n as usize ==", "(n as usize) <")]
    {
        assert!(all.contains(&function.replace(old, new)), "{new}");
    }
}

#[test]
fn a_function_reaches_the_nearest_constant_of_a_name_and_those_that_it_is_made_of() {
    let code = code(
        "const MINUTE: u32 = 60;
const HOUR: u32 = 60 * MINUTE;
const DAY: u32 = 24;
const MAX: u32 = 9;
const LIMIT: u32 = 7;
impl Clock { const STEP: u32 = 2; }
impl Other { const STEP: u32 = 3; }
fn f(n: u32) -> u32 {
    const DAY: u32 = 23;
    assert!(n < LIMIT);
    n.min(u32::MAX) * HOUR + DAY + Clock::STEP
}",
    );
    let reached = code.with_constants([LocationId(0), LocationId(1)].into_iter());
    let lines = BTreeSet::from_iter(reached.into_iter().map(|it| code.line_of(it).0));
    assert_eq!(Vec::from_iter(lines), [1, 2, 6, 9, 10, 11]);
}

#[test]
fn of_edits_that_do_as_well_the_one_that_people_write_is_shown() {
    for (condition, usual, odd) in [
        ("a >= 4", ">", "<"),
        ("a != 4", "==", "<="),
        ("a > 0", "==", "<="),
        ("a & 4 == 0", "!=", "!"),
    ] {
        let code = code(&format!("fn f(a: u8) -> bool {{ {condition} }}"));
        let edits = code.edits(&|_| true);
        let rarity =
            |text| edits.iter().filter(|it| it.text == text).map(|it| code.rarity(it)).min();
        assert!(rarity(usual).is_some() && rarity(usual) < rarity(odd), "{condition}");
    }
}
