//! A week in the life of a project whose generated tests are committed.

use serde_json::json;

use crate::project::Project;

const SHIPPING: &str = "pub fn postage(grams: u32, express: bool) -> Option<u32> {
    if grams > 20_000 {
        return None;
    }
    let price = if grams <= 100 { 95 } else { 150 + grams / 50 };
    Some(if express { price * 2 } else { price })
}

pub fn is_local(postcode: &str) -> bool {
    postcode.starts_with(\"EH\")
}
";
const TESTS: &str = "tests/sbst_generated/crate_root.rs";

#[test]
fn a_users_week() {
    let project = Project::library(SHIPPING);
    let changes = || project.git("status --porcelain");

    // Monday: generate, give one test a name of one's own, and commit.
    project.generate("--all").covers_everything();
    insta::assert_snapshot!(project.generated());
    project.edit(
        TESTS,
        "postage_when_grams_is_above_20000_returns_none",
        "a_parcel_can_be_too_heavy",
    );
    project.commit();

    // Tuesday: no seed changes a byte, and CI is content.
    for seed in [1, 2, 3] {
        project.generate(&format!("--all --seed {seed}")).says("(none new)");
    }
    project.sbst("check --all").exits_with(0);
    assert_eq!(changes(), "");

    // Wednesday: a new branch fails the check, and then gets a test. No line is taken away.
    project.edit(
        "src/lib.rs",
        "    let price",
        "    if grams == 7_777 {\n        return Some(0);\n    }\n    let price",
    );
    project.sbst("check --in-diff HEAD").exits_with(8).says("no test has `grams == 7_777` true");
    assert_eq!(changes(), " M src/lib.rs\n");
    project.generate("--all").covers_everything();
    let added = project.git("diff --numstat -- tests");
    assert!(added.ends_with(&format!("\t0\t{TESTS}\n")) && added.lines().count() == 1, "{added}");
    assert!(project.git("diff -- tests").contains("+    assert_eq!(postage(7777, "));
    project.commit();

    // Thursday: a bug is shown with both values, and nothing is written.
    project.edit("src/lib.rs", "grams <= 100", "grams < 100");
    let run = project.sbst("generate --all").exits_with(7).says("--accept");
    let regression = &run.report["regressions"][0];
    assert!(
        regression["expression"].as_str().unwrap().starts_with("postage(100, "),
        "{regression}"
    );
    assert!(
        [json!(["Some(95)", "Some(152)"]), json!(["Some(190)", "Some(304)"])]
            .contains(&json!([regression["old"], regression["new"]]))
    );
    assert_eq!(changes(), " M src/lib.rs\n");
    project.git("checkout src");

    // Friday: the price was meant to go up.
    let tests = project.cargo_test("");
    project.edit("src/lib.rs", "{ 95 }", "{ 99 }");
    project.sbst("generate --all").exits_with(7);
    project.generate("--all --accept").says("Accepted").covers_everything();
    assert_eq!(project.cargo_test(""), tests);
    assert!(project.read(TESTS).contains("fn a_parcel_can_be_too_heavy()"));
    assert!(!project.read(TESTS).contains("95") && !project.read(TESTS).contains("190"));
    project.cargo("fmt --check").exits_with(0);
}
