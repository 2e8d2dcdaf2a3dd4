//! The finite set of values for each argument, and every call that they make.

use std::collections::BTreeSet;

use anyhow::Result;
use sbst_search::sweep::Label;
use sbst_search::{Constant, Input, IntKind, IntRange, Integer, Value};
use serde::Serialize;

use super::Machine;
use crate::error::Exit;
use crate::plan::{Application, Cookbook, Dish, Planner, Recipe, Shapes};

/// Each is made in each state, so more would leave no time for states.
const MOST_CALLS: usize = 65_536;
/// Of a wider bound, only the ends and the constants within it are taken.
const WIDEST_BOUND: u128 = 1024;
/// A constant up to this is likely to be a count, so each number below it is taken too.
const LARGEST_COUNT: u128 = 32;

/// Where the values of a set come from, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Type,
    Bound,
    Constants,
}

pub struct Set {
    pub values: Vec<Value>,
    pub source: Source,
}

/// The calls of an exploration. Each is a variant of the dish's makers or steps, and its index is its label.
pub struct Moves<'a> {
    pub makers: Vec<Value>,
    pub steps: Vec<Value>,
    /// Each constructor and method, with a set for each of its arguments.
    pub ways: Vec<(&'a Application, Vec<Set>)>,
    /// The makers and the steps as the harness reads them.
    pub encoded: [Vec<Input>; 2],
}

impl<'a> Moves<'a> {
    pub fn new(machine: &Machine, cookbook: &'a Cookbook, planner: Planner) -> Result<Self> {
        let (Dish { makers, steps, .. }, mut shapes) =
            (&cookbook[machine.dish], Shapes::new(cookbook));
        let (sets, mut ways, mut total) =
            (Sets { constants: &machine.constants, cookbook, planner }, Vec::new(), 0);
        let mut list = |options: &'a [Application]| {
            let mut calls = Vec::new();
            for (at, way) in options.iter().enumerate() {
                let listed = sets.of_arguments(way).and_then(|sets| Some((product(&sets)?, sets)));
                let Some((each, sets)) =
                    listed.filter(|(each, _)| total + each.values.len() <= MOST_CALLS)
                else {
                    let name = way
                        .function()
                        .map_or(&machine.name, |at| &planner.catalogue.function(at.0).name);
                    return Err(Exit::Usage.because(
                        format!("with the arguments of `{name}`, `{}` has more than {MOST_CALLS} different calls", machine.name),
                        "in sbst.toml, give them narrower `bounds` or a factory, or `exclude` the function",
                    ));
                };
                total += each.values.len();
                calls.extend(
                    each.values.into_iter().map(|value| Value::Variant(at, Box::new(value))),
                );
                ways.push((way, sets));
            }
            let shape = shapes.any_of(options);
            let encode = |call| {
                let mut words = Input::new();
                shapes.grammar.encode(shape, call, &mut words);
                words
            };
            Ok((calls.iter().map(encode).collect(), calls))
        };
        let ((first, makers), (second, steps)) = (list(makers)?, list(steps)?);
        Ok(Self { makers, steps, ways, encoded: [first, second] })
    }

    /// The input of the dish for a path, which starts with a maker.
    pub fn state(&self, path: &[Label]) -> Value {
        let steps = path[1..].iter().map(|&step| self.steps[step as usize].clone());
        Value::List(vec![self.makers[path[0] as usize].clone(), Value::List(steps.collect())])
    }

    /// The way that ends a path, and the input for a call of its function.
    pub fn last_call(&self, dish: &'a Dish, path: &[Label]) -> Option<(&'a Application, Value)> {
        let (&last, before) = path.split_last()?;
        let (ways, calls) = if before.is_empty() {
            (&dish.makers, &self.makers)
        } else {
            (&dish.steps, &self.steps)
        };
        let Value::Variant(way, arguments) = calls.get(last as usize)? else { return None };
        let receiver = (!before.is_empty()).then(|| self.state(before));
        Some((
            &ways[*way],
            Value::List(receiver.into_iter().chain(arguments.items().iter().cloned()).collect()),
        ))
    }
}

