//! Runs rustc, and reads what it complains of and where.

use std::collections::BTreeSet;
use std::io::{Read, Seek};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cargo_metadata::diagnostic::{self, DiagnosticLevel};
use serde::{Deserialize, Serialize};

use super::invocation::Invocation;
use crate::os;
use crate::progress::Logged;

/// How often code has to be compiled until all its errors have shown. An unresolved name hides the
/// errors of types, and those hide the errors of borrows.
pub const ROUNDS_OF_ERRORS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub rendered: String,
    /// The name of the lint, or the error code.
    pub code: String,
    /// The places that the diagnostic names, the most direct first.
    pub places: Vec<DiagnosticPlace>,
}

impl Diagnostic {
    /// The symbols that the linker has found no definition of, in the words of LLVM's, GNU's, Apple's or
    /// Microsoft's.
    pub fn undefined_symbols(&self) -> impl Iterator<Item = &str> {
        self.rendered.lines().filter_map(|line| {
            let of_gnu = || line.split_once("undefined reference to `")?.1.strip_suffix('\'');
            let of_apple = || line.trim().strip_prefix("\"_")?.strip_suffix("\", referenced from:");
            let of_microsoft =
                || line.split_once("unresolved external symbol ")?.1.split_whitespace().next();
            let of_llvm = line.split_once("undefined symbol: ").map(|(_, name)| name);
            of_llvm.or_else(of_gnu).or_else(of_apple).or_else(of_microsoft)
        })
    }
}

/// Adds the symbols that nothing defines to the `known` ones. Returns whether any is new.
pub fn add_undefined(said: &[Diagnostic], known: &mut BTreeSet<String>) -> bool {
    let count = known.len();
    known.extend(said.iter().flat_map(Diagnostic::undefined_symbols).map(String::from));
    known.len() > count
}

#[derive(Serialize, Deserialize)]
pub struct DiagnosticPlace {
    pub file: PathBuf,
    pub bytes: Range<usize>,
    pub is_primary: bool,
    pub line: usize,
    pub in_expansion: bool,
}

pub(super) fn is_error(said: &diagnostic::Diagnostic) -> bool {
    matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
}

/// Runs rustc, and returns the errors and warnings. There is an error exactly if the compilation
/// failed.
pub fn compile(mut rustc: Command, invocation: &Invocation) -> Result<Vec<Diagnostic>> {
    let output = prepare(&mut rustc).logged_output().context("cannot run rustc")?;
    read(output.status, &output.stderr, invocation)
}

/// As [`compile`], but there is no answer if rustc takes longer than `time`.
pub(super) fn compile_within(
    mut rustc: Command,
    invocation: &Invocation,
    time: Duration,
) -> Result<Option<Vec<Diagnostic>>> {
    let mut file = os::memory_file()?;
    prepare(&mut rustc).stdin(Stdio::null()).stdout(Stdio::null()).stderr(file.try_clone()?);
    let mut child = rustc.logged_spawn().context("cannot run rustc")?;
    let Some(status) = os::wait_at_most(&mut child, time)? else { return Ok(None) };
    let mut stderr = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut stderr)?;
    read(status, &stderr, invocation).map(Some)
}

fn prepare(rustc: &mut Command) -> &mut Command {
    os::shield(rustc).arg("--error-format=json")
}

fn read(status: ExitStatus, stderr: &[u8], invocation: &Invocation) -> Result<Vec<Diagnostic>> {
    let stderr = String::from_utf8_lossy(stderr);
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for line in stderr.lines() {
        let Ok(said) = serde_json::from_str::<diagnostic::Diagnostic>(line) else { continue };
        let mut spans: Vec<_> = said.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        spans.extend(said.children.iter().flat_map(|child| &child.spans));
        let chains = spans.into_iter().flat_map(|span| {
            std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
        });
        let places = chains.map(|span| DiagnosticPlace {
            file: invocation.resolve(&span.file_name),
            bytes: span.byte_start as usize..span.byte_end as usize,
            is_primary: span.is_primary,
            line: span.line_start,
            in_expansion: span.expansion.is_some(),
        });
        let places: Vec<_> = places.collect();
        // An error in a generic function is followed by a note of the call that gave it its types.
        if said.level == DiagnosticLevel::Note
            && let Some(error) = diagnostics.last_mut().filter(|last| last.is_error)
        {
            error.places.extend(places);
            continue;
        }
        diagnostics.push(Diagnostic {
            is_error: is_error(&said),
            places,
            code: said.code.map(|code| code.code).unwrap_or_default(),
            message: said.message,
            rendered: said.rendered.unwrap_or_default(),
        });
    }
    drop_summary(&mut diagnostics);
    if !status.success() && !diagnostics.iter().any(|said| said.is_error) {
        bail!("rustc ended with {status}:\n{stderr}");
    }
    Ok(diagnostics)
}

/// rustc's last error only counts the others. It has neither a code nor a place.
fn drop_summary(diagnostics: &mut Vec<Diagnostic>) {
    let errors: Vec<_> = (0..diagnostics.len()).filter(|&at| diagnostics[at].is_error).collect();
    if let [_, .., last] = errors[..]
        && diagnostics[last].code.is_empty()
        && diagnostics[last].places.is_empty()
    {
        diagnostics.remove(last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_summary(said: &[(bool, &str)]) -> usize {
        let diagnostic = |&(is_error, code): &(bool, &str)| Diagnostic {
            is_error,
            message: String::new(),
            rendered: String::new(),
            code: code.into(),
            places: Vec::new(),
        };
        let mut diagnostics: Vec<_> = said.iter().map(diagnostic).collect();
        drop_summary(&mut diagnostics);
        diagnostics.iter().filter(|said| said.is_error).count()
    }

    #[test]
    fn an_undefined_symbol_is_read_from_each_linker() {
        let rendered = "rust-lld: error: undefined symbol: a\nx.o: undefined reference to `b'\n  \"_c\", referenced from:\n\
            x.o : error LNK2019: unresolved external symbol d referenced in function e\r\n";
        let (message, code, places) = Default::default();
        let said = Diagnostic { is_error: true, message, rendered: rendered.into(), code, places };
        assert_eq!(Vec::from_iter(said.undefined_symbols()), ["a", "b", "c", "d"]);
    }

    #[test]
    fn the_count_of_errors_is_dropped_but_never_the_only_error() {
        assert_eq!(after_summary(&[(true, "E0308"), (true, ""), (false, "")]), 1);
        assert_eq!(after_summary(&[(false, "unused"), (true, "")]), 1);
        assert_eq!(after_summary(&[(true, ""), (true, "E0308")]), 2);
    }
}
