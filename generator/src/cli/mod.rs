//! The command line.

mod arguments;
mod defaults;
mod experiment;
mod explore;
mod landscape;
mod report_files;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use crate::error::Exit;
use crate::kept::Remedy;
use crate::os::Sandbox;
use crate::output::Change;
use crate::pipeline::{Effort, Policy, Scope};
use crate::project::Project;
use crate::report::{self, Progress, Report};
use crate::{execute, fault, output, pipeline, util};
use arguments::{Cli, Command, Generate, List, Outputs, Search, Writing};

pub fn run() -> Result<ExitCode> {
    // Cargo passes the name of a subcommand on to it.
    let words = std::env::args_os().enumerate().filter(|(at, word)| !(*at == 1 && word == "sbst"));
    match Cli::parse_from(words.map(|(_, word)| word)).command {
        Command::Generate(arguments) => generate(&arguments),
        Command::Explore(arguments) => explore::run(&arguments),
        Command::Check(arguments) => check(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::List(arguments) => list(&arguments),
        Command::Experiment(arguments) => experiment::run(&arguments),
        Command::Landscape(arguments) => landscape::run(&arguments),
    }
}

fn generate(Generate { writing, gaps, search }: &Generate) -> Result<ExitCode> {
    let (project, scope, effort) =
        prepare(search, Policy { counts_all_tests: *gaps, ..writing.policy() })?;
    write_tests(&project, &scope, &effort, writing, &search.outputs)
}

fn write_tests(
    project: &Project,
    scope: &Scope,
    effort: &Effort,
    Writing { dry_run, .. }: &Writing,
    outputs: &Outputs,
) -> Result<ExitCode> {
    outputs.check_paths()?;
    let deliver = |changes: &[Change]| match dry_run {
        true => print(|out| changes.iter().try_for_each(|change| show_change(out, change))),
        false => write(changes, project),
    };
    let report = pipeline::generate(project, scope, effort, Progress::new(), deliver)?;
    write_reports(outputs, &report, project)?;
    refuse_regressions(&report, scope.policy)?;
    let show = |out: &mut dyn Write| {
        report::show_regressions(out, &report.regressions)?;
        report::show_recorded(out, &report.recorded_anew)?;
        show_unless_idle(out, scope, &report, report::show_report)
    };
    if *dry_run {
        show(&mut anstream::stderr())?
    } else {
        print(show)?
    }
    if report.tests() + report.coverage().0 == 0 && !scope.may_be_empty() {
        return Err(Exit::NoTests.because("no tests were generated", why_nothing(&report)));
    }
    meet_demands(&report, scope, outputs)
}

impl Scope {
    /// Other shards may have had all the functions that there are, and a diff may have none.
    fn may_be_empty(&self) -> bool {
        self.shard.is_some() || self.since.is_some()
    }
}

fn why_nothing(report: &Report) -> &'static str {
    match report.targets.is_empty() {
        true => {
            "this build has no function in scope; are they behind a feature, or excluded in sbst.toml?"
        }
        false => "the report above says why, for each function",
    }
}

fn check(arguments: &Search) -> Result<ExitCode> {
    arguments.outputs.check_paths()?;
    let (project, scope, effort) =
        prepare(arguments, Policy { counts_all_tests: true, ..Policy::default() })?;
    let report = pipeline::generate(
        &project,
        &scope,
        &Effort { searches_mutants: false, ..effort },
        Progress::new(),
        |_| Ok(()),
    )?;
    write_reports(&arguments.outputs, &report, &project)?;
    refuse_regressions(&report, Policy::default())?;
    print(|out| show_unless_idle(out, &scope, &report, report::show_check))?;
    let is_blind = report.coverage().0 == 0 && (report.tests() == 0 || report.branches_not_run > 0);
    match report.untested().count() {
        0 if !report.internal_errors.is_empty() => Err(Exit::Error
            .because("an internal error kept some code from being checked", fault::HOW_TO_REPORT)),
        0 if is_blind && !scope.may_be_empty() => {
            Err(Exit::NoTests.because("nothing could be tested", why_nothing(&report)))
        }
        0 if report.branches_not_run > 0 => Err(Exit::Untested.because(
            format!(
                "no test that `cargo test` runs takes {}",
                util::counted(report.branches_not_run, "branch")
            ),
            "change the setting that the notes name, or exclude those functions in sbst.toml",
        )),
        0 => meet_demands(&report, &scope, &arguments.outputs),
        count => Err(Exit::Untested.because(
            format!("the tests miss {} that sbst can cover", util::counted(count, "branch")),
            "run `sbst generate --gaps` with the same flags, and commit what it writes",
        )),
    }
}

fn prepare(arguments: &Search, policy: Policy) -> Result<(Project, Scope, Effort)> {
    let sandbox = sandbox(arguments.no_sandbox, arguments.selects_unnamed_functions())?;
    let project =
        Project::open(arguments.cargo.clone(), arguments.shard.map(|shard| shard.number))?;
    let config = project.config(None)?;
    let mut scope = arguments.scope(sandbox, policy, &config)?;
    let effort = arguments.effort(policy, &config)?;
    if effort.search.evaluations.is_some() {
        scope.limits.pacing = execute::Pacing::Steps;
    }
    Ok((project, scope, effort))
}

fn show_unless_idle(
    out: &mut dyn Write,
    scope: &Scope,
    report: &Report,
    show: fn(&mut dyn Write, &Report) -> io::Result<()>,
) -> io::Result<()> {
    match &scope.since {
        Some(revision) if report.targets.is_empty() && report.internal_errors.is_empty() => {
            let subject =
                if report.out_of_scope.is_empty() { "No function" } else { "Nothing in scope" };
            writeln!(out, "{subject} has changed since {}", util::printable(revision))?;
            report::show_out_of_scope(out, &report.out_of_scope)
        }
        _ => show(out, report),
    }
}

