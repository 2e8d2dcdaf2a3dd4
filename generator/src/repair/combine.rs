//! Patches of several edits: one edit that is repeated, or any that a genetic algorithm finds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::Result;
use sbst_search::optimise::{Cached, Genetic, Method, Problem, Random, Stop, solve};

use super::oracle::Role;
use super::trials::{Candidate, Trials};
use crate::edits::{Code, Edit, EditId};
use crate::util;

const MOST_EDITS: usize = 3;
const EVALUATIONS: u64 = 600;
/// A failing test counts as so many of those that pass now, as in GenProg.
const WEIGHT_OF_A_BUG: f64 = 10.0;
/// The fitness looks at so many tests of each role, the quickest.
const MOST_TESTS: usize = 24;
/// The chance that a new edit is one that passes some failing test by itself.
const PROMISING: f64 = 0.8;

/// The candidates that add one check in two places of a function.
pub fn twins(code: &Code, edits: &[Edit], available: &BTreeSet<EditId>) -> Vec<Candidate> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for &id in available {
        code.likeness(&edits[id.0])
            .into_iter()
            .for_each(|it| alike.entry(it).or_default().push(id));
    }
    let pairs = alike.values().flat_map(|ids| ids.windows(2));
    pairs
        .filter(|pair| !edits[pair[0].0].conflicts_with(&edits[pair[1].0]))
        .map(Candidate::from)
        .collect()
}

pub struct Combination<'t> {
    pub trials: Trials<'t>,
    pub promising: &'t [EditId],
    /// Every edit that the program has.
    pub available: &'t [EditId],
    pub end: Option<Instant>,
}

struct Search<'t> {
    of: &'t Combination<'t>,
    tried: &'t mut usize,
    /// The first candidate that passes every binding test, or the error that has ended the search.
    found: &'t mut Result<Option<Candidate>>,
}

impl Combination<'_> {
    /// A patch that needs each of its edits, if any is found, and how many candidates were tried.
    pub fn search(&self, seed: u64) -> Result<(Option<Candidate>, usize)> {
        let (mut tried, mut found) = (0, Ok(None));
        let problem =
            &mut Cached::new(Search { of: self, tried: &mut tried, found: &mut found }, usize::MAX);
        solve(problem, &Method::Genetic(Genetic::default()), EVALUATIONS, seed);
        let Some(mut patch) = found? else { return Ok((None, tried)) };
        for id in patch.clone() {
            let rest = Vec::from_iter(patch.iter().copied().filter(|&it| it != id));
            if !rest.is_empty() && self.is_plausible(&rest)? {
                patch = rest;
            }
        }
        Ok((Some(patch), tried))
    }

    fn is_plausible(&self, candidate: &[EditId]) -> Result<bool> {
        self.trials.passes(candidate, &self.trials.tests.that(|it| it.role.is_binding()))
    }

    fn fitness(&self, candidate: &[EditId]) -> Result<f64> {
        let mut bugs = self.trials.tests.that(|it| it.role == Role::Bug && it.most_steps.is_some());
        let mut required = self.trials.affected(candidate, Role::Required);
        bugs.truncate(MOST_TESTS);
        required.truncate(MOST_TESTS);
        let unmended = self.trials.failures(candidate, &bugs)?.len();
        let broken = if unmended == bugs.len() {
            required.len()
        } else {
            self.trials.failures(candidate, &required)?.len()
        };
        Ok(WEIGHT_OF_A_BUG * unmended as f64 + broken as f64)
    }

    /// Adds an edit, in the place of any that it conflicts with, and of another if there are too many.
    fn add(&self, candidate: &mut Candidate, id: EditId, random: &mut Random) {
        let edits = self.trials.edits;
        candidate.retain(|it| !edits[it.0].conflicts_with(&edits[id.0]));
        if candidate.len() == MOST_EDITS {
            candidate.remove(random.below(MOST_EDITS));
        }
        candidate.push(id);
        candidate.sort();
    }

    fn any_edit(&self, random: &mut Random) -> EditId {
        let pool = if random.chance(PROMISING) { self.promising } else { self.available };
        pool[random.below(pool.len())]
    }
}

impl Problem for Search<'_> {
    type Solution = Candidate;
    type Fitness = f64;

    fn random_solution(&mut self, random: &mut Random) -> Candidate {
        let mut candidate = vec![self.of.promising[random.below(self.of.promising.len())]];
        self.of.add(&mut candidate, self.of.any_edit(random), random);
        candidate
    }

    /// A neighbour lacks one edit, has another in its place, or has one more.
    fn neighbours(&mut self, _: &Candidate) -> usize {
        3
    }

    fn step(&mut self, candidate: &mut Candidate, index: usize, random: &mut Random) {
        if index < 2 {
            candidate.remove(random.below(candidate.len()));
        }
        if index > 0 || candidate.is_empty() {
            self.of.add(candidate, self.of.any_edit(random), random);
        }
    }

    fn crossover(&mut self, child: &mut Candidate, donor: &Candidate, random: &mut Random) {
        self.of.add(child, donor[random.below(donor.len())], random);
    }

    fn fitness(&mut self, candidate: &Candidate) -> Result<f64, Stop> {
        if util::has_passed(self.of.end) {
            return Err(Stop);
        }
        *self.tried += 1;
        let judged = self
            .of
            .fitness(candidate)
            .and_then(|it| Ok((it, it == 0.0 && self.of.is_plausible(candidate)?)));
        match judged {
            Ok((fitness, false)) => return Ok(fitness),
            ended => *self.found = ended.map(|_| Some(candidate.clone())),
        }
        Err(Stop)
    }
}
