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

pub fn has_a_precondition(docs: &str) -> bool {
    let plain = docs.replace(['*', '_'], "");
    DEMANDS.iter().any(|demand| plain.contains(demand))
}

pub fn admits_a_panic(docs: &str) -> bool {
    DENIALS.iter().fold(docs.to_owned(), |docs, denial| docs.replace(denial, "")).contains("panic")
}

/// Whether the sides of a failed `assert_eq!` differ, but only in the last digits of floats.
pub fn differs_by_rounding(message: &str) -> bool {
    let side = |label| {
        let text = message.lines().find_map(|line| line.trim().strip_prefix(label))?;
        Some(Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && !".+-".contains(it))))
    };
    let float = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains(['.', 'e']));
    let is_near = |(a, b): (&&str, &&str)| {
        a == b || float(a).zip(float(b)).is_some_and(|(a, b)| (a - b).abs() <= a.abs() * ROUNDING)
    };
    side("left:").zip(side("right:")).is_some_and(|(left, right)| {
        left != right && left.len() == right.len() && left.iter().zip(&right).all(is_near)
    })
}

#[test]
fn only_the_last_digits_of_a_float_are_rounding() {
    let differs =
        |left, right| differs_by_rounding(&format!("law\n  left: {left}\n right: {right}"));
    assert!(differs("Some(Mass(1.0999999999999999e+24))", "Some(Mass(1.1e+24))"));
    assert!(!differs("Mass(1.1)", "Mass(1.2)"));
    assert!(!differs("Id(9024791440315252)", "Id(9024791440315253)"));
    assert!(!differs("Path(/)", "Path(/)"));
}
