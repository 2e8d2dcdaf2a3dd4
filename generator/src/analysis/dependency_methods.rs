//! The methods of the dependencies' types that a crate names.
//!
//! They are read from the source, as a run of rustdoc for each dependency would take seconds.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::{FnArg, ImplItem, ImplItemFn, Item, ItemImpl};

use super::Sources;
use crate::project::Unit;

/// Most types have methods that start so, so the name does not tell whose is called.
const COMMON_STARTS: [&str; 7] = ["as_", "get_", "into_", "is_", "iter_", "to_", "with_"];

pub struct DependencyMethod {
    /// The name of its type.
    pub on: String,
    pub name: String,
    /// How it takes `self`: `shared`, `mutable` or `owned`.
    pub receiver: &'static str,
    /// How many parameters it has beside `self`.
    pub arguments: usize,
    /// Its types and bounds, without any name of its own.
    pub signature: String,
}

pub fn dependency_methods(unit: &Unit, sources: &Sources) -> Vec<DependencyMethod> {
    let named = BTreeSet::from_iter(sources.files.values().flat_map(|file| words(&file.text)));
    let may_matter = |text: &String| {
        let heads = text.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "));
        let mut types = heads.filter_map(|head| words(head).find(|it| is_a_type(it)));
        types.any(|name| named.contains(name))
    };
    let files = unit.dependencies.iter().flat_map(|(_, dependency)| &dependency.inputs);
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let texts = files.filter_map(|file| std::fs::read_to_string(file).ok()).filter(may_matter);
    let items = texts.filter_map(|text| syn::parse_file(&text).ok()).flat_map(|file| file.items);
    let methods = items.flat_map(|item| if let Item::Impl(it) = item { of(&it) } else { vec![] });
    methods.filter(|it| named.contains(it.on.as_str())).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// A generic parameter mostly has one letter.
fn is_a_type(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.len() > 1
}

fn of(block: &ItemImpl) -> Vec<DependencyMethod> {
    let syn::Type::Path(on) = &*block.self_ty else { return Vec::new() };
    let on = on
        .path
        .segments
        .last()
        .filter(|_| block.trait_.is_none() && is_always_usable(&block.attrs));
    let each = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(function) => method(on?.ident.to_string(), function),
        _ => None,
    });
    each.collect()
}

fn is_always_usable(attributes: &[syn::Attribute]) -> bool {
    !attributes.iter().any(|it| it.path().is_ident("cfg") || it.path().is_ident("deprecated"))
}

fn method(on: String, ImplItemFn { attrs, vis, sig, .. }: &ImplItemFn) -> Option<DependencyMethod> {
    let name = sig.ident.to_string();
    let head = text(sig);
    let is_plain = matches!(vis, syn::Visibility::Public(_))
        && is_always_usable(attrs)
        && !words(&head).any(|it| ["unsafe", "async", "impl"].contains(&it))
        && !COMMON_STARTS.iter().any(|start| name.starts_with(start));
    let own = text(sig.receiver().filter(|_| is_plain)?);
    let receiver = match (own.starts_with('&'), own.contains("mut")) {
        (true, true) => "mutable",
        (true, false) => "shared",
        (false, _) => "owned",
    };
    let types = sig
        .inputs
        .iter()
        .map(|it| if let FnArg::Typed(it) = it { text(&it.ty) } else { receiver.into() });
    let rest = [text(&sig.generics), text(&sig.generics.where_clause), text(&sig.output)];
    let signature = Vec::from_iter(types.chain(rest)).join(";");
    Some(DependencyMethod { on, name, receiver, arguments: sig.inputs.len() - 1, signature })
}

fn text(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}
