//! The report as Markdown, for a pull request. All of the user's text is in code spans and fences.

use super::misses;
use super::style::shortened;
use crate::model::{Confidence, Finding, RecordedTest, RunOutcome};
use crate::util::{counted, printable_lines};

/// The first and the last line, by which a later run knows that nothing has been added to the file.
pub const START: &str = "<!-- sbst report -->";
pub const END: &str = "<!-- end of sbst report -->";
const MOST_ITEMS: usize = 10;
/// GitHub takes a comment of at most 65,536 characters.
const MOST_BYTES_OF_TESTS: usize = 40_000;

pub fn markdown(outcome: &RunOutcome) -> String {
    let (covered, branches) = outcome.coverage();
    let mut text = format!(
        "{START}\n## sbst\n\n{covered} of {} covered by {}.\n",
        counted(branches, "branch"),
        counted(outcome.tests(), "test"),
    );
    text.extend(outcome.strength().into_iter().map(|sentence| sentence + ".\n"));
    let regressions = outcome
        .regressions
        .iter()
        .map(|it| format!("{}: {} is now {}", code(&it.test), code(&it.old), code(&it.new)));
    text += &list("Generated tests that stopped passing", regressions);
    let errors = outcome.internal_errors.iter().map(|it| code(&it.message));
    text += &list("Internal errors", errors);
    text += &list("Likely bugs", outcome.likely_bugs(Confidence::High).map(finding));
    let skipped = misses::skipped(outcome).into_iter();
    text += &list(
        "Skipped",
        skipped.map(|(count, why)| format!("{}: {}", counted(count, "function"), code(why))),
    );
    let missed = misses::main_blockers(outcome).into_iter().map(|miss| {
        let branch = &miss.uncovered.branch;
        format!("{}: {} {}", code(&branch.place()), code(&branch.condition), miss.predicate())
    });
    text += &list("Not covered", missed);
    let survivors = outcome.mutants.survivors.iter();
    let survivors =
        survivors.map(|it| format!("{}: {} {}", code(&it.place()), code(&it.code), it.change));
    text += &list("Mutants that no new test catches", survivors);
    text += &list("Left for lack of time", outcome.unfinished.phrases());
    format!("{text}{}\n{END}\n", tests(&outcome.new_tests))
}

fn finding(finding: &Finding) -> String {
    let message = finding.message.as_deref().and_then(|it| it.lines().next());
    let place = finding.place.as_ref().map(|place| format!(" at {}", code(place)));
    let said = code(message.unwrap_or(finding.kind.into()));
    format!("{said}{}, from {}", place.unwrap_or_default(), code(&finding.input))
}

pub(super) fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    let mut lines: String =
        items.iter().take(MOST_ITEMS).map(|item| format!("- {item}\n")).collect();
    if items.len() > MOST_ITEMS {
        lines += &format!("- and {} more\n", items.len() - MOST_ITEMS);
    }
    if items.is_empty() { lines } else { format!("\n### {title}\n\n{lines}") }
}

fn tests(tests: &[RecordedTest]) -> String {
    let mut bytes = 0;
    let shown = tests.iter().map(|test| printable_lines(&test.code())).take_while(|code| {
        bytes += code.len();
        bytes <= MOST_BYTES_OF_TESTS
    });
    let shown = Vec::from_iter(shown);
    if shown.is_empty() {
        return String::new();
    }
    let part =
        if shown.len() < tests.len() { format!("{} of ", shown.len()) } else { String::new() };
    let (title, code) = (counted(tests.len(), "new test"), shown.join("\n\n"));
    let fence = backticks(&code, 3);
    format!(
        "\n<details><summary>{part}{title}</summary>\n\n{fence}rust\n{code}\n{fence}\n\n</details>\n"
    )
}

/// A code span. CommonMark drops the space at each end, which lets the text start with a backtick.
pub(super) fn code(text: &str) -> String {
    let text = shortened(text);
    let ticks = backticks(&text, 1);
    let gap = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// More backticks than the text has in a row, and at least so many.
pub(super) fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[test]
fn no_text_ends_its_code_span() {
    assert_eq!(code("<b>"), "`<b>`");
    assert_eq!(code("`a`` [x](y)\n# b"), "``` `a`` [x](y)\\n# b ```");
}
