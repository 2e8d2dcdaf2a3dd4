//! One dot-separated part of a pre-release version, such as `rc` or `12` in `1.0.0-rc.12`.

use std::cmp::Ordering;

/// A label of ASCII letters and digits. Numbers sort by value, so `9` comes before `10`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label(String);

impl Label {
    /// Creates a label, unless `text` is empty or holds other characters.
    pub fn new(text: &str) -> Option<Self> {
        let valid = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        valid.then(|| Self(text.to_owned()))
    }

    /// Returns the label as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn number(&self) -> Option<u64> {
        self.0.parse().ok()
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_text = self.0.cmp(&other.0);
        match (self.number(), other.number()) {
            (Some(left), Some(right)) => left.cmp(&right).then(by_text),
            (left, right) => left.is_none().cmp(&right.is_none()).then(by_text),
        }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
