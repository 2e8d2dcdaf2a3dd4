//! Finds the names in an `sbst.toml` of several crates that are in none of them.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use super::select::{Candidate, Mismatch, Names};
use crate::config::Text;

/// Warns of each name in a shared `sbst.toml` that means nothing in any of the crates. `is_elsewhere`
/// tells whether code that was not built may have a function whose name fits a pattern.
pub fn warn_of_unmatched_names(crates: &[Candidate], is_elsewhere: impl Fn(&WildMatch) -> bool) {
    let mut seen = BTreeSet::new();
    for config in
        crates.iter().map(|one| one.config).filter(|it| it.is_shared && seen.insert(it.path()))
    {
        let served = crates.iter().filter(|one| one.config.path() == config.path());
        let names = Names(served.flat_map(|one| Names::of(one).0).collect());
        let keys = &config.keys;
        let may_be_built = |name: &&Text| {
            let last = name.get_ref().rsplit("::").next().unwrap_or_default();
            !names.find(name.get_ref()).is_empty() || is_elsewhere(&WildMatch::new(last))
        };
        let is_of_a_dependency = |name: &&Text| {
            let root = name.get_ref().split("::").find(|it| !it.is_empty()).unwrap_or_default();
            crates.iter().any(|one| one.dependencies.iter().any(|it| it == root))
        };
        let is_in_test_code = |name: &&Text| {
            let declaration =
                format!("fn {}", name.get_ref().rsplit("::").next().unwrap_or_default());
            let mut texts =
                crates.iter().flat_map(|one| one.sources.files.values()).map(|it| &it.text);
            texts.any(|text| {
                ["(", "<"].iter().any(|end| text.contains(&format!("{declaration}{end}")))
            })
        };
        let functions = keys
            .targets
            .iter()
            .chain(&keys.exclude)
            .chain(&keys.properties)
            .chain(keys.functions.keys());
        let factories =
            keys.factories.iter().filter(|it| !is_of_a_dependency(it) && !is_in_test_code(it));
        for name in functions.chain(factories).filter(|it| !may_be_built(it)) {
            let Mismatch { message, help } = names.unknown(name.get_ref());
            config.warn(name.span(), &message, &help);
        }
    }
}
