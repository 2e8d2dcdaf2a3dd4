//! The flags of `sbst explore`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::defaults;
use super::flags::{LimitFlags, Writing, jobs, seconds};
use super::sandbox::choose_sandbox;
use crate::commands::{Delivery, ExploreBudget, Outputs, explore};
use crate::pipeline::Scope;
use crate::plan::{Question, Selection};
use crate::project::{CargoOptions, Project};

#[derive(Args)]
pub struct Arguments {
    /// The name or the path of a struct or an enum that is `Clone + Eq + Hash`
    #[arg(long, value_name = "TYPE")]
    target: String,
    /// A `&self` method that has to hold in every state. Repeat the flag for more
    #[arg(long, value_name = "METHOD")]
    invariant: Vec<String>,
    /// A `&self` method that is true of the states in which it is meant to end
    #[arg(long, value_name = "METHOD")]
    done: Option<String>,
    /// A `&self` method that gives an integer which few calls lower [default: a sum of fields]
    #[arg(long, value_name = "METHOD")]
    progress: Option<String>,
    /// Visit this many states at most. One that is visited again counts again. A round with
    /// more arguments may make 16 times as many calls
    #[arg(long, value_name = "N", default_value_t = 20_000_000, value_parser = value_parser!(u64).range(1..))]
    max_states: u64,
    /// Explore for this long at most
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    time: Duration,
    /// The seed of the walks from which the measure is found
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many processes verify the tests. Only one explores [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    outputs: Outputs,
    /// Let your code change files, use the network and start processes, unnoticed
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    cargo: CargoOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { target, writing, outputs, .. } = arguments;
    let sandbox = choose_sandbox(arguments.no_sandbox, false)?;
    let project = Project::open(arguments.cargo.clone(), None)?;
    let config = project.config(None)?;
    let limits = defaults::parse(&config.keys.limits, &config)?;
    let selection = Selection { all: false, targets: vec![target.clone()] };
    let scope = Scope {
        policy: writing.policy(),
        jobs: jobs(arguments.jobs),
        ..arguments.limits.scope(&limits, selection, sandbox)
    };
    let question = Question {
        target: target.clone(),
        invariants: arguments.invariant.clone(),
        done: arguments.done.clone(),
        progress: arguments.progress.clone(),
    };
    let budget = ExploreBudget {
        max_states: arguments.max_states,
        time: arguments.time,
        seed: arguments.seed,
    };
    let delivery = Delivery { is_dry_run: writing.dry_run, outputs };
    explore::run(&project, &scope, &question, budget, &delivery)
}
