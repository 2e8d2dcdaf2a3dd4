//! Turns rustdoc's items into the catalogue's.

use std::collections::HashMap;

use serde_json::Value;

use super::rustdoc::{Document, has_attribute, list, tagged, text};
use super::types::{last_name, type_parameters};
use super::{Catalogue, Field, Function, Item, ItemPath, Module, Owner, Parameter, Style, Type};
use super::{TypeDefinition, Variant, Visibility, paths};
use crate::project::Unit;
use crate::source::Place;

pub fn read(document: &Document, unit: &Unit) -> Catalogue {
    // A crate that no test can link has no public paths.
    let public = if unit.rlib.is_some() { paths::public_paths(document) } else { HashMap::new() };
    let reader = Reader { document, unit, public };
    let modules = document.own("module").into_iter().map(|module| {
        (
            reader.item(module).path,
            Module { visibility: Visibility::of(module), place: reader.place(module) },
        )
    });
    let types = [document.own("struct"), document.own("enum")].concat().into_iter();
    let types = types
        .filter_map(|ty| Some((Type::name_of(document, &ty["id"])?, reader.type_definition(ty))));
    Catalogue { functions: reader.functions(), types: types.collect(), modules: modules.collect() }
}

struct Reader<'a> {
    document: &'a Document,
    unit: &'a Unit,
    public: HashMap<String, ItemPath>,
}

impl Reader<'_> {
    fn item(&self, item: &Value) -> Item {
        let names = self.document.definition_path(&item["id"]).into_iter().skip(1);
        Item {
            path: ItemPath(names.map(String::from).collect()),
            public_path: self.public.get(&item["id"].to_string()).cloned(),
            visibility: Visibility::of(item),
        }
    }

    fn place(&self, item: &Value) -> Option<Place> {
        let file = self.unit.invocation.resolve(item["span"]["filename"].as_str()?);
        Some(Place { file, line: item["span"]["begin"][0].as_u64()? as usize })
    }

    fn functions(&self) -> Vec<Function> {
        let document = self.document;
        let mut functions = Vec::new();
        for module in document.own("module") {
            for item in document.items(&module["inner"]["module"]["items"]) {
                functions.extend(self.function(item, || Owner::Free(self.item(item)), false));
            }
        }
        for block in document
            .own("impl")
            .into_iter()
            .filter(|block| !has_attribute(block, "automatically_derived"))
        {
            let inner = &block["inner"]["impl"];
            let owner = || match (Type::read(document, &inner["for"]), &inner["trait"]) {
                (on, Value::Null) => Owner::Inherent(on),
                (on, of) => Owner::TraitImpl { on, of: last_name(of).into() },
            };
            if inner["blanket_impl"].is_null() {
                let methods = document.items(&inner["items"]);
                functions.extend(
                    methods.filter_map(|item| self.function(item, owner, is_generic(inner))),
                );
            }
        }
        for declared in document.own("trait") {
            let methods = document.items(&declared["inner"]["trait"]["items"]);
            functions.extend(methods.filter_map(|item| {
                self.function(item, || Owner::Trait(self.item(declared)), true)
            }));
        }
        functions.sort_by(|a, b| a.place.cmp(&b.place));
        functions
    }

    fn function(
        &self,
        item: &Value,
        owner: impl Fn() -> Owner,
        in_generic: bool,
    ) -> Option<Function> {
        let function = &item["inner"]["function"];
        if function["has_body"] != true {
            return None;
        }
        let owner = owner();
        let read = |ty: &Value| match (&owner, Type::read(self.document, ty)) {
            (Owner::Inherent(own) | Owner::TraitImpl { on: own, .. }, ty) => {
                ty.substitute(&["Self".into()], std::slice::from_ref(own))
            }
            (_, ty) => ty,
        };
        let inputs = list(&function["sig"]["inputs"]).iter();
        let mut headings = text(&item["docs"]).lines().filter(|line| line.starts_with('#'));
        Some(Function {
            name: text(&item["name"]).into(),
            visibility: Visibility::of(item),
            place: self.place(item)?,
            parameters: inputs
                .map(|input| Parameter { name: text(&input[0]).into(), ty: read(&input[1]) })
                .collect(),
            output: read(&function["sig"]["output"]),
            is_unsafe: function["header"]["is_unsafe"] == true,
            is_async: function["header"]["is_async"] == true,
            is_generic: in_generic || is_generic(function),
            documents_panics: headings
                .any(|heading| heading.trim_start_matches(['#', ' ']).starts_with("Panic")),
            owner,
        })
    }

    fn type_definition(&self, item: &Value) -> TypeDefinition {
        let (kind, inner) = tagged(&item["inner"]);
        let impls = self.document.items(&inner["impls"]).map(|block| &block["inner"]["impl"]);
        let impls =
            impls.filter(|block| block["blanket_impl"].is_null() && block["is_negative"] != true);
        // `PartialEq<Other>` does not compare the type with itself.
        let plain = impls
            .filter(|block| list(&block["trait"]["args"]["angle_bracketed"]["args"]).is_empty());
        TypeDefinition {
            item: self.item(item),
            type_parameters: type_parameters(&inner["generics"])
                .map(|p| text(&p["name"]).into())
                .collect(),
            is_enum: kind == "enum",
            variants: match kind {
                "enum" => {
                    self.document.items(&inner["variants"]).map(|one| self.variant(one)).collect()
                }
                _ => vec![self.variant(item)],
            },
            traits: plain.map(|block| last_name(&block["trait"]).into()).collect(),
        }
    }

    fn variant(&self, item: &Value) -> Variant {
        let (style, ids) = match tagged(&tagged(&item["inner"]).1["kind"]) {
            ("tuple", ids) => (Style::Tuple, ids),
            (_, Value::Null) => (Style::Unit, &Value::Null),
            (_, named) => (Style::Named, &named["fields"]),
        };
        let fields = self.document.items(ids).map(|field| Field {
            name: text(&field["name"]).into(),
            ty: Type::read(self.document, &field["inner"]["struct_field"]),
            visibility: Visibility::of(field),
        });
        let is_non_exhaustive = has_attribute(item, "non_exhaustive");
        Variant {
            name: text(&item["name"]).into(),
            style,
            fields: fields.collect(),
            is_non_exhaustive,
        }
    }
}

fn is_generic(item: &Value) -> bool {
    list(&item["generics"]["params"])
        .iter()
        .any(|parameter| parameter["kind"]["lifetime"].is_null())
}
