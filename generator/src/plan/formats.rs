//! The calls that serde's traits take part in. An implementation is tested through a format, and a
//! format with values of each shape that serde knows.

use super::bindings::Bindings;
use super::calling::{Form, Slot};
use super::speller::{Position, Speller};
use crate::analysis::Catalogue;
use crate::model::{Function, Owner, Piece, Template, TraitBound, Type};

/// What a hand-written `Deserialize` is given, with a text for `$1` and `$3` and a number for `$2` and `$4`.
const DOCUMENTS: [&str; 9] =
    ["$1", "$2", "null", "true", "1.5", "[$2, $4]", "[$1]", "{ $1: $2, $3: $4 }", "{ $1: $3 }"];

fn is_serdes(bound: &TraitBound, names: &[&str]) -> bool {
    ["serde::", "serde_core::"].iter().any(|home| bound.name.starts_with(home))
        && names.contains(&bound.short())
}

/// Whether a test calls the function through serde_json, which then chooses its type parameter.
pub fn goes_through_json(function: &Function, catalogue: &Catalogue) -> bool {
    catalogue.libraries.contains_key("serde_json")
        && ["serialize", "deserialize"].contains(&function.name.as_str())
        && matches!(&function.owner, Owner::TraitImpl { of, .. } if is_serdes(of, &["Serialize", "Deserialize"]))
}

/// Makes a `form` call such a function of the type `on`.
pub fn through_json(
    function: &Function,
    on: &Type,
    form: &mut Form,
    speller: Speller,
) -> Option<Template> {
    let library = speller.catalogue.libraries.get("serde_json")?;
    let item = |name| Template::from(Piece::Item(library.item(&[name])));
    let string = Type::from_std("string::String", Vec::new());
    let (call, value) = if function.name == "serialize" {
        form.parameters.truncate(1);
        (Template::new("$$($0)", &[&item("to_string")]), string.clone())
    } else {
        let slot = |name, ty| Slot::new(name, ty, false);
        let pair = [slot("text", Type::shared(Type::Str)), slot("number", Type::primitive("i32"))];
        form.parameters = [&[Slot::choice("shape", DOCUMENTS.len())][..], &pair, &pair].concat();
        let documents = DOCUMENTS.map(|it| Template::new(&format!("$$!({it})"), &[&item("json")]));
        let parts = [
            &item("from_value"),
            &speller.ty(on, Position::Type)?,
            &Piece::Switch(0, documents.into()).into(),
        ];
        (Template::new("$$::<$$>($$)", &parts), on.clone())
    };
    form.output = Type::from_std("result::Result", vec![value, string]);
    Some(Template::new("$$.map_err(|error| error.to_string())", &[&call]))
}

/// Further choices for a function that takes or gives any of serde's data: a map, as every format has
/// those, or each shape if the crate is a format itself.
pub fn shapes(function: &Function, catalogue: &Catalogue) -> Vec<Bindings> {
    let mut own = function.generics.iter().rev().take(function.own_generics);
    let is_data =
        |it: &TraitBound| is_serdes(it, &["Serialize", "Deserialize", "DeserializeOwned"]);
    let data =
        own.find(|generic| matches!(&generic.bounds[..], bounds if bounds.iter().any(is_data)));
    let is_a_format = catalogue.functions.iter().any(|it| {
        matches!(&it.owner, Owner::TraitImpl { of, .. } if is_serdes(of, &["Serializer", "Deserializer"]))
    });
    let is_a_way_in = !matches!(function.owner, Owner::TraitImpl { .. });
    let Some(data) = data.filter(|_| is_a_way_in) else { return Vec::new() };
    let bind = |ty: Type| {
        let mut bindings = Bindings::default();
        bindings.unify(&Type::Parameter(data.name.clone()), &ty);
        bindings
    };
    samples().into_iter().take(if is_a_format { usize::MAX } else { 1 }).map(bind).collect()
}

/// Standard types that between them have nearly all of serde's data model.
fn samples() -> Vec<Type> {
    let tuple =
        |names: &[&str]| Type::Tuple(names.iter().map(|name| Type::primitive(name)).collect());
    let of_numbers = |path| Type::from_std(path, vec![Type::primitive("i32")]);
    let string = Type::from_std("string::String", Vec::new());
    vec![
        Type::from_std("collections::BTreeMap", vec![string.clone(), Type::primitive("i32")]),
        Type::Tuple(vec![string, of_numbers("option::Option"), Type::UNIT]),
        tuple(&["bool", "char", "f32", "f64"]),
        tuple(&["i8", "i16", "i64", "i128", "u8", "u16", "u32", "u64", "u128"]),
        of_numbers("vec::Vec"),
        // A struct, an enum, and then bytes with a unit struct.
        of_numbers("ops::Range"),
        of_numbers("ops::Bound"),
        Type::Tuple(vec![
            Type::from_std("ffi::CString", Vec::new()),
            of_numbers("marker::PhantomData"),
        ]),
    ]
}
