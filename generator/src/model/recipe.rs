//! How to build an argument. The search's grammar, the harness's decoder and the test's
//! expression are each derived from it.

use sbst_search::IntRange;
use serde::{Deserialize, Serialize};

use super::function::FunctionIndex;
use super::path::ItemPath;
use super::result_shape::ResultShape;
use super::template::{Piece, Template};
use super::types::{IntType, Type};

/// An index into the type recipes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeRecipeId(pub usize);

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
    /// A closure with parameters of these types, of which some may be `_`. It is any one of several,
    /// whose arguments are what they capture.
    Closure(Vec<Template>, Box<Recipe>),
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

impl Referent {
    pub fn is_str(&self) -> bool {
        matches!(self.owner, Recipe::String(_)) && self.is_unsized && !self.mutable
    }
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
    /// How, as a step, the expression takes the value that it changes.
    pub receiver: Access,
}

/// How a call takes a value that is in a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Mutable,
    Shared,
    /// By value. A step that takes its value so gives the changed one back.
    Moved,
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
    /// The type as a signature has it, if it can be named. Arguments of one type then share a
    /// decoder.
    pub spelled: Option<Template>,
    /// Whether the callee may keep it for ever, so that what it borrows must never be freed.
    pub is_static: bool,
    /// Whether it is no argument, but a list of expressions that come first and run for their effects.
    pub is_set_up: bool,
}

impl Argument {
    pub fn new(name: &str, ty: Type, recipe: Recipe) -> Self {
        Self { name: name.into(), ty, recipe, spelled: None, is_static: false, is_set_up: false }
    }
}

#[derive(Clone, PartialEq)]
pub enum Extract {
    Some,
    /// The flag says whether the other variant is known to have `Debug`, which `unwrap` needs.
    Ok(bool),
    Err(bool),
    Field(usize),
    /// The value as it is. It is a searched text that stands for a path.
    SearchedPath,
    /// The only field of the variant with this name, of the enum at this path.
    Variant(ItemPath, String),
}

/// Which of a recipe's inputs are meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    All,
    /// The one with empty lists, no optional values, and the first of any choice.
    Simplest,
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

    /// The type recipes that its arguments are built with.
    pub fn needs(&self, inputs: Inputs) -> Vec<TypeRecipeId> {
        let mut needs = Vec::new();
        self.add_needs(inputs, &mut needs);
        needs
    }

    fn add_needs(&self, inputs: Inputs, needs: &mut Vec<TypeRecipeId>) {
        self.arguments.iter().for_each(|argument| argument.recipe.add_needs(inputs, needs));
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
        self.needs(Inputs::All).is_empty()
    }
}

impl Recipe {
    /// The expressions that it is any one of.
    pub fn options(&self) -> &[Application] {
        if let Self::AnyOf(options) = self { options } else { &[] }
    }

    pub fn is_byte(&self) -> bool {
        match self {
            Self::Int(ty, _) => ty.name == "u8",
            Self::Typed(_, inner) => inner.is_byte(),
            _ => false,
        }
    }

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

    fn add_needs(&self, inputs: Inputs, needs: &mut Vec<TypeRecipeId>) {
        match self {
            Self::Vec(..) | Self::Option(_) if inputs == Inputs::Simplest => {}
            Self::Vec(inner, _)
            | Self::Array(inner, _)
            | Self::Option(inner)
            | Self::Typed(_, inner)
            | Self::Closure(_, inner) => inner.add_needs(inputs, needs),
            Self::Tuple(fields) => fields.iter().for_each(|field| field.add_needs(inputs, needs)),
            Self::Reference(to) => to.owner.add_needs(inputs, needs),
            Self::AnyOf(options) => {
                let count = if inputs == Inputs::Simplest { 1 } else { options.len() };
                options.iter().take(count).for_each(|option| option.add_needs(inputs, needs))
            }
            Self::OfType(id) => needs.push(*id),
            _ => {}
        }
    }
}
