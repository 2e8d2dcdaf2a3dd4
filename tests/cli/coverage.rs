//! Coverage is what the tests that `cargo test` runs really take.

use crate::project::{CLASSIFY, MANIFEST, Project};

#[test]
fn a_check_that_could_test_nothing_fails_with_the_reasons() {
    let project = Project::library("pub fn f(at: *const u8) -> bool { at.is_null() }");
    project.sbst("check --all").exits_with(4).says("cannot build a `*const u8` for `at`");
    project.write("src/lib.rs", "pub const N: u8 = 1;");
    project.sbst("check --all --min-coverage 50").exits_with(4).says("no function in scope");
}

#[test]
fn tests_that_cargo_does_not_run_cover_nothing() {
    let project = Project::library(&format!(
        "{CLASSIFY}\n#[allow(dead_code)]\nfn inner(n: u8) -> bool {{ n > 1 }}\n"
    ));
    project.generate("--all");
    let manifest = |table: &str| {
        project.write("Cargo.toml", &format!("{MANIFEST}[features]\nslow = []\n{table}\n"));
    };
    for (setting, words) in [
        ("test = false", "has `test = false`"),
        ("harness = false", "has `harness = false`"),
        ("required-features = [\"slow\"]", "requires the feature `slow`"),
    ] {
        manifest(&format!("[[test]]\nname = \"sbst_generated\"\n{setting}"));
        let run = project.sbst("generate --target classify --min-coverage 1").exits_with(6);
        run.says(words).says("0 of 4 branches").says("(none new)");
    }
    project.sbst("check --all").exits_with(4).says("requires the feature `slow`");

    manifest("[lib]\ntest = false");
    project.sbst("generate --target inner --min-coverage 1").exits_with(4).says("`test = false`");
    project.generate("--target inner --lib --min-coverage 100");
    project.sbst("check --target inner --target classify").exits_with(8).says("takes 2 branches");

    manifest("");
    project.edit("tests/sbst_generated/main.rs", "mod ", "#[cfg(feature = \"slow\")]\nmod ");
    project.sbst("generate --target classify --min-coverage 1").exits_with(6).says("under `cfg(");
}

#[test]
fn a_test_inside_the_crate_covers_what_it_takes_under_cfg_test() {
    let function = "fn level(n: u8) -> u8 {\n    let is_test = cfg!(test);\n    if !is_test && n > 9 {\n        std::hint::black_box(n);\n    }\n    1\n}\n";
    let source = format!("pub {function}\n#[allow(dead_code)]\nmod inner {{\n{function}}}\n");
    let project = Project::library(&source);
    let covered = |target: &str, status| {
        let run = project.sbst(&format!("generate --target {target} --min-coverage 70"));
        run.exits_with(status).target(target)["covered"].clone()
    };
    assert_eq!([covered("level", 0), covered("inner::level", 6)], [3, 1]);
    let before = project.files();
    assert_eq!(covered("inner::level", 6), 1);
    assert_eq!(project.files(), before);
    project.sbst("check --target inner::level").exits_with(0).says("cover 1 of 4");
}
