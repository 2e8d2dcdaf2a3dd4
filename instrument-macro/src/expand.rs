//! What each macro expands to.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Stmt};

use crate::functions::{is_word, map_bodies, with_stream, Function};
use crate::options::Options;
use crate::rewrite::{is_place, Rewriter};
use crate::table::{Table, SITES};
use crate::{bounds, legacy, verbatim};

/// The first mistake in a use of the attribute, if there is one.
pub fn errors(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let checked = check_place(item.clone()).and_then(|()| bounds::check(arguments, item));
    checked.err().map(syn::Error::into_compile_error).unwrap_or_default()
}

fn check_place(item: TokenStream) -> syn::Result<()> {
    const ALLOWED: [&str; 4] = ["fn", "impl", "mod", "trait"];
    const OTHERS: [&str; 8] =
        ["struct", "enum", "union", "type", "static", "use", "macro_rules", "crate"];
    for token in item {
        if ALLOWED.iter().any(|word| is_word(&token, word)) {
            return Ok(());
        }
        match &token {
            TokenTree::Group(group)
                if group.delimiter() == proc_macro2::Delimiter::None
                    && check_place(group.stream()).is_ok() =>
            {
                return Ok(());
            }
            TokenTree::Punct(punct) if punct.as_char() == ':' => break,
            _ if OTHERS.iter().any(|word| is_word(&token, word)) => break,
            _ => {}
        }
    }
    let message = "`#[sbst::instrument]` belongs on a function, an `impl`, a trait or a `mod`";
    Err(syn::Error::new(Span::call_site(), message))
}

pub fn for_library(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut output = errors(arguments, item.clone());
    output.extend(map_bodies(item, true, &mut |function| {
        // On stable Rust a probe cannot tell that it runs at compile time.
        if function.is_const || has_probes(&function.body) {
            return function.body;
        }
        probe_body(function, &Options::default())
    }));
    output
}

/// Probes only the outermost function, because the generator gives each nested one an attribute.
pub fn for_generator(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse2::<Options>(arguments) {
        Ok(options) => map_bodies(item, false, &mut |function| match has_probes(&function.body) {
            true => function.body,
            false => probe_body(function, &options),
        }),
        Err(error) => error.into_compile_error(),
    }
}

/// Whether an attribute on an enclosing item has already probed this body.
fn has_probes(body: &Group) -> bool {
    body.stream().into_iter().any(|token| is_word(&token, SITES))
}

fn probe_body(function: Function, options: &Options) -> Group {
    let mut table = Table::new(Some(function.name.clone()));
    let (attributes, code) = split_inner_attributes(function.body.stream());
    let mut rewriter = Rewriter::new(&mut table, options);
    let preconditions = rewriter.preconditions();
    rewriter.mutates_calls = options.mutates_calls && !function.is_const;
    let stub = (!options.entry_only).then(|| rewriter.stub(&function));
    let whole = (!options.entry_only).then(|| rewriter.with_whole_arguments(&function)).flatten();
    let (unprobed, code) = match parse_statements(code.clone()) {
        _ if options.entry_only => ("rustc rejected its probes", code),
        Err(_) => ("its syntax is not understood", code),
        Ok(statements) => ("", rewriter.run(statements)),
    };
    let prologue = table.prologue(options, unprobed);
    with_stream(&function.body, quote!(#(#attributes)* #prologue #preconditions #stub #whole #code))
}

/// Splits off a body's inner attributes, which have to stay in front of the probes.
fn split_inner_attributes(body: TokenStream) -> (Vec<Attribute>, TokenStream) {
    let split = |input: ParseStream| Ok((Attribute::parse_inner(input)?, input.parse()?));
    let starts_with_one = body.clone().into_iter().next().is_some_and(|t| t.to_string() == "#");
    let parts = starts_with_one.then(|| split.parse2(body.clone()).ok());
    parts.flatten().unwrap_or((Vec::new(), body))
}

fn parse_statements(code: TokenStream) -> syn::Result<Vec<Stmt>> {
    let parse = |code| Block::parse_within.parse2(verbatim::shield(code));
    parse(code.clone()).or_else(|_| parse(legacy::modernise(code)))
}

/// Probes a macro's expansion, if it branches and a block around it would change nothing.
pub fn fragment(input: TokenStream) -> TokenStream {
    let Ok(statements) = parse_statements(input.clone()) else { return input };
    let fits_in_a_block = |statement: &Stmt| match statement {
        Stmt::Local(_) | Stmt::Item(_) | Stmt::Macro(_) => false,
        Stmt::Expr(expr, semicolon) => semicolon.is_some() || !is_place(expr),
    };
    if !statements.iter().all(fits_in_a_block) {
        return input;
    }
    let mut table = Table::new(None);
    let options = Options::generator();
    let code = Rewriter::new(&mut table, &options).run(statements);
    if table.len() == 1 {
        return input;
    }
    let prologue = table.prologue(&options, "");
    quote!({ #prologue #code })
}
