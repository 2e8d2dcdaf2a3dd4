//! The literals in a package's own tests. They seed the search only if the user asks, as the
//! result then says little about what sbst finds by itself.

use std::path::{Path, PathBuf};

use sbst_search::Constant;

use super::scan;

/// A literal, and the line of code that it is on.
pub struct TestLiteral {
    pub constant: Constant,
    pub line: String,
}

/// A build leaves the files of tests out, so they are found by where they are.
pub fn test_literals(package_root: &Path, hidden: &[PathBuf]) -> Vec<TestLiteral> {
    let mut found = Vec::new();
    for folder in ["src", "tests"] {
        collect(&package_root.join(folder), false, hidden, &mut found);
    }
    found
}

fn collect(path: &Path, in_tests: bool, hidden: &[PathBuf], found: &mut Vec<TestLiteral>) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let in_tests = in_tests || stem == "tests" || stem == "test";
    let is_hidden = path.canonicalize().is_ok_and(|real| hidden.contains(&real));
    if stem.starts_with("sbst_") || path.is_symlink() || is_hidden {
        return;
    }
    let mut inside: Vec<_> =
        path.read_dir().into_iter().flatten().flatten().map(|one| one.path()).collect();
    inside.sort();
    inside.iter().for_each(|path| collect(path, in_tests, hidden, found));
    let is_rust = path.extension().is_some_and(|ending| ending == "rs");
    let text = is_rust.then(|| std::fs::read_to_string(path).ok()).flatten();
    let Some(file) = text.and_then(|text| scan::scan(text).ok()) else { return };
    let lines: Vec<_> = file.text.lines().collect();
    let literals = file.test_literals.iter().chain(file.literals.iter().filter(|_| in_tests));
    found.extend(literals.map(|(line, constant)| TestLiteral {
        constant: constant.clone(),
        line: lines.get(line - 1).copied().unwrap_or_default().into(),
    }));
}
