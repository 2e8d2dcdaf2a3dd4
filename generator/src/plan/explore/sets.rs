//! The finite set of values for each argument, and whether it stands for every value.

use std::collections::BTreeSet;

use sbst_search::{Constant, IntKind, IntRange, Integer, Value};

use super::Machine;
use super::uses::Uses;
use crate::model::{Application, Argument, ArgumentSource, Recipe, Type, TypeRecipe, TypeRecipes};
use crate::plan::Planner;
use crate::plan::builder::LARGEST_SIZE;

/// A bound of at most this many values is always taken whole.
const NARROW_BOUND: u128 = 1024;
/// A constant up to this is likely to be a count, so each number below it is taken too.
const LARGEST_COUNT: u128 = 32;
/// Each call is made in each state, so one function with more would leave no time for states.
pub const MOST_COMBINATIONS: usize = 1 << 18;
/// Of more combinations of samples than this, only some are taken.
const MOST_SAMPLES: usize = 1 << 14;
/// A type may contain itself, so values inside this many others are only the simplest.
const MOST_NESTING: u32 = 4;
/// The standard types of which a test can write every value, if it can write their arguments.
const WRITABLE: [&str; 9] = [
    "Box",
    "Cell",
    "Option",
    "Range",
    "RangeInclusive",
    "RefCell",
    "Reverse",
    "Saturating",
    "Wrapping",
];

pub struct Set {
    pub values: Vec<Value>,
    pub source: ArgumentSource,
}

impl Set {
    pub fn is_sample(&self) -> bool {
        self.source == ArgumentSource::Constants
    }

