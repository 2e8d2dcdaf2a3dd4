//! Reads types from rustdoc's JSON.

use serde_json::Value;

use super::rustdoc::{Document, list, tagged, text};
use crate::model::{TraitBound, Type, is_standard};

pub(super) fn type_parameters(generics: &Value) -> impl Iterator<Item = &Value> {
    list(&generics["params"]).iter().filter(|parameter| {
        parameter["kind"]["lifetime"].is_null() && parameter["kind"]["type"]["is_synthetic"] != true
    })
}

/// The last name in a path as it was written.
pub(super) fn last_name(path: &Value) -> &str {
    text(&path["path"]).rsplit("::").next().unwrap_or_default()
}

impl Type {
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
                let traits = list(&object["traits"]).iter().map(|one| &one["trait"]);
                let markers = traits.skip(1).map(|path| last_name(path).into()).collect();
                Self::Dyn(TraitBound {
                    markers,
                    ..TraitBound::read(document, &object["traits"][0]["trait"])
                })
            }
            ("impl_trait", bounds) => Self::Impl(TraitBound::list(document, bounds)),
            ("qualified_path", path) => {
                Self::Associated { of: inner(&path["self_type"]), name: text(&path["name"]).into() }
            }
            ("function_pointer", pointer) => {
                let abi = Some(tagged(&pointer["header"]["abi"]).0).filter(|abi| *abi != "Rust");
                let markers = Vec::from_iter(
                    abi.map(|abi| if abi == "C" { abi.into() } else { abi.to_lowercase() }),
                );
                Self::FnPointer(TraitBound {
                    markers: markers.into(),
                    ..TraitBound::of_signature(document, &pointer["sig"])
                })
            }
            ("raw_pointer", pointer) => {
                let kind = if pointer["is_mutable"] == true { "mut" } else { "const" };
                Self::Other(format!("*{kind} {}", inner(&pointer["type"])))
            }
            (other, _) => Self::Other(other.replace('_', " ")),
        }
    }

    /// The type and const arguments of a path.
    pub(super) fn arguments(document: &Document, path: &Value) -> Vec<Self> {
        let written = list(&path["args"]["angle_bracketed"]["args"]).iter();
        let read = written.filter_map(|argument| match tagged(argument) {
            ("type", ty) => Some(Self::read(document, ty)),
            ("const", constant) => Some(Self::of_const(text(&constant["expr"]))),
            _ => None,
        });
        read.collect()
    }

    /// The default of a type or const parameter.
    pub(super) fn default_of(document: &Document, parameter: &Value) -> Option<Self> {
        match &tagged(&parameter["kind"]).1["default"] {
            Value::Null => None,
            constant if !parameter["kind"]["const"].is_null() => {
                Some(Self::of_const(text(constant)))
            }
            ty => Some(Self::read(document, ty)),
        }
    }

    fn of_const(source: &str) -> Self {
        match syn::parse_str::<syn::Lit>(source) {
            Ok(_) => Self::Const(source.into()),
            Err(_) => Self::Parameter(source.into()),
        }
    }

    pub(super) fn name_of(document: &Document, id: &Value) -> Option<String> {
        let mut path = document.definition_path(id);
        let root = path.first_mut()?;
        if document.is_own(id) {
            *root = &document.root_name;
        }
        Some(path.join("::"))
    }

    fn named(document: &Document, path: &Value) -> Self {
        let mut arguments = Self::arguments(document, path);
        let (kind, definition) = tagged(&document.item(&path["id"])["inner"]);
        let parameters: Vec<_> = type_parameters(&definition["generics"]).collect();
        // A default may be `Self`, or name the type itself, so only simple ones are followed.
        let omitted = parameters.iter().skip(arguments.len());
        let omitted = omitted
            .take_while(|p| p["kind"]["type"]["default"]["resolved_path"]["id"] != path["id"]);
        let names: Vec<_> = parameters.iter().map(|p| text(&p["name"]).to_owned()).collect();
        for default in omitted.map_while(|parameter| Self::default_of(document, parameter)) {
            // A default may name the parameters before it.
            arguments.push(default.substitute(&names[..arguments.len()], &arguments));
        }
        if kind == "type_alias" {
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
}
