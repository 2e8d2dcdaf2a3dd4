//! The types that stand in for a `dyn Trait`, and for what no test can own.

use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{Form, Slot};
use super::speller::Position;
use super::standard;
use crate::model::{Recipe, Template, Type};

impl RecipeBuilder<'_> {
    /// A type that can be built, and that a reference or a box of `ty` coerces from.
    pub(super) fn stand_in(&self, ty: &Type, context: BuildContext) -> Type {
        let implementor = match (ty, context.factory) {
            (Type::Dyn(_), Some(factory)) => Some(self.product(factory)),
            (Type::Dyn(bound), None) => {
                let usual = || self.chooser(context.turn).meeting(std::slice::from_ref(bound));
                let is_downcast = matches!(bound.standard(), Some("Any" | "Error"));
                let fits = |ty: &&Type| {
                    bound.short() == "Any"
                        || matches!(ty, Type::Named { .. })
                            && ty.standard().is_none_or(|(name, _)| name.ends_with("Error"))
                };
                let mut wanted = self.downcasts.iter().filter(fits);
                // The last turn is for a type that the function does not ask for.
                match wanted.clone().count() {
                    count if !is_downcast || count == 0 => usual(),
                    count if context.turn < count => wanted.nth(context.turn).cloned(),
                    _ => Some(Type::from_std("fmt::Error", Vec::new())),
                }
            }
            _ => None,
        };
        implementor.or_else(|| standard::owner_of(ty)).unwrap_or_else(|| ty.clone())
    }

    /// The type with a stand-in for the `dyn` that it points to.
    pub(super) fn pointing_to_a_stand_in(&self, ty: &Type, context: BuildContext) -> Type {
        match object_in(ty) {
            Some(object) => pointing_to(ty, object, &self.stand_in(object, context)),
            None => ty.clone(),
        }
    }

    /// A pointer to a `dyn` with the cast that makes it one, where nothing else would.
    ///
    /// Only the call under test has turns. So a value that prepares an argument may be a double too.
    pub(super) fn object(&mut self, ty: &Type, context: BuildContext) -> Option<Recipe> {
        let (notation, object) = match ty {
            Type::Reference { to, .. } => match &**to {
                Type::Dyn(bound) if bound.is_callable() => ("($0) as $$", None),
                Type::Dyn(_) => ("$0 as $$", None),
                _ => return None,
            },
            _ => ("$0 as $$", Some(object_in(ty)?)),
        };
        let mut sources = vec![if object.is_some() {
            self.pointing_to_a_stand_in(ty, context)
        } else {
            ty.clone()
        }];
        if let Some(object @ Type::Dyn(bound)) =
            object.filter(|_| !context.is_direct && context.factory.is_none())
            && bound.name.starts_with("crate::")
        {
            let double = self.chooser(0).double(std::slice::from_ref(bound));
            sources.extend(double.map(|double| pointing_to(ty, object, &double)));
            sources.dedup();
        }
        (context.is_inside || sources.len() > 1).then_some(())?;
        let cast = Template::new(notation, &[&self.speller.ty(ty, Position::Type)?]);
        let context = BuildContext { is_direct: false, ..context };
        let usable = sources.into_iter().filter(|source| object.is_none() || source != ty);
        let forms =
            usable.map(|source| Form::of(cast.clone(), vec![Slot::new("object", source, false)]));
        let ways: Vec<_> = forms.filter_map(|form| self.application(form, context).ok()).collect();
        (!ways.is_empty()).then_some(Recipe::AnyOf(ways))
    }

    /// The calls that give a value in a box or an `Arc`, for a type that comes in no other way.
    pub(super) fn in_a_pointer(&mut self, ty: &Type, context: BuildContext) -> Option<Recipe> {
        let mut pointers = ["sync::Arc", "rc::Rc", "boxed::Box"].into_iter();
        pointers
            .find_map(|pointer| self.lenders(&Type::from_std(pointer, vec![ty.clone()]), context))
    }
}

/// The `dyn` in a box or its like, which may be pinned.
fn object_in(ty: &Type) -> Option<&Type> {
    match ty.standard()? {
        ("Pin", [pointer]) => object_in(pointer),
        (_, [object @ Type::Dyn(_)]) => Some(object),
        _ => None,
    }
}

fn pointing_to(pointer: &Type, object: &Type, value: &Type) -> Type {
    match pointer {
        _ if pointer == object => value.clone(),
        Type::Named { name, arguments } => Type::Named {
            name: name.clone(),
            arguments: arguments.iter().map(|it| pointing_to(it, object, value)).collect(),
        },
        other => other.clone(),
    }
}
