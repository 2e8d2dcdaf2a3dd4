//! Nothing from the user's variables or ignored files reaches a test, a name or a report.

use crate::project::{MANIFEST, Project, Run};

const TOKEN: &str = "tok-qzxwv-4417";
/// Each secret contains one of these markers, and no other text does.
const MARKS: [&str; 2] = ["qzxwv", "80417733"];
const BUILD_SCRIPT: &str = r#"fn main() {
    let token = std::env::var("TOKEN").unwrap_or_default();
    println!("cargo::rerun-if-env-changed=TOKEN");
    println!("cargo::rustc-env=FORWARDED={token}");
    println!("cargo::rustc-env=UNIT=grams");
    let copy = std::env::var("OUT_DIR").unwrap() + "/copied.rs";
    std::fs::write(copy, format!("{:?}", token.to_uppercase())).unwrap();
}"#;

/// Runs sbst with the token set. Neither its output nor any file that git would see may have a secret.
#[track_caller]
fn run_without_a_leak(project: &Project, arguments: &str) -> Run {
    let mut command =
        project.sbst_command(&format!("{arguments} --html page.html --lcov lcov.info"));
    let run = project.finished(command.env("TOKEN", TOKEN).output().unwrap());
    let mut texts = project.files();
    texts.retain(|name, _| {
        ["tests/", "page.html", "lcov.info"].iter().any(|it| name.starts_with(it))
    });
    texts.insert("the output".into(), format!("{}{}{}", run.stdout, run.stderr, run.report));
    for (name, text) in texts {
        assert!(MARKS.iter().all(|mark| !text.to_lowercase().contains(mark)), "{name}:\n{text}");
    }
    run
}

#[test]
fn no_secret_reaches_a_test_or_a_report() {
    let project = Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]\nsettings.path = 'settings'\n")),
        ("build.rs", BUILD_SCRIPT),
        ("src/lib.rs", include_str!("subjects/secretive.rs")),
        (
            "src/keys.rs",
            "pub const API_KEY: &str = \"api-qzxwv\";\npub const PIN: u32 = 80417733;\n",
        ),
        ("settings/Cargo.toml", "[package]\nname = 'settings'\nedition = '2024'\n"),
        (
            "settings/src/lib.rs",
            "pub fn token() -> &'static str { option_env!(\"TOKEN\").unwrap_or(\"\") }",
        ),
        (".gitignore", "target\n.env\nprivate/\nkeys.rs\n"),
        (".env", "KEY=key-qzxwv-9\n"),
        ("private/note", "note-qzxwv"),
        ("greeting.txt", "hello"),
    ]);
    std::os::unix::fs::symlink(".env", project.path("link")).unwrap();
    project.git("init");
    project.write("data/.gitignore", "local\n");
    project.write("data/local", "data-qzxwv");
    for arguments in
        ["-C data init", "-C data add .", "-C data commit -m data", "submodule add ./data data"]
    {
        project.git(arguments);
    }
    project.git("config http.extraheader bearer-qzxwv");
    let run = run_without_a_leak(&project, "generate --all --evaluations 20000").exits_with(0);
    for name in ["auth", "complains", "by_another_name"] {
        run.leaves_out(name, "it depends on files");
    }
    for name in ["from_the_environment", "from_all_variables"] {
        assert_eq!(run.target(name)["covered"], 2, "it has only the variables that its test sets");
    }
    let tests = project.generated();
    assert!(tests.contains("let _ = is_configured();"), "{tests}");
    assert!(tests.contains("(\"hello\")") && tests.contains("(\"grams\")"), "{tests}");
    run.says("a fresh clone would not have $FORWARDED, $TOKEN, .env, private/note, src/keys.rs");

    // A test that was harmless now gets a secret, which its failure would print.
    project.edit("src/lib.rs", "String::from(\"harmless\")", "shouted() + &key()");
    run_without_a_leak(&project, "generate --all --evaluations 2000").exits_with(7);
    run_without_a_leak(&project, "generate --all --evaluations 2000 --accept").exits_with(0);

    project.write(".env", "");
    project.write("src/keys.rs", "pub const API_KEY: &str = \"own\";\npub const PIN: u32 = 55;\n");
    project.cargo_test("");
}

#[test]
fn a_gitignore_counts_without_a_repository_and_a_checked_secret_keeps_its_shape() {
    let project = Project::with_files(&[
        (".gitignore", "*.key\n"),
        ("signing.key", "qzxwv-77"),
        (".cargo/config.toml", "build.rustflags = ['--cap-lints=warn']\n"),
        (
            "src/lib.rs",
            "const KEY: &[u8; 8] = include_bytes!(\"../signing.key\");
             pub fn signs(given: &[u8]) -> bool { given == KEY }
             pub fn on_disk() -> String { std::fs::read_to_string(\"signing.key\").unwrap_or_default() }",
        ),
    ]);
    let run = run_without_a_leak(&project, "generate --all --evaluations 5000").exits_with(0);
    run.leaves_out("on_disk", "it depends on files");
    // Each of its tests is in a folder of its own, which does not have the key.
    assert!(project.generated().contains("set_current_dir(temp.path())"));
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn a_path_dependency_outside_the_workspace_keeps_its_secret_when_all_lints_are_capped() {
    let keys = Project::with_files(&[
        ("Cargo.toml", "[package]\nname = 'keys'\nedition = '2021'\n"),
        (".gitignore", "*.key\n"),
        ("signing.key", "qzxwv-77"),
        ("src/lib.rs", "pub const KEY: &str = include_str!(\"../signing.key\");"),
    ]);
    let project = Project::with_files(&[
        (".cargo/config.toml", "build.rustflags = ['--cap-lints=warn']\n"),
        ("src/lib.rs", "pub fn signs(given: &str) -> bool { given == keys::KEY }"),
    ]);
    let dependency = format!("\n[dependencies.keys]\npath = {:?}\n", keys.path(""));
    project.write("Cargo.toml", &(project.read("Cargo.toml") + &dependency));
    run_without_a_leak(&project, "generate --all --evaluations 5000")
        .exits_with(0)
        .says("signing.key");
}
