//! Making runs, keeping their budget and resuming, with a runner that starts no solver.

use std::path::Path;

use anyhow::{Result, ensure};
use sbst_experiment::{
    Budget, Experiment, Fault, Finish, Instance, Manifest, Meter, Reading, Results, Runner, Status,
    Store, conduct,
};

/// Solver 0 always succeeds, and solver 1 always crashes.
struct Scripted {
    /// The runner itself fails after this many runs.
    runs_left: u32,
}

impl Runner for Scripted {
    fn run(
        &mut self,
        solver: usize,
        _: usize,
        seed: u64,
        _: Budget,
    ) -> Result<Result<Finish, Fault>> {
        ensure!(self.runs_left > 0, "interrupted");
        self.runs_left -= 1;
        let finish = Finish { value: seed as f64, ..Finish::default() };
        Ok(if solver == 0 { Ok(finish) } else { Err(Fault(Status::Crashed, "died".into())) })
    }
}

/// An experiment of two solvers with five seeds, on an instance with this hash.
fn experiment(folder: &Path, sha256: &str) -> (Experiment, Manifest) {
    let text = "{name: t, instances: ., solvers: optimise/*-climb, runs: 5, warmupRuns: 0, budget: {maxSeconds: 1}}";
    std::fs::write(folder.join("Cargo.toml"), "").unwrap();
    std::fs::write(folder.join("t.yaml"), text).unwrap();
    let experiment = Experiment::read(&folder.join("t.yaml")).unwrap();
    let instance = Instance { name: "only".into(), sha256: sha256.into(), ..Instance::default() };
    let manifest = Manifest::new(&experiment, vec![instance], false).unwrap();
    (experiment, manifest)
}

#[test]
fn the_third_failure_disqualifies_a_solver() {
    let folder = tempfile::tempdir().unwrap();
    let (experiment, manifest) = experiment(folder.path(), "a");
    let mut store = Store::create(folder.path(), manifest).unwrap();
    conduct(&mut store, &experiment.solvers, &mut Scripted { runs_left: 8 }, |_| {}).unwrap();
    let count = |status| store.results.runs.iter().filter(|run| run.status == status).count();
    assert_eq!([Status::Valid, Status::Crashed, Status::Skipped].map(count), [5, 3, 2]);
}

#[test]
fn an_interrupted_experiment_resumes_to_the_same_runs_unless_it_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (experiment, manifest) = self::experiment(folder.path(), "a");
    let run = |store: &mut Store, runs_left| {
        conduct(store, &experiment.solvers, &mut Scripted { runs_left }, |_| {})
    };
    let mut whole = Store::create(&folder.path().join("whole"), manifest.clone()).unwrap();
    run(&mut whole, 8).unwrap();

    let home = folder.path().join("interrupted");
    let mut store = Store::create(&home, manifest.clone()).unwrap();
    run(&mut store, 4).unwrap_err();
    let file = store.results.folder.join("runs.jsonl");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + "{\"format\": 1, \"ins")
        .unwrap();

    let (_, changed) = self::experiment(folder.path(), "b");
    assert!(matches!(Store::resume(&home, &changed), Ok(Some(Err(_)))));
    let mut resumed = Store::resume(&home, &manifest).unwrap().unwrap().unwrap();
    run(&mut resumed, 4).unwrap();
    assert_eq!(Results::read(&resumed.results.folder).unwrap().runs, whole.results.runs);
    assert!(Store::resume(&home, &manifest).unwrap().is_none());
}

#[test]
fn a_meter_stops_at_its_budget_or_at_the_optimum_and_records_only_gains() {
    let reading = |enough| {
        let mut meter = Meter::start(Budget { max_evaluations: Some(4), max_seconds: 1e6 }, enough);
        for value in [2.0, 1.0, 5.0, 5.0, 9.0] {
            if meter.count().is_ok() {
                meter.offer(value);
            }
        }
        let Reading { evaluations, trace } = meter.finish();
        (evaluations, Vec::from_iter(trace.iter().map(|gain| (gain.evaluation, gain.value))))
    };
    assert_eq!(reading(None), (4, vec![(1, 2.0), (3, 5.0)]));
    assert_eq!(reading(Some(5.0)), (3, vec![(1, 2.0), (3, 5.0)]));
}
