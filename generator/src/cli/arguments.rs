//! The flags, and what they mean to the pipeline.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use sbst_search::Algorithm;

use super::{defaults, report_files};
use crate::config::Config;
use crate::execute::{Limits, Pacing, SearchSettings};
use crate::os::Sandbox;
use crate::pipeline::{Effort, Policy, Scope};
use crate::plan::{Selection, Shard};
use crate::project::CargoOptions;

/// Generates tests that cover every branch of a Rust crate, by search.
#[derive(Parser)]
#[command(name = "sbst", bin_name = "sbst", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Search for inputs that cover each branch, and write them as tests. This runs your code
    Generate(Box<Generate>),
    /// Fail if a search covers a branch that the project's tests do not. This writes no test
    Check(Box<Search>),
    /// Visit every state that a type can reach, and write a test for each branch. This runs your code
    Explore(Box<super::explore::Arguments>),
    /// Show each function, its branch count, and why it would be skipped
    List(Box<List>),
    /// Compare algorithms over many seeds, with statistics
    Experiment(super::experiment::Arguments),
    /// Show why the branches of a function are easy or hard to search for. This runs your code
    Landscape(Box<super::landscape::Arguments>),
    /// Print the completions for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub writing: Writing,
    /// Count the project's own tests too, and write only what they miss
    #[arg(long)]
    pub gaps: bool,
    #[command(flatten)]
    pub search: Search,
}

// What becomes of the tests.
#[derive(Args)]
pub struct Writing {
    /// Update the generated tests that no longer pass or compile
    #[arg(long)]
    accept: bool,
    /// Discard the generated tests of the targets, and start again. Your edits stay
    #[arg(long)]
    fresh: bool,
    /// Print the files instead of writing them
    #[arg(long)]
    pub dry_run: bool,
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
    /// Do only the Kth of N parts of the work. The files of all N fit together
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Work only on the functions that have changed since this git revision
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    #[command(flatten)]
    pub outputs: Outputs,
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

// The reports, and what has to be true of them.
#[derive(Args)]
pub struct Outputs {
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write the report as one web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also write the coverage as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Exit with 5 if a likely bug is found
    #[arg(long)]
    pub deny_findings: bool,
    /// Exit with 6 if less than this share of the branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
}

#[derive(Args)]
pub struct List {
    /// Show only the functions with this name, path or glob
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    #[command(flatten)]
    pub cargo: CargoOptions,
}

#[derive(Parser)]
#[command(next_help_heading = "Search", about = None, long_about = None)]
pub struct SearchFlags {
    /// How to search [default: auto]
    #[arg(long, value_name = "NAME", value_parser = algorithms())]
    algorithm: Option<Algorithm>,
    /// The seed of the random generator [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Search for this long at most [default: until all is covered or the search stalls]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Try this many inputs at most. With the same seed, the files are then the same
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    evaluations: Option<u64>,
    /// How many worker processes to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Draw numbers uniformly, and not from literals, operands, limits and small values
    #[arg(long)]
    no_seeding: bool,
    /// Also try the literals in the package's own tests
    #[arg(long, conflicts_with = "no_seeding")]
    seed_from_tests: bool,
    /// Aim at branches alone, and not also at inputs that would catch small changes to the code
    #[arg(long)]
    no_mutants: bool,
}

#[derive(Default, Parser)]
#[command(next_help_heading = "Limits of one call", about = None, long_about = None)]
pub struct LimitFlags {
    /// Function calls and loop turns [default: 1000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Time, for code that blocks or takes no counted steps [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The memory of the process that makes it [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(256..))]
    max_memory: Option<u32>,
    /// Items in a list, or characters in a string [default: 256]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=65_536))]
    max_length: Option<u32>,
}

fn algorithms() -> impl TypedValueParser<Value = Algorithm> {
    let named = |name: String| {
        Algorithm::ALL.into_iter().find(|one| one.name() == name).unwrap_or(Algorithm::Auto)
    };
    PossibleValuesParser::new(Algorithm::ALL.map(Algorithm::name)).map(named)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const MOST: f64 = 1e7;
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= MOST);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds above 0 and at most 10000000, such as 30 or 0.5")
}

