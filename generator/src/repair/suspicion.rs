//! Ranks the locations by the tests that reach them (Abreu, Zoeteweij and van Gemund, 2007).

use std::collections::{BTreeMap, BTreeSet};

use super::failing::Survey;
use super::oracle::Role;
use crate::edits::{Code, LocationId};
use crate::model::SuspiciousLine;
use crate::util;

const MOST_LINES: usize = 10;
/// How much sooner the edits are tried of a location that panics.
const PANICKING: f64 = 1.5;
/// How much later those are tried of one that some failing test does not reach.
const PARTIAL: f64 = 0.25;

pub struct Suspicion {
    /// Ochiai's coefficient of each location.
    scores: Vec<f64>,
    panicking: BTreeSet<LocationId>,
    /// The locations that a panic has kept a failing test from, each with the one that panics.
    beyond: BTreeMap<LocationId, LocationId>,
    /// Whether every failing test reaches it, so that one edit there could mend them all.
    is_common: Vec<bool>,
}

impl Suspicion {
    pub fn new(code: &Code, Survey { tests, bugs, .. }: &Survey) -> Self {
        let mut counts = vec![(0, 0); code.locations.len()];
        for test in &tests.all {
            for LocationId(at) in test.reached.iter().filter(|it| it.0 < code.locations.len()) {
                counts[*at].0 += usize::from(test.role == Role::Bug);
                counts[*at].1 += usize::from(test.role.passes_now());
            }
        }
        // A test that fails on a result of compile time reaches nothing.
        let reaching = tests.that(|it| it.role == Role::Bug && !it.reached.is_empty()).len();
        let is_common = counts.iter().map(|(failing, _)| *failing == reaching).collect();
        // An invariant says what is right, as a test does.
        let said = Vec::from_iter(bugs.iter().filter_map(|it| it.finding.as_ref()));
        let is_an_invariant =
            |name: &str| said.iter().any(|it| it.contains(&format!("breaks `{name}`")));
        let scores =
            counts.into_iter().zip(&code.locations).map(|((failing, passing), location)| {
                if is_an_invariant(&location.function_name) {
                    0.0
                } else {
                    ochiai(failing, passing, reaching)
                }
            });
        let scores = Vec::from_iter(scores);
        let panicking = BTreeSet::from_iter(bugs.iter().filter_map(|it| it.location));
        let beyond =
            panicking.iter().flat_map(|&panic| code.following(panic).map(move |it| (it, panic)));
        Self {
            beyond: beyond.filter(|(it, _)| scores[it.0] == 0.0).collect(),
            scores,
            panicking,
            is_common,
        }
    }

    /// Above zero if a failing test reaches the location, or may once it no longer panics.
    pub fn of(&self, location: LocationId) -> f64 {
        let location = *self.beyond.get(&location).unwrap_or(&location);
        let is_panicking = self.panicking.contains(&location);
        self.scores[location.0]
            * if is_panicking { PANICKING } else { 1.0 }
            * if self.is_common[location.0] { 1.0 } else { PARTIAL }
    }

    /// The most suspicious lines.
    pub fn lines(&self, code: &Code) -> Vec<SuspiciousLine> {
        let mut ranked = Vec::from_iter(
            (0..self.scores.len()).map(LocationId).filter(|it| self.scores[it.0] > 0.0),
        );
        let key = |it: LocationId| (self.scores[it.0], self.panicking.contains(&it));
        ranked.sort_by(|&a, &b| key(b).partial_cmp(&key(a)).unwrap_or(std::cmp::Ordering::Equal));
        let lines = ranked.into_iter().map(|id| {
            let (line, text) = code.line_of(id);
            SuspiciousLine {
                file: util::shown_path(code.path_of(id)),
                line,
                score: self.scores[id.0],
                code: text.trim().into(),
            }
        });
        let mut seen = BTreeSet::new();
        lines.filter(|it| seen.insert((it.file.clone(), it.line))).take(MOST_LINES).collect()
    }
}

/// From the failing and the passing tests that reach a location, and the count of all that fail.
fn ochiai(failing: usize, passing: usize, all_failing: usize) -> f64 {
    failing as f64 / ((all_failing * (failing + passing)).max(1) as f64).sqrt()
}

#[test]
fn a_location_is_most_suspicious_if_just_the_failing_tests_reach_it() {
    assert_eq!(
        [ochiai(4, 0, 4), ochiai(1, 0, 4), ochiai(4, 12, 4), ochiai(0, 0, 4)],
        [1.0, 0.5, 0.5, 0.0]
    );
}
