//! `sbst regroup`: moves the tests of formats 1 and 2 into a file for each module or type.

use std::io::{self, Write};

use anyhow::Result;

use super::deliver;
use super::print::print;
use crate::files::{MergedFile, Regrouping};
use crate::pipeline::{Pipeline, Scope};
use crate::progress::Progress;
use crate::project::Project;
use crate::util::{counted, printable, shown_path};

pub fn run(project: &Project, scope: &Scope, is_dry_run: bool) -> Result<()> {
    let crates = Pipeline::new(project, scope, &Progress::new()).regroup()?;
    let mut all = Regrouping::default();
    for Regrouping { changes, merged, staying } in crates {
        all.changes.extend(changes);
        all.merged.extend(merged);
        all.staying.extend(staying);
    }
    deliver::write_or_show(&all.changes, project, is_dry_run)?;
    match is_dry_run {
        true => Ok(show(&mut anstream::stderr(), &all)?),
        false => print(|out| show(out, &all)),
    }
}

fn show(out: &mut dyn Write, Regrouping { merged, staying, .. }: &Regrouping) -> io::Result<()> {
    if merged.is_empty() && staying.is_empty() {
        return writeln!(out, "There is no file of format 1 or 2 to regroup");
    }
    for MergedFile { path, sources, tests } in merged {
        let (tests, sources) = (counted(*tests, "test"), counted(*sources, "file"));
        writeln!(out, "{}: {tests} from {sources}", shown_path(path).display())?;
    }
    if !staying.is_empty() {
        writeln!(out, "{}Left as they are:", if merged.is_empty() { "" } else { "\n" })?;
    }
    for (path, reason) in staying {
        writeln!(out, "  {}: {}", shown_path(path).display(), printable(reason))?;
    }
    Ok(())
}
