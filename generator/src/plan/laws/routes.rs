//! Two ways to one result should agree. Only names and types say so, which makes these conventions.

use super::statement::{
    Host, Statement, call_from, call_on, mutable, shared, success, with_success,
};
use crate::model::{Basis, Owner, Template, Type};
use crate::plan::calling::{Form, Slot};

/// The methods that take in more of an input, and those that then give the result.
const FEEDERS: [&str; 7] =
    ["update", "feed", "input", "consume", "digest", "push_str", "extend_from_slice"];
const FINISHERS: [&str; 7] = ["finish", "finalize", "digest", "checksum", "sum", "value", "result"];

pub fn laws(host: &Host) -> Vec<Statement> {
    let name = host.function.name.as_str();
    let of = match &host.function.owner {
        Owner::TraitImpl { of, .. } => of.standard(),
        _ => None,
    };
    let law = match name.strip_prefix("checked_").or(name.strip_prefix("try_")) {
        _ if !host.form.template.is_flat() => None,
        Some(stem) if of.is_none() => return checked(host, stem),
        _ if of.is_some_and(|it| it.ends_with("Assign")) => assigning(host),
        _ if of.is_some() && host.form.is_operator => by_reference(host),
        _ if FEEDERS.contains(&name) => in_pieces(host),
        _ if name == "clear" || name == "reset" => cleared(host),
        _ if name == "is_empty" => emptiness(host),
        _ => None,
    };
    Vec::from_iter(law)
}

fn types(form: &Form) -> Vec<&Type> {
    form.parameters.iter().map(|it| &it.ty).collect()
}

/// `x`, `saturating_x` and `wrapping_x` give what `checked_x` gives, where that gives anything.
fn checked(host: &Host, stem: &str) -> Vec<Statement> {
    let (value, Some(_)) = success(&host.form.output) else { return Vec::new() };
    let law = |name: String| {
        let other =
            host.forms(&name).find(|it| types(it) == types(&host.form) && it.output == *value)?;
        let assertion = host.unless_nan("expected", value, &host.same("#other", "expected", value));
        let code = with_success("expected", "#checked", &host.form.output, &assertion);
        let parts = [
            ("checked", &call_from(0, &host.form)),
            ("other", &call_from(other.parameters.len(), &other)),
        ];
        let message = format!("`{name}` should give what `{}` gives", host.function.name);
        let claim = (&*format!("agrees_with_{name}"), &*message, Basis::Convention);
        Some(
            Statement::new(claim, other.parameters.clone(), &code, &parts)
                .twice()
                .within_the_rules_of(host.index),
        )
    };
    let is_comparable = host.catalogue().has_equality(value) && *value != Type::UNIT;
    let names = ["", "saturating_", "wrapping_"].map(|start| format!("{start}{stem}"));
    names.into_iter().filter(|_| is_comparable).filter_map(law).collect()
}

/// `a += b` leaves what `a + b` gives.
fn assigning(host: &Host) -> Option<Statement> {
    let (ty, name) = (host.subject()?, host.function.name.strip_suffix("_assign")?);
    let right = host.form.parameters.get(1).filter(|_| host.catalogue().has_equality(ty))?;
    let plain = host
        .forms(name)
        .find(|it| it.is_operator && types(it) == [ty, &right.ty] && it.output == *ty)?;
    let assertion = host.unless_nan("expected", ty, &host.same("assigned", "expected", ty));
    let code = format!("let expected = #plain; let mut assigned = $2; #assign; {assertion}");
    let parts =
        [("plain", &call_from(0, &plain)), ("assign", &call_on("assigned", &host.form, &["$3"]))];
    let message = format!("`{}` should leave what `{name}` gives", host.function.name);
    let claim = (&*format!("agrees_with_{name}"), &*message, Basis::Convention);
    Some(Statement::new(claim, plain.parameters.clone(), &code, &parts).twice())
}

