//! The flags of `sbst generate` and `sbst check`.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use super::defaults;
use super::flags::{LimitFlags, SearchFlags, Writing};
use super::sandbox::choose_sandbox;
use crate::commands::{Delivery, Effort, Outputs, check, generate};
use crate::model::Pacing;
use crate::pipeline::{Policy, Scope};
use crate::plan::{self, Selection, Shard};
use crate::project::{CargoOptions, Project};

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub writing: Writing,
    /// Count the project's own tests too, and write only what they miss
    #[arg(long)]
    pub gaps: bool,
    /// Write only the N new tests that add the most. Each likely bug still gets its test
    #[arg(long, value_name = "N", conflicts_with = "deny_findings")]
    max_tests: Option<NonZeroUsize>,
    /// Go on from the inputs that the last search of each function has found
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    pub search: Search,
}

/// What `generate` and `check` have in common.
#[derive(Args)]
pub struct Search {
    /// A function's name or path, or a glob such as 'dates::*' [default: the annotated functions]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Test a library's whole public API, or every function of a binary
    #[arg(long)]
    all: bool,
    /// A `&self` method that has to hold after each call. Repeat the flag for more
    #[arg(long, value_name = "METHOD")]
    invariant: Vec<String>,
    /// Do only the Kth of N parts of the work. The files of all N fit together
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Work only on the functions that have changed since this git revision
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    #[command(flatten)]
    pub outputs: Outputs,
    #[command(flatten)]
    running: Running,
}

// How the user's code is built, run and searched.
#[derive(Args)]
pub struct Running {
    /// Let your code change files, use the network and start processes, unnoticed
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    pub cargo: CargoOptions,
}

pub fn generate(Generate { writing, gaps, max_tests, resume, search }: &Generate) -> Result<()> {
    let Opened { project, scope, effort } =
        search.open(Policy { counts_all_tests: *gaps, resumes: *resume, ..writing.policy() })?;
    let delivery = Delivery { is_dry_run: writing.dry_run, outputs: &search.outputs };
    let effort = Effort { most_tests: max_tests.map(NonZeroUsize::get), ..effort };
    generate::run(&project, &scope, effort, &delivery)
}

pub fn check(search: &Search) -> Result<()> {
    let Opened { project, scope, effort } =
        search.open(Policy { counts_all_tests: true, is_check: true, ..Policy::default() })?;
    check::run(&project, &scope, effort, &search.outputs)
}

/// A project, and what the flags and its `sbst.toml` ask for.
pub struct Opened {
    pub project: Project,
    pub scope: Scope,
    pub effort: Effort,
}

impl Search {
    fn open(&self, policy: Policy) -> Result<Opened> {
        let all = self.all || (self.in_diff.is_some() && self.target.is_empty());
        let mut opened =
            self.running.open(Selection { all, targets: self.target.clone() }, self.shard)?;
        opened.scope = Scope {
            invariants: self.invariant.clone(),
            since: self.in_diff.clone(),
            policy,
            ..opened.scope
        };
        opened.effort.seeds_from_tests |= policy.counts_all_tests;
        Ok(opened)
    }
}

impl Running {
    pub fn open(&self, selection: Selection, shard: Option<Shard>) -> Result<Opened> {
        let calls_unnamed_functions =
            selection.all || selection.targets.iter().any(|target| plan::is_glob(target));
        let sandbox = choose_sandbox(self.no_sandbox, calls_unnamed_functions)?;
        let project = Project::open(self.cargo.clone(), shard.map(|shard| shard.number))?;
        let config = project.config(None)?;
        let limits = defaults::parse(&config.keys.limits, &config)?;
        let search = defaults::parse(&config.keys.search, &config)?;

        let mut scope = Scope {
            shard,
            jobs: self.search.jobs(&search),
            deadline: self.search.deadline(&search),
            ..self.limits.scope(&limits, selection, sandbox)
        };
        let effort = self.search.effort(&search);
        if effort.search.evaluations.is_some() {
            scope.limits.pacing = Pacing::Steps;
        }
        Ok(Opened { project, scope, effort })
    }
}
