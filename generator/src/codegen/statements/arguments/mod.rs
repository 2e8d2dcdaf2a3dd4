//! Writes an input as a call, and the statements that prepare its arguments.

mod set_up;
mod steps;
mod typed;
mod values;

use sbst_search::Value;

pub use steps::needs_mut;

use super::width;
use crate::codegen::apart;
use crate::codegen::names::{DECLARED, Dialect, Names};
use crate::model::{
    Application, Extract, ItemPath, LOGGED, Piece, Recipe, ResultShape, Spelling, Target, Template,
    TypeRecipes, Variation,
};

/// A longer argument or receiver may read better with a name.
const SHORT: usize = 24;

#[derive(Default)]
pub struct Written<'r> {
    pub statements: Vec<String>,
    pub call: String,
    /// The arguments that are written in the call itself.
    pub expressions: Vec<String>,
    /// The variables that the call may change, in the order that the harness observes them.
    pub lent: Vec<(String, &'r ResultShape)>,
    /// Whether one of those variables borrows an earlier one.
    pub lends_onwards: bool,
    /// Each number, character and text, with the parameter that it is for.
    pub literals: Vec<(String, &'r str)>,
    /// Every name that is taken.
    pub variables: Vec<String>,
}

/// Which of the values that references point to get a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Borrowed {
    /// Only a value that the call may change gets a variable.
    ChangedInVariables,
    /// A value that would be dropped while the result still borrows it also gets a variable.
    OwnedInVariables,
    /// A value gets a variable only if it cannot be written inline.
    Inline,
}

/// How to write a call.
#[derive(Clone, Copy)]
pub struct Manner {
    pub borrowed: Borrowed,
    pub spelling: Spelling,
    /// Whether a long argument gets a variable.
    pub names_arguments: bool,
    /// A bit for each of the lent values, in their order, that says whether the test asserts on it.
    pub asserted: u64,
}

impl From<Borrowed> for Manner {
    fn from(borrowed: Borrowed) -> Self {
        Self { borrowed, spelling: Spelling::Explicit, names_arguments: false, asserted: 0 }
    }
}

pub fn write<'r>(
    target: &Target<'r>,
    input: &Value,
    Manner { borrowed, spelling, names_arguments, asserted }: Manner,
    names: &mut Names,
) -> Written<'r> {
    let scenario = target.scenario(input);
    let (variation @ Variation { application, .. }, input) = target.variation(input);
    // The function takes its name first, so that no variable hides it.
    if let Some(Piece::Item(path)) =
        application.template.0.iter().find(|piece| !matches!(piece, Piece::Text(_)))
    {
        names.item(path);
    }
    let mut writer = Writer { borrowed, spelling, ..Writer::new(target.recipes, names) };
    let variables = scenario.map(|scenario| writer.earlier(target, &scenario)).unwrap_or_default();
    if let Some(law) = variation.law.as_ref().filter(|_| target.is_law) {
        return writer.law(application, input, law.builds_twice);
    }
    writer.asserted = asserted;
    let mut holes = writer.holes(application, input, &variables, Some(names_arguments));
    let call = writer.spell(&application.template, &holes, input);
    writer.done.call = writer.names.inline_format(call);
    let is_switch = matches!(application.template.0[..], [Piece::Switch(..), ..]);
    holes.retain(|hole| {
        !is_switch
            && !hole.is_empty()
            && !writer.done.variables.iter().any(|name| hole.ends_with(name.as_str()))
    });
    Written { expressions: holes, ..writer.done }
}

/// A literal, a constant or an assignment, with `_` for each of its arguments.
pub fn way_text(way: &Application) -> String {
    let dialect = Dialect::of_reports();
    let recipes = TypeRecipes::default();
    let mut holes = vec!["_".into(); way.arguments.len()];
    holes.push("self".into());
    Writer::new(&recipes, &mut Names::new(&dialect)).spell(
        &way.template,
        &holes,
        &Value::List(Vec::new()),
    )
}

