//! A comparison as Markdown, for a pull request. All of the user's text is in code spans and fences.

use super::wording;
use crate::model::{ComparisonOutcome, Difference};
use crate::report::markdown::{END, START, backticks, code, list};
use crate::util::printable;

/// GitHub takes a comment of at most 65,536 characters.
const MOST_DIFFERENCES: usize = 12;
const MOST_LINES: usize = 12;
const LONGEST_LINE: usize = 200;
const MOST_NAMES: usize = 8;

pub fn comparison_markdown(outcome: &ComparisonOutcome) -> String {
    let mut text = format!(
        "{START}\n## sbst: compared with {}\n\n{}.\n",
        code(&outcome.baseline),
        wording::verdict(outcome)
    );
    let mut room = MOST_DIFFERENCES;
    for (title, all) in wording::sections(outcome) {
        text += &format!("\n### {title}\n");
        let (shown, rest) = all.split_at(all.len().min(room));
        room -= shown.len();
        text.extend(shown.iter().map(|it| difference(it)));
        if !rest.is_empty() {
            let names = Vec::from_iter(rest.iter().map(|it| it.label()));
            text += &format!(
                "\n{} more, in {}.\n",
                rest.len(),
                wording::some_of(&names, MOST_NAMES, code)
            );
        }
    }
    let not_compared = wording::not_compared(outcome).into_iter();
    text += &list(
        "Not compared",
        not_compared.map(|(reason, names)| {
            format!("{}: {}", wording::some_of(&names, MOST_NAMES, code), code(reason))
        }),
    );
    let missed = wording::never_reached(outcome).into_iter();
    text += &list(
        "Never reached",
        missed.map(|it| {
            format!("{}: {} {}", code(&it.place()), code(&it.condition), wording::predicate(it))
        }),
    );
    text += &list("Notes", wording::notes(outcome).map(|it| code(&it)));
    format!("{text}\n{END}\n")
}

fn difference(difference: &Difference) -> String {
    let Difference { input, behaviour, .. } = difference;
    let line = |mark: char, text: &str| {
        let start: String = text.chars().take(LONGEST_LINE).collect();
        format!("{mark} {}{}\n", printable(&start), if start.len() < text.len() { "…" } else { "" })
    };
    let (omitted, last) = input.split_at(input.len().saturating_sub(MOST_LINES));
    let mut lines = if omitted.is_empty() { String::new() } else { line(' ', "…") };
    lines.extend(last.iter().map(|it| line(' ', it)));
    lines.extend([line('-', &behaviour.baseline), line('+', &behaviour.current)]);
    let fence = backticks(&lines, 3);
    let also = wording::also_in(difference, code).map(|it| format!("; {it}")).unwrap_or_default();
    format!(
        "\n{} at {}{also}\n\n{fence}diff\n{lines}{fence}\n",
        code(&difference.label()),
        code(&difference.place())
    )
}
