//! Writes many calls of one method as a loop over the arguments that differ.

use std::collections::HashSet;

use super::width;
use crate::codegen::literal;
use crate::util;

/// A loop takes three lines, so fewer calls stay as they are.
pub const SHORTEST_RUN: usize = 4;

/// Among calls that differ, this many that are alike get a loop of their own.
const SHORTEST_REPEAT: usize = 8;

/// Splits the calls of one method into those that share a loop.
pub fn runs<T: PartialEq>(calls: &[T]) -> Vec<&[T]> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for alike in calls.chunk_by(T::eq) {
        end += alike.len();
        if alike.len() >= SHORTEST_REPEAT {
            runs.extend([&calls[start..end - alike.len()], alike]);
            start = end;
        }
    }
    runs.into_iter().chain([&calls[start..]]).filter(|run| !run.is_empty()).collect()
}

/// The arguments of some calls of one method, a row for each call.
pub struct Rows(pub Vec<Vec<String>>);

impl Rows {
    /// The positions at which the calls differ, if a loop can take their place.
    pub fn varying(&self) -> Option<Vec<usize>> {
        let first = self.0.first().filter(|_| self.0.len() >= SHORTEST_RUN)?;
        let differs = |at: &usize| self.0.iter().any(|row| row[*at] != first[*at]);
        // The items of an array must have one type, and outlive the statement that makes them.
        let is_plain = |text: &String| !width::borrows(text) && !text.starts_with('|');
        self.0.iter().flatten().all(is_plain).then(|| (0..first.len()).filter(differs).collect())
    }

    /// The heads of loops, one inside the other, that give each of the `variables` the values at its
    /// position. There are several if the rows are every combination of those values, in order.
    pub fn heads(&self, variables: &[(usize, String)]) -> Vec<String> {
        let distinct = |at: usize| {
            let mut seen = HashSet::new();
            Self(self.0.iter().filter(|row| seen.insert(&row[at])).cloned().collect())
        };
        let columns: Vec<_> = variables.iter().map(|(at, _)| distinct(*at)).collect();
        let is_in_place = |(mut number, row): (usize, &Vec<String>)| {
            columns.iter().zip(variables).rev().all(|(Self(column), (at, _))| {
                let digit = number % column.len();
                number /= column.len();
                column[digit][*at] == row[*at]
            })
        };
        let size = columns.iter().try_fold(1usize, |size, column| size.checked_mul(column.0.len()));
        if size != Some(self.0.len()) || !self.0.iter().enumerate().all(is_in_place) {
            return vec![self.head(variables)];
        }
        columns
            .iter()
            .zip(variables.chunks(1))
            .map(|(column, variable)| column.head(variable))
            .collect()
    }

    fn head(&self, variables: &[(usize, String)]) -> String {
        let joined = |parts: Vec<String>| match &parts[..] {
            [only] => only.clone(),
            _ => literal::tuple(&parts),
        };
        if variables.is_empty() {
            return format!("for _ in 0..{}", self.0.len());
        }
        let item =
            |row: &Vec<String>| joined(variables.iter().map(|(at, _)| row[*at].clone()).collect());
        let pattern = joined(variables.iter().map(|(_, name)| name.clone()).collect());
        let items: Vec<_> = self.0.iter().map(item).collect();
        match items.chunk_by(|a, b| are_successive(a, b)).collect::<Vec<_>>()[..] {
            [[first, .., last]] => format!("for {pattern} in {first}..={last}"),
            [[first, _, .., last], [next, _, .., end]] if first == "0" && end == "-1" => {
                format!("for {pattern} in ({first}..={last}).chain({next}..={end})")
            }
            _ => format!("for {pattern} in [{}]", items.join(", ")),
        }
    }
}

/// Whether two texts are integers, of which the second is one more. Either may name a limit.
fn are_successive(first: &str, second: &str) -> bool {
    let number = |text: &str| match text {
        "i8::MIN" => i8::MIN.to_string(),
        "i16::MIN" => i16::MIN.to_string(),
        "i16::MAX" => i16::MAX.to_string(),
        "u16::MAX" => u16::MAX.to_string(),
        other => other.into(),
    };
    util::are_successive(&number(first), &number(second))
}

#[test]
fn only_what_differs_is_looped_over() {
    let rows = |firsts: &[&str]| {
        Rows(firsts.iter().map(|&first| vec![first.into(), "true".into()]).collect())
    };
    assert_eq!(rows(&["1", "2", "1", "3"]).varying(), Some(vec![0]));
    assert_eq!(rows(&["1", "2", "1", "3"]).head(&[(0, "n".into())]), "for n in [1, 2, 1, 3]");
    assert_eq!(rows(&["7"; 5]).head(&[]), "for _ in 0..5");
    assert_eq!(rows(&["-1", "0", "1", "2"]).head(&[(0, "n".into())]), "for n in -1..=2");
    let grid = |pairs: [&str; 4]| {
        let rows = Rows(pairs.map(|pair| pair.chars().map(String::from).collect()).into());
        rows.heads(&[(0, "x".into()), (1, "y".into())])
    };
    assert_eq!(grid(["15", "17", "35", "37"]), ["for x in [1, 3]", "for y in [5, 7]"]);
    assert_eq!(grid(["15", "35", "17", "37"]), ["for (x, y) in [(1, 5), (3, 5), (1, 7), (3, 7)]"]);
    assert_eq!(runs(b"abccccccccd"), [&b"ab"[..], b"cccccccc", b"d"]);
    assert_eq!([rows(&["1", "2"]).varying(), rows(&["&[1]"; 4]).varying()], [None, None]);
}
