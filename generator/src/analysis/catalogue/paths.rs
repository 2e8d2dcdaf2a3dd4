//! Reads visibility from rustdoc's JSON, and finds the public path of each item.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::rustdoc::{Document, has_attribute, tagged, text};
use crate::model::{ItemPath, Visibility};

#[derive(Default)]
pub struct PublicPaths {
    pub by_id: HashMap<String, ItemPath>,
    documented: HashSet<String>,
}

impl PublicPaths {
    /// Whether an item is deprecated or hidden, if only by the module that it is in.
    pub fn is_undocumented(&self, item: &Value) -> bool {
        let id = item["id"].to_string();
        !item["deprecation"].is_null()
            || has_attribute(item, &["doc", "hidden"])
            || (self.by_id.contains_key(&id) && !self.documented.contains(&id))
    }
}

/// The shortest public path of each item, by its id. A `#[doc(hidden)]` path is only a last resort.
pub fn public_paths(document: &Document) -> PublicPaths {
    let mut found = HashMap::new();
    let mut documented = HashSet::new();
    for allow_hidden in [false, true] {
        documented.extend(found.keys().cloned());
        let mut queue = VecDeque::from([(document.root(), ItemPath::default())]);
        let mut seen = HashSet::new();
        while let Some((module, path)) = queue.pop_front() {
            for (name, item) in exports(document, module, allow_hidden, &mut HashSet::new()) {
                let id = item["id"].to_string();
                let path = path.join(name);
                if !item["inner"]["module"].is_null() && seen.insert(id.clone()) {
                    queue.push_back((item, path.clone()));
                }
                found.entry(id).or_insert(path);
            }
        }
    }
    PublicPaths { by_id: found, documented }
}

/// The public names of a module. A name that it declares hides the same one from a glob.
fn exports<'a>(
    document: &'a Document,
    module: &'a Value,
    allow_hidden: bool,
    globbed: &mut HashSet<String>,
) -> Vec<(&'a str, &'a Value)> {
    let mut named = Vec::new();
    let mut from_globs = Vec::new();
    for item in document.items(&module["inner"]["module"]["items"]) {
        if item["visibility"] != "public"
            || (!allow_hidden && has_attribute(item, &["doc", "hidden"]))
        {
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

impl Visibility {
    pub(super) fn read(item: &Value) -> Self {
        match tagged(&item["visibility"]) {
            ("crate", _) => Self::Within(ItemPath::default()),
            ("restricted", to) => {
                let names = text(&to["path"]).split("::").filter(|name| !name.is_empty());
                Self::Within(ItemPath(
                    names.map(|name| name.trim_start_matches("r#").into()).collect(),
                ))
            }
            // rustdoc gives "default" for a variant's fields and a trait's methods.
            _ => Self::Public,
        }
    }
}
