//! The settings file.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Settings {
    /// The most seats in one order.
    pub most_seats: u8,
    /// What an early order saves, in percent.
    pub discount: u8,
    /// How often a busy repository is asked again.
    pub retries: u8,
}

#[derive(Debug, PartialEq)]
pub enum SettingsError {
    Inaccessible,
    Malformed,
    OutOfRange(&'static str),
}

impl Default for Settings {
    fn default() -> Self {
        Self { most_seats: 6, discount: 10, retries: 2 }
    }
}

impl Settings {
    /// Reads the settings. Without a file, they are the default ones.
    pub fn load(path: &Path) -> Result<Self, SettingsError> {
        let text = match fs::read_to_string(path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(_) => return Err(SettingsError::Inaccessible),
        };
        let settings: Settings = toml::from_str(&text).map_err(|_| SettingsError::Malformed)?;
        if settings.most_seats == 0 {
            return Err(SettingsError::OutOfRange("most_seats"));
        }
        if settings.discount > 100 {
            return Err(SettingsError::OutOfRange("discount"));
        }
        Ok(settings)
    }

    pub fn save(&self, path: &Path) -> Result<(), SettingsError> {
        let text = toml::to_string(self).map_err(|_| SettingsError::Malformed)?;
        fs::write(path, text).map_err(|_| SettingsError::Inaccessible)
    }

    /// Lets `TICKETS_RETRIES` override the file.
    pub fn with_overrides(self) -> Result<Self, SettingsError> {
        let Ok(text) = env::var("TICKETS_RETRIES") else { return Ok(self) };
        match text.parse() {
            Ok(retries) => Ok(Self { retries, ..self }),
            Err(_) => Err(SettingsError::Malformed),
        }
    }
}
