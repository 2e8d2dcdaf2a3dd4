//! The fitness landscapes of a function's branches, in the words of its source.

mod plot;

use std::cmp::Reverse;

use sbst_search::landscape::{Landscape, Survey, Verdict};
use sbst_search::{BranchId, Problem, TargetId};

use super::functions::describe_branch;
use crate::codegen::call_text;
use crate::model::{BranchLandscape, LandscapeOutcome, Target};

/// The version of the JSON. Fields are added without changing it.
const SCHEMA: u32 = 1;

/// Sums up the `landscapes`, which are of the survey's first goals. There is no outcome without
/// any.
pub fn landscape_outcome(
    target: &Target,
    problem: &Problem,
    survey: &Survey,
    landscapes: &[Landscape],
) -> Option<LandscapeOutcome> {
    let difficulty = |&at: &usize| {
        let Landscape { verdict, climbs: (_, successes), chance, .. } = landscapes[at];
        (
            verdict != Verdict::Smooth,
            Reverse((chance.to_bits(), successes)),
            target.inventory.graph.depth(survey.goals[at]),
        )
    };
    let hardest = (0..landscapes.len()).max_by_key(difficulty)?;
    let branches: Vec<_> = landscapes
        .iter()
        .map(|one| branch_landscape(one, target, problem, survey.is_flat))
        .collect();
    Some(LandscapeOutcome {
        schema: SCHEMA,
        target: target.entry.label(),
        seed: survey.seed,
        fitness: if survey.is_flat { "flat" } else { "guided" },
        verdict: branches[hardest].verdict,
        unmeasured: survey.goals.len() - branches.len(),
        branches,
        hardest,
    })
}

fn branch_landscape(
    landscape: &Landscape,
    target: &Target,
    problem: &Problem,
    is_flat: bool,
) -> BranchLandscape {
    let branch = |id: BranchId| describe_branch(target.inventory, target.entry, id);
    let (verdict, obstacle) = match landscape.verdict {
        Verdict::Smooth => ("smooth", None),
        Verdict::Rugged(at) => ("rugged", Some(branch(at))),
        Verdict::Deceptive(at) => ("deceptive", Some(branch(at))),
        Verdict::Plateau(at) => ("plateau", at.map(branch)),
    };
    let it = obstacle
        .as_ref()
        .map(|at| format!("`{}` on line {}", at.condition, at.line))
        .unwrap_or_default();
    let reason = match landscape.verdict {
        Verdict::Smooth => "following the fitness leads to the branch".into(),
        Verdict::Plateau(None) => "hardly any input gets into the function".into(),
        Verdict::Plateau(_) if is_flat => {
            format!("with a flat fitness, {it} gives no gradient")
        }
        Verdict::Plateau(_) => format!("{it} gives no gradient"),
        Verdict::Rugged(_) => format!("{it} has local optima, on which a climb can end"),
        Verdict::Deceptive(_) if landscape.solution.is_some() => {
            format!("the distance of {it} leads away from the solutions")
        }
        Verdict::Deceptive(_) => {
            format!("the distance of {it} leads to a dead end, and the branch may be unreachable")
        }
    };
    BranchLandscape {
        branch: branch(landscape.goal),
        autocorrelation: landscape.autocorrelation,
        plateau_share: landscape.plateau_share,
        fitness_distance_correlation: landscape.fitness_distance_correlation,
        climbs: landscape.climbs.0,
        successful_climbs: landscape.climbs.1,
        failure_share: landscape.failure_share,
        solution: landscape
            .solution
            .as_ref()
            .map(|input| call_text(target, &problem.decode(TargetId(0), input))),
        verdict,
        obstacle: obstacle.map(|at| at.condition),
        reason,
        plot: landscape
            .slice
            .as_ref()
            .map(|slice| plot::plot_of(slice, target, &problem.decode(TargetId(0), &slice.centre))),
    }
}
