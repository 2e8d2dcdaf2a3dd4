//! Finds what each module of a crate names, from the tokens of its files.
//!
//! Tokens also show the paths inside macros, which a syntax tree would not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path from the root of a crate.
pub type ModulePath = Vec<String>;

#[derive(Default)]
pub struct Crate {
    pub modules: BTreeMap<ModulePath, Module>,
}

#[derive(Default)]
pub struct Module {
    /// Every path into the crate that its code has, from the crate's root.
    paths: Vec<ModulePath>,
    /// Every other path, as it is written.
    pub other_paths: Vec<Vec<String>>,
    /// The methods that it calls without arguments.
    pub bare_calls: BTreeSet<String>,
}

impl Crate {
    /// Reads the library in a `src` folder.
    pub fn read(src: &Path) -> Self {
        let mut files = Vec::new();
        let mut folders = vec![src.to_owned()];
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let name = path.strip_prefix(src).unwrap().to_str().unwrap().to_owned();
                if path.is_dir() && name != "bin" {
                    folders.push(path);
                } else if name.ends_with(".rs") {
                    files.push((name, std::fs::read_to_string(path).unwrap()));
                }
            }
        }
        Self::of(&files)
    }

    /// A crate of these files, each with its path within `src`.
    pub fn of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut whole = Self::default();
        for (name, text) in files {
            let names = name.as_ref().trim_end_matches(".rs").split('/');
            let path: ModulePath =
                names.filter(|name| !["mod", "lib"].contains(name)).map(String::from).collect();
            whole
                .modules
                .entry(path.clone())
                .or_default()
                .scan(text.as_ref().parse().unwrap(), &path);
        }
        whole
    }

    /// Each pair of modules with one parent, of which the first uses the second. A folder uses
    /// whatever any module in it does.
    pub fn uses_among_siblings(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut uses = BTreeSet::new();
        for (user, module) in &self.modules {
            for used in module.paths.iter().map(|path| self.home_of(path)) {
                let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
                if shared < user.len() && shared < used.len() {
                    uses.insert((user[..=shared].to_vec(), used[..=shared].to_vec()));
                }
            }
        }
        uses
    }

    /// The module that a path leads to. If a module has the item from a child, that is the child.
    fn home_of(&self, path: &[String]) -> ModulePath {
        let depth = (0..=path.len()).rfind(|&len| self.modules.contains_key(&path[..len])).unwrap();
        let (home, rest) = path.split_at(depth);
        let with = |name: &String| [home, std::slice::from_ref(name)].concat();
        let imports = self.modules[home]
            .other_paths
            .iter()
            .filter(|import| import.len() > 1 && import.last() == rest.first());
        let mut children =
            imports.map(|import| with(&import[0])).filter(|child| self.modules.contains_key(child));
        children.next().unwrap_or(home.to_vec())
    }
}

impl Module {
    /// `here` is the path of the module that the tokens are in, which may be an inline one.
    fn scan(&mut self, tokens: TokenStream, here: &[String]) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let Some((first, after)) = rest.split_first() {
            rest = match (first, after) {
                (TokenTree::Ident(word), [name, TokenTree::Group(body), after @ ..])
                    if word == "mod" =>
                {
                    self.scan(body.stream(), &[here, &[name.to_string()]].concat());
                    after
                }
                (TokenTree::Ident(_), _) => {
                    let (paths, after) = paths_at(rest);
                    paths.into_iter().for_each(|path| self.add(path, here));
                    after
                }
                (dot, [TokenTree::Ident(name), TokenTree::Group(arguments), ..])
                    if is(dot, '.') && arguments.stream().is_empty() =>
                {
                    self.bare_calls.insert(name.to_string());
                    after
                }
                (TokenTree::Group(group), _) => {
                    self.scan(group.stream(), here);
                    after
                }
                _ => after,
            };
        }
    }

    fn add(&mut self, path: Vec<String>, here: &[String]) {
        let ups = path.iter().take_while(|name| *name == "super").count();
        match path[0].as_str() {
            "crate" => self.paths.push(path[1..].to_vec()),
            "super" => self.paths.push([&here[..here.len() - ups], &path[ups..]].concat()),
            _ => self.other_paths.push(path),
        }
    }
}

/// The paths that some tokens start with, which are several in a `use` with braces, and the rest.
fn paths_at(tokens: &[TokenTree]) -> (Vec<Vec<String>>, &[TokenTree]) {
    match tokens {
        [TokenTree::Ident(name), first, second, rest @ ..] if is(first, ':') && is(second, ':') => {
            let (tails, rest) = paths_at(rest);
            (tails.into_iter().map(|tail| [vec![name.to_string()], tail].concat()).collect(), rest)
        }
        [TokenTree::Ident(name), rest @ ..] => (vec![vec![name.to_string()]], rest),
        [TokenTree::Group(list), rest @ ..] if list.delimiter() == Delimiter::Brace => {
            let list = Vec::from_iter(list.stream());
            (list.split(|token| is(token, ',')).flat_map(|one| paths_at(one).0).collect(), rest)
        }
        _ => (vec![Vec::new()], tokens),
    }
}

fn is(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}
