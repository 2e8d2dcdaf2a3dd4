//! The search for inputs on which two versions of the code differ, once their branches are covered.
//!
//! No distance leads from a changed line to a changed result. So this mutates the inputs that reach
//! the change, and most often those that have left the two versions in different states.

use std::collections::{BTreeSet, HashSet};

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::coverage::{Archive, Problem, TargetId};
use crate::input::{Constants, FragmentPool, Input, ParsedInput, Sampler, Scratch, ShapeId};
use crate::random::{Random, RngExt};
use crate::stop::Stop;

/// The effort of a job in the first wave. It doubles with each wave, up to the second.
const EFFORT: (u64, u64) = (4_000, 200_000);
/// A target that has never reached the change, or has already shown a difference, gets one part in
/// so many of that.
const LESSER_SHARE: u64 = 8;
/// A wave has at least so many jobs, so that one target can use many cores.
const FEWEST_JOBS: usize = 4;
/// The most inputs that a job takes along, and the most that it adds.
const MOST_PARENTS: usize = 128;
const MOST_INFECTED: usize = 24;
/// The most inputs that are made by promoting an earlier call.
const MOST_PROMOTED: usize = 20_000;
const COSTLIEST_PARENT: u64 = 2_000;
/// A job picks its parents anew after this many inputs.
const CHILDREN: usize = 6;
/// An infected input may be replaced by one that is longer by fewer than this many words.
const GROWTH: usize = 16;

/// How near an input came to showing a change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// It ran no changed code.
    Apart,
    /// It ran changed code, on the path that this number stands for.
    Reached(u64),
    /// It left the versions in different states, and their results do not show that.
    Infected,
}

/// What is known of a target so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// No difference has shown in it.
    Alike,
    /// One has.
    Differs,
    /// It is not to be called any more.
    Retired,
}

/// Shares the search among targets, in waves of jobs. A wave depends only on those before it.
pub struct DivergenceSearch<'a> {
    problem: &'a Problem,
    random: Random,
    parents: Vec<Parents>,
    fragment_pool: FragmentPool,
    effort: u64,
    inputs_left: u64,
    promote: Promote<'a>,
    promoted: HashSet<(usize, Input)>,
}

/// For each call that prepares an input of a target, gives the input whose last call that is. Only
/// the last call's result is compared.
pub type Promote<'a> = &'a dyn Fn(TargetId, &[u128]) -> Vec<(TargetId, Input)>;

/// The inputs of one target that are worth mutating.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Parents {
    archived: Vec<Input>,
    /// An input for each path through the changed code.
    reaching: Vec<Input>,
    paths: BTreeSet<u64>,
    infected: Vec<Input>,
    /// The inputs that are yet to be run as they are.
    untried: Vec<Input>,
}

/// A piece of a [`DivergenceSearch`]. It can run in any process, and again after a crash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DivergenceJob {
    /// The target that is called.
    pub target: TargetId,
    random: Random,
    parents: Parents,
    fragments: Vec<(ShapeId, Input)>,
    effort: u64,
    most_inputs: u64,
    inputs: u64,
    /// The inputs that took a new path, each with that path.
    found: Vec<(u64, Input)>,
}

