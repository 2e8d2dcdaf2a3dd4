//! One pass over the tokens of a file.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};
use sbst_search::{Constant, Integer};
use syn::Lit;

use super::annotation::{self, Annotation};
use super::{FunctionSpot, InlineModule, SourceFile, patterns};
use crate::analysis::syntax::{depends_on_test, has_word, is, is_any, lex, systems_that_agree};
use crate::model::Systems;

/// Macros that treat their arguments as text or as another program's code.
const QUOTING_MACROS: [&str; 5] = ["stringify", "quote", "quote_spanned", "parse_quote", "doc"];
/// Macros whose strings are messages, and no use as inputs.
const MESSAGE_MACROS: [&str; 6] =
    ["panic", "unreachable", "write", "writeln", "println", "eprintln"];
const MACRO_ATTRIBUTES: [&str; 3] = ["proc_macro", "proc_macro_attribute", "proc_macro_derive"];
const ITEM_WORDS: [&str; 9] =
    ["fn", "impl", "struct", "enum", "mod", "trait", "macro_rules", "use", "static"];
/// Texts that the standard library parses, where no probe can see. Each list is seeded if its word
/// is in the source.
const PARSED_TEXTS: [(&str, &[&str]); 5] = [
    ("parse", &["true", "false"]),
    ("IpAddr", &["127.0.0.1", "::1"]),
    ("Ipv4Addr", &["127.0.0.1"]),
    ("Ipv6Addr", &["::1"]),
    ("SocketAddr", &["127.0.0.1:80", "[::1]:80"]),
];
const LONGEST_LITERAL: usize = 200;

/// A line, and what is wrong with the annotation there.
type Mistake = (usize, String);

pub fn scan(text: String) -> Result<SourceFile, Mistake> {
    // A file that does not lex is not compiled as Rust, whatever its name.
    let tokens = lex(&text).unwrap_or_default();
    let mut scanner = Scanner {
        file: SourceFile { text, ..SourceFile::default() },
        imports_instrument: false,
        in_example: false,
        caller_attributes: Vec::new(),
    };
    scanner.file.depends_on_test = depends_on_test(tokens.clone());
    scanner.stream(tokens, &Context::default())?;
    scanner.mark_caller_attributes();
    Ok(scanner.file)
}

/// The bytes of the word `track_caller`, if an attribute is that, or a `cfg_attr` that ends in it.
fn track_caller(attribute: TokenStream) -> Option<Range<usize>> {
    match &Vec::from_iter(attribute)[..] {
        [name, TokenTree::Group(inside)] if is(name, "cfg_attr") => {
            track_caller(inside.stream().into_iter().last()?.into())
        }
        [word] if is(word, "track_caller") => Some(word.span().byte_range()),
        _ => None,
    }
}

/// Whether the arguments that follow are those of `Regex::new`, `regex!` or their like.
fn is_given_patterns(before: &[TokenTree]) -> bool {
    let names_it = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name.to_string().to_lowercase().contains("regex"));
    match before {
        [.., name, bang] if is(bang, "!") => names_it(name),
        [.., name, _, _, new] => is(new, "new") && names_it(name),
        _ => false,
    }
}

struct Scanner {
    file: SourceFile,
    imports_instrument: bool,
    /// Whether the last line of documentation was inside a code block.
    in_example: bool,
    /// The word in each `#[track_caller]`.
    caller_attributes: Vec<Range<usize>>,
}

#[derive(Clone, Default)]
struct Context {
    annotation: Option<Annotation>,
    in_test: bool,
    in_message: bool,
    first_doc_line: Option<usize>,
    systems: Systems,
}

