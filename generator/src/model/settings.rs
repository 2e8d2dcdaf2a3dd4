//! The settings under which the user's code is run and searched.

use std::path::PathBuf;
use std::time::Duration;

use sbst_search::Algorithm;
use serde::{Deserialize, Serialize};

/// What one call of the user's code may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Calls and loop turns.
    pub steps: u64,
    /// The backstop for code that blocks, or loops where there are no probes.
    pub timeout: Duration,
    pub memory_bytes: u64,
    pub pacing: Pacing,
}

/// Where and how the user's code runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunSetup {
    pub library: PathBuf,
    /// The package's root, as under `cargo test`.
    pub folder: PathBuf,
    /// Every environment variable that the code gets.
    pub environment: Vec<(String, String)>,
    /// The files and folders that it must not read.
    pub hidden: Vec<PathBuf>,
    pub limits: Limits,
    pub sandbox: Sandbox,
    /// Whether a test may have a temporary folder, which takes a sandbox that can keep it to that.
    pub has_scratch: bool,
}

/// What measures repeated work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pacing {
    Clock,
    /// The steps that the probes count. The result is then the same on a slow or a busy machine.
    Steps,
}

#[derive(Clone, Copy)]
pub struct SearchSettings {
    pub algorithm: Algorithm,
    pub seed: u64,
    pub time: Option<Duration>,
    pub evaluations: Option<u64>,
}

impl SearchSettings {
    /// The settings for a search that gets this share of the budget.
    pub fn part(self, share: f64) -> Self {
        Self {
            time: self.time.map(|time| time.mul_f64(share)),
            evaluations: self.evaluations.map(|most| (most as f64 * share).ceil() as u64),
            ..self
        }
    }
}

/// What confines the user's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    #[default]
    None,
    Seccomp,
    SeccompAndLandlock,
    /// The runtime checks the calls of imported functions, and the system enforces nothing.
    Guard,
    GuardAndLandlock,
    GuardAndSeatbelt,
    GuardAndLowIntegrity,
}

impl Sandbox {
    /// Whether the system itself refuses a write outside.
    pub fn is_confined(self) -> bool {
        !matches!(self, Self::None | Self::Guard)
    }

    pub fn has_seccomp(self) -> bool {
        matches!(self, Self::Seccomp | Self::SeccompAndLandlock)
    }

    pub fn has_guard(self) -> bool {
        self != Self::None && !self.has_seccomp()
    }
}
