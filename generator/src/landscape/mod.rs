//! The fitness landscapes of a function's branches, in the words of its source.

mod html;
mod plot;
mod terminal;

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use sbst_search::landscape::{Landscape, Survey, Verdict};
use sbst_search::{BranchId, Problem, TargetId};
use serde::Serialize;

pub use html::html;
use plot::Plot;
pub use terminal::show;

use crate::error::Exit;
use crate::execute::Pool;
use crate::pipeline::Instrumented;
use crate::report::Branch;
use crate::suite::{Target, call_text};
use crate::util::printable;

/// The version of the JSON. Fields are added without changing it.
const SCHEMA: u32 = 1;
const MANY_FAILURES: f64 = 0.25;

pub struct Question<'a> {
    /// Without its goals and arguments.
    pub survey: Survey,
    /// The names of the arguments to plot.
    pub over: &'a [String],
    pub time: Duration,
}

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    target: String,
    seed: u64,
    fitness: &'static str,
    /// That of the hardest branch.
    verdict: &'static str,
    branches: Vec<Row>,
    /// The branches for which there was no time.
    unmeasured: usize,
    #[serde(skip)]
    hardest: usize,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    branch: Branch,
    autocorrelation: Option<f64>,
    plateau_share: Option<f64>,
    fitness_distance_correlation: Option<f64>,
    climbs: usize,
    successful_climbs: usize,
    failure_share: f64,
    solution: Option<String>,
    verdict: &'static str,
    /// The condition that is in the way.
    obstacle: Option<String>,
    reason: String,
    #[serde(skip)]
    plot: Option<Plot>,
}

pub fn measure(crates: &[Instrumented], question: &Question) -> Result<Report> {
    let mut all: Vec<_> = crates
        .iter()
        .flat_map(|one| one.targets().into_iter().map(move |target| (one, target)))
        .collect();
    if all.len() > 1 {
        let names: Vec<_> = all.iter().map(|(_, target)| target.entry.label()).collect();
        return Err(Exit::Usage.because(
            "the target means more than one function",
            format!("name one of these: {}", names.join(", ")),
        ));
    }
    let Some((one, target)) = all.pop() else {
        let reason = crates.iter().flat_map(Instrumented::skipped).next();
        return Err(Exit::NoTests.because(
            reason.unwrap_or("the target cannot be called".into()),
            "`sbst list` shows those that can",
        ));
    };
    let problem = one.problem(std::slice::from_ref(&target), true, &[]);
    let goals = one.inventory.branches(target.entry);
    if goals == [one.inventory.graph.entry(target.entry.probes[0])] {
        return Err(Exit::NoTests.because(
            format!("`{}` has no branches", target.entry.name),
            "`sbst list` shows how many each function has",
        ));
    }
    let survey = Survey {
        goals: goals.clone(),
        arguments: positions(&target, question.over)?,
        ..question.survey.clone()
    };
    let landscapes = Pool::new(&one.setup, &problem, vec![target.harness], 1)?.survey(
        TargetId(0),
        survey,
        question.time,
    )?;

    let difficulty = |&at: &usize| {
        let Landscape { verdict, climbs: (_, successes), chance, .. } = landscapes[at];
        (
            verdict != Verdict::Smooth,
            Reverse((chance.to_bits(), successes)),
            one.inventory.graph.depth(goals[at]),
        )
    };
    let hardest = (0..landscapes.len()).max_by_key(difficulty).ok_or_else(|| {
        Exit::Error.because(
            "the function is too slow, or crashes too often, to be measured",
            "allow more --time, or fewer --evaluations and --steps",
        )
    })?;
    let branches: Vec<_> = landscapes
        .iter()
        .map(|landscape| Row::new(landscape, &target, &problem, question.survey.is_flat))
        .collect();
    Ok(Report {
        schema: SCHEMA,
        target: target.entry.label(),
        seed: question.survey.seed,
        fitness: if question.survey.is_flat { "flat" } else { "guided" },
        verdict: branches[hardest].verdict,
        unmeasured: goals.len() - branches.len(),
        branches,
        hardest,
    })
}

