//! Solvers: the algorithms that an experiment compares.

use sbst_search::optimise::{Annealing, Genetic, Method, Tabu};
use sbst_search::{Algorithm, Formulation, Strategy};
use serde::{Deserialize, Serialize};

use crate::configuration::Budget;
use crate::selection::Constraints;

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
    Generate(Algorithm),
    /// A method of `sbst_search::optimise`.
    Optimise {
        /// The method, with its settings.
        method: Method,
        /// How the branches of a function are stated as problems.
        formulation: Formulation,
        /// How the constraints of a selection are handled.
        constraints: Constraints,
        /// The most iterations of the method.
        iterations: u64,
    },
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
        ];
        let general = methods.map(|(name, method)| {
            let formulation = Formulation::default();
            let constraints = Constraints::Repair;
            Self::new(
                format!("optimise/{name}"),
                Engine::Optimise { method, formulation, constraints, iterations: u64::MAX },
            )
        });
        let own = Algorithm::ALL.map(|algorithm| {
            Self::new(format!("generate/{}", algorithm.name()), Engine::Generate(algorithm))
        });
        own.into_iter().chain(general).collect()
    }

    /// How the solver searches a function, or `None` if it is external.
    pub fn strategy(&self) -> Option<Strategy> {
        match self.engine {
            Engine::Generate(algorithm) => Some(Strategy::Generate(algorithm)),
            Engine::Optimise { method, formulation, iterations, .. } => {
                Some(Strategy::Optimise { method, formulation, iterations })
            }
            Engine::External { .. } => None,
        }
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
