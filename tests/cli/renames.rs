//! Tests follow a function to its new name, so that a change in its values is still seen.

use crate::project::Project;

const SHOP: &str = "pub fn fee(n: u8) -> u8 {
    if n > 10 { 1 } else { 2 }
}
pub fn tax(n: u8) -> u8 {
    if n > 50 { 30 } else { 40 }
}
pub mod stock {
    pub fn is_low(n: u32) -> bool {
        n < 5
    }
}
pub struct Till(pub u8);
impl Till {
    pub fn change(&self) -> u8 {
        if self.0 > 3 { 60 } else { 70 }
    }
    pub fn code(&self, digit: u8) -> u8 {
        digit / 2
    }
}
";

#[test]
fn a_function_a_module_a_type_and_a_method_are_followed() {
    let project = Project::library(SHOP);
    project.generate("--all");
    let tests = project.cargo_test("");
    let file = "tests/sbst_generated/crate_root.rs";
    project.edit(file, "(tax(50), 40);", "(tax(50), 40);\n    assert_eq!(subject::tax(7), 40);");
    for (old, new) in
        [("fn fee", "fn charge"), ("fn tax", "fn duty"), ("stock", "store"), ("Till", "Register")]
    {
        project.edit("src/lib.rs", old, new);
    }
    project.edit("src/lib.rs", "{ 60 }", "{ 61 }");
    project.sbst("generate --all").exits_with(7).says("`subject::charge`").says("new: 61");
    project.generate("--all --accept").says("old: 60").says("(none new)");
    assert!(project.read(file).contains("assert_eq!(subject::duty(7), 40);"));

    project.edit("src/lib.rs", "fn change", "fn rest");
    project.edit("src/lib.rs", "{ 70 }", "{ 71 }");
    project.edit("src/lib.rs", "fn code", "fn key");
    project.edit("src/lib.rs", "digit / 2", "digit / 2 + 9");
    project.generate("--target rest --target key --accept").says("old: 70").says("(none new)");
    insta::assert_snapshot!(project.generated());
    assert_eq!(project.cargo_test(""), tests);
}

#[test]
fn it_stops_where_it_cannot_tell_what_a_function_has_become() {
    let project = Project::library("pub fn fee(n: u8) -> bool { n > 10 }");
    project.generate("--all");
    for source in [
        "pub fn a(n: u8) -> bool { n > 20 }\npub fn b(n: u8) -> bool { n > 30 }",
        "pub fn a(n: u8, m: u8) -> bool { n > m }",
    ] {
        project.write("src/lib.rs", source);
        let before = project.files();
        project
            .sbst("generate --all --accept")
            .exits_with(7)
            .says("may be `a`")
            .says("renamed or deleted");
        assert_eq!(project.files(), before);
    }
    let file = "tests/sbst_generated/crate_root.rs";
    project.write(file, project.read(file).split_once("// Tests of `fee`:").unwrap().0);
    project.generate("--all").covers_everything();
}

#[test]
fn a_private_function_that_moves_out_of_its_tests_reach_is_not_recorded_unseen() {
    let function = "fn fee(n: u8) -> bool { n > 10 }\n";
    let source =
        format!("#![allow(dead_code)]\nmod a {{\n{function}}}\nmod b {{\n}}\nfn main() {{}}\n");
    let project = Project::with_files(&[("src/main.rs", &source)]);
    project.generate("--all");
    project.edit("src/main.rs", function, "");
    project.edit(
        "src/main.rs",
        "mod b {\n",
        &format!("mod b {{\n{}", function.replace("10", "20")),
    );
    project.sbst("generate --all --accept").exits_with(7).says("may be `b::fee`");
}
