//! The stages that commands share, as methods of a [`Pipeline`].
//!
//! Each stage gives the modules below what they need from the project and the scope, tells the
//! user that it has begun, and returns a value. The commands choose the stages and their order.

mod audit;
mod mistakes;
mod parse;
mod probe;
mod regroup;
mod repair;
mod scope;
mod search;
mod select;
mod test_code;
mod trace;
mod verify;
mod versions;

pub use audit::AuditedTests;
pub use probe::Purpose;
pub use scope::{Policy, Scope};
pub use select::SelectedCrate;
pub use verify::VerifiedTests;
pub use versions::{Version, Versions};

use crate::progress::Progress;
use crate::project::Project;
use crate::schedule::Schedule;

/// What every stage of one run has.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub project: &'a Project,
    pub scope: &'a Scope,
    pub progress: &'a Progress,
    pub schedule: Schedule<'a>,
}

impl<'a> Pipeline<'a> {
    pub fn new(project: &'a Project, scope: &'a Scope, progress: &'a Progress) -> Self {
        let schedule = Schedule::new(&project.clock, scope.deadline, scope.limits.pacing);
        Self { project, scope, progress, schedule }
    }

    /// The pipeline for work that gets this share of the time that is left.
    pub fn with_share(self, share: f64) -> Self {
        Self { schedule: self.schedule.part(share), ..self }
    }
}
