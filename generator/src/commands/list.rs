//! `sbst list`: shows each function, its count of branches, and why it would be skipped.

use std::collections::BTreeMap;

use anyhow::Result;

use super::print::print;
use crate::model::ListedFunction;
use crate::pipeline::{Pipeline, Purpose, Scope};
use crate::progress::Progress;
use crate::project::{Crates, Project};
use crate::{report, summary};

pub fn run(project: &Project, scope: &Scope) -> Result<()> {
    let (functions, features) = find_functions(project, scope)?;
    if functions.is_empty() {
        anstream::eprintln!("there are no functions in this build; are some behind a feature?");
    }
    print(|out| report::show_list(out, &functions, &features))
}

/// Also returns the features that would add code.
fn find_functions(
    project: &Project,
    scope: &Scope,
) -> Result<(Vec<ListedFunction>, BTreeMap<String, usize>)> {
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    let selected = pipeline.select_functions(Crates::Every)?;
    let crates = pipeline.add_probes(&selected, Purpose::Study)?;
    Ok((
        crates.iter().flat_map(summary::listed_functions).collect(),
        summary::unused_features(&crates),
    ))
}
