//! Finds the functions that read or write a setting of their thread.
//!
//! It reads tokens, and knows a function by its name.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};

use super::source::Sources;
use super::statics::words;

/// A setting is followed through this many free functions that call each other.
const MOST_CALLS: usize = 2;

/// For the name of each function, the `thread_local!` statics that it uses.
pub fn thread_settings(sources: &Sources) -> BTreeMap<String, BTreeSet<String>> {
    let mut users = BTreeMap::<String, BTreeSet<String>>::new();
    let declaring = sources.files.values().filter(|file| file.text.contains("thread_local"));
    let settings: Vec<_> =
        declaring.flat_map(|file| declared(file.text.parse().unwrap_or_default())).collect();
    if settings.is_empty() {
        return users;
    }
    let functions = sources.files.values().flat_map(|file| {
        file.functions.iter().filter_map(|spot| {
            let body = words(file.text[spot.extent.clone()].parse().ok()?);
            Some((spot.name.as_ref()?, body))
        })
    });
    let functions: Vec<_> = functions.collect();
    for _ in 0..=MOST_CALLS {
        let callees = users.clone();
        for (name, body) in &functions {
            let named = body.iter().filter(|word| settings.contains(word));
            let called = body.windows(2).filter(|pair| ![".", "fn"].contains(&pair[0].as_str()));
            let through = called.filter_map(|pair| callees.get(&pair[1])).flatten();
            for setting in named.chain(through) {
                users.entry(name.to_string()).or_default().insert(setting.clone());
            }
        }
    }
    users
}

/// The names of the statics in each `thread_local!`.
fn declared(tokens: TokenStream) -> Vec<String> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut names = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match tokens.get(at.wrapping_sub(2)) {
            Some(TokenTree::Ident(name)) if name == "thread_local" => {
                let words = words(group.stream());
                let statics = words.windows(3).filter(|w| w[0] == "static" && w[2] == ":");
                names.extend(statics.map(|w| w[1].clone()));
            }
            _ => names.extend(declared(group.stream())),
        }
    }
    names
}

#[test]
fn only_the_statics_of_a_thread_are_settings() {
    let text = "static A: u8 = 0; mod inner { thread_local!(static B: Cell<&'static str> = x; pub static C: u8 = 0); }";
    assert_eq!(declared(text.parse().unwrap()), ["B", "C"]);
}
