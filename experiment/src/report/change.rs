//! What has changed since the previous run of an experiment.

use super::columns::rounded;
use super::tables::Table;
use crate::analysis::Analysis;
use crate::statistics;

pub struct Change<'a> {
    pub before: &'a Analysis<'a>,
    pub after: &'a Analysis<'a>,
}

impl Change<'_> {
    pub fn title(&self) -> String {
        format!("Change since {}", self.before.results.manifest.started)
    }

    /// The instances that both experiments have unchanged, each by its index before and after.
    fn instances(&self) -> Vec<(usize, usize)> {
        let [before, after] =
            [self.before, self.after].map(|side| &side.results.manifest.instances);
        let earlier = |at: usize| {
            before
                .iter()
                .position(|old| old.name == after[at].name && old.sha256 == after[at].sha256)
        };
        (0..after.len()).filter_map(|at| Some((earlier(at)?, at))).collect()
    }

    /// The differences that make the two experiments less comparable.
    pub fn caveats(&self) -> Vec<String> {
        let [before, after] = [self.before, self.after].map(|side| &side.results.manifest);
        let old = &before.configuration;
        let new = &after.configuration;
        let same = self.instances().len();
        let caveats = [
            (old.budget != new.budget).then(|| "The budget has changed.".into()),
            ((old.runs, old.first_seed) != (new.runs, new.first_seed))
                .then(|| "The seeds have changed.".into()),
            (before.machine != after.machine)
                .then(|| "The machine or the toolchain has changed.".into()),
            (same < after.instances.len()).then(|| {
                format!(
                    "The means leave out the instances that are new or changed: {}.",
                    after.instances.len() - same
                )
            }),
        ];
        caveats.into_iter().flatten().collect()
    }

    pub fn table(&self) -> Table {
        let [before, after] = [self.before, self.after].map(|side| &side.results.manifest.solvers);
        let mut table = vec![
            ["solver", "mean rank", "mean of means", "better on", "worse on", ""]
                .map(String::from)
                .to_vec(),
        ];
        for new in self.after.ranking() {
            let name = after[new].name.clone();
            let Some(old) = before.iter().position(|solver| solver.name == name) else {
                table.push([name.as_str(), "", "", "", "", "first run"].map(String::from).into());
                continue;
            };
            // As in the ranks, having no mean is worse than having any.
            let mean = |side: &Analysis, instance: usize, solver: usize| {
                side.cells[instance][solver].mean().filter(|_| !side.is_disqualified[solver])
            };
            let means = |&(first, second): &(usize, usize)| {
                (mean(self.before, first, old), mean(self.after, second, new))
            };
            let means: Vec<_> = self.instances().iter().map(means).collect();
            let (earlier, later): (Vec<_>, Vec<_>) =
                means.iter().filter_map(|(old, new)| old.zip(*new)).unzip();
            let arrow = |old: Option<f64>, new| {
                old.zip(new)
                    .map(|(old, new)| format!("{} → {}", rounded(old), rounded(new)))
                    .unwrap_or_default()
            };
            let flag = match (
                before[old].origin.source_hash != after[new].origin.source_hash,
                (&before[old].parameters, &before[old].command)
                    != (&after[new].parameters, &after[new].command),
            ) {
                (true, _) => "source changed",
                (_, true) => "parameters changed",
                _ => "",
            };
            table.push(vec![
                name,
                arrow(
                    Some(self.before.friedman.mean_ranks[old]),
                    Some(self.after.friedman.mean_ranks[new]),
                ),
                arrow(statistics::mean(&earlier), statistics::mean(&later)),
                means.iter().filter(|(old, new)| new > old).count().to_string(),
                means.iter().filter(|(old, new)| new < old).count().to_string(),
                flag.into(),
            ]);
        }
        table
    }
}
