use super::comparison::Analysis;
use crate::file::Experiment;
use crate::manifest::{Instance, Manifest};
use crate::meter::{Improvement, Reading};
use crate::run::{Fault, Finish, Run, Status};
use crate::store::Results;

/// For each instance and solver, its one run's value and the evaluation that found it.
fn results(table: [[Option<(u64, u64)>; 3]; 2]) -> Results {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    let text = "{name: t, instances: ., solvers: [generate/a*], runs: 1, budget: {maxSeconds: 1}}";
    std::fs::write(folder.path().join("t.yaml"), text).unwrap();
    let instances = [("small", Some(10.0)), ("large", None)].map(|(name, optimum)| Instance {
        name: name.into(),
        optimum,
        ..Instance::default()
    });
    let manifest = Manifest::new(
        &Experiment::read(&folder.path().join("t.yaml")).unwrap(),
        instances.into(),
        false,
    )
    .unwrap();
    let mut runs = Vec::new();
    for (instance, row) in manifest.instances.iter().zip(table) {
        for (solver, found) in manifest.solvers.iter().zip(row) {
            let finish = found.map(|(value, evaluation)| {
                let value = value as f64;
                let reading = Reading {
                    evaluations: 20,
                    trace: vec![Improvement { evaluation, seconds: 0.0, value }],
                };
                Finish { value, reading, ..Finish::default() }
            });
            runs.push(Run::new(
                &instance.name,
                &solver.name,
                1,
                finish.ok_or(Fault(Status::Crashed, String::new())),
            ));
        }
    }
    Results { folder: folder.path().into(), manifest, runs }
}

const TABLE: [[Option<(u64, u64)>; 3]; 2] =
    [[Some((10, 2)), Some((10, 8)), Some((5, 1))], [None, Some((1000, 3)), Some((0, 1))]];

#[test]
fn a_solver_without_a_valid_run_ranks_below_one_that_found_nothing() {
    let results = results(TABLE);
    let analysis = Analysis::new(&results);
    assert_eq!(analysis.friedman.mean_ranks, [2.25, 1.25, 2.5]);
    assert_eq!((analysis.overall(0).failed, analysis.overall(0).hits), (1, Some(1)));
    assert_eq!(analysis.cells[0][2].gap(Some(10.0)), Some(50.0));
    assert!(analysis.warnings()[0].contains("it takes 7"), "{:?}", analysis.warnings());
}

#[test]
fn curves_are_shares_of_the_best_known() {
    let results = results(TABLE);
    let analysis = Analysis::new(&results);
    assert_eq!(
        analysis.convergence(0..2)[1],
        [(1.0, 0.0), (2.0, 0.0), (5.0, 0.5), (10.0, 1.0), (20.0, 1.0)]
    );
    assert_eq!(
        analysis.profiles(),
        [vec![(1.0, 0.5)], vec![(1.0, 0.5), (4.0, 1.0)], vec![(1.0, 0.0)]]
    );
}

#[test]
fn the_best_solver_has_a_profile_with_an_even_number_of_runs() {
    let mut results = results([[Some((2, 1)), Some((1, 1)), Some((1, 1))]; 2]);
    let luckier = self::results([[Some((8, 1)), Some((1, 1)), Some((1, 1))]; 2]).runs;
    results.runs.extend(luckier.into_iter().map(|run| Run { seed: 2, ..run }));
    assert_eq!(Analysis::new(&results).profiles()[0], [(1.0, 1.0)]);
}

#[test]
fn a_disqualified_solver_makes_no_two_others_differ() {
    let mut results = results([[Some((9, 1)), Some((9, 1)), None]; 2]);
    let failed = results.runs.last().unwrap().clone();
    results.runs.push(Run { seed: 2, ..failed });
    let analysis = Analysis::new(&results);
    assert_eq!(analysis.is_disqualified, [false, false, true]);
    assert_eq!(
        (&analysis.friedman.mean_ranks[..], analysis.friedman.p),
        (&[1.5, 1.5, 3.0][..], 1.0)
    );
    assert_eq!(analysis.pairs.len(), 1);
}

#[test]
fn successes_and_their_evaluations_are_compared_where_there_is_an_optimum() {
    let results = results(TABLE);
    let Analysis { success_pairs, speed_pairs, .. } = Analysis::new(&results);
    assert_eq!(
        Vec::from_iter(success_pairs[0].iter().map(|it| it.test.odds_ratio)),
        [1.0, 9.0, 9.0]
    );
    assert_eq!(
        Vec::from_iter(speed_pairs[0].iter().map(|it| (it.solvers, it.test.a12))),
        [([0, 1], 0.0)]
    );
    assert!(success_pairs[1].is_empty() && speed_pairs[1].is_empty());
}
