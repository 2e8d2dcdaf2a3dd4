//! Refuses, before anything is built, the mistakes that need no build to be seen.

use anyhow::Result;

use super::Pipeline;
use crate::config::Config;
use crate::error::Exit;
use crate::plan::{self, Selection};
use crate::{analysis, util};

impl Pipeline<'_> {
    pub fn refuse_mistakes(&self) -> Result<()> {
        let configs = self.check_configs()?;
        let Selection { all, targets } = &self.scope.selection;
        if let Some(name) = targets.iter().find(|name| is_a_platform(name)) {
            return Err(Exit::Usage.because(
                format!("`{}` is no name of a function", util::printable(name)),
                "--target chooses functions, and not a platform; sbst always builds for this machine",
            ));
        }
        let has_targets = *all
            || !targets.is_empty()
            || configs.iter().any(|config| {
                !(config.keys.targets.is_empty() && config.keys.properties.is_empty())
            })
            || self.project.packages.iter().any(analysis::may_have_annotations);
        if has_targets { Ok(()) } else { Err(plan::no_targets()) }
    }

    /// Reads the `sbst.toml` of each package, and checks the syntax of its rules.
    pub(super) fn check_configs(&self) -> Result<Vec<Config>> {
        let checked = |package| {
            let config = self.project.config(Some(package))?;
            plan::check_rules(&config).map(|()| config)
        };
        self.project.packages.iter().map(checked).collect()
    }
}

/// Whether a name looks like `thumbv7em-none-eabihf`.
fn is_a_platform(name: &str) -> bool {
    name.contains('-') && !name.contains([':', '>'])
}
