//! A generated test passes on every system, or else is kept to those on which it does.

use crate::project::Project;

#[test]
fn a_test_is_gated_only_if_its_code_or_its_paths_depend_on_the_system() {
    let project = Project::with_files(&[
        (
            "src/lib.rs",
            "use std::path::{Path, PathBuf};
             #[cfg(not(windows))] pub mod modes;
             fn ending() -> &'static str { if cfg!(windows) { \"\\r\\n\" } else { \"\\n\" } }
             pub fn line_length(is_last: bool) -> usize { if is_last { 3 } else { 3 + ending().len() } }
             pub fn settings() -> PathBuf { Path::new(\"etc\").join(\"app\") }
             pub fn stem() -> usize { Path::new(\"etc/app.toml\").file_stem().unwrap().len() }
             fn fast() -> u8 { if cfg!(target_arch = \"x86_64\") { 1 << 1 } else { 2 } }
             pub fn two() -> u8 { fast() }
             #[cfg(not(target_arch = \"wasm32\"))] pub fn anywhere() -> u8 { 4 }",
        ),
        ("src/modes.rs", "pub fn usual() -> u32 { 0o644 }"),
    ]);
    project.generate("--all --evaluations 500 --no-mutants");
    let tests = project.generated();
    let gate_of = |call: &str| {
        let test = tests.split("#[test]\n").skip(1).find(|test| test.contains(call));
        test.unwrap_or_else(|| panic!("no {call} in {tests}")).split("fn ").next().unwrap().trim()
    };
    for call in ["usual()", "line_length(false)", "settings()"] {
        assert_eq!(gate_of(call), "#[cfg(unix)]", "{tests}");
    }
    for call in ["line_length(true)", "stem()", "two()", "anywhere()"] {
        assert_eq!(gate_of(call), "", "{tests}");
    }

    // A gated test that comes later uses what the file has imported.
    project.edit(
        "src/lib.rs",
        "pub fn stem",
        "pub fn root(path: &Path) -> u8 { if path.has_root() { 1 } else { 0 } } pub fn stem",
    );
    project.generate("--target root --max-tests 1 --evaluations 500 --no-mutants");
    project.generate("--target root --evaluations 500 --no-mutants").covers_everything();
    assert!(!project.generated().contains("subject::root("), "{}", project.generated());
    project.cargo_test("");
}
