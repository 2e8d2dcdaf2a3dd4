//! The methods that the user names to say something of a state.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::error::Exit;
use crate::model::{Call, Function, FunctionIndex, Inspector, Recipe, ResultShape, Template, Type};
use crate::plan::bindings::Bindings;
use crate::plan::builder::RecipeBuilder;
use crate::util;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The query has to hold in every state.
    Invariant,
    /// The query holds in the states that are allowed to be dead ends.
    Done,
    Progress,
}

pub struct Query {
    pub name: String,
    pub function: FunctionIndex,
    pub role: Role,
    /// The call of the query, with the state as its first place.
    pub template: Template,
    /// Whether the query returns a value. One that does not is an invariant that asserts for
    /// itself.
    pub has_value: bool,
}

impl Role {
    fn flag(self) -> &'static str {
        match self {
            Self::Invariant => "--invariant",
            Self::Done => "--done",
            Self::Progress => "--progress",
        }
    }

    fn outputs(self) -> &'static str {
        match self {
            Self::Invariant => "a `bool`, a `Result` or nothing",
            Self::Done => "a `bool`",
            Self::Progress => "an integer",
        }
    }
}

/// Keeps a passing test from asserting that an invariant is broken.
pub(super) fn hide_invariants(call: &mut Call, queries: &[Query]) {
    let is_invariant = |inspector: &Inspector| {
        queries.iter().any(|query| {
            query.role == Role::Invariant
                && matches!(inspector, Inspector::Getter(name) if *name == query.name)
        })
    };
    let variation = &mut call.variations[0];
    let lent = variation.application.arguments.iter_mut().filter_map(|one| match &mut one.recipe {
        Recipe::Reference(to) => to.after.as_mut(),
        _ => None,
    });
    let mut pending: Vec<_> = lent.chain([&mut variation.result]).collect();
    while let Some(shape) = pending.pop() {
        match shape {
            ResultShape::Sealed(inspectors) => {
                inspectors.retain(|(inspector, _)| !is_invariant(inspector))
            }
            ResultShape::Tuple(parts) => pending.extend(parts),
            ResultShape::Enum(variants) => pending
                .extend(variants.iter_mut().flat_map(|one| &mut one.fields).map(|one| &mut one.1)),
            _ => {}
        }
    }
}

pub(super) fn plan(
    builder: &RecipeBuilder,
    ty: &Type,
    names: &[String],
    role: Role,
) -> Result<Vec<Query>> {
    names.iter().map(|name| query(builder, ty, name, role)).collect()
}

fn query(builder: &RecipeBuilder, ty: &Type, path: &str, role: Role) -> Result<Query> {
    let name =
        path.rsplit("::").next().unwrap_or(path).trim_end_matches("()").trim_start_matches("r#");
    let is_method = |function: &Function| {
        function.parameters.first().is_some_and(|first| {
            first.name == "self"
                && matches!(first.ty.peeled(), own @ Type::Named { .. } if Bindings::fits(own, ty))
        })
    };
    let all = (0..).map(FunctionIndex).zip(&builder.speller.catalogue.functions);
    let methods: Vec<_> = all.filter(|(_, function)| is_method(function)).collect();
    let form = |index: FunctionIndex, function: &Function| {
        let mut bindings = Bindings::default();
        let looks = matches!(&function.parameters[..], [only] if bindings.unify(&only.ty, &Type::shared(ty.clone())));
        let form = builder
            .form(index, bindings, 0)
            .ok()
            .filter(|_| looks && !function.is_unsafe && !function.is_async)?;
        let notation = match (role, &form.output, form.output.standard()) {
            (Role::Invariant | Role::Done, Type::Bool, _) | (Role::Progress, Type::Int(_), _) => {
                "$$"
            }
            (Role::Invariant, output, _) if *output == Type::UNIT => "$$",
            (Role::Invariant, _, Some(("Result", _))) => "$$.is_ok()",
            _ => return None,
        };
        let template = Template::new(notation, &[&form.template]);
        let has_value = form.output != Type::UNIT;
        Some(Query { name: function.name.clone(), function: index, role, template, has_value })
    };
    let mut named = methods.iter().filter(|(_, function)| function.name == name).peekable();
    let message = match named.peek() {
        Some(_) => format!("`{name}` does not suit {}", role.flag()),
        None => format!("`{ty}` has no method called `{name}`, for {}", role.flag()),
    };
    named.find_map(|&(index, function)| form(index, function)).ok_or_else(|| {
        let fitting = methods.iter().filter(|&&(index, function)| form(index, function).is_some());
        let fitting =
            util::nearest_first(name, fitting.map(|(_, function)| function.name.as_str()));
        let examples = if fitting.is_empty() {
            String::new()
        } else {
            format!(", such as: {}", fitting.join(", "))
        };
        Exit::Usage.because(
            message,
            format!(
                "name a method that takes only `&self` and returns {}{examples}",
                role.outputs()
            ),
        )
    })
}
