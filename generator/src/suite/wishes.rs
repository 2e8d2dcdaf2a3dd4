//! The values that would make an input look like one that a user of the crate gives.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use sbst_search::{Value, Wish};

use crate::analysis::Catalogue;
use crate::model::{
    Access, Application, Argument, InputPart, Node, Owner, Piece, Recipe, Slot, Target, TypeRecipe,
};

/// Texts for the parameters and the fields whose names end in these words.
const BY_NAME: [(&[&str], [&str; 2]); 13] = [
    (&["email", "mail"], ["user@example.com", "admin@example.org"]),
    (&["url", "uri", "link"], ["https://example.com/docs", "https://example.org"]),
    (&["host", "hostname", "domain"], ["example.com", "localhost"]),
    (&["user", "username", "owner", "author"], ["admin", "guest"]),
    (&["name", "sku", "item", "product"], ["widget", "gadget"]),
    (&["key", "field", "attribute"], ["color", "size"]),
    (&["tag", "label", "category"], ["urgent", "draft"]),
    (&["title", "message", "msg", "description", "text", "line"], ["hello world", "good morning"]),
    (&["input", "data", "bytes", "src", "source"], ["hello", "world"]),
    (&["writer", "out", "output", "sink"], ["out: ", "log: "]),
    (&["version"], ["1.2.3", "0.4.0"]),
    (&["date"], ["2024-03-15", "1999-12-31"]),
    (&["id"], ["a17", "b42"]),
];
const ADDRESSES: [[u128; 4]; 2] = [[192, 168, 1, 7], [10, 20, 30, 40]];
/// The first words of the methods that put something in a collection.
const FILLING: [&str; 6] = ["insert", "push", "put", "add", "append", "set"];
/// A function with one of these words in its name tells one item from another by its place.
const OF_AN_ORDER: [&str; 9] =
    ["next", "first", "last", "front", "back", "pop", "peek", "min", "max"];
const MOST_METHODS: usize = 2;
/// How many of the examples' texts are tried in one place.
const MOST_EXAMPLES: usize = 6;

/// For each text, those that the documentation's examples give in its place. One that has next to
/// nothing in it may also get a text that suits its parameter's name. An address becomes a usual one.
pub fn texts(target: &Target, input: &Value, catalogue: &Catalogue) -> Vec<Wish> {
    let wish = |part| {
        if let InputPart::Leaf(Recipe::Int(..), value, Slot { of, position }) = part
            && of
                .template
                .0
                .iter()
                .any(|it| matches!(it, Piece::Std(path) if path == "net::Ipv4Addr"))
        {
            let octets =
                ADDRESSES.iter().filter_map(|it| it.get(position).copied().map(Value::Int));
            return Some(Wish::Values(input.path_to(value)?, octets.collect()));
        }
        let InputPart::Leaf(recipe @ &(Recipe::String(most) | Recipe::Vec(_, most)), value, slot) =
            part
        else {
            return None;
        };
        // Bytes that are no function's argument are mostly those of a reader or a file.
        let is_collected =
            |it: &Piece| matches!(it, Piece::Text(code) if code.contains(".collect"));
        let is_content = matches!(recipe, Recipe::Vec(..))
            && slot.of.function().is_none()
            && !slot.of.template.0.iter().any(is_collected);
        let by_name = suited_to(slot).iter().copied().chain(is_content.then_some("hello"));
        let by_name = by_name.filter(|_| value.items().len() <= 1);
        let texts = examples(slot, catalogue).chain(by_name);
        let fitting = texts.filter(|it| it.is_ascii() && it.len() <= most);
        let values =
            fitting.map(|it| Value::List(it.bytes().map(|it| Value::Int(it.into())).collect()));
        let values = Some(Vec::from_iter(values)).filter(|it| !it.is_empty())?;
        Some(Wish::Values(input.path_to(value)?, values))
    };
    target.parts(input).into_iter().filter_map(wish).collect()
}

fn examples<'c>(
    Slot { of, position }: Slot,
    catalogue: &'c Catalogue,
) -> impl Iterator<Item = &'c str> {
    let name = &of.arguments[position].name;
    let function = of.function().map(|at| catalogue.function(at.0));
    let mut texts = Vec::new();
    // A step has no argument for its receiver, so the positions differ.
    for (at, text) in function.iter().flat_map(|it| &it.usage.texts) {
        if function.is_some_and(|it| it.parameters[*at].name == *name) && !texts.contains(&&**text)
        {
            texts.push(text);
        }
    }
    texts.into_iter().take(MOST_EXAMPLES)
}

