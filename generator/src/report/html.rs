//! The report as one page.

use std::collections::BTreeMap;
use std::path::Path;

use maud::{Markup, html};

use super::{misses, plot};
use crate::model::{
    Branch, Confidence, CoveredBranch, Exploration, Finding, HOW_TO_REPORT, RecordedTest,
    RunOutcome, TargetOutcome, UncoveredBranch,
};
use crate::util::{counted, printable, printable_lines};

/// The branches on one line.
#[derive(Default)]
struct Line<'a> {
    taken: Vec<&'a CoveredBranch>,
    missed: Vec<&'a UncoveredBranch>,
}

type Lines<'a> = BTreeMap<usize, Line<'a>>;

pub fn html(outcome: &RunOutcome, title: &str) -> String {
    let mut files: BTreeMap<&Path, Lines> = BTreeMap::new();
    for target in &outcome.targets {
        files.entry(&target.function.file).or_default();
        for one in &target.taken {
            files
                .entry(&one.branch.file)
                .or_default()
                .entry(one.branch.line)
                .or_default()
                .taken
                .push(one);
        }
        for one in &target.uncovered {
            files
                .entry(&one.branch.file)
                .or_default()
                .entry(one.branch.line)
                .or_default()
                .missed
                .push(one);
        }
    }
    let link = |file: &Path, line: usize| {
        format!("#f{}-{line}", files.keys().position(|known| *known == file).unwrap_or_default())
    };
    let body = html! {
        (problems(outcome))
        @if !outcome.targets.is_empty() {
            (totals(outcome))
            @if !outcome.notes.is_empty() {
                h2 { "Notes" }
                ul { @for note in &outcome.notes { li { (note) } } }
            }
            h2 { "Functions" }
            table {
                tr { th { "Function" } th colspan="2" { "Branches" } th { "Tests" } th {} }
                @for target in &outcome.targets { (row(target, &link(&target.function.file, target.function.line))) }
            }
            (new_tests(&outcome.new_tests))
            @if !outcome.mutants.survivors.is_empty() {
                h2 { "Mutants that no new test catches" }
                details {
                    summary { (counted(outcome.mutants.survivors.len(), "small change")) ", of which some may change nothing" }
                    ul { @for one in &outcome.mutants.survivors {
                        li { a href=(link(&one.file, one.line)) { (one.place()) } ": " code { (printable(&one.code)) } " " (one.change) }
                    } }
                }
            }
            h2 { "Source" }
            p.faint { "Open a marked line to see the test that takes each of its branches." }
        }
        @for (at, (path, lines)) in files.iter().enumerate() {
            (file(at, path, outcome.sources.get(*path).map_or("", String::as_str), lines))
        }
    };
    sbst_experiment::report::page(title, include_str!("report.css"), body)
}

fn totals(outcome: &RunOutcome) -> Markup {
    let (covered, branches) = outcome.coverage();
    let mutants = &outcome.mutants;
    let percent = (1000 * covered / branches.max(1)) as f64 / 10.0;
    let bugs = outcome.likely_bugs(Confidence::High).count();
    let (leading, others) =
        outcome.findings.iter().partition::<Vec<_>, _>(|it| it.confidence == Confidence::High);
    html! {
        p.faint { (counted(outcome.evaluations as usize, "evaluation")) (format!(" in {:.1} s, with seed {}", outcome.seconds.total(), outcome.seed)) }
        div.totals {
            div { b { (percent) "%" } (covered) " of " (counted(branches, "branch")) }
            div { b { (outcome.tests()) } "generated tests" }
            @if mutants.hunted > 0 { div { b { (mutants.killed) } "of " (counted(mutants.hunted, "mutant")) " caught" } }
            @if outcome.tests_without_assertions > 0 { div { b { (outcome.tests_without_assertions) } "with no assertion" } }
            div { b.bad[bugs > 0] { (bugs) } @if bugs == 1 { "likely bug" } @else { "likely bugs" } }
        }
        @if let Some(explored) = &outcome.exploration {
            (exploration(explored))
        } @else {
            h2 { "Branches reached over time" }
            (plot::coverage_over_time(&outcome.history, outcome.seconds.search, branches))
        }
        @if !outcome.findings.is_empty() {
            h2 { "Findings" }
            ul { @for one in leading { (finding(one)) } }
            @if !others.is_empty() {
                details {
                    summary { (others.len()) " of low confidence, or deliberate" }
                    ul { @for one in others { (finding(one)) } }
                }
            }
        }
    }
}

pub(super) fn new_tests(tests: &[RecordedTest]) -> Markup {
    html! {
        @if !tests.is_empty() {
            h2 { "New tests" }
            p.faint { "Each expected value is what the code gives today. Check that it is what you meant." }
        }
        @for tests in tests.chunk_by(|a, b| a.file == b.file) {
            details.file {
                summary { code { (tests[0].file.display()) } " " span.faint { (counted(tests.len(), "test")) } }
                @for test in tests { pre { (printable_lines(&test.code())) } }
            }
        }
    }
}

