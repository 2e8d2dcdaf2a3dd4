//! Which code a function may run. It goes by names, so it finds too much and never too little.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Delimiter;

use super::tokens::{self, Token};
use crate::analysis::Catalogue;
use crate::model::{Function, FunctionIndex, Owner, Type};
use crate::plan::Planner;

pub struct Code<'a> {
    pub catalogue: &'a Catalogue,
    /// The tokens of each function. One that a macro names has none.
    functions: Vec<Option<Vec<Token>>>,
    /// The words in each function, and the names of the types in its signature.
    words: Vec<BTreeSet<String>>,
    definitions: BTreeMap<String, Vec<Definition>>,
}

/// An item that is no function.
pub struct Definition {
    pub kind: Kind,
    /// The tokens that follow the item's name.
    pub tokens: Vec<Token>,
}

impl Definition {
    /// Whether the item imports one of the crate's items under that item's name.
    pub fn is_own_import(&self) -> bool {
        let is_own = |root: &Token| ["crate", "super", "self"].contains(&root.text());
        self.kind == Kind::Alias && matches!(&self.tokens[..], [root] if is_own(root))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Constant,
    /// A static is mutable if it is `mut`. Its type may make it so too.
    Static {
        is_mut: bool,
        is_public: bool,
    },
    Struct,
    Macro,
    /// A type alias or an import.
    Alias,
}

/// The functions that some others may run, and every name in their code.
#[derive(Default)]
pub struct Reach {
    pub functions: BTreeSet<FunctionIndex>,
    pub words: BTreeSet<String>,
}

/// The name under which glob imports are filed. Any function may use one.
const GLOB: &str = "*";

impl<'a> Code<'a> {
    pub fn read(Planner { catalogue, sources, .. }: Planner<'a>) -> Self {
        let mut definitions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut invocations: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for file in sources.files.values() {
            let all =
                tokens::tokenise(file.text.trim_start_matches('\u{feff}')).unwrap_or_default();
            tokens::visit(&all, &mut |before, rest| {
                for (name, definition) in defined(before, rest) {
                    definitions.entry(name).or_default().push(definition);
                }
                if let [Token::Word(name), bang, Token::Group(_, given), ..] = rest
                    && bang.is("!")
                {
                    invocations.entry(name.clone()).or_default().extend(tokens::words(given));
                }
            });
        }
        // A function that a macro writes is made of such a macro's words, and of those it is given.
        let mut in_macros = BTreeSet::new();
        for (name, all) in &definitions {
            let macros = all.iter().filter(|one: &&Definition| one.kind == Kind::Macro);
            for words in
                macros.map(|one| tokens::words(&one.tokens)).filter(|all| all.contains("fn"))
            {
                in_macros
                    .extend(words.into_iter().chain(invocations.remove(name).unwrap_or_default()));
            }
        }
        let read = |Function { place, name, .. }: &Function| {
            let extent = sources.function(place, name)?.extent.clone();
            let all = tokens::tokenise(sources.files.get(&place.file)?.text.get(extent)?)?;
            // A macro's parameter may stand for any code.
            (!tokens::any(&all, |_, rest| rest[0].is("$"))).then_some(all)
        };
        let functions: Vec<_> = catalogue.functions.iter().map(read).collect();
        let words = catalogue.functions.iter().zip(&functions).map(|(function, all)| {
            let mut words = match all {
                Some(all) => tokens::item_names(all.last().map_or(&[], std::slice::from_ref)),
                None => in_macros.clone(),
            };
            let types = function.parameters.iter().map(|one| &one.ty).chain([&function.output]);
            words.extend(types.chain(implementor(function)).flat_map(short_names));
            words
        });
        Self { catalogue, words: words.collect(), functions, definitions }
    }

    /// All of a function's tokens, from its visibility to its body.
    pub fn tokens(&self, function: FunctionIndex) -> Option<&[Token]> {
        self.functions.get(function.0)?.as_deref()
    }

    pub fn body(&self, function: FunctionIndex) -> Option<&[Token]> {
        self.tokens(function)?.last()?.inside(Delimiter::Brace)
    }

    pub fn words(&self, function: FunctionIndex) -> &BTreeSet<String> {
        &self.words[function.0]
    }

