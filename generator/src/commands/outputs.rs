//! The reports that a run is asked for, and what has to be true of its outcome.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::report_files;
use crate::error::Exit;
use crate::model::{Confidence, FailureKind, Finding, RunOutcome};
use crate::pipeline::Scope;
use crate::project::Project;
use crate::report::{self, Annotations, Folders};
use crate::util;

// The reports that every command which searches can give.
#[derive(Args)]
pub struct Reports {
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also write the report as one web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also write the report as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Also write what is wrong on which line as SARIF, for code scanning or an editor
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also write that as GitHub's workflow commands, which a step can print to mark those lines
    #[arg(long, value_name = "FILE")]
    annotations: Option<PathBuf>,
    /// Show each function, miss and note, even if that takes more than a screen
    #[arg(long)]
    pub details: bool,
}

// The reports, and what has to be true of them.
#[derive(Args)]
pub struct Outputs {
    #[command(flatten)]
    pub reports: Reports,
    /// Also write the coverage as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Also show the findings of low confidence, and the deliberate panics
    #[arg(long)]
    pub all_findings: bool,
    /// Exit with 5 if a likely bug is found, or only if one has at least this confidence
    #[arg(long, value_name = "CONFIDENCE", require_equals = true)]
    pub deny_findings: Option<Option<Confidence>>,
    /// Exit with 6 if less than this share of the branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Reports {
    pub(super) fn check_paths(&self, lcov: &Option<PathBuf>) -> Result<()> {
        report_files::check_paths(&[
            ("--json", &self.json),
            ("--html", &self.html),
            ("--markdown", &self.markdown),
            ("--sarif", &self.sarif),
            ("--annotations", &self.annotations),
            ("--lcov", lcov),
        ])
    }

    pub(super) fn write_annotations(
        &self,
        project: &Project,
        find: impl FnOnce(&Folders) -> Annotations,
    ) -> Result<()> {
        if self.sarif.is_none() && self.annotations.is_none() {
            return Ok(());
        }
        let annotations = find(&Folders {
            current: std::env::current_dir().unwrap_or_default(),
            workspace: project.root.clone(),
            repository: project.repository().into(),
        });
        report_files::write_if_asked(&self.sarif, || Ok(report::sarif(&annotations)))?;
        report_files::write_if_asked(&self.annotations, || {
            Ok(report::github_annotations(&annotations))
        })
    }
}

impl Outputs {
    pub(super) fn check_paths(&self) -> Result<()> {
        self.reports.check_paths(&self.lcov)
    }

    pub(super) fn write_reports(
        &self,
        outcome: &RunOutcome,
        project: &Project,
        scope: &Scope,
    ) -> Result<()> {
        let Reports { json, html, markdown, .. } = &self.reports;
        report_files::write_if_asked(json, || report::json(outcome))?;
        report_files::write_if_asked(html, || Ok(report::html(outcome, &project.title())))?;
        report_files::write_if_asked(markdown, || Ok(report::markdown(outcome)))?;
        self.reports.write_annotations(project, |folders| {
            Annotations::of_run(outcome, folders, scope.policy.is_check, self.all_findings)
        })?;
        report_files::write_if_asked(&self.lcov, || Ok(report::lcov(outcome)))
    }

    /// Fails if the outcome falls short of `--deny-findings` or `--min-coverage`.
    pub(super) fn meet_demands(&self, outcome: &RunOutcome, scope: &Scope) -> Result<()> {
        let is_denied = |finding: &&Finding| match self.deny_findings {
            None => false,
            Some(Some(least)) => finding.confidence <= least,
            // With no level, any failure of a call counts. A doubtful law is no failure of one.
            Some(None) => {
                finding.confidence == Confidence::High || finding.kind != FailureKind::Law
            }
        };
        let bugs = outcome.findings.iter().filter(|it| !it.deliberate).filter(is_denied).count();
        let (covered, branches) = outcome.coverage();
        let percent = 100.0 * covered as f64 / branches.max(1) as f64;
        let is_idle = outcome.targets.is_empty() && scope.may_be_empty();
        if bugs > 0 {
            let message = format!("found {}", util::counted(bugs, "likely bug"));
            Err(Exit::Findings.because(
                message,
                "--all-findings shows each with its test; fix it, or dismiss it in sbst.toml",
            ))
        } else if let Some(least) = self.min_coverage.filter(|&least| !is_idle && percent < least) {
            let message =
                format!("{percent:.1}% of the branches are covered, which is less than {least}%");
            let help = match branches {
                0 => "no branch could be measured; the report above says why",
                _ if outcome.branches_not_run > 0 => {
                    "`cargo test` does not run some tests; see the notes above"
                }
                _ => "see the branches above, or allow more --time",
            };
            Err(Exit::LowCoverage.because(message, help))
        } else {
            Ok(())
        }
    }
}
