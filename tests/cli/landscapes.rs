//! `sbst landscape`.

use serde_json::Value;

use crate::project::{CLASSIFY, Project};

/// Runs `sbst landscape`, and returns what it printed and its JSON report.
fn landscape(project: &Project, arguments: &str) -> (String, Value) {
    let run = project
        .sbst(&format!("landscape --evaluations 20000 --json out.json --target {arguments}"))
        .exits_with(0);
    (run.stdout, project.read("out.json").parse().unwrap())
}

#[test]
fn it_tells_the_guided_fitness_of_classify_from_a_flat_one() {
    let project = Project::library(CLASSIFY);
    let (text, guided) = landscape(&project, "classify --html out.html");
    insta::assert_snapshot!(text);
    assert_eq!(project.read("out.html").matches("<svg").count(), 4);
    let (text, flat) = landscape(&project, "classify --fitness flat --over y");
    assert!(
        text.ends_with(
            "Verdict: plateau: with a flat fitness, `y == x - 50` on line 3 gives no gradient.\n"
        ),
        "{text}"
    );
    let [guided, flat] = [&guided, &flat].map(|report| &report["branches"][2]);
    assert!(
        guided["autocorrelation"].as_f64() > Some(0.9)
            && guided["plateau_share"].as_f64() < Some(0.5),
        "{guided}"
    );
    assert!(flat["autocorrelation"].is_null() && flat["plateau_share"] == 1.0, "{flat}");
    project
        .sbst("landscape --target classify --over z")
        .exits_with(2)
        .says("one or two of these: x, y");
}

#[test]
fn each_kind_of_trouble_gets_its_verdict_and_names_its_predicate() {
    let project = Project::library(include_str!("subjects/landscapes.rs"));
    for (target, verdict) in [
        ("hashed", "rugged: `(mixed"),
        ("opaque", "plateau: `y.is_power_of_two()` on line 7 gives no gradient"),
        ("trap", "deceptive: the distance of `score == 0` on line 15 leads away"),
        ("never", "deceptive: the distance of `u32::from(n) > 300` on line 19 leads to a dead end"),
        ("rastrigin", "rugged: `20.0 + term(x) + term(y) < 0.5` on line 36 has local optima"),
        ("sphere", "smooth"),
        ("round", "smooth"),
        ("keyword", "smooth"),
        ("stalls", "smooth"),
    ] {
        let (text, _) = landscape(&project, target);
        assert!(text.lines().last().unwrap().starts_with(&format!("Verdict: {verdict}")), "{text}");
    }
    project.sbst("landscape --target *e*").exits_with(2).says("more than one function");
}
