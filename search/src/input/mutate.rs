//! Small random changes to an input.

use super::grammar::{Input, MOST_NESTING, Shape};
use super::number::{Domain, float_of};
use super::parsed::{ParsedInput, Part, replace};
use super::sampler::Sampler;
use crate::random::RngExt;

impl Sampler<'_> {
    /// Sets `child` to a copy of `parent` that is changed in one place or a few. A change may copy
    /// in a part of `donor`, which may be the parent itself.
    pub fn mutate(&mut self, parent: &ParsedInput, donor: &ParsedInput, child: &mut Input) {
        child.clear();
        child.extend_from_slice(&parent.words);
        let mut is_reshaped = self.change_one(parent, donor, child);
        while self.random.one_in(4) {
            if is_reshaped {
                let mut reshaped = std::mem::take(&mut self.scratch.parsed);
                reshaped.set(self.grammar, self.root, child);
                self.change_one(&reshaped, donor, child);
                self.scratch.parsed = reshaped;
            } else {
                is_reshaped = self.change_one(parent, donor, child);
            }
        }
        if is_reshaped && child.len() > parent.words.len() && self.nests_too_deeply(child) {
            child.clone_from(&parent.words);
        }
    }

    /// Each level takes a word, so a short input needs no look.
    fn nests_too_deeply(&mut self, words: &[u128]) -> bool {
        words.len() > MOST_NESTING as usize && {
            self.scratch.parsed.set(self.grammar, self.root, words);
            self.scratch.parsed.parts.iter().any(|part| part.nesting > MOST_NESTING)
        }
    }

    /// Changes one part of `words`. Returns whether parts may have moved, which makes `layout`
    /// stale.
    #[inline]
    fn change_one(&mut self, layout: &ParsedInput, donor: &ParsedInput, words: &mut Input) -> bool {
        let Some(&index) = self.random.pick(&layout.weighted_parts) else { return false };
        let part = layout.parts[index as usize];
        let Some(domain) = self.grammar.domain(part.shape) else {
            let mut new = std::mem::take(&mut self.scratch.words);
            new.clear();
            match self.inner_twin(layout, index as usize) {
                Some(inner) => self.nest(part, inner, words, &mut new),
                None => self.reshape(part, donor, words, &mut new),
            }
            self.scratch.words = new;
            return true;
        };
        // Copying a number makes equal arguments, which random draws almost never do.
        words[part.start] = match self.seeds.is_some() && self.random.one_in(8) {
            true => self.borrowed_number(domain, donor).unwrap_or(words[part.start]),
            false => self.vary(domain, words[part.start]),
        };
        false
    }

    /// Now and then picks a part of the same shape inside the part with this index.
    fn inner_twin(&mut self, layout: &ParsedInput, index: usize) -> Option<Part> {
        let shape = layout.parts[index].shape;
        let mut twins = layout.inside(index).iter().filter(|inner| inner.shape == shape);
        let count = twins.clone().count();
        (count > 0 && self.random.one_in(3))
            .then(|| twins.nth(self.random.below(count)).copied())?
    }

    /// Repeats what lies between a part and its `inner` twin, or takes that away. `new` is an empty
    /// buffer.
    fn nest(&mut self, outer: Part, inner: Part, words: &mut Input, new: &mut Input) {
        let times = if self.random.one_in(4) { 0 } else { 1 + self.random.of_any_scale(3) };
        (0..times).for_each(|_| new.extend_from_slice(&words[outer.start..inner.start]));
        new.extend_from_slice(&words[inner.start..inner.end]);
        (0..times).for_each(|_| new.extend_from_slice(&words[inner.end..outer.end]));
        replace(words, outer.start..outer.end, new);
    }

    /// Changes a list or a variant. `new` is an empty buffer.
    fn reshape(&mut self, part: Part, donor: &ParsedInput, words: &mut Input, new: &mut Input) {
        self.enter(part);
        let is_copied = self.seeds.is_some() && self.random.one_in(12);
        match (&self.grammar[part.shape], is_copied.then(|| self.like(part, donor)).flatten()) {
            (_, Some(copy)) => new.extend_from_slice(copy),
            (Shape::List { .. }, _) if !self.random.one_in(16) => {
                return self.edit_list(part, donor, words, new);
            }
            (Shape::Variants(shapes), _) if self.random.one_in(2) => {
                let grammar = self.grammar;
                let index = self.random.below(shapes.len());
                grammar.recast(part.shape, &words[part.start..], index, new, &mut |shape, new| {
                    self.value(shape, part.depth, new)
                });
            }
            _ => self.value(part.shape, part.depth, new),
        }
        replace(words, part.start..part.end, new);
    }

    /// Picks a number of the donor. Any word will do for an integer, so that an argument can become
    /// equal to a list's length.
    fn borrowed_number(&mut self, domain: Domain, donor: &ParsedInput) -> Option<u128> {
        match domain {
            Domain::Int(range) => {
                self.random.pick(&donor.words).copied().filter(|&word| range.fit(word) == word)
            }
            Domain::Float(range) => {
                let part = self.random.pick(&donor.parts)?;
                let is_float = matches!(self.grammar[part.shape], Shape::Float(_));
                is_float.then(|| range.word(float_of(donor.words[part.start])))
            }
        }
    }
}