fn refuse_regressions(report: &Report, policy: Policy) -> Result<()> {
    let tests: BTreeSet<_> = report.regressions.iter().map(|one| (&one.file, &one.test)).collect();
    if report.regressions.iter().all(|one| one.is_accepted) {
        return Ok(());
    }
    print(|out| report::show_regressions(out, &report.regressions))?;
    if let Some(gone) = report.regressions.iter().find(|one| one.remedy == Remedy::Stop) {
        let file = gone.file.display();
        return Err(Exit::Regressions.because(
            format!("sbst cannot tell whether `{}` was renamed or deleted, so nothing was written", gone.function),
            format!("to compare the old values with the new ones, put the new name in {file}; to do without them, delete that file"),
        ));
    }
    Err(Exit::Regressions.because(
        format!(
            "the code has changed under {}, so nothing was written",
            util::counted(tests.len(), "generated test")
        ),
        match report.regressions.iter().all(|one| one.remedy == Remedy::Gate) {
            _ if policy.accepts_changes => "some are tests of other functions; `sbst generate --all --accept` updates them all",
            true => "they were made with other features; `sbst generate` with --accept leaves them out for these",
            false => "if that is a bug, fix it; if it was meant, run `sbst generate` with --accept",
        },
    ))
}

fn write(changes: &[Change], project: &Project) -> Result<()> {
    let folder = project.backup_folder();
    let replaced = output::back_up(changes, &project.root, &folder)?;
    output::write(changes)?;
    if replaced > 0 {
        anstream::eprintln!(
            "note: {} has the earlier text of {}",
            util::shown_path(&folder).display(),
            util::counted(replaced, "file")
        );
    }
    Ok(())
}

fn sandbox(is_waived: bool, calls_unnamed_functions: bool) -> Result<Sandbox> {
    if is_waived {
        return Ok(Sandbox::None);
    }
    execute::available_sandbox().or_else(|reason| {
        let message = format!("there is no sandbox here: {reason}");
        if calls_unnamed_functions {
            let help =
                "name functions that you know to be harmless with --target, or give --no-sandbox";
            return Err(Exit::Error.because(message, help));
        }
        anstream::eprintln!("warning: {message}. Your code runs unconfined");
        Ok(Sandbox::None)
    })
}

fn show_change(out: &mut dyn Write, change: &Change) -> io::Result<()> {
    let path = util::shown_path(&change.path);
    match &change.text {
        _ if change.is_noop() => Ok(()),
        Some(text) => writeln!(out, "// ==> {}\n{text}", path.display()),
        None => writeln!(out, "// ==> {} is removed\n", path.display()),
    }
}

/// The flags that give a finished run a status of its own.
fn meet_demands(report: &Report, scope: &Scope, arguments: &Outputs) -> Result<ExitCode> {
    let bugs = report.findings.iter().filter(|finding| !finding.deliberate).count();
    let (covered, branches) = report.coverage();
    let percent = 100.0 * covered as f64 / branches.max(1) as f64;
    let is_idle = report.targets.is_empty() && scope.may_be_empty();
    if arguments.deny_findings && bugs > 0 {
        let message = format!("found {}", util::counted(bugs, "likely bug"));
        Err(Exit::Findings
            .because(message, "run a reproduction with `cargo test NAME -- --ignored`"))
    } else if let Some(least) = arguments.min_coverage.filter(|&least| !is_idle && percent < least)
    {
        let message =
            format!("{percent:.1}% of the branches are covered, which is less than {least}%");
        let help = match branches {
            0 => "no branch could be measured; the report above says why",
            _ if report.branches_not_run > 0 => {
                "`cargo test` does not run some tests; see the notes above"
            }
            _ => "see the branches above, or allow more --time",
        };
        Err(Exit::LowCoverage.because(message, help))
    } else {
        Ok(ExitCode::SUCCESS)
    }
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sbst", &mut script);
    print(|out| out.write_all(&script)).map(|()| ExitCode::SUCCESS)
}

fn list(arguments: &List) -> Result<ExitCode> {
    let project = Project::open(arguments.cargo.clone(), None)?;
    let functions = pipeline::list(
        &project,
        &arguments.scope(execute::available_sandbox().unwrap_or(Sandbox::None)),
        &Progress::new(),
    )?;
    if functions.is_empty() {
        anstream::eprintln!("there are no functions in this build; are some behind a feature?");
    }
    print(|out| report::show_list(out, &functions))?;
    Ok(ExitCode::SUCCESS)
}

/// A reader that has stopped reading, such as `head`, is no error.
fn print(show: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match show(&mut anstream::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot print")
        }
        _ => Ok(()),
    }
}

fn write_reports(arguments: &Outputs, report: &Report, project: &Project) -> Result<()> {
    let title =
        project.packages.iter().map(|package| package.name.as_str()).collect::<Vec<_>>().join(", ");
    write_report(&arguments.json, || Ok(serde_json::to_string_pretty(report)? + "\n"))?;
    write_report(&arguments.html, || Ok(report::html(report, &title)))?;
    write_report(&arguments.lcov, || Ok(report::lcov(report)))
}

fn write_report(path: &Option<PathBuf>, text: impl FnOnce() -> Result<String>) -> Result<()> {
    path.as_ref().map_or(Ok(()), |path| report_files::write(path, &text()?))
}