/// Each of its methods gives nothing for a set that is too large.
struct Sets<'a> {
    constants: &'a [Constant],
    cookbook: &'a Cookbook,
    planner: Planner<'a>,
}

impl Sets<'_> {
    fn of_arguments(&self, way: &Application) -> Option<Vec<Set>> {
        let rules = way.function().and_then(|function| self.planner.rulebook.of(function));
        let is_bounded = |name| rules.is_some_and(|rules| rules.bounds.contains_key(name));
        way.arguments.iter().map(|one| self.of(&one.recipe, is_bounded(&one.name))).collect()
    }

    fn of(&self, recipe: &Recipe, is_bounded: bool) -> Option<Set> {
        let guessed = |values| Some(Set { values, source: Source::Constants });
        match recipe {
            Recipe::Bool => {
                Some(Set { values: vec![Value::Int(0), Value::Int(1)], source: Source::Type })
            }
            Recipe::Int(_, range) | Recipe::Char(range) => Some(self.integers(*range, is_bounded)),
            &Recipe::Float { min, max, .. } => {
                let literals = self
                    .constants
                    .iter()
                    .filter_map(|one| if let Constant::Float(x) = one { Some(*x) } else { None });
                let mut all: Vec<_> = literals
                    .chain([0.0, 1.0, min, max])
                    .filter(|x| x.is_finite() && (min..=max).contains(x))
                    .collect();
                all.sort_by(f64::total_cmp);
                all.dedup();
                guessed(all.into_iter().map(Value::Float).collect())
            }
            Recipe::String(_) => {
                guessed(self.texts(IntRange::CHAR, vec![vec![Value::Int('a'.into())]]))
            }
            Recipe::Vec(item, _) => {
                let singles =
                    self.of(item, is_bounded)?.values.into_iter().map(|one| vec![one]).collect();
                guessed(match **item {
                    Recipe::Int(ty, range) if ty.name == "u8" => self.texts(range, singles),
                    _ => [Vec::new()].into_iter().chain(singles).map(Value::List).collect(),
                })
            }
            Recipe::Array(item, len) => {
                product(&(0..*len).map(|_| self.of(item, is_bounded)).collect::<Option<Vec<_>>>()?)
            }
            Recipe::Tuple(fields) => {
                product(&fields.iter().map(|one| self.of(one, false)).collect::<Option<Vec<_>>>()?)
            }
            Recipe::Option(some) => variants(
                [Some((0, product(&[])?)), self.of(some, is_bounded).map(|set| (1, set))]
                    .into_iter(),
            ),
            Recipe::Reference(to) => self.of(&to.owner, is_bounded),
            Recipe::Typed(_, inner) | Recipe::Closure(_, inner) => self.of(inner, is_bounded),
            Recipe::AnyOf(options) => self.any_of(options.iter().enumerate()),
            Recipe::Dish(id) => {
                // Where a type can be written out, its constructors give nothing new.
                let Dish { makers, steps, .. } = &self.cookbook[*id];
                let is_open = makers.iter().any(Application::is_literal);
                let is_simple = |way: &Application| match is_open {
                    true => way.is_literal(),
                    false => way.is_basic() || !makers.iter().any(Application::is_basic),
                };
                let made =
                    self.any_of(makers.iter().enumerate().filter(|(_, way)| is_simple(way)))?;
                let unchanged = |maker| {
                    Value::List(
                        [maker]
                            .into_iter()
                            .chain((!steps.is_empty()).then(|| Value::List(Vec::new())))
                            .collect(),
                    )
                };
                Some(Set { values: made.values.into_iter().map(unchanged).collect(), ..made })
            }
        }
    }

    fn any_of<'w>(&self, ways: impl Iterator<Item = (usize, &'w Application)>) -> Option<Set> {
        variants(ways.map(|(at, way)| Some((at, product(&self.of_arguments(way)?)?))))
    }

    fn integers(&self, range: IntRange, is_bounded: bool) -> Set {
        let is_valid = |ordinal: &u128| {
            range.kind != IntKind::Char || char::from_u32(*ordinal as u32).is_some()
        };
        let set = |ordinals: BTreeSet<_>, source| Set {
            values: ordinals.into_iter().filter(is_valid).map(Value::Int).collect(),
            source,
        };
        if is_bounded && range.max - range.min < WIDEST_BOUND {
            return set((range.min..=range.max).collect(), Source::Bound);
        }
        let literals = self
            .constants
            .iter()
            .filter_map(|one| if let Constant::Integer(n) = one { Some(*n) } else { None });
        let mut ordinals: BTreeSet<_> =
            [range.min, range.max].into_iter().filter(|_| is_bounded).collect();
        if range.kind == IntKind::Char {
            let is_printed = |n: &Integer| {
                (0x20..0x110000).contains(&n.magnitude) || n.magnitude == u128::from(b'\n')
            };
            ordinals.extend(
                literals
                    .filter(is_printed)
                    .chain("a0A ".chars().map(|c| u128::from(c).into()))
                    .filter_map(|n| range.ordinal(n)),
            );
            return set(ordinals, Source::Constants);
        }
        let counts = literals.clone().filter(|n| !n.negative && n.magnitude <= LARGEST_COUNT);
        let small = (0..=counts.map(|n| n.magnitude).max().unwrap_or(0)).map(Integer::from);
        // The range of the type may be wider, and the neighbour of a constant outside it inside.
        let whole = IntRange::of(range.kind == IntKind::Signed, 128);
        let centres = literals.chain(small).filter_map(|n| whole.ordinal(n));
        let around = centres.flat_map(|n| [n.saturating_sub(1), n, n.saturating_add(1)]);
        ordinals.extend(around.filter(|n| (range.min..=range.max).contains(n)));
        set(ordinals, Source::Constants)
    }

    /// The empty one, the `others`, and those in the code that can be spelled in `range`.
    fn texts(&self, range: IntRange, others: Vec<Vec<Value>>) -> Vec<Value> {
        let literals = self.constants.iter().filter_map(|constant| match constant {
            Constant::Sequence(items) => {
                items.iter().map(|&n| range.ordinal(n).map(Value::Int)).collect()
            }
            _ => None,
        });
        let mut texts = Vec::new();
        for text in [Vec::new()].into_iter().chain(others).chain(literals).map(Value::List) {
            texts.extend((!texts.contains(&text)).then_some(text));
        }
        texts
    }
}

fn product(sets: &[Set]) -> Option<Set> {
    sets.iter()
        .try_fold(1usize, |size, set| size.checked_mul(set.values.len()))
        .filter(|&size| size <= MOST_CALLS)?;
    let rows = sets.iter().fold(vec![Vec::new()], |rows: Vec<Vec<Value>>, set| {
        let longer = |row: &Vec<Value>| {
            Vec::from_iter(
                set.values.iter().map(|value| [row, std::slice::from_ref(value)].concat()),
            )
        };
        rows.iter().flat_map(longer).collect()
    });
    let source = sets.iter().map(|set| set.source).max().unwrap_or(Source::Type);
    Some(Set { values: rows.into_iter().map(Value::List).collect(), source })
}

fn variants(options: impl Iterator<Item = Option<(usize, Set)>>) -> Option<Set> {
    let mut all = Set { values: Vec::new(), source: Source::Type };
    for option in options {
        let (at, Set { values, source }) =
            option.filter(|(_, set)| all.values.len() + set.values.len() <= MOST_CALLS)?;
        all.values.extend(values.into_iter().map(|value| Value::Variant(at, Box::new(value))));
        all.source = all.source.max(source);
    }
    Some(all)
}
