//! Small random changes to an input.

use rand::RngExt;

use super::{Domain, FloatRange, Input, Part, Sampler, Shape, Specimen, float_of, replace};
use crate::dice::Dice;

impl Sampler<'_> {
    /// Makes `child` a copy of `parent` that is changed in one place or a few. Parts of `donor`,
    /// which may be the parent, are copied in.
    pub fn mutate(&mut self, parent: &Specimen, donor: &Specimen, child: &mut Input) {
        child.clear();
        child.extend_from_slice(&parent.words);
        let mut is_reshaped = self.change_one(parent, donor, child);
        while self.random.one_in(4) {
            if is_reshaped {
                let mut reshaped = std::mem::take(&mut self.scratch.specimen);
                reshaped.set(self.grammar, self.root, child);
                self.change_one(&reshaped, donor, child);
                self.scratch.specimen = reshaped;
            } else {
                is_reshaped = self.change_one(parent, donor, child);
            }
        }
    }

    /// Returns whether the parts may have moved.
    #[inline]
    fn change_one(&mut self, layout: &Specimen, donor: &Specimen, words: &mut Input) -> bool {
        let Some(&ticket) = self.random.pick(&layout.tickets) else { return false };
        let part = layout.parts[ticket as usize];
        let Some(domain) = self.grammar.domain(part.shape) else {
            let mut new = std::mem::take(&mut self.scratch.words);
            new.clear();
            self.reshape(part, donor, words, &mut new);
            self.scratch.words = new;
            return true;
        };
        // Copying makes equal arguments, which drawing them at random almost never does.
        words[part.start] = match self.seeds.is_some() && self.random.one_in(8) {
            true => self.borrowed_number(domain, donor).unwrap_or(words[part.start]),
            false => self.vary(domain, words[part.start]),
        };
        false
    }

    /// `new` is an empty buffer.
    fn reshape(&mut self, part: Part, donor: &Specimen, words: &mut Input, new: &mut Input) {
        let is_copied = self.seeds.is_some() && self.random.one_in(12);
        match (&self.grammar[part.shape], is_copied.then(|| self.like(part, donor)).flatten()) {
            (_, Some(copy)) => new.extend_from_slice(copy),
            (Shape::List { .. }, _) if !self.random.one_in(16) => {
                return self.edit_list(part, donor, words, new);
            }
            (Shape::Variants(shapes), _) if self.random.one_in(2) => {
                let (grammar, index) = (self.grammar, self.random.below(shapes.len()));
                grammar.recast(part.shape, &words[part.start..], index, new, &mut |shape, new| {
                    self.value(shape, part.depth, new)
                });
            }
            _ => self.value(part.shape, part.depth, new),
        }
        replace(words, part.start..part.end, new);
    }

    /// The words of one of the donor's parts that has the same shape.
    pub(super) fn like<'d>(&mut self, part: Part, donor: &'d Specimen) -> Option<&'d [u128]> {
        let (before, after) = donor.parts.split_at(self.random.below(donor.parts.len()));
        let found = after.iter().chain(before).find(|other| other.shape == part.shape)?;
        Some(&donor.words[found.start..found.end])
    }

    /// Any of the donor's words will do for an integer, so a list's length can be an argument too.
    fn borrowed_number(&mut self, domain: Domain, donor: &Specimen) -> Option<u128> {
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

    /// A number near this one, or a new one.
    #[inline]
    pub fn vary(&mut self, domain: Domain, word: u128) -> u128 {
        let (up, bits) = (self.random.one_in(2), domain.bits());
        match (domain, self.random.below(16)) {
            (Domain::Int(_), 0..3) => domain.step(word, up, 1),
            (Domain::Int(_), 3..7) | (Domain::Float(_), 0..2) => {
                domain.step(word, up, self.random.of_any_scale(bits))
            }
            (_, 7 | 8) => domain.flipped(word, 1 << self.random.below(bits as usize)),
            (Domain::Int(range), _) => range.flip(self.integer(&range)),
            (Domain::Float(range), 2..10) if float_of(word).is_finite() => {
                self.nudge(&range, float_of(word), up)
            }
            (Domain::Float(range), _) => self.float(&range),
        }
    }

    fn nudge(&mut self, range: &FloatRange, x: f64, up: bool) -> u128 {
        let size = self.random.random::<f64>() * if up { 1.0 } else { -1.0 };
        let kind = self.random.below(7);
        let mut power =
            |base: f64, low: i32, count| base.powi(low + self.random.below(count) as i32);
        range.word(match kind {
            0 => -x,
            1 => x.round(),
            2 => x * power(2.0, -8, 17),
            3 | 4 => x * (1.0 + size * power(0.5, 0, 50)),
            _ => x + size * power(10.0, -6, 12),
        })
    }
}
