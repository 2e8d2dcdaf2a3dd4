//! `sbst experiment`.

use serde_json::{Value, json};

use crate::project::{CLASSIFY, MANIFEST, Project, repository};

const KNAPSACK: &str = r#"{"kind": "knapsack", "capacity": 4, "optimum": 9, "items": [
    {"value": 5, "weight": 3}, {"value": 5, "weight": 2}, {"value": 4, "weight": 2}]}"#;

fn project(solvers: &str) -> Project {
    let file = format!(
        "name: trial\ninstances: '*.json'\nsolvers: [{solvers}]\nruns: 4\nwarmupRuns: 0\nbudget: {{maxSeconds: 1, maxEvaluations: 20}}\n"
    );
    Project::with_files(&[
        ("trial.yaml", &file),
        ("bag.json", KNAPSACK),
        ("solver.sh", include_str!("subjects/solver.sh")),
    ])
}

fn external(manner: &str) -> String {
    format!("{{id: shell/{manner}, command: [sh, solver.sh, {manner}]}}")
}

/// The folders of an experiment's results, oldest first.
pub fn folders(project: &Project, name: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(&format!("results/{name}"))).unwrap();
    let mut folders: Vec<_> = entries
        .map(|entry| format!("results/{name}/{}", entry.unwrap().file_name().display()))
        .collect();
    folders.sort();
    folders
}

fn runs(project: &Project, folder: &str) -> Vec<Value> {
    project
        .read(&format!("{folder}/runs.jsonl"))
        .lines()
        .map(|line| line.parse().unwrap())
        .collect()
}

/// The fields of each run that do not depend on a clock.
fn outcomes(runs: &[Value]) -> Vec<Value> {
    runs.iter()
        .map(|run| {
            json!(
                ["instance", "solver", "seed", "status", "value", "evaluations"]
                    .map(|key| &run[key])
            )
        })
        .collect()
}

