//! Writes the code that decodes a target's arguments, calls it, and describes what came back.
//!
//! It goes in a module of its own, on one line, and must compile in any edition. `__i` is the
//! input, and `__v` refers to the value in shape. `None` rejects an input that cannot be built.

mod machine;

pub use machine::{fields_code, machine_code};

use super::helpers;
use crate::model::{
    Application, Call, Constructor, Extract, Helper, Inspector, ItemPath, Piece, Recipe,
    ResultShape, Template, TypeRecipe, TypeRecipeId, VariantShape, Variation,
};

pub fn opening() -> String {
    let helpers =
        Helper::ALL.map(|helper| spell(&helpers::declaration(helper), &[]).replace('\n', " "));
    format!(
        "#[cfg(not(test))] mod __sbst_harness {{ \
    use crate::__sbst::harness::{{Datum as __Datum, Input as __Input, observe as __observe, std as __std}}; \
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

pub fn variation(number: usize, call: &Call, at: usize) -> String {
    let Variation { application, result, .. } = &call.variations[at];
    let arguments = arguments(application);
    let expression = expression(application);
    let result = observe(result);
    format!(
        "fn __call{number}_{at}(__i: &mut __Input) -> Option<()> {{ \
            {arguments} \
            __i.built(); \
            let __result = {expression}; \
            let __v = __std::hint::black_box(&__result); \
            __i.observe(|| {result}); \
            Some(()) \
        }}"
    )
}

/// The function that builds a type recipe. It calls one for each of its makers and steps.
pub fn type_recipe(TypeRecipeId(id): TypeRecipeId, type_recipe: &TypeRecipe) -> String {
    let arms = |name: &str, count: usize, more: &str| -> String {
        (0..count).map(|at| format!("{at} => __{name}{id}_{at}(__i{more})?, ")).collect()
    };
    let makers = arms("make", type_recipe.makers.len(), "");
    let steps = arms("step", type_recipe.steps.len(), ", &mut __value");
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
        "fn __dish{id}(__i: &mut __Input) -> Option<{}> {{ let __start = __i.left(); \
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
    // The harness has only a reference, so a step that consumes the value is given a copy.
    each.chain([["Clone::clone(&*__value)".into(), "(*__value)".into()]]).collect()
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

pub fn imports(template: &Template) -> String {
    let paths = template.0.iter().filter_map(|piece| match piece {
        Piece::Import(path) => Some(path.spelled("crate")),
        Piece::ImportStd(path) => Some(format!("self::__std::{path}")),
        _ => None,
    });
    paths.map(|path| format!("use {path} as _; ")).collect()
}

pub fn spell(template: &Template, places: &[[String; 2]]) -> String {
    let pieces = template.0.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Item(path) => path.spelled("crate"),
        Piece::Std(path) => format!("__std::{path}"),
        Piece::Helper(helper) => helper.name().into(),
        Piece::Macro(name) => format!("__std::{name}!"),
        Piece::Import(_) | Piece::ImportStd(_) => String::new(),
        Piece::Value(at) => places[*at][0].clone(),
        Piece::Place(at) => places[*at][1].clone(),
        Piece::Switch(at, options) => {
            let arms: String = options
                .iter()
                .enumerate()
                .map(|(n, option)| format!("{n} => {}, ", spell(option, places)))
                .collect();
            format!("match __a{at} {{ {arms} _ => return None }}")
        }
    });
    pieces.collect()
}

fn decode(recipe: &Recipe) -> String {
    match recipe {
        Recipe::Bool => "(__i.word() != 0)".into(),
        Recipe::Char(_) => "__i.char()".into(),
        Recipe::Int(ty, _) => format!("(__i.word() as {})", ty.name),
        Recipe::Float { single: true, .. } => "(__i.float() as f32)".into(),
        Recipe::Float { .. } => "__i.float()".into(),
        Recipe::String(_) => "__i.string()".into(),
        Recipe::Vec(item, _) => format!("__i.vec(|__i| Some({}))?", decode(item)),
        Recipe::Array(item, len) => format!("__i.array::<_, {len}>(|__i| Some({}))?", decode(item)),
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
                    format!("unsafe {{ __i.lend(__owner, Some(|__v| {})) }}", observe(shape))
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
        Recipe::OfType(TypeRecipeId(id)) => format!("__dish{id}(__i)?"),
    }
}

fn observe(shape: &ResultShape) -> String {
    let field = |name: &str, shape: &ResultShape| {
        format!("{{ let __v = &__v.{name}; {} }},", observe(shape))
    };
    let parts = |parts: String| format!("__observe::parts([{parts}])");
    match shape {
        ResultShape::Never => "__Datum::Unknown".into(),
        ResultShape::Int(ty) if ty.is_signed() => "__Datum::Signed(*__v as _)".into(),
        ResultShape::Bool | ResultShape::Char | ResultShape::Int(_) => {
            "__Datum::Unsigned(*__v as _)".into()
        }
        ResultShape::Float { .. } => "__Datum::Float(*__v as _)".into(),
        ResultShape::Text(_) => "__observe::text(__v)".into(),
        ResultShape::List(item, _) => {
            format!("__observe::list(__v.iter(), |__v| {})", observe(item))
        }
        ResultShape::Tuple(fields) => {
            parts(fields.iter().enumerate().map(|(at, f)| field(&at.to_string(), f)).collect())
        }
        ResultShape::Pointer(to, _) => format!("{{ let __v = &**__v; {} }}", observe(to)),
        ResultShape::Struct(only) => parts(
            only.fields.iter().map(|(name, f)| field(&ItemPath::identifier(name), f)).collect(),
        ),
        ResultShape::Enum(variants) => {
            let arms: String =
                variants.iter().enumerate().map(|(at, variant)| arm(at, variant)).collect();
            format!("match *__v {{ {arms} _ => __Datum::Unknown }}")
        }
        ResultShape::Sealed(inspectors) => parts(
            inspectors
                .iter()
                .map(|(inspector, shape)| match inspector {
                    Inspector::Getter(name) => format!(
                        "__observe::attempt(|| {{ let __v = &__v.{}(); {} }}),",
                        ItemPath::identifier(name),
                        observe(shape)
                    ),
                    Inspector::Display | Inspector::Debug => {
                        format!("__observe::brief({}),", observe(shape))
                    }
                })
                .collect(),
        ),
        ResultShape::Unordered(entry) => {
            let each = entry
                .iter()
                .enumerate()
                .map(|(at, shape)| format!("{{ let __v = __e{at}; {} }},", observe(shape)));
            let pattern = ["_", "__e0", "(__e0, __e1)"][entry.len()];
            format!("__observe::entries(__v.iter(), |{pattern}| {})", parts(each.collect()))
        }
        ResultShape::Displayed => "(&__observe::Opaque(__v)).sbst_display()".into(),
        ResultShape::Opaque => "(&__observe::Opaque(__v)).sbst_debug()".into(),
    }
}

fn arm(index: usize, variant: &VariantShape) -> String {
    let path = match &variant.constructor {
        Constructor::Prelude(name @ ("Some" | "None")) => format!("__std::option::Option::{name}"),
        Constructor::Prelude(name) => format!("__std::result::Result::{name}"),
        Constructor::Ordering(name) => format!("__std::cmp::Ordering::{name}"),
        Constructor::Variant(of, name) => of.join(name).spelled("crate"),
        Constructor::Struct(_) | Constructor::Unnameable => unreachable!("a struct is no variant"),
    };
    let mut bindings = String::new();
    let mut parts = String::new();
    for (at, (name, shape)) in variant.fields.iter().enumerate() {
        bindings += &format!("{}: ref __f{at}, ", ItemPath::identifier(name));
        parts += &format!("{{ let __v = __f{at}; {} }},", observe(shape));
    }
    format!("{path} {{ {bindings}.. }} => __observe::parts([__Datum::Unsigned({index}), {parts}]),")
}
