//! Says in words what holds when a decision goes one way: `x > 100` gives `x_is_above_100`.

use syn::parse::Parser;
use syn::{BinOp, Expr, Lit, Member, Pat, Token, UnOp};

use super::words;
use crate::util;

/// Methods that change nothing about what their receiver stands for.
const TRANSPARENT: [&str; 24] = [
    "borrow",
    "bytes",
    "by_ref",
    "chars",
    "char_indices",
    "clone",
    "cloned",
    "copied",
    "enumerate",
    "expect",
    "filter",
    "into",
    "into_iter",
    "iter",
    "iter_mut",
    "map",
    "map_err",
    "ok",
    "ok_or",
    "ok_or_else",
    "rev",
    "unwrap",
    "unwrap_or",
    "zip",
];
/// Methods that say little without their receiver.
const RELATIVE: [&str; 10] =
    ["abs", "count", "first", "get", "last", "len", "next", "peek", "pop", "parse"];

/// What holds when a condition, as it was written, comes out as `side`.
pub fn of_condition(text: &str, side: bool) -> Option<String> {
    if let Some((_, items)) = text.strip_prefix("for ").and_then(|rest| rest.split_once(" in ")) {
        let items = noun(&syn::parse_str(items).ok()?)?;
        return Some(if side { format!("{items}_has_items") } else { format!("{items}_runs_out") });
    }
    let text = text.strip_prefix("try!(").map_or(text.into(), |inside| format!("({inside}?"));
    condition(&syn::parse_str(&text).ok()?, side)
}

/// What holds when the arm with this pattern is taken in `match …`.
pub fn of_arm(head: &str, pattern: &str) -> Option<String> {
    let scrutinee = syn::parse_str(head.strip_prefix("match ")?).ok();
    arm(scrutinee.as_ref(), &Pat::parse_multi_with_leading_vert.parse_str(pattern).ok()?)
}

fn arm(scrutinee: Option<&Expr>, pattern: &Pat) -> Option<String> {
    match (scrutinee, pattern) {
        (Some(Expr::Tuple(values)), Pat::Tuple(patterns)) => {
            let pairs =
                values.elems.iter().zip(&patterns.elems).filter(|(_, one)| shape(one).is_some());
            let said: Vec<_> =
                pairs.filter_map(|(value, one)| arm(Some(value), one)).take(2).collect();
            (!said.is_empty()).then(|| said.join("_and_"))
        }
        (Some(value), Pat::Lit(syn::PatLit { lit: Lit::Bool(truth), .. })) => {
            condition(value, truth.value)
        }
        _ => match (scrutinee.and_then(noun), shape(pattern)) {
            (None, None) => None,
            (subject, shape) => Some(is(subject, shape.as_deref().unwrap_or("other"), true)),
        },
    }
}

/// What holds at the very boundary of a comparison, or else `just_past` it.
pub fn of_boundary(text: &str, just_past: bool) -> Option<String> {
    let Expr::Binary(both) = syn::parse_str(text).ok()? else { return None };
    let relation = match both.op {
        _ if !just_past => "",
        BinOp::Lt(_) | BinOp::Ge(_) => "just_below_",
        _ => "just_above_",
    };
    let left = noun(&both.left)?;
    let right = noun(&both.right)?;
    Some(format!("{left}_is_{relation}{}", if left == right { "the_other" } else { &right }))
}

fn is(subject: Option<String>, complement: &str, side: bool) -> String {
    let complement = match (side, complement) {
        (true, _) => complement.into(),
        (false, "some") => "none".into(),
        (false, "none") => "some".into(),
        (false, "ok") => "err".into(),
        (false, "err") => "ok".into(),
        (false, _) => format!("not_{complement}"),
    };
    subject.map_or(complement.clone(), |subject| format!("{subject}_is_{complement}"))
}

