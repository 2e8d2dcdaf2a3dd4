//! Names of message headers, for use as keys of a map.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

/// A header name, held in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderName(Box<str>);

impl HeaderName {
    /// Creates a name from ASCII letters, digits and hyphens.
    pub fn new(name: &str) -> Option<Self> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        let valid = !name.is_empty() && name.bytes().all(allowed);
        valid.then(|| Self(name.to_ascii_lowercase().into()))
    }

    /// Tells whether this is a private extension, such as `x-request-id`.
    pub fn is_extension(&self) -> bool {
        self.0.starts_with("x-")
    }
}

impl Borrow<str> for HeaderName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Hash for HeaderName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
