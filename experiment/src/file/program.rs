//! Reads the `command` and the `sources` of a solver or of a problem.

use std::path::{Path, PathBuf};

use super::mistake::Mistake;
use super::paths::{expand, shown};
use super::yaml::Table;

/// The words of the command, and the paths of its sources.
pub fn read(keys: &Table, folder: &Path) -> Result<(Vec<String>, Vec<String>), Mistake> {
    let command = keys.required("command")?;
    let words = command.texts()?;
    if words[0].contains(' ') && !folder.join(&words[0]).exists() {
        return Err(command.mistake(
            "no shell splits it into words",
            "give a list, as in `[python3, solver.py]`",
        ));
    }
    // Unless the entry lists them, the sources are the files that its command names.
    let mut files: Vec<PathBuf> = words.iter().map(|word| folder.join(word)).collect();
    if let Some(patterns) = keys.get("sources") {
        files.clear();
        for pattern in patterns.list()? {
            let found = expand(&pattern, folder)?;
            if !found.iter().any(|path| path.is_file()) {
                return Err(pattern.mistake(
                    format!("`{}` matches no file", pattern.text()?),
                    "give its path from this file",
                ));
            }
            files.extend(found);
        }
    }
    let sources =
        files.iter().filter(|path| path.is_file()).map(|path| shown(path, folder)).collect();
    Ok((words, sources))
}
