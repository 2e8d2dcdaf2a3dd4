//! `sbst explore`.

use serde_json::{Value, json};

use crate::project::{Project, Run, repository};

const MACHINES: &str = include_str!("subjects/machines.rs");
const CLAIMS: &str = include_str!("subjects/claims.rs");

#[track_caller]
fn explore(project: &Project, arguments: &str) -> Run {
    project.sbst(&format!("explore --target {arguments}")).exits_with(0)
}

fn fields<const N: usize>(run: &Run, names: [&str; N]) -> Value {
    names.map(|name| run.report[name].clone()).into_iter().collect()
}

/// The types of the benchmark, with fewer seats.
fn models() -> Project {
    let read =
        |name| std::fs::read_to_string(repository().join("benchmarks/states").join(name)).unwrap();
    let project = Project::with_files(&[
        ("src/lib.rs", &read("src/lib.rs")),
        ("sbst.toml", &read("sbst.toml")),
    ]);
    project.edit("src/lib.rs", "= 12", "= 6");
    project.edit("sbst.toml", "0..12", "0..6");
    project
}

#[test]
fn the_philosophers_deadlock_is_replayed_by_a_test_that_passes_once_it_is_fixed() {
    let project = models();
    let run = explore(&project, "Table").covers_everything();
    assert_eq!(
        fields(&run, ["complete", "states", "dead_ends"]),
        json!([true, 3u32.pow(6) - 1, 1])
    );
    // It is all cycles, so a sweep could forget next to nothing.
    assert_eq!(fields(&run, ["visits", "sweeps"]), json!([3u32.pow(6) - 1, 1]));
    assert_eq!(
        run.report["findings"][0]["calls"],
        json!([
            "let mut table = Table::default();",
            "for seat in 0..=5 { table.take_left(seat); }"
        ])
    );
    assert!(project.cargo_test("") > 0);
    project.cargo("test dead_end -- --ignored").exits_with(101).says("no call changes this state");

    let files = project.files();
    project
        .sbst("explore --target Table --seed 9 --deny-findings")
        .exits_with(5)
        .says("(none new)");
    assert_eq!(project.files(), files);

    project.edit(
        "src/lib.rs",
        "Hands::Empty && ",
        "Hands::Empty && self.forks_in_use() + 1 < SEATS && ",
    );
    let run = explore(&project, "Table --deny-findings").says("leads_to_a_dead_end passes now");
    assert_eq!(run.report["dead_ends"], 0);
}

#[test]
fn the_pipeline_takes_one_sweep_and_a_limit_makes_it_claim_nothing() {
    let project = models();
    let run = explore(&project, "Pipeline");
    assert_eq!(fields(&run, ["states", "visits", "sweeps"]), json!([135_751, 135_751, 1]));
    assert!(run.report["peak_stored"].as_u64() <= Some(135_751 / 20), "{}", run.stdout);
    assert!(project.generated().contains("for _ in 0..40 {\n        pipeline.advance(3);"));

    let run =
        explore(&project, "Pipeline --max-states 1").says("incomplete: it reached --max-states");
    assert_eq!(
        fields(&run, ["complete", "states", "visits", "dead_ends", "unreachable"]),
        json!([false, null, 1, null, []])
    );
    project.edit("sbst.toml", "40..=40", "9000..=9000");
    explore(&project, "Pipeline --time 0.2").says("incomplete: it reached --time");
}

#[test]
fn it_reports_what_is_unreachable_with_which_arguments_and_what_is_broken() {
    let project = Project::library(MACHINES);
    project
        .generate("--target Door::push --evaluations 2000 --dry-run")
        .says("`sbst explore --target door::Door`");
    let run = explore(&project, "Door --invariant is_safe --html out.html");
    insta::assert_snapshot!(
        run.stdout.split_once("\n\n").unwrap().1.rsplit_once("\n\n").unwrap().0
    );
    assert_eq!(
        run.findings(),
        ["door::Door::push invariant bug", "door::Door::enter dead-end bug"]
    );
    assert_eq!(run.report["unreachable"][0]["condition"], "self.misses > 3");
    assert!(project.read("out.html").contains("Unreachable with these calls and arguments"));
    project.cargo("test push_breaks_is_safe -- --ignored").exits_with(101).says("door.is_safe()");

    assert!(!project.generated().contains("!door.is_safe()"));

    // The invariant is private, so its test goes inside the module.
    let run = explore(&project, "Door --invariant check --done is_jammed");
    assert_eq!(run.findings(), ["door::Door::enter invariant bug"]);
    assert_eq!(run.report["invariants"], json!([{"name": "check", "violations": 2}]));
    assert!(project.read("src/sbst_tests/door/door.rs").contains("door.check();"));
    assert!(project.cargo_test("") > 0);
}

