//! Writes the tests of one function as the body of a Rust file.

use heck::ToSnakeCase;
use sbst::abi::Datum;
use sbst_search::Value;

use super::arguments::{self, Borrowed, Written};
use super::assertions::{Asserter, Place};
use super::names::{Dialect, Names};
use super::{Intent, Subject, Test, literal, naming};
use crate::execute::{Failure, FailureKind, Outcome};
use crate::plan::{Variation, View};

/// How long the reproduction of a hang waits.
pub const HANG_SECONDS: u64 = 2;
/// Set for the child process in which the reproduction of an `exit` makes its call.
pub const CHILD_VARIABLE: &str = "IN_CHILD_PROCESS";
const LONGEST_EXPECTED_MESSAGE: usize = 80;

pub struct RenderedFile {
    pub text: String,
    /// The name of each test, in order.
    pub test_names: Vec<String>,
}

/// A call as one expression, for reports.
pub fn call_text(subject: &Subject, input: &Value) -> String {
    let dialect = Dialect { root: "crate".into(), ..Dialect::default() };
    let Written { statements, call, .. } =
        arguments::write(subject, input, Borrowed::Inline, &mut Names::new(&dialect));
    if statements.is_empty() { call } else { format!("{{ {} {call} }}", statements.join(" ")) }
}

/// The views of what a call gives: its result, and then each `&mut` argument.
pub(super) fn observed_views<'c>(subject: &Subject<'c>, input: &Value) -> Vec<&'c View> {
    let written = arguments::write(
        subject,
        input,
        Borrowed::ChangedInVariables,
        &mut Names::new(&Dialect::default()),
    );
    [&subject.call.variation(input).0.result]
        .into_iter()
        .chain(written.lent.into_iter().map(|(_, view)| view))
        .collect()
}

pub(super) fn asserts_anything(subject: &Subject, test: &Test) -> bool {
    let statements = body(subject, test, &mut Names::new(&Dialect::default()));
    statements.iter().any(|statement| statement.starts_with("assert"))
}

pub fn render(subject: &Subject, tests: &[Test], dialect: &Dialect) -> RenderedFile {
    let mut names = Names::new(dialect);
    let bodies: Vec<_> = tests.iter().map(|test| body(subject, test, &mut names)).collect();
    let test_names = test_names(subject, tests, &names);
    let mut text = names.preamble();
    for ((test, name), body) in tests.iter().zip(&test_names).zip(bodies) {
        let body: String = body.iter().map(|statement| format!("    {statement}\n")).collect();
        text += &format!("\n#[test]\n{}fn {name}() {{\n{body}}}\n", attributes(test));
    }
    RenderedFile { text, test_names }
}

fn test_names(subject: &Subject, tests: &[Test], names: &Names) -> Vec<String> {
    let function = Some(subject.function.name.to_snake_case())
        .filter(|name| name.starts_with(char::is_alphabetic));
    let function = function.unwrap_or_else(|| "it".into());
    let plain = |test: &Test| {
        format!(
            "{function}_{}",
            naming::behaviour(&subject.call.variation(&test.input).0.result, &test.outcome)
        )
    };
    let mut given: Vec<String> = Vec::new();
    for test in tests {
        let mut name = plain(test);
        if name.ends_with("_returns")
            || tests.iter().filter(|other| plain(other) == name).count() > 1
        {
            let written =
                arguments::write(subject, &test.input, Borrowed::Inline, &mut names.clone());
            if let Some(words) = naming::circumstances(&written.expressions) {
                name = format!("{}_for_{words}", name.trim_end_matches("_returns"));
            }
        }
        let is_free = |name: &String| !given.contains(name) && !names.is_imported(name);
        given.push(naming::numbered(&name).find(is_free).unwrap_or_default());
    }
    given
}

fn attributes(test: &Test) -> String {
    let Some(Failure { message, place, .. }) = test.failure() else { return String::new() };
    let line = message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default();
    let line: String = line.chars().take(LONGEST_EXPECTED_MESSAGE).collect();
    if test.is_reproduction() {
        let reason = if line.is_empty() && place.is_some() { "it panics" } else { &line };
        return format!("#[ignore = {}]\n", literal::string(&format!("likely bug: {reason}")));
    }
    let profile = match test.intent {
        Some(Intent::DebugOnly) => "#[cfg(debug_assertions)]\n",
        Some(Intent::Poisons) => "#[ignore = \"it poisons a lock that other tests may need\"]\n",
        _ => "",
    };
    match line.as_str() {
        "" => format!("{profile}#[should_panic]\n"),
        line => format!("{profile}#[should_panic(expected = {})]\n", literal::string(line)),
    }
}

