//! Gives each likely bug a cause and a confidence.

mod cause;
mod evidence;
mod input;
mod rules;
mod words;

pub use cause::{Origin, blame_callees, id as finding_id};
pub use input::InputFacts;

use sbst_search::Value;

use crate::instrument::ProbedCrate;
use crate::model::{Entry, Failure, Place, Target, Triage};
use crate::project::Api;
use evidence::Evidence;

/// What further runs have shown of a failure.
#[derive(Clone, Copy, Default)]
pub struct Trials {
    /// Whether its law, if that is a convention, holds for nearly all ordinary inputs.
    pub is_usual: bool,
    /// Whether the call returns if one of its numbers is one less, and if it is one more.
    pub is_isolated: bool,
}

pub fn of(
    probed: &ProbedCrate,
    target: &Target,
    (input, failure): (&Value, &Failure),
    Trials { is_usual, is_isolated }: Trials,
) -> Triage {
    let catalogue = probed.planner.catalogue;
    let place = failure.place.as_ref().map(|at| {
        (Place { file: probed.unit.invocation.resolve(&at.file), line: at.line }, at.column)
    });
    let code = place.as_ref().and_then(|(place, column)| probed.build.code_at(place, *column));
    let failing = place.as_ref().filter(|_| code.is_some()).and_then(|(at, _)| around(probed, at));
    // A program has no API, but what can refuse an input is meant to take any.
    let is_api = target.call.home.is_none() || (probed.unit.api == Api::None && may_refuse(target));
    let own_type = target.function.self_type().and_then(|ty| catalogue.definition(ty));
    let facts = InputFacts::of(target, input, catalogue);
    let mut earlier = Vec::from_iter(facts.called.iter().map(|at| catalogue.function(at.0)));
    if let Some(last) = earlier.iter().position(|it| std::ptr::eq(*it, target.function)) {
        earlier.remove(last);
    }
    let evidence = Evidence {
        failure,
        function: target.function,
        docs_of_the_type: own_type.map_or("", |it| &it.docs),
        failing: failing.and_then(|entry| entry.function).map(|at| catalogue.function(at.0)),
        code: code.unwrap_or_default(),
        patterns: patterns(probed, target.entry),
        is_api,
        law: target.variation(input).0.law.as_ref(),
        input: facts,
        earlier,
        is_usual,
        is_isolated,
    };
    let (confidence, reason) = evidence.verdict();
    let function = &failing.unwrap_or(target.entry).name;
    let id = cause::id(failure, Origin { function, code: evidence.code });
    Triage { id, confidence, reason, caller: None }
}

fn may_refuse(target: &Target) -> bool {
    matches!(target.function.output.standard(), Some(("Result" | "Option", _)))
}

/// The last function that starts no later than a place.
fn around<'a>(probed: &'a ProbedCrate, place: &Place) -> Option<&'a Entry> {
    let entries = probed.inventory.entries.iter();
    let earlier = entries.filter(|it| it.place.file == place.file && it.place.line <= place.line);
    earlier.max_by_key(|it| it.place.line)
}

/// The lines of the conditions and the patterns of a function.
fn patterns<'a>(probed: &'a ProbedCrate, entry: &Entry) -> Vec<&'a str> {
    let sites = entry.probes.iter().flat_map(|probe| probed.inventory.graph.counted(*probe));
    let places = sites.map(|goal| &probed.inventory.sites[goal.site().0 as usize].place);
    places.filter_map(|place| probed.build.code_at(place, 1)).collect()
}
