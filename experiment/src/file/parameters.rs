//! Reads the `parameters` of solvers. A list of values is a *sweep*, and gives a solver for each.

use sbst_search::Tuning;
use sbst_search::optimise::{Genetic, Method, Nsga2, Rearrangement};

use super::instances::{Contents, Source};
use super::mistake::Mistake;
use super::yaml::Node;
use crate::optimiser::{Constraints, Optimiser};
use crate::own_problem::Space;
use crate::selection::Pareto;
use crate::solver::{Engine, Solver};

/// The largest size of a population, a tabu list and the like.
const LARGEST_SIZE: u64 = 100_000;
const GENETIC: [&str; 3] = ["population", "crossover", "mutation"];

/// Gives each solver the parameters that apply to it. Each parameter must apply to some solver.
pub fn configure(
    solvers: Vec<Solver>,
    node: &Node,
    sources: &[Source],
    most: usize,
) -> Result<Vec<Solver>, Mistake> {
    let mut valid = Vec::from_iter(solvers.iter().flat_map(|it| names(&it.engine, sources)));
    valid.sort_unstable();
    valid.dedup();
    let is_external = solvers[0].is_external();
    let parameters = if is_external { node.entries(|_| Ok(()))? } else { node.table(&valid)? };
    let mut all = Vec::new();
    for solver in solvers {
        let own = names(&solver.engine, sources);
        let mut swept = vec![solver];
        for (key, values) in parameters.iter().filter(|(key, _)| is_external || own.contains(key)) {
            let list = values.list()?;
            if swept.len() * list.len() > most {
                return Err(values.mistake(
                    format!("the sweep makes more than {most} solvers"),
                    "split the experiment",
                ));
            }
            let with = |solver: &Solver, value: &Node| {
                let mut solver = solver.clone();
                set(&mut solver, key, value)?;
                solver.parameters.push((key.into(), value.json()?.to_string()));
                if list.len() > 1 {
                    solver.name += &format!(" {key}={}", value.text()?);
                }
                Ok(solver)
            };
            swept = swept
                .iter()
                .flat_map(|solver| list.iter().map(|value| with(solver, value)))
                .collect::<Result<_, _>>()?;
        }
        all.append(&mut swept);
    }
    Ok(all)
}

fn names(engine: &Engine, sources: &[Source]) -> Vec<&'static str> {
    let has = |is_wanted: fn(&Contents) -> bool| sources.iter().any(|it| is_wanted(&it.contents));
    let has_crates = has(|it| matches!(it, Contents::Functions(_)));
    let mut names = vec!["evaluations"];
    names.extend(has_crates.then_some("seeding"));
    let own: &[&str] = match engine {
        Engine::Generate(algorithm, _) => algorithm.settings(),
        Engine::Optimise(Optimiser { method, .. }) => {
            let has_orders = has(
                |it| matches!(it, Contents::Own(it) if matches!(it.space, Space::Permutation(_))),
            );
            names.push("iterations");
            names.extend(has(|it| matches!(it, Contents::Selection(_))).then_some("constraints"));
            names.extend(has_orders.then_some("rearrangement"));
            names.extend((!has_crates).then_some("surrogate"));
            names.extend(["fitness", "within", "largestStep"].into_iter().filter(|_| has_crates));
            match method {
                Method::Anneal(_) => &["temperature", "cooling", "moves"],
                Method::Tabu(_) => &["tenure", "neighbours"],
                Method::Genetic(_) => &GENETIC,
                Method::Swarm(_) => &["population", "inertia", "cognitive", "social"],
                _ => &[],
            }
        }
        Engine::Pareto(Pareto::Nsga2(_)) => &GENETIC,
        Engine::Pareto(Pareto::WeightedSums(_)) => &["weights"],
        Engine::Pareto(Pareto::Random) | Engine::External { .. } => &[],
    };
    [&names, own].concat()
}

fn count(value: &Node) -> Result<u64, Mistake> {
    value.whole(1..=u64::MAX)
}