fn positions(target: &Target, over: &[String]) -> Result<Vec<usize>> {
    let names: Vec<_> = target.call.variations[0]
        .application
        .arguments
        .iter()
        .map(|one| one.name.as_str())
        .collect();
    let help = || format!("give one or two of these: {}", names.join(", "));
    if over.len() > 2 {
        return Err(Exit::Usage.because("a plot has two axes at most", help()));
    }
    let position = |name: &String| {
        let found = names.iter().position(|own| own == name);
        found.ok_or_else(|| {
            Exit::Usage.because(format!("`{}` has no argument `{name}`", target.entry.name), help())
        })
    };
    over.iter().map(position).collect()
}

impl Row {
    fn new(landscape: &Landscape, target: &Target, problem: &Problem, is_flat: bool) -> Self {
        let branch = |id: BranchId| Branch::new(target.inventory, target.entry, id);
        let (verdict, obstacle) = match landscape.verdict {
            Verdict::Smooth => ("smooth", None),
            Verdict::Rugged(at) => ("rugged", Some(branch(at))),
            Verdict::Deceptive(at) => ("deceptive", Some(branch(at))),
            Verdict::Plateau(at) => ("plateau", at.map(branch)),
        };
        let it = obstacle
            .as_ref()
            .map(|at| format!("`{}` on line {}", at.condition, at.line))
            .unwrap_or_default();
        let reason = match landscape.verdict {
            Verdict::Smooth => "following the fitness leads to the branch".into(),
            Verdict::Plateau(None) => "hardly any input gets into the function".into(),
            Verdict::Plateau(_) if is_flat => {
                format!("with a flat fitness, {it} gives no gradient")
            }
            Verdict::Plateau(_) => format!("{it} gives no gradient"),
            Verdict::Rugged(_) => format!("{it} has local optima, on which a climb can end"),
            Verdict::Deceptive(_) if landscape.solution.is_some() => {
                format!("the distance of {it} leads away from the solutions")
            }
            Verdict::Deceptive(_) => format!(
                "the distance of {it} leads to a dead end, and the branch may be unreachable"
            ),
        };
        Self {
            branch: branch(landscape.goal),
            autocorrelation: landscape.autocorrelation,
            plateau_share: landscape.plateau_share,
            fitness_distance_correlation: landscape.fitness_distance_correlation,
            climbs: landscape.climbs.0,
            successful_climbs: landscape.climbs.1,
            failure_share: landscape.failure_share,
            solution: landscape
                .solution
                .as_ref()
                .map(|input| call_text(target, &problem.decode(TargetId(0), input))),
            verdict,
            obstacle: obstacle.map(|at| at.condition),
            reason,
            plot: landscape
                .slice
                .as_ref()
                .map(|slice| Plot::new(slice, target, &problem.decode(TargetId(0), &slice.centre))),
        }
    }

    fn title(&self) -> String {
        printable(&format!(
            "line {}: {} {}",
            self.branch.line, self.branch.condition, self.branch.outcome
        ))
    }
}

impl Report {
    /// The first row has the headings.
    fn table(&self) -> Vec<Vec<String>> {
        let correlation =
            |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.2}"));
        let row = |row: &Row| {
            let plateau =
                row.plateau_share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
            let climbs = format!("{}/{}", row.successful_climbs, row.climbs);
            vec![
                row.title(),
                correlation(row.autocorrelation),
                plateau,
                correlation(row.fitness_distance_correlation),
                climbs,
                row.verdict.into(),
            ]
        };
        let headings =
            ["branch", "autocorrelation", "plateau", "fitness-distance", "climbs", "verdict"]
                .map(String::from);
        [headings.into()].into_iter().chain(self.branches.iter().map(row)).collect()
    }

    /// What is left unsaid, if anything, and then the verdict.
    fn conclusion(&self) -> Vec<String> {
        let rest = (self.unmeasured > 0)
            .then(|| format!("{} more could not be measured within --time.", self.unmeasured));
        let reason = if self.verdict == "smooth" {
            "following the fitness leads to each branch"
        } else {
            &self.branches[self.hardest].reason
        };
        let share = self.branches[self.hardest].failure_share;
        let failures = (share >= MANY_FAILURES).then(|| {
            format!(
                "{:.0}% of the inputs panic, hang or are refused, which may be the real obstacle.",
                100.0 * share
            )
        });
        rest.into_iter()
            .chain(failures)
            .chain([printable(&format!("Verdict: {}: {reason}.", self.verdict))])
            .collect()
    }
}
