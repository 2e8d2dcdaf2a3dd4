//! Follows a changed item to all that use it.
//!
//! Names are matched as text. A name counts as the item's unless it plainly means another, because
//! a user too many costs a search, and one too few passes unchecked.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use super::items::{Kind, MEMBER, Mention, SourceItem};
use crate::util;

const FOREIGN_QUALIFIERS: [&str; 19] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64", "char", "str", "std", "core", "alloc",
];

/// An item, and the file that it is in.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: &'a Path,
    pub item: &'a SourceItem,
}

impl<'a> Located<'a> {
    /// The name that comes before the item's own in a path.
    fn parent(self) -> &'a str {
        let inner = self.item.owner.as_ref().or(self.item.module.last());
        inner.map_or_else(|| super::module_name(self.file), String::as_str)
    }

    fn is_beside(self, other: Self) -> bool {
        self.file == other.file && self.item.module == other.item.module
    }

    /// The module whose names it imports, if it is a `*`.
    fn glob(self) -> Option<&'a str> {
        self.item.mentions.iter().find(|one| one.name == "*")?.qualifier.as_deref()
    }

    /// Whether the item includes this file, as `include_str!` does. The path may be made with
    /// `concat!`.
    pub fn includes(self, file: &Path) -> bool {
        self.item.strings.iter().any(|text| {
            let ending = util::normalise(Path::new(text.trim_start_matches('/')));
            let ending: std::path::PathBuf =
                ending.iter().skip_while(|part| *part == "..").collect();
            ending.file_name().is_some() && file.ends_with(ending)
        })
    }
}

/// The compiled items of some crates.
pub struct Graph<'a> {
    pub items: Vec<Located<'a>>,
    /// For each name, the items that define it and those that mention it.
    definitions: BTreeMap<&'a str, Vec<usize>>,
    mentions: BTreeMap<&'a str, Vec<(usize, &'a Mention)>>,
}

impl<'a> Graph<'a> {
    pub fn new(items: Vec<Located<'a>>) -> Self {
        let mut definitions = BTreeMap::<_, Vec<_>>::new();
        let mut mentions = BTreeMap::<_, Vec<_>>::new();
        for (at, Located { item, .. }) in items.iter().enumerate() {
            item.names
                .iter()
                .for_each(|name| definitions.entry(name.as_str()).or_default().push(at));
            item.mentions
                .iter()
                .for_each(|one| mentions.entry(one.name.as_str()).or_default().push((at, one)));
        }
        Self { items, definitions, mentions }
    }

    /// The items that are `changed`, and all that depend on those or on the `removed` ones. Each
    /// comes with the nearest item that has changed, or that has used a removed one.
    pub fn affected(&self, changed: Vec<usize>, removed: &[Located]) -> BTreeMap<usize, usize> {
        let bereft =
            removed.iter().flat_map(|&one| [self.users(one), self.silent_users(one)].concat());
        let mut affected = BTreeMap::from_iter(changed.iter().map(|&at| (at, at)));
        let mut follow = |mut pending: VecDeque<(usize, usize)>| {
            while let Some((at, origin)) = pending.pop_front() {
                if let Entry::Vacant(new) = affected.entry(at) {
                    new.insert(origin);
                    pending
                        .extend(self.users(self.items[at]).into_iter().map(|user| (user, origin)));
                }
            }
        };
        let users =
            |&at: &usize| self.users(self.items[at]).into_iter().map(move |user| (user, at));
        follow(changed.iter().flat_map(users).collect());
        follow(bereft.map(|at| (at, at)).collect());
        affected
    }

    fn users(&self, used: Located) -> Vec<usize> {
        if let Some(module) = used.glob() {
            let names = self.names_in(module).into_iter();
            return names.flat_map(|name| self.users_of(name, used)).collect();
        }
        used.item.names.iter().flat_map(|name| self.users_of(name, used)).collect()
    }

