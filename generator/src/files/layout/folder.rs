//! The folders that hold files of tests, and what declares them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::analysis::ModuleEnd;
use crate::existing::generated::index;
use crate::files::declare;
use crate::model::ItemPath;
use crate::plan::Planner;
use crate::project::{self, TEST_MODULE, Unit};
use crate::util::with_slashes;

/// The folder for the tests inside each module, and without a module that for the public API.
pub type Folders = BTreeMap<Option<ItemPath>, Folder>;

#[derive(Clone)]
pub struct Folder {
    pub index: PathBuf,
    /// The text that a new index starts with.
    pub opening: String,
    pub files: Vec<PathBuf>,
}

impl Folder {
    pub fn of(home: Option<&ItemPath>, unit: &Unit, planner: Planner) -> Result<Self> {
        let Some(home) = home else {
            let mut opening = format!("//! {}\n\n", index::TITLE);
            if unit.edition() == "2015" {
                opening += &format!("extern crate {};\n\n", unit.crate_name());
            }
            return Ok(Self { index: project::api_index(unit), opening, files: Vec::new() });
        };
        let end = planner
            .module_end(home)
            .with_context(|| format!("cannot find the source of `{home}`"))?;
        let stem = end.file.file_stem().unwrap_or_default().to_string_lossy();
        let name = if home.0.is_empty() { format!("{stem}_rs") } else { home.to_string() };
        let index = match declare::declared_index(&planner.sources.files[end.file].text, end) {
            Some(declared) => end.file.with_file_name(declared),
            None => {
                end.file.with_file_name(TEST_MODULE).join(index::folder_name(&name) + "/mod.rs")
            }
        };
        Ok(Self { index, opening: format!("// {}\n\n", index::TITLE), files: Vec::new() })
    }

    pub fn modules(&self) -> Vec<&str> {
        self.files.iter().map(|path| index::module_name(path)).collect()
    }
}

/// Where each folder is declared, and the path to its index from there. They go from the end of a
/// file backwards, so that the offsets still hold.
pub fn declared_at<'a>(folders: &Folders, planner: Planner<'a>) -> Vec<(ModuleEnd<'a>, String)> {
    let ends = folders.iter().filter_map(|(home, Folder { index, .. })| {
        let end = planner.module_end(home.as_ref()?)?;
        let index: &Path = index.strip_prefix(end.file.with_file_name("")).unwrap_or(index);
        Some((end, with_slashes(index)))
    });
    let mut ends: Vec<_> = ends.collect();
    ends.sort_by_key(|(end, _)| std::cmp::Reverse(end.offset));
    ends
}

/// The user's source files, with these folders declared.
pub fn declarations(folders: &Folders, planner: Planner) -> BTreeMap<PathBuf, String> {
    let mut texts = BTreeMap::new();
    for (end, index) in declared_at(folders, planner) {
        let text = texts
            .entry(end.file.to_owned())
            .or_insert_with(|| planner.sources.files[end.file].text.clone());
        declare::test_module(text, end, &index);
    }
    texts
}
