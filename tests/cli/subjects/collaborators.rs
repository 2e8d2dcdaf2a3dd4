//! Traits with no implementor that a test can use.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

pub trait Clock {
    fn now(&self) -> u64;
}

pub struct Wall;

impl Clock for Wall {
    fn now(&self) -> u64 {
        UNIX_EPOCH.elapsed().unwrap().as_secs()
    }
}

/// A clock that goes back would overflow here, which is no likely bug.
pub fn is_slow(clock: &dyn Clock) -> bool {
    let start = clock.now();
    clock.now() - start > 60
}

pub trait Mailer {
    fn send(&self, to: &str, failures: u8);
}

pub fn alert(mailer: &impl Mailer, failures: u8) {
    if failures > 2 {
        mailer.send("admin", failures);
    }
}

pub trait Fallible {
    type Error: std::fmt::Debug;
}

pub trait Bus: Fallible {
    fn fill(&mut self, buffer: &mut [u8]) -> Result<(), Self::Error>;
}

pub fn is_present<B: Bus>(bus: &mut B) -> Result<bool, B::Error> {
    let mut id = [0];
    bus.fill(&mut id)?;
    Ok(id[0] == 0x58)
}

pub trait Stock {
    fn count(&self, item: &str) -> Option<u32>;
}

pub struct Shop(Arc<dyn Stock>);

impl Shop {
    pub fn new(stock: Arc<dyn Stock>) -> Self {
        Self(stock)
    }

    pub fn can_sell(&self, item: &str) -> bool {
        self.0.count(item).is_some_and(|count| count > 40)
    }
}