#[test]
fn a_step_that_fails_only_far_from_the_start_is_told_from_its_neighbours() {
    let project = Project::library(
        "#[derive(Clone, Default, PartialEq, Eq, Hash)]
        pub struct Meter { count: u16 }
        impl Meter {
            pub fn tick(&mut self) { self.count = (self.count + 1).min(600); }
            pub fn read(&mut self) { let _ = 1000 / self.count.abs_diff(400); }
            pub fn seal(&mut self) { if self.count == 500 { std::process::abort() } }
            pub fn skip(&mut self) { if self.count == 300 { self.count = 590; } }
        }",
    );
    let run = explore(&project, "Meter");
    assert_eq!(run.report["states_reached"], 601);
    assert_eq!(run.findings(), ["Meter::read panic bug", "Meter::seal abort bug"]);
    assert_eq!(run.target("Meter::skip")["covered"], 2);
}

#[test]
fn neither_a_poor_hash_nor_a_poor_measure_loses_a_state() {
    let project = Project::library(MACHINES);
    for (flags, measure) in [("", "0"), ("--progress room", "room()")] {
        let run = explore(&project, &format!("Ring {flags}")).says("only `Ring<i32>` was explored");
        assert_eq!(
            fields(&run, ["states_reached", "measure"]),
            json!([1 + 2 + 4 + 8 + 16, measure])
        );
        assert_eq!(run.findings(), ["Ring::take panic bug"]);
    }
}

#[test]
fn a_state_is_what_equality_says_and_every_way_to_change_it_is_accounted_for() {
    let project = Project::library(MACHINES);
    let run = explore(&project, "Dial");
    assert_eq!(fields(&run, ["states", "unreachable", "not_called"]), json!([256, [], []]));
    assert_eq!(run.target("Dial::new")["covered"], 2);
    explore(&project, "Dial --progress steps --max-states 99").says("`steps` depends on more than");
}

#[test]
fn what_is_too_far_away_for_a_test_is_still_a_finding() {
    let run = Project::library(MACHINES)
        .sbst("explore --target Odometer --invariant is_low --deny-findings")
        .exits_with(5);
    assert_eq!(
        run.findings(),
        ["Odometer invariant bug", "Odometer dead-end bug", "Odometer panic bug"]
    );
    run.says("`self.0 != 60_000` false is reached, but has no test");
}

#[test]
#[cfg(target_os = "linux")]
fn what_it_cannot_follow_makes_it_incomplete_and_what_it_found_still_stands() {
    let project = Project::library(MACHINES);
    let run = explore(&project, "Endless --invariant is_sound --max-memory 256")
        .says("incomplete: it reached --max-memory")
        .says("for _ in 0..9 { endless.grow(false); }");
    assert_eq!(run.report["invariants"][0]["violations"], Value::Null);

    let run = explore(&project, "Wild")
        .says("`abort` blocked or ended its process")
        .says("`save` tries to change files")
        .says("`draw` depends on more than its arguments");
    assert_eq!(
        (run.findings(), &run.report["complete"]),
        (vec!["Wild::abort abort bug".into()], &json!(false))
    );
    assert!(
        !run.stdout.contains("Not reached") && !project.path("saved").exists(),
        "{}",
        run.stdout
    );
}

#[test]
fn a_type_that_does_not_qualify_is_told_what_it_lacks() {
    let project = Project::library(MACHINES);
    for (arguments, words) in [
        ("Gauge", "it lacks Eq, Hash"),
        ("Side", "it has no method that changes it"),
        ("Alias", "its clones share `0`"),
        ("Orphan", "it has no constructor"),
        ("Dor", "the nearest names are: door::Door"),
        ("Door --invariant is_save", "such as: is_safe"),
        ("Door --progress is_safe", "returns an integer"),
    ] {
        project.sbst(&format!("explore --target {arguments}")).exits_with(2).says(words);
    }
    assert_eq!(project.files().len(), 2);
}

