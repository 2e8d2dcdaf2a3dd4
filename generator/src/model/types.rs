//! Rust types and trait bounds, with every alias resolved.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Char,
    Int(IntType),
    Float {
        single: bool,
    },
    Str,
    Never,
    Tuple(Vec<Type>),
    Slice(Box<Type>),
    Array(Box<Type>, usize),
    Reference {
        to: Box<Type>,
        mutable: bool,
        is_static: bool,
    },
    /// A struct or an enum, by the path of its definition. The crate's own start with `crate`.
    Named {
        name: String,
        arguments: Vec<Type>,
    },
    /// An array whose length is the const parameter of this name.
    GenericArray(Box<Type>, String),
    /// The argument of a const parameter, as source.
    Const(String),
    /// `impl Trait`. As the choice for a parameter that is bounded by `Fn`, it is a closure.
    Impl(Vec<TraitBound>),
    Dyn(TraitBound),
    /// A struct that the test declares, to implement just these traits with these associated types.
    Double(Vec<TraitBound>),
    /// `fn(A) -> R`, described by the bound `Fn(A) -> R`.
    FnPointer(TraitBound),
    /// An associated type of some trait that `of` implements.
    Associated {
        of: Box<Type>,
        name: String,
    },
    /// A type or const parameter, or `Self`.
    Parameter(String),
    /// Any other type, in words.
    Other(String),
}

impl Type {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn primitive(name: &str) -> Self {
        match name {
            "bool" => Self::Bool,
            "char" => Self::Char,
            "f32" | "f64" => Self::Float { single: name == "f32" },
            "str" => Self::Str,
            "never" => Self::Never,
            _ => IntType::named(name).map_or_else(|| Self::Other(name.into()), Self::Int),
        }
    }

    /// A type of the standard library, by its path within `std`.
    pub fn from_std(path: &str, arguments: Vec<Self>) -> Self {
        Self::Named { name: format!("std::{path}"), arguments }
    }

    pub fn shared(to: Self) -> Self {
        Self::Reference { to: Box::new(to), mutable: false, is_static: false }
    }

    /// Replaces each of the parameters called `names` by its argument.
    pub fn substitute(&self, names: &[String], arguments: &[Type]) -> Self {
        let argument = |name: &str| {
            names.iter().zip(arguments).find(|(known, _)| *known == name).map(|(_, ty)| ty)
        };
        self.map(&mut |ty| match ty {
            Self::Parameter(ref name) => argument(name).cloned().unwrap_or(ty),
            Self::GenericArray(item, len) => {
                match argument(&len).and_then(|value| value.to_string().parse().ok()) {
                    Some(len) => Self::Array(item, len),
                    None => Self::GenericArray(item, len),
                }
            }
            other => other,
        })
    }

    /// Changes each type inside it, and then the whole.
    pub fn map(&self, change: &mut dyn FnMut(Self) -> Self) -> Self {
        let mut mapped = self.clone();
        mapped.change_in_place(change);
        mapped
    }

    fn change_in_place(&mut self, change: &mut dyn FnMut(Self) -> Self) {
        let parts: Vec<&mut Self> = match self {
            Self::Tuple(parts) | Self::Named { arguments: parts, .. } => parts.iter_mut().collect(),
            Self::Slice(inner)
            | Self::Array(inner, _)
            | Self::GenericArray(inner, _)
            | Self::Reference { to: inner, .. }
            | Self::Associated { of: inner, .. } => vec![inner],
            Self::Impl(bounds) | Self::Double(bounds) => {
                bounds.iter_mut().flat_map(TraitBound::types_mut).collect()
            }
            Self::Dyn(bound) | Self::FnPointer(bound) => bound.types_mut().collect(),
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| part.change_in_place(change));
        *self = change(std::mem::replace(self, Self::UNIT));
    }

    /// Whether this type, or any type inside it, passes a test.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        self.has(&test)
    }

    fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let in_bound = |bound: &TraitBound| {
            let associated = bound.associated_types.iter().map(|(_, ty)| ty);
            bound.arguments.iter().chain(associated).any(|ty| ty.has(test))
        };
        test(self)
            || match self {
                Self::Tuple(parts) | Self::Named { arguments: parts, .. } => {
                    parts.iter().any(|part| part.has(test))
                }
                Self::Slice(inner)
                | Self::Array(inner, _)
                | Self::GenericArray(inner, _)
                | Self::Reference { to: inner, .. }
                | Self::Associated { of: inner, .. } => inner.has(test),
                Self::Impl(bounds) => bounds.iter().any(in_bound),
                Self::Dyn(bound) | Self::FnPointer(bound) => in_bound(bound),
                _ => false,
            }
    }

    /// The name and the arguments of a type from the standard library, without its module.
    pub fn standard(&self) -> Option<(&str, &[Type])> {
        let Self::Named { name, arguments } = self else { return None };
        is_standard(name).then_some((name.rsplit("::").next()?, arguments))
    }

    /// A standard type goes by the path of its definition, and by the one that `std` exports.
    pub fn is_same_name(a: &str, b: &str) -> bool {
        let ends = |name| (str::split(name, "::").nth(1), str::rsplit(name, "::").next());
        a == b || (is_standard(a) && is_standard(b) && ends(a) == ends(b))
    }

    /// The names of the types and the traits in it.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.map(&mut |ty| {
            match &ty {
                Self::Named { name, .. } | Self::Dyn(TraitBound { name, .. }) => {
                    names.push(name.clone())
                }
                Self::Impl(bounds) => names.extend(bounds.iter().map(|bound| bound.name.clone())),
                _ => {}
            }
            ty
        });
        names
    }

    /// How many named types and tuples it has inside each other: none in `&u8`, and two in `Vec<Box<u8>>`.
    pub fn nesting(&self) -> usize {
        match self {
            Self::Named { arguments, .. } => {
                1 + arguments.iter().map(Self::nesting).max().unwrap_or(0)
            }
            Self::Tuple(fields) => 1 + fields.iter().map(Self::nesting).max().unwrap_or(0),
            Self::Slice(inner) | Self::Array(inner, _) | Self::Reference { to: inner, .. } => {
                inner.nesting()
            }
            _ => 0,
        }
    }

    /// The bound of an `impl Future`, or of a pinned box of a `dyn Future`.
    pub fn future(&self) -> Option<&TraitBound> {
        let bounds = match (self, self.standard()) {
            (_, Some(("Pin" | "Box", [inner]))) => return inner.future(),
            (Self::Impl(bounds), _) => &bounds[..],
            (Self::Dyn(bound), _) => std::slice::from_ref(bound),
            _ => &[],
        };
        bounds.iter().find(|bound| bound.standard() == Some("Future"))
    }

    /// The type with every reference in it `'static`.
    pub fn lasting(&self) -> Self {
        self.map(&mut |part| match part {
            Self::Reference { to, mutable, .. } => Self::Reference { to, mutable, is_static: true },
            other => other,
        })
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Reference { to, .. } => to.peeled(),
            _ => self,
        }
    }
}

