//! What was run, and on what: `manifest.json`.

use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::configuration::Configuration;
use crate::file::Experiment;
use crate::provenance::{Machine, Origin, Revision};
use crate::selection::Point;
use crate::solver::{Engine, Solver};

/// The version of everything in a folder of results.
pub(crate) const FORMAT: u32 = 1;
const MOST_RUNS: u64 = 2_000_000;

/// The record of an experiment's settings, instances, solvers and machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    format: u32,
    sbst: String,
    /// When the experiment started, in RFC 3339.
    pub(crate) started: String,
    pub(crate) configuration: Configuration,
    in_process: bool,
    /// The instances, in the order of the file.
    pub instances: Vec<Instance>,
    pub(crate) solvers: Vec<SolverRecord>,
    #[serde(flatten)]
    pub(crate) machine: Machine,
    #[serde(flatten)]
    pub(crate) revision: Revision,
}

/// A problem that each solver is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// A name that no other instance has.
    pub name: String,
    /// The hash of the instance's file, or of its crate's sources.
    pub sha256: String,
    /// The best value, if that is known.
    #[serde(serialize_with = "crate::number::optional")]
    pub optimum: Option<f64>,
    /// The exact front, if that is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub front: Vec<Point>,
}

/// What the manifest records of a solver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SolverRecord {
    pub name: String,
    pub id: String,
    pub parameters: serde_json::Map<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Manifest {
    /// The manifest of an experiment that starts now, on this machine.
    pub fn new(
        experiment: &Experiment,
        instances: Vec<Instance>,
        in_process: bool,
    ) -> Result<Self> {
        let record = |solver: &Solver| {
            let origin = Origin::of(solver, &experiment.folder)?;
            Ok(SolverRecord {
                name: solver.name.clone(),
                id: solver.id.clone(),
                parameters: solver.parameters(),
                command: if let Engine::External { command, .. } = &solver.engine {
                    command.clone()
                } else {
                    Vec::new()
                },
                origin,
            })
        };
        let manifest = Self {
            format: FORMAT,
            sbst: env!("CARGO_PKG_VERSION").into(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            configuration: experiment.configuration.clone(),
            in_process,
            instances,
            solvers: experiment.solvers.iter().map(record).collect::<Result<_>>()?,
            machine: Machine::here(),
            revision: Revision::of(&experiment.folder),
        };
        let runs = manifest.planned_runs();
        ensure!(
            runs <= MOST_RUNS,
            "that makes {runs} runs, and the limit is {MOST_RUNS}; lower `runs`, or split the experiment"
        );
        Ok(manifest)
    }

    /// The number of runs in the finished experiment.
    pub fn planned_runs(&self) -> u64 {
        (self.instances.len() * self.solvers.len()) as u64 * self.configuration.runs
    }

    /// The reason, if there is one, why runs under this manifest cannot be mixed with runs under
    /// `other`.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let hashes = |of: &Self| {
            of.solvers.iter().map(|one| one.origin.source_hash.clone()).collect::<Vec<_>>()
        };
        let reasons = [
            (self.configuration != other.configuration, "the file has changed"),
            (self.instances != other.instances, "an instance has changed"),
            (hashes(self) != hashes(other), "a solver has changed"),
            (self.in_process != other.in_process, "--in-process differs"),
            (self.machine != other.machine, "the machine or the toolchain differs"),
        ];
        reasons.into_iter().find(|(differs, _)| *differs).map(|(_, reason)| reason)
    }
}
