//! Keeps the latest samples of a signal in a fixed amount of memory.

/// A queue that drops its oldest sample when it is full.
#[derive(Clone, Debug)]
pub struct RingBuffer {
    slots: Vec<i32>,
    head: usize,
    len: usize,
}

impl RingBuffer {
    /// Creates a buffer with room for `capacity` samples, and for at least two.
    pub fn new(capacity: u8) -> Self {
        let slots = vec![0; usize::from(capacity.max(2))];
        Self { slots, head: 0, len: 0 }
    }

    /// Appends a sample.
    pub fn push(&mut self, sample: i32) {
        if self.len == self.slots.len() {
            self.pop();
        }
        let tail = (self.head + self.len) % self.slots.len();
        self.slots[tail] = sample;
        self.len += 1;
    }

    /// Removes and returns the oldest sample.
    pub fn pop(&mut self) -> Option<i32> {
        self.len = self.len.checked_sub(1)?;
        let sample = self.slots[self.head];
        self.head = (self.head + 1) % self.slots.len();
        Some(sample)
    }

    /// Returns the latest sample that is still held.
    pub fn newest(&self) -> Option<i32> {
        let offset = self.len.checked_sub(1)?;
        Some(self.slots[(self.head + offset) % self.slots.len()])
    }
}
