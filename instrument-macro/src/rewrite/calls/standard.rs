//! The siblings of the standard library's methods: what a programmer might have called by mistake.
//!
//! A row has the names of methods that are each other's siblings, their number of arguments, and
//! further siblings of them all. Such a sibling is a name, or else code and the words for it. The
//! code may stand for a hidden case of the call, such as a sum that does saturate.

use crate::options::Receiver;

pub type Row = (&'static str, usize, &'static [&'static str]);

/// Rows that are written in the same way.
pub struct Rows {
    pub receiver: Receiver,
    pub need: Need,
    /// Whether the methods give iterators, which differ in their types.
    pub is_lazy: bool,
    pub rows: &'static [Row],
}

/// What must be known of a call, because other types have methods of the same names.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Nothing,
    /// The syntax shows that the receiver is an iterator.
    Iterator,
    /// The first argument is a literal character or text.
    Pattern,
    /// The receiver turns out to be a text when the code runs.
    Text,
}

pub const ALL: [Rows; 9] = [
    eager(Receiver::Shared, Need::Nothing, OF_SHARED),
    eager(Receiver::Shared, Need::Pattern, OF_PATTERNS),
    eager(Receiver::Shared, Need::Text, OF_TEXTS),
    eager(Receiver::Mutable, Need::Nothing, OF_COLLECTIONS),
    eager(Receiver::Owned, Need::Nothing, OF_VALUES),
    eager(Receiver::Owned, Need::Iterator, OF_ITERATORS),
    Rows { receiver: Receiver::Shared, need: Need::Nothing, is_lazy: true, rows: SOURCES },
    Rows { receiver: Receiver::Shared, need: Need::Pattern, is_lazy: true, rows: SPLITS },
    Rows { receiver: Receiver::Owned, need: Need::Iterator, is_lazy: true, rows: ADAPTORS },
];

const fn eager(receiver: Receiver, need: Need, rows: &'static [Row]) -> Rows {
    Rows { receiver, need, is_lazy: false, rows }
}

const OF_SHARED: &[Row] = &[
    ("trim trim_start trim_end", 0, &[]),
    ("trim_ascii trim_ascii_start trim_ascii_end", 0, &[]),
    ("trim_matches", 1, &["trim_start_matches", "trim_end_matches"]),
    ("starts_with ends_with", 1, &[]),
    ("split_once rsplit_once", 1, &[]),
    ("first last", 0, &[]),
    ("split_first split_last", 0, &[]),
    ("front back", 0, &[]),
    ("first_key_value last_key_value", 0, &[]),
    ("is_subset is_superset is_disjoint", 1, &[]),
    ("to_ascii_lowercase to_ascii_uppercase", 0, &[]),
    ("replacen", 3, &["$r.replace($0, $1) => uses `replace`"]),
    ("chars", 0, &[ONLY_ASCII]),
    ("char_indices", 0, &[ONLY_ASCII]),
    ("as_millis", 0, &[WHOLE_SECONDS]),
    ("as_micros", 0, &[WHOLE_SECONDS]),
    ("as_nanos", 0, &[WHOLE_SECONDS]),
    ("as_secs_f32", 0, &[WHOLE_SECONDS]),
    ("as_secs_f64", 0, &[WHOLE_SECONDS]),
    ("eq_ignore_ascii_case", 1, &["$calls::are_the_same(&$r, &$0) => minds the case"]),
];

const OF_PATTERNS: &[Row] = &[
    ("contains", 1, &["starts_with", "ends_with"]),
    ("find rfind", 1, &[]),
    (
        "strip_prefix",
        1,
        &[
            "strip_suffix",
            "$r.strip_prefix($0).map(|it| it.trim_start_matches($0)) => strips each repeat",
        ],
    ),
    (
        "strip_suffix",
        1,
        &[
            "strip_prefix",
            "$r.strip_suffix($0).map(|it| it.trim_end_matches($0)) => strips each repeat",
        ],
    ),
    (
        "trim_start_matches",
        1,
        &["trim_end_matches", "$r.strip_prefix($0).unwrap_or(&$r[..]) => trims only once"],
    ),
    (
        "trim_end_matches",
        1,
        &["trim_start_matches", "$r.strip_suffix($0).unwrap_or(&$r[..]) => trims only once"],
    ),
    ("replace", 2, &["$r.replacen($0, $1, 1) => replaces only the first match"]),
];

const OF_TEXTS: &[Row] = &[
    ("to_lowercase", 0, &["$calls::same($r.to_ascii_lowercase()) => uses `to_ascii_lowercase`"]),
    ("to_uppercase", 0, &["$calls::same($r.to_ascii_uppercase()) => uses `to_ascii_uppercase`"]),
    ("len", 0, &["$calls::same($calls::characters(&$r)) => counts characters, and not bytes"]),
];

const OF_COLLECTIONS: &[Row] = &[
    ("first_mut last_mut", 0, &[]),
    ("front_mut back_mut", 0, &[]),
    ("pop_front pop_back", 0, &[]),
    ("pop_first pop_last", 0, &[]),
    ("push_front push_back", 1, &[]),
    ("swap_remove", 1, &["remove"]),
];

const OF_VALUES: &[Row] = &[
    ("min max", 1, &[]),
    ("clamp", 2, &["$r.max($0) => has no upper limit", "$r.min($1) => has no lower limit", "if $r > $0 { $1 } else { $0 } => always gives a limit"]),
    (
        "saturating_add",
        1,
        &["saturating_sub", "$r.checked_add($0).unwrap_or_default() => does not saturate", "$r.checked_add($0).map_or($r.saturating_add($0), |_| $r.clone()) => adds only if it saturates"],
    ),
    (
        "saturating_sub",
        1,
        &["saturating_add", "$r.max($0).saturating_sub($r.min($0)) => does not saturate"],
    ),
    ("saturating_mul", 1, &["$r.checked_mul($0).unwrap_or_default() => does not saturate"]),
    ("wrapping_add", 1, &["wrapping_sub", "saturating_add"]),
    ("wrapping_sub", 1, &["wrapping_add", "saturating_sub"]),
    ("wrapping_mul", 1, &["wrapping_add", "saturating_mul"]),
    ("checked_add", 1, &["checked_sub", "$r.checked_add($0).or(Some($r.clone())) => never fails"]),
    ("checked_sub", 1, &["checked_add", "$r.checked_sub($0).or(Some($r.clone())) => never fails"]),
    ("checked_mul", 1, &["$r.checked_mul($0).or(Some($r.clone())) => never fails"]),
    ("abs", 0, &["$r.clone() => keeps the sign"]),
    (
        "abs_diff",
        1,
        &["$r.max($0).abs_diff($0) => is 0 if the first is less", "$r.min($0).abs_diff($0) => is 0 if the first is more"],
    ),
    ("round floor ceil trunc", 0, &[]),
    ("rem_euclid", 1, &["$r % $0 => uses `%`"]),
    ("div_euclid", 1, &["$r / $0 => uses `/`"]),
    ("div_ceil", 1, &["$r / $0 => rounds down", "$r / $0 + 1 => always adds one"]),
    ("next_power_of_two", 0, &["$r.clone() => does nothing", "($r + 1).next_power_of_two() => always grows"]),
    ("rotate_left rotate_right", 1, &[]),
    ("leading_zeros trailing_zeros", 0, &[]),
    ("leading_ones trailing_ones", 0, &[]),
    ("count_ones count_zeros", 0, &[]),
    ("to_be_bytes to_le_bytes", 0, &[]),
    ("is_alphabetic", 0, &["is_ascii_alphabetic", "is_alphanumeric"]),
    ("is_alphanumeric", 0, &["is_ascii_alphanumeric", "is_alphabetic"]),
    ("is_numeric", 0, &["is_ascii_digit"]),
    ("is_whitespace", 0, &["is_ascii_whitespace"]),
    ("is_lowercase", 0, &["is_ascii_lowercase"]),
    ("is_uppercase", 0, &["is_ascii_uppercase"]),
    ("is_ascii_alphabetic is_ascii_alphanumeric", 0, &[]),
    ("is_ascii_digit is_ascii_hexdigit", 0, &[]),
    ("unwrap_or", 1, &[ALWAYS_THE_DEFAULT, NEVER_THE_DEFAULT]),
    ("unwrap_or_default", 0, &["$r.map(|_| Default::default()).unwrap_or_default() => always gives the default", NEVER_THE_DEFAULT]),
    (
        "or_insert",
        1,
        &["{ let mut new = Some($0); let old = $r.or_insert_with(|| new.take().unwrap()); if let Some(new) = new { *old = new; } old } => replaces the old value"],
    ),
    ("or", 1, &["$0.or($r) => prefers its argument", "$r => ignores its argument"]),
    ("any all", 1, &[]),
    ("min max", 0, &[]),
    ("min_by max_by", 1, &[]),
    ("min_by_key max_by_key", 1, &[]),
    ("sum", 0, &[ONLY_THE_FIRST, ONLY_THE_LAST]),
    ("product", 0, &[ONLY_THE_FIRST, ONLY_THE_LAST]),
];

const ALWAYS_THE_DEFAULT: &str =
    "$r.map(|_| None).unwrap_or(None).unwrap_or($0) => always gives the default";
const NEVER_THE_DEFAULT: &str = "$r.map(Some).unwrap_or(None).unwrap() => has no default";
const ONLY_ASCII: &str =
    "$r[..$r.bytes().take_while(u8::is_ascii).count()].$same => stops where the text is not ASCII";
const WHOLE_SECONDS: &str = "$calls::whole_seconds($r.as_secs()).$same => sees only whole seconds";
const ONLY_THE_FIRST: &str = "$r.take(1).$same => sees only the first item";
const ONLY_THE_LAST: &str = "$r.last().into_iter().$same => sees only the last item";

const OF_ITERATORS: &[Row] = &[
    ("count", 0, &[ONLY_THE_FIRST]),
    ("fold", 2, &[ONLY_THE_FIRST, ONLY_THE_LAST]),
    ("last", 0, &["next"]),
    ("next", 0, &["$r.nth(1) => skips an item"]),
    ("find", 1, &["$r.filter($0).take(2).last() => finds the second match"]),
    ("find_map", 1, &["$r.filter_map($0).take(2).last() => finds the second match"]),
    (
        "position",
        1,
        &["$r.map($0).enumerate().filter(|it| it.1).take(2).last().map(|it| it.0) => finds the second match"],
    ),
    ("rposition", 1, &["position"]),
    ("rfind", 1, &["find"]),
];

const SOURCES: &[Row] = &[
    ("lines", 0, &["$r.split('\\n') => splits at each line feed"]),
    ("split_whitespace", 0, &["$r.split(' ') => splits at each space"]),
    ("chunks chunks_exact", 1, &[]),
    ("windows", 1, &["chunks_exact"]),
    ("union intersection difference", 1, &[]),
    ("symmetric_difference", 1, &["difference", "union"]),
    ("splitn", 2, &["rsplitn", "$r.split($1) => uses `split`"]),
    ("rsplitn", 2, &["splitn", "$r.rsplit($1) => uses `rsplit`"]),
];

const SPLITS: &[Row] = &[
    (
        "split",
        1,
        &[
            "$r.splitn(2, $0) => splits only once",
            "$r.split($0).filter(|it| !it.is_empty()) => leaves out empty parts",
        ],
    ),
    ("rsplit", 1, &["split", "$r.rsplitn(2, $0) => splits only once"]),
    ("split_terminator", 1, &["split"]),
    ("split_inclusive", 1, &["split"]),
];

/// `$counted` is the receiver, with a count of its items that stops a mutant which would never end.
const ADAPTORS: &[Row] = &[
    ("rev", 0, &["$counted => is left out"]),
    ("take", 1, &["$counted => is left out"]),
    ("skip", 1, &["$counted => is left out"]),
    ("step_by", 1, &["$counted => is left out"]),
    ("chain", 1, &["$counted => is left out"]),
    ("filter", 1, &["take_while"]),
    ("take_while", 1, &["$counted.filter($0) => uses `filter`"]),
    ("skip_while", 1, &["$counted => is left out"]),
    ("filter_map", 1, &["map_while"]),
    ("map_while", 1, &["$counted.filter_map($0) => uses `filter_map`"]),
];
