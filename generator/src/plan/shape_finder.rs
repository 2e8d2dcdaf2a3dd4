//! Decides how a test looks at a value of each type.

use super::bindings::Bindings;
use super::debug_text;
use super::instantiate::Chooser;
use crate::analysis::{Catalogue, TypeDefinition};
use crate::model::{
    Constructor, Function, Inspector, IntType, ItemPath, ListKind, Owner, Pointer, ResultShape,
    Style, TextKind, Type, VariantShape,
};

/// Below this many of the crate's own types, a value is seen through `Debug`.
const DEEPEST: usize = 3;
const MOST_GETTERS: usize = 10;

/// Makes shapes for a test that is in the module `from`, or else in another crate.
pub(super) struct ShapeFinder<'a> {
    pub catalogue: &'a Catalogue,
    pub from: Option<&'a ItemPath>,
}

impl ShapeFinder<'_> {
    pub fn shape(&self, ty: &Type) -> ResultShape {
        self.nested(ty, &[])
    }

    /// The shape of the variable that holds what a `&mut` argument points to.
    pub fn owner_of(&self, referent: &Type) -> ResultShape {
        let has_state = self.catalogue.is_compared && self.catalogue.definition(referent).is_some();
        match (referent, self.shape(referent)) {
            (Type::Str, _) => ResultShape::Text(TextKind::String),
            (_, ResultShape::Sealed(mut inspectors)) if has_state => {
                inspectors.push((Inspector::State, ResultShape::Opaque));
                ResultShape::Sealed(inspectors)
            }
            (_, shape) => shape,
        }
    }

    /// `outer` has the names of the types that this one is inside.
    fn nested(&self, ty: &Type, outer: &[&str]) -> ResultShape {
        let inner = |ty: &Type| Box::new(self.nested(ty, outer));
        let prelude = |name, fields: &[&Type]| VariantShape {
            constructor: Constructor::Prelude(name),
            style: if fields.is_empty() { Style::Unit } else { Style::Tuple },
            fields: fields.iter().map(|field| ("0".to_owned(), *inner(field))).collect(),
            is_literal: self.has_eq_and_debug(ty),
            may_gain_fields: false,
            unwraps: true,
        };
        match (ty, ty.standard()) {
            (Type::Never, _) => ResultShape::Never,
            (Type::Bool, _) => ResultShape::Bool,
            (Type::Char, _) => ResultShape::Char,
            (Type::Int(int), _) => ResultShape::Int(*int),
            (&Type::Float { single }, _) => ResultShape::Float { single },
            (Type::Str, _) => ResultShape::Text(TextKind::Str),
            (Type::Tuple(fields), _) => {
                ResultShape::Tuple(fields.iter().map(|field| *inner(field)).collect())
            }
            (Type::Slice(item), _) => ResultShape::List(inner(item), ListKind::Slice),
            (Type::Array(item, _), _) => ResultShape::List(inner(item), ListKind::Array),
            (Type::Reference { to, mutable, .. }, _) => ResultShape::Pointer(
                inner(to),
                if *mutable { Pointer::Mutable } else { Pointer::Shared },
            ),
            (Type::Dyn(bound), _) if ["Error", "Display"].contains(&bound.short()) => {
                ResultShape::Displayed
            }
            (Type::Impl(bounds), _) if bounds.iter().any(|bound| bound.short() == "Display") => {
                ResultShape::Displayed
            }
            (_, Some(("String", _))) => ResultShape::Text(TextKind::String),
            (_, Some(("Cow", [Type::Str]))) => ResultShape::Text(TextKind::Cow),
            (_, Some(("Vec", [item]))) => ResultShape::List(inner(item), ListKind::Vec),
            (_, Some(("Box", [to]) | ("Cow", [to @ Type::Slice(_)]))) => {
                ResultShape::Pointer(inner(to), Pointer::Box)
            }
            (_, Some(("Option", [some]))) => {
                ResultShape::Enum(vec![prelude("None", &[]), prelude("Some", &[some])])
            }
            (_, Some(("Result", [ok, error]))) => {
                let variant = |name, own, other| VariantShape {
                    unwraps: self.catalogue.has_debug(other),
                    ..prelude(name, &[own])
                };
                ResultShape::Enum(vec![variant("Ok", ok, error), variant("Err", error, ok)])
            }
            (Type::Named { name, .. }, _) if name == "core::cmp::Ordering" => {
                let variant = |name| VariantShape {
                    constructor: Constructor::Ordering(name),
                    ..prelude(name, &[])
                };
                ResultShape::Enum(["Less", "Equal", "Greater"].map(variant).into())
            }
            (_, Some((name @ ("HashMap" | "HashSet"), arguments))) => {
                let entry: Vec<_> = arguments
                    .iter()
                    .take(if name == "HashMap" { 2 } else { 1 })
                    .map(|ty| *inner(ty))
                    .collect();
                ResultShape::Unordered(if entry.first().is_some_and(ResultShape::is_key) {
                    entry
                } else {
                    Vec::new()
                })
            }
            (_, Some(("Cursor", [buffer]))) => ResultShape::Sealed(vec![
                number("position", "u64"),
                (Inspector::Getter("get_ref".into()), *inner(&Type::shared(buffer.clone()))),
            ]),
            // The `Debug` texts of these have the standard library's private fields.
            (_, Some((name, _)))
                if name == "Map" || name.ends_with("Entry") || name.contains("Iter") =>
            {
                ResultShape::Sealed(Vec::new())
            }
            (_, Some((name, _))) if name.contains("Addr") || name.starts_with("NonZero") => {
                ResultShape::Displayed
            }
            // A document reads best whole.
            (Type::Named { name, .. }, _) if name == "serde_json::value::Value" => {
                ResultShape::Displayed
            }
            (_, Some(("Path" | "PathBuf", _))) => {
                let text = Type::from_std("option::Option", vec![Type::shared(Type::Str)]);
                ResultShape::Sealed(vec![(Inspector::Getter("to_str".into()), *inner(&text))])
            }
            (_, Some(("Duration", _))) => duration(),
            (_, Some(("SystemTime", _))) => {
                ResultShape::Sealed(vec![(Inspector::SinceEpoch, duration())])
            }
            // The `Debug` text of the standard library's errors is the likelier to change.
            (_, Some((name, _))) if name.ends_with("Error") => ResultShape::Displayed,
            // The `Debug` text of another crate's error may hold a backtrace.
            (Type::Named { name, .. }, None)
                if (name.ends_with("Error") || name.ends_with("::Report"))
                    && !name.starts_with("crate::")
                    && self.catalogue.definition(ty).is_none() =>
            {
                ResultShape::Displayed
            }
            (Type::Named { name, arguments }, _)
                if outer.len() < DEEPEST && !outer.contains(&name.as_str()) =>
            {
                let own =
                    self.catalogue.definition(ty).filter(|own| !self.only_wraps_texts(ty, own));
                let outer = [outer, &[name]].concat();
                own.and_then(|own| self.own(ty, own, arguments, &outer))
                    .unwrap_or_else(|| self.sealed(ty, &outer))
            }
            _ => self.printed(ty),
        }
    }

    /// A value is seen through `Display` or `Debug`, or else not at all.
    fn printed(&self, ty: &Type) -> ResultShape {
        if self.has_display(ty) {
            return ResultShape::Displayed;
        }
        if debug_text::shows_private_names(ty, self.catalogue, self.from) {
            ResultShape::Sealed(Vec::new())
        } else if debug_text::may_show_private_names(ty, self.catalogue, self.from) {
            ResultShape::Sealed(vec![(Inspector::Debug, ResultShape::Opaque)])
        } else {
            ResultShape::Opaque
        }
    }

    fn has_display(&self, ty: &Type) -> bool {
        let own = self.catalogue.definition(ty);
        own.is_some_and(|own| {
            own.implements("Display") && !self.catalogue.has_method(ty, "to_string")
        })
    }

    /// Whether each variant of an enum only wraps a type with private fields, and all have their texts.
    fn only_wraps_texts(&self, ty: &Type, own: &TypeDefinition) -> bool {
        let is_sealed =
            |inner: &TypeDefinition| !inner.is_enum && !inner.variants[0].is_writable(self.from);
        let fields = Vec::from_iter(own.variants.iter().flat_map(|it| &it.fields).map(|it| &it.ty));
        own.is_enum
            && self.has_display(ty)
            && !own.implements("Error")
            && fields.len() > 1
            && own.variants.iter().all(|it| it.fields.len() <= 1)
            && fields.iter().all(|it| {
                self.has_display(it) && self.catalogue.definition(it).is_some_and(is_sealed)
            })
    }

    fn sealed(&self, ty: &Type, outer: &[&str]) -> ResultShape {
        let receiver = Type::shared(ty.clone());
        let is_simple = |ty: &Type| {
            !ty.any(|part| match part {
                Type::Bool
                | Type::Char
                | Type::Int(_)
                | Type::Str
                | Type::Reference { .. }
                | Type::Float { .. }
                | Type::Slice(_)
                | Type::Array(..)
                | Type::Tuple(_) => false,
                other => {
                    !matches!(other.standard(), Some(("Option" | "String" | "Vec", _)))
                        && !self.is_plain_enum(other)
                }
            })
        };
        let methods =
            self.catalogue.index.taking(ty).iter().map(|at| self.catalogue.function(at.0));
        let contents = methods.clone().find_map(|function| {
            let [only] = &function.parameters[..] else { return None };
            let mut bindings = Bindings::default();
            let is_view = ["as_slice", "as_str"].contains(&function.name.as_str())
                && matches!(function.owner, Owner::Inherent(_))
                && function.visibility.includes(self.from)
                && bindings.unify(&only.ty, &receiver);
            is_view.then(|| {
                (Inspector::Getter(function.name.clone()), bindings.apply(&function.output))
            })
        });
        // Of a dependency's list or string, only the contents are this crate's doing.
        let is_foreign =
            self.catalogue.definition(ty).is_some_and(|own| own.item.path.is_foreign());
        if let Some((getter, view)) = contents.filter(|_| is_foreign) {
            return ResultShape::Sealed(vec![
                (getter, self.nested(&view, outer)),
                (Inspector::Debug, ResultShape::Opaque),
            ]);
        }
        let items = methods.clone().find_map(|function| {
            let item = self.item_of(function, &receiver).filter(is_simple)?;
            Some((Inspector::Items, ResultShape::List(Box::new(self.shape(&item)), ListKind::Vec)))
        });
        let getters = methods.filter(|function| {
            matches!(&function.parameters[..], [only] if only.name == "self" && Bindings::fits(&only.ty, &receiver))
                && matches!(function.owner, Owner::Inherent(_))
                && function.visibility.includes(self.from)
                && !(function.is_unsafe || function.is_async || function.own_generics > 0)
                && function.output != Type::UNIT
                && !function.is_undocumented
                // How much is allocated is left to the standard library, and may change.
                && !function.name.contains("capacity")
                && !self.catalogue.is_shadowed(function)
                && is_simple(&function.output)
        });
        let getters = getters
            .take(MOST_GETTERS)
            .map(|getter| (Inspector::Getter(getter.name.clone()), self.shape(&getter.output)));
        let mut inspectors: Vec<_> = self
            .has_display(ty)
            .then_some((Inspector::Display, ResultShape::Displayed))
            .into_iter()
            .chain(items)
            .chain(getters)
            .collect();
        if inspectors.is_empty() {
            return self.printed(ty);
        }
        if !debug_text::shows_private_fields(ty, self.catalogue, self.from) {
            inspectors.push((Inspector::Debug, ResultShape::Opaque));
        }
        ResultShape::Sealed(inspectors)
    }

    /// What a function's iterator gives, if that function is the `receiver`'s own `iter`.
    fn item_of(&self, function: &Function, receiver: &Type) -> Option<Type> {
        let ([only], mut bindings) = (&function.parameters[..], Bindings::default()) else {
            return None;
        };
        let is_it = function.name == "iter"
            && matches!(function.owner, Owner::Inherent(_))
            && function.visibility.includes(self.from)
            && !(function.is_unsafe || function.is_undocumented || function.promises_no_order())
            && bindings.unify(&only.ty, receiver);
        let iterator = is_it.then(|| bindings.apply(&function.output))?;
        Chooser::new(self.catalogue).associated(&iterator, "Item", Some("Iterator"))
    }

    /// Whether a type is an enum whose fields are at most such enums, so that its shape is small.
    fn is_plain_enum(&self, ty: &Type) -> bool {
        let is_enum = |ty: &Type, is_plain: &dyn Fn(&Type) -> bool| {
            let own = self.catalogue.definition(ty).filter(|own| {
                own.is_enum && own.variants.iter().all(|variant| !variant.is_non_exhaustive)
            });
            own.is_some_and(|own| {
                self.catalogue.path_from(&own.item, self.from).is_some()
                    && own
                        .variants
                        .iter()
                        .flat_map(|variant| &variant.fields)
                        .all(|field| is_plain(&field.ty))
            })
        };
        is_enum(ty, &|inner| is_enum(inner, &|_| false))
    }

    fn own(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        arguments: &[Type],
        outer: &[&str],
    ) -> Option<ResultShape> {
        let path = self.catalogue.path_from(&own.item, self.from);
        let mut variants = Vec::new();
        for variant in &own.variants {
            let visible = variant
                .fields
                .iter()
                .filter(|it| it.visibility.includes(self.from) && !it.is_undocumented);
            let fields: Vec<_> = visible
                .map(|f| {
                    (
                        f.name.clone(),
                        self.nested(&f.ty.substitute(&own.type_parameters, arguments), outer),
                    )
                })
                .collect();
            let sees_all = fields.len() == variant.fields.len();
            if !sees_all && (fields.is_empty() || own.implements("Debug")) {
                return None;
            }
            let is_open = sees_all && (self.from.is_some() || !variant.is_non_exhaustive);
            let constructor = match (path.clone(), own.is_enum) {
                (path, true) => Constructor::Variant(path?, variant.name.clone()),
                (path, false) => path.map_or(Constructor::Unnameable, Constructor::Struct),
            };
            // Only a pattern with braces can match a variant that may gain fields.
            let style = if is_open { variant.style } else { Style::Named };
            let is_literal = is_open && path.is_some() && self.has_eq_and_debug(ty);
            variants.push(VariantShape {
                constructor,
                style,
                fields,
                is_literal,
                may_gain_fields: !is_open,
                unwraps: false,
            });
        }
        Some(if own.is_enum {
            ResultShape::Enum(variants)
        } else {
            ResultShape::Struct(variants.pop()?)
        })
    }

    fn has_eq_and_debug(&self, ty: &Type) -> bool {
        let all = |types: &[Type]| types.iter().all(|ty| self.has_eq_and_debug(ty));
        match ty {
            Type::Slice(inner) | Type::Array(inner, _) | Type::Reference { to: inner, .. } => {
                self.has_eq_and_debug(inner)
            }
            Type::Tuple(fields) => fields.len() <= 12 && all(fields),
            Type::Named { name, arguments } => {
                let implements = |own: &TypeDefinition| {
                    // Only a derived `==` is sure to hold of a value and its literal.
                    ["StructuralPartialEq", "Debug"].iter().all(|name| own.implements(name))
                };
                let is_known = ty.standard().is_some_and(|(short, _)| {
                    const COMPARABLE: [&str; 9] = [
                        "String",
                        "Vec",
                        "Option",
                        "Result",
                        "Box",
                        "Cow",
                        "Duration",
                        "Ordering",
                        "Infallible",
                    ];
                    COMPARABLE.contains(&short)
                        || name.starts_with("core::num::")
                        || name == "core::fmt::Error"
                });
                (is_known || self.catalogue.definition(ty).is_some_and(implements))
                    && all(arguments)
            }
            Type::Bool
            | Type::Char
            | Type::Int(_)
            | Type::Float { .. }
            | Type::Str
            | Type::Const(_) => true,
            _ => false,
        }
    }
}

fn duration() -> ResultShape {
    ResultShape::Sealed(vec![number("as_secs", "u64"), number("subsec_nanos", "u32")])
}

/// A getter that gives an integer of this type.
fn number(getter: &str, ty: &str) -> (Inspector, ResultShape) {
    let ty = IntType::named(ty).expect("it is the name of an integer type");
    (Inspector::Getter(getter.into()), ResultShape::Int(ty))
}
