//! Writes many calls of one method as a loop over the arguments that differ.

use super::{literal, width};

/// A loop takes three lines, so fewer calls stay as they are.
const SHORTEST_RUN: usize = 4;

/// Among calls that differ, this many that are alike get a loop of their own.
const SHORTEST_REPEAT: usize = 8;

/// Splits the calls of one method into those that share a loop.
pub fn runs<T: PartialEq>(calls: &[T]) -> Vec<&[T]> {
    let (mut runs, mut start, mut end) = (Vec::new(), 0, 0);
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

    /// The head of a loop that gives each of the `variables` the values at its position.
    pub fn head(&self, variables: &[(usize, String)]) -> String {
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
        match &items[..] {
            [first, .., last]
                if items.windows(2).all(|pair| literal::are_successive(&pair[0], &pair[1])) =>
            {
                format!("for {pattern} in {first}..={last}")
            }
            _ => format!("for {pattern} in [{}]", items.join(", ")),
        }
    }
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
    assert_eq!(runs(b"abccccccccd"), [&b"ab"[..], b"cccccccc", b"d"]);
    assert_eq!([rows(&["1", "2"]).varying(), rows(&["&[1]"; 4]).varying()], [None, None]);
}
