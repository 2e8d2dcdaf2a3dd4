//! Writes the tests of one function as the body of a Rust file.

use heck::ToSnakeCase;
use sbst::abi::Datum;
use sbst_search::Value;

use super::arguments::{self, Arguments, Borrowed};
use super::assertions::{Asserter, Place};
use super::names::{Dialect, Names};
use super::{Intent, Subject, Test, literal, naming};
use crate::catalogue::ItemPath;
use crate::execute::{Failure, FailureKind, Outcome};
use crate::plan::{Call, View};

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
pub fn call_text(call: &Call, input: &Value) -> String {
    let dialect = Dialect { root: "crate".into(), ..Dialect::default() };
    spell_call(call, input, Borrowed::Inline, &mut Names::new(&dialect)).0
}

/// The views of what a call gives: its result, and then each `&mut` argument.
pub(super) fn observed_views<'c>(call: &'c Call, input: &Value) -> Vec<&'c View> {
    let (_, arguments) =
        spell_call(call, input, Borrowed::ChangedInVariables, &mut Names::new(&Dialect::default()));
    [&call.result].into_iter().chain(arguments.lent.into_iter().map(|(_, view)| view)).collect()
}

pub(super) fn asserts_anything(call: &Call, test: &Test) -> bool {
    let statements = body(call, test, &mut Names::new(&Dialect::default()));
    statements.iter().any(|statement| statement.starts_with("assert"))
}

pub fn render(subject: &Subject, tests: &[Test], dialect: &Dialect) -> RenderedFile {
    let mut names = Names::new(dialect);
    let bodies: Vec<_> = tests.iter().map(|test| body(subject.call, test, &mut names)).collect();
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
        format!("{function}_{}", naming::behaviour(&subject.call.result, &test.outcome))
    };
    let mut given: Vec<String> = Vec::new();
    for test in tests {
        let mut name = plain(test);
        if name.ends_with("_returns")
            || tests.iter().filter(|other| plain(other) == name).count() > 1
        {
            let written = arguments::write(
                &subject.call.arguments,
                &test.input,
                Borrowed::Inline,
                &mut names.clone(),
            );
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

fn spell_call<'c>(
    call: &'c Call,
    input: &Value,
    borrowed: Borrowed,
    names: &mut Names,
) -> (String, Arguments<'c>) {
    let mut function = names.item(&call.item);
    function.extend(call.associated.iter().map(|name| format!("::{}", ItemPath::identifier(name))));
    let arguments = arguments::write(&call.arguments, input, borrowed, names);
    (format!("{function}({})", arguments.expressions.join(", ")), arguments)
}

/// A call whose result is not wanted.
fn discarded(call: &Call, text: &str) -> String {
    match &call.result {
        View::Never => format!("{text};"),
        View::Tuple(fields) if fields.is_empty() => format!("{text};"),
        _ => format!("let _ = {text};"),
    }
}

fn body(call: &Call, test: &Test, names: &mut Names) -> Vec<String> {
    match &test.outcome {
        Outcome::Returned(data) => {
            let remark = test.remark.map(|remark| format!("// {remark}"));
            remark.into_iter().chain(checks(call, &test.input, data, names)).collect()
        }
        Outcome::Failed(failure) => {
            let statement =
                discarded(call, &spell_call(call, &test.input, Borrowed::Inline, names).0);
            match failure.kind {
                FailureKind::Hang => within_time(&statement, names),
                FailureKind::Exit => in_child_process(&statement, names),
                _ => vec![statement],
            }
        }
    }
}

fn checks(call: &Call, input: &Value, data: &[Datum], names: &mut Names) -> Vec<String> {
    let assert = |text: &str, view, datum: Option<&Datum>, taken: &[String], names: &mut Names| {
        let mut asserter = Asserter { names, statements: Vec::new(), taken: taken.to_vec() };
        datum.inspect(|datum| asserter.assert(&Place::new(text), view, datum));
        asserter.statements
    };
    // A result that takes several assertions needs a variable, and must not outlive what it borrows.
    let count = assert("result", &call.result, data.first(), &[], &mut names.clone()).len();
    let borrowed =
        if count > 1 { Borrowed::OwnedInVariables } else { Borrowed::ChangedInVariables };
    let (text, Arguments { mut statements, lent, .. }) = spell_call(call, input, borrowed, names);
    let taken: Vec<_> =
        lent.iter().map(|(name, _)| name.clone()).chain(["result".into()]).collect();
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
