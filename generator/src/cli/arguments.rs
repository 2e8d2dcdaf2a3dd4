//! The flags, and what they mean to the pipeline.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use sbst_search::Algorithm;

use crate::execute::{Limits, SearchSettings};
use crate::os::Sandbox;
use crate::pipeline::{Effort, Scope};
use crate::plan::Selection;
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
    /// Show each function, its branch count, and why it would be skipped
    List(Box<List>),
}

#[derive(Args)]
pub struct Generate {
    /// A function's name or path, or a glob such as 'dates::*' [default: the annotated functions]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Test a library's whole public API, or every function of a binary
    #[arg(long)]
    all: bool,
    /// Print the files instead of writing them
    #[arg(long)]
    pub dry_run: bool,
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Exit with 5 if a likely bug is found
    #[arg(long)]
    pub deny_findings: bool,
    /// Exit with 6 if less than this share of the branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
    /// Let your code change files, use the network and start processes, unnoticed
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    cargo: CargoOptions,
}

#[derive(Args)]
pub struct List {
    /// Show only the functions with this name, path or glob
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    #[command(flatten)]
    cargo: CargoOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
struct SearchFlags {
    /// How to search
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = algorithms())]
    algorithm: Algorithm,
    /// The seed of the random generator
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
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
}

#[derive(Parser)]
#[command(next_help_heading = "Limits of one call", about = None, long_about = None)]
struct LimitFlags {
    /// Function calls and loop turns
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..))]
    max_steps: u64,
    /// Time, for code that blocks or takes no counted steps
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    timeout: Duration,
    /// The memory of the process that makes it
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = value_parser!(u32).range(256..))]
    max_memory: u32,
    /// Items in a list, or characters in a string
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u32).range(1..=65_536))]
    max_length: u32,
}

fn algorithms() -> impl TypedValueParser<Value = Algorithm> {
    let named = |name: String| {
        Algorithm::ALL.into_iter().find(|one| one.name() == name).unwrap_or(Algorithm::Auto)
    };
    PossibleValuesParser::new(Algorithm::ALL.map(Algorithm::name)).map(named)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const MOST: f64 = 1e7;
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= MOST);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds above 0 and at most 10000000, such as 30 or 0.5")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl LimitFlags {
    fn scope(&self, cargo: &CargoOptions, selection: Selection, sandbox: Sandbox) -> Scope {
        let limits = Limits {
            steps: self.max_steps,
            timeout: self.timeout,
            memory_bytes: u64::from(self.max_memory) << 20,
        };
        Scope {
            cargo: cargo.clone(),
            selection,
            limits,
            sandbox,
            max_length: self.max_length as usize,
        }
    }
}

impl Generate {
    /// Whether it may call functions that the user has not looked at.
    pub fn selects_unnamed_functions(&self) -> bool {
        self.all || self.target.iter().any(|target| target.contains(['*', '?']))
    }

    pub fn scope(&self, sandbox: Sandbox) -> Scope {
        self.limits.scope(
            &self.cargo,
            Selection { all: self.all, targets: self.target.clone() },
            sandbox,
        )
    }

    pub fn effort(&self) -> Effort {
        let SearchFlags { algorithm, seed, time, evaluations, jobs, no_seeding } = self.search;
        let jobs = jobs
            .and_then(|jobs| NonZeroUsize::new(jobs.into()))
            .or(std::thread::available_parallelism().ok());
        Effort {
            search: SearchSettings { algorithm, seed, time, evaluations },
            seeding: !no_seeding,
            jobs: jobs.unwrap_or(NonZeroUsize::MIN),
        }
    }
}

impl List {
    pub fn scope(&self, sandbox: Sandbox) -> Scope {
        let selection = Selection { all: self.target.is_empty(), targets: self.target.clone() };
        LimitFlags::parse_from(["defaults"]).scope(&self.cargo, selection, sandbox)
    }
}
