//! Gives the tests that have followed a function its new name: in their marker, in their own names
//! and, where a whole module or type was renamed, in the name of their file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;

use super::Follower;
use super::successors::function_name;
use crate::analysis::extent;
use crate::existing::edit;
use crate::existing::generated::{Contents, GeneratedFiles, Listings, Section, header};
use crate::util::Edit;

/// The new label of each function that was followed, by its file and its old label.
pub type NewLabels = BTreeMap<(PathBuf, String), String>;

impl Follower<'_> {
    pub fn hand_over(&self, generated: &mut GeneratedFiles) -> NewLabels {
        let mut labels = NewLabels::new();
        for (path, functions) in &self.followed {
            let successor =
                |old: &String| Some((old.clone(), self.successors.of(old, &self.names)?));
            let renamed: BTreeMap<_, _> = functions.iter().filter_map(successor).collect();
            if let Some(contents) = generated.contents(path).filter(|_| !renamed.is_empty()) {
                let text = relabelled(&contents, &renamed);
                generated.revisions.insert(path.clone(), Some(text));
                self.rename_file(generated, path);
            }
            labels.extend(renamed.into_iter().map(|(old, new)| ((path.clone(), old), new.into())));
        }
        labels
    }

    /// Makes a file that of another module or type, if all its functions are there now.
    fn rename_file(&self, generated: &mut GeneratedFiles, path: &Path) -> Option<()> {
        let contents = generated.contents(path)?;
        let header = &mut generated.files.get_mut(path)?.header;
        if header.is_of_one_function() {
            header.label = contents.top().function.clone()?;
            return None;
        }
        let subjects = self.successors.subjects;
        let mut all: BTreeSet<_> = contents.functions().map(|it| subjects.subject(it)).collect();
        let subject = all.pop_first().filter(|it| all.is_empty() && it.label() != header.label)?;
        header.label = subject.label();
        let text = header::with_label(&contents.text, &header.label);
        generated.revisions.insert(path.into(), Some(text));
        // Other files may name a module that has something of the user's.
        let module = subjects.file_name(&subject);
        if edit::is_all_generated(&contents) && module != self.check.unit.crate_name() {
            generated.relocate(path, &module);
        }
        Some(())
    }
}

fn relabelled(contents: &Contents, renamed: &BTreeMap<String, &str>) -> String {
    let mut edits = Vec::new();
    for section in &contents.sections {
        let Some(old) = &section.function else { continue };
        let Some(new) = renamed.get(old) else { continue };
        let heading = &contents.text[section.heading.clone()];
        let start = heading.find(&format!("`{old}`")).map(|at| section.heading.start + at + 1);
        edits.extend(start.map(|start| (start..start + old.len(), (*new).into())));
        edits.extend(test_names(contents, section, function_name(old), function_name(new)));
    }
    edit::revise(contents, edits, Listings::new())
}

/// Gives the tests that sbst named after a function its new name.
fn test_names(contents: &Contents, section: &Section, old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|name| format!("{}_", name.to_snake_case()));
    let named = contents.tests_in(section).iter().filter(|test| contents.wrote_name(test));
    let renamed = named.filter_map(|test| {
        let name = format!("{new}{}", test.name.strip_prefix(&old)?);
        let is_free = !contents.outline.namespace.items.contains(&name);
        is_free.then(|| (extent(&test.function.sig.ident), name))
    });
    renamed.collect()
}
