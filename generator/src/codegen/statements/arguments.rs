//! Writes an input as a call, and the statements that prepare its arguments.

use sbst_search::Value;

use super::loops::{self, Rows};
use super::width;
use crate::codegen::names::{Dialect, Names};
use crate::codegen::{helpers, literal};
use crate::model::{
    Access, Application, Extract, ItemPath, Piece, Recipe, Referent, ResultShape, Target, Template,
    TypeRecipe, TypeRecipeId, TypeRecipes, Variation,
};

/// A longer argument or receiver may read better with a name.
const SHORT: usize = 24;
/// More calls than this in one chain may be repeats, which read better as a loop.
const LONGEST_CHAIN: usize = 8;
/// Every so many levels, a nested value gets a variable. rustfmt takes exponential time on nested
/// calls, and so does a reader.
const DEEPEST_EXPRESSION: usize = 4;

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
    /// Whether a long argument gets a variable.
    pub names_arguments: bool,
}

impl From<Borrowed> for Manner {
    fn from(borrowed: Borrowed) -> Self {
        Self { borrowed, names_arguments: false }
    }
}

pub fn write<'r>(
    target: &Target<'r>,
    input: &Value,
    Manner { borrowed, names_arguments }: Manner,
    names: &mut Names,
) -> Written<'r> {
    let scenario = target.scenario(input);
    let (Variation { application, .. }, input) = target.variation(input);
    // The function takes its name first, so that no variable hides it.
    if let Some(Piece::Item(path)) =
        application.template.0.iter().find(|piece| !matches!(piece, Piece::Text(_)))
    {
        names.item(path);
    }
    let mut writer = Writer { borrowed, ..Writer::new(target.recipes, names) };
    let variables = scenario.map(|scenario| writer.earlier(target, &scenario)).unwrap_or_default();
    let mut holes = writer.holes(application, input, &variables, Some(names_arguments));
    let call = writer.spell(&application.template, &holes, input);
    writer.done.call = writer.names.inline_format(call);
    let is_switch = matches!(application.template.0[..], [Piece::Switch(..), ..]);
    holes.retain(|hole| {
        !is_switch && !writer.done.variables.iter().any(|name| hole.ends_with(name.as_str()))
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
    pub(super) parameter: &'r str,
    recipes: &'r TypeRecipes,
    /// How many of the crate's types the current value is inside.
    nesting: usize,
    /// Whatever is borrowed inside more types than this has to live for ever.
    static_beyond: Option<usize>,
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
            parameter: "",
            recipes,
            nesting: 0,
            static_beyond: None,
        }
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
        let each = application.arguments.iter().zip(input.items()).enumerate();
        let holes = each.map(|(at, (argument, value))| {
            self.parameter = &argument.name;
            let recipe = &argument.recipe;
            let is_place = application.template.has_place(at);
            self.static_beyond = outer.1.or(argument.is_static.then_some(self.nesting));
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
                Recipe::Reference(to) if is_str(to) => text(value),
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
                Piece::Item(path) => text += &self.names.item(path),
                Piece::Std(path) => text += &self.names.std_item(path),
                Piece::Helper(helper) => {
                    let items = self.spell(&helpers::declaration(*helper), &[], input);
                    text += self.names.declare(*helper, &items);
                }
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

    /// The statements for some calls of the methods of `variable`, each followed by `after`.
    pub fn calls(
        &mut self,
        options: &'r [Application],
        calls: &[Value],
        variable: &str,
        after: &str,
    ) -> Vec<String> {
        let runs = calls.chunk_by(|a, b| std::ptr::eq(chosen(options, a).0, chosen(options, b).0));
        runs.flat_map(loops::runs)
            .flat_map(|calls| self.repeat(options, calls, variable, after))
            .collect()
    }

    /// The statements for some calls of one method, as a loop where that is shorter.
    fn repeat(
        &mut self,
        options: &'r [Application],
        calls: &[Value],
        variable: &str,
        after: &str,
    ) -> Vec<String> {
        let (application, first) = chosen(options, &calls[0]);
        let inputs = calls.iter().map(|call| chosen(options, call).1);
        let rows =
            Rows(inputs.clone().map(|input| self.lasting_holes(application, input, &[])).collect());
        let statement = |writer: &mut Self, holes: &[String], input| {
            let text = writer.applied(application, &[holes, &[variable.into()]].concat(), input);
            let text = match application.receiver {
                Access::Moved => format!("{variable} = {text}"),
                _ => text,
            };
            let end = if text.ends_with("; }") { "" } else { ";" };
            text + end + after
        };
        let has_switch =
            application.template.0.iter().any(|piece| matches!(piece, Piece::Switch(..)));
        let Some(varying) = rows.varying().filter(|_| !has_switch) else {
            return rows
                .0
                .iter()
                .zip(inputs)
                .map(|(holes, input)| statement(self, holes, input))
                .collect();
        };
        let outer = self.parameter;
        let taken = self.done.variables.len();
        let mut holes = rows.0[0].clone();
        for &at in &varying {
            self.parameter = &application.arguments[at].name;
            holes[at] = self.variable(None);
        }
        self.parameter = outer;
        self.done.variables.truncate(taken);
        let variables: Vec<_> = varying.into_iter().map(|at| (at, holes[at].clone())).collect();
        let around = |body, head| format!("{head} {{ {body} }}");
        vec![rows.heads(&variables).into_iter().rfold(statement(self, &holes, first), around)]
    }

    fn applied(&mut self, application: &'r Application, holes: &[String], input: &Value) -> String {
        let text = self.spell(&application.template, holes, input);
        self.extracted(text, &application.extraction)
    }

    pub(super) fn extracted(&mut self, mut text: String, extraction: &[Extract]) -> String {
        for extract in extraction {
            text = match extract {
                Extract::Some | Extract::Ok(true) => text + ".unwrap()",
                Extract::Ok(false) => text + ".ok().unwrap()",
                Extract::Err(true) => text + ".unwrap_err()",
                Extract::Err(false) => text + ".err().unwrap()",
                Extract::Field(at) => format!("{text}.{at}"),
                Extract::Variant(of, name) => {
                    let variable = self.variable(None);
                    let panic = self.names.macro_call("panic");
                    let variant =
                        format!("{}::{}", self.names.item(of), ItemPath::identifier(name));
                    self.done.statements.push(format!("let {variant}({variable}) = {text} else {{ {panic}(\"expected `{variant}`\") }};"));
                    variable
                }
            };
        }
        text
    }

    /// The maker of a value, with the chain of setters that follows it.
    fn made(&mut self, type_recipe: &'r TypeRecipe, value: &Value) -> String {
        self.nesting += 1;
        let mut text = self.apply(&type_recipe.makers, &value.items()[0]);
        for setter in split_steps(type_recipe, value).0 {
            let (application, input) = chosen(&type_recipe.steps, setter);
            let mut holes = self.lasting_holes(application, input, &[]);
            holes.push(text);
            text = self.applied(application, &holes, input);
        }
        self.nesting -= 1;
        text
    }

    /// Whether a value can be written where it is used.
    fn is_one_expression(&self, recipe: &Recipe, value: &Value) -> bool {
        let Recipe::OfType(id) = recipe else { return true };
        let type_recipe = &self.recipes[*id];
        let (maker, _) = chosen(&type_recipe.makers, &value.items()[0]);
        // The rest of a tuple lives to the end of its statement, and must be gone before the call.
        let has_partner = type_recipe.ownership.shares_state
            && maker.extraction.iter().any(|extract| matches!(extract, Extract::Field(_)));
        !has_partner && split_steps(type_recipe, value).1.is_empty()
    }

    /// Puts a value in a new variable, and returns its name.
    pub fn bind(&mut self, recipe: &'r Recipe, value: &Value, mutable: bool) -> String {
        let (annotation, expression) = match recipe {
            Recipe::OfType(id) => return self.bind_own(*id, value, mutable),
            Recipe::Typed(ty, inner) => {
                (format!(": {}", self.spell(ty, &[], value)), self.value(inner, value, true))
            }
            _ => (String::new(), self.value(recipe, value, false)),
        };
        let variable = self.variable(None);
        let mutable = if mutable { "mut " } else { "" };
        self.done.statements.push(format!("let {mutable}{variable}{annotation} = {expression};"));
        variable
    }

    /// The same for a value of one of the crate's types, which its steps then change.
    pub fn bind_own(&mut self, id: TypeRecipeId, value: &Value, mutable: bool) -> String {
        let type_recipe = &self.recipes[id];
        let expression = self.made(type_recipe, value);
        let variable = self.variable(Some(&type_recipe.noun));
        let (_, calls) = split_steps(type_recipe, value);
        let mutable = if mutable || needs_mut(&type_recipe.steps, calls) { "mut " } else { "" };
        // What the steps borrow is declared first, so that it outlives the value.
        let steps = self.calls(&type_recipe.steps, calls, &variable, "");
        self.done.statements.push(format!("let {mutable}{variable} = {expression};"));
        self.done.statements.extend(steps);
        variable
    }

    /// Puts what a reference points to in a new variable, and returns its name.
    fn referent(&mut self, to: &'r Referent, value: &Value) -> String {
        let lent_before = self.done.lent.len();
        let variable = match &to.owner {
            Recipe::Vec(item, _) if to.is_unsized => {
                let items = self.array(item, value);
                let variable = self.variable(None);
                self.done.statements.push(format!(
                    "let {}{variable} = {items};",
                    if to.mutable { "mut " } else { "" }
                ));
                variable
            }
            owner => self.bind(owner, value, to.mutable),
        };
        self.done.lends_onwards |= self.done.lent.len() > lent_before;
        self.done.lent.extend(to.after.as_ref().map(|shape| (variable.clone(), shape)));
        variable
    }

    /// A whole argument `coerces`, so a reference to an array or a `String` will do for it.
    fn value(&mut self, recipe: &'r Recipe, value: &Value, coerces: bool) -> String {
        match (recipe, value) {
            (Recipe::Bool, _) => (value.ordinal() != 0).to_string(),
            (Recipe::Char(_), _) => format!("{:?}", literal::character(value.ordinal())),
            (Recipe::Int(ty, range), _) => literal::integer(range.integer(value.ordinal()), *ty),
            (Recipe::Float { single, .. }, Value::Float(x)) => literal::float(*x, *single),
            (Recipe::String(_), _) => match (self.names.prelude("string::String"), value.items()) {
                (string, []) => format!("{string}::new()"),
                (string, _) => format!("{string}::from({})", text(value)),
            },
            (Recipe::Vec(item, _), _) => self.names.macro_call("vec") + &self.array(item, value),
            (Recipe::Array(item, _), _) => self.array(item, value),
            (Recipe::Tuple(fields), _) => {
                let fields = fields
                    .iter()
                    .zip(value.items())
                    .map(|(field, value)| self.value(field, value, false));
                literal::tuple(&fields.collect::<Vec<_>>())
            }
            (Recipe::Option(some), Value::Variant(1, inner)) => {
                format!("Some({})", self.value(some, inner, false))
            }
            (Recipe::Option(_), _) => "None".into(),
            (Recipe::Reference(to), _) => self.reference(to, value, coerces),
            (Recipe::Closure(parameters, output), _) => {
                let before = self.done.statements.len();
                let mut body = self.value(output, value, false);
                // The closure may be called twice, so it cannot give a variable away.
                if self.done.statements.len() > before {
                    let is_a_name = self.done.variables.contains(&body);
                    body = if is_a_name { body } else { self.name(&body, None) } + ".clone()";
                }
                format!("|{}| {body}", vec!["_"; *parameters].join(", "))
            }
            (Recipe::AnyOf(options), _) => self.apply(options, value),
            (Recipe::OfType(id), _)
                if self.is_one_expression(recipe, value)
                    && (self.nesting == 0 || !self.nesting.is_multiple_of(DEEPEST_EXPRESSION)) =>
            {
                self.made(&self.recipes[*id], value)
            }
            (Recipe::OfType(_) | Recipe::Typed(..), _) => self.bind(recipe, value, false),
            (Recipe::Float { .. }, _) => unreachable!("an input follows its recipe"),
        }
    }

    fn array(&mut self, item: &'r Recipe, list: &Value) -> String {
        literal::array(
            &list.items().iter().map(|value| self.value(item, value, false)).collect::<Vec<_>>(),
        )
    }

    fn reference(&mut self, to: &'r Referent, value: &Value, coerces: bool) -> String {
        let whole = if to.is_unsized && !coerces { "[..]" } else { "" };
        let borrow = if to.mutable { "&mut " } else { "&" };
        let allocates = match &to.owner {
            _ if is_str(to) => return text(value),
            Recipe::Vec(item, _) if to.is_unsized => {
                let bytes: Vec<u8> =
                    value.items().iter().map(|byte| byte.ordinal() as u8).collect();
                let is_bytes =
                    matches!(**item, Recipe::Int(ty, _) if ty.name == "u8") && !to.mutable;
                if let Some(bytes) = literal::byte_string(&bytes).filter(|_| is_bytes) {
                    return if coerces { bytes } else { format!("&{bytes}[..]") };
                }
                allocates(item)
            }
            owner => allocates(owner),
        };
        let is_static = to.is_static || self.static_beyond.is_some_and(|n| self.nesting > n);
        let is_leaked = is_static && (to.mutable || allocates);
        let needs_variable = match (&to.owner, self.borrowed) {
            (owner, _) if !self.is_one_expression(owner, value) => true,
            // A range, for one, could not follow a `&` without parentheses.
            (Recipe::Typed(..) | Recipe::AnyOf(_), _) => true,
            (_, Borrowed::ChangedInVariables) => to.mutable,
            (_, Borrowed::OwnedInVariables) => to.mutable || allocates,
            (_, Borrowed::Inline) => false,
        };
        if needs_variable && !is_leaked {
            return format!("{borrow}{}{whole}", self.referent(to, value));
        }
        let owner = match &to.owner {
            Recipe::Vec(item, _) if to.is_unsized => self.array(item, value),
            owner => self.value(owner, value, false),
        };
        if is_leaked {
            let boxed = self.names.prelude("boxed::Box");
            let whole = if to.is_unsized { "[..]" } else { "" };
            return format!("{borrow}(*{boxed}::leak({boxed}::new({owner}))){whole}");
        }
        format!("{borrow}{owner}{whole}")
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

fn chosen<'r, 'v>(options: &'r [Application], choice: &'v Value) -> (&'r Application, &'v Value) {
    let Value::Variant(index, input) = choice else { unreachable!("an input follows its recipe") };
    (&options[*index], input)
}

/// Whether the variable that some calls are made on has to be `mut`.
pub fn needs_mut(options: &[Application], calls: &[Value]) -> bool {
    calls.iter().any(|call| chosen(options, call).0.receiver != Access::Shared)
}

/// The steps in the input for a type recipe: those that are chained to its maker, and the rest.
fn split_steps<'v>(type_recipe: &TypeRecipe, value: &'v Value) -> (&'v [Value], &'v [Value]) {
    let steps = value.items().get(1).map_or(&[][..], Value::items);
    let is_setter = |step: &&Value| chosen(&type_recipe.steps, step).0.receiver == Access::Moved;
    let setters = steps.iter().take_while(is_setter).count();
    steps.split_at(if setters > LONGEST_CHAIN { 0 } else { setters })
}

fn is_str(to: &Referent) -> bool {
    matches!(to.owner, Recipe::String(_)) && to.is_unsized && !to.mutable
}

fn text(value: &Value) -> String {
    literal::string(
        &value.items().iter().map(|c| literal::character(c.ordinal())).collect::<String>(),
    )
}

/// Whether a recipe's expression is a temporary, and not a constant that lives for ever.
fn allocates(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::Bool | Recipe::Char(_) | Recipe::Int(..) | Recipe::Float { .. } => false,
        Recipe::Array(inner, _) | Recipe::Option(inner) => allocates(inner),
        Recipe::Tuple(fields) => fields.iter().any(allocates),
        Recipe::Reference(to) => !is_str(to) && (to.mutable || allocates(&to.owner)),
        _ => true,
    }
}
