//! Tests that assume no distribution, as Demšar (2006) and Arcuri and Briand (2014) advise.

mod fisher;
mod friedman;
mod mann_whitney;
mod significance;
mod summary;
mod wilcoxon;

pub use fisher::{Fisher, fisher};
pub use friedman::{Friedman, critical_difference, friedman};
pub use mann_whitney::{MannWhitney, mann_whitney};
pub use significance::{ALPHA, holm};
pub use summary::{deviation, mean, median};
pub use wilcoxon::wilcoxon;
