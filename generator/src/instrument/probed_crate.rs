//! A crate that is ready to be run: its plan, its library with probes, and the sites in that.

use sbst_search::Problem;

use super::build::Build;
use crate::analysis::{Diff, Secrets, TestLiteral};
use crate::model::{Entry, Inventory, RunSetup, Target};
use crate::plan::{self, GrammarBuilder, Planner, TestPlan};
use crate::project::{Api, Unit, Variants};

pub struct ProbedCrate<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub plan: TestPlan,
    pub inventory: Inventory,
    pub build: Build,
    /// The other builds of the crate, on which new tests must pass too.
    pub variants: Variants,
    pub setup: RunSetup,
    pub secrets: &'a Secrets,
    /// What has changed, under `--in-diff`.
    pub diff: Option<&'a Diff>,
    /// What the names of its functions start with in a report, if the run has several crates.
    pub prefix: Option<String>,
}

impl ProbedCrate<'_> {
    /// The functions that this run calls, in the order of their `TargetId`s.
    pub fn targets(&self) -> Vec<Target<'_>> {
        self.callable().filter(|target| !self.is_excluded(target.entry)).collect()
    }

    /// The same, followed by a target for each call that states their laws.
    pub fn targets_and_laws(&self) -> Vec<Target<'_>> {
        let laws = self.plan.own_laws().filter(|at| self.inventory.callable.contains(at));
        let laws = laws
            .filter_map(|at| self.target(at))
            .filter(|it| self.planner.catalogue.is_compared || self.is_in_focus(it.entry));
        self.targets().into_iter().chain(laws).collect()
    }

    /// The functions that can be called but get no tests here: those of other shards, and an
    /// exploration's invariants.
    pub fn excluded_targets(&self) -> Vec<Target<'_>> {
        self.callable().filter(|target| self.is_excluded(target.entry)).collect()
    }

    /// Builds the search problem for these targets.
    pub fn problem(
        &self,
        targets: &[Target],
        seeding: bool,
        from_tests: &[TestLiteral],
    ) -> Problem {
        let grammar = GrammarBuilder::new(&self.plan.recipes);
        let sources = self.planner.sources;
        plan::search_problem(targets, grammar, &self.inventory, sources, seeding, from_tests)
    }

    /// The problem of inputs that no search draws, and that may have this many steps.
    pub fn problem_of_paths(&self, targets: &[Target], most_steps: usize) -> Problem {
        let mut grammar = GrammarBuilder::new(&self.plan.recipes);
        grammar.most_steps = most_steps;
        plan::search_problem(targets, grammar, &self.inventory, self.planner.sources, true, &[])
    }

    /// A sentence for each selected function that cannot be called, with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = String> {
        self.plan.skipped.iter().filter_map(|(at, reason)| {
            Some(format!("`{}` cannot be called: {reason}", self.inventory.entry(*at)?.label()))
        })
    }

    pub fn is_selected(&self, entry: &Entry) -> bool {
        let is_planned = |at| {
            self.plan.skipped.contains_key(&at)
                || self.plan.selected_calls().iter().any(|call| call.function == at)
        };
        // A function that one shard does not reach may be reached by the calls of another.
        let is_whole = self.plan.is_whole && !self.plan.is_shard;
        !self.is_excluded(entry) && (is_whole || entry.function.is_some_and(is_planned))
    }

    /// Whether a file, as rustc names it, is one of the crate's.
    pub fn has_file(&self, file: &str) -> bool {
        self.planner.sources.files.contains_key(&self.unit.invocation.resolve(file))
    }

    pub fn is_excluded(&self, entry: &Entry) -> bool {
        entry.function.is_some_and(|at| self.plan.excluded.contains(&at))
    }

    /// Under `--in-diff`, a function that has not changed is only a way to one that has.
    pub fn is_in_focus(&self, entry: &Entry) -> bool {
        let name = entry.name.rsplit("::").next().unwrap_or_default();
        self.diff.is_none_or(|diff| diff.touches(&entry.place, name))
    }

    fn callable(&self) -> impl Iterator<Item = Target<'_>> {
        let calls = self.plan.selected_calls().iter().enumerate();
        let calls = calls.filter(|(_, call)| !self.plan.skipped.contains_key(&call.function));
        calls.filter_map(|(harness, _)| self.target(harness))
    }

    fn target(&self, harness: usize) -> Option<Target<'_>> {
        let call = &self.plan.calls[harness];
        Some(Target {
            harness,
            call,
            is_law: harness >= self.plan.plain_calls().len(),
            module: call.test_module(self.unit.api == Api::Inside),
            calls: &self.plan.calls,
            operations: &self.plan.operations,
            recipes: &self.plan.recipes,
            function: &self.planner.catalogue.functions[call.function.0],
            entry: self.inventory.entry(call.function)?,
            inventory: &self.inventory,
        })
    }
}
