//! Factories in test code and in dev-dependencies, and the advice that leads to them.

use crate::project::{MANIFEST, Project};

fn with_tokens() -> Project {
    let manifest = format!(
        "{MANIFEST}[dependencies]\ntokens = {{ path = 'tokens' }}\n[features]\nmore = []\n\
         [dev-dependencies]\ntokens-kit = {{ path = 'kit' }}"
    );
    Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", include_str!("subjects/test_factories.rs")),
        ("tokens/Cargo.toml", "[package]\nname = 'tokens'\nedition = '2021'"),
        (
            "tokens/src/lib.rs",
            "#[non_exhaustive] pub struct Token(pub u8);
             impl Token { pub unsafe fn new(n: u8) -> Self { Self(n) } }
             pub trait Zone { const NAME: &'static str; fn offset(&self) -> i8; }
             pub struct Utc;
             impl Zone for Utc { const NAME: &'static str = \"UTC\"; fn offset(&self) -> i8 { 0 } }",
        ),
        (
            "kit/Cargo.toml",
            "[package]\nname = 'tokens-kit'\nedition = '2021'\n[dependencies]\ntokens = { path = '../tokens' }",
        ),
        (
            "kit/src/lib.rs",
            "pub fn token(n: u8) -> tokens::Token { unsafe { tokens::Token::new(n) } }
             pub struct Tokyo;
             impl tokens::Zone for Tokyo { const NAME: &'static str = \"JST\"; fn offset(&self) -> i8 { 9 } }",
        ),
        (
            "src/support.rs",
            "struct Fixed(u8);
             impl crate::Source for Fixed { const NAME: &'static str = \"\"; fn level(&self) -> u8 { self.0 } }
             pub fn source(level: u8) -> impl crate::Source { Fixed(level) }
             pub fn key(bits: u64) -> crate::Key {
                 let secret = option_env!(\"PEPPER\").unwrap_or_default();
                 crate::Key(bits, secret)
             }",
        ),
    ])
}

#[test]
fn a_factory_may_be_in_test_code_or_in_a_dev_dependency() {
    let project = with_tokens();
    project
        .write("sbst.toml", "factories = ['support::key', 'support::source', 'tokens_kit::token']");
    let mut sbst = project.sbst_command("generate --all --evaluations 20000");
    let output = sbst.env("PEPPER", "hot-secret-value").output().unwrap();
    let run = project.finished(output).exits_with(0).says("is_east");
    assert!(!format!("{}{:?}", run.report, project.files()).contains("hot-secret"));
    assert!(!run.report["targets"].to_string().contains("support::"));
    // Only the tests that need the test code are inside the crate.
    let outside = project.generated();
    assert!(
        outside.contains("token(5)") && outside.contains("Tokyo") && !outside.contains("is_loud")
    );
    assert!(project.read("src/sbst_tests/lib_rs/crate_root.rs").contains("is_loud(source(200))"));
    project.cargo("test").exits_with(0);

    // A generated test that no longer compiles is no part of the test code that the harness has.
    project.edit("src/lib.rs", "fn is_loud", "fn is_noisy");
    project.generate("--target is_noisy --accept").covers_everything();
}

#[test]
fn the_list_groups_the_skipped_functions_with_a_remedy_to_paste() {
    let project = with_tokens();
    project
        .sbst("list")
        .exits_with(0)
        .says("3 functions (Key::is_weak, Key::key, Key::pepper): a factory is missing")
        .says("fn any_key(number: u8) -> crate::Key { todo!() }")
        .says("factories = [\"any_key\"]")
        .says("`--features more` adds the code in 1 place");
    let factory = "#[cfg(test)] fn any_key(number: u8) -> crate::Key { Key(number.into(), \"\") }";
    project.write("src/lib.rs", &(project.read("src/lib.rs") + factory));
    project.write("sbst.toml", "factories = ['any_key']");
    project.generate("--target Key::is_weak").covers_everything();
}

#[test]
fn a_name_that_no_member_of_a_workspace_has_is_reported() {
    let member = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'");
    let project = Project::with_files(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'"),
        ("a/Cargo.toml", &member("a")),
        ("a/src/lib.rs", "pub fn first() {}"),
        ("b/Cargo.toml", &member("b")),
        ("b/src/lib.rs", "pub fn second() {}"),
        ("sbst.toml", "exclude = ['second', 'secnod']\nfactories = ['any_thing']"),
    ]);
    for packages in ["--workspace", "-p a"] {
        let output = project.sbst_command(&format!("list {packages}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let warned: Vec<_> = said
            .lines()
            .filter_map(|it| it.strip_prefix("warning: no function matches "))
            .collect();
        assert_eq!(warned, ["`secnod`", "`any_thing`"], "{said}");
    }
}