fn exploration(exploration: &Exploration) -> Markup {
    let (title, missed) = exploration.missed();
    html! {
        h2 { (exploration.explored) ": " (exploration.verdict()) }
        table { @for (name, figure) in exploration.figures() { tr { td { (name) } td { (figure) } } } }
        h2 { "Calls" }
        table { @for call in &exploration.calls { tr {
            td { code { (call.name) } }
            td { @for argument in &call.arguments { div { code { (printable(&argument.describe())) } } } }
        } } }
        @if !missed.is_empty() {
            h2 { (title) }
            ul { @for one in missed { li { (one.place()) ": " code { (printable(&one.condition)) } " " (one.outcome) } } }
        }
    }
}

fn problems(outcome: &RunOutcome) -> Markup {
    html! {
        @if !outcome.internal_errors.is_empty() {
            h2 { "Internal errors" }
            ul { @for one in &outcome.internal_errors {
                li { @if let Some(target) = &one.target { code { (target) } ": " } (printable(&one.message)) }
            } }
            p { "Help: " (HOW_TO_REPORT) "." }
        }
        @if !outcome.out_of_scope.is_empty() {
            h2 { "Changed, but out of scope" }
            ul { @for one in &outcome.out_of_scope { li { (printable(&one.to_string())) } } }
        }
        @if !outcome.regressions.is_empty() {
            h2 { "Generated tests that stopped passing" }
            ul { @for one in &outcome.regressions {
                li {
                    code { (one.test) } " " span.faint { (one.file.display()) ":" (one.line) }
                    pre { @if let Some(code) = &one.expression { (code) "\n" } "old: " (one.old) "\nnew: " (one.new) }
                }
            } }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    html! {
        li {
            @if finding.deliberate { span.faint { "Deliberate" } }
            @else if finding.confidence == Confidence::Low { b { "Possible bug" } }
            @else { b.bad { "Likely bug" } }
            ": " (<&str>::from(finding.kind))
            @if let Some(place) = &finding.place { " at " (place) }
            @if let Some(message) = &finding.message { ": " (printable(message)) }
            @if let Some(test) = &finding.test { pre { (finding.input) span.faint { "  // " (test) } } }
            @for other in &finding.also { pre { (other.input) } }
            @if !finding.deliberate {
                p.faint {
                    "Why: " (printable(&finding.reason)) "."
                    @if let Some(command) = &finding.command { " Run: " code { (command) } }
                    @if let Some(id) = &finding.id { " Id: " code { (id) } }
                }
            }
        }
    }
}

fn row(target: &TargetOutcome, link: &str) -> Markup {
    let function = &target.function;
    html! {
        tr {
            td { a href=(link) { code { (function.label()) } } }
            td.number { (target.covered) "/" (function.branches) }
            td { div.bar { div style=(format!("width:{}%", 100 * target.covered / function.branches.max(1))) {} } }
            td.number { (target.tests) }
            td.faint { @for note in function.skipped.iter().chain(&target.notes) { div { (note) } } }
        }
    }
}

fn file(at: usize, path: &Path, text: &str, lines: &Lines) -> Markup {
    let count = |of: fn(&Line) -> usize| lines.values().map(of).sum::<usize>();
    let taken = count(|line| line.taken.len());
    let missed = count(|line| line.missed.len());
    html! {
        details.file open {
            summary { code { (path.display()) } " " span.faint { (taken) " of " (counted(taken + missed, "branch")) } }
            @for (number, code) in (1..).zip(text.lines()) {
                @let id = format!("f{at}-{number}");
            @let code = printable(&code.replace('\t', "    "));
                @match lines.get(&number) {
                    None => div.line id=(id) { i { (number) } i {} code { (code) } },
                    Some(line) => (marked_line(&id, number, &code, line)),
                }
            }
        }
    }
}

fn marked_line(id: &str, number: usize, code: &str, Line { taken, missed }: &Line) -> Markup {
    let class = if missed.is_empty() {
        "covered"
    } else if taken.is_empty() {
        "missed"
    } else {
        "partial"
    };
    let said =
        |branch: &Branch| html! { code { (printable(&branch.condition)) } " " (branch.outcome) };
    html! {
        details class=(class) open[!missed.is_empty()] {
            summary.line id=(id) { i { (number) } i { (taken.len()) "/" (taken.len() + missed.len()) } code { (code) } }
            ul {
                @for one in missed {
                    li {
                        b.bad { "✗ " } code { (printable(&one.branch.condition)) } " " (misses::never(&one.branch))
                        @match &one.closest {
                            Some(closest) if closest.gets_there() => { ": " code { (closest.input) } " gets there, but " (closest.obstacle) }
                            Some(closest) => { ": the closest input is " code { (closest.input) } }
                            None => ": no input reached its function",
                        }
                    }
                }
                @for one in taken { li { b.good { "✓ " } (said(&one.branch)) " in " code { (one.test) } } }
            }
        }
    }
}
