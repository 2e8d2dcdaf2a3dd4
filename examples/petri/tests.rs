//! The sweep and the reduction, against plain breadth-first search.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::io::Cursor;

use sbst_search::optimise::Random;

use super::*;

/// No transition gives more tokens than it takes, so the net is bounded.
fn random_net(random: &mut Random) -> Net {
    let places = 2 + random.below(7);
    let first = (0..places).map(|_| random.below(3) as u16).collect();
    let transitions = (0..1 + random.below(9)).map(|_| {
        let takes: Vec<_> = (0..1 + random.below(3)).map(|_| random.below(places)).collect();
        let gives = (usize::from(random.chance(0.15))..takes.len()).map(|_| random.below(places));
        Transition { gives: gives.collect(), takes }
    });
    Net::new(first, transitions.collect())
}

/// The reachable markings, and those of them that are deadlocks.
fn breadth_first(net: &Net) -> (BTreeSet<Marking>, BTreeSet<Marking>) {
    let mut seen = BTreeSet::from([net.first.clone()]);
    let mut dead = BTreeSet::new();
    let mut queue = VecDeque::from([net.first.clone()]);
    while let Some(marking) = queue.pop_front() {
        let next: Vec<_> =
            (0..net.transitions()).filter_map(|one| net.fire(&marking, one)).collect();
        dead.extend(next.is_empty().then_some(marking));
        queue.extend(next.into_iter().filter(|one| seen.insert(one.clone())));
    }
    (seen, dead)
}

fn replay(net: &Net, trail: &[u8], visit: Visit) -> Option<Marking> {
    let path = sweep::path(&mut Cursor::new(trail), visit, usize::MAX).unwrap()?;
    path[1..].iter().try_fold(net.first.clone(), |marking, &one| net.fire(&marking, one as usize))
}

/// Most markings share a hash, so that only `==` can tell them apart.
#[derive(PartialEq, Eq)]
struct Colliding(Marking);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0[0].hash(hasher);
    }
}

/// Notes each visit, under a measure that need not be linear or make any sense.
struct Tour<'a> {
    net: &'a Net,
    weights: Vec<i64>,
    modulus: i64,
    visits: Vec<(Marking, Visit)>,
    most_visits: usize,
}

impl System for Tour<'_> {
    type State = Colliding;

    fn first_states(&mut self) -> Vec<(Label, Colliding)> {
        vec![(0, Colliding(self.net.first.clone()))]
    }

    fn expand(
        &mut self,
        Colliding(marking): &Colliding,
        visit: Option<Visit>,
        successors: &mut Vec<(Label, Colliding)>,
    ) -> ControlFlow<()> {
        if self.visits.len() == self.most_visits {
            return ControlFlow::Break(());
        }
        self.visits.extend(visit.map(|visit| (marking.clone(), visit)));
        let fire = |one| Some((one as Label, Colliding(self.net.fire(marking, one)?)));
        successors.extend((0..self.net.transitions()).filter_map(fire));
        ControlFlow::Continue(())
    }

    fn progress(&mut self, Colliding(marking): &Colliding) -> i64 {
        let terms = marking.iter().zip(&self.weights).map(|(&tokens, w)| i64::from(tokens) * w);
        terms.sum::<i64>() % self.modulus
    }
}

fn vector(Colliding(marking): &Colliding) -> Vec<i64> {
    marking.iter().map(|&tokens| tokens.into()).collect()
}

#[test]
fn under_any_measure_the_sweep_visits_just_what_breadth_first_search_does() {
    let mut with_revisits = 0;
    for seed in 0..500 {
        let random = &mut Random::new(seed);
        let net = random_net(random);
        let mut trail = Vec::new();
        let weights = net.first.iter().map(|_| random.below(11) as i64 - 5).collect();
        let modulus = [1, 3, 7, i64::MAX][random.below(4)];
        let mut tour =
            Tour { net: &net, weights, modulus, visits: Vec::new(), most_visits: usize::MAX };
        if seed % 4 == 0 {
            tour.weights = Measure::sampled(&mut tour, vector, 20, seed).weights().into();
        }
        let mut sweep = Sweep::run(&mut tour, &mut trail).unwrap();
        let states = breadth_first(&net).0;
        assert_eq!(sweep.count_states(&mut tour), Some(states.len() as u64), "seed {seed}");
        assert_eq!(sweep.visits(), tour.visits.len() as u64, "seed {seed}");
        assert!(sweep.peak_stored() <= states.len() as u64, "seed {seed}");
        for (marking, visit) in tour.visits.iter().rev().take(20) {
            assert_eq!(replay(&net, &trail, *visit).as_ref(), Some(marking), "seed {seed}");
        }
        with_revisits += usize::from(tour.visits.len() > states.len());
        assert_eq!(
            BTreeSet::from_iter(tour.visits.into_iter().map(|one| one.0)),
            states,
            "seed {seed}"
        );
    }
    assert!(with_revisits > 50, "{with_revisits}");
}

#[test]
fn the_reduction_finds_the_same_deadlocks() {
    let mut reduced = 0;
    for seed in 0..1000 {
        let net = random_net(&mut Random::new(seed));
        let mut trail = Vec::new();
        let (states, deadlocks) = breadth_first(&net);
        let mut search = DeadlockSearch::new(&net, true);
        let left = Sweep::run(&mut search, &mut trail).unwrap().count_states(&mut search).unwrap();
        assert!(search.deadlocks.keys().eq(&deadlocks), "seed {seed}");
        for (marking, visit) in search.deadlocks {
            assert_eq!(replay(&net, &trail, visit), Some(marking), "seed {seed}");
        }
        reduced += usize::from(left < states.len() as u64 && !deadlocks.is_empty());
    }
    assert!(reduced > 100, "{reduced}");
}

#[test]
fn an_exploration_that_is_ended_has_no_count() {
    let net = pipeline(3);
    let mut tour =
        Tour { net: &net, weights: Vec::new(), modulus: 1, visits: Vec::new(), most_visits: 34 };
    let mut sweep = Sweep::run(&mut tour, io::sink()).unwrap();
    assert_eq!(
        (sweep.is_complete(), sweep.visits(), sweep.count_states(&mut tour)),
        (false, 34, None)
    );
    assert!(Sweep::run(&mut tour, &mut [0; 4][..]).is_err());
}

#[test]
fn twelve_philosophers_deadlock_within_a_hundredth_of_their_states() {
    let net = philosophers(12);
    let mut search = DeadlockSearch::new(&net, true);
    let states = Sweep::run(&mut search, io::sink()).unwrap().count_states(&mut search).unwrap();
    assert!(states < (3u64.pow(12) - 1) / 100, "{states}");
    assert!(search.deadlocks.into_keys().eq([[0, 1, 0, 0, 0].repeat(12)]));
}

#[test]
fn the_pipeline_takes_one_sweep_and_a_twentieth_of_its_states() {
    let net = pipeline(40);
    let sweep = Sweep::run(&mut DeadlockSearch::new(&net, false), io::sink()).unwrap();
    assert_eq!((sweep.visits(), sweep.sweeps()), (135_751, 1));
    assert!(sweep.peak_stored() <= 135_751 / 20, "{}", sweep.peak_stored());
}
