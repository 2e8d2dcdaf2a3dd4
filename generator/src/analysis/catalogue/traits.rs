//! Reads what a double has to write in order to implement a trait.

use serde_json::Value;

use super::rustdoc::{Document, list, tagged, text};
use super::types::type_parameters;
use crate::model::{TraitBound, Type};

pub struct TraitDeclaration {
    /// The type parameters, each with any default.
    pub parameters: Vec<(String, Option<Type>)>,
    pub supertraits: Vec<TraitBound>,
    pub associated_types: Vec<(String, Vec<TraitBound>)>,
    pub methods: Vec<Method>,
    /// What `#[async_trait]` needs in its parentheses, if the trait has that attribute.
    pub async_trait: Option<&'static str>,
}

pub struct Method {
    pub name: String,
    /// `self`, `&self` or `&mut self`.
    pub receiver: &'static str,
    pub parameters: Vec<(String, Type)>,
    /// The result, which an async method gives when it is awaited.
    pub output: Type,
    pub is_async: bool,
}

impl TraitDeclaration {
    /// A trait that stands for something else than a collaborator has none: one that is `unsafe`, or
    /// requires a constant, a constructor or a generic method.
    pub(super) fn read(document: &Document, item: &Value) -> Option<Self> {
        let inner = &item["inner"]["trait"];
        (inner["is_unsafe"] != true).then_some(())?;
        let parameter = |one: &Value| (text(&one["name"]).into(), Type::default_of(document, one));
        let mut declaration = Self {
            parameters: type_parameters(&inner["generics"]).map(parameter).collect(),
            supertraits: TraitBound::list(document, &inner["bounds"]),
            associated_types: Vec::new(),
            methods: Vec::new(),
            async_trait: None,
        };
        for member in document.items(&inner["items"]) {
            match tagged(&member["inner"]) {
                ("assoc_type", ty) if list(&ty["generics"]["params"]).is_empty() => {
                    let bounds = TraitBound::list(document, &ty["bounds"]);
                    declaration.associated_types.push((text(&member["name"]).into(), bounds));
                }
                ("assoc_const", constant) if !constant["value"].is_null() => {}
                ("function", function) if function["has_body"] != true => {
                    let method = declaration.method(document, member)?;
                    declaration.methods.push(method);
                }
                // A dependency may pass the buffers on in a form of its own, which a double cannot fill.
                ("function", _) if document.root_name != "crate" => {
                    let method = declaration.method(document, member);
                    let fills =
                        |it: &Method| it.parameters.iter().any(|(_, ty)| buffer_item(ty).is_some());
                    declaration.methods.extend(method.filter(fills));
                }
                ("function", _) => {}
                _ => return None,
            }
        }
        Some(declaration)
    }

    fn method(&mut self, document: &Document, item: &Value) -> Option<Method> {
        let function = &item["inner"]["function"];
        let generics = list(&function["generics"]["params"]);
        let is_plain = function["header"]["is_unsafe"] != true
            && generics.iter().all(|it| !it["kind"]["lifetime"].is_null());
        let inputs = list(&function["sig"]["inputs"]).iter();
        let mut inputs =
            inputs.map(|input| (text(&input[0]).to_owned(), Type::read(document, &input[1])));
        let own = Type::Parameter("Self".into());
        let receiver = match inputs.next().filter(|(name, _)| is_plain && name == "self")?.1 {
            Type::Reference { to, mutable: true, .. } if *to == own => "&mut self",
            Type::Reference { to, .. } if *to == own => "&self",
            by_value => (by_value == own).then_some("self")?,
        };
        let mut output = Type::read(document, &function["sig"]["output"]);
        let mut is_async = function["header"]["is_async"] == true;
        let is_boxed = generics.iter().any(|it| it["name"] == "'async_trait");
        if let Some(future) =
            output.future().filter(|_| is_boxed || matches!(output, Type::Impl(_)))
        {
            let arguments = if future.markers.is_empty() { "(?Send)" } else { "" };
            self.async_trait = self.async_trait.or(is_boxed.then_some(arguments));
            (output, is_async) = (future.associated("Output")?.clone(), true);
        }
        // A declaration may have a pattern or `_` in the place of a name.
        let named = inputs.enumerate().map(|(at, (name, ty)): (usize, (String, Type))| {
            let is_name = name.starts_with(char::is_alphabetic) && !name.contains([' ', '(', '{']);
            (if is_name { name } else { format!("argument{at}") }, ty)
        });
        let parameters: Vec<_> = named.collect();
        let without_projections = |ty: &Type| {
            ty.map(&mut |part| {
                if matches!(part, Type::Associated { .. }) { Type::UNIT } else { part }
            })
        };
        let types = parameters.iter().map(|(_, ty)| ty).chain([&output]).map(without_projections);
        let is_open = types
            .into_iter()
            .any(|ty| ty.any(|part| *part == own || matches!(part, Type::Impl(_))));
        (!is_open).then(|| Method {
            name: text(&item["name"]).into(),
            receiver,
            parameters,
            output,
            is_async,
        })
    }
}

impl Method {
    /// The name of each parameter through which it answers, and the type of that one's items.
    pub fn buffers(&self) -> impl Iterator<Item = (&str, &Type)> {
        self.parameters.iter().filter_map(|(name, ty)| Some((name.as_str(), buffer_item(ty)?)))
    }
}

/// The `T` of a `&mut [T]`, if that is a number or a parameter of the trait.
fn buffer_item(ty: &Type) -> Option<&Type> {
    let Type::Reference { to, mutable: true, .. } = ty else { return None };
    let Type::Slice(item) = &**to else { return None };
    matches!(**item, Type::Int(_) | Type::Parameter(_)).then_some(item)
}