pub fn jobs(given: Option<u16>) -> NonZeroUsize {
    let given = given.and_then(|jobs| NonZeroUsize::new(jobs.into()));
    given.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl LimitFlags {
    /// A flag that is not given has the value in the `file`, or else its default.
    pub fn scope(
        &self,
        file: &Self,
        cargo: &CargoOptions,
        selection: Selection,
        sandbox: Sandbox,
    ) -> Scope {
        let limits = Limits {
            steps: self.max_steps.or(file.max_steps).unwrap_or(1_000_000),
            timeout: self.timeout.or(file.timeout).unwrap_or(Duration::from_secs(1)),
            memory_bytes: u64::from(self.max_memory.or(file.max_memory).unwrap_or(1024)) << 20,
            pacing: Pacing::Clock,
        };
        let max_length = self.max_length.or(file.max_length).unwrap_or(256) as usize;
        Scope {
            cargo: cargo.clone(),
            selection,
            limits,
            sandbox,
            max_length,
            shard: None,
            since: None,
            policy: Policy::default(),
            question: None,
        }
    }
}

/// For a command that has no flags for limits. With no `targets`, it takes the public API.
pub fn plain_scope(
    cargo: &CargoOptions,
    targets: &[String],
    sandbox: Sandbox,
    config: &Config,
) -> Result<Scope> {
    let selection = Selection { all: targets.is_empty(), targets: targets.into() };
    Ok(LimitFlags::default().scope(
        &defaults::parse(&config.keys.limits, config)?,
        cargo,
        selection,
        sandbox,
    ))
}

impl Outputs {
    pub fn check_paths(&self) -> Result<()> {
        report_files::check(&[
            ("--json", &self.json),
            ("--html", &self.html),
            ("--lcov", &self.lcov),
        ])
    }
}

impl Writing {
    pub fn policy(&self) -> Policy {
        Policy { accepts_changes: self.accept, starts_afresh: self.fresh, counts_all_tests: false }
    }
}

impl Search {
    fn is_for_all(&self) -> bool {
        self.all || (self.in_diff.is_some() && self.target.is_empty())
    }

    /// Whether it may call functions that the user has not looked at.
    pub fn selects_unnamed_functions(&self) -> bool {
        self.is_for_all() || self.target.iter().any(|target| target.contains(['*', '?']))
    }

    pub fn scope(&self, sandbox: Sandbox, policy: Policy, config: &Config) -> Result<Scope> {
        let selection = Selection { all: self.is_for_all(), targets: self.target.clone() };
        let file = defaults::parse(&config.keys.limits, config)?;
        Ok(Scope {
            shard: self.shard,
            since: self.in_diff.clone(),
            policy,
            ..self.limits.scope(&file, &self.cargo, selection, sandbox)
        })
    }

    pub fn effort(&self, policy: Policy, config: &Config) -> Result<Effort> {
        let (given, file) =
            (&self.search, defaults::parse::<SearchFlags>(&config.keys.search, config)?);
        // A budget on the command line must not be cut short by the other one in the file.
        let budget =
            if given.time.is_some() || given.evaluations.is_some() { given } else { &file };
        Ok(Effort {
            search: SearchSettings {
                algorithm: given.algorithm.or(file.algorithm).unwrap_or(Algorithm::Auto),
                seed: given.seed.or(file.seed).unwrap_or(1),
                time: budget.time,
                evaluations: budget.evaluations,
            },
            seeding: !(given.no_seeding || file.no_seeding),
            seeds_from_tests: given.seed_from_tests
                || file.seed_from_tests
                || policy.counts_all_tests,
            searches_mutants: !(given.no_mutants || file.no_mutants),
            jobs: jobs(given.jobs.or(file.jobs)),
            max_states: u64::MAX,
        })
    }
}

impl List {
    pub fn scope(&self, sandbox: Sandbox) -> Scope {
        let selection = Selection { all: self.target.is_empty(), targets: self.target.clone() };
        LimitFlags::default().scope(&LimitFlags::default(), &self.cargo, selection, sandbox)
    }
}
