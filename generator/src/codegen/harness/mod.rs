//! Writes the code that decodes a target's arguments, calls it, and describes what came back.
//!
//! It goes in a module of its own, on one line, and must compile in any edition. `__i` is the
//! input, and `__v` refers to the value in shape. `None` rejects an input that cannot be built.

mod decoder;
mod machine;
mod observer;
mod spelling;

pub use decoder::Decoders;
pub use machine::{fields_code, machine_code};

pub use observer::Observer;
pub use spelling::{declaration, type_text};

use crate::model::{
    Access, Application, Call, Kept, TypeRecipe, TypeRecipeId, TypeRecipes, Variation,
};
use decoder::{expression, extracted, places};
use spelling::{imports, spell};

/// The option without which the same sources have only the probes, as they do for the existing tests.
pub const CFG: &str = "sbst_harness";
pub const OPENING: &str = "#[cfg(sbst_harness)] mod __sbst_harness { \
    use crate::__sbst::harness::{Datum as __Datum, Input as __Input, decode as __decode, observe as __observe, std as __std}; \
    use crate::__sbst::harness::observe::{ByDebug as _, ByDisplay as _, Neither as _}; \
    use crate::__sbst::harness::std::prelude::v1::*;";
pub const DESCRIBE_IN_FULL: &str =
    "crate::__sbst::at_load!(crate::__sbst::harness::observe::describe_in_full());";
pub const CLOSING: &str = "}";

/// The table that gives the runtime a module's harness functions, which are listed by `rows`.
pub fn registration(module_path: &str, rows: &str) -> String {
    format!(
        "const __TARGETS: &[(usize, &[crate::__sbst::harness::Thunk])] = &[{rows}]; \
        crate::__sbst::at_load!(crate::__sbst::harness::register_targets( \
            __std::module_path!(), \"{module_path}::__sbst_harness\", __TARGETS));"
    )
}

/// The row of the table for the variations of a call.
pub fn row_of_call(number: usize, call: &Call) -> String {
    let names: String =
        (0..call.variations.len()).map(|at| format!("__call{number}_{at},")).collect();
    format!("({number}, &[{names}]),")
}

/// The row of the table for the statement that puts a new value of a type in a variable.
pub fn row_of_type(number: usize, TypeRecipeId(id): TypeRecipeId) -> String {
    format!("({number}, &[|__i| __i.make(__build{id})]),")
}

/// The function for one variation of a call. It is in pieces, so that rustc's errors tell a call
/// that cannot be made from a result that cannot be kept or looked into.
pub struct VariationCode {
    pub call: String,
    pub keeping: String,
    pub observation: String,
}

pub fn variation(
    number: usize,
    at: usize,
    variation @ Variation { result, result_type, kept, .. }: &Variation,
    recipes: &TypeRecipes,
    decoders: &mut Decoders,
) -> VariationCode {
    let application = &*variation.as_built();
    let mut arguments: Vec<_> = decoders.each_argument(application).collect();
    if arguments.len() > variation.application.arguments.len() {
        arguments.insert(arguments.len() / 2, "__i.rewind(__start); ".into());
        arguments.insert(0, "let __start = __i.position(); ".into());
    }
    let arguments = arguments.concat();
    let expression = expression(application);
    let description = observer::description(result, result_type.as_ref());
    VariationCode {
        call: format!(
            "fn __call{number}_{at}(__i: &mut __Input) -> Option<()> {{ \
                {arguments} __i.built(); let __result = {expression};"
        ),
        keeping: kept.as_ref().map(|kept| keeping(kept, recipes)).unwrap_or_default(),
        observation: format!(
            "let __v = __std::hint::black_box(&__result); __i.observe(&|| {description}); Some(()) }}"
        ),
    }
}

/// The statement that puts the parts of a result in variables, if the input asks for that.
fn keeping(Kept { extraction, parts }: &Kept, recipes: &TypeRecipes) -> String {
    let keep = |(at, id): (usize, &Option<TypeRecipeId>)| {
        let field = if parts.len() > 1 { format!(".{at} ") } else { String::new() };
        Some(format!("__i.keep(Box::<{}>::new(__kept{field}));", spell(&recipes[(*id)?].ty, &[])))
    };
    let keeps: String = parts.iter().enumerate().filter_map(keep).collect();
    let value = extracted("__result".into(), extraction);
    format!("if __i.keeps() {{ let __kept = {value}; {keeps} return Some(()); }}")
}

/// The function that builds a type recipe. It calls one for each of its makers and steps, or takes
/// the value from a variable.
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
         let mut __value = match __i.word() {{ {makers} __word => return unsafe {{ __i.variable(__word) }} }}; {steps} {} Some(__value) }}",
        spell(&type_recipe.ty, &[]),
        paraphrase.unwrap_or_default(),
    )
}

pub fn maker(
    TypeRecipeId(id): TypeRecipeId,
    type_recipe: &TypeRecipe,
    at: usize,
    decoders: &mut Decoders,
) -> String {
    let ty = spell(&type_recipe.ty, &[]);
    let value = decoders.applied(&type_recipe.makers[at]);
    let note = if type_recipe.makers[at].is_wide_literal() { "__i.wide_literal();" } else { "" };
    format!(
        "pub(crate) fn __make{id}_{at}(__i: &mut __Input) -> Option<{ty}> {{ {note} Some({value}) }}"
    )
}

pub fn step(
    TypeRecipeId(id): TypeRecipeId,
    type_recipe: &TypeRecipe,
    at: usize,
    decoders: &mut Decoders,
) -> String {
    let ty = spell(&type_recipe.ty, &[]);
    let step = &type_recipe.steps[at];
    let arguments = decoders.arguments(step);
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
