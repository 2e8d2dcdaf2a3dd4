//! Gives a crate its dev-dependencies and its test code, if its factories or its functions call for them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Pipeline;
use super::parse::ParsedCrate;
use crate::analysis::Secrets;
use crate::model::FunctionIndex;
use crate::plan;

impl Pipeline<'_> {
    /// Reads the dependencies and the test code that the `functions` and the factories need.
    pub(super) fn read_further(
        &self,
        parsed: &mut ParsedCrate,
        functions: &[FunctionIndex],
    ) -> Result<()> {
        let in_the_crate = plan::factories_in(&parsed.candidate());
        let ParsedCrate { unit, config, catalogue, secrets, sources, .. } = parsed;
        let paths = plan::factory_paths(sources, config);
        let first = |path: &str| path.split("::").next().unwrap_or_default().to_owned();
        let last = |path: &&str| path.rsplit("::").next().unwrap_or_default().to_owned();
        let mut named: BTreeSet<_> = paths.iter().map(|path| first(path)).collect();

        let for_tests = unit.dev_dependencies();
        let is_of_a_dependency = |path: &str| {
            for_tests.contains(&first(path))
                || unit.dependencies.iter().any(|(it, _)| *it == first(path))
        };
        let is_in_the_crate = |path: &str| in_the_crate.contains(path);
        let has_tests = sources.files.values().any(|file| file.text.contains("cfg(test)"));
        let unknown =
            paths.iter().filter(|it| has_tests && !is_of_a_dependency(it) && !is_in_the_crate(it));
        let in_test_code: BTreeSet<_> = unknown.map(last).collect();

        let selected: Vec<_> = functions.iter().map(|at| &catalogue.functions[at.0]).collect();
        let useful = catalogue.useful_for_tests(&selected, unit);
        let is_required = !in_test_code.is_empty() || for_tests.iter().any(|it| named.contains(it));
        if is_required || (!useful.is_empty() && !unit.is_firmware) {
            match self.project.extend_for_tests(unit, !in_test_code.is_empty()) {
                // The functions can be tested without what the dev-dependencies would have given.
                Err(_) if !is_required => {}
                result => result?,
            }
            *secrets = Secrets::find(unit, &self.project.root);
            catalogue.add_libraries(unit);
            named.extend(useful.into_iter().filter(|name| name != "serde_json"));
        }
        let toolchain = &self.project.toolchain;
        if !in_test_code.is_empty() {
            catalogue.add_test_code(&in_test_code, unit, toolchain)?;
        }
        catalogue.add_dependencies(functions.iter().map(|at| at.0), &named, unit, toolchain);
        Ok(())
    }
}
