//! Writes the code that builds arguments from the input, and applies an expression to them.

use std::collections::{BTreeMap, BTreeSet};

use super::observer;
use super::spelling::{imports, spell};
use crate::model::{
    Access, Application, Argument, Extract, Recipe, Referent, Template, TypeRecipeId,
};
use crate::util;

/// A decoder that is no longer than this is written where it is used.
const LONGEST_INLINE: usize = 64;

/// The decoders of one module of the harness. Many calls take arguments of one type, so a long
/// decoder is a function of its own, which they share.
pub struct Decoders<'a> {
    /// Each function, by a hash of its code, which is part of its name.
    pub shared: BTreeMap<u64, String>,
    /// The functions that rustc has rejected. Their code is written where it is used.
    rejected: &'a BTreeSet<u64>,
}

impl<'a> Decoders<'a> {
    pub fn new(rejected: &'a BTreeSet<u64>) -> Self {
        Self { shared: BTreeMap::new(), rejected }
    }

    /// The statements that put each argument in a variable.
    pub(super) fn arguments(&mut self, application: &Application) -> String {
        self.each_argument(application).collect()
    }

    pub(super) fn each_argument(
        &mut self,
        application: &Application,
    ) -> impl Iterator<Item = String> {
        let each = application.arguments.iter().enumerate();
        each.map(|(at, argument)| format!("let mut __a{at} = {}; ", self.argument(argument)))
    }

    pub(super) fn applied(&mut self, application: &Application) -> String {
        format!(
            "{{ {} let __made = {}; __made }}",
            self.arguments(application),
            expression(application)
        )
    }

    fn argument(&mut self, Argument { recipe, spelled, is_static, .. }: &Argument) -> String {
        let mut code = match recipe {
            Recipe::Closure(_, bodies) => self.captures(bodies),
            _ => self.decode(recipe),
        };
        if *is_static {
            code = format!(
                "{{ let __count = __i.lent(); let __kept = {code}; __i.leak_after(__count)?; __kept }}"
            );
        }
        let Some(ty) = spelled.as_ref().filter(|_| code.len() > LONGEST_INLINE) else {
            return code;
        };
        let rest = format!("(__i: &mut __Input) -> Option<{}> {{ Some({code}) }}", spell(ty, &[]));
        let id = util::stable_hash(&rest);
        if self.rejected.contains(&id) {
            return code;
        }
        self.shared.entry(id).or_insert_with(|| format!("fn __decode{id:x}{rest}"));
        format!("__decode{id:x}(__i)?")
    }

    /// A function that decodes a list's item. Each closure would have its own copy of the loop, so
    /// the commonest items have named ones.
    fn item(&mut self, item: &Recipe) -> String {
        match item {
            Recipe::Int(ty, _) => format!("__decode::{}", ty.name),
            Recipe::OfType(TypeRecipeId(id)) => format!("__build{id}"),
            _ => format!("|__i| Some({})", self.decode(item)),
        }
    }

    fn decode(&mut self, recipe: &Recipe) -> String {
        match recipe {
            Recipe::Bool => "(__i.word() != 0)".into(),
            Recipe::Char(_) => "__i.char()".into(),
            Recipe::Int(ty, _) => format!("(__i.word() as {})", ty.name),
            Recipe::Float { single: true, .. } => "(__i.float() as f32)".into(),
            Recipe::Float { .. } => "__i.float()".into(),
            Recipe::String(_) => "__i.string()".into(),
            Recipe::Vec(item, _) => format!("__i.vec({})?", self.item(item)),
            Recipe::Array(item, len) => format!("__i.array::<_, {len}>({})?", self.item(item)),
            Recipe::Tuple(fields) => {
                format!("({})", fields.iter().map(|f| self.decode(f) + ",").collect::<String>())
            }
            Recipe::Option(some) => {
                format!("if __i.word() == 0 {{ None }} else {{ Some({}) }}", self.decode(some))
            }
            Recipe::Reference(to) => self.reference(to),
            Recipe::Typed(ty, inner) => {
                format!("{{ let __typed: {} = {}; __typed }}", spell(ty, &[]), self.decode(inner))
            }
            Recipe::Closure(parameters, bodies) => {
                let closure = closure(parameters, bodies, "__captures");
                format!("{{ let __captures = {}; {closure} }}", self.captures(bodies))
            }
            Recipe::AnyOf(options) => {
                let arm = |(at, option)| format!("{at} => {}, ", self.applied(option));
                let arms: String = options.iter().enumerate().map(arm).collect();
                format!("match __i.word() {{ {arms} _ => return None }}")
            }
            Recipe::OfType(TypeRecipeId(id)) => format!("__build{id}(__i)?"),
        }
    }

