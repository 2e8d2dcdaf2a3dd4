//! How to build an argument. The search's grammar, the harness's decoder and the test's
//! expression are each derived from it.

use sbst_search::{Grammar, IntRange, Shape, ShapeId};

use super::view::{View, Viewer};
use crate::catalogue::{IntType, Type};
use crate::source::{Bound, End};

/// A longer array would not fit in a test.
const LONGEST_ARRAY: usize = 4096;

pub enum Recipe {
    Bool,
    Char(IntRange),
    Int(IntType, IntRange),
    Float {
        single: bool,
        min: f64,
        max: f64,
    },
    /// With the most characters.
    String(usize),
    /// With the most items.
    Vec(Box<Recipe>, usize),
    Array(Box<Recipe>, usize),
    Tuple(Vec<Recipe>),
    Option(Box<Recipe>),
    Reference(Box<Referent>),
}

/// What a reference points to.
pub struct Referent {
    pub owner: Recipe,
    /// Whether the reference is to the `str` or the slice inside the owner.
    pub is_unsized: bool,
    pub mutable: bool,
    pub is_static: bool,
    /// How to look at the owner after the call, if the call could have changed it.
    pub after: Option<View>,
}

impl Recipe {
    /// The error is the part of the type that cannot be built.
    pub(super) fn of(ty: &Type, viewer: &Viewer, max_length: usize) -> Result<Self, Type> {
        let inner = |ty: &Type| Self::of(ty, viewer, max_length);
        // The limit of a nested list is lower, so that the whole input stays in proportion.
        let item =
            |ty: &Type| Self::of(ty, viewer, max_length.min(4 * max_length.isqrt())).map(Box::new);
        Ok(match (ty, ty.standard()) {
            (Type::Bool, _) => Self::Bool,
            (Type::Char, _) => Self::Char(IntRange::CHAR),
            (Type::Int(int), _) => Self::Int(*int, IntRange::of(int.is_signed(), int.bits)),
            (&Type::Float { single }, _) => {
                Self::Float { single, min: f64::NEG_INFINITY, max: f64::INFINITY }
            }
            (Type::Tuple(fields), _) => {
                Self::Tuple(fields.iter().map(inner).collect::<Result<_, _>>()?)
            }
            (Type::Array(of, len), _) if elements(ty) <= LONGEST_ARRAY => {
                Self::Array(item(of)?, *len)
            }
            (_, Some(("String", []))) => Self::String(max_length),
            (_, Some(("Vec", [of]))) => Self::Vec(item(of)?, max_length),
            (_, Some(("Option", [of]))) => Self::Option(Box::new(inner(of)?)),
            (&Type::Reference { ref to, mutable, is_static }, _) => {
                let (owner, is_unsized) = match &**to {
                    Type::Str => (Self::String(max_length), true),
                    Type::Slice(of) => (Self::Vec(item(of)?, max_length), true),
                    sized => (inner(sized)?, false),
                };
                let after = (mutable && !is_static).then(|| viewer.owner_of(to));
                Self::Reference(Box::new(Referent { owner, is_unsized, mutable, is_static, after }))
            }
            _ => return Err(ty.clone()),
        })
    }

    /// Narrows the numbers or characters in it.
    pub(super) fn restrict(&mut self, bound: &Bound) -> Result<(), &'static str> {
        let is_char = matches!(self, Self::Char(_));
        match self {
            Self::Int(_, range) | Self::Char(range) => {
                let ordinal = |end| match end {
                    End::Integer(n) if !is_char => {
                        range.ordinal(n).ok_or("the range does not fit its type")
                    }
                    End::Char(c) if is_char => Ok(c.into()),
                    _ => Err("the range is of another type"),
                };
                let min = bound.start.map_or(Ok(range.min), ordinal)?;
                let max = match bound.end.map(ordinal).transpose()? {
                    Some(end) => end.checked_sub((!bound.inclusive).into()),
                    None => Some(range.max),
                };
                (range.min, range.max) =
                    (min, max.filter(|&max| min <= max).ok_or("the range is empty")?);
                Ok(())
            }
            Self::Float { single, min, max } => {
                let value = |end, open: bool| match (end, *single) {
                    (End::Float(x), true) => {
                        Ok(f64::from(if open { (x as f32).next_down() } else { x as f32 }))
                    }
                    (End::Float(x), false) => Ok(if open { x.next_down() } else { x }),
                    _ => Err("the range is of another type"),
                };
                *min = bound.start.map_or(Ok(*min), |start| value(start, false))?;
                *max = bound.end.map_or(Ok(*max), |end| value(end, !bound.inclusive))?;
                if min <= max { Ok(()) } else { Err("the range is empty") }
            }
            Self::Vec(inner, _) | Self::Array(inner, _) | Self::Option(inner) => {
                inner.restrict(bound)
            }
            Self::Reference(to) => to.owner.restrict(bound),
            Self::Bool | Self::String(_) | Self::Tuple(_) => {
                Err("only numbers and characters can be bounded")
            }
        }
    }

    pub fn shape(&self, grammar: &mut Grammar) -> ShapeId {
        let shape = match self {
            Self::Bool => Shape::Int(IntRange::of(false, 1)),
            Self::Char(range) | Self::Int(_, range) => Shape::Int(*range),
            &Self::Float { single, min, max } => Shape::Float { single, min, max },
            Self::String(max) => {
                Shape::List { item: grammar.add(Shape::Int(IntRange::CHAR)), min: 0, max: *max }
            }
            Self::Vec(item, max) => Shape::List { item: item.shape(grammar), min: 0, max: *max },
            Self::Array(item, len) => {
                Shape::List { item: item.shape(grammar), min: *len, max: *len }
            }
            Self::Tuple(fields) => {
                Shape::Record(fields.iter().map(|field| field.shape(grammar)).collect())
            }
            Self::Option(some) => {
                Shape::Variants(vec![grammar.add(Shape::Record(Vec::new())), some.shape(grammar)])
            }
            Self::Reference(to) => return to.owner.shape(grammar),
        };
        grammar.add(shape)
    }
}

fn elements(ty: &Type) -> usize {
    match ty {
        Type::Array(item, len) => len.saturating_mul(elements(item)),
        _ => 1,
    }
}
