//! Puts its value in the place of each const argument, as in `Vec<u8, CAPACITY>`.
//!
//! rustdoc gives such an argument as it is written, or else as `{ _ }`. Two types are the same only
//! if the values are, and a test may not be able to name the constant.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;

use super::{Document, Evaluated, Question, Rustdoc, evaluate, list, tagged, text};
use crate::analysis::syntax::{is_any, lex};
use crate::model::Place;

/// An item's file and lines.
type Extent = (PathBuf, RangeInclusive<usize>);

/// An item that gives a meaning to `Self`, or to the names of const parameters.
struct Scope {
    extent: Extent,
    parameters: Vec<String>,
    self_type: Option<String>,
}

pub fn resolve(document: &mut Document, rustdoc: Rustdoc) -> Result<()> {
    let mut index = document.json["index"].take();
    let inputs: BTreeSet<_> = rustdoc.invocation.files().collect();
    let items = index.as_object_mut().into_iter().flat_map(|index| index.values_mut());
    let items = items.filter(|item| item["inner"]["impl"]["blanket_impl"].is_null());
    let items = items.filter_map(|item| Some((extent(document, item)?, item)));
    let items: Vec<_> = items.filter(|((file, _), _)| inputs.contains(file)).collect();
    let scopes: Vec<_> = items.iter().filter_map(|(extent, item)| scope(extent, item)).collect();

    let mut open = Vec::new();
    for (extent, item) in items {
        let mut arguments = Vec::new();
        find_arguments(&mut item["inner"], &mut arguments);
        for argument in arguments {
            *argument = plainest(argument);
            if !is_literal(argument) {
                open.extend(question(argument, &extent, &scopes, rustdoc).map(|it| (it, argument)));
            }
        }
    }
    let questions = Vec::from_iter(BTreeSet::from_iter(open.iter().map(|(it, _)| it.clone())));
    let answers = evaluate(rustdoc, "arguments", &questions)?;
    for (question, argument) in open {
        // Any other argument keeps its source, which the reason for skipping a function then shows.
        let answer = questions.binary_search(&question).map(|at| &answers[at]);
        if let Ok(Ok(Evaluated { integer, float: Some(_) })) = answer {
            *argument = integer.to_string();
        }
    }
    document.json["index"] = index;
    Ok(())
}

fn extent(document: &Document, item: &Value) -> Option<Extent> {
    let line = |end: &str| Some(item["span"][end][0].as_u64()? as usize);
    Some((document.file(item)?, line("begin")?..=line("end")?))
}

fn scope(extent: &Extent, item: &Value) -> Option<Scope> {
    let (_, inner) = tagged(&item["inner"]);
    let parameters = list(&inner["generics"]["params"]).iter();
    let parameters = parameters.filter(|one| !one["kind"]["const"].is_null());
    let parameters: Vec<_> = parameters.map(|one| text(&one["name"]).to_owned()).collect();
    let self_type = inner["for"]["resolved_path"]["path"].as_str().map(String::from);
    (!parameters.is_empty() || self_type.is_some()).then(|| Scope {
        extent: extent.clone(),
        parameters,
        self_type,
    })
}

/// Adds the source of each const argument, and of each default of a const parameter.
fn find_arguments<'v>(value: &'v mut Value, found: &mut Vec<&'v mut String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| find_arguments(item, found)),
        Value::Object(fields) => {
            let is_tagged = fields.len() == 1;
            for (key, field) in fields {
                if !is_tagged || key != "const" {
                    find_arguments(field, found);
                    continue;
                }
                for (key, source) in field.as_object_mut().into_iter().flatten() {
                    if let ("expr" | "default", Value::String(source)) = (key.as_str(), source) {
                        found.push(source);
                    }
                }
            }
        }
        _ => {}
    }
}

/// An argument without its braces, and with an integer in decimal.
fn plainest(argument: &str) -> String {
    let inside = argument.trim_matches(['{', '}', ' ']);
    syn::parse_str::<syn::LitInt>(inside).map_or(inside.into(), |n| n.base10_digits().into())
}

fn is_literal(argument: &str) -> bool {
    syn::parse_str::<syn::Lit>(argument).is_ok()
}

/// What to ask of an argument of an item, unless it is a const parameter.
fn question(
    argument: &str,
    (file, lines): &Extent,
    scopes: &[Scope],
    rustdoc: Rustdoc,
) -> Option<Question> {
    let around = scopes.iter().filter(|Scope { extent, .. }| {
        extent.1.contains(lines.start()) && extent.1.contains(lines.end()) && extent.0 == *file
    });
    if around.clone().any(|scope| scope.parameters.iter().any(|name| name == argument)) {
        return None;
    }
    let mut code = argument.to_owned();
    if argument == "_" {
        let mut blocks = BTreeSet::new();
        find_blocks(lex(&rustdoc.invocation.text_of(file)?)?, lines, &mut blocks);
        code = blocks.pop_first().filter(|_| blocks.is_empty())?;
    }
    if let Some(own) = around.filter_map(|scope| scope.self_type.as_ref()).next_back() {
        code = code.replace(" ::", "::").replace("Self::", &format!("{own}::"));
    }
    Some(Question { place: Place { file: file.clone(), line: *lines.start() }, code })
}

/// Adds what is in each pair of braces that stands as an argument on some lines.
fn find_blocks(tokens: TokenStream, lines: &RangeInclusive<usize>, found: &mut BTreeSet<String>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let is_argument = group.delimiter() == Delimiter::Brace
            && at > 0
            && is_any(&tokens[at - 1], &["<", ","])
            && tokens.get(at + 1).is_some_and(|next| is_any(next, &[">", ","]));
        // rustdoc gives a lone path or literal as it is written.
        let is_hidden =
            || !matches!(syn::parse2(group.stream()), Ok(syn::Expr::Path(_) | syn::Expr::Lit(_)));
        match is_argument && lines.contains(&group.span().start().line) && is_hidden() {
            true => drop(found.insert(group.stream().to_string())),
            false => find_blocks(group.stream(), lines, found),
        }
    }
}
