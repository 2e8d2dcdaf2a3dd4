//! Measures the fitness landscape of each branch of a target, to tell why it is hard to reach.
//!
//! A step is one move of hill climbing. Correlations are of ranks, because fitness is a pair and
//! d/(d+1) hides the differences between large distances.

mod correlation;
mod local_optima;
mod slice;
mod verdict;
mod walks;

use std::cell::Cell;

use serde::{Deserialize, Serialize};

use crate::algorithms::Algorithm;
use crate::campaign::{Budget, Campaign};
use crate::coverage::{Archive, Ask, BranchId, Executor, Problem, Run, TargetId};
use crate::engine::{BranchProblem, Buffers, Evaluator, Formulation, Moves, RoundContext};
use crate::input::Input;
use crate::minimise::shrink;
use crate::stop::Stop;

pub use correlation::ranks;
pub use slice::{Axis, Slice};
pub use verdict::Verdict;

/// The settings for measuring the landscapes of one target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    /// The branches to measure.
    pub goals: Vec<BranchId>,
    /// The seed of the random generator.
    pub seed: u64,
    /// The budget of the search that first looks for solutions.
    pub evaluations: u64,
    /// The number of random steps for each branch.
    pub steps: usize,
    /// Whether the fitness only tells if the branch was taken.
    pub is_flat: bool,
    /// The positions of the arguments to plot. If empty, the first that hold numbers are plotted.
    pub arguments: Vec<usize>,
    /// How far the plot goes to each side.
    pub span: u64,
}

/// The landscape of one branch. A correlation is `None` where one of its sides never varies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landscape {
    /// The branch.
    pub goal: BranchId,
    /// An input that takes the branch, if one is known.
    pub solution: Option<Input>,
    /// The correlation of the fitness before a random step with the fitness after it.
    pub autocorrelation: Option<f64>,
    /// Of the steps that miss the branch, the share that leave the fitness as it was.
    pub plateau_share: Option<f64>,
    /// The correlation of the fitness with the distance to the nearest known solution (Jones and
    /// Forrest, 1995).
    pub fitness_distance_correlation: Option<f64>,
    /// The share of random inputs that take the branch.
    pub chance: f64,
    /// The share of the inputs that panicked, ran too long or were refused.
    pub failure_share: f64,
    /// How many climbs were made from random inputs, and how many of them took the branch.
    pub climbs: (usize, usize),
    /// The kind of landscape that the figures show.
    pub verdict: Verdict,
    /// The fitness around the solution, or else around the nearest input.
    pub slice: Option<Slice>,
}

/// Counts runs and failures. A run that was cut short counts as a failure, and keeps the branches
/// that it took.
struct CountingExecutor<'a> {
    executor: &'a mut dyn Executor,
    counts: &'a Cell<[u32; 2]>,
}

impl Executor for CountingExecutor<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.executor.execute(input, run, ask)?;
        run.is_cut = false;
        let [runs, failures] = self.counts.get();
        self.counts.set([runs + 1, failures + u32::from(run.failure.is_some())]);
        Ok(())
    }
}

impl Survey {
    /// Measures each branch in turn, until the executor stops.
    pub fn run(
        &self,
        problem: &Problem,
        target: TargetId,
        executor: &mut dyn Executor,
    ) -> Vec<Landscape> {
        let budget = Budget { evaluations: Some(self.evaluations), until_stalled: false };
        let archive =
            Campaign::new(&problem.only(target, true), Algorithm::Auto, self.seed, budget)
                .run_to_end(executor)
                .remove(0);
        // Seeded values would hide what the fitness alone can do.
        let problem = problem.only(target, false);
        let mut context = RoundContext::standalone(self.seed);
        let counts = &Cell::new([0; 2]);
        let executor = &mut CountingExecutor { executor, counts };
        let evaluator = &mut Evaluator::new(
            &problem,
            &problem.targets[0],
            executor,
            &mut context,
            archive.clone(),
        );
        let formulation = Formulation { is_flat: self.is_flat, ..Formulation::default() };
        let measure = |&goal| {
            let mut problem = BranchProblem {
                evaluator,
                goal,
                moves: Moves::All,
                formulation,
                buffers: &mut Buffers::default(),
            };
            let landscape = self.measure(&mut problem, &archive).ok()?;
            let [runs, failures] = counts.take().map(f64::from);
            Some(Landscape { failure_share: failures / runs.max(1.0), ..landscape })
        };
        self.goals.iter().map_while(measure).collect()
    }

    fn measure(&self, problem: &mut BranchProblem, archive: &Archive) -> Result<Landscape, Stop> {
        let goal = problem.goal;
        let graph = problem.evaluator.graph();
        let closest = archive.closest(graph, goal);
        let solution = closest
            .filter(|one| one.fitness.is_zero())
            .map(|one| simplest_solution(problem, one.input));
        // Inputs from the search reach predicates that random inputs never would.
        let mut archived: Vec<_> = archive.entries().map(|(_, entry)| entry.input.0).collect();
        archived.sort_unstable();
        archived.dedup();
        let archived: Vec<_> =
            archived.into_iter().map(|at| &archive.inputs[at as usize]).collect();

        let sample = walks::Sample::take(problem, &archived, self.steps)?;
        let solution = solution
            .or_else(|| sample.solutions().next().map(|one| simplest_solution(problem, one)));
        let centre = solution.clone().or(closest.map(|closest| closest.input.into()));
        let fitness_distance_correlation =
            solution.as_ref().and_then(|one| sample.fitness_distance_correlation(problem, one));
        let is_guided = !self.is_flat;
        let is_solved = solution.is_some();
        let mut verdict =
            verdict::judge(&sample, is_guided, is_solved, fitness_distance_correlation);
        if let (Verdict::Smooth, Some(solution)) = (verdict, &solution) {
            verdict = local_optima::find(problem, solution)?.map_or(verdict, Verdict::Rugged);
        }
        Ok(Landscape {
            goal,
            autocorrelation: walks::autocorrelation(sample.walk.iter()),
            plateau_share: walks::plateau_share(sample.walk.iter()),
            fitness_distance_correlation,
            chance: sample.share_of_solutions(),
            failure_share: 0.0,
            climbs: (
                sample.climbs.len(),
                sample.climbs.iter().filter(|end| end.point.fitness.is_zero()).count(),
            ),
            verdict,
            slice: centre
                .map(|centre| slice::cut(problem, centre, &self.arguments, self.span))
                .transpose()?
                .flatten(),
            solution,
        })
    }
}

fn simplest_solution(problem: &mut BranchProblem, input: &[u128]) -> Input {
    let (grammar, shape) = problem.evaluator.input();
    let encode = |value: &_| {
        let mut words = Input::new();
        grammar.encode(shape, value, &mut words);
        words
    };
    let mut keeps = |value: &_| Ok(problem.measure(&encode(value))?.0.is_zero());
    encode(&shrink(grammar, shape, grammar.decode(shape, input), &mut keeps))
}
