//! Spells a call of any function in the way that a person would: `a + b`, `text.parse()`,
//! `value.to_string()`, `tank.fill(3)`.

use super::bindings::Bindings;
use super::helpers;
use super::instantiate::Chooser;
use super::speller::{Position, Speller};
use crate::analysis::Catalogue;
use crate::model::{
    Function, FunctionIndex, MOST_ROOM, Owner, Parameter, Piece, Template, TraitBound, Type,
};

const OPERATORS: [(&str, &str); 10] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];
const FORMATS: [(&str, &str); 8] = [
    ("Display", ""),
    ("Debug", "?"),
    ("Binary", "b"),
    ("Octal", "o"),
    ("LowerHex", "x"),
    ("UpperHex", "X"),
    ("LowerExp", "e"),
    ("UpperExp", "E"),
];
/// The flags that a formatting method may look at.
const FORMAT_FLAGS: [&str; 7] = ["", "#", ".2", ">12", "^12", "<12", "+08"];
/// The traits whose methods can be called in every edition without an import.
const PRELUDE: [&str; 12] = [
    "AsMut",
    "AsRef",
    "Clone",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialOrd",
    "ToOwned",
    "ToString",
];

/// One way to call a function, with every type known.
#[derive(Clone)]
pub struct Form {
    /// The function whose rules hold for the parameters.
    pub function: Option<FunctionIndex>,
    pub template: Template,
    pub parameters: Vec<Slot>,
    pub output: Type,
    /// Whether the call needs parentheses before a `.`.
    pub is_operator: bool,
    /// The types that were chosen for the function's own parameters, which no argument may show.
    pub hidden_types: Vec<Type>,
}

#[derive(Clone)]
pub struct Slot {
    pub name: String,
    pub ty: Type,
    /// Whether the call alone would not tell the compiler this type.
    pub is_open: bool,
    /// Whether what the value borrows has to live for ever.
    pub is_static: bool,
    /// For an argument that is one of the first few numbers, how many those are.
    pub choices: Option<usize>,
}

impl Form {
    /// An expression that calls none of the crate's functions.
    pub fn of(template: Template, parameters: Vec<Slot>) -> Self {
        Self {
            function: None,
            template,
            parameters,
            output: Type::UNIT,
            is_operator: false,
            hidden_types: Vec::new(),
        }
    }

    /// For a formatting method, a call that writes into a buffer which is too small, so that each
    /// `?` can fail.
    pub fn running_out_of_room(mut self, function: &Function) -> Option<Self> {
        let Owner::TraitImpl { of, .. } = &function.owner else { return None };
        let write = format_switch(of, |spec| {
            format!("$[write](&mut [0u8; {MOST_ROOM}][..$2], \"{spec}\", @0).is_err()")
        })?;
        self.template = Template(vec![write, Piece::ImportStd("io::Write".into())]);
        self.parameters.push(Slot::choice("room", MOST_ROOM));
        Some(Self { output: Type::Bool, ..self })
    }
}

impl Slot {
    pub fn new(name: &str, ty: Type, is_open: bool) -> Self {
        Self { name: name.into(), ty, is_open, is_static: false, choices: None }
    }

    pub fn choice(name: &str, choices: usize) -> Self {
        Self { choices: Some(choices), ..Self::new(name, Type::UNIT, false) }
    }
}

/// For a formatting trait, a notation for each of the flags, which the second argument chooses.
fn format_switch(of: &TraitBound, notation: impl Fn(&str) -> String) -> Option<Piece> {
    let (_, letter) = FORMATS.iter().find(|(known, _)| Some(*known) == of.standard())?;
    let spec = |flags: &str| match format!("{flags}{letter}") {
        spec if spec.is_empty() => "{}".to_owned(),
        spec => format!("{{:{spec}}}"),
    };
    Some(Piece::Switch(
        1,
        FORMAT_FLAGS.map(|flags| Template::new(&notation(&spec(flags)), &[])).into(),
    ))
}

/// Why a function has no form.
pub enum Obstacle {
    /// The function, its type or its trait cannot be named from the test.
    Hidden,
    /// No type is known that meets these bounds.
    Bounds(Type),
}

