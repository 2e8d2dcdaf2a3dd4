//! Writes one case as statements: its call, and the assertions on what came of it.

use sbst_search::Value;

use super::arguments::{self, Borrowed, Manner, Written};
use super::assertions::{Asserter, COLLECT, Operand};
use super::replay::replay_statements;
use super::table::{Body, Row};
use super::{expected, inference, width};
use crate::codegen::names::{Dialect, Names};
use crate::model::{
    CHILD_VARIABLE, Constructor, Contrast, FailureKind, HANG_SECONDS, MOST_ITEMS, MOST_ROOM,
    Observed, Outcome, Pointer, ResultShape, Spelling, Target, TestCase, Variation,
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

/// What a case's test needs of the machine that it runs on.
pub struct Demands {
    /// Whether it has a size that only 64 bits can hold.
    pub has_wide_size: bool,
    pub statements: Vec<String>,
}

pub fn demands(target: &Target, case: &TestCase) -> Demands {
    let dialect = Dialect::of_reports();
    let mut names = Names::new(&dialect);
    let statements = write(target, case, &mut names).statements;
    let code = statements.concat();
    // The limit itself is portable, but its digits in a text are not.
    let shows_a_limit =
        [u64::MAX, i64::MAX as u64].iter().any(|it| code.contains(&(it / 10).to_string()));
    let has_wide_size =
        names.into_needs().has_wide_size || (shows_a_limit && code.contains("size::M"));
    Demands { has_wide_size, statements }
}

pub fn write(target: &Target, case: &TestCase, names: &mut Names) -> Body {
    let mut body = match (&case.replay, &case.outcome) {
        (Some(replay), _) => {
            Body { statements: replay_statements(replay, target, names).concat(), row: None }
        }
        (_, Outcome::Returned(_)) if target.is_law => {
            let hangs = case.contrast == Some(Contrast::Hangs);
            let kind = if hangs { FailureKind::Hang } else { FailureKind::Law };
            Body { statements: failing(target, case, kind, names), row: None }
        }
        (_, Outcome::Returned(values)) if case.contrast == Some(Contrast::Hangs) => {
            let Body { statements, .. } = returning(target, case, values, names);
            Body { statements: within_time(&(statements.join("\n") + "\n"), names), row: None }
        }
        (_, Outcome::Returned(values)) => returning(target, case, values, names),
        (_, Outcome::Failed(failure)) => {
            Body { statements: failing(target, case, failure.kind, names), row: None }
        }
    };
    body.statements.iter_mut().for_each(|it| *it = spelled(it, case));
    body
}

fn spelled(code: &str, case: &TestCase) -> String {
    match case.spelling {
        Spelling::Terse => inference::without_type_arguments(code),
        _ => code.into(),
    }
}

fn returning(target: &Target, case: &TestCase, values: &[Observed], names: &mut Names) -> Body {
    let spell = |choice, names: &mut Names| checks(target, case, values, choice, names);
    let choices = [(false, false), (true, false), (false, true), (true, true)].into_iter();
    let choices = choices.take(if case.spelling == Spelling::Cautious { 1 } else { usize::MAX });
    let mut tried = Vec::from_iter(choices.map(|it| (it, spell(it, &mut names.clone()))));
    let lines = |body: &Body| {
        width::lines(&Vec::from_iter(body.statements.iter().map(|it| spelled(it, case))))
    };
    let shortest = tried.iter().min_by_key(|(_, body)| lines(body)).map(|(choice, _)| *choice);
    let remark = case.remark.map(|remark| format!("// {remark}"));
    let statements = spell(shortest.unwrap_or_default(), names).statements;
    let statements = statements.into_iter().map(with_a_fitting_buffer);
    Body {
        statements: remark.into_iter().chain(statements).collect(),
        row: tried.swap_remove(0).1.row,
    }
}

fn failing(target: &Target, case: &TestCase, kind: FailureKind, names: &mut Names) -> Vec<String> {
    let manner = Manner { spelling: case.spelling, ..Borrowed::Inline.into() };
    let Written { mut statements, call, .. } = arguments::write(target, &case.input, manner, names);
    let variation = target.variation(&case.input).0;
    statements.push(if target.is_law { call } else { discarded(variation, &call) });
    match kind {
        FailureKind::Hang => within_time(&statements.join(" "), names),
        FailureKind::Exit => in_child_process(&statements.join(" "), names),
        _ => statements,
    }
}

/// A call whose result is not wanted.
pub(super) fn discarded(call: &Variation, text: &str) -> String {
    match &call.result {
        _ if call.may_discard => format!("{text};"),
        ResultShape::Never => format!("{text};"),
        shape if shape.is_unit() => format!("{text};"),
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
    /// Opens an `Ok(())`, of which nothing is then left to assert.
    fn peel_success(&mut self) {
        if let Some((variant, [Observed::Unknown | Observed::Fields(_)])) =
            self.observed.variant(self.shape)
            && variant.fields[0].1.is_unit()
            && matches!(variant.constructor, Constructor::Prelude("Ok"))
            && variant.unwraps
        {
            self.unwrapping += ".unwrap()";
            (self.shape, self.observed) = (&variant.fields[0].1, &Observed::Unknown);
        }
    }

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
            let is_unit = shape.is_unit();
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
) -> Body {
    let (call, _) = target.variation(&case.input);
    let assert = |text: &str, shape, observed: &Observed, taken: &[String], names: &mut Names| {
        let mut asserter =
            Asserter { names, statements: Vec::new(), taken: taken.to_vec(), last: None };
        asserter.assert(&Operand::new(text), shape, observed);
        (asserter.statements, asserter.last)
    };
    let is_cautious = case.spelling == Spelling::Cautious;
    let mut core = Core {
        shape: &call.result,
        observed: values.first().unwrap_or(&Observed::Unknown),
        unwrapping: String::new(),
    };
    if !is_cautious && !call.is_operator {
        core.peel(names);
        if values.iter().skip(1).any(Observed::is_known) {
            core.peel_success();
        }
    }
    let variable = if core.unwrapping.contains("err") { "error" } else { "result" };
    // A result that takes several assertions needs a variable, and must not outlive what it borrows.
    let (trial, last) = assert(variable, core.shape, core.observed, &[], &mut names.clone());
    let count = trial.len();
    let checked = last.map(|[_, checked, _]| checked).filter(|_| !is_cautious).unwrap_or_default();
    // `*&list[0]` is `list[0]`.
    let is_an_item = call.is_operator
        && checked == format!("*{variable}")
        && count == 1
        && !names_result
        && matches!(core.shape, ResultShape::Pointer(_, Pointer::Shared));
    if let (true, ResultShape::Pointer(to, _)) = (is_an_item, core.shape) {
        core.shape = to;
    }
    let is_checked_whole = checked == variable || is_an_item;
    let is_named =
        count > 1 || (count == 1 && (names_result || (call.is_operator && !is_checked_whole)));
    let borrowed = if is_named || is_cautious {
        Borrowed::OwnedInVariables
    } else {
        Borrowed::ChangedInVariables
    };
    let asserted =
        values.iter().skip(1).rev().fold(0, |bits: u64, it| bits << 1 | u64::from(it.is_known()));
    let manner = Manner { borrowed, spelling: case.spelling, names_arguments, asserted };
    let Written {
        mut statements, call: text, lent, lends_onwards, variables: taken, literals, ..
    } = arguments::write(target, &case.input, manner, names);
    let mut unwrapped = to_its_end(text, core.observed) + &core.unwrapping;
    if is_an_item {
        unwrapped = unwrapped.strip_prefix('&').map_or(format!("*({unwrapped})"), String::from);
    } else if call.is_operator && !is_named && *core.observed == Observed::Bool(false) {
        match width::top_level(&unwrapped, '=') {
            Some(at) => unwrapped.replace_range(at..=at, "!"),
            None => unwrapped = format!("!({unwrapped})"),
        }
        core.observed = &Observed::Bool(true);
    }
    let is_shadowing = variable == "error" && taken.iter().any(|name| name == variable);
    let variable = if is_shadowing { "result" } else { variable };
    if count == 0 && core.shape.is_unit() {
        statements.push(unwrapped.clone() + ";");
    } else if count == 0 {
        statements.push(discarded(call, &unwrapped));
    } else if is_named {
        statements.push(format!("let {variable} = {unwrapped};"));
    }
    let result = (if is_named { variable } else { &unwrapped }, core.shape, core.observed);
    let mut changed = Vec::from_iter(lent.iter().zip(values.iter().skip(1)));
    // A later variable may still borrow an earlier one, so it is checked first.
    if lends_onwards {
        changed.reverse();
    }
    let changed = changed.into_iter().map(|((name, shape), observed)| (&**name, *shape, observed));
    let (set_up, mut only) = (statements.clone(), None);
    for (text, shape, observed) in [result].into_iter().chain(changed) {
        let (assertions, last) = assert(text, shape, observed, &taken, names);
        only = last.or(only);
        statements.extend(assertions);
    }
    let only =
        only.filter(|_| statements.len() == set_up.len() + 1 && case.spelling == Spelling::Terse);
    let row = only.and_then(|[before, checked, after]| {
        (!checked.starts_with(['&', '*']) && !width::borrows(&after)).then_some(())?;
        let code = [set_up, vec![checked]].concat().join(" ");
        Row::new(&spelled(&code, case), [before, after], &literals)
    });
    Body { statements, row }
}

/// The search and a table cut a long buffer short, as a length has to be a constant.
fn with_a_fitting_buffer(statement: String) -> String {
    let cut = statement.split_once(&format!("(&mut [0u8; {MOST_ROOM}][.."));
    let cut = cut.and_then(|(start, rest)| Some((start, rest.split_once(']')?)));
    cut.map_or(statement.clone(), |(start, (room, end))| {
        format!("{start}(&mut [0u8; {room}][..]{end}")
    })
}

/// A call that takes items from an iterator needs no limit, once that is known to end.
fn to_its_end(call: String, observed: &Observed) -> String {
    let has_ended = observed.length().is_some_and(|len| len < MOST_ITEMS);
    match call.strip_suffix(&format!(".take({MOST_ITEMS}){COLLECT}")) {
        Some(iterator) if has_ended => format!("{iterator}{COLLECT}"),
        _ => call,
    }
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
