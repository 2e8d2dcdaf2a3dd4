//! Finds and reads the files that an experiment names.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::mistake::Mistake;
use super::yaml::Node;

/// Reads a file as text without a byte order mark. UTF-16 is accepted, because Windows PowerShell
/// saves files that way.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > most_bytes {
        return Err(format!("it has more than {} MiB", most_bytes >> 20));
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
        char::decode_utf16(units).collect::<Result<String, _>>().map_err(|error| error.to_string())
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            format!("line {} is not UTF-8", before.split(|&byte| byte == b'\n').count())
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The paths that a pattern matches, sorted. `*` stays within a folder, and `**` crosses them. No
/// wildcard leads into a hidden folder, or into one that cargo builds in.
pub fn expand(node: &Node, folder: &Path) -> Result<Vec<PathBuf>, Mistake> {
    let text = node.text()?;
    if folder.join(text).exists() {
        return Ok(vec![folder.join(text)]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(text);
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options).map_err(|error| {
        node.mistake(
            format!("`{text}` is no valid pattern: {}", error.msg),
            "`**` has to be a whole part of the path, as in `a/**/*.json`",
        )
    })?;
    let is_built = |path: &Path| {
        let mut inside = path.ancestors().take_while(|above| !folder.starts_with(above));
        inside.any(|above| above.join("CACHEDIR.TAG").exists())
    };
    Ok(paths.flatten().filter(|path| !is_built(path)).collect())
}

/// A path as the experiment's file would spell it.
pub fn shown(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
