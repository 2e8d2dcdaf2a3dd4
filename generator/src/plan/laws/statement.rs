//! A law as Rust, and the function that it is about.

use crate::analysis::Catalogue;
use crate::model::{Basis, Function, FunctionIndex, Law, Owner, Piece, Template, Type, Variation};
use crate::plan::bindings::Bindings;
use crate::plan::builder::RecipeBuilder;
use crate::plan::calling::{Form, Slot};
use crate::plan::speller::Position;

/// The function whose laws are wanted. Their tests go below its own.
pub struct Host<'b, 'a> {
    pub index: FunctionIndex,
    pub function: &'a Function,
    /// Its usual call.
    pub form: Form,
    pub builder: &'b RecipeBuilder<'a>,
}

impl<'a> Host<'_, 'a> {
    pub fn catalogue(&self) -> &'a Catalogue {
        self.builder.speller.catalogue
    }

    /// The crate's own type that the function takes first.
    pub fn subject(&self) -> Option<&Type> {
        let ty = self.form.parameters.first()?.ty.peeled();
        self.catalogue().definition(ty).filter(|own| !own.item.path.is_foreign()).map(|_| ty)
    }

    pub fn has(&self, ty: &Type, name: &str) -> bool {
        self.catalogue().definition(ty).is_some_and(|own| own.implements(name))
    }

    pub fn spelled(&self, ty: &Type, position: Position) -> Option<Template> {
        self.builder.speller.ty(ty, position)
    }

    /// The functions of this name that belong to the same type, or else to the same module.
    pub fn siblings(&self, name: &str) -> impl Iterator<Item = (FunctionIndex, &'a Function)> {
        let catalogue = self.catalogue();
        let owner = |function: &Function| match (&function.owner, function.self_type()) {
            (_, Some(Type::Named { name, .. })) => Some(name.clone()),
            (Owner::Free(item), _) => Some(format!("mod {}", item.path.parent())),
            _ => None,
        };
        let own = owner(self.function);
        let named = catalogue.index.named(name).iter().map(|&at| (at, catalogue.function(at.0)));
        named.filter(move |(_, it)| {
            own.is_some() && owner(it) == own && !it.is_unsafe && !it.is_async
        })
    }

    /// The usual calls of the [`siblings`](Self::siblings).
    pub fn forms(&self, name: &str) -> impl Iterator<Item = Form> {
        let forms = self
            .siblings(name)
            .filter_map(|(at, _)| self.builder.form(at, Bindings::default(), 0).ok());
        forms.filter(|form| form.template.is_flat())
    }

    /// Whether the subject has a hand-written method of a standard trait.
    pub fn writes(&self, standard_trait: &str, method: &str) -> bool {
        self.siblings(method).any(|(_, it)| it.implements(standard_trait, method))
    }

    /// An assertion that two values of a type are equal, which shows them if it can.
    pub fn same(&self, left: &str, right: &str, ty: &Type) -> String {
        match self.catalogue().has_debug(ty) {
            true => format!("$[assert_eq]({left}, {right}, #message);"),
            false => format!("$[assert]({left} == {right}, #message);"),
        }
    }

    /// Code that runs only if a value equals itself, which NaN does not.
    pub fn unless_nan(&self, value: &str, ty: &Type, code: &str) -> String {
        let is_partial = |part: &Type| {
            matches!(part, Type::Float { .. })
                || self.catalogue().definition(part).is_some_and(|own| !own.implements("Eq"))
        };
        if ty.any(is_partial) {
            format!("if {value} == {value} {{ {code} }} #otherwise")
        } else {
            code.into()
        }
    }
}

pub struct Statement {
    law: Law,
    form: Form,
}

