//! Confirms a patch on the real build: it compiles with no new warning, and passes the tests.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::build::Workspace;
use super::failing::PATIENCE;
use super::oracle::{Role, TestId, Tests};
use crate::execute::Ran;
use crate::project::{Changes, Diagnostic, rustfmt};
use crate::util;

/// A failing test may pass by chance, so it has to pass this often.
const REPEATS: usize = 3;

/// The text of each file that a patch changes, before and after.
pub type Texts = BTreeMap<PathBuf, [String; 2]>;

pub fn after(texts: &Texts) -> BTreeMap<PathBuf, String> {
    texts.iter().map(|(path, [_, new])| (path.clone(), new.clone())).collect()
}

impl<'a> Workspace<'a> {
    /// Formats each file that was formatted before.
    pub(super) fn formatted(&self, mut texts: Texts) -> Result<Texts> {
        for (path, pair) in &mut texts {
            if let Some(one) = self.crates.iter().find(|it| it.unit.invocation.reads(path)) {
                pair[1] = rustfmt::format_edits(vec![pair.clone()], one.unit)?.remove(0);
            }
        }
        Ok(texts)
    }

    /// Whether rustc has more to say of the patched code than of the code as it is.
    pub(super) fn draws_a_warning(&self, texts: &Texts) -> Result<bool> {
        let said = |side: usize| -> Result<Vec<Diagnostic>> {
            let edited =
                texts.iter().map(|(path, pair)| (path.clone(), pair[side].clone())).collect();
            let mut said = self.check(&Changes { edited, ..Changes::default() }, true)?;
            said.retain(|it| !it.places.is_empty());
            Ok(said)
        };
        let new = said(1)?;
        let old = if new.is_empty() { Vec::new() } else { said(0)? };
        let count =
            |all: &[Diagnostic], code: &str| all.iter().filter(|it| it.code == code).count();
        Ok(new.iter().any(|it| it.is_error || count(&new, &it.code) > count(&old, &it.code)))
    }

    /// The tests that fail on the real build of a patch, unless one of them is binding.
    pub(super) fn confirm(&'a self, tests: &Tests, texts: &Texts) -> Result<Option<Vec<TestId>>> {
        let mut ids = tests.that(|it| it.role != Role::Unrelated);
        ids.sort_by_key(|&id| tests[id].program);
        let mut build = self.real(after(texts))?;
        build.compile(&tests.programs, ids.iter().map(|&id| tests[id].program))?;
        let run = |(): &mut (), ids: &[TestId]| -> Result<Vec<TestId>> {
            let Some(program) = build.program(tests[ids[0]].program) else { return Ok(ids.into()) };
            let paths = Vec::from_iter(ids.iter().map(|&id| tests[id].path.as_str()));
            let pass_together = program.pass(&paths, |_| ())?;
            let mut failed = Vec::new();
            for &id in ids {
                let runs = if tests[id].role == Role::Bug { REPEATS - 1 } else { 0 }
                    + usize::from(!pass_together);
                for _ in 0..runs {
                    if !matches!(program.alone(&tests[id].path, PATIENCE)?.0, Ran::Passed) {
                        failed.push(id);
                        break;
                    }
                }
            }
            Ok(failed)
        };
        let groups = ids.chunk_by(|&a, &b| tests[a].program == tests[b].program).collect();
        let failed = util::in_parallel(&mut vec![(); self.jobs], groups, run);
        let failed = failed.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok(failed.iter().all(|&id| !tests[id].role.is_binding()).then_some(failed))
    }
}
