//! Runs rustdoc, and gives lenient access to its JSON. The format changes between releases, so
//! only the fields that are needed are read, and one that is missing reads as empty.

use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::error::Exit;
use crate::progress::Logged;
use crate::project::{Invocation, Toolchain, Unit};
use crate::{os, util};

pub struct Document {
    json: Value,
    /// The first name in the paths of the document's own types: `crate`, or a dependency's real
    /// name.
    pub root_name: String,
}

impl Document {
    /// Documents the unit, or one of its dependencies.
    pub fn make(unit: &Unit, invocation: &Invocation, toolchain: &Toolchain) -> Result<Self> {
        let name = invocation.crate_name().to_owned();
        let is_own = std::ptr::eq(invocation, &unit.invocation);
        let folder =
            unit.folder.join(if is_own { "rustdoc".into() } else { format!("rustdoc-{name}") });
        let mut rustdoc = invocation.rustdoc(&toolchain.program("rustdoc"));
        rustdoc.arg(&invocation.root).args(["--crate-name", &name, "--crate-type=lib"]);
        // JSON output is unstable, so this one process is told that it may use it.
        rustdoc.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "--output-format=json"]);
        rustdoc.args(["--document-private-items", "--document-hidden-items", "--cap-lints=allow"]);
        rustdoc.arg(format!("-Cdebug-assertions={}", unit.debug_assertions));
        rustdoc.arg("--out-dir").arg(&folder);

        // rustdoc takes half a second for even the smallest crate, so its answer is kept.
        let key = format!("{rustdoc:?}{}{}", toolchain.identity, invocation.fingerprint());
        let stamp = folder.join(format!("{:016x}", util::stable_hash(key)));
        if !stamp.exists() {
            util::fresh_folder(&folder)?;
            run(rustdoc, &name)?;
            util::write(&stamp, "")?;
        }
        let text = util::read_text(&folder.join(format!("{name}.json")))?;
        let mut reader = serde_json::Deserializer::from_str(&text);
        // Types such as typenum's nest deeply.
        reader.disable_recursion_limit();
        let json = Value::deserialize(&mut reader).context("cannot read rustdoc's JSON")?;
        Ok(Self { json, root_name: if is_own { "crate".into() } else { name } })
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
        list(&self.json["paths"][id.to_string()]["path"]).iter().map(text).collect()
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

fn run(mut rustdoc: Command, name: &str) -> Result<()> {
    let help = "check that `cargo doc --document-private-items` works";
    let output = os::shield(&mut rustdoc)
        .logged_output()
        .map_err(|error| Exit::Error.because(format!("cannot run rustdoc: {error}"), help))?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(()),
        false => Err(Exit::Error.because(format!("rustdoc cannot read `{name}`:\n{said}"), help)),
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

/// Attributes have been strings, debug output and objects, but always name themselves.
pub fn has_attribute(item: &Value, name: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    list(&item["attrs"])
        .iter()
        .any(|attribute| plain(&attribute.to_string()).contains(&plain(name)))
}
