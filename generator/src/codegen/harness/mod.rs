//! Writes the code that decodes a target's arguments, calls it, and describes what came back.
//!
//! It goes in a module of its own, on one line, and must compile in any edition. `__i` is the
//! input, and `__v` refers to the value in shape. `None` rejects an input that cannot be built.

mod machine;
mod observer;
mod spelling;

pub use machine::{fields_code, machine_code};

pub use observer::Observer;

use super::helpers;
use crate::model::{
    Access, Application, Call, Extract, Helper, Recipe, TypeRecipe, TypeRecipeId, Variation,
};
use spelling::{imports, spell};

pub fn opening() -> String {
    let helpers =
        Helper::ALL.map(|helper| spell(&helpers::declaration(helper), &[]).replace('\n', " "));
    format!(
        "#[cfg(not(test))] mod __sbst_harness {{ \
    use crate::__sbst::harness::{{Datum as __Datum, Input as __Input, decode as __decode, observe as __observe, std as __std}}; \
    use crate::__sbst::harness::observe::{{ByDebug as _, ByDisplay as _, Neither as _}}; \
    use crate::__sbst::harness::std::prelude::v1::*; {}",
        helpers.concat()
    )
}

pub const CLOSING: &str = "}";

/// The function that makes a call. It passes the input on to one of the variations.
pub fn call(number: usize, call: &Call, module_path: &str) -> String {
    let count = call.variations.len();
    let arms: String = (0..count).map(|at| format!("{at} => __call{number}_{at}(__i), ")).collect();
    let which = if count == 1 { "0" } else { "__i.word()" };
    format!(
        "fn __call{number}(__i: &mut __Input) -> Option<()> {{ match {which} {{ {arms} _ => None }} }} \
        crate::__sbst::at_load!(crate::__sbst::harness::register_target( \
            {number}, __std::module_path!(), \"{module_path}::__sbst_harness\", __call{number}));"
    )
}

/// The function for one variation of a call. It has two pieces, so that rustc's errors tell a call
/// that cannot be made from a result that cannot be looked into.
pub struct VariationCode {
    pub call: String,
    pub observation: String,
}

pub fn variation(number: usize, call: &Call, at: usize) -> VariationCode {
    let Variation { application, result, result_type, .. } = &call.variations[at];
    let arguments = arguments(application);
    let expression = expression(application);
    let description = observer::description(result, result_type.as_ref());
    VariationCode {
        call: format!(
            "fn __call{number}_{at}(__i: &mut __Input) -> Option<()> {{ \
                {arguments} \
                __i.built(); \
                let __result = {expression}; \
                let __v = __std::hint::black_box(&__result);"
        ),
        observation: format!("__i.observe(&|| {description}); Some(()) }}"),
    }
}

/// The function that builds a type recipe. It calls one for each of its makers and steps.
pub fn type_recipe(TypeRecipeId(id): TypeRecipeId, type_recipe: &TypeRecipe) -> String {
    let makers: String = (0..type_recipe.makers.len())
        .map(|at| format!("{at} => __make{id}_{at}(__i)?, "))
        .collect();
    let step = |(at, step): (usize, &Application)| match step.receiver {
        Access::Moved => format!("{at} => __value = __step{id}_{at}(__i, __value)?, "),
        _ => format!("{at} => __step{id}_{at}(__i, &mut __value)?, "),
    };
    let steps: String = type_recipe.steps.iter().enumerate().map(step).collect();
    let steps = if steps.is_empty() {
        steps
    } else {
        format!("for _ in 0..__i.word() {{ match __i.word() {{ {steps} _ => return None }} }}")
    };
    let paraphrase = type_recipe.makers.iter().position(Application::parses_text).map(|at| {
        format!(
            "__i.paraphrase(__start, {at}, {}, || (&__observe::Opaque(&__value)).sbst_display());",
            !steps.is_empty()
        )
    });
    format!(
        "#[inline(never)] fn __build{id}(__i: &mut __Input) -> Option<{}> {{ let __start = __i.left(); \
         let mut __value = match __i.word() {{ {makers} _ => return None }}; {steps} {} Some(__value) }}",
        spell(&type_recipe.ty, &[]),
        paraphrase.unwrap_or_default(),
    )
}

pub fn maker(TypeRecipeId(id): TypeRecipeId, type_recipe: &TypeRecipe, at: usize) -> String {
    let ty = spell(&type_recipe.ty, &[]);
    let value = applied(&type_recipe.makers[at]);
    let note = if type_recipe.makers[at].is_wide_literal() { "__i.wide_literal();" } else { "" };
    format!(
        "pub(crate) fn __make{id}_{at}(__i: &mut __Input) -> Option<{ty}> {{ {note} Some({value}) }}"
    )
}

pub fn step(TypeRecipeId(id): TypeRecipeId, type_recipe: &TypeRecipe, at: usize) -> String {
    let ty = spell(&type_recipe.ty, &[]);
    let step = &type_recipe.steps[at];
    let arguments = arguments(step);
    if step.receiver == Access::Moved {
        return format!(
            "fn __step{id}_{at}(__i: &mut __Input, __moved: {ty}) -> Option<{ty}> {{ {arguments} Some({}) }}",
            expression(step)
        );
    }
    let imports = imports(&step.template);
    let statement = spell(&step.template, &places(step));
    format!(
        "pub(crate) fn __step{id}_{at}(__i: &mut __Input, __value: &mut {ty}) -> Option<()> {{ {imports} {arguments} {statement}; Some(()) }}"
    )
}

