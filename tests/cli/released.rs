//! Today's binary opens, whole, each kind of file that sbst 0.1.0 stored.
//!
//! The files are in `tests/released`, whose README says how they were made.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::experiments::folders;
use crate::project::{Project, files_under, repository};

/// The stored tests, without the two ignored ones that reproduce bugs.
pub const PASSING_TESTS: usize = 18;

/// A copy of the stored project, with the stored reports in its `reports` folder.
pub fn stored_project() -> Project {
    let project = Project::with_files(&[]);
    let released = repository().join("tests/released");
    for (name, text) in files_under(&released.join("project")) {
        project.write(&name, &text);
    }
    // This version can test a removal in the current folder, and so would add a test.
    project.edit("src/lib.rs", "remove_file(\"nothing\")", "remove_file(\"/no/such/file\")");
    for (name, text) in files_under(&released.join("reports")) {
        project.write(&format!("reports/{name}"), &text);
    }
    project
}

/// Each key at any depth, as `.targets[].name`, and again with its type unless it is null.
fn schema(value: &Value, path: &str) -> BTreeSet<String> {
    let mut entries = BTreeSet::from([path.to_owned()]);
    let kind = match value {
        Value::Null => return entries,
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            entries.extend(items.iter().flat_map(|item| schema(item, &format!("{path}[]"))));
            "array"
        }
        Value::Object(fields) => {
            entries
                .extend(fields.iter().flat_map(|(key, it)| schema(it, &format!("{path}.{key}"))));
            "object"
        }
    };
    entries.insert(format!("{path}: {kind}"));
    entries
}

#[track_caller]
fn assert_keeps_schema(stored: &Value, written: &Value) {
    let written = schema(written, "");
    let lost: Vec<_> =
        schema(stored, "").into_iter().filter(|key| !written.contains(key)).collect();
    assert!(lost.is_empty(), "no longer written: {lost:#?}");
}

fn read_json(project: &Project, name: &str) -> Value {
    project.read(name).parse().unwrap()
}

/// The fields of each target that say which tests it has and what they cover.
fn coverage(report: &Value) -> BTreeMap<&str, Value> {
    let targets = report["targets"].as_array().unwrap().iter();
    let fields = ["branches", "covered", "tests", "test_file"];
    targets.map(|it| (it["name"].as_str().unwrap(), json!(fields.map(|key| &it[key])))).collect()
}

#[test]
fn check_and_generate_count_and_keep_every_stored_test() {
    let project = stored_project();
    let before = project.files();
    let stored = read_json(&project, "reports/generate.json");
    for command in ["check", "generate"] {
        let run = project.sbst(command).exits_with(0);
        assert_eq!(coverage(&run.report), coverage(&stored), "{command}");
        assert_eq!(project.files(), before, "{command}");
    }
    assert_eq!(project.cargo_test(""), PASSING_TESTS);
}

#[test]
fn a_stored_test_shows_a_regression_and_takes_the_new_value() {
    let project = stored_project();
    project.edit("src/lib.rs", "\"other\"", "\"another\"");
    let run = project.sbst("generate --target classify").exits_with(7);
    assert_keeps_schema(&read_json(&project, "reports/regression.json"), &run.report);

    project.generate("--target classify --accept");
    let tests = project.read("tests/sbst_generated/classify.rs");
    assert!(tests.contains(r#"assert_eq!(classify(2_147_483_598, 0), "another");"#), "{tests}");
    assert_eq!(project.cargo_test(""), PASSING_TESTS);
}

#[test]
fn the_stored_config_still_holds_and_each_report_keeps_its_keys() {
    let project = stored_project();
    std::fs::remove_dir_all(project.path("tests")).unwrap();
    // sbst overwrites a file only if it recognises the file as a report.
    let run = project.generate("--html reports/generate.html --lcov reports/generate.lcov");
    let stored = read_json(&project, "reports/generate.json");
    assert_keeps_schema(&stored, &run.report);
    assert!(coverage(&run.report).keys().eq(coverage(&stored).keys()), "{}", run.stdout);
    assert_eq!(run.report["evaluations"], 20000);
    // Without its bound and its precondition, `day_of_year` would overflow.
    assert_eq!(run.findings(), ["share panic bug", "strict panic deliberate"]);
    let tests = project.generated();
    assert!(tests.contains("any_email(7)") && tests.contains("any_word(true)"), "{tests}");

    let run = project.sbst("explore --target Lift --invariant is_low").exits_with(0);
    assert_keeps_schema(&read_json(&project, "reports/explore.json"), &run.report);

    let stored = read_json(&project, "reports/landscape.json");
    let reports = "--json reports/landscape.json --html reports/landscape.html";
    project
        .sbst(&format!("landscape --target classify --steps 100 --evaluations 2000 {reports}"))
        .exits_with(0);
    assert_keeps_schema(&stored, &read_json(&project, "reports/landscape.json"));
}

#[test]
fn a_stored_experiment_reports_all_its_runs_and_its_file_runs_again() {
    let project = stored_project();
    let stored = &folders(&project, "trial")[0];
    let results = |folder: &str| files_under(&project.path(folder));
    let before = results(stored);
    for derived in ["manifest.json", "statistics.json", "summary.csv", "traces.jsonl"] {
        std::fs::remove_file(project.path(&format!("{stored}/{derived}"))).unwrap();
    }
    project
        .sbst(&format!("experiment {stored}"))
        .exits_with(0)
        .says("2 solvers on 2 instances with 3 seeds");
    let rebuilt = results(stored);
    let has_grown = |name: &str| ["report.html", "statistics.json"].contains(&name);
    for (name, text) in before.iter().filter(|(name, _)| !has_grown(name)) {
        assert_eq!(&rebuilt[name], text, "{name}");
    }
    let [old, new] = [&before, &rebuilt].map(|it| it["statistics.json"].parse::<Value>().unwrap());
    old.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(new[key], *value, "{key}"));

    project.sbst("experiment trial.yaml").exits_with(0);
    assert_eq!(results(stored), rebuilt);
    let new = folders(&project, "trial").into_iter().find(|folder| folder != stored).unwrap();
    assert_eq!(results(&new)["runs.jsonl"].lines().count(), before["runs.jsonl"].lines().count());
    for name in ["manifest.json", "statistics.json"] {
        let mut old = read_json(&project, &format!("{stored}/{name}"));
        // A built-in solver has authors only when the experiment is inside a checkout of sbst.
        let solvers = old["solvers"].as_array_mut().into_iter().flatten();
        solvers.filter_map(|solver| solver.get_mut("authors")).for_each(|list| *list = json!([]));
        assert_keeps_schema(&old, &read_json(&project, &format!("{new}/{name}")));
    }
}