    fn sample_if(self, is_sample: bool) -> Self {
        Self { source: if is_sample { ArgumentSource::Constants } else { self.source }, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sets<'a> {
    pub machine: &'a Machine,
    pub recipes: &'a TypeRecipes,
    pub planner: Planner<'a>,
    /// An integer with at most this many values is taken whole.
    pub widest: u128,
    /// How many of the crate's types the value is inside.
    pub nesting: u32,
}

/// What is known of the argument that a recipe is part of.
#[derive(Clone, Copy)]
struct Context {
    is_bounded: bool,
    /// Whether every value of the argument's standard types can be written.
    is_writable: bool,
}

impl Sets<'_> {
    pub fn of_arguments(&self, way: &Application) -> Vec<Set> {
        let rules = way.function().and_then(|function| self.planner.user_rules.of(function));
        let set = |Argument { name, ty, recipe, .. }: &Argument| {
            let context = Context {
                is_bounded: rules.is_some_and(|rules| rules.bounds.contains_key(name)),
                is_writable: !ty.any(|part| !is_writable(part)),
            };
            let uses = way.function().and_then(|at| self.machine.uses.get(&(at, name.clone())));
            let has_choice = ty.any(|part| matches!(part, Type::Dyn(_) | Type::Impl(_)));
            let set = self.of(recipe, context).sample_if(has_choice);
            match uses {
                Some(uses) if set.is_sample() => by_uses(recipe, uses, set),
                _ => set,
            }
        };
        way.arguments.iter().map(set).collect()
    }

    fn of(&self, recipe: &Recipe, context: Context) -> Set {
        let guessed = |values| Set { values, source: ArgumentSource::Constants };
        let constants = &self.machine.constants;
        let is_deep = self.nesting >= MOST_NESTING;
        match recipe {
            Recipe::Vec(..) if is_deep => guessed(vec![Value::List(Vec::new())]),
            Recipe::Option(_) if is_deep => variants([(0, product(&[]))]).sample_if(true),
            Recipe::AnyOf(options) if is_deep => {
                self.any_of(options.iter().enumerate().take(1)).sample_if(true)
            }
            Recipe::Bool => {
                Set { values: vec![Value::Int(0), Value::Int(1)], source: ArgumentSource::Type }
            }
            Recipe::Int(ty, range) => {
                let is_cut = ty.name == "usize" && range.max == LARGEST_SIZE;
                self.integers(*range, context.is_bounded, is_cut)
            }
            Recipe::Char(range) => self.integers(*range, context.is_bounded, false),
            &Recipe::Float { min, max, .. } => {
                let literals = constants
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
                // A list is a sample in any case, so its items need not be whole.
                let items = Self { widest: 0, ..*self }.of(item, context).values;
                let singles = items.into_iter().map(|one| vec![one]).collect();
                guessed(match **item {
                    Recipe::Int(ty, range) if ty.name == "u8" => self.texts(range, singles),
                    _ => [Vec::new()].into_iter().chain(singles).map(Value::List).collect(),
                })
            }
            Recipe::Array(item, len) => {
                self.combined(|sets| (0..*len).map(|_| sets.of(item, context)).collect()).0
            }
            Recipe::Tuple(fields) => {
                let context = Context { is_bounded: false, ..context };
                self.combined(|sets| fields.iter().map(|one| sets.of(one, context)).collect()).0
            }
            Recipe::Option(some) => variants([(0, product(&[])), (1, self.of(some, context))]),
            Recipe::Reference(to) => self.of(&to.owner, context),
            Recipe::Typed(_, inner) => self.of(inner, context),
            Recipe::Closure(_, inner) => {
                Self { widest: 0, ..*self }.of(inner, context).sample_if(true)
            }
            Recipe::AnyOf(options) => {
                // A factory says which values there are, as a bound does.
                let is_stated = options.iter().all(|way| {
                    (context.is_bounded && way.is_literal())
                        || way.function().is_some_and(|at| self.planner.user_rules.is_factory(at))
                });
                let set = self.any_of(options.iter().enumerate());
                match is_stated {
                    true => Set { source: set.source.max(ArgumentSource::Bound), ..set },
                    false => set.sample_if(!context.is_writable),
                }
            }
            Recipe::OfType(id) => self.of_type(&self.recipes[*id]),
        }
    }

    /// Where a type can be written out, its constructors give nothing new.
    fn of_type(&self, TypeRecipe { makers, steps, variants, .. }: &TypeRecipe) -> Set {
        let literals = makers.iter().filter(|way| way.is_literal()).count();
        let is_simple = |way: &Application| match literals {
            0 => way.is_basic() || !makers.iter().any(Application::is_basic),
            _ => way.is_literal(),
        };
        let inner = Self { nesting: self.nesting + 1, ..*self };
        let is_cut = inner.nesting >= MOST_NESTING && !makers.iter().all(Application::is_basic);
        let is_taken = |&(at, way): &(usize, &Application)| match is_cut {
            true => at == 0,
            false => is_simple(way),
        };
        let made = inner.any_of(makers.iter().enumerate().filter(is_taken));
        let no_steps = (!steps.is_empty()).then(|| Value::List(Vec::new()));
        let unchanged = |maker| Value::List([maker].into_iter().chain(no_steps.clone()).collect());
        let set = Set { values: made.values.into_iter().map(unchanged).collect(), ..made };
        set.sample_if(literals < *variants || is_cut)
    }

    fn any_of<'w>(&self, ways: impl Iterator<Item = (usize, &'w Application)>) -> Set {
        variants(ways.map(|(at, way)| (at, self.combined(|sets| sets.of_arguments(way)).0)))
    }

    /// The combinations of some parts, and the parts. Where there would be too many, their wide
    /// integers are sampled, and then their narrow ones.
    pub fn combined(&self, parts: impl Fn(&Self) -> Vec<Set>) -> (Set, Vec<Set>) {
        let most = MOST_COMBINATIONS.min(4 * self.widest as usize);
        let mut widths = [self.widest, self.widest.min(1 << u8::BITS)].into_iter();
        let fitting = widths.find_map(|widest| {
            Some(parts(&Self { widest, ..*self })).filter(|sets| widest > 0 && size(sets) <= most)
        });
        let parts = fitting.unwrap_or_else(|| parts(&Self { widest: 0, ..*self }));
        (product(&parts), parts)
    }

    /// A range `is_cut` if it is only the start of what the argument may be.
    fn integers(&self, range: IntRange, is_bounded: bool, is_cut: bool) -> Set {
        let most = if is_bounded { self.widest.max(NARROW_BOUND) } else { self.widest };
        match range.max - range.min < most && !is_cut {
            true if is_bounded => of_ordinals(range.min..=range.max, range, ArgumentSource::Bound),
            true => of_ordinals(range.min..=range.max, range, ArgumentSource::Type),
            false => of_ordinals(self.guesses(range, is_bounded), range, ArgumentSource::Constants),
        }
    }

    fn guesses(&self, range: IntRange, is_bounded: bool) -> BTreeSet<u128> {
        let literals = self
            .machine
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
            return ordinals;
        }
        let counts = literals.clone().filter(|n| !n.negative && n.magnitude <= LARGEST_COUNT);
        let small = (0..=counts.map(|n| n.magnitude).max().unwrap_or(0)).map(Integer::from);
        ordinals.extend(around(literals.chain(small), range));
        ordinals
    }

    /// The empty one, the `others`, and those in the code that can be spelled in `range`.
    fn texts(&self, range: IntRange, others: Vec<Vec<Value>>) -> Vec<Value> {
        let literals = self.machine.constants.iter().filter_map(|constant| match constant {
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

fn is_writable(part: &Type) -> bool {
    match (part, part.standard()) {
        (Type::Named { name, .. }, Some(("Ordering", _))) => name.contains("::cmp::"),
        (_, Some((name, _))) => WRITABLE.contains(&name) || name.starts_with("NonZero"),
        (Type::Bool | Type::Char | Type::Int(_) | Type::Tuple(_), _) => true,
        (Type::Array(..) | Type::Reference { .. }, _) => true,
        _ => false,
    }
}

/// The values that stand for all others, if the `uses` show that there are few. Else the `sample`.
fn by_uses(recipe: &Recipe, uses: &Uses, mut sample: Set) -> Set {
    let range = match recipe {
        _ if uses.is_unused() && is_always_built(recipe) => {
            sample.values.truncate(1);
            return Set { source: ArgumentSource::Comparisons, ..sample };
        }
        Recipe::Typed(_, inner) => return by_uses(inner, uses, sample),
        Recipe::Int(_, range) | Recipe::Char(range) => *range,
        _ => return sample,
    };
    let below = match uses.ceiling {
        Some(ceiling) if range.kind == IntKind::Signed || ceiling > NARROW_BOUND => return sample,
        ceiling => ceiling.map_or(0..0, |ceiling| 0..ceiling + 1),
    };
    let centres = uses.constants.iter().copied().chain(below.map(Integer::from));
    let mut ordinals: BTreeSet<_> = around(centres, range).collect();
    ordinals.extend(range.ordinal(0u128.into()).filter(|_| range.kind != IntKind::Char));
    // A bound may hold none of the constants, and all its values are then alike.
    ordinals.extend(ordinals.is_empty().then_some(range.min));
    of_ordinals(ordinals, range, ArgumentSource::Comparisons)
}

/// A constructor may refuse the one value that would stand for all.
fn is_always_built(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::AnyOf(_) | Recipe::OfType(_) | Recipe::Closure(..) => false,
        Recipe::Array(inner, _) | Recipe::Typed(_, inner) => is_always_built(inner),
        Recipe::Tuple(fields) => fields.iter().all(is_always_built),
        Recipe::Reference(to) => is_always_built(&to.owner),
        _ => true,
    }
}

/// The numbers in a range that are among the `centres`, or next to one.
fn around(centres: impl Iterator<Item = Integer>, range: IntRange) -> impl Iterator<Item = u128> {
    // The range of the type may be wider, and the neighbour of a constant outside it inside.
    let whole = IntRange::of(range.kind == IntKind::Signed, 128);
    let centres = centres.filter_map(move |n| whole.ordinal(n));
    let all = centres.flat_map(|n| [n.saturating_sub(1), n, n.saturating_add(1)]);
    all.filter(move |n| (range.min..=range.max).contains(n))
}

fn of_ordinals(
    ordinals: impl IntoIterator<Item = u128>,
    range: IntRange,
    source: ArgumentSource,
) -> Set {
    let is_valid =
        |ordinal: &u128| range.kind != IntKind::Char || char::from_u32(*ordinal as u32).is_some();
    let mut ordinals: Vec<_> = ordinals.into_iter().filter(is_valid).collect();
    // A finding is shown with the first value that leads to it, and -128 is a poor example.
    if source == ArgumentSource::Type {
        let origin = range.ordinal(0u128.into()).unwrap_or(range.min);
        let negative = ordinals.partition_point(|&ordinal| ordinal < origin);
        ordinals.rotate_left(negative);
    }
    Set { values: ordinals.into_iter().map(Value::Int).collect(), source }
}

fn size(sets: &[Set]) -> usize {
    sets.iter().fold(1, |size, set| size.saturating_mul(set.values.len()))
}

/// Every combination. If there are too many, each value of each set among the first of the others.
fn product(sets: &[Set]) -> Set {
    let source = sets.iter().map(|set| set.source).max().unwrap_or(ArgumentSource::Type);
    let most = if source == ArgumentSource::Constants { MOST_SAMPLES } else { MOST_COMBINATIONS };
    let row = |pick: &dyn Fn(usize, usize) -> usize| {
        let each = sets.iter().enumerate();
        Value::List(each.map(|(at, set)| set.values[pick(at, set.values.len())].clone()).collect())
    };
    if size(sets) <= most {
        let strides: Vec<_> = (1..=sets.len()).map(|after| size(&sets[after..])).collect();
        let rows = (0..size(sets)).map(|number| row(&|at, len| number / strides[at] % len));
        return Set { values: rows.collect(), source };
    }
    let longest = sets.iter().map(|set| set.values.len()).max().unwrap_or(0);
    let alike = (0..longest).map(|nth| row(&|_, len| nth % len));
    let places = sets
        .iter()
        .enumerate()
        .flat_map(|(at, set)| (1..set.values.len()).map(move |nth| (at, nth)));
    let alone = places.map(|(varied, nth)| row(&|at, _| if at == varied { nth } else { 0 }));
    let rows = alike.chain(alone).take(MOST_SAMPLES / sets.len().isqrt());
    Set { values: rows.collect(), source: ArgumentSource::Constants }
}

fn variants(options: impl IntoIterator<Item = (usize, Set)>) -> Set {
    let mut all = Set { values: Vec::new(), source: ArgumentSource::Type };
    for (at, Set { values, source }) in options {
        all.values.extend(values.into_iter().map(|value| Value::Variant(at, Box::new(value))));
        all.source = all.source.max(source);
    }
    all
}
