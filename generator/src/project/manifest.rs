//! Whether a plain `cargo test` runs the generated tests, which the manifest can prevent.

use cargo_metadata::Target;
use toml_edit::{DocumentMut, Item};

use super::unit::{self, TEST_TARGET, Unit};
use crate::util;

impl Unit {
    /// Why `cargo test` leaves out the tests `inside` the crate, or else those of its public API.
    pub fn why_not_run(&self, inside: bool) -> Option<String> {
        let target = self.test_target(inside)?;
        let missing = target
            .required_features
            .iter()
            .find(|name| !name.contains('/') && !self.features.contains(name));
        let obstacle = match missing {
            _ if !self.has_harness(inside) => "has `harness = false`".into(),
            _ if !target.test => "has `test = false`".into(),
            Some(feature) => format!("requires the feature `{feature}`"),
            None if !inside && !self.is_api_index(target) => "has another `path`".into(),
            None => return None,
        };
        Some(format!("the target `{}` {obstacle} in Cargo.toml", target.name))
    }

    /// Whether the test target uses libtest's harness. Without it, no `#[test]` function is even
    /// compiled.
    pub fn has_harness(&self, inside: bool) -> bool {
        let stated = || {
            let manifest: DocumentMut =
                std::fs::read_to_string(&self.package.manifest_path).ok()?.parse().ok()?;
            let target = self.test_target(inside)?;
            let table = match inside {
                true if !target.is_bin() => manifest.get("lib")?,
                _ => {
                    let list = manifest.get(if inside { "bin" } else { "test" })?;
                    let mut tables = (0..).map_while(|at: usize| list.get(at));
                    tables.find(|table| {
                        table.get("name").and_then(Item::as_str) == Some(&target.name)
                    })?
                }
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