impl<'a> DivergenceSearch<'a> {
    /// Starts from each target's archive, and tries at most `most_inputs` new inputs.
    pub fn new(
        problem: &'a Problem,
        archives: &[Archive],
        seed: u64,
        most_inputs: Option<u64>,
        promote: Promote<'a>,
    ) -> Self {
        let mut fragment_pool = FragmentPool::default();
        let mut parents = Vec::new();
        for (archive, target) in archives.iter().zip(&problem.targets) {
            let in_focus = archive.covered().filter(|(branch, _)| problem.focus.contains(*branch));
            let reaching = BTreeSet::from_iter(in_focus.map(|(_, input)| input));
            reaching.iter().for_each(|it| fragment_pool.store(&problem.grammar, target.input, it));
            let reaching = reaching.into_iter().map(Input::from).collect();
            parents.push(Parents {
                archived: archive.inputs.clone(),
                reaching,
                ..Parents::default()
            });
        }
        let (random, inputs_left) = (Random::seed_from_u64(seed), most_inputs.unwrap_or(u64::MAX));
        let (effort, promoted) = (EFFORT.0, HashSet::new());
        let mut search = Self {
            problem,
            random,
            parents,
            fragment_pool,
            effort,
            inputs_left,
            promote,
            promoted,
        };
        let reaching = search
            .parents
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.reaching.iter().map(move |input| (at, input.clone())));
        let mut reaching = Vec::from_iter(reaching);
        reaching.sort_by_key(|(_, input)| input.len());
        reaching.into_iter().for_each(|(at, input)| search.add_promotions(TargetId(at), &input));
        search
    }

    fn add_promotions(&mut self, target: TargetId, input: &[u128]) {
        if self.promoted.len() < MOST_PROMOTED {
            let new = (self.promote)(target, input).into_iter();
            for (target, input) in
                new.filter(|(id, input)| self.promoted.insert((id.0, input.clone())))
            {
                self.parents[target.0].untried.push(input);
            }
        }
    }

    /// Plans the next jobs. The list is empty when the search is over.
    pub fn next_wave(&mut self, standing: impl Fn(TargetId) -> Standing) -> Vec<DivergenceJob> {
        let shares = (0..self.parents.len()).map(TargetId).filter_map(|id| match standing(id) {
            Standing::Retired => None,
            Standing::Alike if !self.parents[id.0].reaching.is_empty() => Some((1, id)),
            _ => Some((LESSER_SHARE, id)),
        });
        let mut shares = Vec::from_iter(shares);
        // The time may end within a wave.
        shares.sort();
        let foremost = shares.iter().take_while(|it| it.0 == shares[0].0).count();
        let repeats = shares[..foremost].iter().cycle().take(FEWEST_JOBS.saturating_sub(foremost));
        let jobs = Vec::from_iter(repeats.chain(&shares).copied());
        let most_inputs = self.inputs_left / jobs.len().max(1) as u64;
        let jobs = jobs.into_iter().filter(|_| most_inputs > 0);
        let wave = jobs
            .map(|(share, target)| self.job(target, self.effort / share, most_inputs))
            .collect();
        self.effort = (2 * self.effort).min(EFFORT.1);
        wave
    }

    fn job(&mut self, target: TargetId, effort: u64, most_inputs: u64) -> DivergenceJob {
        let untried = std::mem::take(&mut self.parents[target.0].untried);
        let Parents { archived, reaching, paths, infected, .. } = &self.parents[target.0];
        let mut some = |all: &Vec<Input>| match all.len() {
            ..=MOST_PARENTS => all.clone(),
            _ => (0..MOST_PARENTS).filter_map(|_| self.random.pick(all).cloned()).collect(),
        };
        let (archived, reaching) = (some(archived), some(reaching));
        let shape = self.problem.targets[target.0].input;
        DivergenceJob {
            target,
            effort,
            parents: Parents {
                archived,
                reaching,
                paths: paths.clone(),
                infected: infected.clone(),
                untried,
            },
            fragments: self.fragment_pool.sample(&self.problem.grammar, shape, &mut self.random),
            random: Random::from_rng(&mut self.random),
            most_inputs,
            inputs: 0,
            found: Vec::new(),
        }
    }

    /// Takes the results of a job. The jobs of a wave must be merged in the order they were given out.
    pub fn merge(&mut self, DivergenceJob { target, parents, inputs, found, .. }: DivergenceJob) {
        self.inputs_left = self.inputs_left.saturating_sub(inputs.max(1));
        for (path, input) in found {
            if self.parents[target.0].paths.insert(path) {
                self.add_promotions(target, &input);
                self.parents[target.0].reaching.push(input);
            }
        }
        let own = &mut self.parents[target.0];
        // Another target that takes the same value may show what this one does not.
        let shape = self.problem.targets[target.0].input;
        for input in parents.infected.iter().filter(|it| !own.infected.contains(it)) {
            self.fragment_pool.store(&self.problem.grammar, shape, input);
        }
        own.infected = parents.infected;
    }
}

