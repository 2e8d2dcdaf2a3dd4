//! A small service that sells tickets. It has no annotation and no `sbst.toml`, and
//! `sbst generate --all` wrote its tests.

mod api;
mod sales;
mod settings;

pub use api::{handle, serve};
pub use sales::{Clock, Event, Repository, SaleError, Sales, StorageError, SystemClock};
pub use settings::{Settings, SettingsError};
