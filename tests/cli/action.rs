//! The script of the GitHub Action, on a shallow clone of a local repository.

use serde_json::Value;

use crate::project::{CLASSIFY, Project, Run, SBST, repository};

/// A pull request that changes `classify`, in the folder `checkout/my crate`.
fn pull_request() -> Project {
    let project = Project::with_files(&[("my crate/src/lib.rs", CLASSIFY)]);
    std::fs::rename(project.path("Cargo.toml"), project.path("my crate/Cargo.toml")).unwrap();
    project.commit();
    project.git("branch --move base");
    project.git("switch --create work");
    project.edit("my crate/src/lib.rs", "\"target\"", "\"100%\\n::error::forged\"");
    project.commit();
    project.git("switch base");
    project.edit("my crate/src/lib.rs", "\"other\"", "\"later work on the base\"");
    project.commit();
    project.git(&format!(
        "clone --depth 1 --branch work file://{} checkout",
        project.path("").display()
    ));
    std::fs::create_dir_all(project.path("temp/sbst/bin")).unwrap();
    std::os::unix::fs::symlink(SBST, project.path("temp/sbst/bin/sbst")).unwrap();
    project
}

fn step(project: &Project, name: &str, inputs: &[(&str, &str)]) -> Run {
    ["output", "summary"].iter().for_each(|file| project.write(file, ""));
    let mut bash = project.command("bash");
    bash.arg(repository().join("action/run"))
        .arg(name)
        .current_dir(project.path("checkout/my crate"));
    bash.env("RUNNER_TEMP", project.path("temp"))
        .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
    bash.env("GITHUB_OUTPUT", project.path("output"))
        .env("GITHUB_STEP_SUMMARY", project.path("summary"));
    bash.envs([("INPUT_COMMAND", "diff"), ("INPUT_BASE", "base"), ("INPUT_FAIL", "true")]);
    bash.env("INPUT_ARGUMENTS", "--evaluations\r\n  2000 --no-mutants")
        .envs(inputs.iter().copied());
    project.finished(bash.output().unwrap())
}

/// The lines that the runner would obey.
fn commands(run: &Run) -> Vec<&str> {
    let (_, rest) = run.stdout.split_once("::stop-commands::").unwrap();
    let (_, rest) = rest.split_once(&format!("\n::{}::\n", rest.lines().next().unwrap())).unwrap();
    rest.lines().collect()
}

#[test]
fn the_action_marks_the_lines_of_a_pull_request_and_writes_its_summary() {
    let project = pull_request();
    let run = step(&project, "search", &[]).exits_with(9);
    let [annotation] = commands(&run)[..] else { panic!("{}", run.stdout) };
    assert!(annotation.starts_with("::warning file=my crate/src/lib.rs,line=4,"), "{annotation}");
    assert!(
        annotation.ends_with(r#"%0Awas: "target"%0Anow: "100%25\n::error::forged""#),
        "{annotation}"
    );
    assert!(project.read("summary").contains("- \"target\""), "{}", project.read("summary"));

    let run = step(&project, "search", &[("INPUT_COMMAND", "check"), ("INPUT_FAIL", "false")])
        .exits_with(0);
    assert_eq!(commands(&run).len(), 4, "{}", run.stdout);
    let output = project.read("output");
    let reports = output.strip_prefix("status=8\nreports=").unwrap().trim_end();
    let sarif: Value =
        serde_json::from_str(&project.read(&format!("{reports}/report.sarif"))).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "untested-branch");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20crate/src/lib.rs"
    );
}

#[test]
fn no_input_of_the_action_is_read_as_code() {
    let project = pull_request();
    for base in ["$(touch made)", "--upload-pack=touch made", "missing"] {
        step(&project, "search", &[("INPUT_BASE", base)])
            .exits_with(2)
            .says("cannot find a commit");
    }
    step(&project, "search", &[("INPUT_BASE", "")]).exits_with(2).says("give the input 'base'");
    step(&project, "search", &[("INPUT_COMMAND", "generate")]).exits_with(2).says("diff or check");
    let inputs = [("INPUT_ARGUMENTS", "* ; touch made"), ("INPUT_FAIL", "false")];
    step(&project, "search", &inputs).exits_with(2).says("unexpected argument '*'");
    assert!(
        project.read("summary").contains("status 2")
            && !project.path("checkout/my crate/made").exists()
    );

    step(&project, "key", &[]).exits_with(0);
    assert_eq!(project.read("output").strip_prefix("key=sbst-Linux-X64-").map(str::len), Some(41));
}
