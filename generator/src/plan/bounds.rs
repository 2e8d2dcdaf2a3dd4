//! Applies the user's bounds to the recipe of an argument.

use sbst_search::IntRange;

use super::builder::{BuildContext, RecipeBuilder};
use super::rules::Stated;
use crate::analysis::{Bound, End, TypeDefinition};
use crate::model::{Application, Recipe, Type};
use crate::util;

impl RecipeBuilder<'_> {
    /// Applies the bounds of one parameter. The error is a type that cannot be written out here.
    pub(super) fn bound<'r>(
        &mut self,
        recipe: &mut Recipe,
        ty: &Type,
        bounds: impl Iterator<Item = &'r Stated<Bound>>,
        context: BuildContext,
    ) -> Result<(), Type> {
        for stated in bounds {
            let bound = &stated.rule;
            let mut bounder = Bounder { builder: self, context, bound, inside: Vec::new() };
            match bounder.restrict(recipe, ty, &bound.parts) {
                Ok(()) => {}
                Err(Unbounded::Missing(ty)) => return Err(ty),
                Err(Unbounded::Mistake(why) | Unbounded::OtherKind(why)) => self
                    .mistakes
                    .push(stated.mistake(format!("cannot bound `{}`: {why}", bound.subject()))),
            }
        }
        Ok(())
    }
}

#[derive(Debug, PartialEq)]
enum Unbounded {
    /// The value has nothing of the range's kind, which is no mistake in one field of several.
    OtherKind(String),
    /// The bound is wrong, for this reason.
    Mistake(String),
    /// This type cannot be written out here.
    Missing(Type),
}

/// One bound, on its way through a value.
struct Bounder<'b, 'a> {
    builder: &'b mut RecipeBuilder<'a>,
    context: BuildContext,
    bound: &'b Bound,
    /// The types whose every field is being bounded.
    inside: Vec<Type>,
}

impl Bounder<'_, '_> {
    /// Narrows the numbers or characters in the part of a value that the `path` leads to.
    fn restrict(
        &mut self,
        recipe: &mut Recipe,
        ty: &Type,
        path: &[String],
    ) -> Result<(), Unbounded> {
        let own = self.builder.speller.catalogue.definition(ty);
        match (&mut *recipe, ty, own) {
            (Recipe::Typed(_, inner), ..) => self.restrict(inner, ty, path),
            (Recipe::Reference(to), ..) => self.restrict(&mut to.owner, ty.peeled(), path),
            (Recipe::Vec(inner, _) | Recipe::Array(inner, _) | Recipe::Option(inner), ..) => {
                self.restrict(inner, item_of(ty), path)
            }
            (Recipe::Tuple(fields), Type::Tuple(types), _) => {
                let fields = fields.iter_mut().zip(types).enumerate();
                self.fields(
                    fields.map(|(at, (recipe, ty))| (at.to_string(), recipe, ty)).collect(),
                    path,
                )
            }
            (Recipe::OfType(_), _, Some(own)) => {
                let mut literals = self.literals(ty, own)?;
                self.variants(&mut literals, ty, own, path)?;
                *recipe = Recipe::AnyOf(literals);
                Ok(())
            }
            (Recipe::AnyOf(ways), _, Some(own)) if ways.iter().all(Application::is_literal) => {
                self.variants(ways, ty, own, path)
            }
            _ => match path.first() {
                Some(name) => Err(Unbounded::Mistake(format!("`{ty}` has no part `{name}`"))),
                None => narrow(recipe, self.bound),
            },
        }
    }

    /// A literal of each variant. Any other way to make the type could give a value out of bounds.
    fn literals(&mut self, ty: &Type, own: &TypeDefinition) -> Result<Vec<Application>, Unbounded> {
        if !own.variants.iter().all(|variant| variant.is_writable(self.builder.speller.from)) {
            return Err(Unbounded::OtherKind(format!(
                "a test cannot write out every `{ty}`, so bound your function that makes one, or name a factory"
            )));
        }
        let literals = self.builder.literals(
            ty,
            own,
            BuildContext { allows_undocumented: true, ..self.context },
        );
        if literals.len() == own.variants.len() {
            Ok(literals)
        } else {
            Err(Unbounded::Missing(ty.clone()))
        }
    }

    /// A path may leave out the variant, and then means that field of each.
    fn variants(
        &mut self,
        literals: &mut [Application],
        ty: &Type,
        own: &TypeDefinition,
        path: &[String],
    ) -> Result<(), Unbounded> {
        let named =
            own.variants.iter().position(|one| own.is_enum && Some(&one.name) == path.first());
        let (literals, path) = match named {
            Some(at) => (&mut literals[at..=at], &path[1..]),
            None => (literals, path),
        };
        if path.is_empty() && self.inside.contains(ty) {
            return Err(Unbounded::Mistake(format!("`{ty}` contains itself, so name one field")));
        }
        let is_field =
            |name: &String| literals.iter().flat_map(|it| &it.arguments).any(|it| it.name == *name);
        if let Some(name) = path.first().filter(|name| !is_field(name)) {
            let variants = own.variants.iter().filter(|_| own.is_enum && named.is_none());
            let fields = literals
                .iter()
                .flat_map(|it| &it.arguments)
                .filter(|_| !own.is_enum || named.is_some());
            let names =
                variants.map(|it| it.name.as_str()).chain(fields.map(|it| it.name.as_str()));
            let names = util::nearest_first(name, names);
            return Err(Unbounded::Mistake(format!(
                "`{ty}` has no part `{name}`; it has: {}",
                names.join(", ")
            )));
        }
        let depth = self.inside.len();
        self.inside.extend(path.is_empty().then(|| ty.clone()));
        let fields = literals.iter_mut().flat_map(|literal| &mut literal.arguments);
        let result =
            self.fields(fields.map(|it| (it.name.clone(), &mut it.recipe, &it.ty)).collect(), path);
        self.inside.truncate(depth);
        result
    }

