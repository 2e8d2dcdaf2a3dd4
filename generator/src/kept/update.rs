//! Makes an assertion that fails expect what the code does now.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Stmt, Token, UnOp};

use super::edit::Edit;
use crate::shelf::{Namespace, TestItem, extent};
use crate::suite;

/// A check that ends so has no opposite that is worth asserting.
const VAGUE: [&str; 6] =
    ["is_some()", "is_none()", "is_ok()", "is_err()", "is_nan()", "is_finite()"];

/// What a failed assertion shows.
pub struct Difference {
    pub expression: String,
    pub old: String,
    pub new: String,
    /// There are none if the test has to be made anew.
    pub edits: Vec<Edit>,
}

/// For the assertion on this line of a test, which failed with `message`.
pub fn difference(
    text: &str,
    test: &TestItem,
    taken: &Namespace,
    line: usize,
    message: &str,
) -> Option<Difference> {
    let assertion = test.function.block.stmts.iter().find_map(|statement| match statement {
        Stmt::Macro(call) if call.span().start().line == line => Some(&call.mac),
        _ => None,
    })?;
    let arguments =
        assertion.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let source = |expr: &Expr| text[extent(expr)].to_owned();
    let first = arguments.first()?;
    let mut difference = match message
        .split_once("\n  left: ")
        .and_then(|(_, sides)| sides.split_once("\n right: "))
    {
        Some((new, old)) => {
            let (expected, old) = (arguments.get(1)?, old.lines().next()?);
            let edits = vec![(
                extent(expected),
                respelled(&source(expected), old, new).unwrap_or_else(|| new.into()),
            )];
            Difference { expression: source(first), old: old.into(), new: new.into(), edits }
        }
        None if message.starts_with("assertion failed") => {
            let (checked, was) = match first {
                Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => (&*not.expr, false),
                plain => (plain, true),
            };
            let expression = source(checked);
            let is_plain = !matches!(checked, Expr::Macro(_) | Expr::Binary(_))
                && !VAGUE.iter().any(|end| expression.ends_with(end));
            let edits =
                Vec::from_iter(is_plain.then(|| {
                    (extent(first), format!("{}{expression}", if was { "!" } else { "" }))
                }));
            Difference { expression, old: was.to_string(), new: (!was).to_string(), edits }
        }
        None => return None,
    };
    let name = renamed(&test.name, &difference.old, &difference.new)
        .filter(|name| !taken.items.contains(name) && !difference.edits.is_empty());
    difference.edits.extend(name.map(|name| (extent(&test.function.sig.ident), name)));
    Some(difference)
}

/// A name that says the old value has to say the new one.
fn renamed(name: &str, old: &str, new: &str) -> Option<String> {
    let effect = |value: &str| {
        let inside = ["Ok(", "Some(", "Err("]
            .iter()
            .fold(value, |value, wrapper| value.trim_start_matches(wrapper));
        let verb = if value.starts_with("Err(") { "rejects" } else { "returns" };
        Some(format!("_{verb}_{}", suite::value_words(inside)?))
    };
    Some(format!(
        "{}{}",
        name.strip_suffix(&effect(old)?)?,
        effect(new).unwrap_or_else(|| "_returns_the_value".into())
    ))
}

/// The source of the old value, with just the part changed in which the two `Debug` texts differ.
/// So it keeps its paths, and its `vec!` and `String::from`.
fn respelled(source: &str, old: &str, new: &str) -> Option<String> {
    let (spelled, before, after) = (tokens(source)?, tokens(old)?, tokens(new)?);
    let same = |(a, b): &(&Token, &Token)| a.meaning == b.meaning;
    let shortest = before.len().min(after.len());
    let start = before.iter().zip(&after).take_while(same).count().min(shortest.checked_sub(1)?);
    let end = before
        .iter()
        .rev()
        .zip(after.iter().rev())
        .take_while(same)
        .count()
        .min(shortest - start - 1);
    let (gone, come) = (&before[start..before.len() - end], &after[start..after.len() - end]);
    let is_gone = |window: &&[Token]| window.iter().zip(gone).all(|pair| same(&pair));
    let earlier = before[..start + gone.len() - 1].windows(gone.len()).filter(is_gone).count();
    let place = spelled.windows(gone.len()).filter(is_gone).nth(earlier)?;
    let span = |tokens: &[Token]| tokens[0].extent.start..tokens[tokens.len() - 1].extent.end;
    Some(format!(
        "{}{}{}",
        &source[..span(place).start],
        &new[span(come)],
        &source[span(place).end..]
    ))
}

struct Token {
    /// The same for each spelling of a literal.
    meaning: String,
    extent: Range<usize>,
}

fn tokens(code: &str) -> Option<Vec<Token>> {
    fn flatten(stream: TokenStream, code: &str, all: &mut Vec<Token>) {
        let plain = |extent: Range<usize>| Token { meaning: code[extent.clone()].into(), extent };
        for tree in stream {
            match tree {
                TokenTree::Group(group) => {
                    all.push(plain(group.span_open().byte_range()));
                    flatten(group.stream(), code, all);
                    all.push(plain(group.span_close().byte_range()));
                }
                TokenTree::Literal(literal) => {
                    let extent = literal.span().byte_range();
                    all.push(match Lit::new(literal) {
                        Lit::Int(n) => Token { meaning: n.base10_digits().into(), extent },
                        Lit::Str(text) => Token { meaning: format!("{:?}", text.value()), extent },
                        _ => plain(extent),
                    });
                }
                other => all.push(plain(other.span().byte_range())),
            }
        }
    }
    let mut all = Vec::new();
    flatten(code.parse().ok()?, code, &mut all);
    Some(all)
}

#[test]
fn only_what_differs_is_respelled() {
    for (source, old, new, wanted) in [
        ("Err(Fault::Low)", "Err(Low)", "Err(High)", "Err(Fault::High)"),
        (
            "Some(vec![1_000, 7, 7])",
            "Some([1000, 7, 7])",
            "Some([1000, 7, 8])",
            "Some(vec![1_000, 7, 8])",
        ),
        ("Ok(vec![1])", "Ok([1])", "Ok([1, 2])", "Ok(vec![1, 2])"),
        (
            "Some(String::from(r\"\\\"))",
            "Some(\"\\\\\")",
            "Some(\"b\")",
            "Some(String::from(\"b\"))",
        ),
        ("Some(3)", "Some(3)", "None", "None"),
    ] {
        assert_eq!(respelled(source, old, new).as_deref(), Some(wanted));
    }
    assert_eq!(renamed("f_returns_30", "Some(30)", "None").unwrap(), "f_returns_none");
    assert_eq!(renamed("my_own_name", "30", "31"), None);
}
