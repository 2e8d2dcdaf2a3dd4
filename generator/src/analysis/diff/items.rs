//! A file as a list of items, each with what it defines and what it names. Layout, comments and
//! tests are left out, as a change to them changes no behaviour.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::analysis::syntax::Cfg;
use crate::analysis::syntax::{Outline, is, is_any, lex};

const INERT_ATTRIBUTES: [&str; 9] =
    ["doc", "allow", "warn", "deny", "expect", "inline", "cold", "must_use", "deprecated"];
const DECLARING_WORDS: [&str; 7] = ["const", "static", "type", "struct", "enum", "union", "trait"];
const INCLUDING_MACROS: [&str; 3] = ["include!", "include_str!", "include_bytes!"];

/// The qualifier of a name after a `.` or a `fn`, which no import can stand for.
pub const MEMBER: &str = ".";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    Function,
    ConstFunction,
    /// A `const` or a `static`, or a macro call that may declare one.
    Value,
    Macro,
    Module,
    PrivateImport,
    PublicImport,
    #[default]
    Type,
}

/// A name in some code, with the one before its `::`. That of a macro ends in `!`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub name: String,
    pub qualifier: Option<String>,
}

#[derive(Clone, Default)]
pub struct SourceItem {
    pub kind: Kind,
    pub names: Vec<String>,
    pub first_line: usize,
    pub last_line: usize,
    /// The inline modules around it.
    pub module: Vec<String>,
    /// The type or the trait that it is associated with.
    pub owner: Option<String>,
    pub implements_a_trait: bool,
    /// The tokens of the blocks' headings around it, and its own that are compiled.
    pub code: String,
    /// The `cfg` predicate that keeps the whole item out of the build.
    pub condition: Option<String>,
    /// The predicate and the tokens of each part that the build leaves out.
    pub inactive: Vec<(String, String)>,
    pub mentions: BTreeSet<Mention>,
    /// The item's string literals, which are kept only if it includes a file.
    pub strings: Vec<String>,
}

impl SourceItem {
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.first_line..=self.last_line
    }

    pub fn is_compiled(&self) -> bool {
        self.condition.is_none()
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::ConstFunction)
    }

    pub fn is_import(&self) -> bool {
        matches!(self.kind, Kind::PrivateImport | Kind::PublicImport)
    }

    /// Adds some of the item's tokens to its code and its mentions.
    fn absorb(&mut self, tokens: &[TokenTree], cfg: &Cfg) {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = &tokens[..at];
            let after = &tokens[at + 1..];
            at += 1;
            match (token, attribute(&tokens[at - 1..])) {
                (_, Some((length, inside))) => {
                    at += length - 1;
                    if let Some(predicate) =
                        predicate(&inside).filter(|one| !cfg.holds(one.clone(), false))
                    {
                        let part = &tokens[at..][..part_length(&tokens[at..])];
                        at += part.len();
                        if !cfg.holds(predicate.clone(), true) {
                            self.inactive.push((
                                spelled(&predicate),
                                TokenStream::from_iter(part.to_vec()).to_string(),
                            ));
                        }
                    } else if !inside
                        .first()
                        .is_some_and(|name| is(name, "cfg") || is_any(name, &INERT_ATTRIBUTES))
                    {
                        self.absorb(&inside, cfg);
                    }
                }
                (TokenTree::Group(group), _) => match lone_expression(before, token) {
                    Some(expression) => {
                        self.absorb(&expression, cfg);
                        if !before.last().is_some_and(|bar| is(bar, "|")) {
                            self.separate(after);
                        }
                    }
                    None => {
                        self.code += &format!("{:?} ", group.delimiter());
                        self.absorb(&trees(group.stream()), cfg);
                        self.code += if is_block(token) { "} " } else { ") " };
                    }
                },
                _ if is(token, ",") => self.separate(after),
                _ => {
                    self.code += &format!("{token} ").replace('\r', "");
                    self.note(before, token, after);
                }
            }
        }
    }

    /// Adds a comma, unless it is one that rustfmt may add or take away.
    fn separate(&mut self, after: &[TokenTree]) {
        let is_needed =
            after.first().is_some_and(|next| !is_any(next, &[",", ">"]) && !is_block(next));
        if is_needed && !self.code.ends_with("} ") {
            self.code += ", ";
        }
    }

    fn note(&mut self, before: &[TokenTree], token: &TokenTree, after: &[TokenTree]) {
        if let TokenTree::Ident(word) = token {
            let is_macro = matches!(after, [bang, TokenTree::Group(_), ..] if is(bang, "!"));
            let qualifier = match before {
                [.., name, first, second] if is(first, ":") && is(second, ":") => {
                    Some(name.to_string())
                }
                [.., first, second] if is(first, ".") && is(second, ".") => None,
                [.., last] if is_any(last, &[".", "fn"]) => Some(MEMBER.into()),
                _ => None,
            };
            let name = format!("{word}{}", if is_macro { "!" } else { "" });
            self.mentions.insert(Mention { name, qualifier });
        } else if let Ok(text) =
            syn::parse2::<syn::LitStr>(token.clone().into()).map(|text| text.value())
        {
            // A format string may name a constant, as a value or as a width.
            let fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            let names =
                fields.flat_map(|field| field.split(|c: char| !c.is_alphanumeric() && c != '_'));
            self.mentions.extend(names.map(|name| Mention { name: name.into(), qualifier: None }));
            self.strings.push(text);
        }
    }
}

fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// The expression in the braces of an arm or a closure, if rustfmt may have added the braces.
fn lone_expression(before: &[TokenTree], block: &TokenTree) -> Option<Vec<TokenTree>> {
    let TokenTree::Group(group) = block else { return None };
    let is_body =
        matches!(before, [.., equals, last] if is(last, "|") || (is(equals, "=") && is(last, ">")));
    let mut inside = (is_body && is_block(block)).then(|| trees(group.stream()))?;
    if is_any(inside.first()?, &["return", "break", "continue"]) {
        inside.pop_if(|last| is(last, ";"));
    }
    inside.iter().all(|token| !is(token, ";")).then_some(inside)
}

/// The count of tokens in the attribute that comes first, and what is in its brackets.
fn attribute(tokens: &[TokenTree]) -> Option<(usize, Vec<TokenTree>)> {
    let length = 2 + usize::from(tokens.get(1).is_some_and(|bang| is(bang, "!")));
    match tokens.get(..length)? {
        [hash, .., TokenTree::Group(inside)] if is(hash, "#") => {
            Some((length, trees(inside.stream())))
        }
        _ => None,
    }
}

fn predicate(attribute: &[TokenTree]) -> Option<TokenStream> {
    match attribute {
        [name, TokenTree::Group(inside)] if is(name, "cfg") => Some(inside.stream()),
        _ => None,
    }
}

fn spelled(predicate: &TokenStream) -> String {
    predicate.to_string().replace(" (", "(").replace(" ,", ",")
}

/// The length of the statement, the field or the arm that comes first.
fn part_length(tokens: &[TokenTree]) -> usize {
    let is_let = tokens.first().is_some_and(|word| is(word, "let"));
    let goes_on = |next: &TokenTree| is_any(next, &["else", "=", ".", ",", ";"]);
    let ends = |at: &usize| match &tokens[*at] {
        token if is_let => is(token, ";"),
        token => {
            is_any(token, &[";", ","])
                || (is_block(token) && !tokens.get(at + 1).is_some_and(goes_on))
        }
    };
    (0..tokens.len()).find(ends).map_or(tokens.len(), |at| at + 1)
}

/// The items of a file. A text that does not lex as Rust has none.
pub fn items(text: &str, cfg: &Cfg) -> Vec<SourceItem> {
    let mut items = Vec::new();
    add_items(&trees(lex(text).unwrap_or_default()), SourceItem::default(), cfg, &mut items);
    items
}