    /// The names that `parent::*` imports from a module or an enum.
    fn names_in(&self, parent: &str) -> Vec<&'a str> {
        let items =
            self.items.iter().filter(|one| one.parent() == parent && one.item.owner.is_none());
        let types =
            self.definitions.get(parent).into_iter().flatten().map(|&at| self.items[at].item);
        let variants = types.filter(|item| item.kind == Kind::Type).flat_map(|item| &item.mentions);
        let variants =
            variants.map(|one| &one.name).filter(|name| name.starts_with(char::is_uppercase));
        items.flat_map(|one| &one.item.names).chain(variants).map(String::as_str).collect()
    }

    fn users_of(&self, name: &str, used: Located) -> Vec<usize> {
        let mentions = self.mentions.get(name).into_iter().flatten();
        mentions
            .filter(|(at, mention)| self.means(self.items[*at], mention, used))
            .map(|(at, _)| *at)
            .collect()
    }

    /// A removed trait, or a `*` of unknown names, was used by code that does not name it.
    fn silent_users(&self, import: Located) -> Vec<usize> {
        let beside = || {
            (0..self.items.len())
                .filter(|&at| self.items[at].is_beside(import) && !self.items[at].item.is_import())
        };
        let is_silent = import.item.kind == Kind::PrivateImport
            && match import.glob() {
                Some(module) => self.names_in(module).is_empty(),
                None => {
                    let name = &import.item.names[0];
                    !name.starts_with(char::is_lowercase)
                        && !name.chars().all(char::is_uppercase)
                        && self.is_replaced(import)
                        && beside().all(|at| {
                            self.items[at].item.mentions.iter().all(|one| one.name != *name)
                        })
                }
            };
        beside().filter(|_| is_silent).collect()
    }

    /// Whether an import that is gone may have left its methods to a trait that is still there.
    fn is_replaced(&self, import: Located) -> bool {
        let is_trait = |one: &Located| {
            let name = &one.item.names[0];
            let users = self
                .mentions
                .get(name.as_str())
                .into_iter()
                .flatten()
                .map(|(at, _)| self.items[*at]);
            !name.starts_with(char::is_lowercase)
                && users.filter(|user| user.is_beside(import)).all(|user| user.item.is_import())
        };
        let mut imports =
            self.items.iter().filter(|one| one.item.is_import() && one.is_beside(import));
        imports.any(|one| one.item.code != import.item.code && is_trait(one))
    }

    /// Whether a mention in `user` may be of `used`, in a way that passes a change on.
    fn means(&self, user: Located, Mention { name, qualifier }: &Mention, used: Located) -> bool {
        let others =
            || self.definitions.get(name.as_str()).into_iter().flatten().map(|&at| self.items[at]);
        let qualifier = qualifier.as_deref();
        let is_in_reach = match used.item.kind {
            // A function's callers are as they were, but a value that it computes is not.
            Kind::Function | Kind::ConstFunction => {
                let is_of_another_type = qualifier.is_some_and(|ty| {
                    ty.starts_with(char::is_uppercase) && ty != "Self" && ty != used.parent()
                });
                let is_computed = user.item.kind == Kind::Value
                    || (user.item.kind == Kind::ConstFunction
                        && used.item.kind == Kind::ConstFunction);
                is_computed && !is_of_another_type
            }
            Kind::Module => {
                user.item.is_import()
                    || user.item.mentions.iter().any(|one| one.qualifier.as_ref() == Some(name))
            }
            Kind::PrivateImport => {
                let is_outer = |module: &str| ["super", "crate"].contains(&module);
                let imports_outer = || {
                    let globs =
                        self.definitions.get("*").into_iter().flatten().map(|&at| self.items[at]);
                    globs
                        .filter(|one| one.is_beside(user))
                        .any(|one| one.glob().is_some_and(is_outer))
                };
                let is_below = user.file.starts_with(used.file.with_file_name(""));
                user.is_beside(used) || (is_below && qualifier.map_or_else(imports_outer, is_outer))
            }
            _ => true,
        };
        is_in_reach
            && match qualifier {
                Some(MEMBER) => used.item.owner.is_some(),
                Some(parent) if FOREIGN_QUALIFIERS.contains(&parent) => false,
                Some(parent) => {
                    parent == used.parent()
                        || !others()
                            .any(|other| other.parent() == parent && !other.item.is_import())
                }
                // A macro's names mean what they mean where it is called.
                None if user.item.kind == Kind::Macro
                    || user.is_beside(used)
                    || used.item.is_function() =>
                {
                    true
                }
                None => {
                    let is_local = |other: Located| {
                        other.is_beside(user)
                            && other.item.owner.is_none()
                            && other.item.kind != Kind::Module
                    };
                    used.item.kind == Kind::Module || !others().any(is_local)
                }
            }
    }

    /// For each name, the macros, tables and imports through which code can reach it.
    pub fn aliases(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut aliases = BTreeMap::<_, BTreeSet<_>>::new();
        for Located { item, .. } in
            self.items.iter().filter(|one| !one.item.is_function() && one.item.kind != Kind::Type)
        {
            for mention in &item.mentions {
                let names = item.names.iter().map(|name| name.trim_end_matches('!').to_owned());
                aliases
                    .entry(mention.name.trim_end_matches('!').to_owned())
                    .or_default()
                    .extend(names);
            }
        }
        aliases
    }
}
