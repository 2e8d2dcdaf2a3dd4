//! The laws that the user states: properties, and invariants of a type.

use anyhow::Result;

use super::statement::{Host, Statement, call_on, success, with_success};
use crate::analysis::Catalogue;
use crate::error::Exit;
use crate::model::{
    Basis, Failure, Function, FunctionIndex, ItemPath, Law, Piece, ResultShape, Template, Type,
    Variation,
};
use crate::plan::calling::Form;
use crate::plan::select::Candidate;
use crate::plan::{Planner, home_of};
use crate::util;

/// Makes a call of a property assert it, so that no test expects it to be false.
pub fn assert_property(variation: &mut Variation, function: &Function) {
    let message = format!("the property `{}` must hold", function.name);
    let notation = match (&variation.output, success(&variation.output).1) {
        (Type::Bool, _) => format!("$[assert]($$, {message:?})"),
        (_, Some("Ok")) => format!("$[assert]($$.is_ok(), {message:?})"),
        _ => "$$".into(),
    };
    if notation != "$$" {
        let template = &mut variation.application.template;
        *template = Template::new(&notation, &[template]);
        (variation.result, variation.result_type) = (ResultShape::Tuple(Vec::new()), None);
        (variation.output, variation.is_operator) = (Type::UNIT, false);
    }
    variation.law =
        Some(Law { name: "holds".into(), message, basis: Basis::Property, builds_twice: false });
}

fn can_be_an_invariant(function: &Function) -> bool {
    let only_looks = matches!(&function.parameters[..], [only] if only.name == "self" && matches!(only.ty, Type::Reference { mutable: false, .. }));
    let answers = [Type::Bool, Type::UNIT].contains(&function.output)
        || success(&function.output).1 == Some("Ok");
    only_looks && answers && !function.is_unsafe && !function.is_async
}

/// The methods that a name means, which may start with their type.
fn meant<'a>(
    catalogue: &'a Catalogue,
    path: &str,
) -> impl Iterator<Item = (FunctionIndex, &'a Function)> {
    let path = format!("::{}", path.trim_end_matches("()").replace("r#", ""));
    let named = catalogue.index.named(path.rsplit("::").next().unwrap_or_default()).iter();
    let own = named.filter_map(|&at| Some((at, catalogue.functions.get(at.0)?)));
    own.filter(move |(_, it)| {
        can_be_an_invariant(it) && format!("::{}", catalogue.name_of(it)).ends_with(&path)
    })
}

/// Fails for a name that is no invariant in any of the crates.
pub fn check_invariants(names: &[String], crates: &[Candidate]) -> Result<()> {
    let is_known =
        |name: &&String| crates.iter().any(|it| meant(it.catalogue, name).next().is_some());
    let Some(name) = names.iter().find(|name| !is_known(name)) else { return Ok(()) };
    let fitting =
        crates.iter().flat_map(|it| &it.catalogue.functions).filter(|it| can_be_an_invariant(it));
    let nearest = util::nearest_first(name, fitting.map(|it| it.name.as_str()));
    let example = nearest.first().map(|it| format!(", such as {it}")).unwrap_or_default();
    Err(Exit::Usage.because(
        format!("no method called `{name}` suits --invariant"),
        format!("name a method that takes only `&self` and returns a `bool`, a `Result` or nothing{example}"),
    ))
}

/// The module in which a test can call an invariant of a function's type, if that is private.
pub fn home_of_invariant(
    planner: Planner,
    name: &str,
    function: FunctionIndex,
) -> Option<ItemPath> {
    let on = planner.catalogue.function(function.0).self_type();
    let (_, invariant) = meant(planner.catalogue, name).find(|(_, it)| it.self_type() == on)?;
    (!invariant.visibility.includes(None))
        .then(|| home_of(invariant, planner.catalogue.owner_of(invariant)))
}

/// The invariant holds of what the host changes or gives, if it held of what the host was given.
pub fn invariant(host: &Host, path: &str) -> Vec<Statement> {
    let forms = meant(host.catalogue(), path).filter(|(at, _)| *at != host.index);
    let forms =
        forms.filter_map(|(at, it)| Some((it, host.builder.form(at, Default::default(), 0).ok()?)));
    forms.filter_map(|(function, form)| after_the_call(host, &function.name, &form)).collect()
}

fn after_the_call(host: &Host, name: &str, invariant: &Form) -> Option<Statement> {
    let ty = invariant.parameters[0].ty.peeled();
    let notation = match &invariant.output {
        Type::Bool => "$$",
        output if *output == Type::UNIT => {
            "$(panic::catch_unwind)($(panic::AssertUnwindSafe)(|| $$)).is_ok()"
        }
        _ => "$$.is_ok()",
    };
    let holds = |place: &str| Template::new(notation, &[&call_on(place, invariant, &[])]);
    let first = host.form.parameters.first().map(|it| &it.ty).filter(|it| it.peeled() == ty);
    let is_changed = matches!(first, Some(Type::Reference { mutable: true, .. }));
    (host.form.template.is_flat() && (is_changed || success(&host.form.output).0 == ty))
        .then_some(())?;
    let rest: Vec<_> = (1..host.form.parameters.len())
        .map(|at| [Piece::Value(at).into(), Piece::Place(at).into()])
        .collect();
    let call = match first {
        Some(_) => {
            let borrowed = Form { template: Template::new("$0", &[]), ..host.form.clone() };
            let own = [call_on("@0", &borrowed, &[]), Piece::Place(0).into()];
            host.form.template.filled(&[&[own], &rest[..]].concat())
        }
        None => host.form.template.clone(),
    };
    let check = match is_changed {
        true => "let _ = #call; $[assert](#given, #message);".into(),
        false => with_success("made", "#call", &host.form.output, "$[assert](#made, #message);"),
    };
    let code = if first.is_some() { format!("if #given {{ {check} }}") } else { check };
    let message = Failure::of_invariant(name).message?;
    let claim = (&*format!("keeps_{name}"), &*message, Basis::Invariant);
    let parts = [("call", &call), ("given", &holds("@0")), ("made", &holds("made"))];
    Some(
        Statement::new(claim, host.form.parameters.clone(), &code, &parts)
            .within_the_rules_of(host.index),
    )
}
