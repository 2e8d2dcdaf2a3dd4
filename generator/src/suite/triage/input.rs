//! What in an input could excuse its failure.

use sbst_search::Value;

use crate::analysis::Catalogue;
use crate::model::{
    Application, FunctionIndex, InputPart, Node, Piece, Recipe, Target, TypeRecipe,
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
        let mut facts = Self::default();
        for part in target.parts(input) {
            match part {
                InputPart::Expression(application) => facts.note_origin(application, catalogue),
                InputPart::Own(recipe, parts) => facts.note_maker(recipe, parts[0].variant().0),
                InputPart::Leaf(recipe, value, _) => facts.note_value(recipe, value),
            }
        }
        facts
    }

    /// Whether the input is of the kind that anyone might use.
    pub fn is_ordinary(&self) -> bool {
        !self.has_nan_or_infinity && self.unchecked.is_none() && !self.bypasses_a_constructor
    }

    fn note_origin(&mut self, application: &Application, catalogue: &Catalogue) {
        self.has_large_number |= application.arguments.is_empty() && is_a_limit(application);
        let Some(index) = application.function() else { return };
        let function = catalogue.function(index.0);
        self.called.push(index);
        if function.is_undocumented || function.name.split('_').any(|it| UNCHECKED.contains(&it)) {
            self.unchecked = Some(function.name.clone());
        }
    }

    fn note_maker(&mut self, recipe: &TypeRecipe, maker: usize) {
        let maker = &recipe.makers[maker];
        let may_refuse = |it: &Application| it.function().is_some() && !it.extraction.is_empty();
        self.shares_state |= recipe.ownership.shares_state;
        self.sets_fields |= maker.is_literal() && maker.arguments.len() > 1;
        self.bypasses_a_constructor |= maker.is_literal()
            && !maker.arguments.is_empty()
            && recipe.makers.iter().any(|it| may_refuse(it) && !it.parses_text());
    }

    /// Bytes are data, as a text is, and so no numbers.
    fn note_value(&mut self, recipe: &Recipe, value: &Value) {
        match (recipe, value) {
            (Recipe::Int(ty, range), &Value::Int(ordinal)) => {
                self.has_number = true;
                let magnitude = range.integer(ordinal).magnitude;
                self.has_large_number |= magnitude >= LARGE;
                self.has_wide_number |= magnitude >> (ty.bits / 2) > 0;
                self.has_huge_size |= magnitude >= HUGE && ty.name.ends_with("size");
                self.has_huge_count |= magnitude >= HUGE && ty.name == "u64";
            }
            (_, &Value::Float(number)) => {
                self.has_number = true;
                self.has_large_number |= number.abs() >= LARGE as f64;
                self.has_nan_or_infinity |= !number.is_finite();
            }
            (Recipe::Closure(..), _) => self.has_closure = true,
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
