//! Hard branches, and runs that are split over workers or shards.

use std::collections::BTreeMap;

use crate::project::{Project, SBST, files_under, repository};

#[test]
fn the_hard_crates_are_covered_whole() {
    for package in ["gauntlet", "hard"] {
        let project = Project::library("");
        for (name, text) in files_under(&repository().join("benchmarks").join(package)) {
            project.write(&name, &text);
        }
        project.generate("--all --no-mutants --evaluations 12000000").covers_everything();
    }
}

#[test]
fn one_target_in_many_lanes_gives_the_same_files_for_any_jobs() {
    let project = Project::library(
        "pub fn mixes(a: u32, b: u32) -> u8 {
            let hash = (a ^ b.rotate_left(a % 31)).wrapping_mul(a | 1).swap_bytes().wrapping_mul(b | 1);
            if hash >> 14 == 77 && a > 9 { 1 } else { u8::from(u64::from(a) > 1 << 40) }
        }",
    );
    let [one, three] = [1, 3].map(|jobs| {
        project.generate(&format!("--all --dry-run --evaluations 3000000 --jobs {jobs}"))
    });
    assert_eq!(one.stdout, three.stdout);
    assert_eq!(one.report["targets"], three.report["targets"]);
}

#[test]
fn code_that_keeps_state_in_its_worker_gives_the_same_files_for_any_jobs() {
    let project = Project::library(
        "use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static WIDTH: AtomicU32 = AtomicU32::new(80);
        pub fn set_width(columns: u32) { WIDTH.store(columns, Relaxed) }
        pub fn wraps(length: u32) -> u8 { if length > WIDTH.load(Relaxed) { 1 } else { 0 } }
        pub fn is_exact(length: u32) -> bool { length ^ 77 == WIDTH.load(Relaxed).swap_bytes() }",
    );
    let [one, three] = [1, 3].map(|jobs| {
        project.generate(&format!("--all --dry-run --evaluations 20000 --jobs {jobs}"))
    });
    assert_eq!(one.stdout, three.stdout);
    assert_eq!(one.report["targets"], three.report["targets"]);
}

#[test]
fn a_rare_panic_and_a_rare_abort_late_in_a_search_are_blamed_on_their_inputs() {
    let project = Project::library(
        "fn residue(a: u64, salt: u64) -> Option<u32> {
            let mixed = (a ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes();
            mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rem_euclid(50_021).checked_ilog2()
        }
        fn abort() -> u32 { std::process::abort() }
        fn panic() -> u32 { unreachable!() }
        pub fn aborts(a: u64) -> bool { residue(a, 91).unwrap_or_else(abort) > 99 }
        pub fn panics(a: u64) -> bool { residue(a, 57).unwrap_or_else(panic) > 99 }",
    );
    let [one, three] = [1, 3].map(|jobs| {
        project.generate(&format!("--all --dry-run --evaluations 3000000 --jobs {jobs}"))
    });
    assert_eq!(one.findings(), ["aborts abort bug", "panics panic bug"], "{}", one.stdout);
    assert_eq!(one.report["findings"], three.report["findings"]);
}

#[test]
fn each_alternative_and_each_closure_is_run_by_a_test_and_is_no_branch() {
    let source = "pub fn is_mark(c: char) -> bool {
            match c { '\\u{200c}'..='\\u{200d}' | '\\u{b7}' | '\\u{203f}'..='\\u{2040}' => true, _ => false }
        }
        pub fn is_short(month: u8) -> bool { matches!(month, 4 | 6 | 9 | 11) }
        pub fn overlap(a: &[u8], b: &[u8]) -> u32 {
            a.iter().zip(b).skip(2).map(|(x, y)| (x & y).count_ones()).fold(0, u32::max)
        }
        pub fn parity(n: u8) -> u8 { n.checked_rem(2).unwrap_or_else(|| n) }";
    let project = Project::library(source);
    let run = project.generate("--all --no-mutants --time 60").covers_everything();
    let branches = ["is_mark", "is_short", "overlap"].map(|name| &run.target(name)["branches"]);
    assert_eq!(branches, [2, 2, 1]);
    assert!(
        run.report["evaluations"].as_u64() < Some(20_000_000),
        "a dead closure holds the search"
    );
    for (old, new) in [
        ("'\\u{200c}'..='\\u{200d}' | ", ""),
        ("'\\u{b7}' | ", ""),
        (" | '\\u{203f}'..='\\u{2040}'", ""),
        ("4 | 6", "6"),
        ("6 | 9", "9"),
        ("9 | 11", "11"),
        ("9 | 11", "9"),
        ("(x & y).count_ones()", "1 / u32::from(x & y & 0)"),
    ] {
        project.write("src/lib.rs", &source.replace(old, new));
        let output = project.command("cargo").arg("test").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("FAILED"), "`{old}` is untested");
    }
}

