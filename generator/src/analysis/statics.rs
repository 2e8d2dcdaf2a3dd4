//! Finds the functions that use state which all the tests in a process share.
//!
//! It reads tokens, and errs towards finding too many.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};

use super::source::{FunctionSpot, SourceFile, Sources};

/// Types that can be changed through a shared reference, by the starts of their names.
const MUTABLE: [&str; 9] =
    ["Atomic", "Mutex", "RwLock", "Cell", "RefCell", "UnsafeCell", "ArcSwap", "DashMap", "DashSet"];
/// Types that hold whatever they are first given.
const SET_ONCE: [&str; 3] = ["OnceLock", "OnceCell", "Once"];
/// How other crates name the free functions that change their own statics.
const SETTERS: [&str; 5] = ["set_", "take_hook", "init", "try_init", "install"];

pub struct SharedState {
    /// The statics that can change, and the macros that name one.
    names: BTreeSet<String>,
    own_functions: BTreeSet<String>,
}

/// An item, as the words of its tokens.
struct Item {
    is_static: bool,
    name: String,
    words: Vec<String>,
}

impl SharedState {
    pub fn of(sources: &Sources) -> Self {
        let mut items = Vec::new();
        for file in sources.files.values() {
            collect(file.text.parse().unwrap_or_default(), &mut items);
        }
        let (statics, others): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.is_static);
        let is_mutable = |word: &str| MUTABLE.iter().any(|start| word.starts_with(start));
        let types = closure(&others, is_mutable);
        let texts = || sources.files.values().map(|file| &file.text);
        let changes = |item: &&&Item| {
            let has = |test: &dyn Fn(&str) -> bool| item.words.iter().any(|word| test(word));
            // A table that is filled on first use is the same whoever fills it.
            let is_set = || texts().any(|text| text.contains(&format!("{}.set(", item.name)));
            has(&|word| word == "mut" || is_mutable(word) || types.contains(word))
                || (has(&|word| SET_ONCE.contains(&word))
                    && (is_set() || is_given_a_value(item, sources)))
        };
        let statics: BTreeSet<_> =
            statics.iter().filter(changes).map(|it| it.name.clone()).collect();
        let mut names = closure(&others, |word| statics.contains(word));
        names.extend(statics);
        let functions = sources.files.values().flat_map(|file| &file.functions);
        Self { names, own_functions: functions.filter_map(|spot| spot.name.clone()).collect() }
    }

    pub fn is_used_by(&self, file: &SourceFile, function: &FunctionSpot) -> bool {
        let words = words(file.text[function.extent.clone()].parse().unwrap_or_default());
        let calls_a_setter = |call: &[String]| {
            let [module, colon, _, name] = call else { return false };
            module.starts_with(char::is_lowercase)
                && colon == ":"
                && SETTERS.iter().any(|start| name.starts_with(start))
                && !self.own_functions.contains(name)
        };
        words.iter().any(|word| self.names.contains(word))
            || words.iter().any(|word| word == "set_hook")
            || words.windows(4).any(calls_a_setter)
    }
}

/// Whether a function with parameters names the static, and so may fill it from them.
fn is_given_a_value(item: &Item, sources: &Sources) -> bool {
    let mut texts = (sources.files.values())
        .flat_map(|file| file.functions.iter().map(|spot| &file.text[spot.extent.clone()]));
    texts.any(|text| {
        let has_parameters = text.split_once('(').is_some_and(|(_, rest)| !rest.starts_with(')'));
        has_parameters && text.contains(&format!("{}.", item.name))
    })
}

/// The names of the items that have a word which passes the test, or the name of such an item.
fn closure(items: &[&Item], test: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for item in items {
        item.words.iter().for_each(|word| users.entry(word).or_default().push(&item.name));
    }
    let mut pending: Vec<&str> = users.keys().copied().filter(|word| test(word)).collect();
    let mut found = BTreeSet::new();
    while let Some(word) = pending.pop() {
        let names = users.get(word).into_iter().flatten();
        pending.extend(names.filter(|name| found.insert(name.to_string())));
    }
    found
}

/// Adds the statics, types and macros. Each test has its own thread, so thread-locals are not shared.
fn collect(tokens: TokenStream, items: &mut Vec<Item>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let text = |at: usize| match tokens.get(at) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    for (at, token) in tokens.iter().enumerate() {
        match (token, text(at).as_str()) {
            (TokenTree::Group(_), _) if text(at.wrapping_sub(2)) == "thread_local" => {}
            (TokenTree::Group(group), _) => collect(group.stream(), items),
            (_, kind @ ("static" | "struct" | "enum" | "type" | "macro_rules"))
                if text(at.wrapping_sub(1)) != "'" =>
            {
                let skipped = usize::from(["mut", "ref", "!"].contains(&text(at + 1).as_str()));
                let is_static = kind == "static";
                let is_last = |&at: &usize| match &tokens[at] {
                    TokenTree::Group(_) => !is_static && kind != "type",
                    _ => text(at) == if is_static { "=" } else { ";" },
                };
                let last = (at..tokens.len()).find(is_last).unwrap_or(tokens.len() - 1);
                let words = words(tokens[at..=last].iter().cloned().collect());
                items.push(Item { is_static, name: text(at + 1 + skipped), words });
            }
            _ => {}
        }
    }
}

pub(super) fn words(tokens: TokenStream) -> Vec<String> {
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => words(group.stream()),
        token => vec![token.to_string()],
    });
    each.collect()
}
