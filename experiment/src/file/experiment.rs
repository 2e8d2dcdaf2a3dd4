//! The top-level keys of an experiment's file.

use std::path::{Path, PathBuf};

use super::instances::{self, Source};
use super::mistake::Mistake;
use super::paths::read_text;
use super::solvers;
use super::yaml::{self, Node};
use crate::configuration::{Budget, Configuration};
use crate::solver::Solver;

/// The newest version of the format. A file that states no version has this one.
const FORMAT: u64 = 1;
const KEYS: [&str; 9] = [
    "format",
    "name",
    "description",
    "instances",
    "solvers",
    "runs",
    "firstSeed",
    "warmupRuns",
    "budget",
];
const MOST_BYTES: u64 = 1 << 20;
const MOST_RUNS: u64 = 10_000;
const LONGEST_NAME: usize = 100;

/// An experiment, as its file describes it.
#[derive(Debug)]
pub struct Experiment {
    pub(crate) configuration: Configuration,
    /// The folder of the file, which the paths in it start from.
    pub folder: PathBuf,
    /// Where the instances come from.
    pub sources: Vec<Source>,
    /// The solvers, in the order of the file.
    pub solvers: Vec<Solver>,
}

impl Experiment {
    /// Reads an experiment's YAML file.
    pub fn read(path: &Path) -> Result<Self, Mistake> {
        let text = read_text(path, MOST_BYTES).map_err(|reason| {
            Mistake::new(
                1,
                format!("cannot read the file: {reason}"),
                "name an experiment's YAML file, saved as UTF-8",
            )
        })?;
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Self::parse(&text, path.parent().unwrap_or(&path))
    }

    /// The experiment's name, which also names the folder of its results.
    pub fn name(&self) -> &str {
        &self.configuration.name
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, Mistake> {
        let root = yaml::parse(text)?;
        // The format is checked first, because a later format may have keys that are unknown here.
        if let Some(format) = root.entries(|_| Ok(()))?.get("format")
            && format.whole(0..=u64::MAX)? != FORMAT
        {
            return Err(format.mistake(
                format!("{} is unknown; this sbst reads format {FORMAT}", format.text()?),
                "install a newer sbst",
            ));
        }
        let keys = root.table(&KEYS)?;
        let budget = keys.required("budget")?.table(&["maxEvaluations", "maxSeconds"])?;
        let configuration = Configuration {
            name: name(keys.required("name")?)?,
            description: keys
                .optional("description", |node| node.text().map(|text| text.trim().into()))?
                .unwrap_or_default(),
            runs: keys.optional("runs", |node| node.whole(1..=MOST_RUNS))?.unwrap_or(30),
            first_seed: keys.optional("firstSeed", |node| node.whole(0..=1 << 52))?.unwrap_or(1),
            warmup_runs: keys
                .optional("warmupRuns", |node| node.whole(0..=MOST_RUNS))?
                .unwrap_or(1),
            budget: Budget {
                max_evaluations: budget
                    .optional("maxEvaluations", |node| node.whole(1..=u64::MAX))?,
                max_seconds: budget.required("maxSeconds")?.number(0.001..=1e6)?,
            },
            text: text.into(),
        };
        let sources = instances::read(keys.required("instances")?, folder)?;
        let solvers = solvers::read(keys.required("solvers")?, &sources, folder)?;
        Ok(Self { configuration, folder: folder.into(), sources, solvers })
    }
}

fn name(node: &Node) -> Result<String, Mistake> {
    let name = node.text()?.trim();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || " -_.,+()".contains(c));
    if is_plain && name.len() <= LONGEST_NAME {
        return Ok(name.into());
    }
    let help = format!(
        "start with a letter or a digit, go on with those, spaces and `-_.,+()`, and stay within {LONGEST_NAME} bytes"
    );
    Err(node.mistake("it cannot be the name of a folder", help))
}
