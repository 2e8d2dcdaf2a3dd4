//! Tests whose call needs other statements before it.

use crate::project::Project;

#[test]
fn pairs_guards_chains_settings_and_nesting_lead_to_their_branches() {
    let project = Project::library(include_str!("subjects/statements.rs"));
    let run = project.generate("--all --evaluations 400000 --no-mutants");
    // The assertion in `remember` fails only if an earlier argument has been freed.
    assert_eq!(run.findings(), [""; 0]);
    assert!(run.incomplete().iter().all(|&name| name == "remember"), "{}", run.stdout);
    assert!(project.cargo_test("") > 0);
    insta::assert_snapshot!(project.generated());
}

#[test]
fn the_call_that_takes_a_branch_is_the_one_whose_result_is_asserted() {
    let project = Project::library(include_str!("subjects/statements.rs"));
    project.generate("--target Lines::feed --evaluations 50000 --no-mutants").covers_everything();
    project.edit("src/lib.rs", "(&mut self.0).len())", "(&mut self.0).len().pow(2))");
    project.cargo("test").exits_with(101);
}

#[test]
fn a_function_that_only_prepares_a_targets_call_gets_no_tests() {
    let project = Project::library(
        "#[derive(Default)]
         pub struct Sum(u8);
         impl Sum {
             pub fn add(&mut self, n: u8) { self.0 = match n { 1 => 1, 2 => 5, 3 => 7, _ => 200 } }
             pub fn is_large(&self) -> bool { is_above(self.0, 100) }
         }
         fn is_above(n: u8, limit: u8) -> bool { n > limit }",
    );
    let run = project.generate("--target is_large --evaluations 20000 --no-mutants");
    let targets = run.report["targets"].as_array().unwrap().iter();
    let names: Vec<_> = targets.map(|target| target["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Sum::is_large", "is_above"]);
    assert_eq!(project.cargo_test(""), 1);
}

#[test]
fn a_wait_that_nothing_can_end_is_a_hang_at_once() {
    let project =
        Project::library("pub fn waits(n: u8) { if n == 7 { loop { std::thread::park() } } }");
    // With this timeout, the run would not end if it had to wait for one.
    let run = project.generate("--all --evaluations 2000 --timeout 9999");
    assert_eq!(run.findings(), ["waits hang bug"]);
}

#[test]
fn a_short_wait_is_skipped_and_moves_the_clock_on() {
    let project = Project::library(
        "pub fn naps(n: u8) -> bool {
             let started = std::time::Instant::now();
             let (_sender, receiver) = std::sync::mpsc::channel::<u8>();
             let nap = std::time::Duration::from_millis(100);
             std::thread::sleep(nap);
             let _ = receiver.recv_timeout(nap);
             let _ = started.elapsed().checked_sub(2 * nap).unwrap();
             u32::from(n) > 999
         }",
    );
    // Real waits would take over an hour.
    let run = project.generate("--all --evaluations 20000 --no-mutants");
    assert_eq!((run.findings().len(), &run.report["evaluations"]), (0, &20_000.into()));
}
