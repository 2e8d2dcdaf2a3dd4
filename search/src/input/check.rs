//! Checks words that come from outside the search against a shape.

use super::grammar::{Grammar, Shape, ShapeId};
use super::number::float_of;

/// Whether the words are one value of the shape.
pub(crate) fn is_whole(grammar: &Grammar, shape: ShapeId, words: &[u128]) -> bool {
    skip(grammar, shape, words, |_, _| true).is_some_and(<[_]>::is_empty)
}

/// Whether a search could have drawn the words: they are whole, and each number is in its range.
pub(crate) fn is_drawable(grammar: &Grammar, shape: ShapeId, words: &[u128]) -> bool {
    let is_in_range = |shape: &Shape, word| match shape {
        Shape::Int(range) => range.fit(word) == word,
        Shape::Float(range) => range.word(float_of(word)) == word,
        _ => true,
    };
    skip(grammar, shape, words, is_in_range).is_some_and(<[_]>::is_empty)
}

/// The words after one value of a shape, if they start with one whose numbers it `allows`.
fn skip<'w>(
    grammar: &Grammar,
    shape: ShapeId,
    words: &'w [u128],
    allows: fn(&Shape, u128) -> bool,
) -> Option<&'w [u128]> {
    match (&grammar[shape], words) {
        (Shape::Record(fields), _) => {
            fields.iter().try_fold(words, |rest, field| skip(grammar, *field, rest, allows))
        }
        (_, []) => None,
        (number @ (Shape::Int(_) | Shape::Float(_)), [word, rest @ ..]) => {
            allows(number, *word).then_some(rest)
        }
        (Shape::List { item, min, max }, [len, rest @ ..]) => {
            let len = usize::try_from(*len).ok().filter(|len| (min..=max).contains(&len))?;
            (0..len).try_fold(rest, |rest, _| skip(grammar, *item, rest, allows))
        }
        (Shape::Variants(shapes), [index, rest @ ..]) => {
            skip(grammar, *shapes.get(usize::try_from(*index).ok()?)?, rest, allows)
        }
    }
}
