//! The stages of `sbst repair` that need the others: reading the crates, and attacking a patch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::parse::ParsedCrate;
use super::{Pipeline, Version, Versions};
use crate::analysis::FunctionSpot;
use crate::edits::Code;
use crate::execute::SavedSearch;
use crate::model::{RunSetup, SearchSettings};
use crate::project::{Baseline, Crates};
use crate::repair::{Attack, Crate, Workspace};

impl<'a> Pipeline<'a> {
    pub fn parse_for_repair(&self) -> Result<Vec<ParsedCrate>> {
        self.refuse_mistakes()?;
        self.parse_for_calls(Crates::Every)
    }

    /// The crates, with the functions that a patch may edit.
    pub fn workspace(&self, parsed: &'a [ParsedCrate]) -> Result<Workspace<'a>> {
        let (project, mut files, mut crates) = (self.project, Vec::new(), Vec::new());
        for one @ ParsedCrate { unit, config, catalogue, secrets, sources, generated, .. } in parsed
        {
            // A property says what is right, as a test does.
            let is_a_property = |spot: &FunctionSpot| {
                let mut named =
                    config.keys.properties.iter().map(|it| it.get_ref().rsplit("::").next());
                spot.annotation.as_ref().is_some_and(|it| it.is_property)
                    || named.any(|it| it == spot.name.as_deref())
            };
            let is_a_source = |path: &PathBuf| {
                path.starts_with(&project.root) && !path.starts_with(&project.target_folder)
            };
            for (path, file) in sources.files.iter().filter(|(path, _)| is_a_source(path)) {
                let functions = file.functions.iter().filter(|it| !is_a_property(it));
                files.push((&**path, &*file.text, functions.map(|it| it.extent.clone()).collect()));
            }
            crates.push(Crate {
                unit,
                setup: RunSetup {
                    has_scratch: one.has_scratch,
                    ..self.run_setup(one, PathBuf::new())
                },
                generated,
                examples: &catalogue.examples,
                masks: secrets.masked(unit)?.map(|it| it.substitutes().clone()).unwrap_or_default(),
            });
        }
        Ok(Workspace {
            project,
            crates,
            code: Code::new(files.into_iter()),
            runtime: self.runtime()?.library(),
            jobs: self.scope.jobs.get(),
        })
    }

    /// Compares the project with a copy that has these texts. Each result has the index of its crate.
    pub fn attack(
        &self,
        texts: BTreeMap<PathBuf, String>,
        settings: SearchSettings,
        seeding: bool,
    ) -> Result<Vec<(usize, Attack)>> {
        let (project, baseline) = (self.project, Baseline::Patched(texts));
        let files = project.clock.paused(|| project.copy_baseline(&baseline))?;
        let current = self.parse_for_calls(Crates::Every)?;
        let folders = Vec::from_iter(current.iter().map(|it| it.unit.folder.clone()));
        let ignored = current.iter().flat_map(|it| it.secrets.placeholder_files()).collect();
        let patched = project.open_baseline(files, &ignored)?;
        let stages = Versions::new(*self, (&baseline, &patched), true, None);
        let mut selected = stages.select(current, Crates::Every)?.crates;
        selected.retain(|it| !it.current.functions.is_empty());
        let attack = |pair| {
            let probed = &stages.add_probes(pair)?;
            let of = folders.iter().position(|it| *it == probed.current.unit.folder).unwrap_or(0);
            let settings = settings.part(1.0 / selected.len() as f64);
            // The last `generate` may have found the way to the bug.
            let saved = &SavedSearch::open(&probed.current.unit.folder);
            Ok((of, stages.starting_from(saved).attack(&Version::both(probed, seeding), settings)?))
        };
        selected.iter().map(attack).collect()
    }
}
