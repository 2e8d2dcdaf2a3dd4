//! The methods of `optimise` and its wrappers of problems, through the public API.

use std::cell::Cell;

use sbst_search::optimise::*;

fn methods() -> [Method; 6] {
    [
        Method::Random,
        Method::HillClimb,
        Method::SteepestClimb,
        Method::Anneal(Annealing { temperature: 1.0, ..Annealing::default() }),
        Method::Tabu(Tabu::default()),
        Method::Genetic(Genetic::default()),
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
