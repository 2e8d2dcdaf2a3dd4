//! Turns values and messages into a few words of a name.

use heck::ToSnakeCase;

const MOST_WORDS: usize = 5;
/// A name loses nothing without these.
const FILLERS: [&str; 8] = ["a", "an", "the", "error", "while", "was", "please", "kind"];
/// A name that is cut short must not end in one of these.
const JOINTS: [&str; 16] = [
    "of", "in", "to", "at", "for", "and", "or", "is", "be", "with", "after", "but", "not", "by",
    "from", "than",
];
const MOST_WORDS_OF_A_SUMMARY: usize = 9;
/// These end as a verb does after "it".
const NO_VERBS: [&str; 7] = ["this", "as", "is", "alias", "always", "bytes", "panics"];
/// Documentation may also give these as orders.
const VERBS: &str = "add append apply build calculate check clear compare compute construct consume convert count \
    create decode encode extract find format generate get insert iterate join make merge move parse \
    push read remove replace reset return set split take update write";
/// What follows one of these only adds detail.
const DETAILS: [&str; 15] = [
    "that", "which", "without", "with", "using", "by", "in", "as", "or", "and", "from", "for",
    "at", "into", "to",
];
const CONDITIONS: [&str; 6] = ["if", "when", "unless", "true", "false", "none"];
const SYMBOLS: &str = "! bang \" quote # hash $ dollar % percent & ampersand ' apostrophe ( open_paren ) close_paren \
    * star + plus , comma - dash . dot / slash : colon ; semicolon < less_than = equals > greater_than ? question_mark \
    @ at_sign [ open_bracket \\ backslash ] close_bracket ^ caret _ underscore ` backtick { open_brace | bar } close_brace ~ tilde";

/// The first few ASCII words of a text, in snake case.
pub fn of_text(text: &str) -> Option<String> {
    let snake = text.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case();
    let words: Vec<_> =
        snake.split('_').filter(|word| (1..=20).contains(&word.len())).take(MOST_WORDS).collect();
    (!words.is_empty()).then(|| words.join("_"))
}

/// What a message says, without the numbers and the quotations that vary with the input.
pub fn of_message(message: &str) -> Option<String> {
    let unquoted: String = message
        .replace("can't", "cannot")
        .replace("n't", " not")
        .split(['\'', '"', '`'])
        .step_by(2)
        .collect();
    let clause = unquoted.split([',', ';', '(', '\n']).next().unwrap_or_default();
    let snake = clause.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case();
    let words = snake
        .split('_')
        .filter(|word| word.starts_with(char::is_alphabetic) && !FILLERS.contains(word));
    let mut words: Vec<_> = words.take(MOST_WORDS).collect();
    while words.pop_if(|last| JOINTS.contains(last)).is_some() {}
    of_text(&words.join(" "))
}

/// What the first clause of a function's documentation says that it does, if that starts with a verb:
/// "Returns the oldest entry, if any." gives `returns_the_oldest_entry`. A long clause ends before a detail.
pub fn of_summary(docs: &str) -> Option<String> {
    let clause = docs.split([',', ';', ':', '(']).next()?.split(". ").next()?;
    let plain = clause.replace(['`', '[', ']', '*', '\''], "");
    let mut words = Vec::from_iter(plain.split([' ', '-', '_', '.']).filter(|it| !it.is_empty()));
    if words.len() > MOST_WORDS_OF_A_SUMMARY {
        let mut places = 3..=MOST_WORDS_OF_A_SUMMARY;
        let relative = places.clone().find(|at| DETAILS[..3].contains(&words[*at]));
        words.truncate(relative.or_else(|| places.rfind(|at| DETAILS.contains(&words[*at])))?);
        words.pop_if(|last| last.ends_with("ding") || last.ends_with("ed"));
        while words.pop_if(|last| JOINTS.contains(last) || FILLERS[..3].contains(last)).is_some() {}
    }
    let verb = match *words.first()? {
        "apply" => "applies".into(),
        "push" => "pushes".into(),
        order if VERBS.split_whitespace().any(|it| it == order) => format!("{order}s"),
        other => other.into(),
    };
    let is_a_verb = verb.ends_with('s') && !verb.ends_with("ss") && !NO_VERBS.contains(&&*verb);
    // The test may be of either side of a condition.
    let is_plain =
        |it: &&str| it.chars().all(|it| it.is_ascii_alphanumeric()) && !CONDITIONS.contains(it);
    (is_a_verb && words.len() > 1 && words.iter().all(is_plain))
        .then(|| format!("{verb}_{}", words[1..].join("_")))
}

/// A few words for a text that may have nothing but signs in it.
pub fn of_input(text: &str) -> Option<String> {
    let signs = text.chars().filter(|it| !it.is_ascii_alphanumeric());
    match signs.count() {
        _ if text.is_empty() => Some("empty".into()),
        1.. if text.chars().count() <= 3 => {
            Some(Vec::from_iter(text.chars().map(of_character)).join("_"))
        }
        _ => of_text(text),
    }
}

pub fn of_character(c: char) -> String {
    let symbols: Vec<_> = SYMBOLS.split_whitespace().collect();
    let symbol = symbols.chunks(2).find(|pair| pair[0].starts_with(c)).map(|pair| pair[1]);
    match c {
        ' ' => "space".into(),
        '\n' => "newline".into(),
        '\r' => "carriage_return".into(),
        '\t' => "tab".into(),
        '\0' => "nul".into(),
        'A'..='Z' => format!("capital_{}", c.to_ascii_lowercase()),
        'a'..='z' | '0'..='9' => c.into(),
        _ => symbol.map_or_else(|| format!("u{:x}", u32::from(c)), String::from),
    }
}

/// A short value, as it is spelled in Rust or printed by `Debug`.
pub fn of_value(spelled: &str) -> Option<String> {
    let spoken =
        spelled.replace("String::new()", "empty").replace("\"\"", "empty").replace("[]", " empty");
    let spoken = ["String::from", "vec!", "&mut", ".0"]
        .iter()
        .fold(spoken, |text, noise| text.replace(noise, ""));
    let mut pieces = spoken.split('-');
    let first = pieces.next().unwrap_or_default().to_owned();
    let signed = pieces.fold(first, |all, piece| {
        all + if piece.starts_with(|c: char| c.is_ascii_digit()) { " minus " } else { " " } + piece
    });
    of_text(&signed)
}

#[test]
fn a_message_loses_what_varies() {
    let said = |message| of_message(message).unwrap();
    assert_eq!(
        said("unexpected character 'x' while parsing major version"),
        "unexpected_character_parsing_major_version"
    );
    assert_eq!(said("invalid digit at 17"), "invalid_digit");
    assert_eq!([of_character('\\'), of_character('é')], ["backslash", "ue9"]);
}

#[test]
fn only_a_short_summary_that_starts_with_a_verb_names_a_test() {
    assert_eq!(
        of_summary("returns the oldest entry, if any. ").unwrap(),
        "returns_the_oldest_entry"
    );
    assert_eq!(of_summary("sorts the `posts`. it is stable. ").unwrap(), "sorts_the_posts");
    let long = "return the sum of all lines in the basket of this customer. ";
    assert_eq!(of_summary(long).unwrap(), "returns_the_sum_of_all_lines");
    for docs in ["the oldest entry. ", "returns `true` if it is full. ", ""] {
        assert_eq!(of_summary(docs), None);
    }
}
