//! Turns values and messages into a few words of a name.

use heck::ToSnakeCase;

const MOST_WORDS: usize = 5;
/// A name loses nothing without these.
pub(super) const FILLERS: [&str; 8] = ["a", "an", "the", "error", "while", "was", "please", "kind"];
/// A name that is cut short must not end in one of these.
pub(super) const JOINTS: [&str; 16] = [
    "of", "in", "to", "at", "for", "and", "or", "is", "be", "with", "after", "but", "not", "by",
    "from", "than",
];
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

/// Whether the words of an error name what is refused, as `leading_zero` does and `expected_dot` does not.
pub fn is_a_thing(said: &str) -> bool {
    const OF_A_SENTENCE: [&str; 13] = [
        "cannot", "could", "did", "does", "expected", "failed", "io", "is", "must", "no", "not",
        "should", "unable",
    ];
    !is_an_action(said) && !said.split('_').any(|word| OF_A_SENTENCE.contains(&word))
}

/// Whether they name what was being done, as `parsing_minor_number` does.
pub fn is_an_action(said: &str) -> bool {
    ["parsing_", "reading_", "writing_", "decoding_"].iter().any(|start| said.starts_with(start))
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
    let spoken = without_suffixes(&spoken);
    let mut pieces = spoken.split('-');
    let first = pieces.next().unwrap_or_default().to_owned();
    let signed = pieces.fold(first, |all, piece| {
        all + if piece.starts_with(|c: char| c.is_ascii_digit()) { " minus " } else { " " } + piece
    });
    of_text(&signed)
}

/// `3` for `3usize`.
fn without_suffixes(spelled: &str) -> String {
    let words = spelled.split(' ').map(|word| match syn::parse_str::<syn::LitInt>(word) {
        Ok(number) => number.base10_digits().to_owned(),
        Err(_) => word.to_owned(),
    });
    Vec::from_iter(words).join(" ")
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
