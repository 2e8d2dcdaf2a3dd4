//! Adds names to the imports of a generated file.

use std::collections::{BTreeMap, BTreeSet};

use super::contents::Contents;
use crate::analysis::Import;
use crate::codegen::use_lines;
use crate::util::Edit;

/// The module that an imported path is in.
pub fn module_of(path: &str) -> &str {
    path.rsplit_once("::").map_or("", |(module, _)| module)
}

impl Contents {
    /// Puts each path in a `use` that sbst wrote for the same module, or else on a new line.
    /// Returns the edits, and the new lines.
    pub fn join_imports(&self, paths: &BTreeSet<String>) -> (Vec<Edit>, String) {
        let mut modules = BTreeMap::<_, BTreeSet<_>>::new();
        for path in paths {
            modules.entry(module_of(path)).or_default().insert(path.as_str());
        }
        let mut edits = Vec::new();
        for import in &self.outline.imports {
            if let Some(mut paths) = self.open_module(import).and_then(|it| modules.remove(it)) {
                paths.extend(import.leaves.iter().map(|leaf| leaf.path.as_str()));
                edits.push((import.extent.clone(), use_lines(paths).trim_end().into()));
            }
        }
        (edits, use_lines(modules.into_values().flatten()))
    }

    /// The one module that a `use` imports from, if it is all sbst's and so may take more names.
    fn open_module<'i>(&self, import: &'i Import) -> Option<&'i str> {
        let module = module_of(&import.leaves.first()?.path);
        let is_open = self.wrote_import(import, &import.leaves)
            && !self.has_comment(&import.extent)
            && import.leaves.iter().all(|leaf| module_of(&leaf.path) == module);
        is_open.then_some(module)
    }
}
