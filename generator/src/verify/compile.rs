//! Compiles a draft as `cargo test` would, but in a mirror, so that the project is not touched.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::Verdict;
use crate::instrument::Mirror;
use crate::output::Draft;
use crate::project::{self, Diagnostic, Invocation, Project, Unit};

pub struct Compiler<'a> {
    project: &'a Project,
    unit: &'a Unit,
    /// How the crate is compiled with its unit tests. Cargo is asked only if there is need.
    unit_tests: Option<Invocation>,
}

impl<'a> Compiler<'a> {
    pub fn new(project: &'a Project, unit: &'a Unit) -> Self {
        Self { project, unit, unit_tests: None }
    }

    /// The program, or what to do about each test that got an error or a warning, by its index.
    pub fn compile(&mut self, draft: &Draft) -> Result<Result<PathBuf, BTreeMap<usize, Verdict>>> {
        let unit = self.unit;
        let invocation = match (draft.test_root(), &mut self.unit_tests) {
            (Some(_), _) => &unit.invocation,
            (None, Some(known)) => known,
            (None, unknown) => unknown.insert(self.project.unit_tests(unit)?),
        };
        let mirror = Mirror::new(unit.folder.join("verify"), invocation)?;
        draft
            .changes_alone()
            .iter()
            .try_for_each(|change| mirror.write(&change.path, &change.text))?;
        let mut rustc = mirror.rustc_on(invocation, draft.test_root().unwrap_or(&invocation.root));
        if draft.test_root().is_some() {
            let library = unit.rlib.as_ref().context("the crate has no library to link")?;
            let name = format!("--extern={}=", unit.crate_name());
            rustc
                .arg("--crate-name=sbst_generated")
                .arg(OsString::from_iter([name.as_ref(), library.as_os_str()]));
        } else {
            rustc.args(["--crate-name", &unit.crate_name()]);
        }
        let program = unit.folder.join("tests");
        rustc.args(["--test", "-Cdebuginfo=0", "-Cstrip=debuginfo", "-o"]).arg(&program);

        let diagnostics = project::compile(rustc, invocation)?;
        let mut verdicts = BTreeMap::new();
        for said in &diagnostics {
            for at in tests_at_fault(said, draft) {
                verdicts.entry(at).or_insert_with(|| {
                    match said.message.starts_with("use of deprecated") {
                        true => Verdict::AllowDeprecated,
                        false => Verdict::Drop(format!("rustc says: {}", said.message)),
                    }
                });
            }
        }
        match diagnostics.iter().find(|said| said.is_error) {
            _ if !verdicts.is_empty() => Ok(Err(verdicts)),
            Some(error) => {
                Err(anyhow!("{}", error.rendered).context("the generated tests do not compile"))
            }
            None => Ok(Ok(program)),
        }
    }
}

/// The test that a diagnostic points into, or all those of the file if it points at the imports.
fn tests_at_fault(said: &Diagnostic, draft: &Draft) -> std::ops::Range<usize> {
    let mut first = 0;
    for file in &draft.files {
        if let Some(place) = said.places.iter().find(|place| place.file == file.path) {
            return match file
                .text
                .lines()
                .take(place.line)
                .filter(|line| *line == "#[test]")
                .count()
            {
                0 => first..first + file.test_paths.len(),
                count => first + count - 1..first + count,
            };
        }
        first += file.test_paths.len();
    }
    0..0
}
