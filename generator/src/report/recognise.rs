//! Tells a report from any other file, by its content.

use serde_json::{Deserializer, Value};

use super::{annotations, markdown};

/// The fields that each kind of JSON report has had in every release.
const JSON_FIELDS: [&[&str]; 6] = [
    &["schema", "seed", "patches", "suspicious"],
    &["schema", "seed", "targets", "findings"],
    &["schema", "seed", "fitness", "verdict", "branches"],
    // An experiment's manifest, traces and statistics.
    &["format", "sbst", "started", "configuration"],
    &["instance", "solver", "seed", "evaluation", "value"],
    &["solvers", "friedman"],
];
const LCOV_KEYS: [&str; 15] = [
    "TN", "SF", "VER", "FN", "FNL", "FNA", "FNDA", "FNF", "FNH", "BRDA", "BRF", "BRH", "DA", "LF",
    "LH",
];

/// An empty text is one too, as it is the tracefile of no function.
pub fn is_report(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim();
    text.is_empty()
        || (text.starts_with(markdown::START) && text.ends_with(markdown::END))
        || is_json(text)
        || is_page(text)
        || is_lcov(text)
        || is_summary(text)
        || annotations::is_annotations(text)
}

fn is_json(text: &str) -> bool {
    let is_known = |value: Value| {
        let runs = value["runs"].as_array().filter(|runs| runs.len() == 1);
        runs.is_some_and(|runs| runs[0]["tool"]["driver"]["name"] == "sbst")
            || JSON_FIELDS
                .iter()
                .any(|fields| fields.iter().all(|field| value.get(field).is_some()))
    };
    Deserializer::from_str(text).into_iter().all(|value| value.is_ok_and(is_known))
}

fn is_page(text: &str) -> bool {
    text.starts_with("<!DOCTYPE html><html")
        && text.contains(" · sbst</title><style>")
        && text.ends_with("</html>")
}

fn is_lcov(text: &str) -> bool {
    const END: &str = "end_of_record";
    let is_entry =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| LCOV_KEYS.contains(&key));
    text.ends_with(END) && text.lines().all(|line| line == END || is_entry(line))
}

/// An experiment's table.
fn is_summary(text: &str) -> bool {
    text.starts_with("instance,solver,valid_runs,")
}

#[test]
fn a_file_that_only_resembles_a_report_is_none() {
    assert!(is_report("SF:a.rs\r\nDA:1,1\r\nend_of_record\r\n"));
    for text in [
        "SF:a.rs\nmy note\nend_of_record\n",
        "{\"schema\": 1, \"targets\": []}",
        "<!DOCTYPE html><html><title>About sbst</title></html>",
        "[]",
        "<!-- sbst report -->\n<!-- end of sbst report -->\nmy note\n",
    ] {
        assert!(!is_report(text), "{text}");
    }
}
