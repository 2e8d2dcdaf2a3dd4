//! Weakens the probes and the pieces of harness that rustc has rejected.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::extension::HarnessExtension;
use super::probed_source::{Culprit, ProbedSource, Spot, Strength, Weakenings};
use crate::model::ResultShape;
use crate::plan::TestPlan;
use crate::project::Diagnostic;

/// Weakens each culprit by one step. Returns whether there was anything left to weaken.
pub fn fall_back(
    errors: &[Diagnostic],
    probed_source: &ProbedSource,
    plan: &mut TestPlan,
    extension: &mut dyn HarnessExtension,
    weakenings: &mut Weakenings,
    preconditions: &[(Spot, &str)],
) -> Result<bool> {
    let mut blamed: BTreeMap<Culprit, (BTreeSet<usize>, &str)> = BTreeMap::new();
    for error in errors {
        let Some(culprit) = error.places.iter().find_map(|place| probed_source.culprit(place))
        else {
            continue;
        };
        let inside = error
            .places
            .iter()
            .filter(|place| probed_source.culprit(place).as_ref() == Some(&culprit));
        let lines: Vec<_> = inside.map(|place| place.line).collect();
        blamed.entry(culprit).or_insert((BTreeSet::new(), &error.message)).0.extend(lines);
    }
    // An error that names no probe can still come from a wrapped macro, such as by its depth.
    if blamed.is_empty() {
        return Ok(!std::mem::replace(&mut weakenings.no_fragments, true));
    }
    let mut reasons = BTreeMap::new();
    // The last culprit goes first, so that removing a way does not renumber those still to come.
    for (culprit, (lines, message)) in blamed.into_iter().rev() {
        match culprit {
            Culprit::Function(spot) => weakenings.functions.entry(spot).or_default().weaken(lines),
            Culprit::Precondition(at) => {
                weakenings.functions.entry(preconditions[at].0.clone()).or_default().weaken(lines)
            }
            Culprit::Attribute(spot) => drop(weakenings.functions.insert(spot, Strength::Absent)),
            Culprit::TypeRecipe(id) => plan.recipes.by_type[id.0].makers.clear(),
            Culprit::Maker(id, at) => drop(plan.recipes.by_type[id.0].makers.remove(at)),
            Culprit::Step(id, at) => drop(plan.recipes.by_type[id.0].steps.remove(at)),
            Culprit::Extension(piece) => extension.give_up(piece, message)?,
            Culprit::Fragment(spot) => drop(weakenings.fragments.insert(spot)),
            Culprit::Call(at, one) => match &mut plan.calls[at].variations[one].result {
                ResultShape::Opaque => {
                    plan.calls[at].variations.remove(one);
                    reasons.insert(at, message);
                }
                // The result is then seen through `Debug` alone.
                closer => *closer = ResultShape::Opaque,
            },
        }
    }
    plan.recipes.prune();
    for (at, call) in plan.calls.iter_mut().enumerate() {
        call.variations.retain(|one| plan.recipes.can_build(&one.application));
        if call.variations.is_empty() {
            let reason = reasons.get(&at).unwrap_or(&"no way to build its arguments compiles");
            weakenings.rejected_calls.entry(at).or_insert_with(|| reason.to_string());
        }
    }
    Ok(true)
}
