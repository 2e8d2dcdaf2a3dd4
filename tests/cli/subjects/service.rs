//! A service on tokio and serde.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use serde::Deserialize;

#[async_trait::async_trait]
pub trait Accounts: Sync {
    async fn balance(&self, id: u32) -> Result<u16, String>;
}

pub async fn is_rich(accounts: &dyn Accounts, id: u32) -> Result<bool, String> {
    Ok(accounts.balance(id).await? > 900)
}

pub async fn expires(is_kept: bool) -> u8 {
    tokio::time::sleep(Duration::from_secs(3600)).await;
    let task = tokio::spawn(async move { u8::from(is_kept) });
    task.await.unwrap_or(9)
}

pub fn detach() {
    tokio::spawn(async {});
}

struct Countdown(u8);

impl futures_core::Stream for Countdown {
    type Item = u8;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<u8>> {
        let next = self.0.checked_sub(1);
        self.0 = next.unwrap_or(0);
        Poll::Ready(next)
    }
}

pub fn countdown(from: u8) -> impl futures_core::Stream<Item = u8> {
    Countdown(from)
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    CardPaid { cents: u64, currency: Currency },
    Ping,
}

#[derive(Deserialize, PartialEq)]
enum Currency {
    Dollar,
    #[serde(rename = "EUR")]
    Euro,
}

pub fn is_large(body: &[u8]) -> Option<bool> {
    match serde_json::from_slice(body).ok()? {
        Event::CardPaid { cents, currency } => Some(currency == Currency::Euro && cents > 5000),
        Event::Ping => None,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    max_tries: u8,
}

pub fn is_patient(policy: &Policy) -> bool {
    policy.max_tries > 2
}

pub fn has_name(value: &serde_json::Value) -> bool {
    value.get("name").is_some()
}

pub async fn starts_with_five(mut numbers: tokio::sync::mpsc::Receiver<u8>) -> bool {
    numbers.recv().await == Some(5)
}
