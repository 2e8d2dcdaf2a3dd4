//! Inputs of a target that no goal has chosen, to tell how common something is.

use std::collections::BTreeSet;

use rand::SeedableRng;

use crate::coverage::{Archive, Problem, TargetId};
use crate::input::{Input, ParsedInput, Sampler, Scratch};
use crate::random::{Random, RngExt};

/// At most `count` distinct inputs. Random ones are rarely valid, so every other is a variation of
/// one that has passed.
pub fn examples(
    problem: &Problem,
    target: TargetId,
    archive: &Archive,
    count: usize,
) -> Vec<Input> {
    let definition = &problem.targets[target.0];
    let (grammar, root) = (&problem.grammar, definition.input);
    let passing = BTreeSet::from_iter(archive.covered().map(|(_, input)| input));
    let parents: Vec<_> = passing.iter().map(|it| ParsedInput::of(grammar, root, it)).collect();
    let mut sampler = Sampler {
        grammar,
        root,
        random: &mut Random::seed_from_u64(definition.salt),
        seeds: Some([&problem.literals; 4]),
        fragments: &[],
        scratch: &mut Scratch::default(),
    };
    let draw = |turn: usize| {
        let mut input = Input::new();
        match sampler.random.pick(&parents).filter(|_| turn % 2 == 1) {
            Some(parent) => sampler.mutate(parent, parent, &mut input),
            None => sampler.draw(&mut input),
        }
        input
    };
    BTreeSet::from_iter((0..count).map(draw)).into_iter().collect()
}
