//! The Next Release Problem: choose the requirements of the greatest value, within a budget and
//! with all that they depend on. It shows `sbst_search::optimise` on a problem of one's own.
//!
//! `cargo run -p sbst-search --example next_release` compares the methods, and with `-- --json` it
//! prints the instance for an experiment.

use sbst_search::optimise::{
    Annealing, BitString, Genetic, Method, Problem, Random, Repaired, Stop, Tabu, solve,
};

struct Requirement {
    value: i64,
    cost: i64,
    /// Earlier requirements, by their indices.
    requires: Vec<usize>,
}

struct Backlog {
    requirements: Vec<Requirement>,
    budget: i64,
}

/// A solution. It carries its sums, so a move costs only what it changes and the fitness costs
/// nothing.
#[derive(Clone, PartialEq)]
struct Release {
    chosen: BitString,
    value: i64,
    cost: i64,
}

impl Backlog {
    /// A random backlog. A third of the requirements depend on another, and the budget is 30% of
    /// their cost.
    fn generate(size: usize, random: &mut Random) -> Self {
        let requirement = |at| Requirement {
            value: 1 + random.below(100) as i64,
            cost: 1 + random.below(20) as i64,
            requires: Vec::from_iter(
                (at > 0 && random.chance(1.0 / 3.0)).then(|| random.below(at)),
            ),
        };
        let requirements: Vec<_> = (0..size).map(requirement).collect();
        Self { budget: requirements.iter().map(|one| one.cost).sum::<i64>() * 3 / 10, requirements }
    }

    /// Adds a requirement with all that it needs, or drops it with all that need it.
    fn set(&self, release: &mut Release, at: usize, is_wanted: bool) {
        if std::mem::replace(&mut release.chosen[at], is_wanted) == is_wanted {
            return;
        }
        let Requirement { value, cost, requires } = &self.requirements[at];
        let sign = if is_wanted { 1 } else { -1 };
        release.value += sign * value;
        release.cost += sign * cost;
        if is_wanted {
            requires.iter().for_each(|&other| self.set(release, other, true));
        } else {
            let dependants = (at..self.requirements.len())
                .filter(|&other| self.requirements[other].requires.contains(&at));
            dependants.for_each(|other| self.set(release, other, false));
        }
    }

    /// Drops random requirements until the release is within the budget.
    fn repair(&self, release: &mut Release, random: &mut Random) {
        while release.cost > self.budget {
            self.set(release, random.below(self.requirements.len()), false);
        }
    }

    fn best_release(&self, method: &Method, evaluations: u64, seed: u64) -> Release {
        let mut problem = Repaired::new(self, |release: &mut Release, random: &mut Random| {
            self.repair(release, random)
        });
        solve(&mut problem, method, evaluations, seed).expect("there is a budget").solution
    }

    fn json(&self) -> String {
        let line = |Requirement { value, cost, requires }: &Requirement| {
            format!(r#"  {{"value": {value}, "cost": {cost}, "requires": {requires:?}}}"#)
        };
        let lines = self.requirements.iter().map(line).collect::<Vec<_>>().join(",\n");
        format!(
            "{{\"format\": 1, \"kind\": \"next-release\", \"budget\": {}, \"requirements\": [\n{lines}\n]}}\n",
            self.budget
        )
    }
}

impl Problem for &Backlog {
    type Solution = Release;
    type Fitness = f64;

    fn random_solution(&mut self, random: &mut Random) -> Release {
        let mut release = Release {
            chosen: self.requirements.iter().map(|_| false).collect(),
            value: 0,
            cost: 0,
        };
        BitString::random(self.requirements.len(), random)
            .ones()
            .for_each(|at| self.set(&mut release, at, true));
        release
    }

    fn neighbours(&mut self, _: &Release) -> usize {
        self.requirements.len()
    }

    fn step(&mut self, release: &mut Release, index: usize, _: &mut Random) {
        self.set(release, index, !release.chosen[index]);
    }

    fn fitness(&mut self, release: &Release) -> Result<f64, Stop> {
        Ok(-release.value as f64)
    }

    fn crossover(&mut self, child: &mut Release, donor: &Release, random: &mut Random) {
        (0..donor.chosen.len())
            .filter(|_| random.chance(0.5))
            .for_each(|at| self.set(child, at, donor.chosen[at]));
    }
}

fn backlog() -> Backlog {
    Backlog::generate(60, &mut Random::new(1))
}

fn methods() -> [(&'static str, Method); 5] {
    [
        ("random search", Method::Random),
        ("hill climbing", Method::HillClimb),
        ("annealing", Method::Anneal(Annealing::default())),
        ("tabu search", Method::Tabu(Tabu::default())),
        ("genetic algorithm", Method::Genetic(Genetic::default())),
    ]
}

fn main() {
    let backlog = backlog();
    if std::env::args().any(|word| word == "--json") {
        return print!("{}", backlog.json());
    }
    for (name, method) in methods() {
        let Release { chosen, value, cost } = backlog.best_release(&method, 2_000, 1);
        println!(
            "{name:18} {} requirements, worth {value}, for {cost} of {}",
            chosen.ones().count(),
            backlog.budget
        );
    }
}

#[test]
fn each_method_gives_a_feasible_release_with_true_sums_and_beats_random_search() {
    let backlog = backlog();
    let [random, others @ ..] = methods().map(|(_, method)| {
        let Release { chosen, value, cost } = backlog.best_release(&method, 2_000, 1);
        let each = || chosen.ones().map(|at| &backlog.requirements[at]);
        assert_eq!(
            (value, cost),
            (each().map(|one| one.value).sum(), each().map(|one| one.cost).sum())
        );
        assert!(
            cost <= backlog.budget
                && each().flat_map(|one| &one.requires).all(|&other| chosen[other])
        );
        value
    });
    assert!(others.iter().all(|&value| value > random), "{random} against {others:?}");
}

#[test]
fn the_instance_of_the_experiment_is_this_one() {
    assert_eq!(backlog().json(), include_str!("../experiments/instances/next-release-60.json"));
}
