//! Short reads and writes are legal, so they must not change a result.

use super::statement::{Host, Statement, call_from, mutable, success};
use crate::model::{Basis, TraitBound, Type};
use crate::plan::bindings::Bindings;
use crate::plan::calling::{Form, Slot};
use crate::plan::helpers::{self, SHORT_READER, SHORT_WRITER};
use crate::plan::speller::Position;

/// A reader may have no end.
const MOST_BYTES: usize = 4096;

pub fn laws(host: &Host) -> Vec<Statement> {
    [reads(host), writes(host)].into_iter().flatten().collect()
}

/// The call with a `helper` for each type that need only have the `std::io` trait of this `name`.
fn with_helper(host: &Host, name: &str, helper: &Type) -> Option<Form> {
    let is_it =
        |bound: &TraitBound| bound.standard() == Some(name) && bound.name.contains("::io::");
    let suits = |bounds: &[TraitBound]| {
        let is_met = |it: &TraitBound| {
            is_it(it) || matches!(it.standard(), Some("Debug" | "Send" | "Sized" | "Sync"))
        };
        bounds.iter().any(is_it) && bounds.iter().all(is_met)
    };
    let is_open = |ty: &Type| match ty {
        Type::Impl(bounds) => suits(bounds),
        Type::Dyn(bound) => is_it(bound),
        _ => false,
    };
    let mut bindings = Bindings::default();
    for generic in host.function.generics.iter().filter(|it| suits(&it.bounds)) {
        bindings.unify(&Type::Parameter(generic.name.clone()), helper);
    }
    let has_any = !bindings.names.is_empty()
        || host.function.parameters.iter().any(|it| is_open(it.ty.peeled()));
    let mut form = has_any.then(|| host.builder.form(host.index, bindings, 0).ok())??;
    for (slot, parameter) in form.parameters.iter_mut().zip(&host.function.parameters) {
        if is_open(parameter.ty.peeled()) {
            slot.ty = parameter.ty.map(&mut |it| if is_open(&it) { helper.clone() } else { it });
        }
    }
    form.template.is_flat().then_some(form)
}

/// A function that gives a count leaves the rest to its caller, as `read` and `write` do.
fn is_whole(form: &Form, helper: &Type) -> bool {
    form.parameters.iter().any(|it| it.ty.peeled() == helper)
        && *success(&form.output).0 != Type::primitive("usize")
}

fn reads(host: &Host) -> Option<Statement> {
    let helper = helpers::named(SHORT_READER);
    let (form, spelled) =
        (with_helper(host, "Read", &helper)?, host.spelled(&helper, Position::Path)?);
    let claim =
        ("bears_short_reads", "short reads must not change the result", Basis::Required("Read"));
    let both = |whole: &str, short: &str, ty: &Type| {
        format!(
            "let expected = #reader::giving_at_most(usize::MAX, || {whole}); \
             let in_short_reads = #reader::giving_at_most(1, || {short}); {}",
            host.unless_nan("expected", ty, &host.same("in_short_reads", "expected", ty))
        )
    };
    if host.function.implements("Read", "read") {
        let read = |at| {
            format!(
                "{{ let mut bytes = $(vec::Vec)::new(); \
                @{at}.by_ref().take({MOST_BYTES}).read_to_end(&mut bytes).ok().map(|_| bytes) }}"
            )
        };
        let slots = vec![mutable("reader", form.parameters[0].ty.peeled())];
        let law = Statement::new(
            claim,
            slots,
            &both(&read(0), &read(1), &Type::Str),
            &[("reader", &spelled)],
        );
        return Some(law.twice().importing("io::Read"));
    }
    let (value, variant) = success(&form.output);
    (is_whole(&form, &helper) && host.catalogue().has_equality(value) && *value != Type::UNIT)
        .then_some(())?;
    let ok = if variant == Some("Ok") { ".ok()" } else { "" };
    let code = both(&format!("#first{ok}"), &format!("#second{ok}"), value);
    let (first, second) = (call_from(0, &form), call_from(form.parameters.len(), &form));
    let parts = [("reader", &spelled), ("first", &first), ("second", &second)];
    Some(
        Statement::new(claim, form.parameters, &code, &parts)
            .twice()
            .within_the_rules_of(host.index),
    )
}

fn writes(host: &Host) -> Option<Statement> {
    let helper = helpers::named(SHORT_WRITER);
    let (form, spelled) =
        (with_helper(host, "Write", &helper)?, host.spelled(&helper, Position::Path)?);
    let claim = (
        "bears_short_writes",
        "short writes must not change what is written",
        Basis::Required("Write"),
    );
    let both = |whole: &str, short: &str| {
        format!(
            "let expected = #writer::taking_at_most(usize::MAX, || {whole}); \
             let in_short_writes = #writer::taking_at_most(1, || {short}); \
             $[assert_eq](in_short_writes, expected, #message);"
        )
    };
    if host.function.implements("Write", "write") {
        let write = |at| format!("@{at}.write_all(${}).and_then(|()| @{at}.flush())", at + 1);
        let bytes = Type::shared(Type::Slice(Box::new(Type::primitive("u8"))));
        let slots = vec![
            mutable("writer", form.parameters.first()?.ty.peeled()),
            Slot::new("bytes", bytes, false),
        ];
        let law =
            Statement::new(claim, slots, &both(&write(0), &write(2)), &[("writer", &spelled)]);
        return Some(law.twice().importing("io::Write"));
    }
    // A constructor writes nothing yet.
    (is_whole(&form, &helper) && !form.output.any(|it| *it == helper)).then_some(())?;
    let (first, second) = (call_from(0, &form), call_from(form.parameters.len(), &form));
    let parts = [("writer", &spelled), ("first", &first), ("second", &second)];
    Some(
        Statement::new(claim, form.parameters, &both("#first", "#second"), &parts)
            .twice()
            .within_the_rules_of(host.index),
    )
}
