//! The short form of the report.

use super::change::Change;
use super::{aligned, tables};
use crate::analysis::Analysis;

pub fn summary(analysis: &Analysis, change: Option<&Change>) -> String {
    let only = (analysis.cells.len() == 1).then_some(0);
    let mut parts = vec![
        format!("{}: {}\n", analysis.results.manifest.configuration.name, tables::extent(analysis)),
        aligned(&tables::solvers(analysis, only)),
    ];
    parts.extend(analysis.has_blocks().then(|| tables::friedman(analysis) + "\n"));
    parts.extend(
        Some(tables::pairs(analysis, only, 1))
            .filter(|table| table.len() > 1)
            .map(|table| aligned(&table)),
    );
    parts.extend(change.map(|change| {
        let lines = [change.title() + ":"].into_iter().chain(change.caveats());
        lines.map(|line| line + "\n").collect::<String>() + &aligned(&change.table())
    }));
    let warnings: String =
        analysis.warnings().iter().map(|warning| format!("warning: {warning}\n")).collect();
    parts.extend(Some(warnings).filter(|text| !text.is_empty()));
    parts.join("\n")
}
