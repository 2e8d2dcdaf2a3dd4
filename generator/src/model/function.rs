//! A function's signature and where it is declared.

use super::path::{ItemPath, Visibility};
use super::place::Place;
use super::types::{TraitBound, Type};

/// An index into a catalogue's usable functions, of which the crate's own come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionIndex(pub usize);

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub owner: Owner,
    pub visibility: Visibility,
    pub place: Place,
    pub parameters: Vec<Parameter>,
    pub output: Type,
    pub is_unsafe: bool,
    pub is_async: bool,
    /// Whether it is hidden from the documentation or deprecated, and so may skip the checks of others.
    pub is_undocumented: bool,
    pub is_must_use: bool,
    pub usage: Usage,
    /// The types that its body downcasts to.
    pub downcasts: Vec<Type>,
    /// The types that it may parse a document into.
    pub parses: Vec<(Format, Type)>,
    /// The type and const parameters of its `impl` or trait, and then its own.
    pub generics: Vec<Generic>,
    /// How many of the `generics` are the function's own.
    pub own_generics: usize,
    /// Its documentation, with that of its declaration in a trait and of its `impl`, in lower case
    /// and without the examples.
    pub docs: String,
    /// The `# Panics` section of its documentation, in lower case.
    pub documented_panics: Option<String>,
}

/// How the examples in the documentation call a function.
#[derive(Clone, Default)]
pub struct Usage {
    pub calls: usize,
    /// The texts that they give it, each with the position of its parameter.
    pub texts: Vec<(usize, String)>,
}

impl Function {
    /// The trait that the function is a method of, if it is in a trait's `impl`.
    pub fn of_trait(&self) -> Option<String> {
        if let Owner::TraitImpl { of, .. } = &self.owner { Some(of.to_string()) } else { None }
    }

    pub fn implements(&self, standard_trait: &str, method: &str) -> bool {
        self.name == method
            && matches!(&self.owner, Owner::TraitImpl { of, .. } if of.standard() == Some(standard_trait))
    }

    /// The type that the function is a member of.
    pub fn self_type(&self) -> Option<&Type> {
        match &self.owner {
            Owner::Inherent(on) | Owner::TraitImpl { on, .. } => Some(on.peeled()),
            Owner::Free(_) | Owner::Trait(_) => None,
        }
    }

    /// Whether a call that gives this type can be a statement, with no warning of an unused result.
    pub fn may_discard(&self, output: &Type) -> bool {
        let is_plain = matches!(output, Type::Bool | Type::Int(_) | Type::Reference { .. })
            || matches!(output.standard(), Some(("Option", _)));
        let is_a_method = match &self.owner {
            Owner::TraitImpl { .. } => self.name.starts_with("next"),
            _ => !self.is_async,
        };
        *output == Type::UNIT || (is_plain && is_a_method && !self.is_must_use)
    }

    pub fn changes_itself(&self) -> bool {
        matches!(self.parameters.first(), Some(Parameter { name, ty: Type::Reference { mutable: true, .. }, .. }) if name == "self")
    }

    /// Whether its documentation says that callers must not rely on the order of what it gives.
    pub fn promises_no_order(&self) -> bool {
        const PHRASES: [&str; 8] = [
            "arbitrary order",
            "unspecified order",
            "no particular order",
            "no specific order",
            "order is arbitrary",
            "order is unspecified",
            "order is not specified",
            "order is not guaranteed",
        ];
        let docs = Vec::from_iter(self.docs.split_whitespace()).join(" ");
        PHRASES.iter().any(|phrase| docs.contains(phrase))
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Toml,
    Yaml,
}

#[derive(Clone)]
pub enum Owner {
    Free(Item),
    Inherent(Type),
    TraitImpl {
        on: Type,
        of: TraitBound,
    },
    /// A default method.
    Trait(Item),
}

#[derive(Clone)]
pub struct Parameter {
    /// The name as it was written, which may be a pattern.
    pub name: String,
    pub ty: Type,
    /// Whether the signature asks that what the argument borrows lives for ever. A reference that
    /// is the whole parameter says so itself.
    pub is_static: bool,
}

/// A function, a type or a trait, with its paths.
#[derive(Clone)]
pub struct Item {
    /// The path of the item's definition.
    pub path: ItemPath,
    /// The shortest path by which another crate reaches it.
    pub public_path: Option<ItemPath>,
    pub visibility: Visibility,
}

#[derive(Clone)]
pub struct Generic {
    pub name: String,
    pub bounds: Vec<TraitBound>,
    /// The type of a const parameter.
    pub of_const: Option<Type>,
}
