//! `-v` and `SBST_LOG`.

use crate::project::{CLASSIFY, Project};

#[test]
fn the_log_has_each_stage_with_its_time_and_each_command_but_no_variable() {
    let project =
        Project::library(&format!("{CLASSIFY} pub const KEY: &str = env!(\"DEMO_KEY\");"));
    let mut command = project.sbst_command("generate --all --dry-run -v");
    let run = project
        .finished(command.env("DEMO_KEY", "hunter2-hunter2").output().unwrap())
        .exits_with(0);
    let lines: Vec<_> =
        run.stderr.lines().filter_map(|line| Some(line.split_once(" s] ")?.1)).collect();
    for stage in
        ["building", "reading the code", "adding probes", "searching", "shrinking", "verifying"]
    {
        assert!(lines.contains(&stage), "{stage} in {}", run.stderr);
        assert!(
            lines.iter().any(|line| line.starts_with(&format!("{stage} took "))),
            "{stage} in {}",
            run.stderr
        );
    }
    for command in
        ["cargo metadata", "cargo build", "rustdoc ", "--crate-type=cdylib", "--internal-confine"]
    {
        assert!(
            lines.iter().any(|line| line.starts_with("running ") && line.contains(command)),
            "{command} in {}",
            run.stderr
        );
    }
    assert!(
        !run.stderr.contains("hunter2") && !run.stderr.contains("started worker"),
        "{}",
        run.stderr
    );
    assert!(!run.stdout.contains(" s] "), "{}", run.stdout);
}

#[test]
fn the_variable_sets_the_level_and_nothing_is_logged_without_it() {
    let project = Project::library(CLASSIFY);
    let list = |level| {
        project.finished(project.sbst_command("list").env("SBST_LOG", level).output().unwrap())
    };
    list("debug").exits_with(0).says("planning took").says("started worker");
    list("loud").exits_with(2).says("set it to `info`");
    assert!(!list("").exits_with(0).stderr.contains(" s] "));
}
