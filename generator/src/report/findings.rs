//! The findings, as a terminal shows them.

use std::io::{self, Write};

use super::style::{BAD, FAINT, PARTIAL, section, shortened};
use crate::model::{Confidence, FailureKind, Finding, RunOutcome};
use crate::util::{counted, printable};

const MOST_CALLS: usize = 24;

/// Those of high confidence, and a count of the others unless `all` are wanted.
pub fn show_findings(out: &mut dyn Write, outcome: &RunOutcome, all: bool) -> io::Result<()> {
    let mut shown = Vec::from_iter(&outcome.findings);
    shown.retain(|it| all || it.confidence == Confidence::High);
    shown.sort_by_key(|it| (it.deliberate, it.confidence));
    let shown = shown.into_iter();
    section(out, "Findings", shown.map(|it| describe(it, outcome.exploration.is_some())))?;
    let dismissed = outcome.dismissed.iter().filter(|_| all);
    section(out, "Dismissed", dismissed.map(|it| printable(&format!("{}: {}", it.id, it.reason))))?;
    let doubted = outcome.likely_bugs(Confidence::Low).count();
    let deliberate = outcome.findings.iter().filter(|it| it.deliberate).count();
    let rest = [
        (doubted, format!("{} of low confidence", counted(doubted, "finding"))),
        (deliberate, counted(deliberate, "deliberate panic")),
        (outcome.dismissed.len(), counted(outcome.dismissed.len(), "dismissed finding")),
    ];
    let rest: Vec<_> = rest.into_iter().filter(|it| !all && it.0 > 0).map(|it| it.1).collect();
    if rest.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{FAINT}--all-findings also shows {}{FAINT:#}", rest.join(", "))
}

/// Says how to get a patch, if a likely bug has a test.
pub fn suggest_repair(out: &mut dyn Write, outcome: &RunOutcome) -> io::Result<()> {
    if outcome.exploration.is_some()
        || outcome.likely_bugs(Confidence::High).all(|it| it.test.is_none())
    {
        return Ok(());
    }
    writeln!(
        out,
        "\n{FAINT}To search for a patch, give the name of a finding's test to `sbst repair`{FAINT:#}"
    )
}

fn describe(finding: &Finding, is_explored: bool) -> String {
    let mut lines = vec![heading(finding)];
    if is_explored || finding.kind == FailureKind::Law {
        lines.extend(finding.calls.iter().take(MOST_CALLS).map(|call| shortened(call)));
        lines.extend(match &finding.test {
            Some(test) => (finding.calls.len() > MOST_CALLS)
                .then(|| format!("… and on, as in {}", printable(test))),
            None => Some("no test shows it; see the notes".into()),
        });
    } else {
        lines.push(shortened(&finding.input));
    }
    // The further lines of a message, such as the two sides of an assertion.
    let message = finding.message.iter().flat_map(|message| message.lines().skip(1).take(2));
    lines.extend(message.map(|line| shortened(line.trim())));
    let also = finding
        .also
        .iter()
        .filter(|it| it.target != finding.target)
        .map(|it| ("also", it.input.clone()));
    let labelled = [("why", finding.reason.clone())].into_iter().chain(also);
    let labelled = labelled.chain(finding.id.clone().map(|id| ("id", id)));
    if !finding.deliberate {
        lines.extend(
            labelled.map(|(label, it)| format!("{FAINT}{label}:{FAINT:#} {}", shortened(&it))),
        );
        let command = finding.command.as_deref().map(printable);
        lines.extend(command.map(|command| format!("{FAINT}run:{FAINT:#} {command}")));
    }
    lines.join("\n    ")
}

/// What went wrong, for which call, and the command that shows it.
pub fn briefly(finding: &Finding) -> String {
    let command = finding.command.as_deref().map(printable);
    let command = command.map(|command| format!("\n    {FAINT}run:{FAINT:#} {command}"));
    let input = shortened(&finding.input);
    format!("{}\n    {input}{}", heading(finding), command.unwrap_or_default())
}

fn heading(finding: &Finding) -> String {
    let (style, verdict) = match finding.confidence {
        _ if finding.deliberate => (FAINT, "deliberate"),
        Confidence::High => (BAD, "likely bug"),
        Confidence::Low => (PARTIAL, "possible bug"),
    };
    let place = finding.place.as_ref().map(|place| format!(" at {}", printable(place)));
    let message = finding.message.as_ref().and_then(|message| message.lines().next());
    let message = message.map(|line| format!(": {}", shortened(line)));
    let kind = match finding.kind {
        FailureKind::DeadEnd => "dead end",
        FailureKind::Law => "broken law",
        kind => kind.into(),
    };
    let details = [place, message].into_iter().flatten().collect::<String>();
    format!("{style}{verdict}{style:#}: {kind}{details}")
}