fn set(solver: &mut Solver, key: &str, value: &Node) -> Result<(), Mistake> {
    match (key, &mut solver.engine) {
        ("evaluations", _) => solver.evaluations = Some(count(value)?),
        (_, Engine::External { .. }) => {}
        ("seeding", _) => solver.seeding = value.flag()?,
        (_, Engine::Generate(_, tuning)) => tune(tuning, key, value)?,
        (_, Engine::Optimise(optimiser)) => set_optimiser(optimiser, key, value)?,
        (_, Engine::Pareto(Pareto::Nsga2(Nsga2(genetic)))) => set_genetic(genetic, key, value)?,
        (_, Engine::Pareto(pareto)) => {
            *pareto = Pareto::WeightedSums(value.whole(1..=LARGEST_SIZE)?)
        }
    }
    Ok(())
}

/// Each setting has the same limits, whichever algorithm it is of.
fn tune(tuning: &mut Tuning, key: &str, value: &Node) -> Result<(), Mistake> {
    let number = |most| value.number(0.0..=most).map(Some);
    let size = |least| value.whole(least..=LARGEST_SIZE).map(|size| Some(size as usize));
    match key {
        "patience" => tuning.patience = size(1)?.map(|it| it as u32),
        "population" => tuning.population = size(2)?,
        "crossover" => tuning.crossover = number(1.0)?,
        "temperature" => tuning.temperature = number(1e15)?,
        "cooling" => tuning.cooling = number(1.0)?,
        "moves" => tuning.moves = size(1)?,
        "tenure" => tuning.tenure = size(1)?,
        "neighbours" => tuning.neighbours = size(1)?,
        "inertia" => tuning.inertia = number(1.0)?,
        "cognitive" => tuning.cognitive = number(4.0)?,
        "social" => tuning.social = number(4.0)?,
        _ => unreachable!("`{key}` is no setting"),
    }
    Ok(())
}

fn tuning(key: &str, value: &Node) -> Result<Tuning, Mistake> {
    let mut tuning = Tuning::default();
    tune(&mut tuning, key, value).map(|()| tuning)
}

fn set_genetic(genetic: &mut Genetic, key: &str, value: &Node) -> Result<(), Mistake> {
    if key == "mutation" {
        return value.number(0.0..=1.0).map(|chance| genetic.mutation = chance);
    }
    let Tuning { population, crossover, .. } = tuning(key, value)?;
    genetic.population = population.unwrap_or(genetic.population);
    genetic.crossover = crossover.unwrap_or(genetic.crossover);
    Ok(())
}

fn set_optimiser(optimiser: &mut Optimiser, key: &str, value: &Node) -> Result<(), Mistake> {
    let Optimiser { method, formulation, constraints, rearrangement, surrogate, iterations } =
        optimiser;
    let rearrangements = [("swap", Rearrangement::Swap), ("inversion", Rearrangement::Inversion)];
    match (key, method) {
        ("iterations", _) => *iterations = count(value)?,
        ("constraints", _) => *constraints = value.choice(&Constraints::NAMED)?,
        ("rearrangement", _) => *rearrangement = value.choice(&rearrangements)?,
        ("surrogate", _) => *surrogate = value.number(0.0..=1.0)?,
        ("fitness", _) => {
            formulation.is_flat = value.choice(&[("guided", false), ("flat", true)])?
        }
        ("within", _) => formulation.within = Some(count(value)?),
        ("largestStep", _) => formulation.largest_step = Some(count(value)?),
        (_, Method::Genetic(genetic)) => set_genetic(genetic, key, value)?,
        (_, Method::Anneal(annealing)) => *annealing = tuning(key, value)?.annealing(*annealing),
        (_, Method::Tabu(tabu)) => *tabu = tuning(key, value)?.tabu(*tabu),
        (_, Method::Swarm(swarm)) => *swarm = tuning(key, value)?.swarm(*swarm),
        _ => unreachable!("`{key}` is not among the method's parameters"),
    }
    Ok(())
}
