//! The groups of flags that several commands have.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use sbst_search::Algorithm;

use crate::commands::Effort;
use crate::model::{Limits, Pacing, Sandbox, SearchSettings};
use crate::pipeline::{Policy, Scope};
use crate::plan::Selection;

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
    /// End within this time, not counting cargo's builds, and write the tests that are verified by then
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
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

impl Writing {
    pub fn policy(&self) -> Policy {
        Policy { accepts_changes: self.accept, starts_afresh: self.fresh, ..Policy::default() }
    }
}

impl SearchFlags {
    /// A flag that is not given has the value in the `file`, or else its default.
    pub fn effort(&self, file: &Self) -> Effort {
        // A budget on the command line must not be cut short by the other one in the file.
        let budget = if self.time.is_some() || self.evaluations.is_some() { self } else { file };
        Effort {
            search: SearchSettings {
                algorithm: self.algorithm.or(file.algorithm).unwrap_or(Algorithm::Auto),
                seed: self.seed.or(file.seed).unwrap_or(1),
                time: budget.time,
                evaluations: budget.evaluations,
            },
            seeding: !(self.no_seeding || file.no_seeding),
            seeds_from_tests: self.seed_from_tests || file.seed_from_tests,
            searches_mutants: !(self.no_mutants || file.no_mutants),
            most_tests: None,
        }
    }

    pub fn deadline(&self, file: &Self) -> Option<Duration> {
        self.deadline.or(file.deadline)
    }

    pub fn jobs(&self, file: &Self) -> NonZeroUsize {
        jobs(self.jobs.or(file.jobs))
    }
}

impl LimitFlags {
    /// A flag that is not given has the value in the `file`, or else its default.
    pub fn scope(&self, file: &Self, selection: Selection, sandbox: Sandbox) -> Scope {
        let limits = Limits {
            steps: self.max_steps.or(file.max_steps).unwrap_or(1_000_000),
            timeout: self.timeout.or(file.timeout).unwrap_or(Duration::from_secs(1)),
            memory_bytes: u64::from(self.max_memory.or(file.max_memory).unwrap_or(1024)) << 20,
            pacing: Pacing::Clock,
        };
        Scope {
            selection,
            invariants: Vec::new(),
            limits,
            sandbox,
            max_length: self.max_length.or(file.max_length).unwrap_or(256) as usize,
            shard: None,
            since: None,
            policy: Policy::default(),
            jobs: jobs(None),
            deadline: None,
        }
    }
}