impl Statement {
    /// The `notation` is that of a [`Template`], over the `slots`. In it `#message` is the message,
    /// `#otherwise` follows an `if` outside which the law says nothing, and each other `#name` is one
    /// of the `parts`.
    pub fn new(
        (name, message, basis): (&str, &str, Basis),
        slots: Vec<Slot>,
        notation: &str,
        parts: &[(&str, &Template)],
    ) -> Self {
        let quoted = Template::text(format!("{message:?}"));
        let in_harness = Template::text("else { return None }");
        let otherwise = Piece::Either { in_test: Template::default(), in_harness }.into();
        let known = [parts, &[("message", &quoted), ("otherwise", &otherwise)]].concat();
        let mut pieces = notation.split('#');
        let mut code = pieces.next().unwrap_or_default().to_owned();
        let mut inserts = Vec::new();
        for piece in pieces {
            // One name may start another, as `other` starts `otherwise`.
            let parts =
                known.iter().filter_map(|(name, it)| Some((piece.strip_prefix(name)?, *it)));
            let part = parts.min_by_key(|(rest, _)| rest.len());
            let (rest, insert) = part.expect("each part of a law is given");
            code += &format!("$${rest}");
            inserts.push(insert);
        }
        let law = Law { name: name.into(), message: message.into(), basis, builds_twice: false };
        Self { law, form: Form::of(Template::new(&format!("{{ {code} }}"), &inserts), slots) }
    }

    /// Gives the notation a second value for each slot, which is built in the same way.
    pub fn twice(mut self) -> Self {
        self.law.builds_twice = true;
        self
    }

    /// Makes the bounds and the factories of a function hold for the slots with its parameters' names.
    pub fn within_the_rules_of(mut self, function: FunctionIndex) -> Self {
        self.form.function = Some(function);
        self
    }

    pub fn importing(mut self, standard_trait: &str) -> Self {
        self.form.template.0.push(Piece::ImportStd(standard_trait.into()));
        self
    }

    pub(super) fn plan(self, builder: &mut RecipeBuilder) -> Option<Variation> {
        let mut variation = builder.variation(self.form, 0).ok()?;
        for argument in &mut variation.application.arguments {
            argument.recipe.referent_mut().into_iter().for_each(|to| to.after = None);
        }
        Some(Variation { law: Some(self.law), ..variation })
    }
}

pub fn shared(name: &str, ty: &Type) -> Slot {
    Slot::new(name, Type::shared(ty.clone()), true)
}

pub fn mutable(name: &str, ty: &Type) -> Slot {
    Slot::new(
        name,
        Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false },
        true,
    )
}

/// A call that takes the law's arguments from the `first` onwards.
pub fn call_from(first: usize, form: &Form) -> Template {
    let hole = |at| [Piece::Value(first + at).into(), Piece::Place(first + at).into()];
    form.template.filled(&Vec::from_iter((0..form.parameters.len()).map(hole)))
}

/// A call whose first argument is a `place` that the law has named, and whose others are the `rest`.
pub fn call_on(place: &str, form: &Form, rest: &[&str]) -> Template {
    let borrow = match form.parameters.first().map(|it| &it.ty) {
        Some(Type::Reference { mutable: true, .. }) => "&mut ",
        Some(Type::Reference { .. }) => "&",
        _ => "",
    };
    let first = [format!("{borrow}{place}"), place.into()];
    let holes = [first].into_iter().chain(rest.iter().map(|it| [it.to_string(), it.to_string()]));
    form.template.filled(&Vec::from_iter(holes.map(|pair| pair.map(|it| Template::new(&it, &[])))))
}

/// What an `Option` or a `Result` holds, with the pattern that takes that out. Any other type is its own value.
pub fn success(output: &Type) -> (&Type, Option<&'static str>) {
    match output.standard() {
        Some(("Option", [value])) => (value, Some("Some")),
        Some(("Result", [value, ..])) => (value, Some("Ok")),
        _ => (output, None),
    }
}

/// Code that runs with the value of a `call` in a variable, if it gives one.
pub fn with_success(variable: &str, call: &str, output: &Type, code: &str) -> String {
    match success(output).1 {
        Some(variant) => format!("if let {variant}({variable}) = {call} {{ {code} }} #otherwise"),
        None => format!("let {variable} = {call}; {code}"),
    }
}

#[test]
fn a_part_is_not_taken_for_one_whose_name_starts_its_own() {
    let parts = [("other", &Template::text("g()"))];
    let law = Statement::new(("", "", Basis::Property), vec![], "#other #otherwise", &parts);
    let text = |it: &Piece| if let Piece::Text(text) = it { text.clone() } else { "|".into() };
    assert_eq!(String::from_iter(law.form.template.0.iter().map(text)), "{ g() | }");
}