impl DivergenceJob {
    /// Runs the job, and returns it with what it found. `compare` also gives the effort of an input.
    pub fn run(
        mut self,
        problem: &Problem,
        mut compare: impl FnMut(&[u128]) -> Result<(Reach, u64), Stop>,
    ) -> Self {
        let (grammar, target) = (&problem.grammar, &problem.targets[self.target.0]);
        let [mut parent, mut donor] = [(); 2].map(|()| ParsedInput::default());
        let (mut child, mut scratch, none) =
            (Input::new(), Scratch::default(), Constants::default());
        let seeds = [&target.literals, &problem.literals, &none, &problem.literals];
        for input in
            std::mem::take(&mut self.parents.untried).iter().take(self.most_inputs as usize)
        {
            let Ok((reach, effort)) = compare(input) else { break };
            self.keep(input, reach, effort);
        }
        let mut spent = 0;
        for turn in 0..(self.most_inputs - self.inputs) as usize {
            let Self { random, parents, fragments, .. } = &mut self;
            let mut has_parents = true;
            for input in [&mut parent, &mut donor].into_iter().filter(|_| turn % CHILDREN == 0) {
                match parents.pick(random) {
                    Some(picked) => input.set(grammar, target.input, picked),
                    None => has_parents = false,
                }
            }
            // Some differences are several mutations away from any input that is kept.
            if turn % CHILDREN >= CHILDREN / 2 || !has_parents {
                if !has_parents {
                    let (root, scratch) = (target.input, &mut scratch);
                    Sampler { grammar, root, random, seeds: None, fragments, scratch }
                        .draw(&mut child);
                    donor.set(grammar, target.input, &child);
                }
                parent.set(grammar, target.input, &child);
            }
            let seeds = problem.seeding.then_some(seeds);
            let (root, scratch) = (target.input, &mut scratch);
            let mut sampler = Sampler { grammar, root, random, seeds, fragments, scratch };
            match turn % 32 {
                15 => sampler.draw(&mut child),
                31 => sampler.draw_extreme(&mut child),
                7 | 23 => {
                    let short = (0..4)
                        .filter_map(|_| parents.pick(sampler.random))
                        .min_by_key(|it| it.len());
                    sampler.pump(short.unwrap_or(&parent.words), &mut child)
                }
                _ => sampler.mutate(
                    &parent,
                    if turn % 2 == 0 { &donor } else { &parent },
                    &mut child,
                ),
            }
            let Ok((reach, effort)) = compare(&child) else { break };
            self.keep(&child, reach, effort);
            spent += effort;
            if spent >= self.effort {
                break;
            }
        }
        self.parents = Parents { infected: self.parents.infected, ..Parents::default() };
        self.fragments = Vec::new();
        self
    }

    fn keep(&mut self, input: &[u128], reach: Reach, effort: u64) {
        self.inputs += 1;
        let Parents { reaching, paths, infected, .. } = &mut self.parents;
        match reach {
            // The children of a slow input would use up the job.
            _ if effort > COSTLIEST_PARENT => {}
            Reach::Reached(path) if self.found.len() < MOST_PARENTS && paths.insert(path) => {
                reaching.push(input.into());
                self.found.push((path, input.into()));
            }
            Reach::Infected if infected.len() < MOST_INFECTED => infected.push(input.into()),
            Reach::Infected => {
                let known = &mut infected[self.random.below(MOST_INFECTED)];
                if input.len() < known.len().min(8 * GROWTH) + self.random.below(GROWTH) {
                    input.clone_into(known);
                }
            }
            _ => {}
        }
    }

    /// The inputs that the job brings back.
    pub(crate) fn new_inputs(&self) -> impl Iterator<Item = &Input> {
        self.found.iter().map(|(_, input)| input).chain(&self.parents.infected)
    }
}

impl Parents {
    fn pick(&self, random: &mut Random) -> Option<&Input> {
        let first = [0, 0, 0, 1, 1, 1, 1, 2][random.below(8)];
        let kinds = [&self.infected, &self.reaching, &self.archived];
        let kind = kinds.into_iter().cycle().skip(first).take(3).find(|kind| !kind.is_empty());
        random.pick(kind?)
    }
}

#[test]
fn an_infected_input_leads_to_a_difference_that_chance_would_not_find() {
    use crate::coverage::Target;
    use crate::input::{IntRange, Shape};

    let mut problem = Problem { seeding: true, ..Problem::default() };
    let number = problem.grammar.add(Shape::Int(IntRange::of(false, 8)));
    let input = problem.grammar.add(Shape::Record(vec![number; 4]));
    let (functions, literals) = Default::default();
    problem.targets.push(Target { salt: 0, input, functions, literals });
    let finds = |is_guided: bool| {
        let mut search =
            DivergenceSearch::new(&problem, &[Archive::default()], 1, Some(300_000), &|_, _| {
                Vec::new()
            });
        let mut is_found = false;
        let mut compare = |words: &[u128]| {
            let is_infected = words[0] == 77 && words[1] > 200;
            is_found |= is_infected && words[2] == 99 && words[3] > 200;
            Ok((if is_infected && is_guided { Reach::Infected } else { Reach::Apart }, 1))
        };
        while let wave @ [_, ..] = &search.next_wave(|_| Standing::Alike)[..] {
            wave.iter().for_each(|job| search.merge(job.clone().run(&problem, &mut compare)));
        }
        is_found
    };
    assert_eq!([finds(true), finds(false)], [true, false]);
}