/// A call whose result is not wanted.
fn discarded(call: &Variation, text: &str) -> String {
    match &call.result {
        View::Never => format!("{text};"),
        View::Tuple(fields) if fields.is_empty() => format!("{text};"),
        _ => format!("let _ = {text};"),
    }
}

fn body(subject: &Subject, test: &Test, names: &mut Names) -> Vec<String> {
    match &test.outcome {
        Outcome::Returned(data) => {
            let remark = test.remark.map(|remark| format!("// {remark}"));
            remark.into_iter().chain(checks(subject, &test.input, data, names)).collect()
        }
        Outcome::Failed(failure) => {
            let Written { mut statements, call, .. } =
                arguments::write(subject, &test.input, Borrowed::Inline, names);
            statements.push(discarded(subject.call.variation(&test.input).0, &call));
            let statement = statements.join(" ");
            match failure.kind {
                FailureKind::Hang => within_time(&statement, names),
                FailureKind::Exit => in_child_process(&statement, names),
                _ => statements,
            }
        }
    }
}

fn checks(subject: &Subject, input: &Value, data: &[Datum], names: &mut Names) -> Vec<String> {
    let (call, _) = subject.call.variation(input);
    let assert = |text: &str, view, datum: Option<&Datum>, taken: &[String], names: &mut Names| {
        let mut asserter = Asserter { names, statements: Vec::new(), taken: taken.to_vec() };
        datum.inspect(|datum| asserter.assert(&Place::new(text), view, datum));
        asserter.statements
    };
    // A result that takes several assertions needs a variable, and must not outlive what it borrows.
    let count = assert("result", &call.result, data.first(), &[], &mut names.clone()).len();
    let count = if call.is_operator { 2 * count } else { count };
    let borrowed =
        if count > 1 { Borrowed::OwnedInVariables } else { Borrowed::ChangedInVariables };
    let Written { mut statements, call: text, lent, variables: taken, .. } =
        arguments::write(subject, input, borrowed, names);
    match count {
        0 => statements.push(discarded(call, &text)),
        1 => statements.extend(assert(&text, &call.result, data.first(), &taken, names)),
        _ => {
            statements.push(format!("let result = {text};"));
            statements.extend(assert("result", &call.result, data.first(), &taken, names));
        }
    }
    // A later variable may still borrow an earlier one, so it is checked first.
    let is_nested = lent.iter().any(|(name, _)| {
        statements.iter().any(|s| s.starts_with("let mut") && s.contains(&format!("&mut {name}")))
    });
    let mut changed: Vec<_> = lent.iter().zip(data.iter().skip(1)).collect();
    if is_nested {
        changed.reverse();
    }
    for ((variable, view), datum) in changed {
        statements.extend(assert(variable, view, Some(datum), &taken, names));
    }
    statements
}

fn within_time(statement: &str, names: &mut Names) -> Vec<String> {
    let limit = format!("{}::from_secs({HANG_SECONDS})", names.std("time::Duration"));
    vec![
        format!("let (done, finished) = {}();", names.std("sync::mpsc::channel")),
        format!("let _ = {}(move || {{ {statement} done.send(()) }});", names.std("thread::spawn")),
        format!("{}(finished.recv_timeout({limit}), Ok(()));", names.macro_call("assert_eq")),
    ]
}

fn in_child_process(statement: &str, names: &mut Names) -> Vec<String> {
    let command = format!(
        "{}::new({}().unwrap())",
        names.std("process::Command"),
        names.std("env::current_exe")
    );
    vec![
        "// An exit can look like success, so the call is made in a second run of this test."
            .into(),
        format!(
            "if {}({CHILD_VARIABLE:?}).is_some() {{ {statement} return; }}",
            names.std("env::var_os")
        ),
        format!("let test = {}();", names.std("thread::current")),
        format!("let mut child = {command};"),
        format!(
            "let run = child.args([\"--ignored\", \"--exact\", test.name().unwrap()]).env({CHILD_VARIABLE:?}, \"1\");"
        ),
        "let output = run.output().unwrap().stdout;".into(),
        format!(
            "{}({}::from_utf8_lossy(&output).contains(\"1 passed\"));",
            names.macro_call("assert"),
            names.prelude("string::String")
        ),
    ]
}
