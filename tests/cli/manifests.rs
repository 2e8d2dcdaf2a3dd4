//! The keys of `Cargo.toml` that change where tests can go, or how they are built.

use crate::project::{CLASSIFY, MANIFEST, Project};

fn with_keys(keys: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with_files(files);
    project.write("Cargo.toml", &format!("{MANIFEST}{keys}\n"));
    project
}

#[test]
fn unused_dependencies_of_the_tests_do_not_break_them() {
    for (level, file) in
        [("deny", "tests/sbst_generated/main.rs"), ("forbid", "src/sbst_tests/lib_rs/mod.rs")]
    {
        let keys = format!(
            "[lints.rust]\nunused_crate_dependencies = '{level}'\n[lints.clippy]\nallow_attributes_without_reason = 'deny'"
        );
        let project =
            with_keys(&keys, &[("src/lib.rs", &format!("use other as _;\n\n{CLASSIFY}"))]);
        project.add_dependency("other", "", "");
        project.generate("--all --no-mutants").covers_everything();
        assert!(project.path(file).exists());
        assert_eq!(project.cargo_test(""), 2);
        project.cargo("clippy --tests").exits_with(0);
        project.cargo("fmt --check --package subject").exits_with(0);
    }
}

#[test]
fn a_library_may_have_any_name() {
    for name in ["test", "async"] {
        let project = with_keys(&format!("[lib]\nname = '{name}'"), &[("src/lib.rs", CLASSIFY)]);
        project.generate("--all --no-mutants").covers_everything();
        assert_eq!(project.cargo_test(""), 2);
    }
}

const PROGRAM: &str = "fn is_large(n: u8) -> bool { n > 90 }\nfn main() { is_large(1); }\n";

#[test]
fn a_binary_that_cargo_does_not_test_gets_tests_only_if_it_is_named() {
    let project = with_keys("[[bin]]\nname = 'subject'\ntest = false", &[("src/main.rs", PROGRAM)]);
    let before = project.files();
    project
        .sbst("generate --all")
        .exits_with(4)
        .says("`test = false`")
        .says("give `--bin subject`");
    assert_eq!(project.files(), before);

    let run = project.generate("--target is_large --bin subject --no-mutants").covers_everything();
    run.says("run the tests with `cargo test --bin subject`");
    project.cargo("test --bin subject").exits_with(0).says("2 passed");
}

#[test]
fn the_features_that_a_binary_requires_are_named() {
    let keys = "[features]\ncli = []\n[[bin]]\nname = 'subject'\nrequired-features = ['cli']";
    let project = with_keys(keys, &[("src/main.rs", PROGRAM)]);
    let advice = "the binary `subject` needs `--features cli`";
    project.sbst("generate --all").exits_with(4).says(advice);
    project.sbst("generate --all --bin subject").exits_with(2).says(advice);
    project.write("src/lib.rs", CLASSIFY);
    project.sbst("generate --target is_large").exits_with(2).says(advice);
    project.generate("--target is_large --features cli --no-mutants").covers_everything();
    assert_eq!(project.cargo_test("--features cli"), 2);
}

#[test]
fn the_code_is_run_with_the_features_that_dev_dependencies_turn_on() {
    let keys = "[dev-dependencies]\nclock = { path = 'clock', features = ['mock'] }";
    let project = with_keys(keys, &[("src/lib.rs", "pub fn start() -> u8 { clock::NOW }")]);
    project.add_dependency(
        "clock",
        "[features]\nmock = []",
        "pub const NOW: u8 = cfg!(feature = \"mock\") as u8;",
    );
    project.generate("--all");
    assert!(project.generated().contains("assert_eq!(start(), 1);"));
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn the_helpers_of_a_procedural_macro_get_unit_tests() {
    let source = "use proc_macro::TokenStream;
        #[proc_macro] pub fn shout(input: TokenStream) -> TokenStream { echo(input) }
        #[proc_macro_derive(Loud, attributes(loud))]
        pub fn loud(input: TokenStream) -> TokenStream { (is_short(\"\"), respelled(true), syntax::Word(0).is_loud()); input }
        trait Loud { fn is_loud(&self) -> bool; }
        impl Loud for syntax::Word { fn is_loud(&self) -> bool { self.0 > 9 } }
        fn echo(input: TokenStream) -> TokenStream { input }
        fn is_short(name: &str) -> bool { name.len() < 3 }
        fn respelled(parse: bool) -> String { if parse { \"a\".parse::<TokenStream>().unwrap().to_string() } else { String::new() } }
";
    let project = with_keys("[lib]\nproc-macro = true", &[("src/lib.rs", source)]);
    project.add_dependency("syntax", "", "pub struct Word(pub u8);");
    let run = project
        .generate("--all --no-mutants --evaluations 2000")
        .says("only the compiler can make");
    assert_eq!(run.incomplete(), ["shout", "loud", "echo", "respelled"]);
    assert_eq!(run.findings(), [""; 0]);
    run.leaves_out("respelled", "works only inside the compiler");
    assert_eq!(project.cargo_test(""), 4);
    project.sbst("check --target is_short --no-mutants").exits_with(0);
}
