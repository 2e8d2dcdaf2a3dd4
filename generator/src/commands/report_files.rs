//! Writes reports, and only where that loses nothing but an earlier report.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::Exit;
use crate::{os, report, util};

/// As many symbolic links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// Refuses a path that holds something else, or that two reports have. Each comes with its flag.
pub fn check_paths(reports: &[(&str, &Option<PathBuf>)]) -> Result<()> {
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in reports.iter().filter_map(|(flag, path)| Some((*flag, path.as_ref()?))) {
        check_replaceable(path, &format!("give {flag} another path"))?;
        let real = resolved(path);
        let clashes = |other: &Path| other.starts_with(&real) || real.starts_with(other);
        if let Some((other, _)) = taken.iter().find(|(_, other)| clashes(other)) {
            let message = format!("{other} and {flag} would both write {}", path.display());
            return Err(Exit::Usage.because(message, "give each report a file of its own"));
        }
        taken.push((flag, real));
    }
    Ok(())
}

/// `remedy` is the way out that leaves the file where it is.
pub fn check_replaceable(path: &Path, remedy: &str) -> Result<()> {
    if os::own_stream(path).is_some() {
        return Ok(());
    }
    let real = resolved(path);
    let obstacle = match fs::metadata(&real) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => format!("cannot be written: {error}"),
        Ok(about) if about.is_dir() => "is a folder".into(),
        // A device or a pipe keeps nothing.
        Ok(about) if !about.is_file() => return Ok(()),
        Ok(_) => match fs::read(&real) {
            Ok(bytes) if str::from_utf8(&bytes).is_ok_and(report::is_report) => return Ok(()),
            Ok(_) => "is not a report, so sbst does not replace it".into(),
            Err(error) => format!("cannot be read, so sbst does not replace it: {error}"),
        },
    };
    Err(Exit::Usage
        .because(format!("{} {obstacle}", path.display()), format!("{remedy}, or move it away")))
}

/// Writes a report if its flag gave a path.
pub fn write_if_asked(path: &Option<PathBuf>, text: impl FnOnce() -> Result<String>) -> Result<()> {
    path.as_ref().map_or(Ok(()), |path| write_report(path, &text()?))
}

pub fn write_report(path: &Path, text: &str) -> Result<()> {
    // The file may have been made during the run, even by the run.
    check_replaceable(path, "give the report another path")?;
    let written = match os::own_stream(path) {
        Some(mut stream) => stream.write_all(text.as_bytes()),
        None if path.metadata().is_ok_and(|about| !about.is_file()) => fs::write(path, text),
        None => util::write_atomically(&resolved(path), text),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The file that a path leads to. Unlike with `canonicalize`, it need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    fn follow(mut real: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for part in path.components() {
            let next = util::normalise(&real.join(part));
            real = match next.read_link() {
                Ok(target) if *links < MOST_LINKS => {
                    *links += 1;
                    follow(real, &target, links)
                }
                _ => next,
            };
        }
        real
    }
    follow(std::env::current_dir().unwrap_or_default(), path, &mut 0)
}
