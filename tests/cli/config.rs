//! `sbst.toml`, and the factories and preconditions that the attribute can state as well.

use crate::project::{MANIFEST, Project, repository};

const SHOP: &str = "
    pub struct Sku(String);
    impl Sku {
        pub fn unchecked(code: &str) -> Self { Self(code.into()) }
        pub fn shelf(&self) -> u8 { if self.0.as_bytes()[0] == b'7' { 7 } else { 0 } }
    }
    pub mod testing {
        pub fn any_sku(n: u16) -> Option<super::Sku> { (n > 0).then(|| super::Sku(n.to_string())) }
        pub fn any_word(is_long: bool) -> String { if is_long { \"longer\" } else { \"tiny\" }.into() }
        #[allow(dead_code)] fn hidden() -> u8 { 1 }
    }
    pub fn days(month: u8) -> u8 { [31, 28, 31][usize::from(month) - 1] }
    pub fn width(word: &str) -> u8 { if word.as_bytes()[3] == b'y' { 4 } else { 6 } }
    pub mod spans {
        const STEP: u64 = 1_000_003;
        #[allow(dead_code)] fn is_even(n: u64) -> bool { n.is_multiple_of(2) }
        pub fn span(low: u64, high: u64) -> u64 { if high - low > STEP { 1 } else { 0 } }
    }
    pub fn wipe(_: u8) { panic!() }";

/// A file of format 1, which every later version must read unchanged.
const CONFIG: &str = r#"format = 1
targets = ["days"]
exclude = ["wipe", "Sku::unchecked"]
factories = ["testing::any_sku"]

[search]
evaluations = 100_000
seed = 7

[limits]
max-length = 12

[functions.days]
bounds = { month = "1..=3" }

[functions.width]
factories = { word = "any_word" }

[functions."spans::*"]
requires = []

[functions.span]
requires = ["low / 3 == STEP * 5", "low <= high && is_even(high)"]
"#;

#[test]
fn the_file_holds_targets_bounds_excludes_factories_preconditions_and_budgets() {
    let project = Project::library(SHOP);
    project.write("sbst.toml", &format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")));
    let run = project.generate("");
    assert_eq!(
        (run.report["targets"].as_array().unwrap().len(), &run.report["seed"]),
        (1, &7.into())
    );

    let run = project.generate("--all --seed 2");
    assert_eq!(run.report["seed"], 2);
    assert_eq!(run.findings(), [""; 0]);
    assert!(!run.stdout.contains("wipe"), "{}", run.stdout);
    // What only a precondition calls is not covered, and a precondition adds no branches.
    assert_eq!(run.incomplete(), ["testing::hidden", "spans::is_even"]);
    assert_eq!(run.target("spans::span")["branches"], 2);
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
}

#[test]
fn the_attribute_names_factories_and_preconditions_which_also_hold_in_preparing_a_value() {
    let manifest =
        format!("{MANIFEST}[dependencies]\nsbst.path = {:?}\n", repository().join("runtime"));
    let source = "
        pub struct Tank(u32);
        impl Tank {
            #[sbst::instrument(size = 1..=9, requires(size != 4))]
            pub const fn new(size: u32) -> Self { Self(size) }
            #[sbst::instrument(unit = litres, requires(self.0 < 9))]
            pub fn share(&self, unit: &str) -> u32 { 90 / self.0 / self.0.abs_diff(4) / (9 - self.0) + u32::from(unit.as_bytes()[0]) }
        }
        pub fn litres() -> String { \"l\".into() }";
    let project = Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", source)]);
    assert_eq!(project.generate("").covers_everything().findings(), [""; 0]);
    assert!(project.generated().contains("litres()"));
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn a_mistake_in_the_file_names_its_line_and_the_next_step() {
    let project = Project::library(SHOP);
    for (text, said) in [
        ("\nexlude = []", "the nearest is `exclude`"),
        ("[search]\ntiem = 3", "the nearest is `time`"),
        ("[search]\nmax-length = 3", "belongs under `[limits]`"),
        ("[search]\nexclude = []", "belongs above the first table"),
        ("[functions.days]\nbound = {}", "the nearest is `bounds`"),
        ("[search]\ntime = -1", "expected a number of seconds"),
        ("\nformat = 2\nlater = true", "install a newer sbst"),
        ("\nexclude = \"wipe\"", "put it in brackets"),
        ("\nexclude = [wipe]", "double quotes"),
        ("[functions.days]\nbounds.mnth = \"1..3\"", "the nearest names are: month"),
        ("[functions.days]\nbounds.month = \"1..300\"", "does not fit its type"),
        (
            "[functions.days]\nfactories.month = \"any_word\"",
            "gives `String`, but the parameter is `u8`",
        ),
        ("[functions.days]\nfactories.month = \"hidden\"", "is private"),
        ("\nfactories = [\"any_skew\"]", "the nearest names are: testing::any_sku"),
        ("[functions.days]\nrequires = [\"month >\"]", "a precondition looks like"),
        ("[functions.days]\nrequires = [\"year > 1\"]", "cannot find value `year`"),
    ] {
        project.write("sbst.toml", text);
        project.sbst("generate --target days").exits_with(2).says("sbst.toml:2").says(said);
    }
    assert!(!project.path("tests").exists());
    project.write("sbst.toml", "[functions.days]\nrequires = [\"month > 3 && month < 2\"]");
    project
        .sbst("generate --target days")
        .exits_with(4)
        .says("meets its preconditions was found; see sbst.toml:2");
    project.write("sbst.toml", "exclude = [\"wip\"]");
    project.generate("--target days").says("warning: no function matches `wip`");
}

#[test]
fn the_crates_own_tests_seed_the_search_only_on_request() {
    let source = "pub fn opens(word: &str) -> bool {
        let hash = |text: &mut dyn Iterator<Item = u8>| text.fold(7u64, |h, b| (h ^ u64::from(b)).wrapping_mul(h | 1).rotate_left(29).wrapping_add(1 << 40));
        hash(&mut word.bytes()) == hash(&mut (0..9).map(|at| b'a' + at * at % 11))
    }";
    let own = "#[test] fn it_opens() { assert!(subject::opens(\"abejfddfj\")); }";
    let project = Project::with_files(&[("src/lib.rs", source), ("tests/own.rs", own)]);
    assert_eq!(project.generate("--all --evaluations 20000").incomplete(), ["opens"]);
    project.generate("--all --evaluations 20000 --seed-from-tests").covers_everything();
}
