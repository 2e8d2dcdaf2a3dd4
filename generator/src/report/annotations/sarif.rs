//! Annotations as SARIF 2.1.0, which code scanning and editors read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Annotation, Annotations, Level, RULES};
use crate::util::with_slashes;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

pub fn sarif(Annotations { command, all, is_whole }: &Annotations) -> String {
    let rules = RULES.map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": { "text": rule.title },
            "fullDescription": { "text": rule.help },
            "help": { "text": rule.help },
        })
    });
    let run = json!({
        "tool": { "driver": { "name": "sbst", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "automationDetails": { "id": format!("sbst/{command}/") },
        "invocations": [{ "executionSuccessful": is_whole }],
        "results": Vec::from_iter(all.iter().map(result)),
    });
    format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn result(Annotation { rule, level, file, line, lines }: &Annotation) -> Value {
    let level = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    // A message may have placeholders in braces, and links as Markdown writes them.
    let text = lines.join("\n").replace('{', "{{").replace('}', "}}").replace("](", "\\](");
    let place =
        json!({ "artifactLocation": artifact(file), "region": { "startLine": line.max(&1) } });
    json!({
        "ruleId": rule.id,
        "level": level,
        "message": { "text": text },
        "locations": [{ "physicalLocation": place }],
    })
}

fn artifact(file: &Path) -> Value {
    let text = with_slashes(file);
    let path = utf8_percent_encode(text.trim_start_matches('/'), RESERVED).to_string();
    match file.is_absolute() {
        true => json!({ "uri": format!("file:///{path}") }),
        false => json!({ "uri": path, "uriBaseId": "%SRCROOT%" }),
    }
}

#[cfg(unix)]
#[test]
fn no_text_becomes_a_placeholder_or_a_link() {
    let log: Value = serde_json::from_str(&sarif(&super::awkward())).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        result["message"]["text"],
        "f(\"%0A\\n::error::{{0}}\")\n[a\\](https://example.com)"
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "w/a/src/x%2Cy%3A%20%C3%A9%25.rs");
    assert_eq!(artifact(Path::new("/a b")), json!({ "uri": "file:///a%20b" }));
}
