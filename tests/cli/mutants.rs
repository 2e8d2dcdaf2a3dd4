//! The generated tests catch small bugs that coverage alone would let through.

use crate::project::Project;

const SOURCE: &str = "pub fn may_vote(age: u32, is_citizen: bool, is_resident: bool) -> bool {
    age >= 18 && (is_citizen || is_resident)
}

pub fn area(width: u16, height: u16, border: u16) -> u64 {
    (u64::from(width) + u64::from(border)) * u64::from(height)
}

pub fn pack(high: u8, low: u8) -> u16 {
    u16::from(high) << 8 | u16::from(low & 0x3f)
}

#[derive(Default)]
pub struct Tally {
    count: u32,
    total: u64,
}

impl Tally {
    pub fn add(&mut self, amount: u8) {
        self.count += 1;
        self.total += u64::from(amount);
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn total(&self) -> u64 {
        self.total
    }
}
";

#[test]
fn each_slip_of_an_operator_or_a_boundary_fails_a_test() {
    let project = Project::library(SOURCE);
    let run = project.generate("--all --evaluations 20000").covers_everything();
    assert!(run.report["mutants"]["killed"].as_u64() > Some(20), "{}", run.stdout);
    insta::assert_snapshot!(project.generated());
    project.cargo("clippy --tests -- -D warnings").exits_with(0);
    for (right, wrong) in [
        (">= 18", "> 18"),
        (">= 18", ">= 17"),
        ("18 &&", "18 ||"),
        ("|| is_resident", "&& is_resident"),
        ("width) +", "width) *"),
        (") * u64", ") + u64"),
        ("<< 8", ">> 8"),
        ("low &", "low ^"),
        ("total +=", "total *="),
    ] {
        project.write("src/lib.rs", &SOURCE.replace(right, wrong));
        project.cargo("test --tests").exits_with(101).says("test result: FAILED");
    }
}

#[test]
fn a_mutant_that_hangs_or_crashes_costs_no_test() {
    let project = Project::library(
        "pub fn item(items: [u8; 4], at: u32) -> u8 {
    // SAFETY: the remainder is less than the length.
    unsafe { *items.as_ptr().add(at as usize % 4) }
}
pub fn digits(mut n: u32) -> u32 { let mut count = 1; while n >= 10 { n /= 10; count += 1; } count }",
    );
    let run = project.generate("--all --evaluations 20000").covers_everything();
    assert_eq!(run.findings(), [""; 0]);
    project.cargo_test("");
    project.edit("src/lib.rs", "n >= 10", "n > 10");
    project.cargo("test --tests").exits_with(101).says("test result: FAILED");
}

#[test]
fn the_entries_of_a_hash_map_are_asserted() {
    let project = Project::library(
        "use std::collections::{HashMap, HashSet};
pub fn counts(text: &str) -> HashMap<char, u32> {
    let mut counts = HashMap::new();
    for letter in text.chars() { *counts.entry(letter).or_default() += 1; }
    counts
}
pub fn words(text: &str) -> HashSet<String> { text.split(' ').map(String::from).collect() }",
    );
    project.generate("--all --evaluations 5000").covers_everything();
    let tests = project.generated();
    assert!(
        tests.contains("assert_eq!(result[&'é'], 1);") && tests.contains("result.contains(\""),
        "{tests}"
    );
}