    /// A tuple with an `Option` for each body of a closure. The chosen one has its arguments.
    fn captures(&mut self, bodies: &Recipe) -> String {
        let bodies = bodies.options();
        let arm = |(at, body): (usize, &Application)| {
            let values: String = body.arguments.iter().map(|it| self.argument(it) + ",").collect();
            format!("{at} => __chosen.{at} = Some(({values})),")
        };
        let arms: String = bodies.iter().enumerate().map(arm).collect();
        let none = "None,".repeat(bodies.len());
        format!(
            "{{ let mut __chosen = ({none}); match __i.word() {{ {arms} _ => return None }} __chosen }}"
        )
    }

    fn reference(&mut self, to: &Referent) -> String {
        let borrow = if to.mutable { "&mut " } else { "&" };
        let observer = to.after.as_ref().map_or("None".into(), |shape| {
            format!("Some(|__v| {})", observer::description(shape, to.owner_type.as_ref()))
        });
        let lent = match to.owner {
            _ if to.is_static => "Box::leak(Box::new(__owner))".into(),
            // The input may name a variable in place of a new value.
            Recipe::OfType(TypeRecipeId(id)) => {
                return format!("(unsafe {{ {borrow}*__i.borrow(__build{id}, {observer})? }})");
            }
            _ => format!("unsafe {{ __i.lend(__owner, {observer}) }}"),
        };
        let stars = if to.is_unsized { "**" } else { "*" };
        let owner = self.decode(&to.owner);
        format!("{{ let __owner = {owner}; let __lent = {lent}; {borrow}{stars}__lent }}")
    }
}

/// Each closure has a type of its own, so one closure calls whichever body the `captures` are for.
fn closure(parameters: &[Template], bodies: &Recipe, captures: &str) -> String {
    let typed =
        parameters.iter().enumerate().map(|(at, ty)| format!("__p{at}: {},", spell(ty, &[])));
    let passed: String = (0..parameters.len()).map(|at| format!("__p{at},")).collect();
    let call = |(at, body): (usize, &Application)| {
        let count = 0..body.arguments.len();
        let places: Vec<_> =
            count.map(|it| [format!("Clone::clone(&__c.{it})"), format!("__c.{it}")]).collect();
        let code = spell(&body.template, &places);
        format!("if let Some(ref __c) = __all.{at} {{ return ({code})({passed}); }}")
    };
    let calls: String = bodies.options().iter().enumerate().map(call).collect();
    format!(
        "move |{}| {{ let __all = &{captures}; {calls} __std::unreachable!() }}",
        typed.collect::<String>()
    )
}

/// Each argument as a value and as a place, and then the value that a step changes. A closure is
/// written in the call itself, because its parameters take their lifetimes from there.
pub(super) fn places(application: &Application) -> Vec<[String; 2]> {
    let each =
        application.arguments.iter().enumerate().map(|(at, argument)| match &argument.recipe {
            Recipe::Reference(_) => [format!("__a{at}"), format!("(*__a{at})")],
            Recipe::Closure(parameters, bodies) => {
                [closure(parameters, bodies, &format!("__a{at}")), String::new()]
            }
            _ => [format!("__a{at}"), format!("__a{at}")],
        });
    let changed = match application.receiver {
        Access::Moved => ["__moved"; 2],
        // An exploration has only a reference, so a step that consumes the state is given a copy.
        _ => ["Clone::clone(&*__value)", "(*__value)"],
    };
    each.chain([changed.map(String::from)]).collect()
}

pub(super) fn expression(application: &Application) -> String {
    let call = format!("({})", spell(&application.template, &places(application)));
    let value = extracted(call, &application.extraction);
    format!("{{ {} {value} }}", imports(&application.template))
}

pub(super) fn extracted(text: String, extraction: &[Extract]) -> String {
    extraction.iter().fold(text, |text, extract| match extract {
        Extract::Some => text + "?",
        Extract::Ok(_) => text + ".ok()?",
        Extract::Err(_) => text + ".err()?",
        Extract::SearchedPath => format!("crate::__sbst::harness::searched_path({text})?"),
        Extract::Field(at) => format!("{text}.{at} "),
        Extract::Variant(of, name) => format!(
            "(match {text} {{ {}(__inner) => __inner, _ => return None }})",
            of.join(name).spelled("crate")
        ),
    })
}
