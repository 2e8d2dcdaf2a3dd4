//! The flags of `sbst landscape`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use sbst_search::landscape::Survey;

use super::defaults::plain_scope;
use super::flags::seconds;
use super::sandbox::choose_sandbox;
use crate::commands::{LandscapeRequest, landscape};
use crate::plan;
use crate::project::{CargoOptions, Project};

#[derive(Args)]
pub struct Arguments {
    /// The function's name or path
    #[arg(long, value_name = "NAME")]
    target: String,
    /// What a search would be told of an input
    #[arg(long, value_enum, default_value_t = Fitness::Guided)]
    fitness: Fitness,
    /// The one or two arguments to plot the fitness over [default: the first with numbers]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    over: Vec<String>,
    /// How far the plot goes to each side
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u64).range(1..))]
    span: u64,
    /// The length of each branch's random walk
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = value_parser!(u32).range(100..=1_000_000))]
    steps: u32,
    /// Try this many inputs at most, to find solutions first
    #[arg(long, value_name = "N", default_value_t = 300_000, value_parser = value_parser!(u64).range(1..))]
    evaluations: u64,
    /// Measure for this long at most
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    time: Duration,
    /// The seed of the random generator
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Also write the figures as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write a web page, with a plot for each branch
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Let your code change files, use the network and start processes, unnoticed
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    cargo: CargoOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Fitness {
    /// Its approach level and branch distance
    Guided,
    /// Only whether it takes the branch
    Flat,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { target, over, json, html, .. } = arguments;
    let sandbox = choose_sandbox(arguments.no_sandbox, plan::is_glob(target))?;
    let project = Project::open(arguments.cargo.clone(), None)?;
    let scope = plain_scope(&project, std::slice::from_ref(target), sandbox)?;
    let survey = Survey {
        goals: Vec::new(),
        seed: arguments.seed,
        evaluations: arguments.evaluations,
        steps: arguments.steps as usize,
        is_flat: arguments.fitness == Fitness::Flat,
        arguments: Vec::new(),
        span: arguments.span,
    };
    let request = LandscapeRequest { survey, over, time: arguments.time, json, html };
    landscape::run(&project, &scope, &request)
}
