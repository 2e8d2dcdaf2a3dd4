//! Every call that one round of an exploration makes, and what those leave out.

use sbst_search::sweep::Label;
use sbst_search::{Input, Value};

use super::Machine;
use super::gaps::Gap;
use super::sets::{Set, Sets};
use crate::model::{self, Application, Call, TypeRecipe, TypeRecipes};
use crate::plan::Planner;
use crate::plan::grammar::GrammarBuilder;

/// How much a round takes on.
#[derive(Clone, Default)]
pub struct Extent {
    /// An integer with at most this many values is taken whole.
    pub widest: u128,
    /// Whether the round also writes out variants, and assigns to public fields.
    pub has_literals: bool,
    /// Whether states are told apart by the machine's key as well as by `==`.
    pub has_key: bool,
    /// The makers and the steps that a search found.
    pub found: [Vec<Value>; 2],
}

/// A constructor or a transition, with a set for each of its arguments.
pub struct Way<'a> {
    pub application: &'a Application,
    pub name: String,
    pub sets: Vec<Set>,
    /// The arguments of the further calls that a search found.
    pub found: Vec<Value>,
}

/// The calls of a round. Each is a variant of the type recipe's makers or steps, and its index is its label.
pub struct Moves<'a> {
    machine: &'a Machine,
    type_recipe: &'a TypeRecipe,
    pub makers: Vec<Value>,
    pub steps: Vec<Value>,
    pub ways: Vec<Way<'a>>,
    /// The makers and the steps as the harness reads them.
    pub encoded: [Vec<Input>; 2],
    pub has_key: bool,
    /// Whether some arguments are only samples.
    pub has_samples: bool,
    /// The gaps of this round, which another round might not have.
    pub gaps: Vec<Gap>,
}