fn shardable() -> Project {
    let root = "mod inner; pub fn a(n: u8) -> bool { n > 3 } pub fn b(n: u8) -> bool { inner::c(n) && inner::d(n) }
        pub mod m { pub fn silent() { let _ = std::fs::remove_file(\"nothing\"); } }
        pub struct T; impl T { pub fn e(n: i8) -> bool { n < 0 } }";
    let inner = "pub fn c(n: u8) -> bool { n != 7 } pub fn d(n: u8) -> bool { n != 8 }";
    let project = Project::with_files(&[("src/lib.rs", root), ("src/inner.rs", inner)]);
    project.write(
        "Cargo.toml",
        &project.read("Cargo.toml").replace("edition", "autotests = false\nedition"),
    );
    project
}

#[test]
fn the_files_of_shards_never_conflict() {
    let whole = shardable();
    let mut written = BTreeMap::new();
    for shard in 1..=3 {
        let project = shardable();
        project.generate(&format!("--target * --shard {shard}/3"));
        for (name, text) in
            project.files().into_iter().filter(|(name, text)| whole.files().get(name) != Some(text))
        {
            assert!(
                written.insert(name.clone(), text.clone()).is_none_or(|other| other == text),
                "{name}"
            );
        }
    }
    written.iter().for_each(|(name, text)| whole.write(name, text));
    assert_eq!(whole.cargo_test(""), 10);
    whole.sbst("generate --all --shard 0/3").exits_with(2).says("K from 1 to N");
}

#[test]
#[ignore = "needs GNU parallel"]
fn gnu_parallel_runs_shards_side_by_side_in_one_project() {
    let project = shardable();
    let mut parallel = project.command("parallel");
    parallel.args([
        "--will-cite",
        "-j4",
        "-q",
        SBST,
        "generate",
        "--target",
        "*",
        "--shard",
        "{}/4",
        ":::",
        "1",
        "2",
        "3",
        "4",
    ]);
    project.finished(parallel.output().unwrap()).exits_with(0);
    assert_eq!(project.cargo_test(""), 10);
}

#[test]
fn floats_are_found_by_their_bits_and_from_the_exact_literals_of_a_callee() {
    let project = Project::library(
        "pub fn has_low_payload(x: f64) -> bool { x.to_bits() >> 32 == 0x7ff0_0000 && x.to_bits() as u32 != 0 }
        macro_rules! exactly { ($text:literal) => { std::f64::consts::E.to_bits() ^ 0x50_5050_5050 } }
        fn mix(n: u64) -> u64 { (n ^ n >> 29).wrapping_mul(n | 1).rotate_left(n as u32 % 64) }
        fn is_hard_case(x: f64) -> bool { std::hint::black_box(mix(x.to_bits())).max(1) == mix(exactly!(\"0x1.5bf5adb440739p+1\")) }
        pub fn rounds(x: f64) -> bool { is_hard_case(x) }",
    );
    project.generate("--all --evaluations 300000").covers_everything();
    assert!(project.generated().contains("f64::from_bits(0x7ff00000"), "{}", project.generated());
    project.cargo_test("");
}

#[test]
fn only_one_shard_reports_a_function_that_is_skipped() {
    let project = Project::library(
        "pub fn a() { helper() } fn helper() {} pub mod m { pub fn b() {} } pub unsafe fn risky() {}",
    );
    let reports = [1, 2].map(|shard| project.generate(&format!("--all --shard {shard}/2")).stdout);
    assert_eq!(
        reports.map(|it| [it.contains("risky"), it.contains("helper")]),
        [[true, false], [false, true]]
    );
}
