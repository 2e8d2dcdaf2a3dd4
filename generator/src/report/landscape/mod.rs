//! The words for a landscape, which the terminal and the web page share.

mod html;
mod terminal;

pub use html::landscape_html;
pub use terminal::show_landscape;

use crate::model::{BranchLandscape, LandscapeOutcome};
use crate::util::printable;

const MANY_FAILURES: f64 = 0.25;

impl LandscapeOutcome {
    /// The first row has the headings.
    fn table(&self) -> Vec<Vec<String>> {
        let correlation =
            |figure: Option<f64>| figure.map_or("-".into(), |figure| format!("{figure:.2}"));
        let row = |row: &BranchLandscape| {
            let plateau =
                row.plateau_share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
            let climbs = format!("{}/{}", row.successful_climbs, row.climbs);
            vec![
                row.title(),
                correlation(row.autocorrelation),
                plateau,
                correlation(row.fitness_distance_correlation),
                climbs,
                row.verdict.into(),
            ]
        };
        let headings =
            ["branch", "autocorrelation", "plateau", "fitness-distance", "climbs", "verdict"]
                .map(String::from);
        [headings.into()].into_iter().chain(self.branches.iter().map(row)).collect()
    }

    /// The last lines of the report: any caveats, and then the verdict.
    fn conclusion(&self) -> Vec<String> {
        let rest = (self.unmeasured > 0)
            .then(|| format!("{} more could not be measured within --time.", self.unmeasured));
        let reason = if self.verdict == "smooth" {
            "following the fitness leads to each branch"
        } else {
            &self.branches[self.hardest].reason
        };
        let share = self.branches[self.hardest].failure_share;
        let failures = (share >= MANY_FAILURES).then(|| {
            format!(
                "{:.0}% of the inputs panic, hang or are refused, which may be the real obstacle.",
                100.0 * share
            )
        });
        rest.into_iter()
            .chain(failures)
            .chain([printable(&format!("Verdict: {}: {reason}.", self.verdict))])
            .collect()
    }
}

impl BranchLandscape {
    fn title(&self) -> String {
        printable(&format!(
            "line {}: {} {}",
            self.branch.line, self.branch.condition, self.branch.outcome
        ))
    }
}