fn suited_to(Slot { of, position }: Slot) -> &'static [&'static str] {
    let word = of.arguments[position].name.rsplit('_').next().unwrap_or_default();
    BY_NAME.iter().find(|(words, _)| words.contains(&word)).map_or(&[], |(_, texts)| texts)
}

/// For each value that is a mere default, a maker that gives it several numbers.
pub fn contents(target: &Target, input: &Value) -> Vec<Wish> {
    let takes_numbers = |maker: &Application| {
        let is_a_number = |it: &Recipe| matches!(it, Recipe::Int(..) | Recipe::Float { .. });
        maker.arguments.iter().filter(|it| is_a_number(&it.recipe)).count() > 1
    };
    let wish = |part| {
        let InputPart::Own(recipe, [maker, steps @ ..]) = part else { return None };
        let chosen = &recipe.makers[maker.variant().0];
        let is_bare = chosen.arguments.is_empty() && steps.iter().all(|it| it.items().is_empty());
        let fuller = recipe.makers.iter().position(takes_numbers);
        let fuller = fuller.filter(|_| is_bare && !chosen.is_literal())?;
        Some(Wish::Variant(input.path_to(maker)?, fuller))
    };
    target.parts(input).into_iter().filter_map(wish).collect()
}

/// For each collection that has at most one item, the methods that could fill it, the most used first.
pub fn items(target: &Target, input: &Value, catalogue: &Catalogue) -> Vec<Wish> {
    let wish = |part| {
        let InputPart::Own(recipe, [maker, steps]) = part else { return None };
        let takes_items = |it: &Argument| {
            matches!(it.recipe, Recipe::Vec(..) | Recipe::Typed(..) | Recipe::Reference(_))
        };
        let is_made_empty = !recipe.makers[maker.variant().0].arguments.iter().any(takes_items);
        let methods = filling_methods(recipe, catalogue);
        (is_made_empty && steps.items().len() < 2 && !methods.is_empty()).then_some(())?;
        Some(Wish::Calls(input.path_to(steps)?, methods))
    };
    target.parts(input).into_iter().filter_map(wish).collect()
}

/// For each collection that is taken out of something else, its plain constructor and two items. The
/// same for one with fewer items, where the call is about their order. Inner values come first, so
/// that the paths of the others still hold.
pub fn plain_collections(target: &Target, input: &Value, catalogue: &Catalogue) -> Vec<Wish> {
    let is_about_order = target.function.name.split('_').any(|it| OF_AN_ORDER.contains(&it));
    let wish = |part| {
        let InputPart::Own(recipe, [maker, steps]) = part else { return None };
        let chosen = &recipe.makers[maker.variant().0].arguments;
        let is_a_source = |it: &Argument| match &it.recipe {
            Recipe::Reference(to) => to.mutable,
            other => matches!(other, Recipe::OfType(_)),
        };
        let is_short = is_about_order && chosen.is_empty() && steps.items().len() < 2;
        (is_short || chosen.iter().any(is_a_source)).then_some(())?;
        let plain = recipe.makers.iter().position(|it| it.arguments.is_empty())?;
        let method = *filling_methods(recipe, catalogue).first()?;
        let mut path = input.path_to(maker)?;
        path.pop();
        Some(Wish::Rebuilt(path, [plain, method]))
    };
    target.parts(input).into_iter().rev().filter_map(wish).collect()
}

fn filling_methods(recipe: &TypeRecipe, catalogue: &Catalogue) -> Vec<usize> {
    let methods = recipe.steps.iter().enumerate().filter_map(|(at, step)| {
        let function = catalogue.function(step.function()?.0);
        let verb = FILLING.iter().position(|it| function.name.split('_').next() == Some(it))?;
        let is_a_method =
            matches!(function.owner, Owner::Inherent(_)) && step.receiver == Access::Mutable;
        is_a_method.then_some((Reverse(function.usage.calls), verb, function.name.len(), at))
    });
    BTreeSet::from_iter(methods).into_iter().map(|(.., at)| at).take(MOST_METHODS).collect()
}