/// A value as one expression, for reports.
pub fn value_text(recipes: &TypeRecipes, recipe: &Recipe, value: &Value) -> String {
    match recipe {
        Recipe::Typed(_, inner) => value_text(recipes, inner, value),
        Recipe::Reference(to) if !to.is_unsized => value_text(recipes, &to.owner, value),
        _ => {
            let dialect = Dialect::of_reports();
            let mut names = Names::new(&dialect);
            let mut writer = Writer::new(recipes, &mut names);
            let text = writer.value(recipe, value, true);
            let statements = writer.done.statements;
            if statements.is_empty() {
                text
            } else {
                format!("{{ {} {text} }}", statements.join(" "))
            }
        }
    }
}

pub struct Writer<'r, 'n, 'd> {
    pub done: Written<'r>,
    pub(super) names: &'n mut Names<'d>,
    borrowed: Borrowed,
    spelling: Spelling,
    /// Whether the next numbers say their types, as `3u8` does.
    states_numbers: bool,
    pub(super) parameter: &'r str,
    recipes: &'r TypeRecipes,
    /// How many of the crate's types the current value is inside.
    nesting: usize,
    /// Whatever is borrowed inside more types than this has to live for ever.
    static_beyond: Option<usize>,
    asserted: u64,
    /// The number of the hole that the next argument goes into.
    first_hole: usize,
}

impl<'r, 'n, 'd> Writer<'r, 'n, 'd> {
    pub fn new(recipes: &'r TypeRecipes, names: &'n mut Names<'d>) -> Self {
        let done = Written {
            variables: ["result", "hasher"].map(String::from).into(),
            ..Written::default()
        };
        Self {
            done,
            names,
            borrowed: Borrowed::Inline,
            spelling: Spelling::Explicit,
            states_numbers: false,
            parameter: "",
            recipes,
            nesting: 0,
            static_beyond: None,
            asserted: 0,
            first_hole: 0,
        }
    }

