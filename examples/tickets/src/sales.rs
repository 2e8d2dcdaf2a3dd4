//! The rules of a sale.

use std::time::{Duration, SystemTime};

use crate::Settings;

/// An order is early if it comes at least this many seconds before its event.
const EARLY: u64 = 30 * 24 * 3600;

pub trait Clock {
    /// The seconds since 1970.
    fn now(&self) -> u64;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub starts: u64,
    pub free_seats: u32,
    pub price: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StorageError {
    Busy,
    Broken,
}

pub trait Repository {
    fn event(&self, id: u32) -> impl Future<Output = Result<Option<Event>, StorageError>>;
    fn take_seats(&self, id: u32, seats: u8) -> impl Future<Output = Result<(), StorageError>>;
}

#[derive(Debug, PartialEq)]
pub enum SaleError {
    BadCount,
    NoSuchEvent,
    TooLate,
    SoldOut,
    Storage(StorageError),
}

pub struct Sales<R, C> {
    repository: R,
    clock: C,
    settings: Settings,
}

impl<R: Repository, C: Clock> Sales<R, C> {
    pub fn new(repository: R, clock: C, settings: Settings) -> Self {
        Self { repository, clock, settings }
    }

    /// What some seats would cost.
    pub async fn quote(&self, id: u32, seats: u8) -> Result<u64, SaleError> {
        if seats == 0 || seats > self.settings.most_seats {
            return Err(SaleError::BadCount);
        }
        let event = self.repository.event(id).await.map_err(SaleError::Storage)?;
        let event = event.ok_or(SaleError::NoSuchEvent)?;
        let ahead = event.starts.checked_sub(self.clock.now()).ok_or(SaleError::TooLate)?;
        if event.free_seats < u32::from(seats) {
            return Err(SaleError::SoldOut);
        }
        let full = u64::from(event.price) * u64::from(seats);
        let saved = if ahead >= EARLY { full * u64::from(self.settings.discount) / 100 } else { 0 };
        Ok(full.saturating_sub(saved))
    }

    /// Takes the seats, and returns what they cost.
    pub async fn buy(&self, id: u32, seats: u8) -> Result<u64, SaleError> {
        let price = self.quote(id, seats).await?;
        let mut tries = 0;
        loop {
            match self.repository.take_seats(id, seats).await {
                Ok(()) => return Ok(price),
                Err(StorageError::Busy) if tries < self.settings.retries => tries += 1,
                Err(error) => return Err(SaleError::Storage(error)),
            }
            tokio::time::sleep(Duration::from_secs(tries.into())).await;
        }
    }
}