fn condition(expr: &Expr, side: bool) -> Option<String> {
    match expr {
        Expr::Paren(inner) => condition(&inner.expr, side),
        Expr::Unary(one) => condition(&one.expr, side != matches!(one.op, UnOp::Not(_))),
        Expr::Let(binding) => Some(is(noun(&binding.expr), &shape(&binding.pat)?, side)),
        Expr::Try(attempt) => {
            Some(format!("{}_{}", noun(&attempt.expr)?, if side { "succeeds" } else { "fails" }))
        }
        Expr::Macro(call) => {
            let arguments = |input: syn::parse::ParseStream| {
                let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                Ok((value, Pat::parse_multi_with_leading_vert(input)?))
            };
            let (value, pattern) = arguments.parse2(call.mac.tokens.clone()).ok()?;
            Some(is(noun(&value), &shape(&pattern)?, side))
        }
        Expr::Binary(both) => {
            let relation = match (both.op, side) {
                (BinOp::Eq(_), true) | (BinOp::Ne(_), false) => "",
                (BinOp::Eq(_), false) | (BinOp::Ne(_), true) => "not_",
                (BinOp::Lt(_), true) | (BinOp::Ge(_), false) => "below_",
                (BinOp::Lt(_), false) | (BinOp::Ge(_), true) => "at_least_",
                (BinOp::Gt(_), true) | (BinOp::Le(_), false) => "above_",
                (BinOp::Gt(_), false) | (BinOp::Le(_), true) => "at_most_",
                _ => return None,
            };
            let left = noun(&both.left);
            let right = noun(&both.right);
            match left == right {
                true => Some(format!("{}_is_{relation}the_other", left?)),
                false => Some(is(
                    left,
                    &format!("{relation}{}", right.unwrap_or_else(|| "self".into())),
                    true,
                )),
            }
        }
        Expr::MethodCall(call) => {
            match (call.method.to_string().as_str(), &*call.receiver, call.args.first()) {
                ("contains", Expr::Paren(_), Some(item)) => Some(is(noun(item), "in_range", side)),
                ("contains", Expr::Lit(_) | Expr::Array(_), Some(item)) => {
                    Some(is(noun(item), "listed", side))
                }
                (name, receiver, argument) => Some(predicate(
                    noun(receiver),
                    &words::of_text(name)?,
                    argument.and_then(noun).or(name.ends_with("_with").then(|| "pattern".into())),
                    side,
                )),
            }
        }
        Expr::Call(call) => {
            Some(predicate(call.args.first().and_then(noun), &noun(&call.func)?, None, side))
        }
        flag => Some(is(None, noun(flag)?.trim_start_matches("is_"), side)),
    }
}

fn predicate(subject: Option<String>, name: &str, object: Option<String>, side: bool) -> String {
    // The question of such a call is in its closure, which is too long for a name.
    let name = if ["is_some_and", "is_ok_and", "is_none_or", "is_err_and"].contains(&name) {
        "qualifies"
    } else {
        name
    };
    if let Some(quality) = name.strip_prefix("is_") {
        let object = object.filter(|_| quality.contains('_')).map(|object| format!("_{object}"));
        return is(subject, &format!("{quality}{}", object.unwrap_or_default()), side);
    }
    let (verb, rest) = name.split_at(name.find('_').unwrap_or(name.len()));
    let name = match (side, verb.strip_suffix('s')) {
        (true, _) => name.into(),
        (false, Some("qualifie")) => "does_not_qualify".into(),
        (false, Some("ha")) => format!("has_no{rest}"),
        (false, Some(stem)) => format!("does_not_{stem}{rest}"),
        (false, None) => format!("not_{name}"),
    };
    [subject, Some(name), object].into_iter().flatten().collect::<Vec<_>>().join("_")
}

/// The words for an expression. `self` goes without saying, and an involved expression has no
/// words.
fn noun(expr: &Expr) -> Option<String> {
    let of = |owner: &Expr, part: &str| {
        Some(noun(owner).map_or(part.into(), |owner| format!("{owner}_{part}")))
    };
    match expr {
        Expr::Path(path) => last_name(&path.path).filter(|name| name != "self"),
        Expr::Lit(literal) => of_literal(&literal.lit),
        Expr::Field(field) => match &field.member {
            Member::Named(name) => words::of_text(&name.to_string()),
            Member::Unnamed(_) => noun(&field.base).or(Some("value".into())),
        },
        Expr::MethodCall(call) => match call.method.to_string() {
            name if TRANSPARENT.contains(&name.as_str())
                || name.starts_with("as_")
                || name.starts_with("to_") =>
            {
                noun(&call.receiver)
            }
            name if RELATIVE.contains(&name.as_str()) => of(&call.receiver, &name),
            name => words::of_text(&name),
        },
        Expr::Call(call) => match (noun(&call.func)?, call.args.first()) {
            (wrapper, Some(inner)) if ["from", "some", "ok"].contains(&wrapper.as_str()) => {
                noun(inner)
            }
            (name, _) => Some(name),
        },
        Expr::Index(item) => of(&item.expr, &noun(&item.index).unwrap_or_else(|| "part".into())),
        Expr::Unary(one) if matches!(one.op, UnOp::Neg(_)) => {
            Some(format!("minus_{}", noun(&one.expr)?))
        }
        Expr::Binary(both) => {
            let operator = match both.op {
                BinOp::Add(_) => "plus",
                BinOp::Sub(_) => "minus",
                BinOp::Mul(_) => "times",
                BinOp::Div(_) => "over",
                BinOp::Rem(_) => "mod",
                BinOp::Shl(_) | BinOp::Shr(_) => return noun(&both.left),
                _ => return Some(format!("{}_bits", noun(&both.left)?)),
            };
            of(&both.left, &format!("{operator}_{}", noun(&both.right)?))
        }
        Expr::Range(range) => Some(
            range
                .end
                .as_deref()
                .filter(|end| !matches!(end, Expr::Lit(_)))
                .and_then(noun)
                .unwrap_or_else(|| "part".into()),
        ),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => noun(expr),
        _ => None,
    }
}

