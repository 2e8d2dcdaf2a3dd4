//! Checks the rules of `docs/architecture.md` against the source.

mod imports;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use imports::{Crate, Module};

/// Each package whose modules have an order, and the file whose table states it.
const ORDERED: [(&str, &str); 3] = [
    ("generator", "docs/architecture.md"),
    ("search", "search/src/lib.rs"),
    ("experiment", "experiment/src/lib.rs"),
];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn package(name: &str) -> Crate {
    Crate::read(&in_repository(name).join("src"))
}

/// The names in the first column of the table whose heading starts with "Module".
fn stated_order(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| line.trim_start_matches("// "));
    let table = lines
        .skip_while(|line| !line.starts_with("| Module"))
        .take_while(|line| line.starts_with('|'));
    table.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect()
}

fn against_the_order(code: &Crate, order: &[&str]) -> Vec<String> {
    let position = |name: &String| order.iter().position(|stated| stated == name);
    let uses = code.uses_among_siblings().into_iter();
    let wrong =
        uses.filter(|(user, used)| user.len() == 1 && position(&user[0]) < position(&used[0]));
    wrong.map(|(user, used)| format!("{} uses {}", user[0], used[0])).collect()
}

/// The uses among siblings that are part of a cycle, or that link two cycles.
fn cycles(code: &Crate) -> Vec<String> {
    let mut uses = code.uses_among_siblings();
    loop {
        let before = uses.clone();
        uses.retain(|(user, used)| {
            before.iter().any(|(other, _)| other == used)
                && before.iter().any(|(_, other)| other == user)
        });
        if uses == before {
            return uses
                .iter()
                .map(|(user, used)| format!("{} uses {}", user.join("::"), used.join("::")))
                .collect();
        }
    }
}

/// The generator's modules that pass a test, by their paths.
fn generator_modules(test: impl Fn(&str, &Module) -> bool) -> Vec<String> {
    let modules =
        package("generator").modules.into_iter().map(|(path, module)| (path.join("::"), module));
    modules.filter(|(path, module)| test(path, module)).map(|(path, _)| path).collect()
}

fn names_any(module: &Module, starts: &[&str]) -> bool {
    module.other_paths.iter().any(|path| {
        starts.iter().any(|start| (path.join("::") + "::").starts_with(&format!("{start}::")))
    })
}

const NONE: [&str; 0] = [];

#[test]
fn modules_import_in_the_stated_order() {
    for (name, file) in ORDERED {
        let code = package(name);
        let text = std::fs::read_to_string(in_repository(file)).unwrap();
        let order = stated_order(&text);
        let present: BTreeSet<_> =
            code.modules.keys().filter_map(|path| Some(path.first()?.as_str())).collect();
        assert_eq!(present, order.iter().copied().collect(), "the modules in {file}");
        assert_eq!(against_the_order(&code, &order), NONE, "in {name}");
    }
}

#[test]
fn no_two_folders_or_files_import_each_other() {
    for (name, _) in ORDERED {
        assert_eq!(cycles(&package(name)), NONE, "in {name}");
    }
}

#[test]
fn the_model_and_the_reports_do_no_input_or_output() {
    let reads_variables = |module: &Module| {
        let mut in_env = module
            .other_paths
            .iter()
            .filter(|path| path.starts_with(&["std".into(), "env".into()]));
        in_env.any(|path| path.get(2).is_none_or(|name| name != "consts"))
    };
    let does_any = |path: &str, module: &Module| {
        (path.starts_with("model") || path.starts_with("report"))
            && (names_any(module, &["std::fs", "std::process"]) || reads_variables(module))
    };
    assert_eq!(generator_modules(does_any), NONE);
}

#[test]
fn only_os_knows_the_operating_system() {
    let system = [
        "libc",
        "nix",
        "windows_sys",
        "junction",
        "landlock",
        "seccompiler",
        "memmap2",
        "libloading",
        "ctrlc",
        "std::os",
    ];
    let mut users = generator_modules(|_, module| names_any(module, &system));
    assert!(users.contains(&"os::unix::process".into()));
    users.retain(|path| !path.starts_with("os::"));
    assert_eq!(users, NONE);
}

#[test]
fn every_command_that_is_run_is_logged() {
    let runs_one = |_: &str, module: &Module| {
        ["output", "status", "spawn"].iter().any(|name| module.bare_calls.contains(*name))
    };
    // A worker is logged by its id. rustc's wrapper, and what stands for `exec` on Windows, are
    // processes of their own, with no log.
    assert_eq!(
        generator_modules(runs_one),
        [
            "execute::supervisor::process",
            "os::windows::process",
            "progress::logging",
            "project::wrapper"
        ]
    );
}

#[test]
fn a_use_is_found_however_it_is_spelled() {
    let spellings = [
        "use crate::late::Thing;",
        "use crate::{other, late::{self, inner::Thing}};",
        "use super::super::late;",
        "use crate::Thing;",
        "fn f() { println!(\"{}\", crate::late::NAME) }",
        "mod tests { use super::super::super::late::*; }",
    ];
    for code in spellings {
        let code = Crate::of(&[
            ("lib.rs", "pub use late::Thing;"),
            ("early/mod.rs", ""),
            ("early/user.rs", code),
            ("late/mod.rs", "use crate::early::user;"),
        ]);
        assert_eq!(against_the_order(&code, &["early", "late"]), ["early uses late"]);
        assert_eq!(cycles(&code), ["early uses late", "late uses early"]);
    }
}

#[test]
fn a_cycle_through_three_files_and_their_parent_is_found() {
    let files = [
        ("lib.rs", ""),
        ("x/mod.rs", "pub use a::A;"),
        ("x/a.rs", "use super::b::B;"),
        ("x/b.rs", "use crate::x::c::C;"),
        ("x/d.rs", "use super::A;"),
    ];
    let with = |last| Crate::of(&[&files[..], &[("x/c.rs", last)]].concat());
    assert_eq!(
        cycles(&with("use super::A;")),
        ["x::a uses x::b", "x::b uses x::c", "x::c uses x::a"]
    );
    assert_eq!(cycles(&with("")), NONE);
}