/// `around` has what the items inherit from the blocks that they are in.
fn add_items(
    mut tokens: &[TokenTree],
    mut around: SourceItem,
    cfg: &Cfg,
    items: &mut Vec<SourceItem>,
) {
    while let Some(first) = tokens.first() {
        let mut item = SourceItem { first_line: first.span().start().line, ..around.clone() };
        let mut is_test = false;
        while let Some((length, inside)) = attribute(tokens) {
            is_test |= inside
                .iter()
                .take_while(|token| !matches!(token, TokenTree::Group(_)))
                .last()
                .is_some_and(|name| is(name, "test"));
            match predicate(&inside) {
                Some(predicate) if cfg.holds(predicate.clone(), false) => {}
                Some(predicate) => {
                    is_test |= cfg.holds(predicate.clone(), true);
                    item.condition.get_or_insert(spelled(&predicate));
                }
                None if length == 2 => item.absorb(&tokens[..length], cfg),
                None => {}
            }
            if length == 3 && is_test {
                return;
            } else if length == 3 {
                around.condition.clone_from(&item.condition);
            }
            tokens = &tokens[length..];
        }
        let (own, rest) = tokens.split_at(item_length(tokens));
        tokens = rest;
        if let Some(last) = own.last().filter(|_| !is_test) {
            add_item(own, SourceItem { last_line: last.span().end().line, ..item }, cfg, items);
        }
    }
}

/// The place of the word that says what kind of item comes first.
fn keyword(tokens: &[TokenTree]) -> usize {
    let is_qualifier = |at: &usize| match &tokens[*at] {
        TokenTree::Literal(_) => true,
        TokenTree::Group(group) => group.delimiter() == Delimiter::Parenthesis,
        word if is(word, "const") => tokens
            .get(at + 1)
            .is_some_and(|next| is_any(next, &["fn", "unsafe", "async", "extern"])),
        word => is_any(word, &["pub", "unsafe", "safe", "async", "extern", "default"]),
    };
    (0..tokens.len()).take_while(is_qualifier).count()
}

fn item_length(tokens: &[TokenTree]) -> usize {
    let word = tokens.get(keyword(tokens));
    let may_end_in_a_block =
        !word.is_some_and(|word| is_any(word, &["const", "static", "type", "use"]));
    let ends = |at: &usize| {
        let is_argument = tokens.get(at + 1).is_some_and(|next| is_any(next, &[">", ","]));
        is(&tokens[*at], ";") || (may_end_in_a_block && is_block(&tokens[*at]) && !is_argument)
    };
    (0..tokens.len()).find(ends).map_or(tokens.len(), |at| at + 1)
}

fn add_item(tokens: &[TokenTree], mut item: SourceItem, cfg: &Cfg, items: &mut Vec<SourceItem>) {
    let (qualifiers, rest) = tokens.split_at(keyword(tokens));
    let [word, rest @ ..] = rest else { return };
    let word = word.to_string();
    let name = rest.iter().find(|token| matches!(token, TokenTree::Ident(_)));
    let name = name.map(ToString::to_string).unwrap_or_default();
    match (word.as_str(), tokens) {
        ("use", _) => return add_imports(tokens, !qualifiers.is_empty(), &item, items),
        ("mod" | "impl" | "trait", [heading @ .., TokenTree::Group(body)]) => {
            let mut around = item.clone();
            if word == "mod" {
                around.module.push(name);
            } else {
                around.absorb(heading, cfg);
                around.implements_a_trait =
                    word == "impl" && rest.iter().any(|token| is(token, "for"));
                around.owner = if word == "impl" { implemented_type(rest) } else { Some(name) };
            }
            let count = items.len();
            add_items(&trees(body.stream()), around.clone(), cfg, items);
            // An `impl` with nothing in it, such as of `Copy`, can still change what its type does.
            if word == "impl" && items.len() == count {
                items.push(SourceItem {
                    names: around.owner.take().into_iter().collect(),
                    ..around
                });
            }
            return;
        }
        ("fn", _) => item.absorb(tokens, cfg),
        // The visibility is left out, because changing it changes no behaviour.
        _ => item.absorb(&tokens[qualifiers.len()..], cfg),
    }
    (item.kind, item.names) = match word.as_str() {
        "fn" if qualifiers.iter().any(|word| is(word, "const")) => {
            (Kind::ConstFunction, vec![name])
        }
        "fn" => (Kind::Function, vec![name]),
        "mod" => (Kind::Module, vec![name]),
        "macro_rules" => (Kind::Macro, [vec![name + "!"], declared(tokens)].concat()),
        "const" | "static" => (Kind::Value, declared(tokens).into_iter().take(1).collect()),
        word if DECLARING_WORDS.contains(&word) => (Kind::Type, vec![name]),
        _ => {
            let mut names = declared(tokens);
            if names.is_empty() {
                // A macro that is given no declaration may make one from any name.
                names.extend(
                    item.mentions
                        .iter()
                        .map(|one| one.name.clone())
                        .filter(|name| name.starts_with(char::is_uppercase)),
                );
            }
            (Kind::Value, names)
        }
    };
    let includes = item.mentions.iter().any(|one| INCLUDING_MACROS.contains(&one.name.as_str()));
    item.strings.retain(|_| includes);
    items.push(item);
}

