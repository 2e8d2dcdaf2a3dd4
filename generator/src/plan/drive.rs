//! Makes a call go on to use its result, where that does nothing until it is asked to: a future, a
//! stream, an iterator, a closure, or a value that is known only by one of the crate's traits.

use super::bindings::Bindings;
use super::calling::{Form, Slot};
use super::executor;
use super::instantiate::Chooser;
use super::shape_finder::ShapeFinder;
use super::speller::Speller;
use crate::model::{Function, MOST_ITEMS, Owner, Piece, ResultShape, Template, TraitBound, Type};

const FINISHERS: [&str; 5] = ["build", "finish", "finalize", "into_string", "into_inner"];

/// The call of a future or an iterator, with what runs it. Any other call stays as it is.
pub fn run(form: Form, function: &Function, speller: Speller) -> Form {
    if let Some(to_its_end) = to_its_end(&form, function, speller) {
        return to_its_end;
    }
    let form = prepare(form, function, speller);
    let item = |of_trait| {
        Chooser::new(speller.catalogue).associated(&unboxed(&form.output), "Item", Some(of_trait))
    };
    if let Some(item) = item("Stream").filter(|_| !form.is_operator)
        && let Some(items) = executor::items(&form.template, MOST_ITEMS, speller.catalogue)
    {
        let template = executor::run(&items, false, speller.catalogue);
        return Form { template, output: Type::from_std("vec::Vec", vec![item]), ..form };
    }
    match item("Iterator") {
        Some(item) if !form.is_operator => {
            let notation = format!("$$.take({MOST_ITEMS}).collect::<$(vec::Vec)<_>>()");
            let output = Type::from_std("vec::Vec", vec![item]);
            Form { template: Template::new(&notation, &[&form.template]), output, ..form }
        }
        _ => form,
    }
}

/// The call inside `block_on`, if it gives a future.
fn to_its_end(form: &Form, function: &Function, speller: Speller) -> Option<Form> {
    let output = awaited(form, function, speller)?;
    let template = executor::run(&form.template, function.is_async, speller.catalogue);
    Some(Form { template, output, ..form.clone() })
}

/// A call that prepares an argument, with what runs it. A future of one of the crate's own types
/// is such an argument, and so is not run.
pub fn prepare(form: Form, function: &Function, speller: Speller) -> Form {
    let catalogue = speller.catalogue;
    if function.is_async || form.output.future().is_some() {
        return to_its_end(&form, function, speller).unwrap_or(form);
    }
    let has_a_switch = form.template.0.iter().any(|piece| matches!(piece, Piece::Switch(..)));
    let needs_it = catalogue.on_a_runtime.has(function) && !has_a_switch;
    match needs_it.then(|| executor::inside_the_runtime(&form.template, catalogue)).flatten() {
        Some(template) => Form { template, is_operator: false, ..form },
        None => form,
    }
}

/// Whether a call gives a future or a stream only if its types meet bounds that the call does not have.
pub fn may_be_no_future(form: &Form, speller: Speller) -> bool {
    speller.catalogue.impls.iter().any(|block| {
        ["Future", "Stream"].contains(&block.of.short())
            && speller.catalogue.definition(&block.on).is_some()
            && block.generics.iter().any(|generic| !generic.bounds.is_empty())
            && Bindings::fits(&block.on, &form.output)
    })
}

/// A boxed object as the `impl Trait` that it amounts to.
fn unboxed(ty: &Type) -> Type {
    match ty.standard() {
        Some(("Pin", [pointer])) if matches!(pointer.standard(), Some(("Box", [Type::Dyn(_)]))) => {
            unboxed(pointer)
        }
        Some(("Box", [Type::Dyn(bound)])) => Type::Impl(vec![bound.clone()]),
        _ => ty.clone(),
    }
}

/// What the result of a call gives when it is awaited, if it is a future.
fn awaited(form: &Form, function: &Function, speller: Speller) -> Option<Type> {
    let own = || {
        speller.catalogue.definition(&form.output)?;
        Chooser::new(speller.catalogue).associated(&form.output, "Output", Some("Future"))
    };
    let returned = || form.output.future()?.associated("Output").cloned();
    match function.is_async {
        true => Some(form.output.clone()),
        false => returned().or_else(own).filter(|_| !form.is_operator),
    }
}

/// For a future, a call that takes the branches on the way to a wait that never ends.
pub fn waiting(form: &Form, function: &Function, speller: Speller) -> Option<Form> {
    awaited(form, function, speller)?;
    Some(Form {
        template: executor::assert_waits(&form.template, speller.catalogue)?,
        output: Type::UNIT,
        ..form.clone()
    })
}

/// A call that gives a builder which shows nothing of itself, followed by the method that ends its work.
pub fn build(form: &Form, function: &Function, speller: Speller) -> Option<Form> {
    let Speller { catalogue, from } = speller;
    let builder = form.output.peeled();
    let shape = ShapeFinder { catalogue, from }.shape(builder);
    let is_blind = match &shape {
        ResultShape::Sealed(inspectors) => inspectors.is_empty(),
        other => matches!(other, ResultShape::Opaque) && !catalogue.has_debug(builder),
    };
    (is_blind && !form.is_operator && !function.is_async).then_some(())?;
    let mut methods = FINISHERS
        .iter()
        .flat_map(|name| catalogue.index.named(name))
        .map(|at| catalogue.function(at.0));
    let (name, output) = methods.find_map(|build| {
        let ([receiver], mut bindings) = (&build.parameters[..], Bindings::default()) else {
            return None;
        };
        let is_plain = matches!(build.owner, Owner::Inherent(_))
            && build.visibility.includes(from)
            && !(build.is_unsafe || build.is_async || build.own_generics > 0)
            && build.output != Type::UNIT;
        let can_take_it = builder == &form.output || receiver.ty.peeled() != &receiver.ty;
        (is_plain && can_take_it && bindings.unify(receiver.ty.peeled(), builder))
            .then(|| (&build.name, Chooser::new(catalogue).output(&build.output, &bindings)))
    })?;
    Some(Form {
        template: Template::new(&format!("$$.{name}()"), &[&form.template]),
        output,
        ..form.clone()
    })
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
