//! The words for an exploration, which the terminal and the web page share.

use crate::model::{
    ArgumentSource, Branch, Exploration, ExploredArgument, Invariant, MOST_REASONS,
};
use crate::util::{self, counted};

impl Exploration {
    /// The first line of the exploration's report.
    pub(super) fn verdict(&self) -> String {
        let within = if self.is_bounded { " within the stated bounds" } else { "" };
        let (first, rest) = self.incomplete.split_at(MOST_REASONS.min(self.incomplete.len()));
        match (self.complete, self.states) {
            (true, Some(states)) => {
                format!("complete, with {}{within}", counted(states as usize, "state"))
            }
            (true, None) => format!("complete{within}"),
            (false, _) if rest.is_empty() => format!("incomplete: {}", first.join("; ")),
            (false, _) => format!("incomplete: {}; and {} more", first.join("; "), rest.len()),
        }
    }

    /// A name and a text for each of its figures.
    pub(super) fn figures(&self) -> Vec<(&'static str, String)> {
        let states = |count: u64| counted(count as usize, "state");
        let sweeps = format!("{} in {}", self.visits, counted(self.sweeps as usize, "sweep"));
        let mut rows = vec![
            (
                "measure",
                if self.measure == "0" {
                    "none, so no state is forgotten".into()
                } else {
                    self.measure.clone()
                },
            ),
            ("visits", sweeps),
            ("peak stored", states(self.peak_stored)),
        ];
        rows.extend(
            (!self.not_called.is_empty()).then(|| ("not called", self.not_called.join(", "))),
        );
        let reached = self.states_reached.filter(|_| !self.complete);
        rows.extend(
            reached.map(|count| ("reached", format!("{} with these calls", states(count)))),
        );
        rows.extend(self.dead_ends.map(|count| ("dead ends", count.to_string())));
        rows.extend(self.invariants.iter().map(|Invariant { name, violations, is_broken }| {
            let fate = match (violations, is_broken) {
                (Some(count @ 1..), _) => format!("is broken in {}", states(*count)),
                (_, true) => "is broken".into(),
                (_, false) if self.complete => "holds in every state".into(),
                (_, false) => "is not proved, though no state that was visited breaks it".into(),
            };
            ("invariant", format!("`{name}` {fate}"))
        }));
        if self.unreachable.len() < self.unreached.len() {
            let line =
                |one: &Branch| format!("{}: `{}` {}", one.place(), one.condition, one.outcome);
            rows.extend(self.unreachable.iter().map(|one| ("unreachable", line(one))));
        }
        rows
    }

    /// The title for the branches that no call took, and those.
    pub(super) fn missed(&self) -> (&'static str, &[Branch]) {
        let title = match self.complete {
            true if self.unreachable.len() == self.unreached.len() => {
                "Unreachable with these calls and arguments"
            }
            true => "Not reached by these calls",
            false => "Not reached in the states that were visited",
        };
        (title, &self.unreached)
    }
}

/// Of a set with a longer text, only the JSON report has every value.
const LONGEST_SET: usize = 120;

impl ExploredArgument {
    /// The argument's name, its set of values, and where the set comes from.
    pub(super) fn describe(&self) -> String {
        let set = self.whole.map_or_else(|| listed(&self.values), |ty| format!("all of {ty}"));
        let origin = match self.source {
            ArgumentSource::Type | ArgumentSource::Bound => String::new(),
            ArgumentSource::Comparisons => ", which stand for every value".into(),
            ArgumentSource::Constants if self.searched.is_empty() => ", a sample".into(),
            ArgumentSource::Constants => {
                format!(", a sample, and {} from a search", listed(&self.searched))
            }
        };
        format!("{} in {set}{origin}", self.name)
    }
}

/// Some values, with each run of integers as a range.
fn listed(values: &[String]) -> String {
    let runs = values.chunk_by(|a, b| util::are_successive(a, b)).map(|run| match run {
        [first, _, .., last] => format!("{first}..={last}"),
        few => few.join(", "),
    });
    match (runs.collect::<Vec<_>>().join(", "), values) {
        (all, [first, .., last]) if all.len() > LONGEST_SET => {
            format!("{} values: {first}, …, {last}", values.len())
        }
        (all, _) => format!("{{{all}}}"),
    }
}
