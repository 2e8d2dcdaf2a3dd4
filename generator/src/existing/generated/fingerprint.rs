//! Short hashes of code, which a change of layout leaves the same.

use std::collections::BTreeSet;

use crate::analysis::{TestItem, extent, tokens};
use crate::util;

const OPENING: &str = "// Fingerprints: ";
const PER_LINE: usize = 5;
/// Without digits and vowels, a search for a value or a word finds no fingerprint.
const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz";
const CODE_LETTERS: usize = 6;
pub const NAME_LETTERS: usize = 4;

/// A test's name has a hash of its own, so that a renamed test's values are still known as sbst's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint {
    pub(super) code: String,
    pub(super) name: String,
}

pub type Fingerprints = BTreeSet<Fingerprint>;

impl Fingerprint {
    /// The fingerprint of any code but a test.
    pub fn of(code: &str) -> Self {
        let mut code = letters(&without_layout(code), CODE_LETTERS + NAME_LETTERS);
        Self { name: code.split_off(CODE_LETTERS), code }
    }

    /// The fingerprint of a name that sbst has given to a test, whoever wrote the test's body.
    pub fn of_name(name: &str) -> Self {
        Self { name: letters(name, NAME_LETTERS), ..Self::of(name) }
    }

    pub fn of_test(text: &str, test: &TestItem) -> Self {
        let name = extent(&test.function.sig.ident);
        let code =
            [&text[test.extent.start..name.start], &text[name.end..test.extent.end]].concat();
        Self { name: letters(&test.name, NAME_LETTERS), ..Self::of(&code) }
    }

    fn parse(word: &str) -> Option<Self> {
        let (code, name) = word.split_at_checked(CODE_LETTERS)?;
        (name.len() == NAME_LETTERS && word.bytes().all(|letter| LETTERS.contains(&letter)))
            .then(|| Self { code: code.into(), name: name.into() })
    }
}

pub fn letters(text: &str, count: usize) -> String {
    let base = LETTERS.len() as u64;
    let rests = std::iter::successors(Some(util::stable_hash(text)), |rest| Some(rest / base));
    rests.take(count).map(|rest| char::from(LETTERS[(rest % base) as usize])).collect()
}

/// The tokens and the comments, without what rustfmt adds or takes away: space, line endings, a
/// comma after the last of a list, and the braces of a closure.
fn without_layout(code: &str) -> String {
    let mut words = Vec::new();
    let mut end = 0;
    for token in tokens(code).unwrap_or_default() {
        words.extend(code[end..token.extent.start].split_whitespace());
        end = token.extent.end;
        let word = &code[token.extent];
        if [")", "]", "}"].contains(&word) {
            words.pop_if(|last| *last == ",");
        }
        words.extend((word != "{" && word != "}").then_some(word));
    }
    words.extend(code[end..].split_whitespace());
    words.join(" ").replace('\r', "")
}

/// The comment lines that list these fingerprints.
pub fn lines(fingerprints: &Fingerprints, ending: &str) -> String {
    let words: Vec<_> = fingerprints.iter().map(|one| one.code.clone() + &one.name).collect();
    words.chunks(PER_LINE).map(|words| format!("{OPENING}{}{ending}", words.join(" "))).collect()
}

/// The fingerprints on a line, unless it has anything else.
pub(super) fn on_line(line: &str) -> Option<Vec<Fingerprint>> {
    line.strip_prefix(OPENING)?.split_whitespace().map(Fingerprint::parse).collect()
}
