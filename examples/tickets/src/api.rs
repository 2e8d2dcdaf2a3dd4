//! Requests and answers, as JSON.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::Receiver;

use crate::{Clock, Repository, SaleError, Sales};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Request {
    Ping,
    Quote { event: u32, seats: u8 },
    Buy { event: u32, seats: u8 },
}

pub async fn handle(sales: &Sales<impl Repository, impl Clock>, body: &str) -> Value {
    let result = match serde_json::from_str::<Request>(body) {
        Ok(Request::Ping) => return json!({ "status": 200 }),
        Ok(Request::Quote { event, seats }) => sales.quote(event, seats).await,
        Ok(Request::Buy { event, seats }) => sales.buy(event, seats).await,
        Err(_) => return json!({ "status": 400 }),
    };
    match result {
        Ok(price) => json!({ "status": 200, "price": price }),
        Err(SaleError::BadCount) => json!({ "status": 422 }),
        Err(SaleError::NoSuchEvent) => json!({ "status": 404 }),
        Err(SaleError::TooLate | SaleError::SoldOut) => json!({ "status": 409 }),
        Err(SaleError::Storage(_)) => json!({ "status": 503 }),
    }
}

/// Answers requests until the channel closes, or one says `quit`.
pub async fn serve(
    sales: &Sales<impl Repository, impl Clock>,
    mut requests: Receiver<String>,
) -> Vec<Value> {
    let mut answers = Vec::new();
    while let Some(body) = requests.recv().await {
        if body.trim() == "quit" {
            break;
        }
        answers.push(handle(sales, &body).await);
    }
    answers
}
