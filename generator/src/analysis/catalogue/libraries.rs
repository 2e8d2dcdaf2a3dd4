//! The direct dependencies as a test can use them without reading their items.

use std::collections::BTreeMap;

use crate::model::ItemPath;
use crate::project::Unit;

pub struct Library {
    /// The name that the crate knows it by.
    alias: String,
    features: Vec<String>,
}

impl Library {
    /// The direct dependencies, by their own names.
    pub(super) fn all_of(unit: &Unit) -> BTreeMap<String, Self> {
        let each = unit.dependencies.iter().map(|(alias, invocation)| {
            let features =
                invocation.flags.values("--cfg").filter_map(|it| it.strip_prefix("feature="));
            let features = features.map(|it| it.trim_matches('"').to_owned()).collect();
            (invocation.crate_name().to_owned(), Self { alias: alias.clone(), features })
        });
        each.collect()
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|it| it == feature)
    }

    pub fn item(&self, path: &[&str]) -> ItemPath {
        path.iter().fold(ItemPath::of_crate(&self.alias), |path, name| path.join(name))
    }
}
