//! The functions and the probe sites of an instrumented crate.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sbst_search::{BranchId, FunctionId, Graph, SiteId};

use super::function::FunctionIndex;
use super::place::Place;

#[derive(Default)]
pub struct Inventory {
    pub graph: Graph,
    pub sites: Vec<Site>,
    /// The crate's functions, in the order of the source.
    pub entries: Vec<Entry>,
    /// The position among the `entries` of each of the catalogue's functions.
    pub positions: BTreeMap<FunctionIndex, usize>,
    /// The numbers of the harness functions that are there.
    pub callable: BTreeSet<usize>,
    /// The sites of the functions of each name and place, in the order of their expansion.
    pub spans: BTreeMap<(String, Place), Vec<Range<u32>>>,
    /// The functions that use a static which can change.
    pub sharing: BTreeSet<FunctionId>,
    /// The names that each function binds again or may assign to, by the function's own probes.
    pub rebound: BTreeMap<FunctionId, BTreeSet<String>>,
    /// The names that only private functions have.
    pub helpers: BTreeSet<String>,
    /// The names of the public functions and fields.
    pub members: BTreeSet<String>,
}

pub struct Site {
    pub place: Place,
    /// The condition or the pattern, as it was written.
    pub text: String,
    /// For an arm, the start of its `match`.
    pub head: Option<SiteId>,
}

/// One function of the crate.
pub struct Entry {
    pub name: String,
    /// The trait that the function is a method of, if it is in a trait's `impl`.
    pub of_trait: Option<String>,
    pub place: Place,
    /// The function's place in the catalogue. A function inside another has none.
    pub function: Option<FunctionIndex>,
    /// The function's own probes, and then the probes of the macros that it expands.
    pub probes: Vec<FunctionId>,
    /// Why the function's branches are not known.
    pub unprobed: Option<String>,
}

impl Entry {
    /// The function's name, with its trait, which may be all that tells it from another.
    pub fn label(&self) -> String {
        label(&self.name, self.of_trait.as_deref())
    }
}

/// The label of a function with this name, in an `impl` of this trait.
pub fn label(name: &str, of_trait: Option<&str>) -> String {
    of_trait.map_or_else(|| name.into(), |of| format!("{name} ({of})"))
}

impl Inventory {
    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// Whether a run that takes these branches may disturb other tests, or be disturbed by them.
    pub fn shares_state(&self, branches: &[BranchId]) -> bool {
        branches.iter().any(|branch| self.sharing.contains(&self.graph.function(branch.site())))
    }

    /// The sites of the `nth` function that has this name and place.
    pub fn sites_of(&self, key: &(String, Place), nth: usize) -> Option<Range<u32>> {
        self.spans.get(key)?.get(nth).cloned()
    }

    pub fn entry(&self, function: FunctionIndex) -> Option<&Entry> {
        self.positions.get(&function).map(|&at| &self.entries[at])
    }

    /// An entry's branches. A function with none has one: being called.
    pub fn branches(&self, entry: &Entry) -> Vec<BranchId> {
        let goals = entry.probes.iter().flat_map(|&function| self.graph.counted(function).skip(1));
        let branches: Vec<_> = goals.collect();
        let called = entry.probes.first().map(|&own| self.graph.entry(own));
        if branches.is_empty() { called.into_iter().collect() } else { branches }
    }
}