/// Writes the type as a person would say it, without modules.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let listed =
            |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Char => f.write_str("char"),
            Self::Int(int) => f.write_str(int.name),
            Self::Float { single } => f.write_str(if *single { "f32" } else { "f64" }),
            Self::Str => f.write_str("str"),
            Self::Never => f.write_str("!"),
            Self::Tuple(fields) => {
                write!(f, "({}{})", listed(fields), if fields.len() == 1 { "," } else { "" })
            }
            Self::Slice(item) => write!(f, "[{item}]"),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Reference { to, mutable, .. } => {
                write!(f, "&{}{to}", if *mutable { "mut " } else { "" })
            }
            Self::Named { name, arguments } => {
                f.write_str(name.rsplit("::").next().unwrap_or(name))?;
                if arguments.is_empty() { Ok(()) } else { write!(f, "<{}>", listed(arguments)) }
            }
            Self::GenericArray(item, len) => write!(f, "[{item}; {len}]"),
            Self::Impl(bounds) => write!(
                f,
                "impl {}",
                bounds.iter().map(TraitBound::to_string).collect::<Vec<_>>().join(" + ")
            ),
            Self::Double(bounds) => {
                write!(f, "Fake{}", bounds.first().map_or("", TraitBound::short))
            }
            Self::Dyn(bound) => write!(f, "dyn {bound}"),
            Self::FnPointer(bound) => write!(f, "fn({})", listed(&bound.arguments)),
            Self::Associated { of, name } => write!(f, "{of}::{name}"),
            Self::Parameter(text) | Self::Const(text) | Self::Other(text) => f.write_str(text),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub name: &'static str,
    pub bits: u32,
}

impl IntType {
    pub fn named(wanted: &str) -> Option<Self> {
        let names = [
            "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
        ];
        let name = names.into_iter().find(|name| *name == wanted)?;
        Some(Self { name, bits: name[1..].parse().unwrap_or(usize::BITS) })
    }

    pub fn is_signed(self) -> bool {
        self.name.starts_with('i')
    }
}

pub fn is_standard(name: &str) -> bool {
    ["core::", "alloc::", "std::"].iter().any(|start| name.starts_with(start))
}

/// A trait with its arguments. For `Fn(A) -> R`, the arguments are the `A`s, and `R` is the
/// `Output`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TraitBound {
    /// The path of the trait's definition. The crate's own traits start with `crate`.
    pub name: String,
    pub arguments: Vec<Type>,
    pub associated_types: Vec<(String, Type)>,
    /// What else its type is known by: the auto traits of a `dyn`, or the ABI of a function pointer.
    pub markers: Box<[String]>,
}

impl TraitBound {
    pub fn new(name: String, arguments: Vec<Type>) -> Self {
        Self { name, arguments, associated_types: Vec::new(), markers: Box::default() }
    }

    pub fn substitute(&self, names: &[String], arguments: &[Type]) -> Self {
        let mut bound = self.clone();
        bound.types_mut().for_each(|ty| *ty = ty.substitute(names, arguments));
        bound
    }

    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        self.arguments.iter_mut().chain(self.associated_types.iter_mut().map(|(_, ty)| ty))
    }

    pub fn associated(&self, wanted: &str) -> Option<&Type> {
        self.associated_types.iter().find(|(name, _)| name == wanted).map(|(_, ty)| ty)
    }

    /// The trait's name without its module.
    pub fn short(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or_default()
    }

    /// The trait's short name, if it is from the standard library.
    pub fn standard(&self) -> Option<&str> {
        is_standard(&self.name).then(|| self.short())
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.standard(), Some("Fn" | "FnMut" | "FnOnce"))
    }
}

impl fmt::Display for TraitBound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Type::Named { name: self.name.clone(), arguments: self.arguments.clone() }.fmt(f)
    }
}