impl<'a> Moves<'a> {
    /// `spell` gives the name of a way that calls no function, such as a literal.
    pub fn new(
        machine: &'a Machine,
        recipes: &'a TypeRecipes,
        planner: Planner,
        extent: &Extent,
        spell: fn(&Application) -> String,
    ) -> Self {
        let type_recipe = &recipes[machine.type_recipe];
        let mut builder = GrammarBuilder::new(recipes);
        let sets = Sets { machine, recipes, planner, widest: extent.widest, nesting: 0 };
        let mut ways = Vec::new();
        let mut gaps = Vec::new();
        let mut has_samples = false;
        let mut list = |options: &'a [Application], found: &[Value], hides_transitions: bool| {
            let mut calls = Vec::new();
            let mut sampled = Vec::new();
            let has_literals = extent.has_literals || options.iter().all(Application::is_literal);
            for (at, application) in options.iter().enumerate() {
                let name = match application.function() {
                    Some(function) => planner.catalogue.function(function.0).name.clone(),
                    None => spell(application),
                };
                if application.is_literal() && !has_literals {
                    gaps.push(Gap { reason: format!("`{name}` was not tried"), hides_transitions });
                    continue;
                }
                let (Set { values, source }, sets) =
                    sets.combined(|sets| sets.of_arguments(application));
                let mut new = Vec::new();
                if source == model::ArgumentSource::Constants {
                    sampled.push(samples(application, &name, &sets));
                    for call in found {
                        if let Value::Variant(way, arguments) = call
                            && *way == at
                            && !values.contains(arguments)
                            && !new.contains(&**arguments)
                        {
                            new.push((**arguments).clone());
                        }
                    }
                }
                let all = values.into_iter().chain(new.iter().cloned());
                calls.extend(all.map(|value| Value::Variant(at, Box::new(value))));
                ways.push(Way { application, name, sets, found: new });
            }
            sampled.dedup();
            if !sampled.is_empty() {
                has_samples = true;
                let reason = format!("it only sampled {}", sampled.join(", "));
                gaps.push(Gap { reason, hides_transitions });
            }
            let shape = builder.of_ways(options);
            let encode = |call| {
                let mut words = Input::new();
                builder.grammar.encode(shape, call, &mut words);
                words
            };
            (calls.iter().map(encode).collect(), calls)
        };
        let (first, makers) = list(&type_recipe.makers, &extent.found[0], false);
        let (second, steps) = list(&type_recipe.steps, &extent.found[1], true);
        let has_key = extent.has_key && machine.key.is_some();
        if machine.key.is_some() && !has_key {
            let reason = "a hand-written `==` ignores what the code reads, and there are too many states without it";
            gaps.push(Gap::in_transitions(reason.into()));
        }
        if type_recipe.makers.len() + type_recipe.steps.len() < machine.planned {
            gaps.push(Gap::in_transitions("some of its calls do not compile in a test".into()));
        }
        let encoded = [first, second];
        Self { machine, type_recipe, makers, steps, ways, encoded, has_key, has_samples, gaps }
    }

    /// Whether another round would do just the same.
    pub fn repeats(&self, other: &Self) -> bool {
        self.has_key == other.has_key && self.encoded == other.encoded
    }

    /// The input of the type recipe for a path, which starts with a maker.
    pub fn state(&self, path: &[Label]) -> Value {
        let steps = path[1..].iter().map(|&step| self.steps[step as usize].clone());
        Value::List(vec![self.makers[path[0] as usize].clone(), Value::List(steps.collect())])
    }

    /// The way of a maker or a step, and its arguments.
    pub fn way(&self, is_step: bool, label: Label) -> Option<(&'a Application, &Value)> {
        let (ways, calls) = match is_step {
            true => (&self.type_recipe.steps, &self.steps),
            false => (&self.type_recipe.makers, &self.makers),
        };
        let Value::Variant(way, arguments) = calls.get(label as usize)? else { return None };
        Some((&ways[*way], arguments))
    }

    /// Which of the `calls` ends a path, and the input for it.
    pub fn last_call(&self, path: &[Label], calls: &[&Call]) -> Option<(usize, Value)> {
        let (&last, before) = path.split_last()?;
        let (way, arguments) = self.way(!before.is_empty(), last)?;
        let at = calls.iter().position(|call| Some(call.function) == way.function())?;
        let mut input = arguments.items().to_vec();
        if let Some(&receiver) = self.machine.receivers.get(&calls[at].function) {
            input.insert(receiver, self.state(before));
        }
        // A step may go on to write through the call's result.
        input.truncate(calls[at].variations[0].application.arguments.len());
        Some((at, Value::List(input)))
    }

    /// Adds the makers and the steps in an input of a call.
    pub fn take_apart(&self, call: &Call, input: &Value, [makers, steps]: &mut [Vec<Value>; 2]) {
        let mut arguments = input.items().to_vec();
        let (ways, found) = match self.machine.receivers.get(&call.function) {
            Some(&at) => {
                if let [maker, earlier] = arguments.remove(at).items() {
                    makers.push(maker.clone());
                    steps.extend_from_slice(earlier.items());
                }
                (&self.type_recipe.steps, steps)
            }
            None => (&self.type_recipe.makers, makers),
        };
        let own = ways.iter().enumerate().filter(|(_, way)| {
            way.function() == Some(call.function) && way.arguments.len() == arguments.len()
        });
        found.extend(
            own.map(|(at, _)| Value::Variant(at, Box::new(Value::List(arguments.clone())))),
        );
    }
}

/// Names the arguments of a way that are samples.
fn samples(way: &Application, name: &str, sets: &[Set]) -> String {
    let sampled = way.arguments.iter().zip(sets).filter(|(_, set)| set.is_sample());
    let names: Vec<_> = sampled.map(|(argument, _)| format!("`{}`", argument.name)).collect();
    match names.is_empty() || way.function().is_none() {
        true => format!("the values in `{name}`"),
        false => format!("{} of `{name}`", names.join(" and ")),
    }
}
