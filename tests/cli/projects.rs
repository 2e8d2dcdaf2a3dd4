//! Where the tests go in each kind of project, and what is left as it was.

use crate::project::{CLASSIFY, MANIFEST, Project};

#[test]
fn a_test_target_is_declared_where_discovery_is_off() {
    let manifest = MANIFEST.replace("edition", "autotests = false\nedition").replace('\n', "\r\n");
    let project = Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", CLASSIFY)]);
    project.generate("--all");
    let added =
        "\r\n[[test]]\r\nname = \"sbst_generated\"\r\npath = \"tests/sbst_generated/main.rs\"\r\n";
    assert_eq!(project.read("Cargo.toml"), manifest + added);
    assert_eq!(project.cargo_test(""), 2);

    let before = project.files();
    project.generate("--all");
    assert_eq!(project.files(), before);
}

#[test]
fn a_binary_is_tested_from_inside_each_module() {
    let main = "mod parse;\n\nmod rules {\n    pub(crate) fn is_big(n: u32) -> bool {\n        n > 900\n    }\n}\n\n\
                fn main() {\n    println!(\"{}\", rules::is_big(parse::number(\"1\")));\n}\n";
    let parse = "pub fn number(text: &str) -> u32 {\n    if text == \"one\" { 1 } else { 0 }\n}\n// no line break";
    let manifest = format!("{MANIFEST}[profile.dev]\npanic = \"abort\"\n");
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("src/main.rs", main),
        ("src/parse.rs", parse),
    ]);
    let run = project.generate("--all");

    assert_eq!(run.incomplete(), ["main"]);
    assert_eq!(project.cargo_test(""), 4);
    project.cargo("fmt --check").exits_with(0);
    insta::assert_snapshot!(project.read("src/main.rs") + &project.read("src/parse.rs"));
    let before = project.files();
    project.generate("--all");
    assert_eq!(project.files(), before);
}

#[test]
fn private_code_is_reached_through_the_api_unless_it_is_named() {
    let source = "mod hidden { pub fn twice(n: u8) -> u8 { if super::is_odd(n) { n } else { 0 } } }
        pub use hidden::twice as double;
        fn is_odd(n: u8) -> bool { n % 2 == 1 }\n";
    let project = Project::library(source);
    let run = project.generate("--all").covers_everything();
    assert_eq!(run.target("is_odd")["tests"], 0);
    assert!(project.generated().contains("use subject::double;"));
    assert_eq!(project.read("src/lib.rs"), source);

    project.generate("--target is_odd").covers_everything();
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn a_workspace_member_with_features_and_a_build_script() {
    let member = "[package]\nname = \"my-member\"\nedition = \"2021\"\n[features]\nextra = []\n[lints.rust]\nmissing_docs = \"deny\"\n";
    let source = "\u{feff}//! Docs.\r\n#[path = \"../../outside.rs\"]\r\npub mod outside;\r\n";
    let outside = "//! Docs.\n/// Docs.\n#[cfg(feature = \"extra\")]\npub fn is_site(name: &str) -> bool { name == env!(\"SITE\") }";
    let project = Project::with_files(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"my member\", \"other\"]\nresolver = \"2\"\n"),
        ("my member/Cargo.toml", member),
        (
            "my member/build.rs",
            "//! Docs.\nfn main() { println!(\"cargo::rustc-env=SITE=harbour\"); }",
        ),
        ("my member/src/lib.rs", source),
        ("outside.rs", outside),
        ("other/Cargo.toml", "[package]\nname = \"other\"\nedition = \"2021\"\n"),
        ("other/src/lib.rs", CLASSIFY),
    ]);
    project.generate("--all -p my-member --features extra").covers_everything();
    assert!(!project.path("other/tests").exists());
    assert_eq!(project.cargo_test("-p my-member --features extra"), 1);
    assert_eq!(project.cargo_test(""), 0);

    let run = project.generate("--all --workspace --features extra").covers_everything();
    assert_eq!(run.target("other::classify")["tests"], 2);
}

#[test]
fn a_file_that_sbst_did_not_write_or_that_was_edited_is_kept() {
    let own = "#[test]\nfn mine() {\n    assert_eq!(subject::classify(0, 0), \"other\");\n}\n";
    let index = "// Mine.\nmod crate_root;\n";
    let project = Project::with_files(&[
        ("src/lib.rs", CLASSIFY),
        ("tests/sbst_generated/crate_root.rs", own),
        ("tests/sbst_generated/main.rs", index),
    ]);
    project.generate("--all");
    let edited = project
        .read("tests/sbst_generated/crate_root_2.rs")
        .replace("classify_returns_target", "renamed");
    project.write("tests/sbst_generated/crate_root_2.rs", &edited);
    project.generate("--all");

    assert_eq!(project.read("tests/sbst_generated/crate_root.rs"), own);
    assert_eq!(project.read("tests/sbst_generated/crate_root_2.rs"), edited);
    assert_eq!(project.read("tests/sbst_generated/main.rs"), format!("{index}mod crate_root_2;\n"));
}

#[test]
fn a_project_that_was_moved_with_its_target_folder_is_built_again() {
    let project = Project::library(CLASSIFY);
    project.sbst("list").exits_with(0);
    let moved = project.path("").with_file_name("moved");
    std::fs::rename(project.path(""), &moved).unwrap();
    let output = project.sbst_command("list").current_dir(moved).output().unwrap();
    project.finished(output).exits_with(0).says("classify");
}
