//! The helpers of a test that runs in a process of its own.

use sbst::abi::KEPT_VARIABLES;

use super::names::{DECLARED, Names};
use crate::model::{Apart, CHILD_VARIABLE, Helper};

/// The first statement of such a test.
pub fn opening(reason: Apart, names: &mut Names) -> String {
    let [variable, thread, command, program] =
        ["env::var_os", "thread::current", "process::Command", "env::current_exe"]
            .map(|it| names.std(it));
    let string = names.prelude("string::String");
    let assert = names.macro_call("assert");
    let said = if names.captures_in_formats() { "\"{said}\"" } else { "\"{}\", said" };
    let (name, purpose, in_the_child) = match reason {
        Apart::Statics => (
            "is_in_own_process",
            "Runs the test again where no other shares its statics, unless this is that run.",
            String::new(),
        ),
        Apart::Variables => (
            "is_in_own_environment",
            "Runs the test again in a process with no variables, unless this is that run.",
            remove_variables(names),
        ),
    };
    let items = format!(
        "fn {DECLARED}() -> bool {{
    if {variable}({CHILD_VARIABLE:?}).is_some() {{
        {in_the_child}return true;
    }}
    let mut child = {command}::new({program}().unwrap());
    child.args([\"--exact\", {thread}().name().unwrap()]);
    let output = child.env({CHILD_VARIABLE:?}, \"1\").output().unwrap().stdout;
    let said = {string}::from_utf8_lossy(&output);
    {assert}(said.contains(\"1 passed\"), {said});
    false
}}"
    );
    let items = if reason == Apart::Variables { allowed(items, names) } else { items };
    format!("    if !{}() {{\n        return;\n    }}\n", declare(name, purpose, &items, names))
}

/// The name of the function that sets a variable.
pub fn set_variable(names: &mut Names) -> String {
    let call = format!("{}(name, value)", names.std("env::set_var"));
    let items = format!("fn {DECLARED}(name: &str, value: &str) {{\n{}\n}}", change(&call, names));
    let items = allowed(items, names);
    declare("set_variable", "Is only for a test that has a process of its own.", &items, names)
}

fn remove_variables(names: &mut Names) -> String {
    let kept = [&KEPT_VARIABLES[..], &[CHILD_VARIABLE]].concat();
    let removal = change(&format!("{}(name)", names.std("env::remove_var")), names);
    format!(
        "for (name, _) in {}() {{ if !{kept:?}.iter().any(|kept| name == *kept) {{\n{removal}\n}} }}\n",
        names.std("env::vars_os")
    )
}

/// Before edition 2024 such a call needs no `unsafe`, which many crates forbid.
fn change(call: &str, names: &Names) -> String {
    match names.has_unsafe_variables() {
        true => format!("// SAFETY: this process runs only one test.\nunsafe {{ {call} }};"),
        false => format!("{call};"),
    }
}

fn allowed(items: String, names: &Names) -> String {
    if names.has_unsafe_variables() { format!("#[allow(unsafe_code)]\n{items}") } else { items }
}

fn declare(name: &str, purpose: &str, items: &str, names: &mut Names) -> String {
    let (name, purpose, declaration) = (name.into(), purpose.into(), Default::default());
    names.declare(&Helper { name, purpose, declaration, makes_up_answers: false }, items)
}
