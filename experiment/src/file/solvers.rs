//! Reads the `solvers` key of an experiment's file.

use std::path::Path;

use super::instances::{Contents, Source};
use super::mistake::Mistake;
use super::yaml::{Node, suggestion};
use super::{parameters, program};
use crate::solver::{Engine, Solver};

const KEYS: [&str; 5] = ["id", "name", "parameters", "command", "sources"];
const MOST_SOLVERS: usize = 50;

pub fn read(node: &Node, sources: &[Source], folder: &Path) -> Result<Vec<Solver>, Mistake> {
    let mut solvers: Vec<Solver> = Vec::new();
    for entry in node.list()? {
        let keys = entry.table_or_first(&KEYS)?;
        let id = keys.required("id")?;
        let mut found = match keys.get("command").or(keys.get("sources")) {
            Some(_) => {
                let (command, sources) = program::read(&keys, folder)?;
                vec![Solver::new(id.text()?.into(), Engine::External { command, sources })]
            }
            None => built_in(id, sources)?,
        };
        match (keys.get("name"), &mut found[..]) {
            (None, _) => {}
            (Some(name), [only]) => only.name = name.text()?.into(),
            (Some(name), _) => {
                return Err(name.mistake(
                    "one name cannot serve all that the id matches",
                    "give each solver an entry of its own",
                ));
            }
        }
        if let Some(node) = keys.get("parameters") {
            found = parameters::configure(found, node, sources, MOST_SOLVERS)?;
        }
        for solver in found {
            if solvers.iter().any(|other| other.name == solver.name) {
                return Err(id.mistake(
                    format!("there are two solvers called `{}`", solver.name),
                    "give one of them a `name`",
                ));
            } else if let Some((source, help)) = sources
                .iter()
                .find_map(|source| Some((source, incompatibility(&solver.engine, source)?)))
            {
                return Err(
                    id.mistake(format!("`{}` cannot solve {}", solver.id, source.name), help)
                );
            } else if solvers.len() == MOST_SOLVERS {
                return Err(id.mistake(
                    format!("there are more than {MOST_SOLVERS} solvers"),
                    "split the experiment",
                ));
            }
            solvers.push(solver);
        }
    }
    Ok(solvers)
}

fn incompatibility(engine: &Engine, source: &Source) -> Option<&'static str> {
    match (engine, &source.contents) {
        (Engine::External { .. }, _) | (Engine::Pareto(_), Contents::Front(_)) => None,
        (Engine::Pareto(_), _) => Some("`pareto/*` only takes JSON files with `front: true`"),
        (_, Contents::Front(_)) => Some("a front takes `pareto/*`, or a solver with a `command`"),
        (Engine::Generate(..), Contents::Selection(_) | Contents::Own(_)) => Some(
            "`generate/*` only searches crates; `optimise/*` takes any instance with one objective",
        ),
        _ => None,
    }
}

fn built_in(id: &Node, sources: &[Source]) -> Result<Vec<Solver>, Mistake> {
    let text = id.text()?;
    let all = Solver::built_in();
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let pattern = glob::Pattern::new(text).ok();
    let mut found: Vec<_> = all
        .iter()
        .filter(|one| pattern.as_ref().is_some_and(|glob| glob.matches_with(&one.id, options)))
        .cloned()
        .collect();
    // A glob such as `*/random` means the solvers for fronts only where there is one.
    let is_for_fronts = |it: &Solver| matches!(it.engine, Engine::Pareto(_));
    if !found.iter().all(is_for_fronts)
        && !sources.iter().any(|it| matches!(it.contents, Contents::Front(_)))
    {
        found.retain(|it| !is_for_fronts(it));
    }
    if found.is_empty() {
        let ids: Vec<_> = all.iter().map(|one| one.id.as_str()).collect();
        return Err(id.mistake(
            format!("no solver matches `{text}`"),
            suggestion(text, &ids) + ", or one with a `command`",
        ));
    }
    Ok(found)
}
