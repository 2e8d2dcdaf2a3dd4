//! From the sources that an experiment names to its instances.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sbst_experiment::{
    Budget, Functions, Instance, Meter, Mistake, Optimum, OwnProblem, Point, Selection, Solver,
    Source, Tradeoffs, sha256,
};
use sbst_search::{BranchId, Problem, TargetId};
use serde::{Deserialize, Serialize};

use crate::execute::Harnesses;
use crate::instrument::ProbedCrate;
use crate::model::{Branch, RunSetup, Target};
use crate::summary::describe_branch;

/// The solvers, crates and instances of an experiment. A built-in solver's process reads this from
/// a file.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub(super) solvers: Vec<Solver>,
    pub(super) crates: Vec<Probed>,
    pub(super) assignments: Vec<PreparedInstance>,
}

#[derive(Serialize, Deserialize)]
pub struct Probed {
    pub setup: RunSetup,
    pub problem: Problem,
    pub harnesses: Harnesses,
}

#[derive(Serialize, Deserialize)]
pub struct PreparedInstance {
    pub name: String,
    sha256: String,
    pub optimum: Option<f64>,
    pub path: PathBuf,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// A solution's value is how many of the goals it covers. `unit` is an index into the crates.
    Function {
        unit: usize,
        target: TargetId,
        goals: Vec<BranchId>,
    },
    Selection(Selection),
    /// With the exact front, if that is known.
    Front(Selection, Vec<Point>),
    Own(OwnProblem),
}

impl PreparedInstance {
    pub fn size(&self) -> usize {
        match &self.work {
            Work::Function { goals, .. } => goals.len(),
            Work::Selection(selection) | Work::Front(selection, _) => selection.size(),
            Work::Own(problem) => problem.space.size(),
        }
    }

    /// Starts the clock of a run.
    pub fn meter(&self, budget: Budget) -> Meter {
        match &self.work {
            Work::Function { goals, .. } => {
                Meter::start(budget, self.optimum.or(Some(goals.len() as f64)))
            }
            Work::Own(_) => Meter::start(budget, self.optimum).with_any_sign(),
            _ => Meter::start(budget, self.optimum),
        }
    }
}

impl Setup {
    pub fn new(solvers: Vec<Solver>) -> Self {
        Self { solvers, crates: Vec::new(), assignments: Vec::new() }
    }

    pub fn instances(&self) -> Vec<Instance> {
        let instance =
            |PreparedInstance { name, sha256, optimum, work, .. }: &PreparedInstance| Instance {
                name: name.clone(),
                sha256: sha256.clone(),
                optimum: *optimum,
                front: if let Work::Front(_, exact) = work { exact.clone() } else { Vec::new() },
            };
        self.assignments.iter().map(instance).collect()
    }

    pub fn add_selection(&mut self, source: &Source, selection: &Selection) -> Result<()> {
        self.add(
            source,
            source.name.clone(),
            sha256([read(&source.path)?]),
            None,
            Work::Selection(selection.clone()),
        );
        Ok(())
    }

    pub fn add_front(&mut self, source: &Source, selection: &Selection) -> Result<()> {
        let exact = Tradeoffs::exact(selection);
        let work = Work::Front(
            selection.clone(),
            exact.as_ref().map(Tradeoffs::points).unwrap_or_default(),
        );
        let hash = sha256([read(&source.path)?, b"front".into()]);
        self.add(
            source,
            source.name.clone(),
            hash,
            exact.as_ref().map(Tradeoffs::hypervolume),
            work,
        );
        Ok(())
    }

    pub fn add_own(&mut self, source: &Source, problem: &OwnProblem) -> Result<()> {
        let files = problem.sources.iter().map(|name| read(&source.path.join(name)));
        let pieces: Vec<_> =
            files.chain([Ok(serde_json::to_vec(problem)?)]).collect::<Result<_>>()?;
        self.add(
            source,
            source.name.clone(),
            sha256(pieces.iter().map(|it| sha256([it]))),
            None,
            Work::Own(problem.clone()),
        );
        Ok(())
    }

