//! What a package's features turn on.

use std::collections::BTreeSet;

use cargo_metadata::{DependencyKind, Package};

use super::unit::Unit;

/// Some features, and all that they turn on.
fn implied<'p>(
    package: &'p Package,
    roots: impl IntoIterator<Item = &'p str>,
) -> BTreeSet<&'p str> {
    let mut all = BTreeSet::new();
    let mut pending = Vec::from_iter(roots);
    while let Some(entry) = pending.pop() {
        // `dep/feature` also turns on an optional dependency's own feature.
        let name = entry.split('/').next().unwrap_or(entry);
        if let Some(entries) = package.features.get(name).filter(|_| all.insert(name)) {
            pending.extend(entries.iter().map(String::as_str));
        }
    }
    all
}

/// The features that a plain `cargo test` would set differently, and whether each is on.
pub fn unusual_features(package: &Package, enabled: &[String]) -> Vec<(String, bool)> {
    let usual = implied(package, ["default"]);
    let features = package.features.keys().filter(|name| *name != "default");
    let states = features.map(|name| (name.clone(), enabled.contains(name)));
    // An optional dependency's feature goes without saying beside the one that needs it.
    let is_implied = |name: &String| {
        let mut entries = enabled.iter().filter_map(|other| package.features.get(other)).flatten();
        package.features[name] == [format!("dep:{name}")]
            && entries.any(|entry| entry.split('/').next() == Some(name))
    };
    states.filter(|(name, on)| *on != usual.contains(name.as_str()) && !is_implied(name)).collect()
}

impl Unit {
    /// Each feature that is on only by default, with those of them that it leaves off. The smallest
    /// come first.
    pub fn default_features(&self) -> Vec<(String, BTreeSet<String>)> {
        let asked = self.unusual_features.iter().filter(|(_, is_on)| *is_on);
        let asked = implied(&self.package, asked.map(|(name, _)| name.as_str()));
        let mut usual = &implied(&self.package, ["default"]) - &asked;
        usual.retain(|name| *name != "default" && self.features.iter().any(|it| it == name));
        let left_off =
            |name| (&usual - &implied(&self.package, [name])).into_iter().map(String::from);
        let each =
            usual.iter().map(|name| (name.to_string(), left_off(name).collect::<BTreeSet<_>>()));
        let mut features = Vec::from_iter(each);
        features.sort_by_key(|(_, without)| std::cmp::Reverse(without.len()));
        features
    }

    /// The crates that neither the library nor its tests can use without some features.
    pub fn dependencies_only_with(&self, features: &BTreeSet<String>) -> BTreeSet<String> {
        let left = self.features.iter().filter(|it| !features.contains(*it) && *it != "default");
        let entries = Vec::from_iter(left.filter_map(|it| self.package.features.get(it)).flatten());
        let all = &self.package.dependencies;
        let names = all.iter().filter(|it| it.optional).filter_map(|dependency| {
            let name = dependency.rename.as_ref().unwrap_or(&dependency.name);
            let turns_it_on =
                |it: &&String| it.trim_start_matches("dep:").split('/').next() == Some(name);
            let is_for_tests = all
                .iter()
                .any(|it| it.name == dependency.name && it.kind == DependencyKind::Development);
            (!entries.iter().any(turns_it_on) && !is_for_tests).then(|| name.replace('-', "_"))
        });
        names.collect()
    }
}