    /// With no path, a field that has no number of the range's kind is left as it is.
    fn fields(
        &mut self,
        fields: Vec<(String, &mut Recipe, &Type)>,
        path: &[String],
    ) -> Result<(), Unbounded> {
        let mut result =
            Err(Unbounded::OtherKind("it has no number or character of that kind".into()));
        for (name, recipe, ty) in fields {
            if path.first().is_some_and(|wanted| *wanted != name) {
                continue;
            }
            match self.restrict(recipe, ty, path.get(1..).unwrap_or_default()) {
                Ok(()) => result = Ok(()),
                Err(Unbounded::OtherKind(_)) if path.is_empty() => {}
                Err(Unbounded::Mistake(why)) if path.is_empty() => {
                    return Err(Unbounded::Mistake(format!("in one `{ty}` of it, {why}")));
                }
                Err(other) => return Err(other),
            }
        }
        result
    }
}

fn item_of(list: &Type) -> &Type {
    match list {
        Type::Slice(item) | Type::Array(item, _) => item,
        Type::Named { arguments, .. } => arguments.first().unwrap_or(list),
        _ => list,
    }
}

/// Narrows a number or a character.
fn narrow(recipe: &mut Recipe, bound: &Bound) -> Result<(), Unbounded> {
    let mistake = |why: &str| Unbounded::Mistake(why.into());
    let other_kind = |why: &str| Unbounded::OtherKind(why.into());
    let (start, end) = (bound.start.as_ref(), bound.end.as_ref());
    let (whole, is_char) = match recipe {
        Recipe::Int(ty, _) => (IntRange::of(ty.is_signed(), ty.bits), false),
        _ => (IntRange::CHAR, true),
    };
    match recipe {
        Recipe::Int(_, range) | Recipe::Char(range) => {
            let ordinal = |end: &End| match *end {
                End::Integer(n) | End::Whole(n, _) if !is_char => {
                    whole.ordinal(n).ok_or(mistake("the range does not fit its type"))
                }
                End::Char(c) if is_char => Ok(c.into()),
                _ => Err(other_kind("the range is of another type")),
            };
            let min = start.map_or(Ok(range.min), ordinal)?;
            // A size that only prepares an argument is kept small, unless the user says otherwise.
            let max = match end.map(ordinal).transpose()? {
                Some(end) => end.checked_sub((!bound.inclusive).into()),
                None => Some(range.max),
            };
            (range.min, range.max) =
                (min, max.filter(|&max| min <= max).ok_or(mistake("the range is empty"))?);
            Ok(())
        }
        Recipe::Float { single, min, max } => {
            let value = |end: &End, open: bool| match (end, *single) {
                (&(End::Float(x) | End::Whole(_, x)), true) => {
                    Ok(f64::from(if open { (x as f32).next_down() } else { x as f32 }))
                }
                (&(End::Float(x) | End::Whole(_, x)), false) => {
                    Ok(if open { x.next_down() } else { x })
                }
                _ => Err(other_kind("it is a float, so the ends need a decimal point")),
            };
            *min = start.map_or(Ok(*min), |start| value(start, false))?;
            *max = end.map_or(Ok(*max), |end| value(end, !bound.inclusive))?;
            if min <= max { Ok(()) } else { Err(mistake("the range is empty")) }
        }
        _ => Err(other_kind("only numbers and characters can be bounded")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::U8;

    fn bounded(range: &str) -> Result<(u128, u128), Unbounded> {
        let mut recipe = Recipe::Int(U8, IntRange::of(false, 8));
        narrow(&mut recipe, &Bound::parse("n", range).unwrap())?;
        let Recipe::Int(_, range) = recipe else { panic!("it is still an integer") };
        Ok((range.min, range.max))
    }

    #[test]
    fn a_bound_narrows_a_number() {
        assert_eq!(bounded("1..=12"), Ok((1, 12)));
        assert_eq!(bounded("..12"), Ok((0, 11)));
        assert_eq!(bounded("200.."), Ok((200, 255)));
    }

    #[test]
    fn a_bound_that_cannot_hold_says_why() {
        let mistake = |why: &str| Err(Unbounded::Mistake(why.into()));
        assert_eq!(bounded("5..5"), mistake("the range is empty"));
        assert_eq!(bounded("0..=256"), mistake("the range does not fit its type"));
        assert!(matches!(bounded("'a'..='z'"), Err(Unbounded::OtherKind(_))));
    }
}
