//! Tests of code whose logic is in its calls, and the reports that a reviewer reads.

use serde_json::json;

use crate::project::Project;

const SUBJECT: &str = include_str!("subjects/calls.rs");

#[test]
fn the_tests_notice_each_slip_and_no_refactoring() {
    let project = Project::library(SUBJECT);
    let run =
        project.generate("--all --evaluations 300000 --markdown report.md").covers_everything();
    let tests = project.generated();
    assert!(tests.contains("fn serve_returns_the_oldest_ticket()"), "{tests}");
    assert!(tests.contains(r#"assert_eq!(span(3, 2), "3..2");"#), "{tests}");
    assert_eq!(run.report["tests_without_assertions"], 0, "{tests}");

    // No byte reaches the limit, so nothing can tell it from the next number.
    let survivor =
        json!({ "file": "src/lib.rs", "line": 66, "code": "300", "change": "is off by one" });
    let survivors = &run.report["mutants"]["survivors"];
    assert!(survivors.as_array().unwrap().contains(&survivor), "{survivors:#}");
    let markdown = project.read("report.md");
    assert!(markdown.contains("- `src/lib.rs:66`: `300` is off by one\n"), "{markdown}");
    assert!(markdown.contains("fn serve_returns_the_oldest_ticket() {\n"), "{markdown}");

    project.write("src/lib.rs", &SUBJECT.replace("waiting", "tickets").replace("between", "show"));
    project.cargo_test("");

    let slipped = SUBJECT.lines().map(|line| line.split_once(" // ").map_or(line, |it| it.1));
    project.write("src/lib.rs", &Vec::from_iter(slipped).join("\n"));
    let results = project.cargo("test --test sbst_generated").stdout;
    let slips = "folder leading_digits pages weekday newest first_gap fields width span serve";
    for function in slips.split(' ') {
        let fails =
            |line: &str| line.contains(&format!("::{function}_")) && line.ends_with("FAILED");
        assert!(results.lines().any(fails), "{function}: {tests}");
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
