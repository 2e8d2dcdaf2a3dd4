//! Reads the makefile in which rustc lists what a crate was made from.

#[derive(Debug, Default, PartialEq)]
pub struct DepInfo {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// The names that `env!` and `option_env!` asked for.
    pub variables: Vec<String>,
}

/// Each input also stands alone as a rule with no prerequisites, so no list needs splitting.
pub fn parse(text: &str) -> DepInfo {
    let mut info = DepInfo::default();
    for line in text.lines() {
        if let Some(variable) = line.strip_prefix("# env-dep:") {
            info.variables.extend(variable.split('=').next().map(String::from));
        } else if let Some(input) = line.strip_suffix(':') {
            info.inputs.push(input.replace("\\ ", " "));
        } else if let Some((output, _)) = line.split_once(": ") {
            info.outputs.push(output.replace("\\ ", " "));
        }
    }
    info
}

#[test]
fn paths_may_have_spaces() {
    let text = "/t/a b.rlib: my\\ crate/lib.rs x.txt\n\nmy\\ crate/lib.rs:\nx.txt:\n\n# env-dep:SITE=a: b\n";
    let info = parse(text);
    assert_eq!(info.inputs, ["my crate/lib.rs", "x.txt"]);
    assert_eq!(info.outputs, ["/t/a b.rlib"]);
    assert_eq!(info.variables, ["SITE"]);
}
