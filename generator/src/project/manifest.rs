//! Whether and how `cargo test` runs the generated tests, which the manifest can prevent.

use cargo_metadata::Target;
use toml_edit::{DocumentMut, Item};

use super::unit::{self, TEST_TARGET, Unit};
use crate::util;

impl Unit {
    /// Why `cargo test` leaves out the tests `inside` the crate, or else those of its public API.
    pub fn why_not_run(&self, inside: bool) -> Option<String> {
        let target = self.test_target(inside)?;
        let is_misplaced = !inside && !self.is_api_index(target);
        let obstacle =
            self.obstacle(target).or(is_misplaced.then(|| "has another `path`".into()))?;
        Some(format!("the target `{}` {obstacle} in Cargo.toml", target.name))
    }

    /// Why no test should be written inside the crate, and what to do about it.
    pub fn why_no_tests_inside(&self) -> Option<String> {
        let reason = self.why_not_run(true)?;
        let flag = self.selection().replace('=', " ");
        Some(match self.has_harness(&self.target) {
            true => {
                format!("{reason}; remove that, or give `{flag}` to both sbst and `cargo test`")
            }
            false => format!("{reason}, so no test inside it can run; remove that"),
        })
    }

    /// The command that runs the tests `inside` the crate and those `outside`, unless a plain
    /// `cargo test` does.
    pub fn test_command(&self, inside: bool, outside: bool) -> Option<String> {
        let command = &self.test_command;
        let is_needed =
            command.is_unusual || (inside && !self.target.test && command.names_the_crate);
        let flags = self.test_flags(inside, outside)?;
        (is_needed && (inside || outside)).then(|| format!("cargo test {flags}"))
    }

    /// The command that runs one generated test.
    pub fn command_to_run(&self, path: &str, is_inside: bool, is_ignored: bool) -> Option<String> {
        let (flags, path) = (self.test_flags(is_inside, !is_inside)?, shlex::try_quote(path).ok()?);
        Some(format!("cargo test {flags} {path}{}", if is_ignored { " -- --ignored" } else { "" }))
    }

    fn test_flags(&self, inside: bool, outside: bool) -> Option<String> {
        let command = &self.test_command;
        let programs = [(inside, self.selection()), (outside, format!("--test={TEST_TARGET}"))];
        let programs = programs.iter().filter(|(has_tests, _)| *has_tests).map(|(_, flag)| flag);
        let words =
            command.flags.iter().chain(programs).flat_map(|word| match word.starts_with("--") {
                true => word.splitn(2, '=').collect(),
                false => vec![word.as_str()],
            });
        shlex::try_join(words).ok()
    }

    /// The names of the test targets that link the crate, and that `cargo test` runs.
    pub(super) fn integration_tests(&self) -> impl Iterator<Item = &str> {
        let tests = self.package.targets.iter().filter(|it| it.is_test() && self.rlib().is_some());
        tests.filter(|it| self.obstacle(it).is_none()).map(|it| it.name.as_str())
    }

    fn obstacle(&self, target: &Target) -> Option<String> {
        let is_named = !target.is_test() && self.test_command.names_the_crate;
        let mut required = target.required_features.iter();
        match required.find(|name| !name.contains('/') && !self.features.contains(name)) {
            _ if !self.has_harness(target) => Some("has `harness = false`".into()),
            _ if !target.test && !is_named => Some("has `test = false`".into()),
            missing => missing.map(|feature| format!("requires the feature `{feature}`")),
        }
    }

    /// Whether a target uses libtest's harness. Without it, no `#[test]` function is even compiled.
    pub(super) fn has_harness(&self, target: &Target) -> bool {
        let stated = || {
            let manifest: DocumentMut =
                std::fs::read_to_string(&self.package.manifest_path).ok()?.parse().ok()?;
            let table = if unit::is_library(target) {
                manifest.get("lib")?
            } else {
                let list = manifest.get(if target.is_bin() { "bin" } else { "test" })?;
                let mut tables = (0..).map_while(|at: usize| list.get(at));
                tables
                    .find(|table| table.get("name").and_then(Item::as_str) == Some(&target.name))?
            };
            table.get("harness")?.as_bool()
        };
        stated().unwrap_or(true)
    }

    fn test_target(&self, inside: bool) -> Option<&Target> {
        if inside {
            return Some(&self.target);
        }
        let tests = || self.package.targets.iter().filter(|target| target.is_test());
        tests()
            .find(|target| self.is_api_index(target))
            .or(tests().find(|target| target.name == TEST_TARGET))
    }

    fn is_api_index(&self, target: &Target) -> bool {
        util::normalise(target.src_path.as_ref()) == unit::api_index(self)
    }
}
