//! Nothing is asserted that could differ on another run, day or machine.

use crate::project::{MANIFEST, Project};

#[test]
fn only_what_is_stable_is_asserted_and_the_report_says_why() {
    let project = Project::library(include_str!("subjects/unstable.rs"));
    let run = project.generate("--all --evaluations 8000");
    let reasons = [
        ("the clock", &["year", "is_the_day", "starting_day", "was_quick"][..]),
        ("random numbers", &["is_lucky"]),
        ("changes between runs", &["address", "is_warm", "rarely_first"]),
        ("depends on files", &["has_settings"]),
        ("where the project is", &["checkout"]),
        ("different in a real test", &["checkout_length"]),
        ("standard input", &["asks"]),
        ("leaves a thread running", &["detaches"]),
    ];
    for (reason, names) in reasons {
        names.iter().for_each(|name| run.leaves_out(name, reason));
    }
    // The functions on a clock move the search, so the inputs and their number differ from run to run.
    let expected = [
        ("stamped", &["assert_eq!(stamped(", ").0, "][..]),
        ("in_hash_order", &["sorted.sort();", r#"assert_eq!(sorted, ["fig", "pear"]);"#]),
        ("joined", &["assert_eq!(joined().len(), 3);"]),
        ("is_verbose", &["is_in_own_environment()", r#"set_variable("SUBJECT_VERBOSE", "#]),
        ("has_settings", &["set_current_dir(temp.path())"]),
        ("manifest_length", &["so it is not checked.\n    let _ = manifest_length();"]),
        ("tickets_so_far", &["is_in_own_process()", "assert_eq!(tickets_so_far(), 0);"]),
        ("ticket", &["is_in_own_process()", "assert_eq!(ticket(), 0);"]),
        ("fails_with_an_address", &[r#"#[should_panic(expected = "bad pointer ")]"#]),
        ("wave", &["(result.0 ", ").abs() <= 1e-1", "(result.1 ", ").abs() <= 1e-5"]),
        ("shares_a_buffer", &["is_in_own_process()", "assert_eq!(shares_a_buffer(), 1);"]),
    ];
    let tests = project.generated();
    assert_eq!(tests.matches("// Tests of `").count(), expected.len(), "{tests}");
    for (function, parts) in expected {
        let rest = tests.split_once(&format!("// Tests of `{function}`:")).unwrap().1;
        let section = rest.split("// Tests of").next().unwrap();
        assert!(parts.iter().all(|part| section.contains(part)), "{section}");
    }
    project.cargo_test("");
}

#[test]
fn the_tests_pass_in_other_circumstances() {
    let project = Project::with_files(&[
        ("src/lib.rs", include_str!("subjects/circumstances.rs")),
        (".gitignore", "local.toml\n"),
        ("local.toml", ""),
    ]);
    let run = project.generate("--all --evaluations 2000 --no-mutants");
    let reasons = [
        ("the environment", &["is_coloured", "workers", "id_width", "has_arguments"][..]),
        ("the package's version", &["insists_on_zero"]),
        ("depends on files", &["has_local_settings"]),
        ("hash table", &["first_of_many", "first_two", "first_in_a_static"]),
        ("which Rust may change", &["digest", "bucket", "label"]),
        ("--release", &["dump"]),
    ];
    for (reason, names) in reasons {
        names.iter().for_each(|name| run.leaves_out(name, reason));
    }
    insta::assert_snapshot!(project.generated());

    project.edit("Cargo.toml", "0.1.0", "1.0.0");
    std::fs::remove_file(project.path("local.toml")).unwrap();
    for profile in ["--profile=test", "--release"] {
        let mut cargo = project.command("cargo");
        cargo.args(["test", "--tests", profile]).envs([
            ("RUST_BACKTRACE", "1"),
            ("RUST_LOG", "info"),
            ("SUBJECT_CI", "1"),
        ]);
        project.finished(cargo.output().unwrap()).exits_with(0);
    }
}

#[test]
fn a_unit_test_leaves_the_users_own_tests_their_state() {
    let project = Project::with_files(&[(
        "src/main.rs",
        "use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
         struct Settings { level: AtomicU8 }
         static SETTINGS: Settings = Settings { level: AtomicU8::new(1) };
         fn set_level(level: u8) -> bool { SETTINGS.level.store(level, Relaxed); level > 4 }
         fn set_mode(on: bool) -> u8 { if on { unsafe { std::env::set_var(\"MODE\", \"on\") }; 1 } else { 0 } }
         fn main() { set_level(set_mode(false)); }
         #[test]
         fn the_defaults() {
             assert_eq!(SETTINGS.level.load(Relaxed), 1);
             assert!(std::env::var(\"MODE\").is_err());
         }",
    )]);
    let run = project.generate("--all");
    assert_eq!(run.target("set_mode")["covered"], 2);
    assert_eq!(run.target("set_level")["covered"], 2);
    assert_eq!(project.cargo_test("-- --test-threads 1"), 5);
    project.edit("src/main.rs", "level > 4", "level < 4");
    project.cargo("test").exits_with(101).says("assertion failed");
}

#[test]
fn an_anyhow_error_is_asserted_without_its_backtrace() {
    let project = Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]\nanyhow = '1'\n")),
        (
            "src/lib.rs",
            "pub fn half(n: u8) -> anyhow::Result<u8> { anyhow::ensure!(n < 9, \"too large\"); Ok(n / 2) }",
        ),
    ]);
    project.generate("--all --offline").covers_everything();
    assert!(project.generated().contains("\"too large\""), "{}", project.generated());
    let output =
        project.command("cargo").args(["test", "--tests"]).env("RUST_BACKTRACE", "1").output();
    project.finished(output.unwrap()).exits_with(0);
}

#[test]
fn a_timeout_is_tested_if_its_result_is_the_same_however_long_the_pauses() {
    let project = Project::library(
        "use std::time::{Duration, Instant};
         pub fn gives_up() -> &'static str {
             let end = Instant::now() + Duration::from_millis(2);
             while Instant::now() < end { std::thread::sleep(Duration::from_millis(1)) }
             \"late\"
         }
         pub fn is_prompt() -> bool { Instant::now().elapsed() < Duration::from_secs(1) }",
    );
    project.generate("--all --evaluations 200").leaves_out("is_prompt", "the clock");
    assert!(project.generated().contains(r#"assert_eq!(gives_up(), "late");"#));
}
