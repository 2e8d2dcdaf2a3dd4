//! Asserts nothing that depends on the numbers of a generator whose algorithm may change.

use anyhow::Result;
use sbst_search::Value;

use super::SuiteBuilder;
use crate::model::{InputPart, Outcome, Piece, Recipe, Target, TestCase};
use crate::suite::consensus::Consensus;

/// rand's documentation says that these may give other numbers in any release, or on another platform.
const UNPORTABLE: [&str; 2] = ["SmallRng", "StdRng"];
const OTHER_SEEDS: u128 = 12;
pub const DEPENDS_ON_A_STREAM: &str =
    "The result depends on which numbers the generator gives, so it is not checked.";

impl SuiteBuilder<'_, '_> {
    /// Keeps what the cases also give with other seeds. One that fails with any of those is dropped.
    pub(super) fn keep_what_no_seed_changes(&self, cases: &mut Vec<TestCase>) -> Result<()> {
        let consensus = Consensus { checkout: "\0", allows_rounding: false };
        for at in (0..cases.len()).rev() {
            let case = &mut cases[at];
            let target = &self.targets[case.target.0];
            let inputs = reseeded(target, &case.input).into_iter().map(|it| (case.target, it));
            let inputs = Vec::from_iter(inputs.filter(|_| !case.is_reproduction()));
            if inputs.is_empty() {
                continue;
            }
            let shapes = target.observed_shapes(&case.input);
            let observed = self.pool.observe(&inputs)?.into_iter();
            let others = observed.map(|it| Some(it?.outcome.ok()?.typed(&shapes)));
            let common =
                others.collect::<Option<Vec<_>>>().and_then(|others| match &case.outcome {
                    Outcome::Returned(values) => {
                        consensus.results(&shapes, values, &others).map(Outcome::Returned)
                    }
                    Outcome::Failed(failure) => {
                        consensus.failure(failure, &others).map(Outcome::Failed)
                    }
                });
            match common {
                None => drop(cases.remove(at)),
                Some(common) => {
                    let had_assertions = case.asserts_anything();
                    case.outcome = common;
                    if had_assertions && !case.asserts_anything() {
                        case.uncheck(DEPENDS_ON_A_STREAM);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Copies of an input, each with other seeds for its unportable generators, if it has any.
fn reseeded(target: &Target, input: &Value) -> Vec<Value> {
    let is_unportable =
        |piece: &Piece| matches!(piece, Piece::Item(it) if UNPORTABLE.contains(&it.name()));
    let seed = |part| match part {
        InputPart::Leaf(recipe, value, slot) if slot.of.template.0.iter().any(is_unportable) => {
            let number =
                if let Recipe::Int(..) = recipe { value } else { value.items().first()? };
            Some((input.path_to(number)?, number.ordinal()))
        }
        _ => None,
    };
    let seeds = Vec::from_iter(target.parts(input).into_iter().filter_map(seed));
    let with = |change: u128| {
        seeds.iter().fold(input.clone(), |it, (path, old)| it.with(path, Value::Int(old ^ change)))
    };
    (1..=OTHER_SEEDS).filter(|_| !seeds.is_empty()).map(with).collect()
}
