//! Small random changes to one number.

use rand::RngExt as _;

use super::number::{Domain, FloatRange, float_of};
use super::sampler::Sampler;
use crate::random::RngExt;

impl Sampler<'_> {
    /// Draws a number near `word`, or a new number.
    #[inline]
    pub fn vary(&mut self, domain: Domain, word: u128) -> u128 {
        let up = self.random.one_in(2);
        let bits = domain.bits();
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
