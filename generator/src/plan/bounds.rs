//! Applies the user's bounds to the recipe of an argument.

use sbst_search::IntRange;

use crate::analysis::{Bound, End};
use crate::model::Recipe;

/// Narrows the numbers or characters in a recipe.
pub fn restrict(recipe: &mut Recipe, bound: &Bound) -> Result<(), &'static str> {
    let is_char = matches!(recipe, Recipe::Char(_));
    // A size that only prepares an argument is kept small, unless the user says otherwise.
    if let (Recipe::Int(ty, range), Some(_)) = (&mut *recipe, bound.end) {
        *range = IntRange::of(ty.is_signed(), ty.bits);
    }
    match recipe {
        Recipe::Int(_, range) | Recipe::Char(range) => {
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
        Recipe::Float { single, min, max } => {
            let value = |end, open: bool| match (end, *single) {
                (End::Float(x), true) => {
                    Ok(f64::from(if open { (x as f32).next_down() } else { x as f32 }))
                }
                (End::Float(x), false) => Ok(if open { x.next_down() } else { x }),
                _ => Err("it is a float, so the ends need a decimal point"),
            };
            *min = bound.start.map_or(Ok(*min), |start| value(start, false))?;
            *max = bound.end.map_or(Ok(*max), |end| value(end, !bound.inclusive))?;
            if min <= max { Ok(()) } else { Err("the range is empty") }
        }
        Recipe::Vec(inner, _)
        | Recipe::Array(inner, _)
        | Recipe::Option(inner)
        | Recipe::Typed(_, inner) => restrict(inner, bound),
        Recipe::Reference(to) => restrict(&mut to.owner, bound),
        _ => Err("only numbers and characters can be bounded"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::U8;

    fn bounded(range: &str) -> Result<(u128, u128), &'static str> {
        let mut recipe = Recipe::Option(Box::new(Recipe::Int(U8, IntRange::of(false, 8))));
        restrict(&mut recipe, &Bound::parse("n", range).unwrap())?;
        let Recipe::Option(inner) = recipe else { panic!("it is still an option") };
        let Recipe::Int(_, range) = *inner else { panic!("it is still an integer") };
        Ok((range.min, range.max))
    }

    #[test]
    fn a_bound_narrows_the_numbers_inside_a_value() {
        assert_eq!(bounded("1..=12"), Ok((1, 12)));
        assert_eq!(bounded("..12"), Ok((0, 11)));
        assert_eq!(bounded("200.."), Ok((200, 255)));
    }

    #[test]
    fn a_bound_that_cannot_hold_says_why() {
        assert_eq!(bounded("5..5"), Err("the range is empty"));
        assert_eq!(bounded("0..=256"), Err("the range does not fit its type"));
        assert_eq!(bounded("'a'..='z'"), Err("the range is of another type"));
    }
}
