//! A change of a file as a unified diff, in the form that `git diff` gives and `git apply` takes.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

const CONTEXT: usize = 3;

/// The `path` has slashes, and starts at the root of the repository.
pub fn unified_diff(path: &str, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let [a, b] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    // A tab ends a name that has a space in it.
    let end = if path.contains(' ') { "\t" } else { "" };
    let mut diff = format!("diff --git {a} {b}\n--- {a}{end}\n+++ {b}{end}\n");
    for hunk in
        similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT)
    {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let lines = |first: Range<usize>, last: Range<usize>| {
            format!("{},{}", first.start + 1, last.end - first.start)
        };
        let _ = writeln!(
            diff,
            "@@ -{} +{} @@",
            lines(first.old_range(), last.old_range()),
            lines(first.new_range(), last.new_range())
        );
        for change in hunk {
            let is_kept = change.tag() == DiffTag::Equal;
            let before =
                old[change.old_range()].iter().map(|line| (if is_kept { ' ' } else { '-' }, line));
            let after = new[change.new_range()].iter().filter(|_| !is_kept).map(|line| ('+', line));
            for (sign, line) in before.chain(after) {
                let rest =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                let _ = write!(diff, "{sign}{line}{rest}");
            }
        }
    }
    diff
}

/// A name as git reads it: between quotes, if it has to have escapes.
fn quoted(name: &str) -> String {
    let is_special = |it: char| it.is_ascii_control() || it == '"' || it == '\\';
    let spelled = |it: char| if is_special(it) { format!("\\{:03o}", it as u8) } else { it.into() };
    match name.contains(is_special) {
        true => format!("\"{}\"", name.chars().map(spelled).collect::<String>()),
        false => name.into(),
    }
}