/// The last name outside `<>`, before any `where`.
fn implemented_type(heading: &[TokenTree]) -> Option<String> {
    let mut depth = 0;
    let mut name = None;
    let mut is_arrow = false;
    for token in heading.iter().take_while(|token| !is(token, "where")) {
        match token {
            TokenTree::Ident(word) if depth == 0 => name = Some(word.to_string()),
            _ => depth += i32::from(is(token, "<")) - i32::from(is(token, ">") && !is_arrow),
        }
        is_arrow = matches!(token, TokenTree::Punct(dash) if dash.as_char() == '-' && dash.spacing() == Spacing::Joint);
    }
    name
}

/// The names of the constants, statics and types that are declared anywhere in some tokens.
fn declared(tokens: &[TokenTree]) -> Vec<String> {
    let mut names = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            names.extend(declared(&trees(group.stream())));
        } else if is_any(token, &DECLARING_WORDS)
            && !tokens[..at].last().is_some_and(|mark| is_any(mark, &["'", "*"]))
        {
            let next = tokens[at + 1..].iter().find(|word| !is_any(word, &["mut", "ref"]));
            let name = next
                .filter(|name| matches!(name, TokenTree::Ident(_)) && !is_any(name, &["fn", "_"]));
            names.extend(name.map(ToString::to_string));
        }
    }
    names
}

/// An item for each name, so that adding one to a list leaves the others unchanged.
fn add_imports(
    tokens: &[TokenTree],
    is_public: bool,
    item: &SourceItem,
    items: &mut Vec<SourceItem>,
) {
    let outline =
        Outline::of(&TokenStream::from_iter(tokens.to_vec()).to_string()).unwrap_or_default();
    for leaf in outline.imports.iter().flat_map(|import| &import.leaves) {
        let mut path = leaf.source().trim_end_matches("::self").rsplit("::");
        let last = path.next().unwrap_or_default();
        let qualifier = path.next().map(String::from);
        let name = leaf.path.split_once(" as ").map_or(last, |(_, alias)| alias);
        let spellings = |name: &str| [name.to_owned(), format!("{name}!")];
        let modules = leaf
            .source()
            .rsplit("::")
            .skip(1)
            .map(|name| Mention { name: name.into(), qualifier: None });
        let own = spellings(last).map(|name| Mention { name, qualifier: qualifier.clone() });
        items.push(SourceItem {
            kind: if is_public { Kind::PublicImport } else { Kind::PrivateImport },
            names: spellings(name).into(),
            code: leaf.path.replace("::", " : : "),
            mentions: modules.chain(own).collect(),
            ..item.clone()
        });
    }
}

#[test]
fn what_rustfmt_adds_is_no_change() {
    let code = |body: &str| items(&format!("fn f() {{ {body} }}"), &Cfg::default()).remove(0).code;
    let plain = code("match n { 0 => return 1, 1 => g(|x| x, 2), _ => 3 }");
    assert_eq!(plain, code("match n { 0 => { return 1; } 1 => { g(|x| { x }, 2,) } _ => 3, }"));
    assert_ne!(plain, code("match n { 0 => return 1, 1 => { g(|x| x, 2); } _ => 3 }"));
}