    pub fn named(&self, name: &str) -> &[Definition] {
        self.definitions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn definitions(&self) -> impl Iterator<Item = (&String, &Definition)> {
        self.definitions.iter().flat_map(|(name, all)| all.iter().map(move |one| (name, one)))
    }

    pub fn functions(&self) -> impl Iterator<Item = (FunctionIndex, &'a Function)> + use<'a> {
        (0..).map(FunctionIndex).zip(&self.catalogue.functions)
    }

    /// The code that the `roots` may run, without entering a function at which the search `stops`.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = FunctionIndex>,
        stops: impl Fn(FunctionIndex) -> bool,
    ) -> Reach {
        let mut reach = Reach::default();
        let mut new = Vec::from_iter(roots);
        while !new.is_empty() {
            reach.functions.extend(&new);
            let words = new.iter().flat_map(|&at| self.words(at)).cloned();
            self.follow(words.chain([GLOB.into()]).collect(), &mut reach.words);
            let is_new = |at| !reach.functions.contains(&at) && !stops(at);
            let called = self
                .functions()
                .filter(|&(at, one)| is_new(at) && self.may_call(&reach.words, one));
            new = called.map(|(at, _)| at).collect();
        }
        reach
    }

    /// Adds the `pending` words, and those in the items and the types that they name.
    pub fn follow(&self, mut pending: Vec<String>, words: &mut BTreeSet<String>) {
        while let Some(word) = pending.pop() {
            if words.insert(word.clone()) {
                let items = self.named(&word).iter().filter(|one| one.kind != Kind::Struct);
                pending.extend(items.flat_map(|one| tokens::words(&one.tokens)));
                let types = self.catalogue.types.values();
                let types = types.filter(|own| own.item.path.name() == word);
                let fields = types.flat_map(|own| &own.variants).flat_map(|one| &one.fields);
                pending.extend(fields.flat_map(|field| short_names(&field.ty)));
            }
        }
    }

    /// An operator, a loop or the end of a scope calls a standard trait's method without its name.
    fn may_call(&self, words: &BTreeSet<String>, function: &Function) -> bool {
        let own = implementor(function).and_then(|on| self.catalogue.definition(on.peeled()));
        let is_implicit = matches!(&function.owner, Owner::TraitImpl { of, .. } if !of.name.starts_with("crate::"));
        own.is_none_or(|own| words.contains(own.item.path.name()))
            && (is_implicit || words.contains(&function.name))
    }
}

/// The type whose `impl` a function is in.
pub fn implementor(function: &Function) -> Option<&Type> {
    match &function.owner {
        Owner::Inherent(on) | Owner::TraitImpl { on, .. } => Some(on),
        Owner::Free(_) | Owner::Trait(_) => None,
    }
}

fn short_names(ty: &Type) -> impl Iterator<Item = String> + use<> {
    ty.names().into_iter().filter_map(|name| name.rsplit("::").next().map(String::from))
}

/// The names that the item at the start of `rest` defines.
fn defined(before: &[Token], rest: &[Token]) -> Vec<(String, Definition)> {
    let item = tokens::until(rest, ";");
    let one = |name: &Token, kind, tokens: &[Token]| {
        (name.text().to_owned(), Definition { kind, tokens: tokens.into() })
    };
    let is_static = |is_mut| Kind::Static { is_mut, is_public: tokens::ends_with(before, "pub") };
    match (rest[0].text(), item.get(1..).unwrap_or_default()) {
        ("const", [name, colon, tail @ ..]) if colon.is(":") => {
            vec![one(name, Kind::Constant, tail)]
        }
        ("static", _) if tokens::ends_with(before, "'") => Vec::new(),
        ("static", [name, colon, tail @ ..]) if colon.is(":") => {
            vec![one(name, is_static(false), tail)]
        }
        ("static", [word, name, colon, tail @ ..]) if colon.is(":") => {
            vec![one(name, is_static(word.is("mut")), tail)]
        }
        ("struct", [name, tail @ ..]) => {
            let fields = tail.iter().position(|token| matches!(token, Token::Group(..)));
            vec![one(name, Kind::Struct, fields.map_or(&[], |at| &tail[at..=at]))]
        }
        ("macro_rules", [_, name, rules, ..]) => {
            vec![one(name, Kind::Macro, std::slice::from_ref(rules))]
        }
        ("type", [name, tail @ ..]) => vec![one(name, Kind::Alias, tail)],
        ("use", path) => {
            // An import stands for the root of its path, and for the name that it renames.
            let mut names = Vec::new();
            let root = path.iter().find(|token| !token.is("::"));
            let root = root.filter(|root| matches!(root, Token::Word(_)));
            tokens::visit(path, &mut |before, rest| {
                let is_last = rest.get(1).is_none_or(|next| next.is(","));
                let renamed =
                    before.iter().rev().nth(1).filter(|_| tokens::ends_with(before, "as"));
                let meant = Vec::from_iter(root.into_iter().chain(renamed).cloned());
                names.extend(is_last.then(|| one(&rest[0], Kind::Alias, &meant)));
            });
            names.retain(|(name, _)| !name.is_empty() && name != "self" && name != "_");
            names
        }
        _ => Vec::new(),
    }
}
