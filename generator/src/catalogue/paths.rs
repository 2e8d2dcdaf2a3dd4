//! Paths within a crate, visibility, and the public path of each item.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use serde_json::Value;

use super::rustdoc::{Document, has_attribute, tagged, text};

/// A path from the crate root, which is the empty one. Names have no `r#`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemPath(pub Vec<String>);

impl ItemPath {
    /// The root of another crate.
    pub(super) fn of_crate(name: &str) -> Self {
        Self(vec![format!("::{name}")])
    }

    /// Whether it is in another crate.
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

    /// The modules around it, from the root inwards.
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
    pub(super) fn of(item: &Value) -> Self {
        match tagged(&item["visibility"]) {
            ("crate", _) => Self::Within(ItemPath::default()),
            ("restricted", to) => {
                let names = text(&to["path"]).split("::").filter(|name| !name.is_empty());
                Self::Within(ItemPath(
                    names.map(|name| name.trim_start_matches("r#").into()).collect(),
                ))
            }
            // "default" is that of a variant's fields and a trait's methods.
            _ => Self::Public,
        }
    }

    /// Whether code in the module `from` can see it. Without a module, that is another crate.
    pub fn includes(&self, from: Option<&ItemPath>) -> bool {
        match self {
            Self::Public => true,
            Self::Within(module) => from.is_some_and(|from| from.0.starts_with(&module.0)),
        }
    }
}

/// For each id, the shortest public path. One that rustdoc would hide is only a last resort.
pub fn public_paths(document: &Document) -> HashMap<String, ItemPath> {
    let mut found = HashMap::new();
    for allow_hidden in [false, true] {
        let mut queue = VecDeque::from([(document.root(), ItemPath::default())]);
        let mut seen = HashSet::new();
        while let Some((module, path)) = queue.pop_front() {
            for (name, item) in exports(document, module, allow_hidden, &mut HashSet::new()) {
                let (id, path) = (item["id"].to_string(), path.join(name));
                if !item["inner"]["module"].is_null() && seen.insert(id.clone()) {
                    queue.push_back((item, path.clone()));
                }
                found.entry(id).or_insert(path);
            }
        }
    }
    found
}

/// The public names of a module. A name that it declares hides the same one from a glob.
fn exports<'a>(
    document: &'a Document,
    module: &'a Value,
    allow_hidden: bool,
    globbed: &mut HashSet<String>,
) -> Vec<(&'a str, &'a Value)> {
    let (mut named, mut from_globs) = (Vec::new(), Vec::new());
    for item in document.items(&module["inner"]["module"]["items"]) {
        if item["visibility"] != "public" || (!allow_hidden && has_attribute(item, "hidden")) {
            continue;
        }
        let import = &item["inner"]["use"];
        let imported = document.item(&import["id"]);
        if import.is_null() {
            named.push((text(&item["name"]), item));
        } else if import["is_glob"] != true {
            // An item of another crate is not in the index, so the import stands for it.
            named.push((text(&import["name"]), if imported.is_null() { import } else { imported }));
        } else if globbed.insert(import["id"].to_string()) {
            from_globs.extend(exports(document, imported, allow_hidden, globbed));
        }
    }
    let is_value = |item: &Value| !item["inner"]["function"].is_null();
    from_globs.retain(|(name, item)| {
        !named.iter().any(|(own, by)| own == name && is_value(by) == is_value(item))
    });
    named.extend(from_globs);
    named.retain(|(name, item)| *name != "_" && !item.is_null());
    named
}
