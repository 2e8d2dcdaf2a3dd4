//! Which file has each function's tests, and how functions that share a file keep apart.

use crate::project::{Project, files_under};

const ROOT: &str = "tests/sbst_generated/crate_root.rs";
const FEES: &str = "pub fn tax(n: u8) -> u8 { if n > 50 { 30 } else { 40 } }
pub fn fee(n: u8) -> u8 { if n > 10 { 1 } else { 2 } }
pub fn tip(n: u8) -> u8 { if n > 20 { 7 } else { 8 } }
";

/// The lines from a function's marker to the next one.
fn section(file: &str, function: &str) -> String {
    let mut sections = file.split("\n// Tests of `");
    sections.find(|section| section.starts_with(&format!("{function}`:"))).unwrap().into()
}

#[test]
fn each_module_and_type_has_a_file_in_the_order_of_the_source() {
    let project = Project::library(
        "pub mod cache {
            pub struct Cache(pub u8);
            impl Cache { pub fn len(&self) -> u8 { self.0 } }
            pub fn empty() -> bool { true }
        }
        pub mod a {
            #[derive(Debug, PartialEq)] pub struct Error(pub u8);
            impl From<u8> for Error { fn from(n: u8) -> Self { Self(n) } }
            impl From<bool> for Error { fn from(_: bool) -> Self { Self(1) } }
        }
        pub mod b {
            #[derive(Debug, PartialEq)] pub struct Error(pub u8);
            impl Error { pub fn code(&self) -> u8 { self.0 } }
        }
        pub struct Match;
        impl Match { pub fn start() -> u8 { 0 } }
        pub fn second() -> b::Error { b::Error(2) }
        pub fn first() -> a::Error { a::Error(1) }
        pub fn read_one(mut from: impl std::io::Read) -> u8 { if from.read(&mut [0]).is_err() { 1 } else { 0 } }
        pub fn read_two(mut from: impl std::io::Read) -> u8 { if from.read(&mut [0; 2]).is_err() { 1 } else { 0 } }",
    );
    let run = project.generate("--all --no-mutants --evaluations 5000").covers_everything();
    assert_eq!(run.target("first")["test_file"], ROOT);
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
    let before = project.files();
    project.generate("--all --no-mutants --evaluations 5000").says("(none new)");
    assert_eq!(project.files(), before);
}

#[test]
fn a_target_changes_only_its_own_part_of_a_file() {
    let project = Project::library(FEES);
    project.generate("--all");
    let whole = project.read(ROOT);
    std::fs::remove_dir_all(project.path("tests")).unwrap();
    for target in ["tip", "tax", "fee"] {
        project.generate(&format!("--target {target}"));
    }
    assert_eq!(project.read(ROOT), whole);
    project.generate("--target fee --fresh");
    assert_eq!(project.read(ROOT), whole);

    project.edit(ROOT, "(tax(51), 30);", "(tax(51), 30); // The upper band.");
    let before = project.read(ROOT);
    project.edit("src/lib.rs", "{ 1 } else", "{ 5 } else if n == 3 { 9 } else");
    let run = project.sbst("generate --target tip --accept").exits_with(7);
    assert_eq!(run.report["regressions"][0]["function"], "fee");
    let run = project.generate("--target fee --accept").covers_everything();
    assert_eq!(run.target("fee")["tests"], 3);
    let after = project.read(ROOT);
    assert_eq!(after.replace(&section(&after, "fee"), &section(&before, "fee")), before);

    project.edit("src/lib.rs", "pub fn fee", "#[allow(dead_code)]\nfn fee");
    project.generate("--all --accept");
    let after = project.read(ROOT);
    assert!(!after.contains("fee") && after.contains("use subject::{tax, tip};"), "{after}");
    assert_eq!(section(&after, "tax"), section(&before, "tax"));
    assert_eq!(project.cargo_test(""), 4);
}

#[test]
fn traits_with_a_method_of_one_name_do_not_meet() {
    let first = "pub struct Dog;
        pub trait Pet { fn name(&self) -> u8; }
        impl Pet for Dog { fn name(&self) -> u8 { 1 } }";
    let second = "pub trait Guard { fn name(&self) -> u8; }
        impl Guard for Dog { fn name(&self) -> u8 { 2 } }";
    let project = Project::library(first);
    project.generate("--all");
    project.write("src/lib.rs", &format!("{first}\n{second}"));
    project.generate("--all").covers_everything();
    assert_eq!(project.cargo_test(""), 2);

    std::fs::remove_dir_all(project.path("tests")).unwrap();
    project.generate("--all").covers_everything();
    assert_eq!(files_under(&project.path("tests")).len(), 2);
    assert!(
        project.generated().contains("    use subject::Guard as _;"),
        "{}",
        project.generated()
    );
    assert_eq!(project.cargo_test(""), 2);
}

#[test]
fn a_deprecated_function_joins_a_file_without_a_warning() {
    let project = Project::library(FEES);
    project.generate("--all");
    project.write("src/lib.rs", &format!("{FEES}#[deprecated] pub fn old() -> u8 {{ 1 }}"));
    let run = project.generate("--all");
    assert_eq!(["tax", "old"].map(|name| run.target(name)["tests"].clone()), [2, 1]);
    assert_eq!(project.cargo_test(""), 7);
}

#[test]
fn shards_that_start_afresh_on_old_files_write_one_index() {
    let index = "tests/sbst_generated/main.rs";
    let old_project = || {
        let project =
            Project::library(&format!("{FEES}pub mod m {{ pub fn one() -> u8 {{ 1 }} }}"));
        project.write(index, "mod fee;\n");
        let header = "// Tests of `fee`, generated by sbst (format 2).\n";
        project.write("tests/sbst_generated/fee.rs", header);
        project
    };
    let whole = old_project();
    let before = whole.files();
    let indexes = [1, 2].map(|shard| {
        let project = old_project();
        project.generate(&format!("--all --fresh --shard {shard}/2"));
        let changed = project.files().into_iter().filter(|(name, it)| before.get(name) != Some(it));
        changed.for_each(|(name, text)| whole.write(&name, &text));
        project.read(index)
    });
    assert_eq!(indexes[0], indexes[1]);
    assert_eq!(whole.cargo_test(""), 7);
}