pub fn form(
    function: &Function,
    mut bindings: Bindings,
    speller: Speller,
    chooser: Chooser,
) -> Result<Form, Obstacle> {
    let is_through_json = goes_through_json(function, speller.catalogue);
    if let Some(format) = function.generics.last().filter(|_| is_through_json) {
        bindings.unify(&Type::Parameter(format.name.clone()), &Type::UNIT);
    }
    chooser.complete(&function.generics, &mut bindings).map_err(Obstacle::Bounds)?;
    chooser.name_closures(function.parameters.iter().map(|one| &one.ty), &mut bindings);
    let is_generic = |ty: &Type| {
        ty.any(|part| matches!(part, Type::Parameter(_) | Type::Impl(_) | Type::GenericArray(..)))
    };
    // Another implementation of the trait could take another type in that place.
    let is_overloaded = |name: &str| match &function.owner {
        Owner::TraitImpl { on, of } => {
            name == "self"
                || !of.arguments.is_empty()
                || on.standard().is_some()
                || !matches!(on, Type::Named { .. })
        }
        owner => matches!(owner, Owner::Trait(_)),
    };
    let parameters = function.parameters.iter().map(|parameter| Slot {
        name: parameter.name.clone(),
        ty: with_lifetimes(parameter, chooser.argument(&parameter.ty, &bindings)),
        is_static: parameter.is_static,
        is_open: is_overloaded(&parameter.name) || is_generic(&parameter.ty),
        choices: None,
    });
    let output = chooser.output(&function.output, &bindings);
    let mut form = Form { output, ..Form::of(Template::default(), parameters.collect()) };
    let own = function.generics.iter().rev().take(function.own_generics);
    form.hidden_types = own.filter_map(|generic| bindings.get(&generic.name).cloned()).collect();
    let caller = Caller { function, bindings, speller };
    let is_visible = function.visibility.includes(speller.from);
    form.template = caller.template(&mut form).filter(|_| is_visible).ok_or(Obstacle::Hidden)?;
    Ok(form)
}

/// Makes the references in the type that was `chosen` for a parameter `'static`, if it asks for that.
fn with_lifetimes(parameter: &Parameter, chosen: Type) -> Type {
    match (&parameter.ty, chosen) {
        (_, chosen) if !parameter.is_static => chosen,
        (Type::Reference { .. }, Type::Reference { to, mutable, is_static }) => {
            Type::Reference { to: Box::new(to.lasting()), mutable, is_static }
        }
        (_, chosen) => chosen.lasting(),
    }
}

struct Caller<'a> {
    function: &'a Function,
    bindings: Bindings,
    speller: Speller<'a>,
}

