//! Builds the crates with cargo, and reads each one.

use anyhow::Result;

use super::Pipeline;
use crate::analysis::{Catalogue, Secrets, Sources};
use crate::config::Config;
use crate::execute;
use crate::existing::GeneratedFiles;
use crate::plan::Candidate;
use crate::project::{Crates, Unit};

/// One crate, read but not yet instrumented.
pub struct ParsedCrate {
    pub unit: Unit,
    pub config: Config,
    pub catalogue: Catalogue,
    pub secrets: Secrets,
    pub sources: Sources,
    pub generated: GeneratedFiles,
    /// Whether its tests may have temporary folders.
    pub has_scratch: bool,
}

impl ParsedCrate {
    pub fn candidate(&self) -> Candidate<'_> {
        let Self { unit, sources, catalogue, config, .. } = self;
        let names =
            unit.package.dependencies.iter().map(|it| it.rename.as_ref().unwrap_or(&it.name));
        let dependencies = names.map(|name| name.replace('-', "_")).collect();
        Candidate { name: unit.crate_name(), dependencies, catalogue, sources, config }
    }
}

impl Pipeline<'_> {
    pub(super) fn parse(&self, crates: Crates) -> Result<Vec<ParsedCrate>> {
        self.progress.stage("building");
        let units = self.project.build(crates)?;
        self.progress.stage("reading the code");
        units.into_iter().map(|unit| self.read(unit)).collect()
    }

    fn read(&self, mut unit: Unit) -> Result<ParsedCrate> {
        if self.scope.sandbox.has_guard() {
            unit.guard = Some(self.runtime()?.library());
        }
        let config = self.project.config(Some(&unit.package))?;
        let mut catalogue = Catalogue::read(&unit, &self.project.toolchain)?;
        let secrets = Secrets::find(&unit, &self.project.root);
        let mut sources = Sources::read(&unit.invocation)?;
        secrets.mask(&mut sources);
        catalogue.add_expected_types(&sources);
        catalogue.mark_outside_impls(&sources);
        let generated = GeneratedFiles::read(&unit, &sources)?;
        let has_scratch = execute::has_scratch(self.scope.sandbox);
        Ok(ParsedCrate { unit, config, catalogue, secrets, sources, generated, has_scratch })
    }
}
