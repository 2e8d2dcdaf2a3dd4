//! Lets cargo read a baseline's manifests in their copy as it would where they came from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use super::copy::Copy;
use crate::project::Mirror;
use crate::{os, util};

fn read(manifest: &Path) -> Table {
    std::fs::read_to_string(manifest).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// Keeps cargo from taking a package for a stray member of the workspace that its `copy` is inside.
pub fn keep_apart(manifest: &Path, copy: &Path) -> Result<()> {
    let is_a_workspace = |manifest: &Path| read(manifest).contains_key("workspace");
    if copy.ancestors().any(|it| is_a_workspace(&it.join("Cargo.toml")))
        && !is_a_workspace(manifest)
    {
        let text = util::read_text(manifest)? + "\n[workspace]\n";
        util::write_if_other(manifest, text.as_bytes())?;
    }
    Ok(())
}

/// Links the path dependencies that are outside of what was copied. Both versions then share them.
pub fn link_outer_packages(copy: &Copy) -> Result<()> {
    let manifests = copy.files.iter().filter(|file| file.ends_with("Cargo.toml"));
    let mut pending = Vec::from_iter(manifests.cloned());
    let mut seen = BTreeSet::new();
    while let Some(manifest) = pending.pop() {
        for path in paths_in(&Value::Table(read(&manifest))) {
            let wanted = util::normalise(&manifest.with_file_name(path));
            let package = Mirror::original(&copy.folder, &wanted);
            // The whole of a neighbour is linked, as the package may inherit from its workspace.
            let outer = package.ancestors().take_while(|it| !copy.source.starts_with(it)).last();
            let is_outside = wanted.starts_with(&copy.folder) && !package.starts_with(&copy.source);
            let Some(outer) = outer.filter(|_| is_outside && package.join("Cargo.toml").is_file())
            else {
                continue;
            };
            if !copy.path(outer).is_symlink() {
                os::symlink(outer, copy.path(outer))?;
            }
            let next = wanted.join("Cargo.toml");
            pending.extend(seen.insert(next.clone()).then_some(next));
        }
    }
    Ok(())
}

/// The value of each key `path`, in any table.
fn paths_in(value: &Value) -> Vec<PathBuf> {
    let entries = value.as_table().into_iter().flatten();
    let paths = entries.flat_map(|(key, value)| match value.as_str() {
        Some(path) if key == "path" => vec![path.into()],
        _ => paths_in(value),
    });
    paths.collect()
}
