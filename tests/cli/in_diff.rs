//! `--in-diff` looks at all that a change can affect, and lists what it cannot look at.

use crate::project::{MANIFEST, Project, Run, SBST};

const LIBRARY: &str = r#"pub mod limits;
use limits::LOW as FLOOR;

static LIMIT: u8 = 10;
const BASE: u8 = 3;
const DOUBLE: u8 = twice(BASE);
const NAME: &str = "ann";
const WORD: &str = include_str!("word.txt");
type Count = u16;
enum Level { Top = 88 }
use Level::*;
macro_rules! above {
    ($n:expr) => { $n > 20 };
}
macro_rules! define {
    ($name:ident, $most:expr) => { pub fn $name(n: u8) -> bool { n < $most } };
}
define!(made, 30);
const fn twice(n: u8) -> u8 { 2 * n }

pub fn by_static(n: u8) -> bool { n > LIMIT }
pub fn by_constants(n: u8) -> bool { n > DOUBLE }
pub fn by_format() -> String { format!("{NAME}!") }
pub fn by_file(text: &str) -> bool { text == WORD }
pub fn by_type(n: Count) -> bool { n > 5 }
pub fn by_variant(n: u8) -> bool { n > Top as u8 }
pub fn by_macro(n: u8) -> bool { above!(n) }
pub fn by_import(n: u8) -> bool { n > FLOOR }
pub fn same(n: u8) -> bool { n > 77 }
"#;
const LIMITS: &str = "pub const LOW: u8 = 1;
pub const HIGH: u8 = 9;
const LIMIT: u8 = 50;

pub fn own_limit(n: u8) -> bool {
    n > LIMIT
}
";
const BINARY: &str = "fn pick(n: u8) -> bool {\n    n > 4\n}\n\nfn main() {\n    pick(1);\n}\n";

impl Run {
    fn column(&self, list: &str, field: &str) -> Vec<&str> {
        let rows = self.report[list].as_array().unwrap().iter();
        let mut values: Vec<_> = rows.map(|row| row[field].as_str().unwrap()).collect();
        values.sort_unstable();
        values
    }
}

#[test]
fn a_change_is_followed_to_its_users_and_no_further() {
    let project = Project::with_files(&[
        ("src/lib.rs", LIBRARY),
        ("src/limits.rs", LIMITS),
        ("src/word.txt", "one"),
    ]);
    project.commit();
    project.git("mv src/limits.rs src/bounds.rs");
    project.edit("src/lib.rs", "pub mod limits;", "#[path = \"bounds.rs\"]\npub mod limits;");
    project.edit("src/lib.rs", "use limits::LOW as FLOOR;", "use limits::{HIGH, LOW as FLOOR};");
    project.edit("src/lib.rs", "{ n > 77 }", "{\n    // Why.\n    n > 77\n}");
    let run = project.sbst("check --in-diff HEAD");
    assert_eq!(run.column("targets", "name"), ["by_import"]);
    project.git("reset --hard");

    for (old, new) in [
        ("= 10", "= 11"),
        ("= 3;", "= 4;"),
        ("ann", "bob"),
        ("u16", "u32"),
        ("88", "89"),
        ("> 20", "> 21"),
        ("30", "31"),
        ("LOW", "HIGH"),
    ] {
        project.edit("src/lib.rs", old, new);
    }
    project.write("src/word.txt", "two");
    let run = project.sbst("check --in-diff HEAD").exits_with(8);
    assert_eq!(
        run.column("targets", "name").join(" "),
        "by_constants by_file by_format by_import by_macro by_static by_type by_variant made"
    );
}