impl Caller<'_> {
    fn template(&self, form: &mut Form) -> Option<Template> {
        let catalogue = self.speller.catalogue;
        let count = form.parameters.len();
        match &self.function.owner {
            Owner::Free(item) => {
                let path = Piece::Item(catalogue.path_from(item, self.speller.from)?).into();
                Some(Template::new(
                    "$$$$($$)",
                    &[&path, &self.turbofish()?, &Template::values(0..count)],
                ))
            }
            Owner::Inherent(on) => self.member(
                &self.speller.ty(&self.bindings.apply(on), Position::Path)?,
                count,
                !catalogue.is_shadowed(self.function),
            ),
            Owner::TraitImpl { on, of } => {
                let on = self.bindings.apply(on);
                let of = self.bindings.apply_to(of);
                self.speller.ty(&on, Position::Type)?;
                if goes_through_json(self.function, catalogue) {
                    return through_json(self.function, &on, form, self.speller);
                }
                self.idiom(&on, &of, form).or_else(|| self.trait_method(&on, &of, count))
            }
            Owner::Trait(_) => {
                let of = self
                    .function
                    .generics
                    .iter()
                    .find(|generic| generic.name == "Self")?
                    .bounds
                    .first()?;
                self.trait_method(self.bindings.get("Self")?, of, count)
            }
        }
    }

    /// Only parameters that no argument reveals need to be spelled out.
    fn turbofish(&self) -> Option<Template> {
        let own =
            &self.function.generics[self.function.generics.len() - self.function.own_generics..];
        let is_revealed = |name: &str| {
            let names_it = |ty: &Type| matches!(ty, Type::Parameter(n) | Type::GenericArray(_, n) if n == name);
            // `F::Unit` does not say what `F` is.
            let plain = |ty: &Type| {
                ty.map(&mut |it| {
                    if matches!(it, Type::Associated { .. }) { Type::UNIT } else { it }
                })
            };
            self.function.parameters.iter().any(|parameter| plain(&parameter.ty).any(names_it))
        };
        if own.iter().all(|generic| is_revealed(&generic.name)) {
            return Some(Template::default());
        }
        let types = own
            .iter()
            .map(|generic| self.speller.ty(self.bindings.get(&generic.name)?, Position::Type));
        Some(Template::new("::<$$>", &[&Template::list(types.collect::<Option<Vec<_>>>()?)]))
    }

    /// `receiver.name(…)` where that is `allowed` and there is a receiver, else `path::name(…)`.
    fn member(&self, path: &Template, count: usize, allowed: bool) -> Option<Template> {
        let name = Template::name(&self.function.name);
        let types = self.turbofish()?;
        Some(match self.function.parameters.first() {
            Some(first) if allowed && first.name == "self" => {
                Template::new("@0.$$$$($$)", &[&name, &types, &Template::values(1..count)])
            }
            _ => Template::new("$$::$$$$($$)", &[path, &name, &types, &Template::values(0..count)]),
        })
    }

    fn trait_method(&self, on: &Type, of: &TraitBound, count: usize) -> Option<Template> {
        // A closure takes the types of its parameters from the call, so it is no receiver.
        if matches!(on, Type::Impl(_)) {
            let bare = TraitBound::new(of.name.clone(), Vec::new());
            return self.member(&self.speller.bound(&bare)?, count, false);
        }
        let catalogue = self.speller.catalogue;
        let is_inherent_too = catalogue.index.named(&self.function.name).iter().any(|other| {
            matches!(&catalogue.function(other.0).owner, Owner::Inherent(ty) if Bindings::fits(ty, on))
        });
        let has_receiver =
            self.function.parameters.first().is_some_and(|first| first.name == "self");
        // An iterator has its own `cmp`, which a method call would find first.
        let is_ambiguous = of.short().ends_with("Ord")
            && Chooser::new(catalogue).associated(on, "Item", Some("Iterator")).is_some();
        let is_plain = (has_receiver || catalogue.definition(on).is_some())
            && !is_inherent_too
            && !is_ambiguous
            && (of.arguments.is_empty() || (has_receiver && self.decides_the_arguments(on, of)))
            && !matches!(on, Type::Reference { .. });
        let path = Template::new(
            "<$$ as $$>",
            &[&self.speller.ty(on, Position::Type)?, &self.speller.bound(of)?],
        );
        let path = if is_plain { self.speller.ty(on, Position::Path)? } else { path };
        let mut template = self.member(&path, count, is_plain)?;
        if is_plain && !of.standard().is_some_and(|name| PRELUDE.contains(&name)) {
            template.0.push(self.speller.import(of)?);
        }
        Some(template)
    }

    /// Whether a type has a generic trait in only one way, so that a call need not say which.
    fn decides_the_arguments(&self, on: &Type, of: &TraitBound) -> bool {
        let all = self.speller.catalogue.impls.iter();
        let mut fitting = all.filter(|it| it.of.name == of.name && Bindings::fits(&it.on, on));
        let (Some(only), None) = (fitting.next(), fitting.next()) else { return false };
        let is_free = |ty: &Type| matches!(ty, Type::Parameter(_)) && !only.on.any(|it| it == ty);
        of.standard().is_none() && !only.of.arguments.iter().any(|it| it.any(is_free))
    }

    /// The syntax that stands for a method of a standard trait.
    fn idiom(&self, on: &Type, of: &TraitBound, form: &mut Form) -> Option<Template> {
        let name = of.standard()?;
        let method = self.function.name.as_str();
        let path = self.speller.ty(on, Position::Path)?;
        let has_own_to_string = self.speller.catalogue.has_method(on, "to_string");
        let formatted = |spec: &str| match spec {
            "{}" if !has_own_to_string => "@0.to_string()".into(),
            _ => format!("$[format](\"{spec}\", @0)"),
        };
        if let Some(switch) = format_switch(of, formatted) {
            *form.parameters.get_mut(1)? = Slot::choice("flags", FORMAT_FLAGS.len());
            form.output = Type::from_std("string::String", Vec::new());
            return Some(Template(vec![switch, Piece::ImportStd("string::ToString".into())]));
        }
        let (stem, assigns) =
            name.strip_suffix("Assign").map_or((name, false), |stem| (stem, true));
        let operator = OPERATORS.iter().find(|(known, _)| *known == stem);
        let (notation, is_operator) = match (name, method, operator) {
            (.., Some((_, symbol))) if assigns => (format!("@0 {symbol}= $1"), true),
            (.., Some((_, symbol))) => (format!("$0 {symbol} $1"), true),
            ("Neg", ..) => ("-$0".into(), true),
            ("Not", ..) => ("!$0".into(), true),
            ("PartialEq", "eq", _)
                if !matches!(on, Type::Str) && of.arguments.first() != Some(&Type::Str) =>
            {
                ("@0 == @1".into(), true)
            }
            ("Index", ..) => ("&@0[$1]".into(), true),
            ("IndexMut", ..) => ("&mut @0[$1]".into(), true),
            ("Deref", ..) => ("&*@0".into(), true),
            ("DerefMut", ..) => ("&mut *@0".into(), true),
            ("FromStr", ..) => {
                return Some(Template::new(
                    "@0.parse::<$$>()",
                    &[&self.speller.ty(on, Position::Type)?],
                ));
            }
            ("Default", ..) => return Some(Template::new("$$::default()", &[&path])),
            ("From", ..) => return Some(Template::new("$$::from($0)", &[&path])),
            ("FromIterator" | "TryFrom", ..) => {
                let mut template = Template::new("$$::$$($0)", &[&path, &Template::name(method)]);
                template.0.push(self.speller.import(of)?);
                return Some(template);
            }
            ("Sum" | "Product", ..) => {
                return Some(Template::new(
                    "$0.$$::<$$>()",
                    &[&Template::name(method), &self.speller.ty(on, Position::Type)?],
                ));
            }
            ("IntoIterator", ..) if matches!(on, Type::Reference { .. }) => {
                ("($0).into_iter()".into(), false)
            }
            ("Extend", "extend", _) => ("@0.extend($1)".into(), false),
            ("Drop", ..) => {
                form.parameters[0].ty = on.clone();
                ("$(mem::drop)($0)".into(), false)
            }
            // A hash may change with the compiler, but whether two are equal does not.
            ("Hash", "hash", _) => {
                form.parameters[1] = Slot::new("other", Type::shared(on.clone()), true);
                form.output = Type::Bool;
                form.is_operator = true;
                let hash = helpers::hash_of();
                return Some(Template::new("$$(&@0) == $$(&@1)", &[&hash, &hash]));
            }
            _ => return None,
        };
        form.is_operator = is_operator;
        Some(Template::new(&notation, &[]))
    }
}

/// What a hand-written `Deserialize` is given, with a text for `$1` and `$3` and a number for `$2` and `$4`.
const DOCUMENTS: [&str; 9] =
    ["$1", "$2", "null", "true", "1.5", "[$2, $4]", "[$1]", "{ $1: $2, $3: $4 }", "{ $1: $3 }"];

pub fn is_serdes(bound: &TraitBound, names: &[&str]) -> bool {
    ["serde::", "serde_core::"].iter().any(|home| bound.name.starts_with(home))
        && names.contains(&bound.short())
}

/// Whether a test calls the function through serde_json, which then chooses its type parameter.
fn goes_through_json(function: &Function, catalogue: &Catalogue) -> bool {
    catalogue.libraries.contains_key("serde_json")
        && ["serialize", "deserialize"].contains(&function.name.as_str())
        && matches!(&function.owner, Owner::TraitImpl { of, .. } if is_serdes(of, &["Serialize", "Deserialize"]))
}

/// Makes a `form` call such a function of the type `on`.
fn through_json(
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
