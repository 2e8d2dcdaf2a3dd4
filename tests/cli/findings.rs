//! Bugs that no branch leads to are found, and each cause is reported once with its confidence.

use serde_json::Value;

use crate::project::{Project, Run};

/// The likely bugs that have this confidence.
fn bugs<'r>(run: &'r Run, confidence: &str) -> Vec<&'r Value> {
    let findings = run.report["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["deliberate"] == false && it["confidence"] == confidence).collect()
}

fn each<'r>(findings: &[&'r Value], field: &str) -> Vec<&'r str> {
    findings.iter().map(|finding| finding[field].as_str().unwrap()).collect()
}

#[test]
fn each_kind_of_law_is_checked_and_a_sound_type_breaks_none() {
    let project = Project::library(include_str!("subjects/laws.rs"));
    let run = project.generate("--all --no-mutants --evaluations 400000");
    let high = bugs(&run, "high");
    let modules = each(&high, "target").into_iter().filter_map(|it| it.split("::").next());
    let expected = ["hash", "clone", "nth", "write", "text", "assign", "nesting"];
    assert_eq!(Vec::from_iter(modules), expected, "{}", run.stdout);
    assert_eq!(bugs(&run, "low").len(), 0, "{:#}", run.report["findings"]);
    assert_eq!(high[0]["reason"], "the documentation of `Hash` requires it");
    assert!(project.generated().contains(r#""[".repeat(100_000)"#), "{}", project.generated());

    project.cargo_test("");
    for command in each(&high, "command") {
        let ran = project.cargo(command.strip_prefix("cargo ").unwrap());
        assert!(ran.status != Some(0) && ran.stdout.contains("running "), "{command} passes");
    }
    let before = project.files();
    let again = project.generate("--all --no-mutants --evaluations 400000");
    assert_eq!(each(&bugs(&again, "high"), "id"), each(&high, "id"));
    assert_eq!(project.files(), before);
}

#[test]
fn a_cause_is_reported_once_and_can_be_dismissed_or_fixed() {
    let project = Project::library(include_str!("subjects/triaged.rs"));
    let flags = "--all --no-mutants --evaluations 300000";
    let run = project.sbst(&format!("generate {flags} --deny-findings=high")).exits_with(5);
    let high = bugs(&run, "high");
    let places = ["src/lib.rs:5:10", "src/lib.rs:23:16", "src/lib.rs:31:9", "src/lib.rs:50:1"];
    assert_eq!(each(&high, "place"), places, "{}", run.stdout);
    assert_eq!(high[0]["input"], "scale(i16::MIN, -1)");
    assert_eq!(high[3]["also"].as_array().unwrap().len(), 1, "{}", run.stdout);
    assert_eq!(each(&bugs(&run, "low"), "target"), ["area", "first"]);
    assert!(!run.stdout.contains("possible bug"), "{}", run.stdout);
    assert!(run.stdout.contains("--all-findings also shows 2 findings of low confidence"));

    let ids = each(&high[1..], "id").into_iter().map(|id| format!("{id:?} = \"it is known\"\n"));
    project.write("sbst.toml", &format!("[dismissed]\n{}", String::from_iter(ids)));
    project.edit(
        "src/lib.rs",
        "Some(raw / divisor)",
        "// Lines move.\n    raw.checked_div(divisor)",
    );
    let fixed = project.generate(&format!("{flags} --deny-findings=high --all-findings"));
    assert_eq!(fixed.report["dismissed"].as_array().unwrap().len(), 3, "{}", fixed.stdout);
    fixed.says("possible bug").says("scale_panics_on_overflow passes now; --accept makes it");

    let accept = format!("generate {flags} --accept --deny-findings");
    project.sbst(&accept).exits_with(5).says("no longer ignored");
    let live = "#[test]\nfn scale_does_not_panic_on_overflow() {";
    assert!(project.generated().contains(live), "{}", project.generated());
    project.cargo_test("");
}

#[test]
fn a_misuse_has_low_confidence() {
    let project = Project::library(include_str!("subjects/misused.rs"));
    let run = project.generate("--all --no-mutants --evaluations 100000 --deny-findings=high");
    let reasons = [
        "the documentation has a precondition, which the input may break",
        "it may have to follow a call that begins what it ends",
        "`needle` may have to be the same as in an earlier call",
        "`buffer` may have to be the same as in an earlier call",
        "the input has an absurd size in it",
        "it takes a literal, for which a panic is a usual answer",
        "the caller may have to keep the range of `within` in bounds",
        "the arithmetic has no result for these numbers, as with std's operators",
        "the number in the pair may be a position, which has to be in range",
        "`at` has a precondition, which the input may break",
        "one pattern has both variants, so the function is meant to merge them",
        "the input has an absurd size in it",
    ];
    assert_eq!(each(&bugs(&run, "low"), "reason"), reasons, "{:#}", run.report["findings"]);
}

#[test]
fn a_property_and_an_invariant_of_the_users_are_searched() {
    let project = Project::library(
        "pub fn clamp(level: u32) -> u32 {
    if level == 70_000 { level } else { level.min(100) }
}

pub fn is_clamped(level: u32) -> bool {
    clamp(level) <= 100
}

#[derive(Default)]
pub struct Tank(u32);

impl Tank {
    pub fn fill(&mut self, level: u32) {
        self.0 = clamp(level);
    }

    pub fn is_safe(&self) -> bool {
        self.0 <= 100
    }
}
",
    );
    project.write("sbst.toml", "properties = [\"is_clamped\"]\n");
    project.sbst("generate --all --invariant is_save").exits_with(2).says("such as is_safe");
    let run = project.generate("--all --invariant is_safe");
    assert_eq!(
        run.findings(),
        ["is_clamped law bug", "Tank::fill invariant bug"],
        "{}",
        run.stdout
    );
    assert!(!project.generated().contains("assert!(!is_clamped"), "{}", project.generated());
    project.cargo_test("");
    let check = project.sbst("check --all --invariant is_safe --deny-findings=high");
    check.exits_with(5).says("it breaks `is_safe`");
}
