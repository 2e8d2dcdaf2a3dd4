//! Mutations of a list, whether of characters, numbers or calls.

use std::ops::Range;

use super::grammar::{Input, Shape, ShapeId};
use super::integer::{IntRange, Integer};
use super::number::Domain;
use super::parsed::{ParsedInput, Part, replace};
use super::sampler::Sampler;
use crate::random::RngExt;

/// A range of items to replace, and the number of new items, which are in a separate buffer.
type Splice = (Range<usize>, usize);

impl Sampler<'_> {
    /// Changes, inserts, deletes, repeats, moves or splices items. `new` is an empty buffer.
    pub(super) fn edit_list(
        &mut self,
        list: Part,
        donor: &ParsedInput,
        words: &mut Input,
        new: &mut Input,
    ) {
        let Shape::List { item, min, max } = self.grammar[list.shape] else { return };
        let grammar = self.grammar;
        let len = words[list.start] as usize;
        let first = list.start + 1;
        let old = Items { sampler: self, item, depth: list.depth + 1, words: &words[first..], len };
        let (replaced, count) = old.edit(list, donor, min == max, new);
        let new_len = len - replaced.len() + count;
        if (min..=max).contains(&new_len) {
            let range = grammar.span(item, &words[first..], replaced);
            words[list.start] = new_len as u128;
            replace(words, first + range.start..first + range.end, new);
        }
    }
}

/// A list that is about to be edited.
struct Items<'s, 'a, 'w> {
    sampler: &'s mut Sampler<'a>,
    item: ShapeId,
    depth: u32,
    words: &'w [u128],
    len: usize,
}

impl Items<'_, '_, '_> {
    fn edit(mut self, list: Part, donor: &ParsedInput, is_array: bool, new: &mut Input) -> Splice {
        let domain = self.sampler.grammar.domain(self.item);
        let len = self.len;
        let random = &mut *self.sampler.random;
        // The end is favoured, because a parser or a sequence of calls usually needs more there.
        let at = if random.one_in(4) && !is_array {
            len
        } else {
            random.below(len + usize::from(!is_array))
        };
        let run = at..len.min(at + random.of_any_scale(4) as usize);
        let kind = random.below(20);
        let is_inside = at < len;
        match (kind, domain) {
            (0..5, Some(domain)) if is_inside => {
                new.push(self.sampler.vary(domain, self.words[at]));
                (at..at + 1, 1)
            }
            (5 | 6, _) if is_inside && !is_array => (if kind == 5 { run } else { at..at + 1 }, 0),
            (7, _) if is_inside && !is_array => (at..len, 0),
            (8 | 9, _) if len > 0 => self.repeat(at, is_array || kind == 9, new),
            (10, _) if is_inside => self.rotate(run, new),
            (11 | 12, _) => self.splice(list, donor, run, is_array, new),
            (13, Some(domain)) if domain.is_text() && is_inside => self.edit_text(domain, at, new),
            (13..17, Some(_)) => match self.sampler.token(self.item, new) {
                0 => self.fresh(at..at + usize::from(is_array && is_inside), new),
                count if is_array || kind == 14 => (at..len.min(at + count), count),
                count => (if kind == 15 { run } else { at..at }, count),
            },
            _ => self.fresh(at..at + usize::from(is_inside && (is_array || kind == 0)), new),
        }
    }

    fn fresh(&mut self, replaced: Range<usize>, new: &mut Input) -> Splice {
        self.sampler.value(self.item, self.depth, new);
        (replaced, 1)
    }

    fn copy(&self, items: Range<usize>, new: &mut Input) {
        new.extend_from_slice(&self.words[self.sampler.grammar.span(self.item, self.words, items)]);
    }

    /// Inserts copies of a run of the list's own items at `at`, or overwrites the items there.
    fn repeat(&mut self, at: usize, overwrites: bool, new: &mut Input) -> Splice {
        let random = &mut *self.sampler.random;
        let size = (random.of_any_scale(3) as usize).min(self.len);
        let start = if random.one_in(2) {
            at.saturating_sub(size)
        } else {
            random.below(self.len - size + 1)
        };
        let times = if random.one_in(2) {
            1
        } else {
            random.of_any_scale(if size == 1 { 6 } else { 3 }) as usize
        };
        self.copy(start..start + size, new);
        let once = new.len();
        (1..times).for_each(|_| new.extend_from_within(..once));
        (at..if overwrites { self.len.min(at + size * times) } else { at }, size * times)
    }

    /// Moves the first item of a run to its end.
    fn rotate(&mut self, run: Range<usize>, new: &mut Input) -> Splice {
        let run = run.start..self.len.min(run.end + 1);
        self.copy(run.start + 1..run.end, new);
        self.copy(run.start..run.start + 1, new);
        (run.clone(), run.len())
    }

    /// Copies in a run of items from a list of another input, or from a fragment.
    fn splice(
        &mut self,
        list: Part,
        donor: &ParsedInput,
        run: Range<usize>,
        is_array: bool,
        new: &mut Input,
    ) -> Splice {
        let fragment =
            self.sampler.random.one_in(4).then(|| self.sampler.fragment(list.shape)).flatten();
        let other = fragment.or_else(|| self.sampler.like(list, donor));
        let Some((&len @ 1.., items)) = other.and_then(<[u128]>::split_first) else {
            return (0..0, 0);
        };
        let random = &mut *self.sampler.random;
        let len = len as usize;
        let start = if random.one_in(3) { 0 } else { random.below(len) };
        let end = if random.one_in(2) { len } else { start + 1 + random.below(len - start) };
        let replaced = match random.below(3) {
            _ if is_array => {
                return {
                    new.extend_from_slice(
                        &items[self.sampler.grammar.span(self.item, items, run.clone())],
                    );
                    (run.clone(), run.len())
                };
            }
            0 => run.start..run.start,
            1 => run.start..self.len,
            _ => run,
        };
        new.extend_from_slice(&items[self.sampler.grammar.span(self.item, items, start..end)]);
        (replaced, end - start)
    }

    /// Changes the decimal number around a place in a text, or else the case of the letter there.
    fn edit_text(&mut self, domain: Domain, at: usize, new: &mut Input) -> Splice {
        let digit =
            |at: &usize| self.words[*at].checked_sub(b'0'.into()).filter(|&digit| digit < 10);
        let start = (0..=at).rev().take_while(|at| digit(at).is_some()).last().unwrap_or(at);
        let (count, n) = (start..self.len)
            .take(30)
            .map_while(|at| digit(&at))
            .fold((0, 0), |(count, n), d| (count + 1, 10 * n + d));
        if count == 0 {
            new.push(domain.flipped(self.words[at], 0x20));
            return (at..at + 1, 1);
        }
        let whole =
            Domain::Int(IntRange::of(false, if self.sampler.random.one_in(4) { 64 } else { 12 }));
        Integer::from(self.sampler.vary(whole, n.min(u64::MAX.into()))).spell(new);
        // Usually pads with zeroes, because the field may have a fixed width.
        while new.len() < count && !self.sampler.random.one_in(8) {
            new.insert(0, b'0'.into());
        }
        new.iter_mut().for_each(|word| *word = domain.flipped(*word, 0));
        (start..start + count, new.len())
    }
}
