//! Distances, and what scoring keeps in the archive.

use rand::SeedableRng;

use super::archive::Archive;
use super::fitness::Distance;
use super::graph::{Cause, Graph, SiteId, SiteKind};
use super::run::{FailureId, Hit, Run};
use super::scorer::Scorer;
use crate::random::{Random, RngExt};

/// A function with three conditions in a row, at sites 1 to 3.
fn graph() -> Graph {
    let mut graph = Graph::default();
    let conditions = (0..3).map(|_| (SiteKind::Condition, vec![(0, true)]));
    graph.add_function([(SiteKind::Entry, Vec::new())].into_iter().chain(conditions));
    graph
}

fn hit(site: u32, taken: [u32; 2], distance: u128) -> Hit {
    Hit { site: SiteId(site), taken, distance: Distance::new(distance, 0) }
}

fn run(hits: &[Hit]) -> Run {
    Run { hits: hits.into(), ..Run::default() }
}

#[test]
fn large_distances_stay_apart_and_only_a_real_step_is_progress() {
    let [far, further] = [1 << 100, (1 << 100) + 1].map(|whole| Distance::new(whole, 0));
    assert!(far < further && far.normalised() == further.normalised() && far.normalised() < 1.0);
    assert!(!far.clearly_beats(further) && Distance::new(1 << 99, 0).clearly_beats(far));
    let fraction = Distance::new(1, 0.75f64.to_bits());
    assert_eq!(fraction.plus(fraction), Distance::new(3, 0.5f64.to_bits()));
}

#[test]
fn a_nearer_input_wins_and_then_a_lighter_one() {
    let graph = graph();
    let mut scorer = Scorer::new(Archive::default(), &graph, false);
    let mut best_after = |input: &[u128], distance| {
        scorer.score(input, &mut run(&[hit(1, [1, 0], distance)]));
        scorer.archive.input(scorer.entry(SiteId(1).branch(true)).unwrap().input).to_vec()
    };
    assert_eq!(best_after(&[1], 50), [1]);
    assert_eq!(best_after(&[2, 2], 9), [2, 2]);
    assert_eq!(best_after(&[3], 10), [2, 2]);
    assert_eq!(best_after(&[4], 9), [4]);
    assert_eq!(best_after(&[5], 9), [4]);
}

#[test]
fn a_new_count_of_turns_is_a_stepping_stone_unless_the_run_fails() {
    let graph = graph();
    let mut scorer = Scorer::new(Archive::default(), &graph, false);
    for turns in [1, 3, 3, 9, 10, 11] {
        scorer.score(&[turns.into()], &mut run(&[hit(1, [1, turns], 1)]));
    }
    scorer.score(&[5], &mut Run { failure: Some(FailureId(1)), ..run(&[hit(1, [1, 5], 1)]) });
    let archive = &scorer.archive;
    let kept: Vec<_> = archive.stepping_stones.iter().map(|one| archive.input(one.input)).collect();
    assert_eq!(kept, [[3], [9], [11]]);
}

#[test]
fn a_run_beats_the_bests_exactly_if_it_comes_nearer_or_has_a_higher_kind_of_count() {
    let graph = graph();
    let mut verdicts = [0; 2];
    for seed in 0..20 {
        let mut random = Random::seed_from_u64(seed);
        let mut scorer = Scorer::new(Archive::default(), &graph, false);
        let mut bests = Vec::new();
        for _ in 0..200 {
            let hits = [1, 2, 3].map(|site| {
                let taken = [1, u32::from(random.one_in(60)) * (1 + random.below(12) as u32)];
                hit(site, taken, 1 + random.below(500) as u128)
            });
            bests = scorer.new_bests().unwrap_or(bests);
            let beats = hits.iter().any(|hit| {
                bests.iter().find(|best| best.site == hit.site).is_none_or(|best| {
                    hit.distance < best.distance || (0..2).any(|at| hit.taken[at] > best.counts[at])
                })
            });
            let standing = |scorer: &Scorer| -> Vec<_> {
                let entries = scorer.archive.entries();
                entries.map(|(_, entry)| (entry.distance, entry.features.leading_zeros())).collect()
            };
            let before = standing(&scorer);
            scorer.score(&[0], &mut run(&hits));
            assert_eq!(beats, standing(&scorer) != before, "seed {seed}: {hits:?}");
            verdicts[usize::from(beats)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn merging_keeps_the_better_input_of_each_branch_and_drops_the_rest() {
    let graph = graph();
    let archive = |input: u128, hits: &[Hit]| {
        let mut scorer = Scorer::new(Archive::default(), &graph, false);
        scorer.score(&[input], &mut run(hits));
        scorer.archive
    };
    let mut merged = Archive::default();
    merged.absorb(archive(1, &[hit(2, [1, 0], 8)]));
    merged.absorb(archive(2, &[hit(2, [1, 0], 3), hit(1, [0, 1], 5)]));
    merged.absorb(archive(3, &[hit(2, [1, 0], 6)]));
    assert_eq!(merged.closest(&graph, SiteId(2).branch(true)).unwrap().input, [2]);
    assert_eq!(merged.inputs, [[1], [2]]);
}

#[test]
fn a_flag_is_as_far_as_the_comparisons_behind_it() {
    let mut graph = graph();
    let way = vec![Cause::Take(SiteId(1).branch(true)), Cause::Avoid(SiteId(2).branch(true))];
    graph.explain(SiteId(3), [Vec::new(), vec![way]]);
    let distance = |first: Hit, second: Hit| {
        let mut run = run(&[first, second, hit(3, [1, 0], 1)]);
        Scorer::new(Archive::default(), &graph, false).score(&[], &mut run);
        run.hits[2].distance
    };
    assert_eq!(distance(hit(1, [1, 0], 40), hit(2, [1, 0], 7)), Distance::new(41, 0));
    let wrong_turns = |count, by| distance(hit(1, [0, 1], 1), hit(2, [0, count], by));
    assert!(wrong_turns(1, 5) < wrong_turns(1, 9_000) && wrong_turns(1, 9_000) < wrong_turns(2, 5));
}
