//! The numbers in a state, of which the automatic progress measure is a weighted sum.

use crate::analysis::Catalogue;
use crate::model::{ItemPath, Type};

/// Fields of fields are followed this far, and a type has this many at most.
const DEEPEST: usize = 6;
const MOST_FIELDS: usize = 256;

/// One number in a state, or one for each item of a list.
pub struct Field {
    pub way: Vec<Hop>,
    pub reading: Reading,
}

#[derive(Clone, PartialEq)]
pub enum Hop {
    Field(String),
    Items,
    Pointer,
}

pub enum Reading {
    /// An integer or a `bool`.
    Number,
    Length,
    IsSome,
    /// The position of the value's variant among these.
    Variant(Vec<ItemPath>),
}

impl Field {
    /// The name of the field's `nth` number. The items of nested lists are counted through.
    pub fn name(&self, nth: usize) -> String {
        let innermost = self.way.iter().rposition(|hop| *hop == Hop::Items);
        let hops = self.way.iter().enumerate().map(|(at, hop)| match hop {
            Hop::Field(name) => format!(".{name}"),
            Hop::Items if Some(at) == innermost => format!("[{nth}]"),
            Hop::Items => "[..]".into(),
            Hop::Pointer => String::new(),
        });
        let path = format!("self{}", hops.collect::<String>());
        let path = path
            .strip_prefix("self.")
            .filter(|rest| !rest.starts_with(char::is_numeric))
            .unwrap_or(&path);
        match self.reading {
            Reading::Variant(_) if self.way.is_empty() => "self as i64".into(),
            Reading::Number | Reading::Variant(_) => path.into(),
            Reading::Length => format!("{path}.len()"),
            Reading::IsSome => format!("{path}.is_some()"),
        }
    }
}

/// The fields of a type that code in `module` can see.
pub(super) fn of(ty: &Type, catalogue: &Catalogue, module: &ItemPath) -> Vec<Field> {
    let mut finder = Finder { catalogue, module, found: Vec::new() };
    finder.visit(ty, &[]);
    finder.found
}

struct Finder<'a> {
    catalogue: &'a Catalogue,
    module: &'a ItemPath,
    found: Vec<Field>,
}

impl Finder<'_> {
    fn visit(&mut self, ty: &Type, way: &[Hop]) {
        if way.len() > DEEPEST || self.found.len() >= MOST_FIELDS {
            return;
        }
        let further = |hop| [way, &[hop]].concat();
        let mut read = |reading| self.found.push(Field { way: way.into(), reading });
        match (ty, ty.standard(), self.catalogue.definition(ty)) {
            (Type::Bool | Type::Int(_), ..) => read(Reading::Number),
            (Type::Array(item, _) | Type::GenericArray(item, _) | Type::Slice(item), ..) => {
                self.visit(item, &further(Hop::Items))
            }
            (Type::Tuple(parts), ..) => parts
                .iter()
                .enumerate()
                .for_each(|(at, part)| self.visit(part, &further(Hop::Field(at.to_string())))),
            (_, Some(("Vec" | "VecDeque", [item, ..])), _) => {
                read(Reading::Length);
                self.visit(item, &further(Hop::Items));
            }
            (_, Some(("String" | "BTreeSet" | "BTreeMap" | "LinkedList", _)), _) => {
                read(Reading::Length)
            }
            (_, Some(("Option", _)), _) => read(Reading::IsSome),
            (_, Some(("Box" | "Rc" | "Arc", [to, ..])), _) => {
                self.visit(to, &further(Hop::Pointer))
            }
            // Another `==` than the derived one may ignore a field, which then is no part of the state.
            (.., Some(own)) if own.traits.iter().all(|name| name != "StructuralPartialEq") => {}
            (.., Some(own)) if own.is_enum => {
                if let Some(path) = self.catalogue.path_from(&own.item, Some(self.module)) {
                    read(Reading::Variant(
                        own.variants.iter().map(|one| path.join(&one.name)).collect(),
                    ));
                }
            }
            (Type::Named { arguments, .. }, _, Some(own)) => {
                let fields = own.variants.iter().flat_map(|only| &only.fields);
                for field in fields.filter(|field| field.visibility.includes(Some(self.module))) {
                    self.visit(
                        &field.ty.substitute(&own.type_parameters, arguments),
                        &further(Hop::Field(field.name.clone())),
                    );
                }
            }
            _ => {}
        }
    }
}