impl Scanner {
    fn stream(&mut self, tokens: TokenStream, outer: &Context) -> Result<(), Mistake> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        // The context of the current item, which its attributes add to.
        let mut item = outer.clone();
        item.annotation.iter_mut().for_each(Annotation::inherit);
        item.first_doc_line = None;
        let mut between_items = item.clone();
        for (at, token) in tokens.iter().enumerate() {
            let before = &tokens[..at];
            match token {
                TokenTree::Group(group) => match before {
                    [.., hash] if is(hash, "#") => self.attribute(group, &mut item)?,
                    [.., hash, bang] if is(hash, "#") && is(bang, "!") => {
                        self.documentation(group, &mut outer.clone());
                        between_items.systems = item.systems.and(self.condition(group.stream()));
                        item.systems = between_items.systems;
                        self.file.is_no_std |= has_word(group.stream(), &["no_std"]);
                    }
                    _ => {
                        self.group(group, before, &item)?;
                        if group.delimiter() == Delimiter::Brace {
                            item = between_items.clone();
                        }
                    }
                },
                TokenTree::Literal(literal) => {
                    self.literal(literal, before, &item, literal.span().start().line)
                }
                TokenTree::Ident(word)
                    if !item.in_test && PARSED_TEXTS.iter().any(|(name, _)| word == name) =>
                {
                    let texts = PARSED_TEXTS
                        .iter()
                        .filter(|(name, _)| word == name)
                        .flat_map(|(_, texts)| *texts);
                    self.file
                        .literals
                        .extend(texts.map(|&text| (word.span().start().line, text.into())));
                }
                _ if is(token, ";") => {
                    if let [.., keyword, TokenTree::Ident(name)] = before
                        && is(keyword, "mod")
                        && item.systems != Systems::default()
                    {
                        self.file.declared_modules.push((unraw(name), item.systems));
                    }
                    item = between_items.clone();
                }
                _ if is(token, "fn") && !item.in_test => self.function(&tokens, at, &item),
                _ if is(token, "unsafe") => self.file.has_unsafe_code |= !item.in_test,
                _ if is(token, "use") => {
                    let path = tokens[at..].iter().take_while(|token| !is(token, ";")).cloned();
                    let path: TokenStream = path.collect();
                    let names_it =
                        has_word(path.clone(), &["instrument"]) || path.to_string().ends_with('*');
                    self.imports_instrument |= names_it && has_word(path, &["sbst"]);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn attribute(&mut self, attribute: &Group, item: &mut Context) -> Result<(), Mistake> {
        if self.documentation(attribute, item) {
            return Ok(());
        }
        item.systems = item.systems.and(self.condition(attribute.stream()));
        let text = attribute.stream().to_string().replace(' ', "");
        item.in_test |= text == "test" || text == "cfg(test)" || text.starts_with("cfg(all(test");
        // The copy with probes is a library, in which the entry point of a macro is a plain function.
        if attribute
            .stream()
            .into_iter()
            .next()
            .is_some_and(|name| is_any(&name, &MACRO_ATTRIBUTES))
        {
            self.file.inert_attributes.push(
                attribute.span_open().byte_range().end..attribute.span_close().byte_range().start,
            );
        }
        self.caller_attributes.extend(track_caller(attribute.stream()));
        if let Some((first, last, arguments)) =
            annotation::find(attribute.stream(), self.imports_instrument)
        {
            self.file.inert_attributes.push(first.byte_range().start..last.byte_range().end);
            let added = item.annotation.get_or_insert_default().add(arguments);
            added.map_err(|error| (first.start().line, error.to_string()))?;
        }
        Ok(())
    }

    /// Notes an attribute if it is a `cfg`, and returns the systems on which it is as here.
    fn condition(&mut self, attribute: TokenStream) -> Systems {
        match &Vec::from_iter(attribute)[..] {
            [name, TokenTree::Group(predicate)] if is(name, "cfg") => self.predicate(predicate),
            _ => Systems::default(),
        }
    }

    fn predicate(&mut self, predicate: &Group) -> Systems {
        let systems = systems_that_agree(predicate.stream());
        self.file.conditions.push((predicate.span().byte_range().start, systems));
        systems
    }

    /// With `#[track_caller]`, a function's panic would have the place of its call in the harness.
    /// So the attribute stays only on a function that may ask for its caller's place.
    fn mark_caller_attributes(&mut self) {
        let SourceFile { text, functions, inert_attributes, .. } = &mut self.file;
        inert_attributes.extend(self.caller_attributes.drain(..).filter(|attribute| {
            let function = functions.iter().find(|one| one.extent.start >= attribute.end);
            function.is_none_or(|function| !text[function.extent.clone()].contains("caller("))
        }));
    }

    /// Takes the literals of the examples in a doc comment. Returns whether it is one.
    fn documentation(&mut self, attribute: &Group, item: &mut Context) -> bool {
        let tokens: Vec<TokenTree> = attribute.stream().into_iter().collect();
        let [word, _, TokenTree::Literal(text)] = &tokens[..] else { return false };
        let (true, Lit::Str(text)) = (is(word, "doc"), Lit::new(text.clone())) else {
            return false;
        };
        let line = attribute.span().start().line;
        item.first_doc_line.get_or_insert(line);
        for text in text.value().lines() {
            if text.trim_start().starts_with("```") {
                self.in_example = !self.in_example;
            } else if self.in_example && !item.in_test {
                self.example(text, line);
            }
        }
        true
    }

    /// One line need not balance its brackets, so each literal is lexed where it may start.
    fn example(&mut self, mut text: &str, line: usize) {
        while let Some(start) = text.find(|c: char| c == '"' || c.is_ascii_digit()) {
            let rest = &text[start..];
            let end = match rest.strip_prefix('"') {
                Some(inside) => inside
                    .match_indices('"')
                    .find(|(at, _)| !inside[..*at].ends_with('\\'))
                    .map(|(at, _)| at + 2),
                None => rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_'),
            };
            let (spelled, after) = rest.split_at(end.unwrap_or(rest.len()));
            let is_in_a_name =
                text[..start].ends_with(|c: char| c.is_alphanumeric()) && !rest.starts_with('"');
            if let Some(literal) = spelled.parse::<Literal>().ok().filter(|_| !is_in_a_name) {
                self.literal(&literal, &[], &Context::default(), line);
            }
            text = after;
        }
    }

    fn group(
        &mut self,
        group: &Group,
        before: &[TokenTree],
        item: &Context,
    ) -> Result<(), Mistake> {
        if is_given_patterns(before) && !item.in_test {
            self.patterns(group.stream());
        }
        match before {
            [.., rules, bang, TokenTree::Ident(name)]
                if is(rules, "macro_rules") && is(bang, "!") =>
            {
                self.file.macro_names.insert(unraw(name));
                self.rules(group, item)
            }
            [.., name, bang] if is(bang, "!") && is_any(name, &QUOTING_MACROS) => Ok(()),
            [.., name, bang] if is(bang, "!") && is(name, "cfg") => {
                self.predicate(group);
                self.stream(group.stream(), item)
            }
            [.., name, bang]
                if is(bang, "!") && is_any(name, &["include_str", "include_bytes"]) =>
            {
                self.file
                    .included_as_data
                    .extend(syn::parse2::<syn::LitStr>(group.stream()).map(|p| p.value()));
                Ok(())
            }
            [.., name, bang] if is(bang, "!") && is_any(name, &MESSAGE_MACROS) => {
                self.stream(group.stream(), &Context { in_message: true, ..item.clone() })
            }
            [.., keyword, TokenTree::Ident(name)] if is(keyword, "mod") => {
                self.file.inline_modules.push(InlineModule {
                    name: unraw(name),
                    lines: keyword.span().start().line..=group.span().end().line,
                    end: group.span_close().byte_range().start,
                });
                self.stream(group.stream(), item)
            }
            _ => self.stream(group.stream(), item),
        }
    }

    /// Adds texts that match each string among the tokens.
    fn patterns(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.patterns(group.stream()),
                TokenTree::Literal(literal) => {
                    let line = literal.span().start().line;
                    let Lit::Str(pattern) = Lit::new(literal) else { continue };
                    let samples = patterns::samples(&pattern.value()).into_iter();
                    self.file.literals.extend(samples.map(|text| (line, text.as_str().into())));
                }
                _ => {}
            }
        }
    }

    /// Only the right side of each rule is code.
    fn rules(&mut self, rules: &Group, item: &Context) -> Result<(), Mistake> {
        let tokens: Vec<TokenTree> = rules.stream().into_iter().collect();
        for pair in tokens.windows(2) {
            let (true, TokenTree::Group(body)) = (is(&pair[0], ">"), &pair[1]) else { continue };
            let may_branch = has_word(
                body.stream(),
                &["if", "while", "match", "for", "=", "<", ">", "&", "|", "?"],
            );
            if may_branch && !item.in_test && !has_word(body.stream(), &ITEM_WORDS) {
                let inside =
                    body.span_open().byte_range().end..body.span_close().byte_range().start;
                self.file.fragments.push(inside);
            }
            self.stream(body.stream(), item)?;
        }
        Ok(())
    }

    fn function(&mut self, tokens: &[TokenTree], at: usize, item: &Context) {
        let name = match tokens.get(at + 1) {
            Some(TokenTree::Ident(name)) => Some(unraw(name)),
            Some(dollar) if is(dollar, "$") => None,
            // The type of a function pointer.
            _ => return,
        };
        let ends_it = |(token, next): &(&TokenTree, Option<&TokenTree>)| match token {
            TokenTree::Group(group) => {
                group.delimiter() == Delimiter::Brace
                    && !next.is_some_and(|next| is_any(next, &[">", ","]))
            }
            _ => is(token, ";") || next.is_none(),
        };
        let mut rest = (at..tokens.len()).map(|at| (&tokens[at], tokens.get(at + 1)));
        let last = rest.find(ends_it).map_or(&tokens[tokens.len() - 1], |(token, _)| token);
        if is(last, ";") && name.is_some() {
            return;
        }
        let first = tokens[qualifiers_start(&tokens[..at])].span();
        self.file.functions.push(FunctionSpot {
            name,
            extent: first.byte_range().start..last.span().byte_range().end,
            lines: first.start().line..=last.span().end().line,
            first_doc_line: item.first_doc_line.unwrap_or(first.start().line),
            annotation: item.annotation.clone(),
            systems: item.systems,
        });
    }

    fn literal(&mut self, literal: &Literal, before: &[TokenTree], item: &Context, line: usize) {
        let negative = before.last().is_some_and(|minus| is(minus, "-"));
        let integer = |magnitude: u128| Integer { negative: negative && magnitude > 0, magnitude };
        let bytes = |bytes: Vec<u8>| {
            Constant::Sequence(bytes.into_iter().map(|b| u128::from(b).into()).collect())
        };
        let constant = match Lit::new(literal.clone()) {
            Lit::Int(n) => n.base10_parse().ok().map(integer).map(Constant::Integer),
            Lit::Float(x) => {
                x.base10_parse().ok().map(|x: f64| Constant::Float(if negative { -x } else { x }))
            }
            Lit::Byte(byte) => Some(Constant::Integer(integer(byte.value().into()))),
            Lit::Char(c) => Some(Constant::Integer(integer(c.value().into()))),
            _ if item.in_message || literal.span().byte_range().len() > LONGEST_LITERAL => None,
            // Rust has no hexadecimal floats, so exact ones are given to a macro as strings.
            Lit::Str(text) => Some(
                hexf_parse::parse_hexf64(&text.value(), true)
                    .map_or_else(|_| text.value().as_str().into(), Constant::Float),
            ),
            Lit::ByteStr(text) => Some(bytes(text.value())),
            Lit::CStr(text) => Some(bytes(text.value().into_bytes())),
            _ => None,
        };
        let literals =
            if item.in_test { &mut self.file.test_literals } else { &mut self.file.literals };
        literals.extend(constant.map(|constant| (line, constant)));
    }
}

/// Where the visibility and the qualifiers before a `fn` start, in a macro's rule too.
fn qualifiers_start(mut before: &[TokenTree]) -> usize {
    const QUALIFIERS: [&str; 7] = ["pub", "const", "async", "unsafe", "safe", "extern", "default"];
    loop {
        before = match before {
            [rest @ .., dollar, TokenTree::Ident(_)]
                if is(dollar, "$") && follows_an_item(rest) =>
            {
                rest
            }
            [rest @ .., word] if is_any(word, &QUALIFIERS) => rest,
            [rest @ .., word, TokenTree::Group(_)] if is(word, "pub") => rest,
            [rest @ .., word, TokenTree::Literal(_)] if is(word, "extern") => rest,
            [rest @ .., dollar, TokenTree::Group(repeated), times]
                if is(dollar, "$")
                    && is_any(times, &["?", "*"])
                    && !has_word(repeated.stream(), &["#", "fn", ";"]) =>
            {
                rest
            }
            _ => return before.len(),
        };
    }
}

/// A `$body` after a signature ends the function before, and is no visibility of this one.
fn follows_an_item(before: &[TokenTree]) -> bool {
    match before.last() {
        Some(TokenTree::Group(group)) => group.delimiter() != Delimiter::Parenthesis,
        Some(token) => is_any(token, &[";", "*", "?", "+", "pub"]),
        None => true,
    }
}

fn unraw(name: &proc_macro2::Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(source: &str) -> Vec<String> {
        let file = scan(source.into()).unwrap();
        let until_name = |spot: &FunctionSpot| {
            source[spot.extent.clone()].split("fn").next().unwrap().to_owned()
        };
        file.functions.iter().map(until_name).collect()
    }

    #[test]
    fn a_function_starts_after_its_attributes() {
        let source = "\u{feff}#!/bin/sh\r\n/// é\r\n#[inline] pub(crate) const unsafe extern \"C\" fn a(f: fn(u8)) {}
            trait T { fn b(); fn c() {} }
            macro_rules! m { (fn $x:ident) => { $(#[$m])* $v fn $x() $body fn d() {} } }";
        assert_eq!(starts(source), ["pub(crate) const unsafe extern \"C\" ", "", "$v ", ""]);
    }

    #[test]
    fn annotations_are_found_in_every_spelling_and_inherited() {
        let source = "#[sbst::instrument(a = 1..3)] impl T { fn x() {} #[cfg_attr(test, inline, ::sbst::instrument(b = ..2))] fn y() {} }
            #[instrument] fn traced() {} use sbst::instrument; #[instrument] fn z() {} fn plain() {}";
        let file = scan(source.into()).unwrap();
        let bounds: Vec<_> =
            file.functions.iter().map(|f| f.annotation.as_ref().map(|a| a.bounds.len())).collect();
        assert_eq!(bounds, [Some(1), Some(2), None, Some(0), None]);
    }

    #[test]
    fn examples_in_docs_are_seeds_but_tests_and_prose_are_not() {
        let source = "/// 1\n/// ```\n/// f2(\"a\",\n/// ```\nfn f() -> i8 { -2 } #[cfg(test)] mod t { const A: u8 = 3; } #[test] fn g() { 4; } const B: &str = \"b\";";
        let literals: Vec<_> =
            scan(source.into()).unwrap().literals.into_iter().map(|(_, c)| c).collect();
        assert_eq!(literals, ["a".into(), Constant::Integer((-2i128).into()), "b".into()]);
    }

    #[test]
    fn functions_are_found_in_modules_and_macros_with_their_annotations() {
        let text = "\u{feff}/// Doc.\n#[cfg_attr(test, sbst::instrument(n = 1..=5))]\npub const fn a(n: u8) -> u8 {\n    n\n}\nmod inner { fn b() {} }\nmacro_rules! make { ($name:ident) => { fn $name() {} } }\n";
        let file = scan(text.into()).unwrap();
        let names: Vec<_> = file.functions.iter().map(|one| one.name.as_deref()).collect();
        assert_eq!(names, [Some("a"), Some("b"), None]);
        let first = &file.functions[0];
        assert_eq!(&text[first.extent.clone()], "pub const fn a(n: u8) -> u8 {\n    n\n}");
        assert_eq!((first.first_doc_line, first.lines.clone()), (1, 3..=5));
        assert_eq!(first.annotation.as_ref().unwrap().bounds[0].parameter, "n");
        assert_eq!(file.inline_modules[0].name, "inner");
    }

    #[test]
    fn a_mistake_in_an_annotation_has_its_line() {
        let mistake = scan("\n#[sbst::instrument(n = 1 + 2)]\nfn a(n: u8) {}".into()).err();
        assert_eq!(mistake.map(|(line, _)| line), Some(2));
    }
}
