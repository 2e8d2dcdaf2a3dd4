//! Approach level is computed twice. `sbst::trace` works down from a function's entry, inside the
//! user's crate, which must not depend on the search. The search works up from a goal. These tests
//! check that the two agree on random inputs.

use sbst::{Branch, instrument};
use sbst_search::SiteKind::{Arm, Condition, Entry, Match};
use sbst_search::optimise::Random;
use sbst_search::{Archive, Ask, Distance, Executor, Graph, Hit, Run, SiteId, SiteKind, Stop};

/// A decision of a subject, with the outcomes that lead to it.
struct Site {
    kind: SiteKind,
    /// The condition or the pattern. The entry and the start of a `match` have none.
    text: &'static str,
    parents: &'static [(u32, bool)],
}

const fn site(kind: SiteKind, text: &'static str, parents: &'static [(u32, bool)]) -> Site {
    Site { kind, text, parents }
}

/// Gives the same hits for any input.
struct Replay(Vec<Hit>);

impl Executor for Replay {
    fn execute(&mut self, _: &[u128], run: &mut Run, _: Ask) -> Result<(), Stop> {
        run.hits.clone_from(&self.0);
        Ok(())
    }
}

/// What the probes reported: the sites that the run reached, and nothing about any other.
fn hits(sites: &[Site], trace: &sbst::Trace) -> Vec<Hit> {
    let reached = |text, side| trace.branch(text, side).filter(|one| one.approach_level() == 0);
    let hit = |(id, site): (u32, &Site)| {
        let sides = [false, true].map(|side| reached(site.text, side));
        let distance = sides.iter().flatten().map(|one| one.distance() as u128).max();
        let taken = match site.kind {
            Entry => [0, 1],
            Match => reached(sites[id as usize + 1].text, true).map(|_| [0, 1])?,
            // An arm with nothing to measure reports only when it is taken.
            Arm if site.text == "_" && distance != Some(0) => return None,
            _ => distance.map(|_| sides.map(|side| side.is_some_and(Branch::is_taken).into()))?,
        };
        Some(Hit { site: SiteId(id), taken, distance: Distance::new(distance.unwrap_or(0), 0) })
    };
    (0..).zip(sites).filter_map(hit).collect()
}

#[track_caller]
fn check(subject: fn(i32, i32, i32) -> i32, sites: &[Site], deepest: u32) {
    let mut graph = Graph::default();
    let function = graph.add_function(sites.iter().map(|site| (site.kind, site.parents.into())));
    let mut random = Random::new(1);
    let mut highest = 0;
    for _ in 0..500 {
        let [x, y, z] = [(); 3].map(|()| random.below(13) as i32 - 3);
        let (_, trace) = sbst::trace(|| subject(x, y, z));
        let archive = Archive::of(&[Vec::new()], &graph, &mut Replay(hits(sites, &trace)));
        assert_eq!(graph.goals(function).count(), 1 + trace.branches().len());
        for goal in graph.goals(function).skip(1) {
            let branch = trace.branch(sites[goal.site().0 as usize].text, goal.side()).unwrap();
            let fitness = archive.closest(&graph, goal).unwrap().fitness;
            assert_eq!(
                (fitness.level, fitness.distance.to_f64()),
                (branch.approach_level(), branch.distance()),
                "{branch:?} for {x}, {y} and {z}"
            );
            highest = highest.max(fitness.level);
        }
    }
    assert_eq!(highest, deepest);
}

#[test]
fn they_agree_on_nested_conditions_and_early_returns() {
    #[instrument]
    fn subject(x: i32, y: i32, z: i32) -> i32 {
        if x < 0 {
            return 0;
        }
        if y > 2 {
            if z == 4 && x == y { 1 } else { 2 }
        } else if z > x {
            3
        } else {
            4
        }
    }
    let sites = [
        site(Entry, "", &[]),
        site(Condition, "x < 0", &[(0, true)]),
        site(Condition, "y > 2", &[(1, false)]),
        site(Condition, "z == 4", &[(2, true)]),
        site(Condition, "x == y", &[(3, true)]),
        site(Condition, "z > x", &[(2, false)]),
    ];
    check(subject, &sites, 3);
}

#[test]
fn they_agree_where_several_ways_lead_to_a_branch() {
    #[instrument]
    fn subject(x: i32, y: i32, z: i32) -> i32 {
        if (x > 6 && y == 1) || (z > 4 && y > x) { if x == z { 1 } else { 2 } } else { 3 }
    }
    let sites = [
        site(Entry, "", &[]),
        site(Condition, "x > 6", &[(0, true)]),
        site(Condition, "y == 1", &[(1, true)]),
        site(Condition, "z > 4", &[(1, false), (2, false)]),
        site(Condition, "y > x", &[(3, true)]),
        site(Condition, "x == z", &[(2, true), (4, true)]),
    ];
    check(subject, &sites, 2);
}

#[test]
fn they_agree_that_the_start_of_a_match_adds_no_level() {
    #[instrument]
    fn subject(x: i32, y: i32, z: i32) -> i32 {
        if x > 1 {
            match y {
                2 => return if z == 5 { 1 } else { 2 },
                6..=7 => return 3,
                _ => return if z < x { 4 } else { 5 },
            }
        }
        0
    }
    let sites = [
        site(Entry, "", &[]),
        site(Condition, "x > 1", &[(0, true)]),
        site(Match, "", &[(1, true)]),
        site(Arm, "2", &[(2, true)]),
        site(Condition, "z == 5", &[(3, true)]),
        site(Arm, "6..=7", &[(2, true)]),
        site(Arm, "_", &[(2, true)]),
        site(Condition, "z < x", &[(6, true)]),
    ];
    check(subject, &sites, 2);
}
