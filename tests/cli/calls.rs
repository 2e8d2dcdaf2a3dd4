//! Tests of code whose logic is in its calls, and the reports that a reviewer reads.

use serde_json::json;

use crate::project::{MANIFEST, Project, Run};

const SUBJECT: &str = include_str!("subjects/calls.rs");
const DEPENDENCY: &str = "pub struct Weight(pub u8);
impl Weight {
    pub fn round_down(self) -> u8 { self.0 / 100 }
    pub fn round_nearest(self) -> u8 { self.0 / 100 + u8::from(self.0 % 100 >= 50) }
}
";

#[test]
fn the_tests_notice_each_slip_and_no_refactoring() {
    let project = Project::library(SUBJECT);
    project.add_dependency("scales", "", DEPENDENCY);
    let run =
        project.generate("--all --evaluations 300000 --markdown report.md").covers_everything();
    let tests = project.generated();
    assert!(tests.contains("serve_returns_the_oldest_ticket()"), "{tests}");
    assert!(tests.contains(r#"assert_eq!(span(3, 2), "3..2");"#), "{tests}");
    assert!(tests.contains("BTreeSet::from(["), "{tests}");
    assert_eq!(run.report["tests_without_assertions"], 0, "{tests}");

    // No byte reaches the limit, so nothing can tell it from the next number.
    let survivor =
        json!({ "file": "src/lib.rs", "line": 66, "code": "300", "change": "is off by one" });
    let survivors = &run.report["mutants"]["survivors"];
    assert!(survivors.as_array().unwrap().contains(&survivor), "{survivors:#}");
    let markdown = project.read("report.md");
    assert!(markdown.contains("- `src/lib.rs:66`: `300` is off by one\n"), "{markdown}");
    assert!(markdown.contains("serve_returns_the_oldest_ticket() {\n"), "{markdown}");

    project.write("src/lib.rs", &SUBJECT.replace("waiting", "tickets").replace("between", "show"));
    project.cargo_test("");

    let slipped = SUBJECT.lines().map(|line| line.split_once(" // ").map_or(line, |it| it.1));
    project.write("src/lib.rs", &Vec::from_iter(slipped).join("\n"));
    let Run { stdout: results, stderr, .. } = project.cargo("test --test sbst_generated");
    let slips = "folder leading_digits pages weekday newest first_gap fields width span serve \
        days is_kept seconds tax shared rounded capped month_of";
    for function in slips.split(' ') {
        let fails = |line: &str| {
            line.replace("queue_", "").contains(&format!("::{function}_"))
                && line.ends_with("FAILED")
        };
        assert!(results.lines().any(fails), "{function}: {tests}{stderr}");
    }
}

#[test]
fn a_short_list_has_the_likely_bug_and_the_tests_that_add_most() {
    let project = Project::library(
        "pub fn second(text: &str) -> Option<u8> {
    Some(text.as_bytes()[1])
}

pub fn unit() -> u8 {
    1
}

pub fn points(hits: [bool; 3]) -> u8 {
    let each = |hit, points| if hit { points } else { 0 };
    each(hits[0], 1) + each(hits[1], 2) + each(hits[2], 4)
}
",
    );
    let run = project.generate("--all --max-tests 2");
    assert_eq!(run.findings(), ["second panic bug"]);
    let counts = ["second", "unit", "points"].map(|name| &run.target(name)["tests"]);
    assert_eq!(counts, [1, 0, 1], "{}", project.generated());
    run.says("--max-tests leaves no room for it");
}

#[test]
fn the_tests_read_as_a_person_would_write_them() {
    let project = Project::library(include_str!("subjects/readable.rs"));
    let run = project.generate("--all --evaluations 300000");
    insta::assert_snapshot!(project.generated());
    assert!(run.target("u16::doubled")["skipped"].to_string().contains("other types"));
    let findings = run.report["findings"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(findings.iter().map(|it| it["test"].is_null())),
        [false, true, false]
    );

    // A row of a table is an assertion like any other.
    project.edit("src/lib.rs", "=> 270", "=> 275");
    project.generate("--all --evaluations 300000 --accept").says("old: 270").says("new: 275");
    assert!(project.generated().contains(", 275);"), "{}", project.generated());

    // A field that `hash` is meant to ignore has a test.
    project.edit(
        "src/lib.rs",
        "write_u8(self.number)",
        "write(&[self.number, self.remark.into()])",
    );
    let results = project.cargo("test --test sbst_generated").stdout;
    assert!(results.contains("sku_hash_is_the_same ... FAILED"), "{results}");
}

#[test]
fn a_test_needs_no_more_than_its_features_and_the_oldest_rust() {
    let source = r#"pub fn is_huge(size: usize) -> bool { size as u64 == 5_000_000_000 }
#[cfg(feature = "text")]
pub fn shout(text: &str) -> String { text.to_uppercase() }
pub fn unit() -> &'static str { if cfg!(feature = "metric") { "km" } else { "mi" } }
pub enum Note { Plain(String), Empty }
pub fn note(text: &str) -> Note { Note::Plain(text.into()) }
"#;
    let tables = "rust-version = \"1.56\"\n[features]\ndefault = [\"text\", \"metric\"]\ntext = []\nmetric = []\n";
    let manifest =
        MANIFEST.replace("2024", "2021").replace("[workspace]", "") + tables + "[workspace]\n";
    let project = Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", source)]);
    project.generate("--all --no-mutants --evaluations 100000");
    insta::assert_snapshot!(project.generated());
    assert_eq!(project.cargo_test("--no-default-features --test sbst_generated"), 3);
}

#[test]
fn what_the_user_ignores_declines_or_excuses_stays_so() {
    let source = "pub fn sign(n: i8) -> Result<bool, &'static str> {
    if n == 0 { Err(\"no sign\") } else if n == 7 { Err(\"too lucky\") } else { Ok(n > 0) }
}

pub fn second(text: &str) -> Option<u8> {
    Some(text.as_bytes()[1])
}
";
    let project = Project::library(source);
    let flags = "--all --no-mutants --evaluations 100000";
    let id = project.generate(flags).report["findings"][0]["id"].to_string();
    let file = "tests/sbst_generated/crate_root.rs";
    let text = project.read(file);
    let paragraphs = text.split("\n\n").filter(|it| !it.contains("fn sign_rejects_too_lucky"));
    let text = Vec::from_iter(paragraphs).join("\n\n");
    let text = Vec::from_iter(text.split_inclusive('\n').filter(|it| !it.starts_with("#[ignore")))
        .concat();
    let edited = text.replace("fn sign_rejects_no_sign", "#[ignore]\nfn sign_rejects_no_sign");
    project.write(file, &edited);
    let declined = "[functions.sign]\ndeclined = [\"sign_rejects_too_*\"]\n";
    project.write("sbst.toml", declined);
    let run = project.generate(&format!("{flags} --seed 2")).says("its bug is still there");
    assert_eq!(run.says("you have declined its test").findings(), ["second panic bug"]);
    assert_eq!(project.read(file), edited);

    // The function is not excluded, and a test that has the reason again is sbst's again.
    project.edit(
        "src/lib.rs",
        "if n == 0",
        "if n == 9 { Err(\"too late\") } else if n == 5 { Err(\"half\") } else if n == 0",
    );
    let reason = "#[ignore = \"likely bug: index out of bounds: the len is 0 but the index is 1\"]";
    project.edit(file, "fn second_panics", &format!("{reason}\nfn second_panics"));
    project.write("sbst.toml", &format!("{declined}[dismissed]\n{id} = \"it is known\"\n"));
    project.generate(&format!("{flags} --accept")).says("is removed, as its finding is no bug");
    let tests = project.generated();
    assert!(tests.contains("fn sign_rejects_half") && !tests.contains("too late"), "{tests}");
    assert!(!tests.contains("second_panics"), "{tests}");
}

#[test]
fn nothing_is_asserted_that_the_crate_does_not_promise() {
    let source = r#"pub struct Bag { items: Vec<u8> }
impl Bag {
    pub fn of(a: u8, b: u8) -> Self { Self { items: vec![a, b] } }
    pub fn capacity(&self) -> usize { self.items.capacity() }
    /// Gives the items in arbitrary
    /// order.
    pub fn into_vec(self) -> Vec<u8> { self.items }
    pub fn cursor(&self) -> Cursor { Cursor { offset: self.items.len() } }
}
impl std::fmt::Debug for Bag {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Bag {{ cap: {} }}", self.items.capacity())
    }
}
pub struct Cursor { offset: usize }
macro_rules! debug { ($field:ident) => {
    impl std::fmt::Debug for Cursor {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.debug_struct("Cursor").field(stringify!($field), &self.$field).finish()
        }
    }
} }
debug!(offset);
pub fn share(part: u8) -> f64 { f64::from(part) / 49.0 }
pub fn missing() -> std::io::Result<u8> { Err(std::io::Error::from_raw_os_error(2)) }
pub fn buffer(size: usize) -> usize { Vec::<u64>::with_capacity(size).len() }
"#;
    let project = Project::library(source);
    project.write("sbst.toml", "exclude = [\"Cursor::fmt\"]\n");
    project.generate("--all --evaluations 20000").says("it gives a capacity");
    let tests = project.generated();
    assert!(tests.contains("sorted.sort();") && tests.contains(").abs() <= 1e-"), "{tests}");
    assert!(!tests.contains("os error") && !tests.contains("#[ignore"), "{tests}");
    assert!(!tests.contains("cap: "), "{tests}");
    let refactored = source.replace("offset", "at").replace("vec![a, b]", "vec![b, a]");
    project.write("src/lib.rs", &refactored.replace("/ 49.0", "* (1.0 / 49.0)"));
    project.cargo_test("");
}