    /// Adds an instance for each wanted function. Each library is copied to `scratch`, where no
    /// later build can change it.
    pub fn add_functions(
        &mut self,
        source: &Source,
        wanted: &Functions,
        crates: &[ProbedCrate],
        scratch: &Path,
    ) -> Result<()> {
        let mut is_empty = true;
        let mut conditions = Vec::new();
        for one in crates {
            let targets = one.targets();
            let unit = self.crates.len();
            let hash = source_hash(one);
            for (at, target) in targets.iter().enumerate() {
                let mut branches = branches_of(target);
                let mut name = format!("{}::{}", one.unit.crate_name(), target.entry.label());
                if let Some((condition, outcome)) = &wanted.branch {
                    conditions
                        .extend(branches.iter().map(|branch| format!("`{}`", branch.condition)));
                    let words = |text: &str| text.split_whitespace().collect::<String>();
                    branches.retain(|branch| {
                        words(&branch.condition) == words(condition) && branch.id.side() == *outcome
                    });
                    name = format!(
                        "{name} where {condition}{}",
                        if *outcome { "" } else { " is false" }
                    );
                }
                if !branches.is_empty() {
                    let goals = branches.into_iter().map(|branch| branch.id).collect();
                    self.add(
                        source,
                        name,
                        hash.clone(),
                        None,
                        Work::Function { unit, target: TargetId(at), goals },
                    );
                    is_empty = false;
                }
            }
            let library = scratch.join(format!("{unit}{}", std::env::consts::DLL_SUFFIX));
            std::fs::copy(&one.setup.library, &library).context("cannot copy the library")?;
            self.crates.push(Probed {
                setup: RunSetup { library, ..one.setup.clone() },
                problem: one.problem(&targets, true, &[]),
                harnesses: Harnesses::of(&targets),
            });
        }
        conditions.dedup();
        let (message, help) = match &wanted.branch {
            _ if !is_empty => return Ok(()),
            Some((condition, _)) if !conditions.is_empty() => (
                format!("`instances.branch`: no target has the branch `{condition}`"),
                format!("the conditions are: {}", conditions.join(", ")),
            ),
            _ => (
                format!("`instances`: no target in {} has a branch and can be called", source.name),
                "`sbst list` shows why".into(),
            ),
        };
        Err(Mistake::new(source.line, message, help).into())
    }

    /// Adds an instance, unless an earlier entry of the file has named the same one. The
    /// `optimum` is for a source that states none.
    fn add(
        &mut self,
        source: &Source,
        mut name: String,
        sha256: String,
        optimum: Option<f64>,
        work: Work,
    ) {
        let is_same_file = |other: &PreparedInstance| {
            other.path.canonicalize().ok() == source.path.canonicalize().ok()
        };
        let is_a_file = matches!(work, Work::Selection(_) | Work::Front(..));
        if is_a_file && self.assignments.iter().any(|it| is_same_file(it) && it.sha256 == sha256) {
            return;
        }
        if let Some(namesake) = self.assignments.iter().find(|other| other.name == name) {
            if is_same_file(namesake) && namesake.sha256 == sha256 {
                return;
            }
            name = format!("{name} in {}, line {}", source.name, source.line);
        }
        let mut assignment =
            PreparedInstance { name, sha256, optimum, path: source.path.clone(), work };
        let stated = source.optimum.map(|optimum| match optimum {
            Optimum::All => assignment.size() as f64,
            Optimum::Value(value) => value,
        });
        assignment.optimum = stated.or(optimum);
        self.assignments.push(assignment);
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

/// A target's own branches. Merely being called does not count as one.
fn branches_of(target: &Target) -> Vec<Branch> {
    let branches = target.inventory.branches(target.entry).into_iter();
    let branches =
        branches.filter(|&branch| branch != target.inventory.graph.entry(target.entry.probes[0]));
    branches.map(|branch| describe_branch(target.inventory, target.entry, branch)).collect()
}

/// A hash of a crate's `sbst.toml`, and of the files, settings and variables of the crate and of
/// all that it links.
fn source_hash(one: &ProbedCrate) -> String {
    let mut pieces =
        vec![std::fs::read(one.unit.package_root().join("sbst.toml")).unwrap_or_default()];
    for call in one.unit.invocation.with_dependencies() {
        pieces.extend(call.inputs.iter().map(|file| std::fs::read(file).unwrap_or_default()));
        let values = call.read_variables.iter().filter_map(|name| call.variable(name));
        // A path would make the hash differ between checkouts.
        let values = values.filter(|value| !Path::new(value).is_absolute());
        pieces.extend(call.settings().chain(values).map(Vec::from));
    }
    sha256(pieces.iter().map(|piece| sha256([piece])))
}
