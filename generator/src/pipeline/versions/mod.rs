//! The stages of `sbst diff`, each of which works on two versions of the project.

mod attack;
mod confirm;
mod differences;
mod probe;
mod search;
mod select;

pub use search::Version;

use super::Pipeline;
use crate::execute::SavedSearch;
use crate::model::{Side, Sides};
use crate::project::{Baseline, Project};

/// What every stage of a comparison has.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pipelines: Sides<Pipeline<'a>>,
    baseline: &'a Baseline,
    /// Whether the targets are only the functions in which a change may show.
    follows_changes: bool,
    /// The version whose behaviour the new tests are to state, if any are to be written.
    writes: Option<Side>,
    /// The inputs that the searches start from, if any.
    saved: Option<&'a SavedSearch>,
}

impl<'a> Versions<'a> {
    /// `earlier` is the `baseline` as a project.
    pub fn new(
        current: Pipeline<'a>,
        (baseline, earlier): (&'a Baseline, &'a Project),
        follows_changes: bool,
        writes: Option<Side>,
    ) -> Self {
        let pipelines = Sides { baseline: Pipeline { project: earlier, ..current }, current };
        Self { pipelines, baseline, follows_changes, writes, saved: None }
    }

    pub fn starting_from(self, saved: &'a SavedSearch) -> Self {
        Self { saved: Some(saved), ..self }
    }

    /// The stages for work that gets this share of the time that is left.
    pub fn with_share(self, share: f64) -> Self {
        Self { pipelines: self.pipelines.map(|it| it.with_share(share)), ..self }
    }
}
