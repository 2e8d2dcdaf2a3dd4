//! A view of the file system in which some files are replaced, and the rest are links.
//!
//! A mirror serves the paths that are relative to a source file. This serves those that start from
//! a variable, as in `include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/.env"))`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::Exit;
use crate::{os, util};

pub struct Overlay {
    pub folder: PathBuf,
}

impl Overlay {
    pub fn replace(&self, file: &Path, contents: &[u8]) -> Result<()> {
        self.open(file.parent().unwrap_or(file))?;
        let path = self.path(file);
        // To write through the link would be to write the user's own file.
        if path.is_symlink() {
            std::fs::remove_file(&path)?;
        }
        util::write(&path, contents)
    }

    /// The path in the view, from which `..` stays in the view.
    pub fn enter(&self, real: &Path) -> Result<PathBuf> {
        let real = util::normalise(real);
        self.open(if real.is_dir() { &real } else { real.parent().unwrap_or(&real) })?;
        Ok(self.path(&real))
    }

    fn path(&self, real: &Path) -> PathBuf {
        self.folder.join(util::without_root(real))
    }

    /// Makes a folder and those above it real ones. It and those within a package get their links.
    fn open(&self, wanted: &Path) -> Result<()> {
        let mut is_in_a_package = false;
        for real in wanted.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let own = self.path(real);
            if own.is_symlink() {
                os::remove_link(&own)?;
            }
            std::fs::create_dir_all(&own)
                .with_context(|| format!("cannot make {}", own.display()))?;
            is_in_a_package |= real.join("Cargo.toml").exists();
            let entries = real.read_dir().into_iter().flatten().flatten();
            for entry in entries.take_while(|_| is_in_a_package || real == wanted) {
                let link = own.join(entry.file_name());
                if !self.folder.starts_with(entry.path()) && link.symlink_metadata().is_err() {
                    os::symlink(entry.path(), &link).map_err(|error| {
                        Exit::Error.because(
                            format!("cannot make the link {}: {error}", link.display()),
                            "set CARGO_TARGET_DIR to a folder on a file system that has links",
                        )
                    })?;
                }
            }
        }
        Ok(())
    }
}
