//! Snapshots of expansions: source in, formatted source out.

use proc_macro2::TokenStream;

use crate::expand;

fn formatted(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the expansion parses"))
}

fn tokens(source: &str) -> TokenStream {
    source.parse().expect("the source lexes")
}

/// The expansion without its table, which `classify` shows once.
fn body(arguments: &str, source: &str) -> String {
    let expanded = formatted(expand::for_generator(tokens(arguments), tokens(source)));
    expanded.split_once("__SBST[0].enter();\n").expect("it has probes").1.to_owned()
}

#[test]
fn classify() {
    let source = r#"
        pub fn classify(x: i32, y: i32) -> &'static str {
            if x > 100 {
                if y == x - 50 { return "target"; }
            }
            "other"
        }"#;
    insta::assert_snapshot!(formatted(expand::for_library(TokenStream::new(), tokens(source))));
}

#[test]
fn match_arms_are_measured_before_they_are_tried() {
    let source = "fn f(p: (u8, Option<i8>)) -> u8 {
        match p { (1 | 5..=9, Some(-3)) => 1, (n, _) if n > 7 => 2, _ => 0 }
    }";
    insta::assert_snapshot!(body("", source));
}

#[test]
fn loops_and_early_exits() {
    let source = "fn f(mut v: Vec<u8>) -> Option<u8> {
        while let Some(x) = v.pop() { assert!(x != 0); }
        for x in v.iter() { x.checked_add(1)?; }
        let Some(first) = v.first() else { return None };
        Some(*first)
    }";
    insta::assert_snapshot!(body("", source));
}

#[test]
fn a_flat_line_keeps_its_outcomes_and_other_lines_their_distances() {
    let source = "fn f(a: u8) -> bool {\n a > 1 &&\n a < 9 }";
    insta::assert_snapshot!(body("flat(2)", source));
}

#[test]
fn a_body_that_syn_cannot_parse_is_kept_and_says_so() {
    let expanded = expand::for_generator(TokenStream::new(), tokens("fn f() { do be do }"));
    let expanded = expanded.to_string();
    assert!(expanded.contains("its syntax is not understood") && expanded.contains("do be do"));
}

#[test]
fn a_library_leaves_a_const_fn_alone() {
    let item = tokens("const fn f(a: u8) -> bool { a > 1 }");
    assert_eq!(expand::for_library(TokenStream::new(), item.clone()).to_string(), item.to_string());
}

#[test]
fn a_fragment_that_binds_or_names_a_place_is_left_alone() {
    for source in ["let x = a > 1;", "table[if a > 1 { 0 } else { 1 }]", "Vec<u8>"] {
        assert_eq!(expand::fragment(tokens(source)).to_string(), tokens(source).to_string());
    }
}
