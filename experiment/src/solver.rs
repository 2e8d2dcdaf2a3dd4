//! Solvers: the algorithms that an experiment compares.

use sbst_search::optimise::{Annealing, Genetic, Method, Nsga2, Swarm, Tabu};
use sbst_search::{Algorithm, Strategy, Tuning};
use serde::{Deserialize, Serialize};

use crate::configuration::Budget;
use crate::optimiser::Optimiser;
use crate::selection::Pareto;

const USUAL_WEIGHTS: u64 = 10;

/// An algorithm with its parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solver {
    /// The id, in the form `family/variant`.
    pub id: String,
    /// The solver's name in the results.
    pub name: String,
    /// What the solver runs.
    pub engine: Engine,
    /// Whether the inputs of a function are seeded with constants.
    pub seeding: bool,
    /// The solver stops after this many evaluations, even if the budget has more.
    pub(crate) evaluations: Option<u64>,
    /// The parameters as they were given, each value as JSON text.
    pub(crate) parameters: Vec<(String, String)>,
}

/// What a solver runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Engine {
    /// An algorithm of `sbst generate`.
    Generate(Algorithm, Tuning),
    /// A method of `sbst_search::optimise`.
    Optimise(Optimiser),
    /// A search for the front of a selection.
    Pareto(Pareto),
    /// A program that speaks the [protocol](crate::protocol).
    External {
        /// The program and its arguments.
        command: Vec<String>,
        /// The paths of the program's sources, from the experiment's file.
        sources: Vec<String>,
    },
}

impl Solver {
    pub(crate) fn new(id: String, engine: Engine) -> Self {
        Self {
            name: id.clone(),
            id,
            engine,
            seeding: true,
            evaluations: None,
            parameters: Vec::new(),
        }
    }

    pub(crate) fn built_in() -> Vec<Self> {
        let methods = [
            ("random", Method::Random),
            ("hill-climb", Method::HillClimb),
            ("steepest-climb", Method::SteepestClimb),
            ("anneal", Method::Anneal(Annealing::default())),
            ("tabu", Method::Tabu(Tabu::default())),
            ("genetic", Method::Genetic(Genetic::default())),
            ("swarm", Method::Swarm(Swarm::default())),
        ];
        let general = methods.map(|(name, it)| {
            Self::new(format!("optimise/{name}"), Engine::Optimise(Optimiser::new(it)))
        });
        let own = Algorithm::ALL.map(|it| {
            Self::new(format!("generate/{}", it.name()), Engine::Generate(it, Tuning::default()))
        });
        let for_fronts = [
            ("nsga2", Pareto::Nsga2(Nsga2::default())),
            ("weighted-sums", Pareto::WeightedSums(USUAL_WEIGHTS)),
            ("random", Pareto::Random),
        ];
        let for_fronts =
            for_fronts.map(|(name, it)| Self::new(format!("pareto/{name}"), Engine::Pareto(it)));
        own.into_iter().chain(general).chain(for_fronts).collect()
    }

    /// How the solver searches a function, if it is built in and can.
    pub fn strategy(&self) -> Option<Strategy> {
        match self.engine {
            Engine::Generate(algorithm, _) => Some(Strategy::Generate(algorithm)),
            Engine::Optimise(Optimiser { method, formulation, iterations, .. }) => {
                Some(Strategy::Optimise { method, formulation, iterations })
            }
            Engine::Pareto(_) | Engine::External { .. } => None,
        }
    }

    /// Whether it is a program of the user's.
    pub fn is_external(&self) -> bool {
        matches!(self.engine, Engine::External { .. })
    }

    /// The parameters as a JSON object.
    pub fn parameters(&self) -> serde_json::Map<String, serde_json::Value> {
        self.parameters
            .iter()
            .map(|(key, value)| (key.clone(), value.parse().unwrap_or_default()))
            .collect()
    }

    /// The budget, with the solver's own limit on evaluations applied.
    pub(crate) fn share_of(&self, budget: Budget) -> Budget {
        Budget {
            max_evaluations: budget.max_evaluations.into_iter().chain(self.evaluations).min(),
            ..budget
        }
    }
}
