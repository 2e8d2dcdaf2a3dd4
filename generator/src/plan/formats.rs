//! The types that a test chooses for serde's traits.

use super::bindings::Bindings;
use super::calling::is_serdes;
use crate::analysis::Catalogue;
use crate::model::{Function, Owner, TraitBound, Type};

/// Further choices for a function that takes or gives any of serde's data: a map, as every format has
/// those, or each shape if the crate is a format itself.
pub fn shapes(function: &Function, catalogue: &Catalogue) -> Vec<Bindings> {
    let mut own = function.generics.iter().rev().take(function.own_generics);
    let is_data =
        |it: &TraitBound| is_serdes(it, &["Serialize", "Deserialize", "DeserializeOwned"]);
    let data =
        own.find(|generic| matches!(&generic.bounds[..], bounds if bounds.iter().any(is_data)));
    let is_a_way_in = !matches!(function.owner, Owner::TraitImpl { .. });
    let Some(data) = data.filter(|_| is_a_way_in) else { return Vec::new() };
    let is_a_format = catalogue.functions.iter().any(|it| {
        matches!(&it.owner, Owner::TraitImpl { of, .. } if is_serdes(of, &["Serializer", "Deserializer"]))
    });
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
