//! Paths within a crate, and who can see an item.

use std::fmt;

/// A path from the crate root, which is the empty one. Names have no `r#`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemPath(pub Vec<String>);

impl ItemPath {
    /// The root of another crate.
    pub fn of_crate(name: &str) -> Self {
        Self(vec![format!("::{name}")])
    }

    /// Whether the path is in another crate.
    pub fn is_foreign(&self) -> bool {
        self.0.first().is_some_and(|root| root.starts_with("::"))
    }

    pub fn join(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain([name.to_owned()]).collect())
    }

    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn parent(&self) -> Self {
        self.ancestors().last().unwrap_or_default()
    }

    /// The modules around the item, from the root inwards.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        (0..self.0.len()).map(|len| Self(self.0[..len].to_vec()))
    }

    /// The path as source, after `root`.
    pub fn spelled(&self, root: &str) -> String {
        let (root, names) = match self.0.split_first() {
            Some((other, names)) if other.starts_with("::") => (other.as_str(), names),
            _ => (root, &self.0[..]),
        };
        names
            .iter()
            .fold(root.to_owned(), |path, name| format!("{path}::{}", Self::identifier(name)))
    }

    /// A name as source, which is raw if any edition reserves it.
    pub fn identifier(name: &str) -> String {
        let is_word = name.starts_with(|first: char| !first.is_ascii_digit());
        let is_reserved = is_word && (name == "gen" || syn::parse_str::<syn::Ident>(name).is_err());
        if is_reserved { format!("r#{name}") } else { name.to_owned() }
    }
}

impl fmt::Display for ItemPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("::"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Within(ItemPath),
}

impl Visibility {
    /// Whether code in the module `from` can see it. Without a module, that is another crate.
    pub fn includes(&self, from: Option<&ItemPath>) -> bool {
        match self {
            Self::Public => true,
            Self::Within(module) => from.is_some_and(|from| from.0.starts_with(&module.0)),
        }
    }
}
