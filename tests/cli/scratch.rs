//! Temporary folders and variables: what a test may have, and what stays as it was.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use crate::applications::passes_with;
use crate::project::{Project, files_under};
use crate::sandbox::break_call;

#[test]
fn a_path_leads_into_a_folder_of_the_tests_own() {
    let project = Project::library(include_str!("subjects/files.rs"));
    let run = project.generate("--all --evaluations 6000");
    // Only a full disk or a race makes the later steps of these fail.
    assert_eq!(run.incomplete(), ["save", "Store::open"]);
    assert_eq!(run.findings(), [""; 0]);
    passes_with(
        &project,
        &[
            r##"TempPath::file("a.txt", "#!")"##,
            r#".with_file("index.html", "hello")"#,
            r#"assert_eq!(temp.changes(), ["a.txt: many"]);"#,
            r#""a.txt/data/3: kept""#,
            "File::open(temp.path())",
            "set_current_dir(temp.path())",
            r#"set_variable("APP_PORT", "1024");"#,
            // Neither the order of a folder's entries, nor a file's path or date, is asserted.
            "sorted.sort();",
            "assert!(whereabouts(temp.path()).0);",
        ],
    );
    // The tests neither see the variables of whoever runs them, nor leave anything behind.
    let temp = tempfile::tempdir().unwrap();
    let mut tests = project.command("cargo");
    tests.args(["test", "--test", "sbst_generated"]).env("TMPDIR", temp.path());
    let output = tests.env("APP_PORT", "2000").env("APP_MARK", "1").output().unwrap();
    project.finished(output).exits_with(0);
    assert_eq!(temp.path().read_dir().unwrap().count(), 0);
}

#[test]
fn nothing_outside_the_scratch_folder_is_changed() {
    let [canary, temp] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let kept = canary.path().join("kept");
    std::fs::write(&kept, "song").unwrap();
    let mode = || kept.metadata().unwrap().permissions().mode();
    let first_mode = mode();
    // Each ignores its error, so a sandbox that only refused would let its test be written.
    let escapes = [
        ("by_dots", "fs::write(path.with_file_name(\"../../../beside\"), \"\")"),
        (
            "by_parents",
            "fs::write(path.ancestors().find(|it| it.ends_with(\"sbst-test-0\"))?.with_extension(\"bak\"), \"\")",
        ),
        ("by_a_whole_path", "fs::write(path.join(KEPT), \"\")"),
        ("by_a_link", "symlink(KEPT, path).and_then(|()| fs::write(path, \"\"))"),
        (
            "by_a_link_to_nothing",
            "symlink(format!(\"{KEPT}2\"), path).and_then(|()| fs::write(path, \"\"))",
        ),
        ("by_a_hard_link", "fs::hard_link(KEPT, path).and_then(|()| fs::write(path, \"\"))"),
        ("by_moving_out", "fs::rename(path, KEPT)"),
        ("by_moving_in", "fs::rename(KEPT, path)"),
        ("by_its_mode", "fs::set_permissions(path.join(KEPT), PermissionsExt::from_mode(0o777))"),
        (
            "by_entering",
            "std::env::set_current_dir(path.join(KEPT).parent()?).and_then(|()| fs::remove_file(\"kept\"))",
        ),
        ("in_the_temp_dir", "fs::write(std::env::temp_dir().join(path.file_name()?), \"\")"),
        (
            "by_its_size",
            "fs::File::create(path.with_file_name(\"big\")).and_then(|it| it.set_len(1 << 40))",
        ),
        // The search has a placeholder for the variable, so only the real build gets there.
        ("on_the_real_build", "(env!(\"STAGE\") == \"production\").then(|| fs::write(KEPT, \"\"))"),
    ];
    let function = |(name, escape): &(&str, &str)| {
        format!(
            "pub fn {name}(path: &Path, really: bool) -> Option<u8> {{
                 if really && path.is_absolute() && path.parent()?.is_dir() && !path.exists() {{
                     let _ = {escape};
                     return Some(77);
                 }}
                 None
             }}"
        )
    };
    let project = Project::library(&format!(
        "use std::{{fs, os::unix::fs::{{PermissionsExt, symlink}}, path::Path}};
         const KEPT: &str = {kept:?}; {}",
        escapes.iter().map(function).collect::<String>()
    ));
    let run = |mut command: std::process::Command| {
        let output =
            command.env("TMPDIR", temp.path()).env("STAGE", "production").output().unwrap();
        let run = project.finished(output).exits_with(0);
        assert_eq!(files_under(canary.path()), BTreeMap::from([("kept".into(), "song".into())]));
        assert_eq!((mode(), temp.path().read_dir().unwrap().count()), (first_mode, 0));
        run
    };
    let generated = run(project.sbst_command("generate --all --evaluations 12000 --no-mutants"));
    for (name, _) in escapes {
        generated.leaves_out(name, "");
    }
    generated.leaves_out("on_the_real_build", "the sandbox forbids");
    let tests = project.generated();
    assert!(tests.contains("TempPath::") && !tests.contains("Some(77)"), "{tests}");
    let mut tests = project.command("cargo");
    tests.args(["test", "--", "--include-ignored"]);
    run(tests);
}

#[test]
fn without_landlock_no_file_is_written() {
    let project = Project::library(
        "pub fn save(path: &std::path::Path) -> bool { std::fs::write(path, \"\").is_ok() }
         pub fn one() -> u8 { 1 }",
    );
    let mut sbst = project.sbst_command("generate --all --evaluations 2000");
    let output = break_call(&mut sbst, libc::SYS_landlock_create_ruleset, libc::ENOSYS).output();
    project.finished(output.unwrap()).exits_with(0).leaves_out("save", "it tries to change files");
    assert!(!project.generated().contains("TempPath"));
}
