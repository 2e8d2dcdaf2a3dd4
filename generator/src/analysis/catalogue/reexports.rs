//! Names the items of a crate that is no direct dependency, through a crate that exports them.

use super::Catalogue;
use super::paths::PublicPaths;
use super::rustdoc::{Document, text};
use crate::model::{Item, ItemPath, Owner, is_standard};

/// An item or a module of another crate, which has a public path in this one.
pub struct Reexport {
    /// The path of its definition, from its crate's name on.
    pub of: Vec<String>,
    pub at: ItemPath,
}

/// What a document exports of other crates. Its own paths start with `root`.
pub fn read(document: &Document, public: &PublicPaths, root: &ItemPath) -> Vec<Reexport> {
    let mut found = Vec::new();
    for module in document.own("module") {
        let is_root = std::ptr::eq(module, document.root());
        let Some(path) = public
            .by_id
            .get(&module["id"].to_string())
            .cloned()
            .or(is_root.then(ItemPath::default))
        else {
            continue;
        };
        let path = ItemPath([&root.0[..], &path.0].concat());
        for item in document
            .items(&module["inner"]["module"]["items"])
            .filter(|it| it["visibility"] == "public")
        {
            let (import, whole) = (&item["inner"]["use"], &item["inner"]["extern_crate"]);
            let of: Vec<_> = match whole["name"].as_str() {
                Some(name) => vec![name.to_owned()],
                None if import.is_null() || document.is_own(&import["id"]) => continue,
                None => {
                    document.definition_path(&import["id"]).into_iter().map(String::from).collect()
                }
            };
            let name = whole["rename"]
                .as_str()
                .or(whole["name"].as_str())
                .unwrap_or(text(&import["name"]));
            let at = if import["is_glob"] == true { path.clone() } else { path.join(name) };
            found.extend(
                (!of.is_empty() && !is_standard(&format!("{}::", of[0])) && name != "_")
                    .then_some(Reexport { of, at }),
            );
        }
    }
    found
}

impl Catalogue {
    /// Gives each item of the crate `name` the shortest path that the `reexports` lead to, if any.
    pub(super) fn name_through(&mut self, name: &str, reexports: &[Reexport]) {
        let rename = |item: &mut Item| {
            let own_paths = [item.public_path.as_ref(), Some(&item.path)];
            let paths =
                reexports.iter().filter(|it| it.of[0] == name).flat_map(|Reexport { of, at }| {
                    // Below a module, the path of the definition may lead through private ones.
                    own_paths.into_iter().enumerate().filter_map(move |(which, path)| {
                        let rest = path?.0[1..]
                            .strip_prefix(&of[1..])
                            .filter(|rest| which == 0 || rest.len() <= usize::from(of.len() > 1))?;
                        Some(ItemPath([&at.0[..], rest].concat()))
                    })
                });
            item.public_path = item.public_path.as_ref().and(paths.min_by_key(|path| path.0.len()));
        };
        let owners = self
            .functions
            .iter_mut()
            .map(|it| &mut it.owner)
            .chain(self.constants.iter_mut().map(|it| &mut it.owner));
        let owners = owners.filter_map(|owner| match owner {
            Owner::Free(item) | Owner::Trait(item) => Some(item),
            _ => None,
        });
        let types = self
            .types
            .values_mut()
            .map(|it| &mut it.item)
            .chain(self.aliases.values_mut().map(|it| &mut it.item));
        types.chain(self.traits.values_mut()).chain(owners).for_each(rename);
    }
}
