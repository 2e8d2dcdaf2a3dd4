//! Runs rustdoc on a crate as the build sees it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use serde::Deserialize;
use serde_json::Value;

use super::signatures::{Lines, Signatures};
use super::{Document, text};
use crate::analysis::syntax::{is, lex};
use crate::project::{self, Diagnostic, Invocation, Mirror, Toolchain, Unit};
use crate::util::{self, Edit};

/// rustdoc for the unit, or for one of its dependencies.
#[derive(Clone, Copy)]
pub struct Rustdoc<'a> {
    pub unit: &'a Unit,
    pub invocation: &'a Invocation,
    pub toolchain: &'a Toolchain,
}

impl Rustdoc<'_> {
    pub fn folder(&self, purpose: &str) -> PathBuf {
        // Two dependencies may have one name.
        let root = util::stable_hash(
            self.invocation.resolve(&self.invocation.root).as_os_str().as_encoded_bytes(),
        );
        self.unit.folder.join(format!("{purpose}-{}-{root:x}", self.invocation.crate_name()))
    }

    /// Documents the crate with some `additions` to its files, or else returns rustdoc's errors.
    pub(super) fn run(
        &self,
        purpose: &str,
        additions: &[(PathBuf, Edit)],
    ) -> Result<Result<Document, Vec<Diagnostic>>> {
        let Self { unit, invocation, toolchain } = *self;
        let name = invocation.crate_name();
        let folder = self.folder(purpose);
        let mirror = folder.join("mirror");
        let mut rustdoc = invocation.rustdoc(&toolchain.rustdoc())?;
        rustdoc.args(["--crate-name", name, "--crate-type", invocation.plain_crate_type()]);
        // JSON output is unstable, so this one process is told that it may use it.
        rustdoc.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "--output-format=json"]);
        rustdoc.args(["--document-private-items", "--document-hidden-items", "--cap-lints=allow"]);
        rustdoc.arg("--out-dir").arg(&folder);

        // rustdoc takes half a second for even the smallest crate, so its answer is kept.
        let is_the_unit = invocation.outputs == unit.invocation.outputs;
        let signatures = (is_the_unit && additions.is_empty()).then(|| Signatures::of(invocation));
        let sources = match signatures.as_ref().and_then(Signatures::hash) {
            Some(hash) => format!("{hash}{}", invocation.times_of_dependencies()),
            None => invocation.fingerprint(),
        };
        let lines = signatures.map(|it| it.lines).unwrap_or_default();
        let key = format!("{rustdoc:?}{additions:?}{}{sources}", toolchain.identity);
        let stamp = folder.join(format!("{:016x}.lines", util::stable_hash(key)));
        if !stamp.exists() {
            util::fresh_folder(&folder)?;
            rustdoc.arg(self.root_with(additions, mirror.clone())?);
            let mut said = project::compile(rustdoc, invocation)?;
            said.retain(|one| one.is_error);
            if !said.is_empty() {
                return Ok(Err(said));
            }
            util::write_atomically(&stamp, &serde_json::to_string(&lines)?)?;
        }
        let output = util::read_text(&folder.join(format!("{name}.json")))?;
        let mut reader = serde_json::Deserializer::from_str(&output);
        // Types such as typenum's nest deeply.
        reader.disable_recursion_limit();
        let json = Value::deserialize(&mut reader).context("cannot read rustdoc's JSON")?;
        // Only a format that has each crate's file can tell two versions of one apart.
        let crates = json["external_crates"].as_object().into_iter().flatten();
        let files = crates
            .filter_map(|(id, one)| Some((id.clone(), text(&one["name"]), one["path"].as_str()?)));
        let versions: BTreeMap<_, _> =
            files.map(|(id, name, file)| (id, unique_name(unit, name, file.as_ref()))).collect();
        let root_name = match invocation
            .outputs
            .iter()
            .find(|it| it.extension().is_some_and(|end| end == "rmeta"))
        {
            _ if is_the_unit => "crate".into(),
            Some(file) if !versions.is_empty() => unique_name(unit, name, file),
            _ => name.to_owned(),
        };
        let folder = invocation.folder.clone();
        let mut document = Document { json, root_name, crate_names: versions, folder, mirror };
        let then: Lines = serde_json::from_str(&util::read_text(&stamp)?)?;
        if then != lines {
            document.move_items(&then, &lines);
        }
        Ok(Ok(document))
    }

    /// The crate's root, which is in a copy if any file has to change.
    fn root_with(&self, additions: &[(PathBuf, Edit)], folder: PathBuf) -> Result<PathBuf> {
        let invocation = self.invocation;
        let mut texts = BTreeMap::new();
        for file in invocation.files() {
            let Some(text) = invocation.text_of(&file) else { continue };
            let mut found = Vec::new();
            if text.contains("cfg") {
                find_doc(lex(&text).unwrap_or_default(), false, &mut found);
            }
            // rustdoc always sets `doc`, and no build does.
            let renamed = found.into_iter().map(|word| (word, "doc_is_not_set".into()));
            let added =
                additions.iter().filter(|(to, _)| *to == file).map(|(_, edit)| edit.clone());
            let edits: Vec<_> = renamed.chain(added).collect();
            texts.extend((!edits.is_empty()).then(|| (file, util::apply_edits(&text, edits))));
        }
        if texts.is_empty() {
            return Ok(invocation.root.clone());
        }
        let mirror = Mirror::new(folder, invocation)?;
        texts.iter().try_for_each(|(file, text)| mirror.write(file, text))?;
        Ok(mirror.path(&invocation.folder.join(&invocation.root)))
    }
}

/// A crate's name, with the hash in that of its `file` if the unit depends on two crates of that name.
fn unique_name(unit: &Unit, name: &str, file: &Path) -> String {
    let namesakes = unit.dependencies.iter().filter(|(_, one)| one.crate_name() == name);
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    if namesakes.count() > 1 { stem.trim_start_matches("lib").into() } else { name.into() }
}

/// Adds the bytes of each `doc` in the predicate of a `cfg`.
fn find_doc(tokens: TokenStream, is_predicate: bool, found: &mut Vec<Range<usize>>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            found.extend((is_predicate && is(token, "doc")).then(|| token.span().byte_range()));
            continue;
        };
        let name = tokens[..at].iter().rfind(|token| !is(token, "!"));
        if name.is_some_and(|name| is(name, "cfg_attr")) {
            let mut inside = group.stream().into_iter();
            find_doc(inside.by_ref().take_while(|token| !is(token, ",")).collect(), true, found);
            find_doc(inside.collect(), false, found);
        } else {
            let is_cfg = name.is_some_and(|name| is(name, "cfg"));
            find_doc(group.stream(), is_predicate || is_cfg, found);
        }
    }
}

#[test]
fn only_the_doc_of_a_predicate_is_found() {
    let text = "#[cfg(not(doc))] #[cfg_attr(any(a, doc), doc(hidden))] #[doc = \"\"] fn doc() {}";
    let mut found = Vec::new();
    find_doc(lex(text).unwrap(), false, &mut found);
    assert_eq!(found, [10..13, 35..38]);
}