    /// A law is a block, whose statements go into the test itself. It may use a value many times, so
    /// each of its places is a variable.
    fn law(
        mut self,
        application: &'r Application,
        input: &Value,
        builds_twice: bool,
    ) -> Written<'r> {
        self.borrowed = Borrowed::OwnedInVariables;
        let mut holes = Vec::new();
        for _ in 0..=usize::from(builds_twice) {
            self.first_hole = holes.len();
            holes.extend(self.holes(application, input, &[], None));
        }
        let block = self.spell(&application.template, &holes, input);
        self.done.call = self.names.inline_format(block[1..block.len() - 1].trim().into());
        self.done
    }

    /// Each argument, as the value or the place that the template wants. Some may be the `variables`
    /// of a scenario. Only the call under test has a choice of `names_arguments`.
    fn holes(
        &mut self,
        application: &'r Application,
        input: &Value,
        variables: &[Option<String>],
        names_arguments: Option<bool>,
    ) -> Vec<String> {
        let outer = (self.parameter, self.static_beyond);
        let first = std::mem::take(&mut self.first_hole);
        let each = application.arguments.iter().zip(input.items()).enumerate();
        let holes = each.map(|(at, (argument, value))| {
            self.parameter = &argument.name;
            let recipe = &argument.recipe;
            let is_place = application.template.has_place(first + at);
            self.static_beyond = outer.1.or(argument.is_static.then_some(self.nesting));
            if let (true, Recipe::Vec(item, _)) = (argument.is_set_up, recipe) {
                for value in value.items() {
                    let statement = self.value(item, value, false) + ";";
                    self.done.statements.push(statement);
                }
                return String::new();
            }
            // A double's log is written only for a test that looks at it.
            let log = recipe
                .referent()
                .and_then(|to| to.after.as_ref())
                .filter(|it| it.is_of_lines(&[LOGGED]));
            if let Some(log) = log.filter(|_| {
                self.asserted.checked_shr(self.done.lent.len() as u32).unwrap_or(0) & 1 == 0
            }) {
                self.done.lent.push((String::new(), log));
                return String::new();
            }
            if let Some(Some(variable)) = variables.get(at) {
                return self.use_variable(variable, recipe, is_place);
            }
            if let Some(receiver) = names_arguments
                .filter(|_| is_place)
                .and_then(|named| self.receiver(recipe, value, named))
            {
                return receiver;
            }
            match recipe {
                _ if !is_place && names_arguments == Some(true) => self.named_value(recipe, value),
                _ if !is_place => self.value(recipe, value, true),
                Recipe::Reference(to) if to.is_str() => self.text(value),
                Recipe::Reference(to) => self.referent(to, value),
                _ => self.bind(recipe, value, false),
            }
        });
        let holes = holes.collect();
        (self.parameter, self.static_beyond) = outer;
        holes
    }

    fn use_variable(&mut self, variable: &str, recipe: &'r Recipe, is_place: bool) -> String {
        let to = recipe.referent();
        self.done.lent.extend(to.and_then(|to| Some((variable.into(), to.after.as_ref()?))));
        match to.filter(|_| !is_place) {
            Some(to) if to.mutable => format!("&mut {variable}"),
            Some(_) => format!("&{variable}"),
            None => variable.into(),
        }
    }

    /// A receiver that is made in one go, and that nothing looks at afterwards, needs no variable.
    fn receiver(&mut self, recipe: &'r Recipe, value: &Value, is_named: bool) -> Option<String> {
        let owner = match recipe {
            Recipe::Reference(to) if !to.mutable && self.borrowed != Borrowed::OwnedInVariables => {
                &to.owner
            }
            by_value => by_value,
        };
        if matches!(recipe, Recipe::Reference(_))
            && matches!(owner, Recipe::Reference(to) if to.is_str())
        {
            return Some(self.text(value));
        }
        let scalar = if let Recipe::Typed(_, inner) = owner { inner } else { owner };
        if let Some(literal) = self.scalar_receiver(scalar, value) {
            return Some(literal);
        }
        let Recipe::OfType(id) = owner else { return None };
        let text = self.is_one_expression(owner, value).then(|| self.value(owner, value, false))?;
        let is_inline = width::is_atom(&text) && !(is_named && text.len() > SHORT / 2);
        Some(if is_inline { text } else { self.name(&text, Some(&self.recipes[*id].noun)) })
    }

    fn named_value(&mut self, recipe: &'r Recipe, value: &Value) -> String {
        let text = self.value(recipe, value, true);
        let (borrow, owner) = text.strip_prefix('&').map_or(("", &*text), |owner| ("&", owner));
        let is_typed_alone = match recipe {
            Recipe::Reference(to) => !to.mutable && !to.is_static,
            other => matches!(
                other,
                Recipe::OfType(_) | Recipe::Vec(..) | Recipe::String(_) | Recipe::AnyOf(_)
            ),
        };
        match text.len() > SHORT
            && is_typed_alone
            && !width::borrows(owner)
            && !owner.ends_with("[..]")
        {
            true => format!("{borrow}{}", self.name(owner, None)),
            false => text,
        }
    }

    pub fn name(&mut self, expression: &str, noun: Option<&str>) -> String {
        let variable = self.variable(noun);
        self.done.statements.push(format!("let {variable} = {expression};"));
        variable
    }

    pub fn spell(&mut self, template: &Template, holes: &[String], input: &Value) -> String {
        let mut text = String::new();
        for piece in &template.0 {
            match piece {
                Piece::Text(words) => text += words,
                // A variable hides a function of its name.
                Piece::Item(path)
                    if self.done.variables.iter().any(|it| it == path.name())
                        && !self.names.is_imported(path.name()) =>
                {
                    text += &self.names.in_full(path)
                }
                Piece::Item(path) => text += &self.names.item(path),
                Piece::Std(path) => text += &self.names.std_item(path),
                Piece::Helper(helper) => {
                    let items = self.spell(&helper.declaration, &[], input);
                    text += &self.names.declare(helper, &items);
                }
                Piece::Declared => text += DECLARED,
                Piece::Answers { of, fields, has_more } => {
                    let name = self.spell(of, holes, input);
                    let is_given = |at: &usize| match input.items().get(*at) {
                        Some(Value::List(answers)) => !answers.is_empty(),
                        log => log.is_some() && !holes[*at].is_empty(),
                    };
                    let given = (0..fields.len()).filter(is_given);
                    let given: Vec<_> =
                        given.map(|at| self.spell(&fields[at], holes, input)).collect();
                    let rest = (*has_more || given.len() < fields.len())
                        .then_some(", ..Default::default()");
                    text += &match given.is_empty() {
                        true if rest.is_none() => name,
                        true => format!("{name}::default()"),
                        false => {
                            format!("{name} {{ {}{} }}", given.join(", "), rest.unwrap_or_default())
                        }
                    };
                }
                Piece::Either { in_test, .. } => text += &self.spell(in_test, holes, input),
                Piece::SetVariable => text += &apart::set_variable(self.names),
                Piece::Macro(name) => text += &self.names.macro_call(name),
                Piece::Import(path) => self.names.import_own_trait(path),
                Piece::ImportStd(path) => self.names.import_std_trait(path),
                Piece::Value(at) | Piece::Place(at) => text += &holes[*at],
                Piece::Switch(at, options) => {
                    text +=
                        &self.spell(&options[input.items()[*at].ordinal() as usize], holes, input)
                }
            }
        }
        text
    }

    /// Spells the one of the `options` that `choice` picks. The value may keep borrowing its
    /// arguments.
    fn apply(&mut self, options: &'r [Application], choice: &Value) -> String {
        let (application, input) = chosen(options, choice);
        let holes = self.lasting_holes(application, input, &[]);
        self.applied(application, &holes, input)
    }

    pub(super) fn lasting_holes(
        &mut self,
        application: &'r Application,
        input: &Value,
        variables: &[Option<String>],
    ) -> Vec<String> {
        let outer = std::mem::replace(&mut self.borrowed, Borrowed::OwnedInVariables);
        let holes = self.holes(application, input, variables, None);
        self.borrowed = outer;
        holes
    }

    fn applied(&mut self, application: &'r Application, holes: &[String], input: &Value) -> String {
        let text = self.spell(&application.template, holes, input);
        let literal = collection_literal(&text, holes).filter(|_| self.spelling == Spelling::Terse);
        self.extracted(literal.unwrap_or(text), &application.extraction)
    }

    pub(super) fn extracted(&mut self, mut text: String, extraction: &[Extract]) -> String {
        for extract in extraction {
            text = match extract {
                Extract::Some | Extract::Ok(true) => text + ".unwrap()",
                Extract::Ok(false) => text + ".ok().unwrap()",
                Extract::Err(true) => text + ".unwrap_err()",
                Extract::Err(false) => text + ".err().unwrap()",
                Extract::SearchedPath => text,
                Extract::Field(at) => format!("{text}.{at}"),
                Extract::Variant(of, name) => {
                    let variable = self.variable(None);
                    let variant =
                        format!("{}::{}", self.names.item(of), ItemPath::identifier(name));
                    let pattern = format!("{variant}({variable})");
                    let bindings = std::slice::from_ref(&variable);
                    let statement = self.names.let_else(&pattern, bindings, &text, &variant);
                    self.done.statements.push(statement);
                    variable
                }
            };
        }
        text
    }

    /// A new name: the parameter's where that is a plain one, or else the `noun` of the type.
    pub(super) fn variable(&mut self, noun: Option<&str>) -> String {
        let is_plain = |name: &&str| {
            let is_snake =
                name.chars().all(|c| c == '_' || (c.is_alphanumeric() && !c.is_uppercase()));
            is_snake
                && name.starts_with(char::is_lowercase)
                && !["self", "crate", "super"].contains(name)
        };
        let base = [Some(self.parameter.trim_start_matches('_')), noun]
            .into_iter()
            .flatten()
            .find(is_plain);
        self.names.variable(base.unwrap_or("value"), &mut self.done.variables)
    }
}

/// `BTreeSet::from([1, 2])` for a standard collection that is collected from the vector in its hole.
fn collection_literal(collected: &str, holes: &[String]) -> Option<String> {
    let [vector] = holes else { return None };
    let ty = collected.strip_prefix(vector)?.strip_prefix(".into_iter().collect::<")?;
    match vector.strip_prefix("vec!") {
        Some(items) => Some(format!("{}::from({items})", ty.split_once("::<")?.0)),
        None if vector.starts_with("Vec::") => Some(format!("{}::new()", ty.strip_suffix(">()")?)),
        None => None,
    }
}

fn chosen<'r, 'v>(options: &'r [Application], choice: &'v Value) -> (&'r Application, &'v Value) {
    let Value::Variant(index, input) = choice else { unreachable!("an input follows its recipe") };
    (&options[*index], input)
}