fn arguments(application: &Application) -> String {
    let each = application.arguments.iter().enumerate();
    let decoded = each.map(|(at, argument)| match &argument.recipe {
        Recipe::Closure(_, output) => (at, decode(output)),
        recipe => (at, decode(recipe)),
    });
    decoded.map(|(at, value)| format!("let mut __a{at} = {value}; ")).collect()
}

fn closure(parameters: usize, output: &str) -> String {
    format!("move |{}| {output}.clone()", "_, ".repeat(parameters))
}

/// Each argument as a value and as a place, and then the value that a step changes. A closure is
/// written in the call itself, because its parameters take their lifetimes from there.
fn places(application: &Application) -> Vec<[String; 2]> {
    let each =
        application.arguments.iter().enumerate().map(|(at, argument)| match argument.recipe {
            Recipe::Reference(_) => [format!("__a{at}"), format!("(*__a{at})")],
            Recipe::Closure(parameters, _) => {
                [closure(parameters, &format!("__a{at}")), String::new()]
            }
            _ => [format!("__a{at}"), format!("__a{at}")],
        });
    let changed = match application.receiver {
        Access::Moved => ["__moved"; 2],
        // An exploration has only a reference, so a step that consumes the state is given a copy.
        _ => ["Clone::clone(&*__value)", "(*__value)"],
    };
    each.chain([changed.map(String::from)]).collect()
}

fn expression(application: &Application) -> String {
    let mut text = format!("({})", spell(&application.template, &places(application)));
    for extract in &application.extraction {
        text = match extract {
            Extract::Some => text + "?",
            Extract::Ok(_) => text + ".ok()?",
            Extract::Err(_) => text + ".err()?",
            Extract::Field(at) => format!("{text}.{at} "),
            Extract::Variant(of, name) => format!(
                "(match {text} {{ {}(__inner) => __inner, _ => return None }})",
                of.join(name).spelled("crate")
            ),
        };
    }
    format!("{{ {} {text} }}", imports(&application.template))
}

fn applied(application: &Application) -> String {
    format!("{{ {} let __made = {}; __made }}", arguments(application), expression(application))
}

/// A function that decodes a list's item. Each closure would have its own copy of the loop, so the
/// commonest items have named ones.
fn decoder(item: &Recipe) -> String {
    match item {
        Recipe::Int(ty, _) => format!("__decode::{}", ty.name),
        Recipe::OfType(TypeRecipeId(id)) => format!("__build{id}"),
        _ => format!("|__i| Some({})", decode(item)),
    }
}

fn decode(recipe: &Recipe) -> String {
    match recipe {
        Recipe::Bool => "(__i.word() != 0)".into(),
        Recipe::Char(_) => "__i.char()".into(),
        Recipe::Int(ty, _) => format!("(__i.word() as {})", ty.name),
        Recipe::Float { single: true, .. } => "(__i.float() as f32)".into(),
        Recipe::Float { .. } => "__i.float()".into(),
        Recipe::String(_) => "__i.string()".into(),
        Recipe::Vec(item, _) => format!("__i.vec({})?", decoder(item)),
        Recipe::Array(item, len) => format!("__i.array::<_, {len}>({})?", decoder(item)),
        Recipe::Tuple(fields) => {
            format!("({})", fields.iter().map(|f| decode(f) + ",").collect::<String>())
        }
        Recipe::Option(some) => {
            format!("if __i.word() == 0 {{ None }} else {{ Some({}) }}", decode(some))
        }
        Recipe::Reference(to) => {
            let lent = match &to.after {
                _ if to.is_static => "Box::leak(Box::new(__owner))".into(),
                Some(shape) => {
                    let description = observer::description(shape, to.owner_type.as_ref());
                    format!("unsafe {{ __i.lend(__owner, Some(|__v| {description})) }}")
                }
                None => "unsafe { __i.lend(__owner, None) }".into(),
            };
            let borrow = if to.mutable { "&mut " } else { "&" };
            let stars = if to.is_unsized { "**" } else { "*" };
            format!(
                "{{ let __owner = {}; let __lent = {lent}; {borrow}{stars}__lent }}",
                decode(&to.owner)
            )
        }
        Recipe::Typed(ty, inner) => {
            format!("{{ let __typed: {} = {}; __typed }}", spell(ty, &[]), decode(inner))
        }
        Recipe::Closure(parameters, output) => {
            format!("{{ let __output = {}; {} }}", decode(output), closure(*parameters, "__output"))
        }
        Recipe::AnyOf(options) => {
            let arms: String = options
                .iter()
                .enumerate()
                .map(|(at, option)| format!("{at} => {}, ", applied(option)))
                .collect();
            format!("match __i.word() {{ {arms} _ => return None }}")
        }
        Recipe::OfType(TypeRecipeId(id)) => format!("__build{id}(__i)?"),
    }
}
