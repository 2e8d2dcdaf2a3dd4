use super::experiment::Experiment;
use super::mistake::Mistake;
use crate::configuration::Configuration;

const PLAIN: &str = "name: trial
instances: [a/*.json]
solvers:
  - optimise/*-climb
  - id: optimise/anneal
    parameters: {cooling: 0.5}
runs: 1000
budget:
  maxSeconds: 2
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Experiment, Mistake> {
    let folder = tempfile::Builder::new().prefix("[odd]").tempdir().unwrap();
    let instance = r#"{"kind": "knapsack", "capacity": 1, "items": [{"value": 1, "weight": 1}]}"#;
    for name in [
        "a/1.json",
        "a/b/2.json",
        "a/target/3.json",
        "a/target/CACHEDIR.TAG",
        "a/.hidden/4.json",
        "crate/Cargo.toml",
    ] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, instance).unwrap();
    }
    std::fs::write(folder.path().join("trial.yaml"), bytes).unwrap();
    Experiment::read(&folder.path().join("trial.yaml"))
}

fn names(text: &str) -> Vec<String> {
    let Experiment { sources, solvers, .. } = read(text).unwrap();
    sources.into_iter().map(|one| one.name).chain(solvers.into_iter().map(|one| one.name)).collect()
}

#[test]
fn one_star_stays_within_a_folder_and_two_cross_them() {
    assert_eq!(
        names(PLAIN),
        ["a/1.json", "optimise/hill-climb", "optimise/steepest-climb", "optimise/anneal"]
    );
    assert_eq!(
        names(&PLAIN.replace("a/*.json", "'**/*'"))[..4],
        ["a/1.json", "a/b/2.json", "crate", "optimise/hill-climb"]
    );
}

#[test]
fn the_ordinary_variations_mean_the_same() {
    let meaning = |bytes: &[u8]| {
        let Experiment { configuration, solvers, .. } = read(bytes).unwrap();
        (
            Configuration { text: String::new(), ..configuration },
            solvers.into_iter().map(|one| one.engine).collect::<Vec<_>>(),
        )
    };
    let wide: Vec<_> =
        format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        PLAIN.replace('\n', "\r\n"),
        format!("\u{feff}---\n# A comment.\n{}", PLAIN.trim_end()),
        PLAIN.replace("name: trial", "\"name\": 'trial'  ").replace("0.5", "\"0.5\""),
        PLAIN.replace("1000", "1_000").replace("[a/*.json]", "a/*.json"),
        PLAIN.replace("1000", "1e3").replace(": 2", ": &two 2.0") + "description:\n",
    ];
    for bytes in texts.iter().map(String::as_bytes).chain([&wide[..]]) {
        assert_eq!(meaning(bytes), meaning(PLAIN.as_bytes()));
    }
}

#[test]
fn a_mistake_names_its_line_and_its_key() {
    for (old, new, expected) in [
        ("runs", "run", "7: unknown key `run`; the nearest is `runs`"),
        ("1000", "0", "7: `runs`: expected a whole number from 1 to 10000, but found `0`"),
        ("maxSeconds: 2", "maxEvaluations: 2", "8: `budget`: the key `maxSeconds` is missing"),
        ("maxSeconds: 2", "maxSeconds: 2s", "9: `budget.maxSeconds`: expected a number"),
        ("maxSeconds: 2", "maxSeconds: nan", "9: `budget.maxSeconds`: expected a number"),
        ("cooling", "tenure", "6: unknown key `solvers.parameters.tenure`"),
        ("0.5", "5", "6: `solvers.parameters.cooling`: expected a number from 0 to 1"),
        ("optimise/*-climb", "'*'", "4: `solvers`: no solver matches `*`"),
        (
            "optimise/*-climb",
            "optimise/*",
            "5: `solvers.id`: there are two solvers called `optimise/anneal`",
        ),
        (
            "optimise/*-climb",
            "generate/auto",
            "4: `solvers`: `generate/auto` cannot solve a/1.json",
        ),
        ("optimise/*-climb", "*/random", "4: this is not valid YAML"),
        ("a/*.json", "b/*.json", "2: `instances`: `b/*.json` matches no instance"),
        ("a/*.json", "{path: a/1.json, targets: f}", "2: `instances.targets`: this is for crates"),
        ("0.5", "[0.5, 7]", "6: `solvers.parameters.cooling`: expected a number from 0 to 1"),
        (
            "a/*.json",
            "{path: a/1.json, front: true}",
            "4: `solvers`: `optimise/hill-climb` cannot solve",
        ),
        ("a/*.json", "{command: x}", "2: `instances`: a problem needs one kind of solution"),
        ("a/*.json", "{command: x, reals: 2}", "2: `instances`: the key `bounds` is missing"),
        (
            "a/*.json",
            "{command: x, reals: 2, bounds: [3, 1]}",
            "2: `instances.bounds`: 3 is above 1",
        ),
        (
            "a/*.json",
            "{command: x, reals: 2, bounds: [[0, 1]]}",
            "2: `instances.bounds`: there are 1 pairs",
        ),
        ("trial", "../trial", "1: `name`: it cannot be the name of a folder"),
        ("runs: 1000", "name: again", "7: `name` is given twice"),
        ("runs: 1000", "format: 2\nlater: 1", "7: `format`: 2 is unknown"),
        ("  maxSeconds", "\tmaxSeconds", "9: this is not valid YAML"),
        (PLAIN, "", "1: expected keys"),
    ] {
        let Mistake { line, message, help } = read(PLAIN.replace(old, new)).unwrap_err();
        let said = format!("{line}: {message}; {help}");
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn lists_of_values_give_a_solver_for_each_combination_that_applies() {
    let text =
        PLAIN.replace("a/*.json", "crate").replace("id: optimise/anneal", "id: generate/a[nv]*");
    assert_eq!(
        names(&text.replace("cooling: 0.5", "cooling: [0.5, 0.9], moves: 3, patience: [1, 2]"))
            [3..],
        [
            "generate/avm patience=1",
            "generate/avm patience=2",
            "generate/anneal cooling=0.5 patience=1",
            "generate/anneal cooling=0.5 patience=2",
            "generate/anneal cooling=0.9 patience=1",
            "generate/anneal cooling=0.9 patience=2",
        ]
    );
}
