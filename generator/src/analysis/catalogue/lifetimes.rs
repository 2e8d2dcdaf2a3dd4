//! Finds the parameters through which a function may keep a borrow for ever.

use serde_json::Value;

use super::rustdoc::{list, tagged, text};
use super::types::last_name;

/// The type parameters that have to be `'static`, among those that `generics` declares or bounds.
pub(super) fn static_parameters(generics: &Value) -> Vec<String> {
    let declared = list(&generics["params"]).iter().map(|one| (&one["name"], &one["kind"]["type"]));
    let predicates = list(&generics["where_predicates"]).iter().map(|one| &one["bound_predicate"]);
    let bounded = declared.chain(predicates.map(|one| (&one["type"]["generic"], one)));
    let lasting = bounded.filter(|(_, one)| list(&one["bounds"]).iter().any(is_static_bound));
    lasting.map(|(name, _)| text(name).into()).collect()
}

fn is_static_bound(bound: &Value) -> bool {
    bound["outlives"] == "'static" || last_name(&bound["trait_bound"]["trait"]) == "Any"
}

/// Whether a type asks for `'static`, other than by being a `&'static` itself. `parameters` are the
/// type parameters that do.
pub(super) fn is_static(ty: &Value, parameters: &[String]) -> bool {
    let inside = |ty: &Value| is_static(ty, parameters);
    match tagged(ty) {
        ("generic", name) => parameters.iter().any(|known| name == known),
        ("impl_trait", bounds) => list(bounds).iter().any(is_static_bound),
        // An object has the lifetime of a reference to it, and is `'static` anywhere else.
        ("borrowed_ref", reference) => match reference["type"].get("dyn_trait") {
            Some(object) => object["lifetime"] == "'static",
            None => inside(&reference["type"]),
        },
        ("dyn_trait", object) => object["lifetime"].is_null() || object["lifetime"] == "'static",
        ("resolved_path", path) => {
            let mut arguments = list(&path["args"]["angle_bracketed"]["args"]).iter();
            arguments.any(|one| one["lifetime"] == "'static" || inside(&one["type"]))
        }
        ("tuple", fields) => list(fields).iter().any(inside),
        ("slice", item) => inside(item),
        ("array", array) => inside(&array["type"]),
        _ => false,
    }
}
