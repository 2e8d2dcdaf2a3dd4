//! Paths, and the reading and writing of whole files.

use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

/// Resolves `.` and `..` without asking the file system, so that one file has one name.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir if normal.pop() => {}
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

/// A path as the user would type it in the current folder, and the same on every system.
pub fn shown_path(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let shown = path.strip_prefix(here).unwrap_or(path);
    if cfg!(windows) { with_slashes(shown).into() } else { shown.into() }
}

/// A path as every system reads it, for code and for links.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The path with no symbolic link in it, by which git and cargo know a file.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| normalise(path))
}

/// A file's size and the time of its last change, if it is there.
pub type Stamp = Option<(u64, SystemTime)>;

pub fn stamp(file: &Path) -> Stamp {
    let about = file.metadata().ok()?;
    Some((about.len(), about.modified().ok()?))
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a working file, and any folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| std::fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Gives a working file these contents, unless it has them. A link is replaced, and not written through.
pub fn write_if_other(path: &Path, contents: &[u8]) -> Result<()> {
    if path.is_symlink() {
        std::fs::remove_file(path)?;
    }
    if std::fs::read(path).is_ok_and(|old| old == contents) {
        Ok(())
    } else {
        write(path, contents)
    }
}

/// Empties a working folder, or creates it.
pub fn fresh_folder(path: &Path) -> Result<()> {
    let removed = if path.exists() { std::fs::remove_dir_all(path) } else { Ok(()) };
    let created = removed.and_then(|()| std::fs::create_dir_all(path));
    created.with_context(|| format!("cannot prepare {}", path.display()))
}

pub fn write_atomically(path: &Path, text: &str) -> std::io::Result<()> {
    // Through a symbolic link, so that the link stays one.
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let about = path.metadata();
    if about.as_ref().is_ok_and(|about| !about.is_file()) {
        return std::fs::write(path, text);
    }
    std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
    // Always the same name, so that one left by a run that was killed is taken up by the next.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let partial = path.with_file_name(format!(".{name}.sbst-partial"));
    let write = || {
        let mut file = std::fs::File::create(&partial)?;
        file.write_all(text.as_bytes())?;
        if let Ok(about) = about {
            file.set_permissions(about.permissions())?;
        }
        file.sync_all()?;
        std::fs::rename(&partial, &path)
    };
    write().inspect_err(|_| drop(std::fs::remove_file(&partial)))
}
