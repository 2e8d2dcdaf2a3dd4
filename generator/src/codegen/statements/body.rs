//! Writes one case as statements: its call, and the assertions on what came of it.

use sbst_search::Value;

use super::arguments::{self, Borrowed, Manner, Written};
use super::assertions::{Asserter, Operand};
use super::replay::replay_statements;
use super::{expected, width};
use crate::codegen::names::{Dialect, Names};
use crate::model::{
    CHILD_VARIABLE, Constructor, FailureKind, HANG_SECONDS, Observed, Outcome, ResultShape, Target,
    TestCase, Variation,
};

/// The statements that prepare and make the call of a case, for reports.
pub fn call_lines(target: &Target, case: &TestCase) -> Vec<String> {
    let dialect = Dialect::of_reports();
    let names = &mut Names::new(&dialect);
    if let Some(replay) = &case.replay {
        let [way, _] = replay_statements(replay, target, names);
        return way;
    }
    let Written { statements, call, .. } =
        arguments::write(target, &case.input, Borrowed::Inline.into(), names);
    statements.into_iter().chain([if target.is_law { call } else { call + ";" }]).collect()
}

/// A call as one expression, for reports.
pub fn call_text(target: &Target, input: &Value) -> String {
    let Written { statements, call, .. } = arguments::write(
        target,
        input,
        Borrowed::Inline.into(),
        &mut Names::new(&Dialect::of_reports()),
    );
    let is_expression = statements.is_empty() && !target.is_law;
    if is_expression {
        call
    } else {
        format!("{{ {} }}", [statements, vec![call]].concat().join(" "))
    }
}

/// Whether a call depends on the answers of a double.
pub fn has_doubles(target: &Target, input: &Value) -> bool {
    let dialect = Dialect::of_reports();
    let mut names = Names::new(&dialect);
    arguments::write(target, input, Borrowed::Inline.into(), &mut names);
    names.into_needs().has_doubles
}

pub fn statements(target: &Target, case: &TestCase, names: &mut Names) -> Vec<String> {
    if let Some(replay) = &case.replay {
        return replay_statements(replay, target, names).concat();
    }
    match &case.outcome {
        Outcome::Returned(values) => {
            let spell = |(names_arguments, names_result), names: &mut Names| {
                checks(target, case, values, (names_arguments, names_result), names)
            };
            let choices = [(false, false), (true, false), (false, true), (true, true)].into_iter();
            let choices = choices.take(if case.is_cautious { 1 } else { usize::MAX });
            let shortest =
                choices.min_by_key(|&choice| width::lines(&spell(choice, &mut names.clone())));
            let remark = case.remark.map(|remark| format!("// {remark}"));
            remark.into_iter().chain(spell(shortest.unwrap_or_default(), names)).collect()
        }
        Outcome::Failed(failure) => {
            let Written { mut statements, call, .. } =
                arguments::write(target, &case.input, Borrowed::Inline.into(), names);
            let variation = target.variation(&case.input).0;
            statements.push(if target.is_law { call } else { discarded(variation, &call) });
            let statement = statements.join(" ");
            match failure.kind {
                FailureKind::Hang => within_time(&statement, names),
                FailureKind::Exit => in_child_process(&statement, names),
                _ => statements,
            }
        }
    }
}

/// A call whose result is not wanted.
pub(super) fn discarded(call: &Variation, text: &str) -> String {
    match &call.result {
        ResultShape::Never => format!("{text};"),
        ResultShape::Tuple(fields) if fields.is_empty() => format!("{text};"),
        _ => format!("let _ = {text};"),
    }
}

/// The part of a result that there is something to say about, and the calls that lead to it.
struct Core<'a> {
    shape: &'a ResultShape,
    observed: &'a Observed,
    unwrapping: String,
}

impl Core<'_> {
    /// Opens each `Option` and `Result` that neither `==` nor a pattern can check whole.
    fn peel(&mut self, names: &Names) {
        while let Some((variant, [inner])) = self.observed.variant(self.shape) {
            let (Constructor::Prelude(name), (_, shape)) =
                (&variant.constructor, &variant.fields[0])
            else {
                return;
            };
            let compares = |shape, observed| {
                expected::comparable(shape, observed, &mut names.clone()).is_some()
            };
            let has_pattern =
                expected::pattern(self.shape, self.observed, &mut names.clone()).is_some();
            let is_unit = matches!(shape, ResultShape::Tuple(fields) if fields.is_empty());
            if !variant.unwraps
                || is_unit
                || compares(self.shape, self.observed)
                || (has_pattern && !compares(shape, inner))
            {
                return;
            }
            self.unwrapping += if *name == "Err" { ".unwrap_err()" } else { ".unwrap()" };
            (self.shape, self.observed) = (shape, inner);
        }
    }
}

fn checks(
    target: &Target,
    case: &TestCase,
    values: &[Observed],
    (names_arguments, names_result): (bool, bool),
    names: &mut Names,
) -> Vec<String> {
    let (call, _) = target.variation(&case.input);
    let assert = |text: &str, shape, observed: &Observed, taken: &[String], names: &mut Names| {
        let mut asserter = Asserter { names, statements: Vec::new(), taken: taken.to_vec() };
        asserter.assert(&Operand::new(text), shape, observed);
        asserter.statements
    };
    let mut core = Core {
        shape: &call.result,
        observed: values.first().unwrap_or(&Observed::Unknown),
        unwrapping: String::new(),
    };
    if !case.is_cautious && !call.is_operator {
        core.peel(names);
    }
    let variable = if core.unwrapping.contains("err") { "error" } else { "result" };
    // A result that takes several assertions needs a variable, and must not outlive what it borrows.
    let count = assert(variable, core.shape, core.observed, &[], &mut names.clone()).len();
    let is_named = count > 1 || (count == 1 && (call.is_operator || names_result));
    let borrowed = if is_named || case.is_cautious {
        Borrowed::OwnedInVariables
    } else {
        Borrowed::ChangedInVariables
    };
    let asserted =
        values.iter().skip(1).rev().fold(0, |bits: u64, it| bits << 1 | u64::from(it.is_known()));
    let Written { mut statements, call: text, lent, lends_onwards, variables: taken, .. } =
        arguments::write(
            target,
            &case.input,
            Manner { borrowed, names_arguments, asserted },
            names,
        );
    let unwrapped = format!("{text}{}", core.unwrapping);
    let is_shadowing = variable == "error" && taken.iter().any(|name| name == variable);
    let variable = if is_shadowing { "result" } else { variable };
    if count == 0 {
        statements.push(discarded(call, &unwrapped));
    } else if is_named {
        statements.push(format!("let {variable} = {unwrapped};"));
    }
    statements.extend(assert(
        if is_named { variable } else { &unwrapped },
        core.shape,
        core.observed,
        &taken,
        names,
    ));
    // A later variable may still borrow an earlier one, so it is checked first.
    let mut changed: Vec<_> = lent.iter().zip(values.iter().skip(1)).collect();
    if lends_onwards {
        changed.reverse();
    }
    for ((variable, shape), observed) in changed {
        statements.extend(assert(variable, shape, observed, &taken, names));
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
