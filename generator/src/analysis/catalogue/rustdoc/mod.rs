//! Runs rustdoc, and gives lenient access to its JSON. The format changes between releases, so
//! only the fields that are needed are read, and one that is missing reads as empty.

mod const_arguments;
mod constants;
mod run;
mod signatures;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

pub use constants::{Evaluated, Question, evaluate};
pub use run::Rustdoc;

use crate::error::Exit;
use crate::project::Mirror;
use crate::util::{self, Edit};
use signatures::Lines;

pub struct Document {
    json: Value,
    /// The first name in the paths of the document's own types: `crate`, or a dependency's real
    /// name.
    pub root_name: String,
    /// The same for the other crates, by their numbers.
    crate_names: BTreeMap<String, String>,
    /// The folder that relative paths start from, and that of any copy which rustdoc has read.
    folder: PathBuf,
    mirror: PathBuf,
}

impl Document {
    /// Documents the unit, or one of its dependencies.
    pub fn make(rustdoc: Rustdoc) -> Result<Self> {
        let mut document = Self::read(rustdoc, "rustdoc", &[])?;
        const_arguments::resolve(&mut document, rustdoc)?;
        Ok(document)
    }

    /// Documents the unit with its test code, but without the generated tests.
    pub fn of_test_code(rustdoc: Rustdoc) -> Result<Self> {
        let emptied = rustdoc.unit.generated_test_code().map(|file| {
            Ok((util::normalise(file), (0..util::read_text(file)?.len(), String::new())))
        });
        Self::read(rustdoc, "test-code", &emptied.collect::<Result<Vec<_>>>()?)
    }

    fn read(rustdoc: Rustdoc, purpose: &str, edits: &[(PathBuf, Edit)]) -> Result<Self> {
        rustdoc.run(purpose, edits)?.map_err(|errors| {
            let said: String = errors.into_iter().map(|error| error.rendered).collect();
            Exit::Error.because(
                format!("rustdoc cannot read `{}`:\n{said}", rustdoc.invocation.crate_name()),
                "check that `cargo doc --document-private-items` works",
            )
        })
    }

    /// Moves each item from its lines when rustdoc ran to those that it has `now`.
    fn move_items(&mut self, then: &Lines, now: &Lines) {
        let mut index = self.json["index"].take();
        for item in index.as_object_mut().into_iter().flat_map(|index| index.values_mut()) {
            let Some(file) = self.file(item) else { continue };
            for end in ["/span/begin/0", "/span/end/0"] {
                if let Some(line) = item.pointer_mut(end)
                    && let Some(new) =
                        line.as_u64().and_then(|it| then.moved(now, &file, it as usize))
                {
                    *line = new.into();
                }
            }
        }
        self.json["index"] = index;
    }

    pub fn format_version(&self) -> Option<u64> {
        self.json["format_version"].as_u64()
    }

    /// The file that an item is written in.
    pub fn file(&self, item: &Value) -> Option<PathBuf> {
        let file = Mirror::original(&self.mirror, Path::new(item["span"]["filename"].as_str()?));
        Some(util::normalise(&self.folder.join(file)))
    }

    pub fn root(&self) -> &Value {
        self.item(&self.json["root"])
    }

    pub fn item(&self, id: &Value) -> &Value {
        &self.json["index"][id.to_string()]
    }

    /// The items whose ids are in a list.
    pub fn items<'a>(&'a self, ids: &'a Value) -> impl Iterator<Item = &'a Value> {
        list(ids).iter().map(|id| self.item(id))
    }

    /// The crate's own items of one kind, in the order that rustdoc met them.
    pub fn own(&self, kind: &str) -> Vec<&Value> {
        let all = self.json["index"].as_object().into_iter().flat_map(|index| index.values());
        let mut own: Vec<_> =
            all.filter(|item| item["crate_id"] == 0 && !item["inner"][kind].is_null()).collect();
        own.sort_by_key(|item| item["id"].as_u64());
        own
    }

    /// The path at which an item of any crate is defined, starting with the crate.
    pub fn definition_path(&self, id: &Value) -> Vec<&str> {
        let summary = &self.json["paths"][id.to_string()];
        let mut path: Vec<_> = list(&summary["path"]).iter().map(text).collect();
        if let Some((root, name)) =
            path.first_mut().zip(self.crate_names.get(&summary["crate_id"].to_string()))
        {
            *root = name;
        }
        path
    }

    pub fn is_foreign_trait(&self, id: &Value) -> bool {
        !self.is_own(id) && self.json["paths"][id.to_string()]["kind"] == "trait"
    }

    pub fn is_alias(&self, id: &Value) -> bool {
        self.json["paths"][id.to_string()]["kind"] == "type_alias"
    }

    pub fn is_own(&self, id: &Value) -> bool {
        self.item(id)["crate_id"] == 0
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The tag and the contents of an enum, whichever way serde wrote it.
pub fn tagged(value: &Value) -> (&str, &Value) {
    match value.as_object().and_then(|fields| fields.iter().next()) {
        Some((tag, contents)) => (tag, contents),
        None => (text(value), &Value::Null),
    }
}

/// Whether an item has an attribute, given as its name and any word in its parentheses.
///
/// Attributes have been strings, debug output and objects, but always start with their name.
pub fn has_attribute(item: &Value, wanted: &[&str]) -> bool {
    let plain = |word: &str| word.to_lowercase().replace('_', "");
    list(&item["attrs"]).iter().any(|attribute| {
        let source = text(attribute.get("other").unwrap_or(attribute));
        let outside_strings = source.trim_start_matches("#[attr =").split('"').step_by(2);
        let words =
            outside_strings.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).map(plain).collect();
        words.first() == Some(&plain(wanted[0]))
            && wanted.iter().all(|it| words.contains(&plain(it)))
    })
}

#[test]
fn an_attribute_is_known_by_its_name_and_not_by_a_word_in_it() {
    let has = |attribute: Value, wanted| {
        has_attribute(&serde_json::json!({ "attrs": [attribute] }), wanted)
    };
    let other = |source: &str| serde_json::json!({ "other": source });
    for spelling in ["non_exhaustive", "#[non_exhaustive]", "#[attr = NonExhaustive(span)]"] {
        assert!(has(spelling.into(), &["non_exhaustive"]));
    }
    assert!(!has(other("#[allow(clippy::manual_non_exhaustive)]"), &["non_exhaustive"]));
    assert!(has(other("#[doc(inline, hidden)]"), &["doc", "hidden"]));
    assert!(!has(other("#[doc(alias = \"hidden\")]"), &["doc", "hidden"]));
}
