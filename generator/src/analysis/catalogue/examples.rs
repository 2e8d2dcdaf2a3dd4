//! The examples in a crate's documentation, and what they show of how its functions are called.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::rustdoc::{Document, text};
use crate::analysis::syntax::{Token, tokens};
use crate::model::{Function, Type, Usage};

const KINDS: [&str; 9] =
    ["module", "struct", "enum", "trait", "impl", "function", "macro", "type_alias", "constant"];
/// The words after a fence that leave its code Rust, as the rustdoc book lists them.
const ATTRIBUTES: [&str; 6] =
    ["rust", "should_panic", "no_run", "ignore", "edition", "standalone_crate"];
const LONGEST_TEXT: usize = 48;
/// An argument such as `&String::from("a")` is as good as its text.
const MOST_TOKENS_AROUND_A_TEXT: usize = 8;

pub struct Example {
    /// The name of the item that it documents.
    pub item: String,
    /// Its code, with the lines that rustdoc hides.
    pub code: String,
    /// Whether `cargo test` runs it, and expects it to return.
    pub is_run: bool,
}

pub fn read(document: &Document) -> Vec<Example> {
    let items = KINDS.iter().flat_map(|kind| document.own(kind));
    items.flat_map(|item| in_docs(text(&item["name"]), text(&item["docs"]))).collect()
}

fn in_docs(item: &str, docs: &str) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut open = None;
    for event in Parser::new(docs) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                let words = || info.split([',', ' ']).filter(|word| !word.is_empty());
                let is_rust = words().all(|word| ATTRIBUTES.iter().any(|it| word.starts_with(it)));
                let is_run =
                    words().all(|it| !ATTRIBUTES[1..4].iter().any(|no| it.starts_with(no)));
                open = is_rust.then(|| Example { item: item.into(), code: String::new(), is_run });
            }
            (Event::Text(code), Some(example)) => example.code += &code,
            (Event::End(TagEnd::CodeBlock), _) => examples.extend(open.take().map(|it| Example {
                code: it.code.lines().map(|line| revealed(line) + "\n").collect(),
                ..it
            })),
            _ => {}
        }
    }
    examples
}

fn revealed(line: &str) -> String {
    match line.trim_start() {
        "#" => String::new(),
        escaped if escaped.starts_with("##") => line.replacen("##", "#", 1),
        other => other.strip_prefix("# ").unwrap_or(line).into(),
    }
}

/// A call in an example.
#[derive(Debug, PartialEq)]
struct Mention {
    /// The type before the function's name.
    owner: Option<String>,
    /// The text of each argument that is one. A method's receiver comes first.
    texts: Vec<Option<String>>,
}

/// Gives each function its [`Usage`].
pub fn note_usage(functions: &mut [Function], examples: &[Example]) {
    let mut mentions = BTreeMap::<String, Vec<Mention>>::new();
    for (name, mention) in examples.iter().flat_map(|it| calls_in(&it.code)) {
        mentions.entry(name).or_default().push(mention);
    }
    for function in functions {
        let owner = match function.self_type() {
            Some(Type::Named { name, .. }) => name.rsplit("::").next(),
            _ => None,
        };
        let is_of_it = |it: &&Mention| {
            it.texts.len() == function.parameters.len()
                && it.owner.as_ref().is_none_or(|it| Some(it.as_str()) == owner)
        };
        let mut usage = Usage::default();
        for mention in mentions.get(&function.name).into_iter().flatten().filter(is_of_it) {
            usage.calls += 1;
            let texts = mention.texts.iter().enumerate();
            usage.texts.extend(texts.filter_map(|(at, text)| Some((at, text.clone()?))));
        }
        function.usage = usage;
    }
}

/// Each call, with the name of its function.
fn calls_in(code: &str) -> Vec<(String, Mention)> {
    let all = tokens(code).unwrap_or_default();
    let word = |at: usize, back: usize| at.checked_sub(back).map_or("", |at| &all[at].meaning);
    let mut variables = BTreeMap::new();
    let mut calls = Vec::new();
    for at in 0..all.len() {
        if word(at, 3) == "let" && word(at, 1) == "=" {
            let value = all[at..].split(|it| it.meaning == ";").next().unwrap_or_default();
            variables.insert(word(at, 2), text_in(value, &BTreeMap::new()));
        }
        // `"1".parse::<Version>()` calls that type's `from_str`.
        if word(at, 1) == "." && word(at, 0) == "parse" {
            let owner = all.get(at + 4).filter(|_| all[at + 3].meaning == "<");
            let texts = vec![text_in(&all[at.saturating_sub(2)..at], &variables)];
            let owner = owner.map(|it| it.meaning.clone());
            calls.push(("from_str".into(), Mention { owner, texts }));
        }
        if word(at, 0) == "(" && word(at, 1).starts_with(char::is_lowercase) {
            let receiver = (word(at, 2) == ".").then(|| &all[at.saturating_sub(3)..at - 2]);
            let arguments = receiver.into_iter().chain(arguments(&all[at + 1..]));
            let texts = arguments.map(|it| text_in(it, &variables)).collect();
            let has_owner = word(at, 2) == ":" && word(at, 4).starts_with(char::is_uppercase);
            let owner = has_owner.then(|| word(at, 4).into());
            calls.push((word(at, 1).into(), Mention { owner, texts }));
        }
    }
    calls
}

/// The arguments of a call, from the tokens after its `(`.
fn arguments(rest: &[Token]) -> Vec<&[Token]> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in rest.iter().enumerate() {
        match token.meaning.as_str() {
            "(" | "[" | "{" => depth += 1,
            end @ ("," | ")") if depth == 0 => {
                arguments.extend((start < at).then(|| &rest[start..at]));
                start = at + 1;
                if end == ")" {
                    break;
                }
            }
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    arguments
}

/// The text that a short expression has in it, or that its variable was given.
fn text_in(expression: &[Token], variables: &BTreeMap<&str, Option<String>>) -> Option<String> {
    let text = |token: &Token| match syn::parse_str(&token.meaning) {
        Ok(syn::Lit::Str(text)) => Some(text.value()),
        Ok(syn::Lit::ByteStr(bytes)) => String::from_utf8(bytes.value()).ok(),
        _ => variables.get(token.meaning.as_str())?.clone(),
    };
    let is_short = expression.len() <= MOST_TOKENS_AROUND_A_TEXT;
    let found = expression.iter().filter(|_| is_short).find_map(text);
    found.filter(|text| (1..=LONGEST_TEXT).contains(&text.len()))
}

#[test]
fn only_rust_is_an_example_and_its_hidden_lines_are_shown() {
    let docs = "```\n# use a::b;\nb();\n```\n```text\nc\n```\n\n~~~rust,no_run\nd();\n~~~";
    let found = Vec::from_iter(in_docs("f", docs).into_iter().map(|it| (it.code, it.is_run)));
    assert_eq!(found, [("use a::b;\nb();\n".into(), true), ("d();\n".into(), false)]);
}

#[test]
fn a_text_is_found_in_an_argument_a_variable_and_a_receiver() {
    let code = r#"let word = "ab"; Pad::new(f(1, 2), &word); "1.2".parse::<Version>(); x.parse"#;
    let mention = |owner: &str, texts: &[Option<&str>]| Mention {
        owner: Some(owner.into()),
        texts: texts.iter().map(|it| it.map(String::from)).collect(),
    };
    let calls = BTreeMap::from_iter(calls_in(code).into_iter().rev());
    assert_eq!(calls["new"], mention("Pad", &[None, Some("ab")]));
    assert_eq!(calls["from_str"], mention("Version", &[Some("1.2")]));
}
