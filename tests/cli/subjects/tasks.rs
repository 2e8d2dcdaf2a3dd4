use std::sync::Arc;
use std::time::Instant;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tokio::sync::{mpsc, oneshot};

/// An actor: its task has to outlive the call that spawns it.
pub struct Counter(mpsc::UnboundedSender<(u8, oneshot::Sender<u32>)>);

impl Counter {
    pub fn start() -> Self {
        let (sender, mut requests) = mpsc::unbounded_channel::<(u8, oneshot::Sender<u32>)>();
        tokio::spawn(async move {
            let mut total = 0;
            loop {
                let (more, answer) = requests.recv().await.unwrap();
                total += u32::from(more);
                let _ = answer.send(total);
            }
        });
        Self(sender)
    }

    pub async fn is_large_after(&mut self, more: u8) -> u8 {
        let (answer, total) = oneshot::channel();
        let _ = self.0.send((more, answer));
        if total.await.unwrap_or(0) > 300 { 1 } else { 0 }
    }
}

pub struct Session(u8);

impl Session {
    pub async fn open(level: u8) -> Self {
        Self(level)
    }

    pub fn is_admin(&self) -> u8 {
        if self.0 == 77 { 1 } else { 0 }
    }
}

pub trait Audit {
    fn note(&self, amount: u8);
}

pub struct Till(Arc<dyn Audit>);

impl Till {
    pub fn new(audit: Arc<dyn Audit>) -> Self {
        Self(audit)
    }

    pub fn pay(&self, amount: u8) {
        if amount > 100 {
            self.0.note(amount);
        }
    }
}

pub fn has_expired(issued: Instant, now: Instant) -> u8 {
    if now.duration_since(issued).as_secs() > 60 { 1 } else { 0 }
}

#[derive(Debug, PartialEq)]
pub struct Percent(pub u8);

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0 == 100 { to.serialize_str("all") } else { to.serialize_u8(self.0) }
    }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match u8::deserialize(from)? {
            share @ 0..=100 => Ok(Self(share)),
            _ => Err(D::Error::custom("over 100")),
        }
    }
}