#[test]
fn changed_code_that_is_out_of_scope_is_listed() {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let manifest = format!(
        "{MANIFEST}members = [\"other\"]\n[features]\nextra = []\n[dependencies]\nbase = {{ path = \"base\" }}\n"
    );
    let library = "#[cfg(feature = \"extra\")]\npub mod extra;
#[cfg(feature = \"extra\")]\npub fn off() -> u8 { 1 }
pub fn partly(n: u8) -> u8 {\n    #[cfg(feature = \"extra\")]\n    let n = n / 1;\n    n\n}
pub fn over(n: u8) -> bool { n > base::MOST }
#[cfg(test)]\nmod tests { const N: u8 = 1; }\n";
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("build.rs", "fn main() { let _ = 1; }"),
        ("src/lib.rs", library),
        ("src/extra.rs", "pub fn f() -> u8 { 1 }"),
        ("src/main.rs", BINARY),
        ("other/Cargo.toml", &package("other")),
        ("other/src/lib.rs", "pub fn f() -> u8 { 1 }"),
        ("base/Cargo.toml", &package("base")),
        ("base/src/lib.rs", "pub const MOST: u8 = 1;"),
    ]);
    project.commit();
    for file in ["build.rs", "src/lib.rs", "src/extra.rs", "other/src/lib.rs"] {
        project.edit(file, "1", "2");
    }
    project.edit("Cargo.toml", "extra = []", "extra = []\nmore = []");
    let run = project.sbst("check --in-diff HEAD").exits_with(0);
    insta::assert_snapshot!(run.stdout);
    assert_eq!(run.column("out_of_scope", "file").len(), 6);

    project.git("reset --hard");
    project.edit("base/src/lib.rs", "1", "2");
    project.edit("src/main.rs", "4", "5");
    let run = project.sbst("check --in-diff HEAD").exits_with(8);
    assert_eq!(run.column("targets", "name"), ["subject::over", "subject::pick"]);
    assert_eq!(run.column("out_of_scope", "file"), ["base/src/lib.rs"]);
}

#[test]
fn moves_submodules_shallow_clones_and_hooks_give_the_same_answer() {
    let inner = Project::with_files(&[(
        "part.rs",
        &format!("{LIMITS}pub fn part(n: u8) -> bool {{ n > 7 }}\n"),
    )]);
    inner.commit();
    let project = Project::with_files(&[
        ("crate/Cargo.toml", MANIFEST),
        (
            "crate/src/lib.rs",
            "pub mod limits;\npub use limits::own_limit;\npub fn low(n: u8) -> bool { n > limits::LOW }\n#[path = \"../../inner/part.rs\"]\npub mod part;\n",
        ),
        ("crate/src/limits.rs", LIMITS),
    ]);
    std::fs::remove_file(project.path("Cargo.toml")).unwrap();
    project.git("init");
    project.git(&format!(
        "-c protocol.file.allow=always submodule add {} inner",
        inner.path("").display()
    ));
    project.commit();
    let check = |folder: &str, revision: &str| {
        project
            .sbst(&format!("check --in-diff {revision} --manifest-path {folder}crate/Cargo.toml"))
    };
    project.git("mv crate/src/limits.rs crate/src/bounds.rs");
    project.edit("crate/src/lib.rs", "limits", "bounds");
    check("", "HEAD").exits_with(0).says("No function has changed");
    project.edit("inner/part.rs", "> 7", "> 8");
    assert_eq!(check("", "HEAD").exits_with(8).column("targets", "name"), ["part::part"]);
    project.git("-C inner commit --all --message more");
    assert_eq!(check("", "HEAD").exits_with(8).column("targets", "name"), ["part::part"]);

    project.write("crate/src/lib.rs", "pub mod bounds;\n");
    project.commit();
    project.git("branch base");
    project.edit("crate/src/bounds.rs", "50", "51");
    project.commit();
    project.git("branch near");
    project.git("commit --allow-empty --message later");
    let origin = project.path("");
    project
        .git(&format!("clone --depth 1 --no-single-branch file://{} ../shallow", origin.display()));
    project.git("-C ../shallow checkout near");
    let run = check("../shallow/", "origin/base").exits_with(8);
    assert_eq!(run.column("targets", "name"), ["bounds::own_limit"]);
    project.git("-C ../shallow checkout base");
    check("../shallow/", "origin/HEAD").exits_with(2).says("git fetch --unshallow");

    project.git("worktree add ../linked");
    let check = format!("exec '{SBST}' check --in-diff HEAD --manifest-path crate/Cargo.toml");
    project.write_script(".git/hooks/pre-commit", &check);
    project.edit("../linked/crate/src/bounds.rs", "51", "52");
    let output = project.git_command("-C ../linked commit --all --message work").output();
    project.finished(output.unwrap()).exits_with(1).says("no test has `n > LIMIT` true");
}
