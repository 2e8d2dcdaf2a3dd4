//! How to build an argument. The search's grammar, the harness's decoder and the test's
//! expression are each derived from it.

use std::collections::BTreeSet;

use sbst_search::IntRange;

use super::function::FunctionIndex;
use super::path::ItemPath;
use super::result_shape::ResultShape;
use super::template::{Piece, Template};
use super::types::{IntType, Type};

const MOST_NARROW_FIELDS: usize = 2;

#[derive(Clone)]
pub enum Recipe {
    Bool,
    Char(IntRange),
    Int(IntType, IntRange),
    Float {
        single: bool,
        min: f64,
        max: f64,
    },
    /// A string of at most this many characters.
    String(usize),
    /// A vector of at most this many items.
    Vec(Box<Recipe>, usize),
    Array(Box<Recipe>, usize),
    Tuple(Vec<Recipe>),
    Option(Box<Recipe>),
    Reference(Box<Referent>),
    /// A value whose type the test has to state.
    Typed(Template, Box<Recipe>),
    /// A closure with this many parameters, which always gives the same value.
    Closure(usize, Box<Recipe>),
    /// Any one of several expressions of the same type.
    AnyOf(Vec<Application>),
    /// A value of one of the crate's own types.
    OfType(TypeRecipeId),
}

/// What a reference points to.
#[derive(Clone)]
pub struct Referent {
    pub owner: Recipe,
    /// Whether the reference is to the `str` or the slice inside the owner.
    pub is_unsized: bool,
    pub mutable: bool,
    pub is_static: bool,
    /// How to look at the owner after the call, if the call could have changed it.
    pub after: Option<ResultShape>,
    /// The owner's type, if it can be named and the reference is a whole argument of a target.
    /// Owners of one type then share an observer.
    pub owner_type: Option<Template>,
}

/// An expression, and how to build what goes into its holes.
#[derive(Clone)]
pub struct Application {
    pub template: Template,
    pub arguments: Vec<Argument>,
    /// How to get from the expression's value to the wanted one. If that fails, the input is
    /// rejected.
    pub extraction: Vec<Extract>,
    pub origin: Origin,
    /// Whether, as a step, the expression changes the value through a `&`, so that the variable
    /// needs no `mut`.
    pub is_shared: bool,
}

/// What gives an expression its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The value is written out, as a variant is.
    Literal,
    Constant,
    Function(FunctionIndex),
}

#[derive(Clone)]
pub struct Argument {
    pub name: String,
    pub ty: Type,
    pub recipe: Recipe,
}

#[derive(Clone, PartialEq)]
pub enum Extract {
    Some,
    /// The flag says whether the other variant is known to have `Debug`, which `unwrap` needs.
    Ok(bool),
    Err(bool),
    Field(usize),
    /// The only field of the variant with this name, of the enum at this path.
    Variant(ItemPath, String),
}

/// An index into the type recipes. A type recipe only ever needs those before it, so every input is finite.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeRecipeId(pub usize);

/// The ways to build the crate's own types.
#[derive(Default)]
pub struct TypeRecipes {
    pub by_type: Vec<TypeRecipe>,
}

/// A value that is made in one way, and then changed by a sequence of steps.
pub struct TypeRecipe {
    /// The module whose private items it may use.
    pub home: Option<ItemPath>,
    pub ty: Template,
    /// A name for a variable that holds it.
    pub noun: String,
    /// How many literals it takes to write every value.
    pub variants: usize,
    /// The simplest is first.
    pub makers: Vec<Application>,
    /// The calls that change the value. In each template, the place after the last argument is the
    /// value itself.
    pub steps: Vec<Application>,
}

impl std::ops::Index<TypeRecipeId> for TypeRecipes {
    type Output = TypeRecipe;

    fn index(&self, id: TypeRecipeId) -> &TypeRecipe {
        &self.by_type[id.0]
    }
}

