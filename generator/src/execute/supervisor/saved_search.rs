//! The inputs of the last search of each target, from which `--resume` goes on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sbst_search::Input;
use serde::{Deserialize, Serialize};

use super::search::Searched;
use crate::model::Target;
use crate::util;

/// The name has the format's version.
const FILE: &str = "search-1.bin";

/// A target's label, and how many earlier targets have that label, as its laws do.
type Key = (String, usize);

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// How many searches have been saved.
    count: u32,
    inputs: BTreeMap<Key, Vec<Input>>,
}

pub struct SavedSearch {
    file: PathBuf,
    contents: Contents,
}

impl SavedSearch {
    /// A file that a killed run has cut short reads as empty, as a search can do without it.
    pub fn open(folder: &Path) -> Self {
        let file = folder.join(FILE);
        let contents = std::fs::read(&file).ok().and_then(|it| postcard::from_bytes(&it).ok());
        Self { file, contents: contents.unwrap_or_default() }
    }

    /// The inputs of each target.
    pub fn starting_points(&self, targets: &[Target]) -> Vec<Vec<Input>> {
        keys(targets)
            .map(|key| self.contents.inputs.get(&key).cloned().unwrap_or_default())
            .collect()
    }

    /// A seed that no saved search with this one has had, or the next would repeat its attempts.
    pub fn next_seed(&self, seed: u64) -> u64 {
        seed ^ u64::from(self.contents.count) << 24
    }

    /// Replaces the inputs of the targets that were searched.
    pub fn save(mut self, targets: &[Target], searched: &Searched) -> Result<()> {
        let archives = searched.archives.iter().chain(&searched.archives_of_laws);
        let new = keys(targets).zip(archives.map(|archive| archive.starting_points()));
        self.contents.inputs.extend(new.filter(|(_, inputs)| !inputs.is_empty()));
        self.contents.count = self.contents.count.wrapping_add(1);
        util::write(&self.file, postcard::to_stdvec(&self.contents)?)
    }
}

fn keys(targets: &[Target]) -> impl Iterator<Item = Key> {
    let mut counts = BTreeMap::new();
    targets.iter().map(move |target| {
        let count = counts.entry(target.label()).and_modify(|it| *it += 1).or_insert(0);
        (target.label(), *count)
    })
}
