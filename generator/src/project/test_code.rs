//! Lets the copy with probes have what only `cargo test` has: dev-dependencies, and the code under `cfg(test)`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::DependencyKind;

use super::unit::TEST_MODULE;
use super::{Project, Tests, Unit};

impl Project {
    /// Builds the dev-dependencies, and adds them to the unit. With `has_test_code`, its files come too.
    pub fn extend_for_tests(&self, unit: &mut Unit, has_test_code: bool) -> Result<()> {
        let tests = self.test(unit, Tests::Inside)?;
        let root = unit.invocation.resolve(&unit.invocation.root);
        for (name, file) in tests.dependencies() {
            let maker = self.records().maker_of(file.as_ref());
            // Such a crate has the types of the real build, which are not those of the copy.
            let mut linked = maker.iter().flat_map(|it| it.with_dependencies());
            let links_the_unit = linked.any(|it| it.resolve(&it.root) == root);
            let is_known = unit.invocation.dependencies().any(|(known, _)| known == name);
            if !is_known && (has_test_code || !links_the_unit) {
                unit.invocation.link(name, file.as_ref());
                unit.dependencies
                    .extend(maker.filter(|_| !links_the_unit).map(|it| (name.into(), it)));
            }
        }
        if has_test_code {
            unit.has_test_code = true;
            let own = &mut unit.invocation;
            add_new(&mut own.inputs, tests.inputs);
            add_new(&mut own.read_variables, tests.read_variables);
            let is_read = |(name, _): &(String, String)| own.read_variables.contains(name);
            add_new(&mut own.environment, tests.environment.into_iter().filter(is_read).collect());
        }
        Ok(())
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|it| !known.contains(it));
    known.append(&mut more);
}

impl Unit {
    /// The names by which its tests know the crates that only they have.
    pub fn dev_dependencies(&self) -> Vec<String> {
        let named = |kind| {
            let all = self.package.dependencies.iter().filter(move |it| it.kind == kind);
            all.map(|it| it.rename.as_ref().unwrap_or(&it.name).replace('-', "_"))
        };
        let is_built = |name: &String| {
            named(DependencyKind::Normal).any(|it| it == *name)
                && self.dependencies.iter().any(|(it, _)| it == name)
        };
        named(DependencyKind::Development).filter(|name| !is_built(name)).collect()
    }

    /// The generated tests among its test code. They may no longer compile, so a copy has them empty.
    pub fn generated_test_code(&self) -> impl Iterator<Item = &PathBuf> {
        let is_generated = |file: &Path| file.iter().any(|name| name == TEST_MODULE);
        self.invocation.inputs.iter().filter(move |it| self.has_test_code && is_generated(it))
    }
}
