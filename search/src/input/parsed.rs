//! An input, with a table of its parts.
//!
//! No word holds the size of what follows it, but for a list's own length. So a part can be
//! replaced by one of another size without touching anything around it.

use std::ops::Range;

use super::grammar::{Grammar, Input, Shape, ShapeId};
use super::number::{Domain, Variable};

/// A part of an input. The items of a list of numbers are not parts of their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub shape: ShapeId,
    pub start: usize,
    pub end: usize,
    /// How many lists it is inside.
    pub depth: u32,
    /// The index of the first part that is not inside it.
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ParsedInput {
    pub words: Input,
    /// Each comes before those inside it.
    pub parts: Vec<Part>,
    /// The indices of the parts, each as often as it deserves to be mutated.
    pub weighted_parts: Vec<u32>,
}

/// A list of numbers in an input.
#[derive(Clone, Copy)]
pub(crate) struct NumberList {
    /// The index of its length, which its items follow.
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
        self.add_part(grammar, shape, 0, 0);
    }

    /// Adds the part that starts at `start` and those inside it, and returns its end.
    fn add_part(&mut self, grammar: &Grammar, shape: ShapeId, start: usize, depth: u32) -> usize {
        let index = self.parts.len();
        let first = self.words.get(start).map_or(0, |&word| word as usize);
        self.parts.push(Part { shape, start, end: start, depth, next: 0 });
        let (end, weight) = match &grammar[shape] {
            Shape::Int(range) => (start + 1, if range.bits() > 3 { 2 } else { 1 }),
            Shape::Float(_) => (start + 1, 2),
            &Shape::List { item, .. } if grammar.domain(item).is_some() => {
                (start + 1 + first, 4 + (first / 4).min(12))
            }
            &Shape::List { item, .. } => {
                let end =
                    (0..first).fold(start + 1, |at, _| self.add_part(grammar, item, at, depth + 1));
                (end, 3 + first / 2)
            }
            Shape::Record(fields) => {
                (fields.iter().fold(start, |at, &f| self.add_part(grammar, f, at, depth)), 0)
            }
            Shape::Variants(shapes) => (
                self.add_part(grammar, shapes[first], start + 1, depth),
                usize::from(shapes.len() > 1),
            ),
        };
        self.parts[index].end = end;
        self.parts[index].next = self.parts.len() as u32;
        // The arguments of a call must not drown in the many steps that prepare its receiver.
        let weight = if depth == 0 { 2 * weight } else { weight };
        self.weighted_parts.extend(std::iter::repeat_n(index as u32, weight));
        end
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

    /// The parts that are the arguments of the call. With several variations, those of this one.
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

    /// The numbers that are in no row.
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

/// As `Vec::splice`, which is slower.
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
