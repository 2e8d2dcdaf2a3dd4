//! Places evenly spaced marks along the axis of a chart.

/// The positions of the marks, in pixels, from left to right.
#[derive(Clone, Debug)]
pub struct Ticks {
    next: u32,
    end: u32,
    gap: u32,
}

impl Ticks {
    /// Marks from `start` up to but not including `end`, at least eight pixels apart.
    pub fn new(start: u16, end: u16, gap: u16) -> Self {
        Self { next: start.into(), end: end.into(), gap: gap.max(8).into() }
    }
}

impl Iterator for Ticks {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        if self.next >= self.end {
            return None;
        }
        let position = self.next as u16;
        self.next += self.gap;
        Some(position)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = match self.end.saturating_sub(self.next) {
            0 => 0,
            width => width.div_ceil(self.gap) as usize,
        };
        (left, Some(left))
    }
}

impl ExactSizeIterator for Ticks {}
