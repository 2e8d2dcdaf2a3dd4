//! The coverage as an LCOV tracefile, for editors and coverage services.

use std::collections::BTreeMap;
use std::path::Path;

use crate::model::{Branch, RunOutcome, TargetOutcome};
use crate::util::printable;

#[derive(Default)]
struct Record<'a> {
    functions: Vec<&'a TargetOutcome>,
    /// The branches by their lines, each with whether it is covered.
    branches: BTreeMap<usize, Vec<(&'a Branch, bool)>>,
}

/// sbst counts branches and not lines, so only the lines that start a function or decide
/// something are listed.
pub fn lcov(outcome: &RunOutcome) -> String {
    let mut records: BTreeMap<&Path, Record> = BTreeMap::new();
    for target in &outcome.targets {
        records.entry(&target.function.file).or_default().functions.push(target);
        for (branch, is_covered) in
            target.branches().filter(|(branch, _)| branch.outcome != "called")
        {
            records
                .entry(&branch.file)
                .or_default()
                .branches
                .entry(branch.line)
                .or_default()
                .push((branch, is_covered));
        }
    }
    records
        .into_iter()
        .flat_map(|(file, record)| record.lines(file))
        .map(|line| line + "\n")
        .collect()
}

impl Record<'_> {
    fn lines(mut self, file: &Path) -> Vec<String> {
        let mut out = vec![format!("SF:{}", printable(&file.to_string_lossy()))];
        let totals = |kind: &str, hits: Vec<bool>| {
            [
                format!("{kind}F:{}", hits.len()),
                format!("{kind}H:{}", hits.iter().filter(|hit| **hit).count()),
            ]
        };
        let mut lines: BTreeMap<usize, bool> = BTreeMap::new();
        let mut names = BTreeMap::new();
        for TargetOutcome { function, covered, .. } in &self.functions {
            // A comma would end the name.
            let mut name = function.label().replace(',', ";");
            // A name stands for its function, and a macro or a `cfg` may give several the same.
            let uses: &mut usize = names.entry(name.clone()).or_default();
            *uses += 1;
            if *uses > 1 {
                name += &format!(" #{uses}");
            }
            out.extend([
                format!("FN:{},{name}", function.line),
                format!("FNDA:{},{name}", u8::from(*covered > 0)),
            ]);
            *lines.entry(function.line).or_default() |= *covered > 0;
        }
        out.extend(totals("FN", self.functions.iter().map(|target| target.covered > 0).collect()));
        let mut taken = Vec::new();
        for (line, branches) in &mut self.branches {
            branches.sort_by_key(|(branch, _)| branch.id);
            let is_run = branches.iter().any(|(_, is_covered)| *is_covered);
            let is_hit = lines.entry(*line).or_default();
            // lcov refuses a line that was run with no branch taken, so there the call counts as one.
            if *is_hit && !is_run {
                out.push(format!("BRDA:{line},1,0,1"));
                taken.push(true);
            }
            *is_hit |= is_run;
            taken.extend(branches.iter().map(|(_, is_covered)| *is_covered));
            for (number, (_, is_covered)) in branches.iter().enumerate() {
                out.push(format!(
                    "BRDA:{line},0,{number},{}",
                    if *is_covered {
                        "1"
                    } else if is_run {
                        "0"
                    } else {
                        "-"
                    }
                ));
            }
        }
        out.extend(totals("BR", taken));
        out.extend(lines.iter().map(|(line, is_run)| format!("DA:{line},{}", u8::from(*is_run))));
        out.extend(totals("L", lines.into_values().collect()));
        out.push("end_of_record".into());
        out
    }
}
