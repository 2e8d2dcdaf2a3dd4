//! Nothing is asserted that could differ on another run, day or machine.

use crate::project::Project;

#[test]
fn only_what_is_stable_is_asserted_and_the_report_says_why() {
    let project = Project::library(include_str!("subjects/unstable.rs"));
    let run = project.generate("--all --evaluations 2000");
    let reasons = [
        ("the clock", &["year", "is_the_day", "starting_day", "was_quick"][..]),
        ("random numbers", &["is_lucky"]),
        (
            "changes between runs",
            &["address", "ticket", "tickets_so_far", "is_warm", "rarely_first", "shares_a_buffer"],
        ),
        ("the environment", &["is_verbose"]),
        ("depends on files", &["has_settings"]),
        ("where the project is", &["checkout"]),
        ("different in a real test", &["checkout_length"]),
        ("standard input", &["asks"]),
        ("leaves a thread running", &["detaches"]),
    ];
    for (reason, names) in reasons {
        names.iter().for_each(|name| run.leaves_out(name, reason));
    }
    insta::assert_snapshot!(project.generated());
    project.cargo_test("");
}
