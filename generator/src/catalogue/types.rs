//! Types, with every alias resolved.

use std::fmt;

use serde_json::Value;

use super::TraitBound;
use super::rustdoc::{Document, list, tagged, text};

#[derive(Clone, Debug, PartialEq)]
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
    /// `fn(A) -> R`, described by the bound `Fn(A) -> R`.
    FnPointer(TraitBound),
    /// An associated type of some trait that `of` implements.
    Associated {
        of: Box<Type>,
        name: String,
    },
    /// A type or const parameter, or `Self`.
    Parameter(String),
    /// Anything else, in words.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IntType {
    pub name: &'static str,
    pub bits: u32,
}

impl IntType {
    fn named(wanted: &str) -> Option<Self> {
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

impl Type {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub(super) fn read(document: &Document, ty: &Value) -> Self {
        let inner = |ty: &Value| Box::new(Self::read(document, ty));
        match tagged(ty) {
            _ if ty.is_null() => Self::UNIT,
            ("primitive", name) => Self::primitive(text(name)),
            ("tuple", fields) => {
                Self::Tuple(list(fields).iter().map(|field| *inner(field)).collect())
            }
            ("slice", item) => Self::Slice(inner(item)),
            ("array", array) => match text(&array["len"]).parse() {
                Ok(len) => Self::Array(inner(&array["type"]), len),
                Err(_) => Self::GenericArray(inner(&array["type"]), text(&array["len"]).into()),
            },
            ("borrowed_ref", reference) => Self::Reference {
                to: inner(&reference["type"]),
                mutable: reference["is_mutable"] == true,
                is_static: reference["lifetime"] == "'static",
            },
            ("generic", name) => Self::Parameter(text(name).into()),
            ("resolved_path", path) => Self::named(document, path),
            ("dyn_trait", object) => {
                Self::Dyn(TraitBound::read(document, &object["traits"][0]["trait"]))
            }
            ("impl_trait", bounds) => Self::Impl(TraitBound::list(document, bounds)),
            ("qualified_path", path) => {
                Self::Associated { of: inner(&path["self_type"]), name: text(&path["name"]).into() }
            }
            ("function_pointer", pointer) => {
                Self::FnPointer(TraitBound::of_signature(document, &pointer["sig"]))
            }
            ("raw_pointer", pointer) => {
                let kind = if pointer["is_mutable"] == true { "mut" } else { "const" };
                Self::Other(format!("*{kind} {}", inner(&pointer["type"])))
            }
            (other, _) => Self::Other(other.replace('_', " ")),
        }
    }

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

    fn named(document: &Document, path: &Value) -> Self {
        let mut arguments = Self::arguments(document, path);
        let (kind, definition) = tagged(&document.item(&path["id"])["inner"]);
        let parameters: Vec<_> = type_parameters(&definition["generics"]).collect();
        let defaults =
            parameters.iter().skip(arguments.len()).map(|p| &p["kind"]["type"]["default"]);
        // A default may be `Self`, or name the type itself, so only simple ones are followed.
        let defaults = defaults.take_while(|default| {
            !default.is_null() && default["resolved_path"]["id"] != path["id"]
        });
        arguments.extend(defaults.map(|default| Self::read(document, default)));
        if kind == "type_alias" {
            let names: Vec<_> = parameters.iter().map(|p| text(&p["name"]).to_owned()).collect();
            return Self::read(document, &definition["type"]).substitute(&names, &arguments);
        }
        let name = Self::name_of(document, &path["id"]).unwrap_or_else(|| last_name(path).into());
        let result = |ok: Option<&Type>, error: &str| Self::Named {
            name: "core::result::Result".into(),
            arguments: vec![
                ok.cloned().unwrap_or(Self::UNIT),
                Self::Named { name: error.into(), arguments: Vec::new() },
            ],
        };
        // rustdoc does not say what another crate's aliases stand for.
        match name.as_str() {
            "std::io::error::Result" | "core::io::error::Result" => {
                result(arguments.first(), "std::io::error::Error")
            }
            "core::fmt::Result" => result(None, "core::fmt::Error"),
            // By convention `anyhow::Result<T>` and its like fail with the `Error` beside them. If
            // one does not, rustc rejects the harness, and the result is seen through `Debug`.
            _ if document.is_alias(&path["id"]) && !is_standard(&name) => {
                match (name.strip_suffix("::Result"), &arguments[..]) {
                    (Some(module), [] | [_]) => {
                        result(arguments.first(), &format!("{module}::Error"))
                    }
                    _ => Self::Named { name, arguments },
                }
            }
            _ => Self::Named { name, arguments },
        }
    }

    /// The type and const arguments of a path.
    pub(super) fn arguments(document: &Document, path: &Value) -> Vec<Self> {
        let written = list(&path["args"]["angle_bracketed"]["args"]).iter();
        let read = written.filter_map(|argument| match tagged(argument) {
            ("type", ty) => Some(Self::read(document, ty)),
            ("const", constant) => Some(match text(&constant["expr"]) {
                name if name.starts_with(char::is_uppercase) => Self::Parameter(name.into()),
                value => Self::Const(value.into()),
            }),
            _ => None,
        });
        read.collect()
    }

    /// A type of the standard library, by its path within `std`.
    pub fn from_std(path: &str, arguments: Vec<Self>) -> Self {
        Self::Named { name: format!("std::{path}"), arguments }
    }

    pub fn shared(to: Self) -> Self {
        Self::Reference { to: Box::new(to), mutable: false, is_static: false }
    }

    pub(super) fn name_of(document: &Document, id: &Value) -> Option<String> {
        let mut path = document.definition_path(id);
        let root = path.first_mut()?;
        if document.is_own(id) {
            *root = &document.root_name;
        }
        Some(path.join("::"))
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
        let parts: Vec<&mut Self> = match &mut mapped {
            Self::Tuple(parts) | Self::Named { arguments: parts, .. } => parts.iter_mut().collect(),
            Self::Slice(inner)
            | Self::Array(inner, _)
            | Self::GenericArray(inner, _)
            | Self::Reference { to: inner, .. }
            | Self::Associated { of: inner, .. } => vec![inner],
            Self::Impl(bounds) => bounds.iter_mut().flat_map(TraitBound::types_mut).collect(),
            Self::Dyn(bound) | Self::FnPointer(bound) => bound.types_mut().collect(),
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| *part = part.map(change));
        change(mapped)
    }

    /// Whether it, or any type inside it, passes a test.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.map(&mut |ty| {
            found |= test(&ty);
            ty
        });
        found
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

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Reference { to, .. } => to.peeled(),
            _ => self,
        }
    }
}

pub(super) fn is_standard(name: &str) -> bool {
    ["core::", "alloc::", "std::"].iter().any(|start| name.starts_with(start))
}

pub(super) fn type_parameters(generics: &Value) -> impl Iterator<Item = &Value> {
    list(&generics["params"]).iter().filter(|parameter| {
        parameter["kind"]["lifetime"].is_null() && parameter["kind"]["type"]["is_synthetic"] != true
    })
}

/// The last name in a path as it was written.
pub(super) fn last_name(path: &Value) -> &str {
    text(&path["path"]).rsplit("::").next().unwrap_or_default()
}

/// As a person would say it, without modules.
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
            Self::Dyn(bound) => write!(f, "dyn {bound}"),
            Self::FnPointer(bound) => write!(f, "fn({})", listed(&bound.arguments)),
            Self::Associated { of, name } => write!(f, "{of}::{name}"),
            Self::Parameter(text) | Self::Const(text) | Self::Other(text) => f.write_str(text),
        }
    }
}