impl TypeRecipes {
    /// Removes each way that needs a type recipe which cannot be made any more.
    pub fn prune(&mut self) {
        let mut can_make = Vec::new();
        for type_recipe in &mut self.by_type {
            let is_possible = |way: &Application| way.needs_only(&mut |id| can_make[id.0]);
            type_recipe.makers.retain(is_possible);
            type_recipe.steps.retain(is_possible);
            can_make.push(!type_recipe.makers.is_empty());
        }
    }

    /// The type recipes that some expressions need, directly or through others, and all that the
    /// recipe `also` needs, itself included.
    pub fn reachable<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a Application>,
        also: Option<TypeRecipeId>,
    ) -> BTreeSet<TypeRecipeId> {
        let ways = |id: TypeRecipeId| self[id].makers.iter().chain(&self[id].steps);
        let mut reached = BTreeSet::from_iter(also);
        let mut pending: Vec<_> = roots.chain(also.into_iter().flat_map(ways)).collect();
        while let Some(application) = pending.pop() {
            application.needs_only(&mut |id| {
                if reached.insert(id) {
                    pending.extend(ways(id));
                }
                true
            });
        }
        reached.retain(|&id| !self[id].makers.is_empty());
        reached
    }

    pub fn can_build(&self, application: &Application) -> bool {
        application.needs_only(&mut |id| !self[id].makers.is_empty())
    }
}

impl Application {
    /// Whether the value is written out, as a variant is.
    pub fn is_literal(&self) -> bool {
        self.origin == Origin::Literal
    }

    /// The function that the expression calls, if it is no literal or constant.
    pub fn function(&self) -> Option<FunctionIndex> {
        if let Origin::Function(function) = self.origin { Some(function) } else { None }
    }

    fn needs_only(&self, is_available: &mut dyn FnMut(TypeRecipeId) -> bool) -> bool {
        self.arguments.iter().all(|argument| argument.recipe.needs_only(is_available))
    }

    /// Whether rustfmt is likely to give each of its fields a line.
    pub fn is_wide_literal(&self) -> bool {
        (self.arguments.len() > MOST_NARROW_FIELDS || !self.is_basic())
            && matches!(self.template.0.last(), Some(Piece::Text(end)) if end.ends_with(" }"))
    }

    /// Whether the expression takes a `&str` alone, and may refuse it.
    pub fn parses_text(&self) -> bool {
        matches!(&self.arguments[..], [Argument { recipe: Recipe::Reference(to), .. }] if matches!(to.owner, Recipe::String(_)))
            && matches!(self.extraction[..], [Extract::Some | Extract::Ok(_)])
    }

    /// Whether the arguments are built from none of the crate's own types.
    pub fn is_basic(&self) -> bool {
        self.needs_only(&mut |_| false)
    }
}

impl Recipe {
    /// What the value points to, if it is a reference.
    pub fn referent(&self) -> Option<&Referent> {
        match self {
            Self::Reference(to) => Some(to),
            Self::Typed(_, inner) => inner.referent(),
            _ => None,
        }
    }

    pub fn referent_mut(&mut self) -> Option<&mut Referent> {
        match self {
            Self::Reference(to) => Some(to),
            Self::Typed(_, inner) => inner.referent_mut(),
            _ => None,
        }
    }

    fn needs_only(&self, is_available: &mut dyn FnMut(TypeRecipeId) -> bool) -> bool {
        match self {
            Self::Vec(inner, _)
            | Self::Array(inner, _)
            | Self::Option(inner)
            | Self::Typed(_, inner)
            | Self::Closure(_, inner) => inner.needs_only(is_available),
            Self::Tuple(fields) => fields.iter().all(|field| field.needs_only(is_available)),
            Self::Reference(to) => to.owner.needs_only(is_available),
            Self::AnyOf(options) => options.iter().all(|option| option.needs_only(is_available)),
            Self::OfType(id) => is_available(*id),
            _ => true,
        }
    }
}
