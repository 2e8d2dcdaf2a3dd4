//! Reads the `solvers` key of an experiment's file.

use std::path::{Path, PathBuf};

use sbst_search::Formulation;
use sbst_search::optimise::Method;

use super::instances::{Contents, Source};
use super::mistake::Mistake;
use super::paths::{expand, shown};
use super::yaml::{Node, Table, suggestion};
use crate::selection::Constraints;
use crate::solver::{Engine, Solver};

const KEYS: [&str; 5] = ["id", "name", "parameters", "command", "sources"];
const MOST_SOLVERS: usize = 50;
/// The largest size of a population, a tabu list and the like.
const LARGEST_SIZE: u64 = 100_000;

pub fn read(node: &Node, sources: &[Source], folder: &Path) -> Result<Vec<Solver>, Mistake> {
    let mut solvers: Vec<Solver> = Vec::new();
    for entry in node.list()? {
        let keys = entry.table_or_first(&KEYS)?;
        let id = keys.required("id")?;
        let mut found = match keys.get("command") {
            Some(command) => vec![external(&keys, command, folder)?],
            None if keys.get("sources").is_some() => {
                return keys.required("command").map(|_| solvers);
            }
            None => built_in(id)?,
        };
        if let Some(parameters) = keys.get("parameters") {
            configure(&mut found, parameters, sources)?;
        }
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
        (Engine::Generate(_), Contents::Selection(_)) => {
            Some("`generate/*` only searches crates; `optimise/*` takes any instance")
        }
        (Engine::External { .. }, Contents::Functions(_)) => {
            Some("a solver with a `command` only takes JSON instances")
        }
        _ => None,
    }
}

fn built_in(id: &Node) -> Result<Vec<Solver>, Mistake> {
    let text = id.text()?;
    let all = Solver::built_in();
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let pattern = glob::Pattern::new(text).ok();
    let found: Vec<_> = all
        .iter()
        .filter(|one| pattern.as_ref().is_some_and(|glob| glob.matches_with(&one.id, options)))
        .cloned()
        .collect();
    if found.is_empty() {
        let ids: Vec<_> = all.iter().map(|one| one.id.as_str()).collect();
        return Err(id.mistake(
            format!("no solver matches `{text}`"),
            suggestion(text, &ids) + ", or one with a `command`",
        ));
    }
    Ok(found)
}

fn external(keys: &Table, command: &Node, folder: &Path) -> Result<Solver, Mistake> {
    let words = command.texts()?;
    if words[0].contains(' ') && !folder.join(&words[0]).exists() {
        return Err(command.mistake(
            "no shell splits it into words",
            "give a list, as in `[python3, solver.py]`",
        ));
    }
    // Unless the entry lists them, a solver's sources are the files that its command names.
    let mut files: Vec<PathBuf> = words.iter().map(|word| folder.join(word)).collect();
    if let Some(patterns) = keys.get("sources") {
        files.clear();
        for pattern in patterns.list()? {
            let found = expand(&pattern, folder)?;
            if !found.iter().any(|path| path.is_file()) {
                return Err(pattern.mistake(
                    format!("`{}` matches no file", pattern.text()?),
                    "give its path from this file",
                ));
            }
            files.extend(found);
        }
    }
    let sources =
        files.iter().filter(|path| path.is_file()).map(|path| shown(path, folder)).collect();
    Ok(Solver::new(
        keys.required("id")?.text()?.into(),
        Engine::External { command: words, sources },
    ))
}

/// Gives each solver the parameters that apply to it. Each parameter must apply to some solver.
fn configure(solvers: &mut [Solver], node: &Node, sources: &[Source]) -> Result<(), Mistake> {
    let has_crates = sources.iter().any(|source| matches!(source.contents, Contents::Functions(_)));
    let has_files = sources.iter().any(|source| matches!(source.contents, Contents::Selection(_)));
    let names = |solver: &Solver| parameters_of(&solver.engine, has_crates, has_files);
    let mut valid: Vec<_> = solvers.iter().flat_map(names).collect();
    valid.sort_unstable();
    valid.dedup();
    let is_external = matches!(solvers[0].engine, Engine::External { .. });
    let parameters = if is_external { node.entries(|_| Ok(()))? } else { node.table(&valid)? };
    for solver in solvers {
        let own = names(solver);
        for (key, value) in parameters.iter().filter(|(key, _)| is_external || own.contains(key)) {
            set(solver, key, value)?;
            solver.parameters.push((key.into(), value.json()?.to_string()));
        }
    }
    Ok(())
}

fn parameters_of(engine: &Engine, has_crates: bool, has_files: bool) -> Vec<&'static str> {
    let mut names = vec!["evaluations"];
    names.extend(has_crates.then_some("seeding"));
    if let Engine::Optimise { method, .. } = engine {
        names.push("iterations");
        names.extend(has_files.then_some("constraints"));
        names.extend(["fitness", "within", "largestStep"].into_iter().filter(|_| has_crates));
        match method {
            Method::Anneal(_) => names.extend(["temperature", "cooling", "moves"]),
            Method::Tabu(_) => names.extend(["tenure", "neighbours"]),
            Method::Genetic(_) => names.extend(["population", "crossover", "mutation"]),
            _ => {}
        }
    }
    names
}

fn set(solver: &mut Solver, key: &str, value: &Node) -> Result<(), Mistake> {
    let count = || value.whole(1..=u64::MAX);
    let share = || value.number(0.0..=1.0);
    let size = |least| value.whole(least..=LARGEST_SIZE).map(|size| size as usize);
    match (key, &mut solver.engine) {
        ("evaluations", _) => solver.evaluations = Some(count()?),
        (_, Engine::External { .. }) => {}
        ("seeding", _) => solver.seeding = value.flag()?,
        (_, Engine::Generate(_)) => {}
        (
            _,
            Engine::Optimise {
                method,
                formulation: Formulation { is_flat, within, largest_step },
                constraints,
                iterations,
            },
        ) => match (key, method) {
            ("iterations", _) => *iterations = count()?,
            ("constraints", _) => *constraints = value.choice(&Constraints::NAMED)?,
            ("fitness", _) => *is_flat = value.choice(&[("guided", false), ("flat", true)])?,
            ("within", _) => *within = Some(count()?),
            ("largestStep", _) => *largest_step = Some(count()?),
            ("temperature", Method::Anneal(annealing)) => {
                annealing.temperature = value.number(0.0..=1e15)?
            }
            ("cooling", Method::Anneal(annealing)) => annealing.cooling = share()?,
            ("moves", Method::Anneal(annealing)) => annealing.moves = size(1)?,
            ("tenure", Method::Tabu(tabu)) => tabu.tenure = size(1)?,
            ("neighbours", Method::Tabu(tabu)) => tabu.neighbours = size(1)?,
            ("population", Method::Genetic(genetic)) => genetic.population = size(2)?,
            ("crossover", Method::Genetic(genetic)) => genetic.crossover = share()?,
            ("mutation", Method::Genetic(genetic)) => genetic.mutation = share()?,
            _ => unreachable!("`{key}` is not among the method's parameters"),
        },
    }
    Ok(())
}