/// `&a + &b` gives what `a + b` gives.
fn by_reference(host: &Host) -> Option<Statement> {
    let (ty, output) = (host.subject()?, &host.form.output);
    let is_binary = types(&host.form) == [&Type::shared(ty.clone()); 2] && *output != Type::Bool;
    let by_value =
        host.forms(&host.function.name).find(|it| types(it) == [ty; 2] && it.output == *output);
    let by_value = by_value.filter(|_| is_binary && host.catalogue().has_equality(output))?;
    let assertion =
        host.unless_nan("expected", output, &host.same("#borrowed", "expected", output));
    let borrowed = call_on("@2", &host.form, &["&@3"]);
    let parts = [("moved", &call_from(0, &by_value)), ("borrowed", &borrowed)];
    let claim = (
        "agrees_by_value",
        "an operator should give the same for references as for values",
        Basis::Convention,
    );
    Some(
        Statement::new(
            claim,
            by_value.parameters.clone(),
            &format!("let expected = #moved; {assertion}"),
            &parts,
        )
        .twice(),
    )
}

/// An input in two pieces has the effect of the whole.
fn in_pieces(host: &Host) -> Option<Statement> {
    let ty = host.subject().filter(|_| host.form.output == Type::UNIT)?;
    let [Type::Reference { mutable: true, .. }, piece @ Type::Reference { mutable: false, .. }] =
        types(&host.form)[..]
    else {
        return None;
    };
    let (first, second, joined) = match piece.peeled() {
        Type::Str => ("$1", "$2", "&[$1, $2].concat()"),
        Type::Slice(item) if matches!(**item, Type::Int(_)) => {
            ("&@1", "&@2", "&[&@1[..], &@2[..]].concat()")
        }
        _ => return None,
    };
    let gives_a_result = |it: &Form| {
        it.parameters.len() == 1
            && it.output != Type::UNIT
            && host.catalogue().has_equality(&it.output)
    };
    let finisher = FINISHERS.iter().find_map(|name| host.forms(name).find(gives_a_result));
    let results = ["in_pieces", "at_once"].map(|name| match &finisher {
        Some(finisher) => call_on(name, finisher, &[]),
        None => Template::text(name),
    });
    let compared = finisher.as_ref().map_or(ty, |it| &it.output);
    host.catalogue().has_equality(compared).then_some(())?;
    let code = format!(
        "let (mut in_pieces, mut at_once) = ($0, $3); #first; #second; #whole; {}",
        host.same("#left", "#right", compared)
    );
    let feed = |state, piece| call_on(state, &host.form, &[piece]);
    let parts = [
        ("first", &feed("in_pieces", first)),
        ("second", &feed("in_pieces", second)),
        ("whole", &feed("at_once", joined)),
        ("left", &results[0]),
        ("right", &results[1]),
    ];
    let slots = [("state", ty), ("first", piece), ("second", piece)]
        .map(|(name, ty)| Slot::new(name, ty.clone(), false));
    let claim = (
        "agrees_in_pieces",
        "an input in two pieces should have the effect of the whole",
        Basis::Convention,
    );
    Some(Statement::new(claim, slots.into(), &code, &parts).twice())
}

/// A value that is cleared is a new one, unless a constructor can give it settings that stay.
fn cleared(host: &Host) -> Option<Statement> {
    let ty = host
        .subject()
        .filter(|it| host.form.parameters.len() == 1 && host.catalogue().has_equality(it))?;
    let new = host.forms("new").find(|it| it.parameters.is_empty() && it.output == *ty)?;
    let code = format!("#clear; {}", host.same("@0", "#new", ty));
    let parts = [("clear", &call_on("@0", &host.form, &[])), ("new", &new.template)];
    let message = format!("`{}` should leave a value like a new one", host.function.name);
    let is_mutating = matches!(types(&host.form)[0], Type::Reference { mutable: true, .. })
        && host.form.output == Type::UNIT;
    is_mutating.then(|| {
        Statement::new(
            ("leaves_a_new_value", &message, Basis::Convention),
            vec![mutable("value", ty)],
            &code,
            &parts,
        )
    })
}

fn emptiness(host: &Host) -> Option<Statement> {
    let ty = host.subject().filter(|it| {
        types(&host.form) == [&Type::shared((*it).clone())] && host.form.output == Type::Bool
    })?;
    let len = host
        .forms("len")
        .find(|it| types(it) == types(&host.form) && matches!(it.output, Type::Int(_)))?;
    let parts = [("empty", &call_on("@0", &host.form, &[])), ("len", &call_on("@0", &len, &[]))];
    let claim = ("agrees_with_len", "`is_empty` should hold just if `len` is 0", Basis::Convention);
    Some(Statement::new(
        claim,
        vec![shared("value", ty)],
        "let len = #len; $[assert_eq](#empty, len == 0, #message);",
        &parts,
    ))
}
