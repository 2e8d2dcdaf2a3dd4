//! Classifies a landscape from its measurements.

use serde::{Deserialize, Serialize};

use super::correlation::share;
use super::walks::{Sample, Step, autocorrelation};
use crate::coverage::BranchId;

/// A predicate without a gradient is no obstacle if this share of the steps, or of the random
/// inputs, get past it anyway.
const EASY: f64 = 0.1;
/// If the steps that change a predicate's distance have a lower autocorrelation, the distance is
/// noise.
const RUGGED: f64 = 0.4;
/// Jones and Forrest call a problem misleading at this fitness-distance correlation or below.
const MISLEADING: f64 = -0.15;

/// The kind of a landscape. Each kind but `Smooth` names the branch that is in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// Following the fitness leads to the goal.
    Smooth,
    /// A step changes the distance erratically, or climbs end on local optima.
    Rugged(BranchId),
    /// The fitness leads away from the solutions, or to none.
    Deceptive(BranchId),
    /// There is no gradient. `None` means that no input even enters the function.
    Plateau(Option<BranchId>),
}

pub(super) fn judge(
    sample: &Sample,
    is_guided: bool,
    is_solved: bool,
    fitness_distance_correlation: Option<f64>,
) -> Verdict {
    let level = |steps: &[Step]| steps[0].from.fitness.level;
    let is_easy = |steps| is_guided && sample.share_past(level(steps)) >= Some(EASY);
    let flat = sample.probes.iter().filter(|(_, steps)| is_flat(steps) && !is_easy(steps));
    if let Some((&critical_branch, _)) = flat.min_by_key(|(_, steps)| level(steps)) {
        return Verdict::Plateau(Some(critical_branch));
    }
    let stuck: Vec<_> =
        sample.climbs.iter().filter(|end| end.is_stuck && !end.point.fitness.is_zero()).collect();
    if 2 * stuck.len() < sample.climbs.len() {
        return Verdict::Smooth;
    }
    let at = |critical_branch| {
        stuck.iter().filter(move |end| end.point.critical_branch == critical_branch)
    };
    let commonest = stuck
        .iter()
        .map(|end| end.point.critical_branch)
        .max_by_key(|&critical_branch| at(critical_branch).count());
    let Some((critical_branch, steps)) = commonest
        .flatten()
        .and_then(|critical_branch| Some((critical_branch, sample.probes.get(&critical_branch)?)))
    else {
        return Verdict::Plateau(None);
    };
    let changes = steps.iter().filter(|step| stays(step) && step.from.fitness != step.to.fitness);
    let ends_at_one_height =
        at(Some(critical_branch)).all(|end| end.point.fitness == stuck[0].point.fitness);
    if share(at(Some(critical_branch)), |end| end.is_level).is_some_and(|level| level >= 0.5) {
        Verdict::Plateau(Some(critical_branch))
    } else if autocorrelation(changes).is_some_and(|correlation| correlation < RUGGED) {
        Verdict::Rugged(critical_branch)
    } else if fitness_distance_correlation.is_some_and(|correlation| correlation <= MISLEADING)
        || (!is_solved && ends_at_one_height)
        || (stuck.len() > 1 && stuck.iter().all(|end| end.input == stuck[0].input))
    {
        Verdict::Deceptive(critical_branch)
    } else {
        Verdict::Rugged(critical_branch)
    }
}

fn stays(step: &Step) -> bool {
    step.from.critical_branch == step.to.critical_branch
}

/// Whether a critical branch's distance never changes, and few steps get past the branch.
fn is_flat(steps: &[Step]) -> bool {
    let mut stayed = steps.iter().filter(|step| stays(step));
    let ahead = steps.iter().filter(|step| step.to.fitness <= step.from.fitness);
    stayed.all(|step| step.to.fitness == steps[0].from.fitness)
        && share(ahead, |step| !stays(step)).is_some_and(|passed| passed < EASY)
}
