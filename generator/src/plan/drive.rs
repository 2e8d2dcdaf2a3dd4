//! Makes a call go on to use its result, where that does nothing until it is asked to: a future, an
//! iterator, a closure, or a value that is known only by one of the crate's traits.

use super::calling::{Form, Slot};
use super::instantiate::{Bindings, Chooser};
use super::speller::Speller;
use crate::model::{Function, Owner, Template, TraitBound, Type};

/// An iterator may have no end, so a test takes this many items at most.
const MOST_ITEMS: usize = 40;

/// The call of a future or an iterator, with what runs it. Any other call stays as it is.
pub fn run(form: Form, function: &Function, speller: Speller) -> Form {
    let item = Chooser::new(speller.catalogue).associated(&form.output, "Item", Some("Iterator"));
    let (notation, output) = match item {
        _ if function.is_async => (
            "$(future::Future)::poll($(pin::pin)!($$), &mut $(task::Context)::from_waker($(task::Waker)::noop()))".into(),
            Type::from_std("task::Poll", Vec::new()),
        ),
        Some(item) if !form.is_operator => (format!("$$.take({MOST_ITEMS}).collect::<$(vec::Vec)<_>>()"), Type::from_std("vec::Vec", vec![item])),
        _ => return form,
    };
    Form { template: Template::new(&notation, &[&form.template]), output, ..form }
}

/// A call that gives an `impl Trait` or a function, followed by a call of that with further arguments.
pub fn call_result(form: &Form, speller: Speller, chooser: Chooser) -> Option<Form> {
    let bounds = match &form.output {
        Type::Impl(bounds) => &bounds[..],
        Type::FnPointer(signature) => std::slice::from_ref(signature),
        _ => return None,
    };
    let (callee, parameters, output) =
        bounds.iter().find_map(|bound| match bound.is_callable() {
            true => {
                let slots = bound.arguments.iter().map(|ty| Slot::new("input", ty.clone(), false));
                let output = bound.associated("Output").cloned().unwrap_or(Type::UNIT);
                Some((Template::default(), slots.collect(), output))
            }
            false => main_method(&form.output, bound, speller, chooser),
        })?;
    let first = form.parameters.len();
    let arguments = Template::values(first..first + parameters.len());
    let template = Template::new("$$$$($$)", &[&form.template, &callee, &arguments]);
    let parameters = [form.parameters.clone(), parameters].concat();
    Some(Form { template, parameters, output, ..form.clone() })
}

/// The first default method of one of the crate's traits that borrows `self` and needs no choice of
/// types: its name after a dot, its further parameters, and its result.
fn main_method(
    receiver: &Type,
    bound: &TraitBound,
    speller: Speller,
    chooser: Chooser,
) -> Option<(Template, Vec<Slot>, Type)> {
    let path = &speller.catalogue.traits.get(&bound.name)?.path;
    let method = speller.catalogue.functions.iter().find(|method| {
        let first = method.parameters.first().filter(|first| first.name == "self");
        matches!(&method.owner, Owner::Trait(of) if of.path == *path)
            && first.is_some_and(|first| matches!(first.ty, Type::Reference { .. }))
            && method.own_generics == 0
            && !(method.is_unsafe || method.is_async)
    })?;
    let mut bindings = Bindings::default();
    for (generic, ty) in method.generics.iter().zip(&bound.arguments) {
        bindings.unify(&Type::Parameter(generic.name.clone()), ty);
    }
    bindings.unify(&Type::Parameter("Self".into()), receiver);
    let slots = method.parameters[1..]
        .iter()
        .map(|one| Slot::new(&one.name, chooser.argument(&one.ty, &bindings), false));
    let callee =
        Template::new(".$$$$", &[&Template::name(&method.name), &speller.import(bound)?.into()]);
    Some((callee, slots.collect(), chooser.output(&method.output, &bindings)))
}
