//! Writes the harness of a type whose states are explored. It calls the harness of the type's recipe.

use super::imports;
use super::spell;
use crate::model::ItemPath;
use crate::model::TypeRecipe;
use crate::model::TypeRecipeId;
use crate::plan::Field;
use crate::plan::Hop;
use crate::plan::Key;
use crate::plan::Machine;
use crate::plan::Query;
use crate::plan::Reading;

const RUNTIME: &str = "crate::__sbst::harness";

pub fn machine_code(machine: &Machine, type_recipe: &TypeRecipe) -> String {
    let Machine { type_recipe: TypeRecipeId(id), queries, key, changes_when_shared, .. } = machine;
    let home = type_recipe.home.clone().unwrap_or_default().join("__sbst_harness").spelled("crate");
    let arms = |name: &str, count: usize, more: &str| -> String {
        (0..count).map(|at| format!("{at} => {home}::__{name}{id}_{at}(__i{more}), ")).collect()
    };
    let makers = arms("make", type_recipe.makers.len(), "");
    let steps = arms("step", type_recipe.steps.len(), ", __v");
    let answer = |(at, Query { template, has_value, .. }): (usize, &Query)| {
        let call = spell(template, &[[String::new(), "(*__v)".into()]]);
        format!(
            "{at} => {{ {} {call} {} }}, ",
            imports(template),
            if *has_value { "as i128" } else { "; 1" }
        )
    };
    let ty = spell(&type_recipe.ty, &[]);
    let queries = queries.iter().enumerate().map(answer).collect::<String>();
    // A query must not change the state that is stored.
    let copy = if *changes_when_shared { "let __v = &Clone::clone(__v);" } else { "" };
    let has_key = key.is_some();
    let key = key.as_ref().map(write_key).unwrap_or_default();
    format!(
        "struct __Machine; impl {RUNTIME}::Machine for __Machine {{ \
            type State = {ty}; \
            const HAS_KEY: bool = {has_key}; \
            fn key(__v: &{ty}, __h: &mut impl __std::hash::Hasher) {{ {key} }} \
            fn make(__i: &mut __Input) -> Option<{ty}> {{ match __i.word() {{ {makers} _ => None }} }} \
            fn step(__i: &mut __Input, __v: &mut {ty}) -> Option<()> {{ match __i.word() {{ {steps} _ => None }} }} \
            fn ask(__query: u32, __v: &{ty}) -> i128 {{ {copy} match __query {{ {queries} _ => 0 }} }} \
            fn read(__v: &{ty}, __f: &mut {RUNTIME}::Fields) {{ __read(__v, __f) }} \
        }} \
        crate::__sbst::at_load!({RUNTIME}::register_machine::<__Machine>());"
    )
}

/// The statements that write `__v` to the hasher `__h`.
fn write_key(key: &Key) -> String {
    let part = |reference: &str, key| format!("{{ let __v = {reference}; {} }} ", write_key(key));
    let each = |pattern: &str, body: String| {
        format!("__h.write_usize(__v.iter().count()); for {pattern} in __v.iter() {{ {body} }}")
    };
    match key {
        Key::Compared => String::new(),
        Key::Hashed => "__std::hash::Hash::hash(__v, __h);".into(),
        Key::Tuple(parts) => {
            parts.iter().enumerate().map(|(at, key)| part(&format!("&__v.{at} "), key)).collect()
        }
        Key::Items(item) => each("__v", write_key(item)),
        Key::Entries(both) => each("(__k, __v)", part("__k", &both[0]) + &write_key(&both[1])),
        Key::Through(reference, key) => part(reference, key),
        Key::Variants(variants) => {
            let arms = variants.iter().enumerate().map(|(at, (path, fields))| {
                let mut bindings = String::new();
                let mut body = format!("__h.write_usize({at}); ");
                for (nth, (name, key)) in fields.iter().enumerate() {
                    bindings += &format!("{}: ref __f{nth}, ", ItemPath::identifier(name));
                    body += &part(&format!("__f{nth}"), key);
                }
                format!("{} {{ {bindings}.. }} => {{ {body} }} ", path.spelled("crate"))
            });
            format!("match *__v {{ {} }}", arms.collect::<String>())
        }
    }
}

/// The code that reads a state's fields. An exploration can do without it, so it is a separate
/// piece.
pub fn fields_code(machine: &Machine, type_recipe: &TypeRecipe) -> String {
    let puts: String =
        machine.fields.iter().map(|field| format!("__f.put({}); ", numbers(field))).collect();
    format!(
        "fn __read(__v: &{}, __f: &mut {RUNTIME}::Fields) {{ {puts} }}",
        spell(&type_recipe.ty, &[])
    )
}

fn numbers(Field { way, reading }: &Field) -> String {
    let hops = way.iter().map(|hop| match hop {
        Hop::Field(name) => format!(".map(|__v| &__v.{})", ItemPath::identifier(name)),
        Hop::Items => ".flat_map(|__v| __v.iter())".into(),
        Hop::Pointer => ".map(|__v| &**__v)".into(),
    });
    let number = match reading {
        Reading::Number => "*__v".into(),
        Reading::Length => "__v.len()".into(),
        Reading::IsSome => "__v.is_some()".into(),
        Reading::Variant(paths) => {
            let arms = paths
                .iter()
                .enumerate()
                .map(|(at, path)| format!("{} {{ .. }} => {at}, ", path.spelled("crate")));
            format!("(match *__v {{ {} _ => 0 }})", arms.collect::<String>())
        }
    };
    format!("__std::iter::once(__v){}.map(|__v| {number} as i64)", hops.collect::<String>())
}
