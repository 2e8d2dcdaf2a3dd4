//! What in an input could excuse its failure.

use sbst_search::Value;

use crate::analysis::Catalogue;
use crate::model::{
    Action, Application, FunctionIndex, IntType, Node, Piece, Recipe, Run, Statement, Target,
    TypeRecipe,
};

/// A number from this one onwards is large as a count, a size or an operand.
const LARGE: u128 = 1 << 12;
/// No memory holds so many things, and no program counts so far.
const HUGE: u128 = 1 << 62;
/// The words in the names of the functions that leave the checks to their caller.
const UNCHECKED: [&str; 4] = ["unchecked", "raw", "unsafe", "assume"];

#[derive(Default)]
pub struct InputFacts {
    pub has_number: bool,
    pub has_large_number: bool,
    /// Whether a number has more than half of the bits of its type, however narrow that is.
    pub has_wide_number: bool,
    /// Whether a `usize` or an `isize` is huge, and whether a `u64` is.
    pub has_huge_size: bool,
    pub has_huge_count: bool,
    pub has_nan_or_infinity: bool,
    pub has_closure: bool,
    /// The function of each call, once for each time.
    pub called: Vec<FunctionIndex>,
    /// A function that skips checks, and that the input calls.
    pub unchecked: Option<String>,
    /// Whether a value is written out, with contents, though its type has a constructor that may refuse.
    pub bypasses_a_constructor: bool,
    /// Whether a value with several fields is written out.
    pub sets_fields: bool,
    /// Whether a value can change through another, as a lock or a channel does.
    pub shares_state: bool,
}

impl InputFacts {
    pub fn of(target: &Target, input: &Value, catalogue: &Catalogue) -> Self {
        let mut walk = Walk { target, catalogue, facts: Self::default() };
        match target.scenario(input) {
            Some(scenario) => {
                for statement in &scenario.earlier {
                    if let Statement::Run(run) = statement {
                        walk.run(run);
                    }
                }
                walk.run(&scenario.last);
            }
            None => {
                let (variation, arguments) = target.variation(input);
                walk.application(&variation.application, arguments);
            }
        }
        walk.facts
    }

    /// Whether the input is of the kind that anyone might use.
    pub fn is_ordinary(&self) -> bool {
        !self.has_nan_or_infinity && self.unchecked.is_none() && !self.bypasses_a_constructor
    }
}

struct Walk<'a> {
    target: &'a Target<'a>,
    catalogue: &'a Catalogue,
    facts: InputFacts,
}

impl Walk<'_> {
    fn run(&mut self, run: &Run<&Value>) {
        match run.operation.action {
            Action::Call { call, variation } => {
                let application = &self.target.calls[call].variations[variation].application;
                self.note_origin(application);
                let arguments = application.arguments.iter().zip(run.arguments.items());
                let built = arguments.zip(&run.variables).filter(|(_, taken)| taken.is_none());
                built.for_each(|((argument, value), _)| self.value(&argument.recipe, value));
            }
            Action::Make(id) => {
                run.arguments.items().iter().for_each(|it| self.value(&Recipe::OfType(id), it))
            }
            Action::Drop(_) => {}
        }
    }

    fn note_origin(&mut self, application: &Application) {
        self.facts.has_large_number |= application.arguments.is_empty() && is_a_limit(application);
        let Some(index) = application.function() else { return };
        let function = self.catalogue.function(index.0);
        self.facts.called.push(index);
        if function.is_undocumented || function.name.split('_').any(|it| UNCHECKED.contains(&it)) {
            self.facts.unchecked = Some(function.name.clone());
        }
    }

    fn application(&mut self, application: &Application, arguments: &Value) {
        self.note_origin(application);
        for (argument, value) in application.arguments.iter().zip(arguments.items()) {
            self.value(&argument.recipe, value);
        }
    }

    fn chosen(&mut self, ways: &[Application], choice: &Value) {
        if let Value::Variant(at, arguments) = choice {
            self.application(&ways[*at], arguments);
        }
    }

    fn own(&mut self, recipe: &TypeRecipe, parts: &[Value]) {
        let maker = &recipe.makers[parts[0].variant().0];
        let may_refuse = |it: &Application| it.function().is_some() && !it.extraction.is_empty();
        self.facts.shares_state |= recipe.ownership.shares_state;
        self.facts.sets_fields |= maker.is_literal() && maker.arguments.len() > 1;
        self.facts.bypasses_a_constructor |= maker.is_literal()
            && !maker.arguments.is_empty()
            && recipe.makers.iter().any(|it| may_refuse(it) && !it.parses_text());
        self.chosen(&recipe.makers, &parts[0]);
        parts[1..].iter().flat_map(Value::items).for_each(|it| self.chosen(&recipe.steps, it));
    }

    fn value(&mut self, recipe: &Recipe, value: &Value) {
        match (recipe, value) {
            (Recipe::Int(ty, range), &Value::Int(ordinal)) => {
                self.facts.has_number = true;
                let magnitude = range.integer(ordinal).magnitude;
                self.facts.has_large_number |= magnitude >= LARGE;
                self.facts.has_wide_number |= magnitude >> (ty.bits / 2) > 0;
                self.facts.has_huge_size |= magnitude >= HUGE && ty.name.ends_with("size");
                self.facts.has_huge_count |= magnitude >= HUGE && ty.name == "u64";
            }
            (_, &Value::Float(number)) => {
                self.facts.has_number = true;
                self.facts.has_large_number |= number.abs() >= LARGE as f64;
                self.facts.has_nan_or_infinity |= !number.is_finite();
            }
            // Bytes are data, as a text is.
            (Recipe::Vec(item, _) | Recipe::Array(item, _), _) if is_byte(item) => {}
            (Recipe::Vec(item, _) | Recipe::Array(item, _), _) => {
                value.items().iter().for_each(|one| self.value(item, one))
            }
            (Recipe::Tuple(fields), _) => {
                fields.iter().zip(value.items()).for_each(|(of, one)| self.value(of, one))
            }
            (Recipe::AnyOf(ways), _) => self.chosen(ways, value),
            (&Recipe::OfType(id), Value::List(parts)) => self.own(&self.target.recipes[id], parts),
            (Recipe::Option(some), Value::Variant(1, inner)) => self.value(some, inner),
            (Recipe::Typed(_, inner), _) => self.value(inner, value),
            (Recipe::Reference(to), _) => self.value(&to.owner, value),
            (Recipe::Closure(..), _) => self.facts.has_closure = true,
            _ => {}
        }
    }
}

/// Whether an expression has a name such as `MAX` or `min_value`.
fn is_a_limit(application: &Application) -> bool {
    application.template.0.iter().any(|piece| {
        let Piece::Text(text) = piece else { return false };
        let text = text.to_lowercase();
        text.split(|it: char| !it.is_alphanumeric()).any(|word| word == "max" || word == "min")
    })
}

fn is_byte(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::Int(ty, _) => IntType::named("u8") == Some(*ty),
        Recipe::Typed(_, inner) => is_byte(inner),
        _ => false,
    }
}
