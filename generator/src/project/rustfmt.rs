//! Formats generated files with the project's own rustfmt and settings.

use std::process::{Command, Stdio};

use anyhow::Result;

use super::unit::Unit;
use crate::progress::Logged;
use crate::{os, util};

/// Formats each text in place. Without a rustfmt they stay as they are, which is valid Rust too.
pub fn format(texts: &mut [String], unit: &Unit) -> Result<()> {
    if texts.is_empty() {
        return Ok(());
    }
    let folder = unit.folder.join("rustfmt");
    util::fresh_folder(&folder)?;
    let paths: Vec<_> = (0..texts.len()).map(|at| folder.join(format!("{at}.rs"))).collect();
    paths.iter().zip(&*texts).try_for_each(|(path, text)| util::write(path, text))?;

    let root = unit.package_root();
    let mut rustfmt = Command::new(std::env::var_os("RUSTFMT").unwrap_or_else(|| "rustfmt".into()));
    rustfmt.current_dir(&root).args(["--edition", unit.edition()]).args(&paths);
    let mut settings = root
        .ancestors()
        .flat_map(|folder| ["rustfmt.toml", ".rustfmt.toml"].map(|name| folder.join(name)));
    if let Some(settings) = settings.find(|path| path.is_file()) {
        rustfmt.arg("--config-path").arg(settings);
    }
    if os::shield(&mut rustfmt).stdin(Stdio::null()).logged_output().is_ok() {
        for (path, text) in paths.iter().zip(texts) {
            *text = util::read_text(path)?;
        }
    }
    Ok(())
}

/// Formats each edited text whose original, the first of its pair, was formatted. Any other keeps
/// the layout that its author gave it.
pub fn format_edits(edits: Vec<[String; 2]>, unit: &Unit) -> Result<Vec<String>> {
    let mut formatted = edits.concat();
    format(&mut formatted, unit)?;
    let choose = |([old, new], formatted): ([String; 2], &[String])| {
        if old == formatted[0] { formatted[1].clone() } else { new }
    };
    Ok(edits.into_iter().zip(formatted.chunks(2)).map(choose).collect())
}