#[test]
fn a_solver_that_hangs_crashes_or_lies_is_disqualified_and_the_experiment_finishes() {
    struct Fault {
        manner: &'static str,
        status: &'static str,
        words: &'static str,
    }
    let fault = |manner, status, words| Fault { manner, status, words };
    let faults = [
        fault("hangs", "timed-out", "it was killed after 6 s"),
        fault("crashes", "crashed", "it ended with exit status: 42\nout of ideas"),
        fault("lies", "invalid", "it claims a value of 9, but its solution has 5"),
        fault("overfills", "invalid", "it is over the budget"),
        fault("peeks", "invalid", "better than any that it had evaluated"),
        fault("babbles", "invalid", "print anything else to standard error: thinking"),
    ];
    let faulty = faults.each_ref().map(|fault| external(fault.manner)).join(", ");
    let project = project(&format!(
        "{faulty}, {}, optimise/random, {{id: a/b, command: ./missing}}",
        external("honest")
    ));
    project
        .sbst("experiment trial.yaml")
        .exits_with(0)
        .says("shell/hangs failed three times")
        .says("missing does not start");
    let folder = &folders(&project, "trial")[0];
    let runs = runs(&project, folder);
    let of = |manner: &str| {
        Vec::from_iter(runs.iter().filter(|run| run["solver"] == format!("shell/{manner}")))
    };
    for Fault { manner, status, words } in faults {
        assert_eq!(
            Vec::from_iter(of(manner).iter().map(|run| &run["status"])),
            [status, status, status, "skipped"]
        );
        assert!(of(manner)[0]["error"].as_str().unwrap().contains(words), "{}", of(manner)[0]);
    }
    // sbst counts the evaluations itself, and one process of the solver served every run.
    assert!(of("honest").iter().all(|run| run["status"] == "valid" && run["evaluations"] == 20));
    let processes = |manner| {
        let log = project.read(&format!("{manner}.log"));
        log.lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert_eq!([processes("honest"), processes("crashes")], [1, 3]);
    let summary = project.read(&format!("{folder}/summary.csv"));
    assert!(summary.contains("\nbag.json,shell/lies,0,3,1,,"), "{summary}");
    assert!(
        summary.contains("\nbag.json,shell/honest,4,0,0,5,5,5,0,5,9,44.444444,0,20,1,,"),
        "{summary}"
    );
    let statistics: Value = project.read(&format!("{folder}/statistics.json")).parse().unwrap();
    assert_eq!(
        Vec::from_iter(
            statistics["solvers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["meanRank"].as_f64().unwrap())
        ),
        [6., 6., 6., 6., 6., 6., 2., 1., 6.]
    );
}

#[test]
fn an_interrupted_experiment_resumes_and_all_else_is_rebuilt_from_its_runs() {
    let project = project("optimise/*");
    project.sbst("experiment trial.yaml").exits_with(0);
    let folder = &folders(&project, "trial")[0];
    let file = format!("{folder}/runs.jsonl");
    let whole = runs(&project, folder);
    let solvers: Vec<_> = whole.iter().map(|run| &run["solver"]).collect();
    assert!(
        whole.len() == 28 && solvers.windows(2).filter(|pair| pair[0] != pair[1]).count() > 12,
        "{solvers:?}"
    );

    let start: String = project.read(&file).split_inclusive('\n').take(5).collect();
    project.write(&file, &format!("{start}{{\"format\":1,\"inst"));
    project.sbst("experiment trial.yaml").exits_with(0).says("after 5 runs");
    assert!(project.read(&file).starts_with(&start));
    assert_eq!(
        (outcomes(&runs(&project, folder)), folders(&project, "trial").len()),
        (outcomes(&whole), 1)
    );

    let files = project.files();
    let text = project.read(&file);
    std::fs::remove_dir_all(project.path(folder)).unwrap();
    project.write(&file, &text);
    project.sbst(&format!("experiment {folder}")).exits_with(0);
    assert_eq!(project.files(), files);

    project.write(&file, &format!("{start}oops\n"));
    project.sbst("experiment trial.yaml").exits_with(1).says("line 6 of").says("--fresh");
    project.write(&file, &start);
    project.edit("bag.json", "\"value\": 4", "\"value\": 3");
    project
        .sbst("experiment trial.yaml")
        .exits_with(0)
        .says("an instance has changed, so this starts again");
    assert_eq!((project.read(&file), folders(&project, "trial").len()), (start, 2));
}

#[test]
fn the_manifest_tells_what_ran_and_the_report_what_has_changed() {
    let project = project(&format!("{}, {{id: optimise/tabu, name: '=<b>1'}}", external("honest")));
    project.commit();
    project.sbst("experiment trial.yaml").exits_with(0);
    project.edit("solver.sh", "# A solver", "# The solver");
    let run = project.sbst("experiment trial.yaml").exits_with(0).says("too few instances");
    assert_eq!(
        run.stdout
            .lines()
            .filter(|line| line.ends_with("source changed"))
            .map(|line| &line[..12])
            .collect::<Vec<_>>(),
        ["shell/honest"]
    );

    let read = |name| project.read(&format!("{}/{name}", folders(&project, "trial")[1]));
    let manifest: Value = read("manifest.json").parse().unwrap();
    assert_eq!(manifest["commit"], project.git("rev-parse HEAD").trim());
    assert!(manifest["uncommittedChanges"].as_array().unwrap().contains(&json!(" M solver.sh")));
    assert_eq!(
        [&manifest["solvers"][0]["sources"], &manifest["solvers"][0]["authors"]],
        [&json!(["solver.sh"]), &json!(["test"])]
    );
    let hashed =
        project.finished(project.command("sha256sum").arg("bag.json").output().unwrap()).stdout;
    assert_eq!(manifest["instances"][0]["sha256"], hashed[..64]);
    assert!(read("summary.csv").contains(",'=<b>1,"));
    let page = read("report.html");
    assert!(
        page.contains("=&lt;b&gt;1") && !page.contains("<b>1") && page.contains("source changed"),
        "{page}"
    );
}

#[test]
fn functions_give_the_same_runs_in_any_process_even_one_that_aborts() {
    let source = format!(
        "{CLASSIFY}pub fn one() -> u8 {{ 1 }}\npub fn fatal(n: u8) -> u8 {{ if n == 7 {{ std::process::abort() }} n }}"
    );
    let file = "name: trial\ninstances: .\nsolvers: ['*/random', generate/auto, optimise/genetic]\nruns: 2\nbudget: {maxSeconds: 20, maxEvaluations: 300}";
    let project = Project::with_files(&[("src/lib.rs", &source), ("trial.yaml", file)]);
    project
        .sbst("experiment trial.yaml")
        .exits_with(0)
        .says("4 solvers on 2 instances")
        .says("Friedman");
    project.sbst("experiment trial.yaml --in-process").exits_with(0);
    let [apart, within] = [0, 1].map(|at| runs(&project, &folders(&project, "trial")[at]));
    assert_eq!(outcomes(&apart), outcomes(&within));
    for run in apart.iter().filter(|run| run["solver"] == "generate/auto") {
        assert_eq!(run["value"], if run["instance"] == "subject::classify" { 4 } else { 2 });
    }
    assert!(
        apart
            .iter()
            .all(|run| run["status"] == "valid" && run["evaluations"].as_u64() <= Some(300))
    );

    project.edit("trial.yaml", " .\n", "\n  - path: .\n    targets: clasify\n");
    project
        .sbst("experiment trial.yaml")
        .exits_with(2)
        .says("trial.yaml:3")
        .says("the nearest names are: classify");
    project.edit("trial.yaml", "targets: clasify", "branch: x > 99");
    project
        .sbst("experiment trial.yaml")
        .exits_with(2)
        .says("trial.yaml:3")
        .says("the conditions are: `x > 100`");
}

#[test]
fn the_committed_experiments_run() {
    let project = Project::with_files(&[]);
    for name in ["smoke", "next-release"] {
        let mut command = project.sbst_command("experiment");
        command
            .arg(repository().join(format!("experiments/{name}.yaml")))
            .env("CARGO_TARGET_DIR", project.path("target"));
        project.finished(command.output().unwrap()).exits_with(0);
        assert!(
            runs(&project, &folders(&project, name)[0]).iter().all(|run| run["status"] == "valid")
        );
    }
    let statistics: Value = project
        .read(&format!("{}/statistics.json", folders(&project, "next-release")[0]))
        .parse()
        .unwrap();
    let duel = &statistics["mannWhitney"]["instances/next-release-60.json"][0];
    assert!(
        duel["solvers"][0] == "optimise/hill-climb" && duel["a12"].as_f64() > Some(0.8),
        "{duel}"
    );
}

#[test]
fn results_of_format_1_still_open() {
    let project = Project::with_files(&[("old/runs.jsonl", include_str!("subjects/runs-1.jsonl"))]);
    project.sbst("experiment old").exits_with(0).says("2 solvers on 1 instance with 2 seeds");
    project.edit("old/runs.jsonl", "\"format\":1", "\"format\":2");
    project.sbst("experiment old").exits_with(2).says("needs a newer sbst");
}

#[test]
fn an_experiment_does_not_resume_after_an_edit_to_what_its_crate_links() {
    let file = "name: trial\ninstances: [{path: ., targets: fits}]\nsolvers: [generate/random]\nruns: 3\nwarmupRuns: 0\nbudget: {maxSeconds: 1, maxEvaluations: 20}\n";
    let project = Project::with_files(&[
        ("trial.yaml", file),
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]\nlimits.path = 'limits'\n")),
        ("src/lib.rs", "pub fn fits(n: u8) -> bool { n < limits::most() }"),
        ("limits/Cargo.toml", "[package]\nname = 'limits'\nedition = '2024'\n"),
        ("limits/src/lib.rs", "pub fn most() -> u8 { 9 }"),
    ]);
    project.sbst("experiment trial.yaml").exits_with(0);
    let runs = format!("{}/runs.jsonl", folders(&project, "trial")[0]);
    let start: String = project.read(&runs).split_inclusive('\n').take(2).collect();
    project.write(&runs, &start);
    project.edit("limits/src/lib.rs", "9", "200");
    project.sbst("experiment trial.yaml").exits_with(0).says("an instance has changed");
    assert_eq!((project.read(&runs), folders(&project, "trial").len()), (start, 2));
}

#[test]
fn an_outside_solver_searches_a_function_by_its_fitness() {
    let file = "name: trial\ninstances: .\nsolvers: [{id: a/b, command: [sh, solver.sh]}]\nruns: 1\nwarmupRuns: 0\nbudget: {maxSeconds: 20}";
    let solver = r#"echo '{"ready": true}'
read -r task && echo "$task" >log
for input in '[90, 0]' '[101, 54]' '[101, 51]'; do echo "{\"evaluate\": $input}" && read -r answer && echo "$answer" >>log; done
echo '{"solution": [[90, 0], [101, 54], [101, 51]], "value": 4}'"#;
    let project = Project::with_files(&[
        ("src/lib.rs", CLASSIFY),
        ("trial.yaml", file),
        ("solver.sh", solver),
    ]);
    project.sbst("experiment trial.yaml").exits_with(0);
    let log =
        Vec::from_iter(project.read("log").lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(
        log[0]["space"]["input"]["parts"][1],
        json!({"kind": "integer", "min": i32::MIN, "max": i32::MAX})
    );
    // The inner branch is an approach level away from the first input, and a distance of 3 + 1 from the second.
    let inner =
        (0..4).find(|&at| log[3]["fitness"][at] == 0.0 && log[2]["fitness"][at] != 0.0).unwrap();
    assert!(
        log[1]["fitness"][inner].as_f64() > Some(1.0) && log[2]["fitness"][inner] == 0.8,
        "{log:?}"
    );
    let run = &runs(&project, &folders(&project, "trial")[0])[0];
    assert_eq!(json!([run["status"], run["value"], run["evaluations"]]), json!(["valid", 4, 3]));
}

#[test]
fn a_problem_of_ones_own_is_swept_and_its_successes_are_compared() {
    let file = "name: trial\ninstances: [{command: [sh, order.sh], permutation: 3, optimum: -0.5}]\nruns: 8\nbudget: {maxSeconds: 20}
solvers: [{id: optimise/hill-climb, parameters: {evaluations: [1, 200]}}]";
    let problem = r#"echo '{"ready": true}'
while read -r line; do case $line in *2,0,1*) echo '{"value": -0.5}' ;; *) echo '{"value": -7}' ;; esac; done"#;
    let project = Project::with_files(&[("trial.yaml", file), ("order.sh", problem)]);
    project.sbst("experiment trial.yaml").exits_with(0).says("Fisher");
    let folder = &folders(&project, "trial")[0];
    let mut patient = runs(&project, folder)
        .into_iter()
        .filter(|it| it["solver"] == "optimise/hill-climb evaluations=200");
    assert!(patient.all(|run| run["value"] == -0.5 && run["solution"] == json!([2, 0, 1])));
    let statistics: Value = project.read(&format!("{folder}/statistics.json")).parse().unwrap();
    assert!(statistics["fisher"]["sh order.sh"][0]["p"].as_f64().unwrap() < 0.05, "{statistics}");

    project.write("order.sh", "echo oops");
    project
        .sbst("experiment trial.yaml")
        .exits_with(1)
        .says("the program of the problem `sh order.sh` has failed");
}

#[test]
fn a_front_is_measured_by_its_hypervolume_and_plotted_beside_the_exact_one() {
    let project = project("pareto/*");
    project.edit("trial.yaml", "'*.json'", "{path: bag.json, front: true}");
    project.edit("trial.yaml", ": 20", ": 500");
    project.sbst("experiment trial.yaml").exits_with(0);
    let folder = &folders(&project, "trial")[0];
    let nsga2 =
        runs(&project, folder).into_iter().find(|it| it["solver"] == "pareto/nsga2").unwrap();
    assert_eq!(nsga2["front"], json!([[0, 0], [2, 5], [4, 9], [5, 10], [7, 14]]));
    assert_eq!(nsga2["value"], 2 * 5 + 9 + 2 * 10);
    assert_eq!(project.read(&format!("{folder}/report.html")).matches("<circle").count(), 5);
}