fn last_name(path: &syn::Path) -> Option<String> {
    words::of_text(&path.segments.last()?.ident.to_string())
}

fn of_literal(literal: &Lit) -> Option<String> {
    let text = |text: &str| match text.chars().next() {
        None => Some("empty".into()),
        Some(first) => words::of_text(text).or_else(|| Some(words::of_character(first))),
    };
    match literal {
        Lit::Int(n) => words::of_value(n.base10_digits()),
        Lit::Float(x) => words::of_value(x.base10_digits()),
        Lit::Bool(truth) => Some(truth.value.to_string()),
        Lit::Char(c) => Some(words::of_character(c.value())),
        Lit::Byte(byte) => Some(words::of_character(byte.value().into())),
        Lit::Str(string) => text(&string.value()),
        Lit::ByteStr(bytes) => text(&String::from_utf8_lossy(&bytes.value())),
        _ => None,
    }
}

/// The words for a pattern, unless it matches anything.
fn shape(pattern: &Pat) -> Option<String> {
    let several = |parts: Vec<&Pat>, joint| {
        Some(parts.into_iter().filter_map(shape).take(2).collect::<Vec<_>>().join(joint))
            .filter(|all| !all.is_empty())
    };
    match pattern {
        Pat::Lit(literal) => of_literal(&literal.lit),
        Pat::Ident(binding) => match &binding.subpat {
            Some((_, inner)) => shape(inner),
            None => Some(binding.ident.to_string())
                .filter(|name| name.starts_with(char::is_uppercase))
                .and_then(|name| words::of_text(&name)),
        },
        Pat::Path(path) => last_name(&path.path),
        Pat::Struct(fields) => last_name(&fields.path),
        Pat::TupleStruct(fields) => {
            let name = last_name(&fields.path)?;
            let inner = fields
                .elems
                .first()
                .and_then(shape)
                .filter(|_| ["some", "ok", "err"].contains(&name.as_str()));
            inner.or(Some(name))
        }
        Pat::Range(range) => {
            match (range.start.as_deref().and_then(noun), range.end.as_deref().and_then(noun)) {
                (Some(start), Some(end)) => {
                    Some(format!("{start}_to_{}", end.trim_start_matches("capital_")))
                }
                (start, end) => start
                    .map(|start| format!("at_least_{start}"))
                    .or(end.map(|end| format!("up_to_{end}"))),
            }
        }
        Pat::Or(cases) => several(cases.cases.iter().collect(), "_or_"),
        Pat::Tuple(fields) => several(fields.elems.iter().collect(), "_and_"),
        Pat::Slice(items) if items.elems.is_empty() => Some("empty".into()),
        Pat::Slice(items) => several(items.elems.iter().collect(), "_then_")
            .or_else(|| words::of_text(&util::counted(items.elems.len(), "item"))),
        Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            shape(pat)
        }
        _ => None,
    }
}

#[test]
fn a_condition_is_said_as_it_came_out() {
    for (text, side, said) in [
        ("x > 100", false, "x_is_at_most_100"),
        ("y == x - 50", true, "y_is_x_minus_50"),
        ("self.is_full()", true, "full"),
        ("!name.is_empty()", true, "name_is_not_empty"),
        ("text.starts_with('-')", false, "text_does_not_start_with_dash"),
        ("let Some(top) = self.items.last()", false, "items_last_is_none"),
        ("parse_major(text)?", false, "parse_major_fails"),
        ("let [-3] = row", true, "row_is_minus_3"),
        ("try!(read(x))", false, "read_fails"),
        ("matches!(c, 'a'..='z')", true, "c_is_a_to_z"),
        ("for item in list.iter()", true, "list_has_items"),
    ] {
        assert_eq!(of_condition(text, side).as_deref(), Some(said));
    }
    assert_eq!(
        of_arm("match self.state", "State::Open | State::Ajar").unwrap(),
        "state_is_open_or_ajar"
    );
    assert_eq!(
        of_arm("match (a.is_empty(), b)", "(true, None)").unwrap(),
        "a_is_empty_and_b_is_none"
    );
    assert_eq!(of_boundary("n >= 8", true).unwrap(), "n_is_just_below_8");
    assert_eq!(of_condition("a.b(|c| …", true), None);
}
