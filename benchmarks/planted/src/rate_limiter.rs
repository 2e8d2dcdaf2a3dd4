//! Limits how many requests a client may make in a minute.

const WINDOW_MILLIS: u64 = 60_000;

/// Remembers when the recent requests were granted.
#[derive(Clone, Debug)]
pub struct RateLimiter {
    limit: usize,
    clock: u64,
    granted: Vec<u64>,
}

impl RateLimiter {
    /// Creates a limiter that grants `limit` requests a minute.
    pub fn new(limit: u8) -> Self {
        Self { limit: limit.into(), clock: 0, granted: Vec::new() }
    }

    /// Decides on a request made at `now`, in milliseconds. The clock never runs backwards:
    /// an earlier time counts as the latest one seen.
    pub fn allow(&mut self, now: u64) -> bool {
        let now = now.max(self.clock);
        self.clock = now;
        self.granted.retain(|&then| now - then < WINDOW_MILLIS);
        let allowed = self.granted.len() < self.limit;
        if allowed {
            self.granted.push(now);
        }
        allowed
    }

    /// Returns how many more requests would have been granted along with the last one.
    pub fn remaining(&self) -> usize {
        self.limit - self.granted.len()
    }
}
