//! An input, with a table of its parts.
//!
//! Only a list's own length says how much follows it. So a part can be replaced by one of another
//! size without touching anything around it.

use std::ops::Range;

use super::grammar::{Grammar, Input, Shape, ShapeId};
use super::number::{Domain, Variable};

/// A part of an input. The items of a list of numbers are not parts of their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub shape: ShapeId,
    pub start: usize,
    pub end: usize,
    /// The number of lists that the part is inside.
    pub depth: u32,
    /// The number of declared shapes that the part is inside.
    pub nesting: u32,
    /// The index of the first later part that is not inside this one.
    next: u32,
}

/// An input's words, and where each of its parts starts and ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct ParsedInput {
    pub words: Input,
    /// Each part comes before the parts inside it.
    pub parts: Vec<Part>,
    /// Indices into `parts`. Each is repeated in proportion to how often its part should be
    /// mutated.
    pub weighted_parts: Vec<u32>,
}

/// A list of numbers in an input.
#[derive(Clone, Copy)]
pub(crate) struct NumberList {
    /// The index of the list's length word, which the items follow.
    pub start: usize,
    pub len: usize,
    pub min: usize,
    pub max: usize,
    pub domain: Domain,
}

impl NumberList {
    pub fn items(&self) -> Range<usize> {
        self.start + 1..self.start + 1 + self.len
    }
}

impl ParsedInput {
    pub fn of(grammar: &Grammar, shape: ShapeId, words: &[u128]) -> Self {
        let mut parsed = Self::default();
        parsed.set(grammar, shape, words);
        parsed
    }

    pub fn set(&mut self, grammar: &Grammar, shape: ShapeId, words: &[u128]) {
        self.words.clear();
        self.words.extend_from_slice(words);
        self.parts.clear();
        self.weighted_parts.clear();
        self.add_part(grammar, shape, 0, 0, 0);
    }

    /// Adds the part that starts at `start`, and the parts inside it. Returns where the part ends.
    fn add_part(
        &mut self,
        grammar: &Grammar,
        shape: ShapeId,
        start: usize,
        depth: u32,
        nesting: u32,
    ) -> usize {
        let index = self.parts.len();
        let first = self.words.get(start).map_or(0, |&word| word as usize);
        self.parts.push(Part { shape, start, end: start, depth, nesting, next: 0 });
        let (end, weight) = match &grammar[shape] {
            Shape::Int(range) => (start + 1, if range.bits() > 3 { 2 } else { 1 }),
            Shape::Float(_) => (start + 1, 2),
            &Shape::List { item, .. } if grammar.domain(item).is_some() => {
                (start + 1 + first, 4 + (first / 4).min(12))
            }
            &Shape::List { item, .. } => {
                let end = (0..first)
                    .fold(start + 1, |at, _| self.add_part(grammar, item, at, depth + 1, nesting));
                (end, 3 + first / 2)
            }
            Shape::Record(fields) => {
                let nesting = nesting + u32::from(grammar.is_declared(shape));
                (
                    fields
                        .iter()
                        .fold(start, |at, &f| self.add_part(grammar, f, at, depth, nesting)),
                    0,
                )
            }
            Shape::Variants(shapes) => (
                self.add_part(grammar, shapes[first], start + 1, depth, nesting),
                usize::from(shapes.len() > 1),
            ),
        };
        self.parts[index].end = end;
        self.parts[index].next = self.parts.len() as u32;
        // Parts outside any list count double, or the many calls that prepare a receiver would get
        // most of the mutations.
        let weight = if depth == 0 { 2 * weight } else { weight };
        self.weighted_parts.extend(std::iter::repeat_n(index as u32, weight));
        end
    }

    /// The parts inside the part with this index.
    pub fn inside(&self, index: usize) -> &[Part] {
        &self.parts[index + 1..self.parts[index].next as usize]
    }

    pub fn number_lists<'a>(
        &'a self,
        grammar: &'a Grammar,
    ) -> impl Iterator<Item = NumberList> + 'a {
        self.parts.iter().filter_map(|part| {
            let Shape::List { item, min, max } = grammar[part.shape] else { return None };
            Some(NumberList {
                start: part.start,
                len: part.end - part.start - 1,
                min,
                max,
                domain: grammar.domain(item)?,
            })
        })
    }

    /// The parts that are the arguments of the call. If the target can be called in several ways,
    /// they belong to the way that this input chose.
    pub fn arguments<'a>(&'a self, grammar: &Grammar) -> impl Iterator<Item = Part> + use<'a> {
        let record = usize::from(matches!(grammar[self.parts[0].shape], Shape::Variants(_)));
        let count = if let Shape::Record(fields) = &grammar[self.parts[record].shape] {
            fields.len()
        } else {
            0
        };
        let indices =
            std::iter::successors(Some(record + 1), |&at| Some(self.parts.get(at)?.next as usize));
        indices.take(count).map(|at| self.parts[at])
    }

    /// The numbers that are not items of a list of numbers.
    pub fn scalars<'a>(&'a self, grammar: &'a Grammar) -> impl Iterator<Item = Variable> + 'a {
        self.parts.iter().filter_map(|part| {
            Some(Variable { at: part.start, domain: grammar.domain(part.shape)? })
        })
    }

    /// Every number.
    pub fn variables<'a>(&'a self, grammar: &'a Grammar) -> impl Iterator<Item = Variable> + 'a {
        let items = self
            .number_lists(grammar)
            .flat_map(|list| list.items().map(move |at| Variable { at, domain: list.domain }));
        self.scalars(grammar).chain(items)
    }
}

/// Replaces a range of words. This does what `Vec::splice` does, and is faster.
#[inline]
pub(crate) fn replace(words: &mut Input, range: Range<usize>, with: &[u128]) {
    let old_len = words.len();
    let new_end = range.start + with.len();
    if new_end != range.end {
        let new_len = old_len - range.len() + with.len();
        words.resize(new_len.max(old_len), 0);
        words.copy_within(range.end..old_len, new_end);
        words.truncate(new_len);
    }
    words[range.start..new_end].copy_from_slice(with);
}
