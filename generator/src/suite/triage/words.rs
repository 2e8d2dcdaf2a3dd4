//! What the words of documentation, of names and of messages say about a failure.

/// The starts of the words with which documentation limits what a caller may pass.
const DEMANDS: [&str; 9] = [
    "must ",
    "should be",
    "should not",
    "assum",
    "requir",
    "undefined",
    "unspecified",
    "responsib",
    "expects",
];
/// The headings under which documentation admits that a trait is not quite kept to.
pub const ADMISSIONS: [&str; 3] = ["# limitation", "# caveat", "# known "];
/// The names that std gives to arithmetic which panics if it cannot hold its result.
pub const OPERATORS: [&str; 17] = [
    "add", "sub", "mul", "div", "rem", "neg", "abs", "pow", "shl", "shr", "sum", "product", "mod",
    "gcd", "lcm", "inv", "count",
];
/// The words in the name of a function that is there to wait.
pub const WAITS: [&str; 12] = [
    "wait", "recv", "lock", "park", "sleep", "join", "blocking", "block", "run", "timeout",
    "deadline", "select",
];
/// The words in the name of a function that ends what another began.
pub const ENDINGS: [&str; 8] =
    ["end", "exit", "leave", "close", "release", "unlock", "dedent", "unindent"];
/// The words in the name of a function that promises to cope with any numbers.
pub const CHECKED: [&str; 5] = ["checked", "try", "saturating", "wrapping", "overflowing"];
/// The words of the messages for a position that is not in a slice or a text.
pub const BEYOND_BOUNDS: [&str; 5] =
    ["index out of bounds", "range start", "range end", "byte index", "attempt to subtract"];

const DENIALS: [&str; 5] = ["never panic", "not panic", "n't panic", "without panic", "of panic"];
/// Two floats are one but for rounding if they differ by less than this share.
const ROUNDING: f64 = 1e-12;
/// Two digits are this near to their number.
const ABBREVIATION: f64 = 0.05;

pub fn has_a_precondition(docs: &str) -> bool {
    let plain = docs.replace(['*', '_'], "");
    DEMANDS.iter().any(|demand| plain.contains(demand))
}

pub fn admits_a_panic(docs: &str) -> bool {
    DENIALS.iter().fold(docs.to_owned(), |docs, denial| docs.replace(denial, "")).contains("panic")
}

pub fn speaks_of_waiting(docs: &str) -> bool {
    ["blocks ", "will block", "waits ", "will wait", "wait for"].iter().any(|it| docs.contains(it))
}

/// Whether the sides of a failed `assert_eq!` are variants that one of the `patterns` joins with `|`.
pub fn are_alternatives(message: &str, patterns: &[&str]) -> bool {
    let has = |pattern: &str, label| {
        let mut names = pattern.split(|it: char| !it.is_alphanumeric() && it != '_');
        side(message, label).is_some_and(|variant| names.any(|name| name == variant))
    };
    let mut heads = patterns.iter().filter_map(|line| line.split("=>").next());
    heads.any(|head| head.contains(" | ") && has(head, "left:") && has(head, "right:"))
}

fn side<'a>(message: &'a str, label: &str) -> Option<&'a str> {
    message.lines().find_map(|line| line.trim().strip_prefix(label)).map(str::trim)
}

/// Whether the sides of a failed `assert_eq!` differ, but only in the last digits of floats.
pub fn differs_by_rounding(message: &str) -> bool {
    differs_only(message, |(word, a), b| {
        word.contains(['.', 'e']) && (a - b).abs() <= a.abs() * ROUNDING
    })
}

/// Whether they differ as a number does from the two or three digits that a text shows of it. To
/// be out by one is the usual mistake, and does not count.
pub fn differs_by_abbreviation(message: &str) -> bool {
    differs_only(message, |(_, a), b| (2.0..=a.abs() * ABBREVIATION).contains(&(a - b).abs()))
}

/// Whether the sides differ, and only in numbers. `is_near` gets the left one with its text.
fn differs_only(message: &str, is_near: impl Fn((&str, f64), f64) -> bool) -> bool {
    let words = |label| {
        let text = side(message, label)?;
        Some(Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && !".+-".contains(it))))
    };
    let is_alike = |(&a, &b): (&&str, &&str)| {
        a == b || a.parse().ok().zip(b.parse().ok()).is_some_and(|(x, y)| is_near((a, x), y))
    };
    words("left:").zip(words("right:")).is_some_and(|(left, right)| {
        left != right && left.len() == right.len() && left.iter().zip(&right).all(is_alike)
    })
}

#[test]
fn only_the_last_digits_of_a_number_are_rounding() {
    let sides = |left, right| format!("law\n  left: {left}\n right: {right}");
    assert!(differs_by_rounding(&sides("Mass(1.0999999999999999e+24)", "Mass(1.1e+24)")));
    assert!(!differs_by_rounding(&sides("Mass(1.1)", "Mass(1.2)")));
    assert!(!differs_by_rounding(&sides("Id(9024791440315252)", "Id(9024791440315253)")));
    assert!(!differs_by_rounding(&sides("Path(/)", "Path(/)")));
    assert!(differs_by_abbreviation(&sides("Views(1300)", "Views(1260)")));
    assert!(!differs_by_abbreviation(&sides("Cents(1004)", "Cents(1005)")));
    assert!(!differs_by_abbreviation(&sides("Millis(420)", "Millis(42)")));
}
