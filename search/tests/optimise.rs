//! The methods of `optimise` and its wrappers of problems, through the public API.

use std::cell::Cell;

use sbst_search::optimise::*;

fn methods() -> [Method; 7] {
    [
        Method::Random,
        Method::HillClimb,
        Method::SteepestClimb,
        Method::Anneal(Annealing { temperature: 1.0, ..Annealing::default() }),
        Method::Tabu(Tabu::default()),
        Method::Genetic(Genetic::default()),
        Method::Swarm(Swarm::default()),
    ]
}

fn zeroes(bits: &BitString) -> f64 {
    (bits.len() - bits.ones().count()) as f64
}

#[test]
fn every_method_but_random_search_sets_all_of_forty_bits() {
    for (method, seed) in
        methods().into_iter().flat_map(|method| (1..=10).map(move |seed| (method, seed)))
    {
        let best = solve(&mut Bits::new(40, zeroes), &method, 5_000, seed).unwrap();
        assert_eq!(best.fitness == 0.0, method != Method::Random, "{method:?} with seed {seed}");
    }
}

#[test]
fn the_budget_is_spent_exactly_and_a_seed_repeats() {
    for (method, len) in
        methods().into_iter().flat_map(|method| [0, 1, 30].map(|len| (method, len)))
    {
        let calls = Cell::new(0);
        let mut problem = Bits::new(len, |bits: &BitString| {
            calls.set(calls.get() + 1);
            zeroes(bits)
        });
        assert_eq!(solve(&mut problem, &method, 333, 7), solve(&mut problem, &method, 333, 7));
        assert_eq!(solve(&mut problem, &method, 0, 7), None);
        assert_eq!(calls.get(), 666, "{method:?}");
    }
}

#[test]
fn nan_is_worse_than_any_fitness() {
    for method in methods() {
        let calls = Cell::new(0);
        let first_and_odd_are_nan = |bits: &BitString| {
            let is_first = calls.replace(calls.get() + 1) == 0;
            if is_first || bits.ones().next() == Some(0) { f64::NAN } else { zeroes(bits) }
        };
        let best = solve(&mut Bits::new(8, first_and_odd_are_nan), &method, 3_000, 1).unwrap();
        assert_eq!(best.fitness, 1.0, "{method:?}");
        assert_eq!(solve(&mut Bits::new(8, |_: &BitString| f64::NAN), &method, 50, 1), None);
    }
}

/// A walk from 0 along a line, where a ridge at 2 hides the best at 5.
struct Ridge;

impl Problem for Ridge {
    type Solution = usize;
    type Fitness = f64;

    fn random_solution(&mut self, _: &mut Random) -> usize {
        0
    }

    fn neighbours(&mut self, _: &usize) -> usize {
        2
    }

    fn step(&mut self, at: &mut usize, index: usize, _: &mut Random) {
        *at = if index == 0 { at.saturating_sub(1) } else { (*at + 1).min(5) };
    }

    fn fitness(&mut self, at: &usize) -> Result<f64, Stop> {
        Ok([3.0, 2.0, 4.0, 3.0, 1.0, 0.0][*at])
    }
}

#[test]
fn annealing_and_tabu_search_cross_a_ridge_that_stops_hill_climbing() {
    let ends = methods().map(|method| solve(&mut Ridge, &method, 500, 1).unwrap().solution);
    assert_eq!(ends[1..5], [1, 1, 5, 5]);
}

#[test]
fn the_next_number_is_one_flip_away_only_in_gray_code() {
    let flips = |number, coding| {
        let [own, next] =
            [number, number + 1].map(|number| BitString::of_number(number, 64, coding));
        assert_eq!(own.number(0..64, coding), number);
        own.iter().zip(next.iter()).filter(|(a, b)| a != b).count()
    };
    assert!(
        (0..300).chain([u64::MAX / 2, u64::MAX - 1]).all(|number| flips(number, Coding::Gray) == 1)
    );
    assert_eq!(flips(7, Coding::Plain), 4);
    assert_eq!(BitString::of_number(0b1011, 4, Coding::Plain).number(1..4, Coding::Plain), 0b011);
}

#[test]
fn a_cache_saves_calls_and_changes_no_result() {
    let calls = Cell::new(0);
    let counted = |bits: &BitString| {
        calls.set(calls.get() + 1);
        zeroes(bits)
    };
    let mut cached = Cached::new(Bits::new(6, counted), 64);
    assert_eq!(
        solve(&mut cached, &Method::HillClimb, 1_000, 3),
        solve(&mut Bits::new(6, zeroes), &Method::HillClimb, 1_000, 3)
    );
    assert!(calls.get() <= 64 && calls.get() + cached.hits() == 1_000);
}

#[test]
fn averaging_lets_a_climb_see_through_noise() {
    let left = |samples| -> f64 {
        let run = |seed| {
            let mut noise = Random::new(seed + 100);
            let noisy = Bits::new(40, |bits: &BitString| zeroes(bits) + noise.below(21) as f64);
            zeroes(
                &solve(&mut Averaged::new(noisy, samples), &Method::HillClimb, 400, seed)
                    .unwrap()
                    .solution,
            )
        };
        (1..=10).map(run).sum()
    };
    assert!(2.0 * left(100) < left(1), "{} against {}", left(100), left(1));
}

