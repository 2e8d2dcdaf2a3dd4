//! Evaluates what a solver asks for or claims, and adds up what that is worth.

use std::collections::BTreeSet;

use anyhow::Result;
use sbst_experiment::protocol::Evaluated;
use sbst_experiment::{Budget, Finish, Tradeoffs, arguments};
use sbst_search::{BranchId, Input, Validator};
use serde::Deserialize;
use serde_json::Value;

use super::host::Host;
use super::instances::{PreparedInstance, Work};

/// An outer error is sbst's or the problem's. An inner one says why a solution is none.
type Checked<T> = Result<Result<T, String>>;

pub struct Tally<'a, 'h> {
    host: &'a Host<'h>,
    pub assignment: &'a PreparedInstance,
    budget: Budget,
    best: Option<f64>,
    taken: BTreeSet<BranchId>,
    front: Option<Tradeoffs<'a>>,
}

impl<'a, 'h> Tally<'a, 'h> {
    pub fn new(host: &'a Host<'h>, assignment: &'a PreparedInstance, budget: Budget) -> Self {
        Self { host, assignment, budget, best: None, taken: BTreeSet::new(), front: None }
    }

    /// The value of all that it has evaluated: of the best solution, of the suite, or of the front.
    pub fn value(&self) -> Option<f64> {
        match &self.assignment.work {
            Work::Function { .. } => Some(self.taken.len() as f64),
            Work::Front(..) => Some(self.front.as_ref().map_or(0.0, Tradeoffs::hypervolume)),
            Work::Selection(_) | Work::Own(_) => self.best,
        }
    }

    pub fn evaluate(&mut self, solution: &Value) -> Checked<Evaluated> {
        let items = || Vec::<usize>::deserialize(solution).map_err(|error| error.to_string());
        let evaluated = match &self.assignment.work {
            Work::Selection(selection) => {
                items().and_then(|it| selection.evaluate(&it)).map(|(value, feasible)| Evaluated {
                    value: value as f64,
                    feasible,
                    ..Evaluated::default()
                })
            }
            Work::Front(selection, _) => {
                let front = self.front.get_or_insert_with(|| Tradeoffs::new(selection));
                items().and_then(|it| front.offer(&it)).map(|([cost, value], feasible)| Evaluated {
                    value: value as f64,
                    feasible,
                    cost: Some(cost),
                    fitness: None,
                })
            }
            Work::Own(problem) => match problem.space.check(solution) {
                Ok(()) => {
                    let value =
                        self.host.ask_the_problem(self.assignment, solution, self.budget)?;
                    Ok(Evaluated { value, feasible: true, ..Evaluated::default() })
                }
                Err(reason) => Err(reason),
            },
            &Work::Function { unit, target, .. } => {
                let problem = self.host.pools[unit].problem();
                match arguments::read(&problem.grammar, problem.targets[target.0].input, solution) {
                    Ok(input) if (Validator { problem, target, last_mutant: 0 }).value(&input) => {
                        Ok(self.call(input)?)
                    }
                    read => Err(read.err().unwrap_or("it is too deep or too large".into())),
                }
            }
        };
        let values = evaluated.iter().filter(|it| it.feasible).map(|it| it.value);
        self.best = values.chain(self.best).reduce(f64::max);
        Ok(evaluated)
    }

    /// An input is not feasible if its arguments cannot be built, or break a precondition.
    fn call(&mut self, input: sbst_search::Value) -> Result<Evaluated> {
        let Work::Function { unit, target, goals } = &self.assignment.work else {
            unreachable!("only a function is called")
        };
        let pool = &self.host.pools[*unit];
        let run = pool.observe(&[(*target, input)])?.pop().flatten().map(|it| it.run);
        let taken = BTreeSet::from_iter(
            run.iter().flat_map(|it| it.taken()).filter(|it| goals.contains(it)),
        );
        let fitness =
            goals.iter().map(|&goal| pool.problem().graph.fitness(run.as_ref()?, goal)).collect();
        self.taken.extend(&taken);
        Ok(Evaluated {
            value: taken.len() as f64,
            feasible: run.is_some(),
            cost: None,
            fitness: Some(fitness),
        })
    }

    /// Evaluates a solver's solution again.
    pub fn check(mut self, solution: Value, is_external: bool) -> Checked<Finish> {
        let is_a_list = matches!(self.assignment.work, Work::Function { .. } | Work::Front(..));
        let parts = match (&self.assignment.work, solution.as_array()) {
            (&Work::Function { unit, target, .. }, _) if !is_external => {
                for input in
                    postcard::from_bytes::<Vec<Input>>(&Vec::<u8>::deserialize(&solution)?)?
                {
                    self.call(self.host.pools[unit].problem().decode(target, &input))?;
                }
                &[]
            }
            (_, Some(parts)) if is_a_list => &parts[..],
            _ if is_a_list => return Ok(Err("expected a list of what was evaluated".into())),
            _ => std::slice::from_ref(&solution),
        };
        for part in parts {
            match self.evaluate(part)? {
                Err(reason) => return Ok(Err(reason)),
                Ok(Evaluated { feasible: false, fitness: None, .. }) => {
                    return Ok(Err("it is over the budget, or lacks a dependency".into()));
                }
                Ok(_) => {}
            }
        }
        Ok(Ok(Finish {
            value: self.value().unwrap_or_default(),
            solution: (!is_a_list).then_some(solution),
            front: self.front.as_ref().map(Tradeoffs::points).unwrap_or_default(),
            ..Finish::default()
        }))
    }
}
