//! Runs that have no time for everything. Each is slowed by what it waits for, and not by the machine.

use crate::project::{CLASSIFY, Project};

/// A procedural macro that never ends when it meets the probes.
const STALLING_MACRO: &str = "
    #[proc_macro]
    pub fn stall(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        while std::env::args().any(|word| word.starts_with(\"sbst_probes=\")) { std::thread::park() }
        proc_macro::TokenStream::new()
    }";

#[test]
fn a_deadline_ends_a_search_that_has_more_time_and_its_tests_are_written() {
    let project = Project::library("pub fn endless(n: u8) -> bool { u32::from(n) > 999 }");
    project.write("sbst.toml", "[search]\ndeadline = 25\n");
    let run = project.generate("--all --time 999999");
    assert_eq!(run.report["unfinished"]["stopped_while"], serde_json::Value::Null);
    assert_eq!(project.cargo_test(""), 1);
    // Standard error is no terminal here, and the search has taken over two seconds.
    run.says("searching… ").says("1/2 branches");
}

#[test]
fn a_deadline_stops_a_build_that_would_never_end_and_says_so() {
    let project = Project::library(&format!("stalling::stall!();\n{CLASSIFY}"));
    project.add_macros("stalling", STALLING_MACRO);
    let before = project.files();
    for command in ["generate", "check"] {
        let run = project.sbst(&format!("{command} --all --deadline 3")).exits_with(4);
        let stage = run.report["unfinished"]["stopped_while"].as_str().unwrap().to_owned();
        run.says(&format!("the deadline came while {stage}, so nothing was written"));
    }
    assert_eq!(project.files(), before);
}

#[test]
fn what_there_is_no_time_to_confirm_is_counted_and_keeps_a_check_from_passing() {
    let waiting =
        (0..40).map(|at| format!("pub fn waits{at}() {{ loop {{ std::thread::park() }} }}\n"));
    let project = Project::library(&(String::from_iter(waiting) + CLASSIFY));
    // Each hang takes two seconds to confirm, so one job has time for three at most.
    let flags = "--all --deadline 25 --jobs 1 --evaluations 20000";
    let run = project.generate(flags).says("Left for lack of time");
    assert_eq!(run.target("classify")["covered"], 4);
    let left = run.report["unfinished"]["inputs"].as_u64().unwrap() as usize;
    assert!(left >= 37 && left + run.findings().len() == 40, "{}", run.stdout);
    project.sbst(&format!("check {flags}")).exits_with(1).says("no time to check everything");
}

#[test]
fn a_harness_is_cut_to_the_time_for_it_and_the_next_run_goes_on_with_the_rest() {
    // A build's time is estimated from the size of the functions, so this comment leaves the least.
    let comment = format!("// {}\n", "x".repeat(100)).repeat(15_000);
    let longest = format!("pub fn longest(n: u8) -> bool {{\n{comment}n == 7 }}\n");
    let short = (0..500).map(|at| format!("pub fn short{at}() -> u16 {{ {at} }}\n"));
    let project = Project::library(&(String::from_iter(short) + &longest));
    let flags = "--all --no-mutants --deadline 40 --evaluations 100000";
    let run = project.generate(flags).says("Left for lack of time");
    // A busy machine also leaves some inputs unverified.
    assert_ne!(run.target("longest")["covered"], 0, "{}", run.stdout);
    let left = |what| run.report["unfinished"][what].as_u64().unwrap() as usize;
    let tests = project.cargo_test("");
    assert!(left("functions") > 0, "{}", run.stdout);
    assert_eq!(tests + left("functions") + left("inputs"), 502, "{}", run.stdout);
    project.generate(flags);
    assert!(project.cargo_test("") > tests);
}