#[test]
fn a_penalty_a_repair_and_a_decoder_each_keep_to_five_bits() {
    let trim = |bits: &mut BitString| {
        Vec::from_iter(bits.ones().skip(5)).into_iter().for_each(|at| bits[at] = false)
    };
    let trimmed = |bits: &BitString| {
        let mut bits = bits.clone();
        trim(&mut bits);
        bits
    };
    let problem = || Bits::new(20, zeroes);
    let excess = |bits: &BitString| 2.0 * bits.ones().skip(5).count() as f64;
    for method in &methods() {
        let penalised = solve(&mut Penalised::new(problem(), excess), method, 2_000, 1).unwrap();
        let repaired = solve(
            &mut Repaired::new(problem(), |bits: &mut BitString, _: &mut Random| trim(bits)),
            method,
            2_000,
            1,
        )
        .unwrap();
        let decoded = solve(&mut Decoded::new(problem(), 20, trimmed), method, 2_000, 1).unwrap();
        assert_eq!(
            [zeroes(&penalised.solution), zeroes(&repaired.solution), decoded.fitness],
            [15.0; 3],
            "{method:?}"
        );
    }
}

fn valley(x: &[f64]) -> f64 {
    x.iter().zip(1..).map(|(x, weight)| f64::from(weight) * (x - 1.0).powi(2)).sum()
}

#[test]
fn a_swarm_finds_the_bottom_of_a_valley_and_keeps_to_its_bounds() {
    for seed in 1..=5 {
        let within = |x: &[f64]| {
            assert!(x.iter().all(|x| (-9.0..=1.0).contains(x)), "{x:?}");
            valley(x)
        };
        let best = solve(
            &mut Reals::new(vec![-9.0..=1.0; 5], within),
            &Method::Swarm(Swarm::default()),
            4_000,
            seed,
        );
        assert!(best.unwrap().fitness < 1e-8);
    }
}

#[test]
fn a_surrogate_reaches_a_quality_with_half_the_evaluations_and_its_best_is_real() {
    let cost = |share: f64, seed| {
        let mut problem = Surrogate::new(Reals::new(vec![-5.0..=5.0; 5], valley), share);
        let options = Options::new(5_000, seed)
            .observer(|seen| if seen.fitness < 0.01 { Err(Stop) } else { Ok(()) });
        let best = solve_with(&mut problem, &Method::Genetic(Genetic::default()), options).unwrap();
        assert!(best.fitness < 0.01 && best.fitness == valley(&best.solution));
        problem.evaluations()
    };
    let [plain, modelled] =
        [f64::INFINITY, 0.15].map(|share| (1..=5).map(|seed| cost(share, seed)).sum::<u64>());
    assert!(2 * modelled <= plain, "{modelled} against {plain}");
}

#[test]
fn each_pair_of_positions_is_one_neighbour_of_a_permutation() {
    for rearrangement in [Rearrangement::Swap, Rearrangement::Inversion] {
        let (mut problem, random) =
            (Permutations::new(6, rearrangement, |_| 0.0), &mut Random::new(1));
        let start = problem.random_solution(random);
        let neighbour = |index| {
            let mut order = start.clone();
            problem.step(&mut order, index, random);
            order
        };
        let all = std::collections::HashSet::<_>::from_iter((0..15).map(neighbour));
        assert!(all.len() == 15 && !all.contains(&start) && problem.neighbours(&start) == 15);
    }
}

#[test]
fn pmx_takes_a_stretch_of_the_donor_and_maps_what_that_displaces() {
    let order = |items: [usize; 6]| Permutation::new(items.into()).unwrap();
    let mut child = order([0, 1, 2, 3, 4, 5]);
    child.pmx(&order([2, 5, 3, 0, 1, 4]), 2..4);
    assert_eq!(child, order([2, 1, 3, 0, 4, 5]));
    assert_eq!(Permutation::new(vec![0, 2]), None);
}

#[test]
fn every_method_starts_from_the_first_solution_and_none_starts_after_its_time() {
    for method in methods() {
        let options = || Options::new(50, 1).first_solution((0..40).map(|_| true).collect());
        let best = solve_with(&mut Bits::new(40, zeroes), &method, options()).unwrap();
        assert_eq!((best.fitness, best.evaluation), (0.0, 1), "{method:?}");
        let late = options().time_limit(std::time::Duration::ZERO);
        assert_eq!(solve_with(&mut Bits::new(40, zeroes), &method, late), None);
    }
}

#[test]
fn a_front_keeps_what_nothing_dominates_and_measures_its_area() {
    let mut front = Front::default();
    let points =
        [[3.0, 3.0], [1.0, 4.0], [3.0, 3.0], [4.0, 4.0], [2.0, 2.0], [f64::NAN, 0.0], [9.0, 0.0]];
    assert_eq!(
        points.map(|it| front.offer(&(), Objectives(it))),
        [true, true, false, false, true, false, true]
    );
    assert_eq!(
        Vec::from_iter(front.solutions().iter().map(|it| it.1.0)),
        [[1.0, 4.0], [2.0, 2.0], [9.0, 0.0]]
    );
    assert_eq!(front.hypervolume([5.0, 5.0]), 4.0 + 6.0);
}
