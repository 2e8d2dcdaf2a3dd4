//! Types, with every alias resolved.

use std::fmt;

use serde_json::Value;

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
    /// A type parameter, or `Self`.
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
                Err(_) => {
                    Self::Other(format!("[{}; {}]", inner(&array["type"]), text(&array["len"])))
                }
            },
            ("borrowed_ref", reference) => Self::Reference {
                to: inner(&reference["type"]),
                mutable: reference["is_mutable"] == true,
                is_static: reference["lifetime"] == "'static",
            },
            ("generic", name) => Self::Parameter(text(name).into()),
            ("resolved_path", path) => Self::named(document, path),
            ("dyn_trait", object) => {
                Self::Other(format!("dyn {}", last_name(&object["traits"][0]["trait"])))
            }
            ("impl_trait", bounds) => {
                Self::Other(format!("impl {}", last_name(&bounds[0]["trait_bound"]["trait"])))
            }
            ("qualified_path", path) => {
                Self::Other(format!("{}::{}", inner(&path["self_type"]), text(&path["name"])))
            }
            ("raw_pointer", pointer) => {
                let kind = if pointer["is_mutable"] == true { "mut" } else { "const" };
                Self::Other(format!("*{kind} {}", inner(&pointer["type"])))
            }
            (other, _) => Self::Other(other.replace('_', " ")),
        }
    }

    fn primitive(name: &str) -> Self {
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
        let written =
            list(&path["args"]["angle_bracketed"]["args"]).iter().map(|argument| &argument["type"]);
        let mut arguments: Vec<_> =
            written.filter(|ty| !ty.is_null()).map(|ty| Self::read(document, ty)).collect();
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
            _ => Self::Named { name, arguments },
        }
    }

    pub(super) fn name_of(document: &Document, id: &Value) -> Option<String> {
        let mut path = document.definition_path(id);
        *path.first_mut()? = if document.is_own(id) { "crate" } else { path[0] };
        Some(path.join("::"))
    }

    /// Replaces each of the parameters called `names` by its argument.
    pub fn substitute(&self, names: &[String], arguments: &[Type]) -> Self {
        let inner = |ty: &Type| ty.substitute(names, arguments);
        match self {
            Self::Parameter(name) => names
                .iter()
                .zip(arguments)
                .find(|(known, _)| *known == name)
                .map_or(self, |(_, ty)| ty)
                .clone(),
            Self::Tuple(fields) => Self::Tuple(fields.iter().map(inner).collect()),
            Self::Slice(item) => Self::Slice(Box::new(inner(item))),
            Self::Array(item, len) => Self::Array(Box::new(inner(item)), *len),
            &Self::Reference { ref to, mutable, is_static } => {
                Self::Reference { to: Box::new(inner(to)), mutable, is_static }
            }
            Self::Named { name, arguments } => {
                Self::Named { name: name.clone(), arguments: arguments.iter().map(inner).collect() }
            }
            other => other.clone(),
        }
    }

    /// The name and the arguments of a type from the standard library, without its module.
    pub fn standard(&self) -> Option<(&str, &[Type])> {
        let Self::Named { name, arguments } = self else { return None };
        let (first, last) = (name.split("::").next()?, name.rsplit("::").next()?);
        ["core", "alloc", "std"].contains(&first).then_some((last, arguments))
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Reference { to, .. } => to.peeled(),
            _ => self,
        }
    }
}

pub(super) fn type_parameters(generics: &Value) -> impl Iterator<Item = &Value> {
    list(&generics["params"]).iter().filter(|parameter| !parameter["kind"]["type"].is_null())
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
            Self::Parameter(text) | Self::Other(text) => f.write_str(text),
        }
    }
}
