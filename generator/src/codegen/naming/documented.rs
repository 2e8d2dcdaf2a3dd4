//! Takes the words of a name from a function's documentation, which is in lower case.

use super::words::{FILLERS, JOINTS};

const MOST_WORDS: usize = 9;
/// These end as a verb does after "it".
const NO_VERBS: [&str; 7] = ["this", "as", "is", "alias", "always", "bytes", "panics"];
/// Documentation may also give these as orders.
const VERBS: &str = "add advance append apply build calculate check clear compare compute construct consume \
    convert copy count create decode delete encode escape extend extract fill find format generate get insert \
    iterate join look make map merge move normalize parse peek pop push read reduce remove render replace \
    reserve reset resize retain return reverse rotate set shrink sort split strip swap take truncate update \
    wrap write";
/// What follows one of these only adds detail. The first three start a clause of their own.
const DETAILS: [&str; 18] = [
    "that", "which", "without", "with", "using", "by", "in", "as", "or", "and", "from", "for",
    "at", "into", "to", "on", "so", "than",
];
const CONDITIONS: [&str; 6] = ["if", "when", "unless", "true", "false", "none"];

/// The words up to the end of the first clause, if they are all plain.
fn clause(text: &str) -> Option<Vec<String>> {
    // Such a comma only stands between two adjectives.
    let text = text.replace("new, ", "new ");
    let clause = text.split([',', ';', ':']).next()?.split(". ").next()?.split(" (").next()?;
    let plain = clause.replace(['`', '[', ']', '*', '\''], "");
    let words = plain.split([' ', '-', '_', '.']).filter(|it| !it.is_empty());
    // `Slab<T>` is a slab.
    Some(words.map(|it| it.split('<').next().unwrap_or(it).to_owned()).collect())
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric())
}

/// The form that a verb has after "it".
fn third_person(word: &str) -> String {
    match word {
        _ if !VERBS.split_whitespace().any(|it| it == word) => word.into(),
        "apply" => "applies".into(),
        "copy" => "copies".into(),
        "push" => "pushes".into(),
        _ => format!("{word}s"),
    }
}

/// What the first clause says that the function does, if that starts with a verb: "Returns the oldest
/// entry, if any." gives `returns_the_oldest_entry`. A long clause ends before a detail.
pub fn summary(docs: &str) -> Option<String> {
    let mut words = clause(docs)?;
    let has_room = words.len() <= MOST_WORDS && words.iter().all(|it| is_plain(it));
    if !has_room {
        let end = words.iter().take(MOST_WORDS).take_while(|it| is_plain(it)).count();
        let starts = |at: &usize, of: &[&str]| words.get(*at).is_some_and(|it| of.contains(&&**it));
        let relative = (3..=end).find(|at| starts(at, &DETAILS[..3]));
        words.truncate(relative.or_else(|| (3..=end).rfind(|at| starts(at, &DETAILS)))?);
        // A participle has lost what followed it, and "as much" its "as possible".
        let is_a_participle =
            |it: &str| it.ends_with("ed") || (it.ends_with("ing") && it != "string");
        words.pop_if(|last| is_a_participle(last));
        if words.pop_if(|last| last == "much").is_some() {
            words.pop();
        }
        let is_loose =
            |last: &mut String| JOINTS.contains(&&**last) || FILLERS[..3].contains(&&**last);
        while words.pop_if(is_loose).is_some() {}
    }
    let verbs = if words.get(1).is_some_and(|it| it == "and") { 2 } else { 1 };
    words.iter_mut().step_by(2).take(verbs).for_each(|it| *it = third_person(it));
    let verb = words.first()?;
    let is_a_verb = verb.ends_with('s') && !verb.ends_with("ss") && !NO_VERBS.contains(&&**verb);
    // The test may be of either side of a condition.
    let has_a_condition = words.iter().any(|it| CONDITIONS.contains(&&**it));
    (is_a_verb && words.len() > 1 && !has_a_condition).then(|| words.join("_"))
}

/// The one short condition under which the function is said to give a `value` such as `true` or `none`.
pub fn condition_of(value: &str, docs: &str) -> Option<String> {
    let plain = docs.replace(['`', '[', ']'], "");
    let [_, after] = Vec::from_iter(plain.split(&format!(" {value} if "))).try_into().ok()?;
    let words = clause(after)?;
    let end = words.iter().position(|it| it == "otherwise").unwrap_or(words.len());
    let is_simple = |it: &String| is_plain(it) && !["and", "or", "if"].contains(&&**it);
    ((2..MOST_WORDS).contains(&end) && words[..end].iter().all(is_simple))
        .then(|| words[..end].join("_"))
}

#[test]
fn only_a_short_summary_that_starts_with_a_verb_names_a_test() {
    for (docs, said) in [
        ("returns the oldest entry, if any. ", "returns_the_oldest_entry"),
        ("sorts the `posts`. it is stable. ", "sorts_the_posts"),
        (
            "return the sum of all lines in the basket of this customer. ",
            "returns_the_sum_of_all_lines",
        ),
        ("construct a new, empty `shelf<t>`. ", "constructs_a_new_empty_shelf"),
        ("remove and return the top. ", "removes_and_returns_the_top"),
        ("finds the least item in o(n) time. ", "finds_the_least_item"),
        (
            "returns a handle to a place allowing for more changes later. ",
            "returns_a_handle_to_a_place",
        ),
    ] {
        assert_eq!(summary(docs).as_deref(), Some(said));
    }
    for docs in ["the oldest entry. ", "returns `true` if it is full. ", ""] {
        assert_eq!(summary(docs), None);
    }
}

#[test]
fn a_condition_names_a_test_only_if_it_is_the_only_one() {
    let of_none = |docs| condition_of("none", docs);
    assert_eq!(of_none("pops, or gives [`none`] if it is empty. ").unwrap(), "it_is_empty");
    assert_eq!(of_none("gives `none` if it is empty or closed. "), None);
    assert_eq!(of_none("gives none if it is empty. gives none if it is closed. "), None);
}