/// The calls that lead to the one finding of a kind.
#[track_caller]
fn way_to(run: &Run, kind: &str) -> String {
    let findings = run.report["findings"].as_array().unwrap().iter();
    let found: Vec<_> = findings.filter(|finding| finding["kind"] == kind).collect();
    assert_eq!(found.len(), 1, "{}", run.stdout);
    let calls = found[0]["calls"].as_array().unwrap().iter();
    calls.map(|call| call.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn claims_nothing(run: &Run) {
    assert_eq!(
        fields(run, ["complete", "states", "dead_ends", "unreachable"]),
        json!([false, null, null, []])
    );
    for claim in [": complete", "holds in", "nreachable", "dead end"] {
        assert!(!run.stdout.contains(claim), "{}", run.stdout);
    }
}

#[test]
fn a_small_integer_is_taken_whole_so_only_a_true_dead_end_is_reported() {
    let project = Project::library(CLAIMS);
    let run = explore(&project, "Sensor --invariant ok").says("raw in all of u16");
    assert_eq!(fields(&run, ["complete", "states", "dead_ends"]), json!([true, 2, 1]));
    for kind in ["invariant", "dead-end"] {
        assert!(way_to(&run, kind).ends_with("sensor.sample(1376);"), "{}", run.stdout);
    }
    assert!(project.generated().contains("for raw in 0..=u16::MAX {"));
}

#[test]
fn the_search_finds_the_wide_arguments_that_are_left_and_the_verdict_names_the_sample() {
    let project = Project::library(CLAIMS);
    let check = |target: &str, sample: &str, call: &str| {
        let run = explore(&project, &format!("{target} --invariant ok --dry-run"))
            .says(&format!("incomplete: it only sampled {sample}"))
            .says("from a search");
        claims_nothing(&run);
        assert!(way_to(&run, "invariant").contains(call), "{}", run.stdout);
    };
    check("Vault", "`key` of `unlock`", "vault.unlock(987_654_");
    check("Scale", "`grams` of `weigh`", "scale.weigh(77");
}

#[test]
fn every_way_to_change_a_state_that_a_test_can_write_is_a_transition() {
    let project = Project::library(CLAIMS);
    let check = |target: &str, states: u32, call: &str| {
        let run = explore(&project, &format!("{target} --invariant ok"));
        assert_eq!(fields(&run, ["complete", "states"]), json!([true, states]), "{}", run.stdout);
        assert!(way_to(&run, "invariant").contains(call), "{}", run.stdout);
    };
    check("Consumed", 6, "consumed = consumed.bump();");
    check("Exposed", 256, "exposed.level = -6");
    check("Shared", 4, "shared.peek();");
    check("Lender", 4 * 256, "lender[true] = true;");
    check("Forgetful", 5, "for _ in 0..4 { forgetful.fail(); }");
    check("Light", 3, "Light::Blown");
    project.cargo("test breaks_ok -- --ignored").exits_with(101).says("0 passed; 6 failed");
}

#[test]
fn the_verdict_names_each_way_to_a_state_that_was_not_covered() {
    let project = Project::library(CLAIMS);
    let run = explore(&project, "Global --invariant ok --dry-run");
    claims_nothing(&run.says("incomplete: the static `IS_ARMED` is no part of a state"));

    let run = explore(&project, "Leaky --invariant ok --dry-run").says("`ok` is not proved");
    claims_nothing(&run);
    for words in [
        "`text` of `name`",
        "`all` was not called",
        "from `iter_mut` may lead to other states",
        "`edit` was called with one choice of types",
        "`wait` was not called",
        "`force` was not called",
        "`poke` was not called",
        "the field `spare`",
        "the `clone` of `Leaky` is hand-written",
        "`Owner::meddle` can set its private fields",
    ] {
        assert!(run.report["incomplete"].to_string().contains(words), "{words}: {}", run.stdout);
    }
}

#[test]
fn a_wide_argument_that_is_only_compared_is_covered_and_a_getter_is_never_unreachable() {
    let project = Project::library(CLAIMS);
    let run = explore(&project, "Sound --invariant ok --dry-run").says("`ok` holds in every state");
    assert_eq!(fields(&run, ["complete", "states", "dead_ends"]), json!([true, 4, 0]));
    let unreachable = run.report["unreachable"].as_array().unwrap();
    let conditions: Vec<_> = unreachable.iter().map(|branch| &branch["condition"]).collect();
    assert_eq!(conditions, ["self.lit(1) < 2"], "{}", run.stdout);

    project.edit("src/lib.rs", "if lamp >= 3 {", "if lamp % 1000 >= 3 {");
    claims_nothing(&explore(&project, "Sound --invariant ok --dry-run"));
}
