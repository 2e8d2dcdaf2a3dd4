//! The seeded generator, and the cheap draws that the inner loop makes.

use rand::Rng;

/// The generator is a named one, and not `StdRng`, so that a seed means the same after an upgrade
/// of `rand`.
pub(crate) type Random = rand_pcg::Pcg64Mcg;

/// Draws that are cheaper than those of `rand`.
pub(crate) trait RngExt: Rng {
    /// A number below `bound`, or zero if `bound` is zero. It takes one multiplication, and its
    /// bias is too small to matter.
    #[inline]
    fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    #[inline]
    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    #[inline]
    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    #[inline]
    fn word(&mut self) -> u128 {
        u128::from(self.next_u64()) << 64 | u128::from(self.next_u64())
    }

    /// A number of 1 to `bits` bits, where each length is equally likely.
    #[inline]
    fn of_any_scale(&mut self, bits: u32) -> u128 {
        match 1 + self.below(bits as usize) {
            bits @ ..=64 => ((self.next_u64() | 1 << 63) >> (64 - bits)).into(),
            bits => (self.word() | 1 << 127) >> (128 - bits),
        }
    }

    /// Keeps at most `most` of the items, in a random order.
    fn sample<T>(&mut self, items: &mut Vec<T>, most: usize) {
        for at in 0..most.min(items.len()) {
            let other = at + self.below(items.len() - at);
            items.swap(at, other);
        }
        items.truncate(most);
    }
}

impl RngExt for Random {}
