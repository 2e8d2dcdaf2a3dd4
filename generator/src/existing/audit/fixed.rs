//! Makes a live test of each reproduction whose bug is fixed, where that is accepted.

use std::path::Path;

use anyhow::Result;

use super::{Audit, first_line};
use crate::analysis::extent;
use crate::execute::{Ran, TestProgram};
use crate::existing::edit;
use crate::existing::generated::Fingerprint;
use crate::model::{LIKELY_BUG, Remedy};

/// What the name of a reproduction says, and what the name of the live test says in its place.
const DENIALS: [(&str, &str); 9] = [
    ("_panics", "_does_not_panic"),
    ("_hangs", "_does_not_hang"),
    ("_overflows_the_stack", "_does_not_overflow_the_stack"),
    ("_exits", "_does_not_exit"),
    ("_aborts", "_does_not_abort"),
    ("_crashes", "_does_not_crash"),
    ("_runs_out_of_memory", "_does_not_run_out_of_memory"),
    ("_leads_to_a_dead_end", "_leads_to_no_dead_end"),
    ("_breaks_", "_keeps_"),
];

impl Audit<'_> {
    /// The ignored test with this `path` has this `name` in a generated `file`.
    pub(super) fn enable_if_fixed(
        &mut self,
        built: &TestProgram,
        path: &str,
        (file, name): (&Path, &str),
    ) -> Result<()> {
        let Some(contents) = self.open(file) else { return Ok(()) };
        let Some(test) = contents.outline.tests.iter().find(|test| test.name == name) else {
            return Ok(());
        };
        let bug = test.reason.as_deref().and_then(|reason| reason.strip_prefix(LIKELY_BUG));
        let ignore = test.function.attrs.iter().find(|it| it.path().is_ident("ignore"));
        let (Some(bug), Some(ignore)) = (bug, ignore) else { return Ok(()) };
        if !(self.accepts)(&self.function_at(file, test.extent.start))
            || !matches!(built.alone(path, 1)?.0, Ran::Passed)
        {
            return Ok(());
        }
        let values = [bug.into(), "it passes".into()];
        self.note(file, test, first_line(test), None, values).remedy = Remedy::Enable;
        let mut edits = vec![edit::remove_item(&contents.text, &extent(ignore))];
        let denied = DENIALS.iter().find_map(|(said, denial)| {
            name.rsplit_once(said).map(|(start, end)| [start, denial, end].concat())
        });
        let is_free = |name: &String| !contents.outline.namespace.items.contains(name);
        if let Some(new) = denied.filter(|new| contents.wrote_name(test) && is_free(new)) {
            let listings = self.fingerprints.entry(file.into()).or_default();
            let listed = listings.entry(contents.position(test.extent.start)).or_default();
            listed.extend([Fingerprint::of_name(&new)]);
            edits.push((extent(&test.function.sig.ident), new));
        }
        self.edits.entry(file.into()).or_default().extend(edits);
        Ok(())
    }
}
