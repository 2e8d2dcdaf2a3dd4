//! Reads type parameters and their bounds from rustdoc's JSON.

use serde_json::Value;

use super::rustdoc::{Document, list, text};
use super::types::{last_name, type_parameters};
use crate::model::{Function, Generic, TraitBound, Type};

impl TraitBound {
    pub(super) fn read(document: &Document, path: &Value) -> Self {
        let name = Type::name_of(document, &path["id"]).unwrap_or_else(|| last_name(path).into());
        let call = &path["args"]["parenthesized"];
        if !call.is_null() {
            return Self::of_call(document, name, list(&call["inputs"]).iter(), &call["output"]);
        }
        let constraints = list(&path["args"]["angle_bracketed"]["constraints"]).iter();
        let associated_types = constraints.filter_map(|constraint| {
            let ty = Some(&constraint["binding"]["equality"]["type"]).filter(|ty| !ty.is_null())?;
            Some((text(&constraint["name"]).into(), Type::read(document, ty)))
        });
        Self {
            associated_types: associated_types.collect(),
            ..Self::new(name, Type::arguments(document, path))
        }
    }

    pub(super) fn of_signature(document: &Document, signature: &Value) -> Self {
        let inputs = list(&signature["inputs"]).iter().map(|input| &input[1]);
        Self::of_call(document, "core::ops::Fn".into(), inputs, &signature["output"])
    }

    fn of_call<'v>(
        document: &Document,
        name: String,
        inputs: impl Iterator<Item = &'v Value>,
        output: &Value,
    ) -> Self {
        let arguments = inputs.map(|input| Type::read(document, input)).collect();
        let associated_types = vec![("Output".into(), Type::read(document, output))];
        Self { associated_types, ..Self::new(name, arguments) }
    }

    /// Lifetimes and `?Sized` are left out.
    pub(super) fn list(document: &Document, bounds: &Value) -> Vec<Self> {
        let traits = list(bounds).iter().map(|bound| &bound["trait_bound"]);
        let binding = traits.filter(|bound| !bound.is_null() && bound["modifier"] != "maybe");
        binding.map(|bound| Self::read(document, &bound["trait"])).collect()
    }

    pub(super) fn with_self(&self, own: &Type) -> Self {
        self.substitute(&["Self".into()], std::slice::from_ref(own))
    }
}

impl Generic {
    /// Adds the parameters of an item to the `outer` ones. Its `where` clause may bound any of them.
    pub(super) fn list(document: &Document, generics: &Value, mut outer: Vec<Self>) -> Vec<Self> {
        outer.extend(type_parameters(generics).map(|parameter| {
            Self {
                name: text(&parameter["name"]).into(),
                bounds: TraitBound::list(document, &parameter["kind"]["type"]["bounds"]),
                of_const: parameter["kind"]
                    .get("const")
                    .map(|constant| Type::read(document, &constant["type"])),
            }
        }));
        for predicate in
            list(&generics["where_predicates"]).iter().map(|one| &one["bound_predicate"])
        {
            if let Some(generic) =
                outer.iter_mut().find(|generic| predicate["type"]["generic"] == generic.name)
            {
                generic.bounds.extend(TraitBound::list(document, &predicate["bounds"]));
            }
            // `I::Item: Trait` is read as `I: Iterator<Item = impl Trait>`.
            let path = &predicate["type"]["qualified_path"];
            let of = outer.iter_mut().find(|generic| path["self_type"]["generic"] == generic.name);
            for bound in of
                .into_iter()
                .flat_map(|generic| &mut generic.bounds)
                .filter(|bound| bound.standard().is_some())
            {
                bound.associated_types.push((
                    text(&path["name"]).into(),
                    Type::Impl(TraitBound::list(document, &predicate["bounds"])),
                ));
            }
        }
        outer
    }

    /// The `Self` of a trait's default method.
    pub(super) fn implementor(of: String) -> Self {
        let bound = TraitBound::new(of, Vec::new());
        Self { name: "Self".into(), bounds: vec![bound], of_const: None }
    }
}

/// `Map<K, V, S>::len` asks nothing of `S`, but only a map whose `S` makes hashers can be filled. So
/// a parameter gets the bound that other functions put on its place in the same type.
pub(super) fn share_bounds(functions: &mut [Function]) {
    const ROLES: [&str; 5] = ["BuildHasher", "Hasher", "BufRead", "Read", "Write"];
    let is_role = |bound: &&TraitBound| bound.standard().is_some_and(|name| ROLES.contains(&name));
    // For each type parameter that a function passes to a type: its index, that type and the
    // position.
    let places = |function: &Function| {
        let mut places = Vec::new();
        for ty in
            function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.output])
        {
            let Type::Named { name, arguments } = ty.peeled() else { continue };
            for (place, argument) in
                arguments.iter().enumerate().filter(|_| ty.peeled().standard().is_none())
            {
                let at = function
                    .generics
                    .iter()
                    .position(|one| matches!(argument, Type::Parameter(name) if *name == one.name));
                places.extend(at.map(|at| (at, (name.clone(), place))));
            }
        }
        places
    };
    let mut roles = std::collections::BTreeMap::new();
    for function in functions.iter() {
        for (at, place) in places(function) {
            roles.extend(
                function.generics[at]
                    .bounds
                    .iter()
                    .find(is_role)
                    .map(|bound| (place, bound.clone())),
            );
        }
    }
    for function in functions {
        for (at, place) in places(function) {
            let bounds = &mut function.generics[at].bounds;
            bounds.extend(
                roles.get(&place).filter(|_| bounds.iter().all(|bound| !is_role(&bound))).cloned(),
            );
        }
    }
}
