//! Questions about expressions that their syntax can answer.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, ToTokens};
use syn::{AttrStyle, Attribute, BinOp, Expr, Path, UnOp};

/// Removes the invisible group around a `$x:expr`. rustc would ignore it in our output, whereas
/// syn prints real parentheses wherever precedence needs them.
pub fn ungroup(expr: &mut Expr) {
    while let Expr::Group(group) = expr {
        *expr = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER);
    }
}

/// The expression inside any parentheses.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// The span of the first token.
pub fn start(syntax: &impl ToTokens) -> Span {
    syntax.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

/// Whether the text of any token passes a test, at any depth.
pub fn has_token(tokens: TokenStream, test: &dyn Fn(&str) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_token(group.stream(), test),
        token => test(&token.to_string()),
    })
}

pub fn is_comparison(op: BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

/// Whether `expr` may name a place in memory, and not a value. A macro may do either.
pub fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Macro(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether `expr` is surely a place outside any temporary, so that `&raw const` accepts it.
pub fn is_addressable(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(name) => name.qself.is_none() && is_local(&name.path),
        Expr::Field(field) => is_addressable(&field.base),
        Expr::Index(index) => is_addressable(&index.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether a path is spelled like a variable.
pub fn is_local(path: &Path) -> bool {
    path.get_ident().is_some_and(|name| !name.to_string().starts_with(char::is_uppercase))
}

/// Whether a name is spelled like a constant, and not like a variant or a variable.
pub fn is_screaming(path: &Path) -> bool {
    let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Whether evaluating `expr` might assign to something.
pub fn may_write(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => false,
        Expr::Field(field) => may_write(&field.base),
        Expr::Cast(cast) => may_write(&cast.expr),
        Expr::Unary(unary) => may_write(&unary.expr),
        Expr::Reference(borrow) => borrow.mutability.is_some() || may_write(&borrow.expr),
        Expr::Index(index) => may_write(&index.expr) || may_write(&index.index),
        Expr::Binary(binary) => may_write(&binary.left) || may_write(&binary.right),
        _ => true,
    }
}

/// Whether `expr` is a call, perhaps under unary operators or `?`.
pub fn is_call(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Call(_) | Expr::MethodCall(_) => true,
        Expr::Unary(not) => is_call(&not.expr),
        Expr::Try(attempt) => is_call(&attempt.expr),
        _ => false,
    }
}

/// Whether `expr` is made of nothing but literals and constants.
pub fn looks_constant(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(name) => is_screaming(&name.path),
        Expr::Cast(cast) => looks_constant(&cast.expr),
        Expr::Unary(unary) => looks_constant(&unary.expr),
        Expr::Binary(binary) => looks_constant(&binary.left) && looks_constant(&binary.right),
        Expr::Call(call) => matches!(&*call.func, Expr::Path(name)
            if ends_with(&name.path, &["size_of", "align_of"])),
        other => is_fixed(other),
    }
}

/// Whether `expr` is a literal or `cfg!`, and so decides nothing at run time.
pub fn is_fixed(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Macro(call) => ends_with(&call.mac.path, &["cfg"]),
        Expr::Unary(unary) => is_fixed(&unary.expr),
        _ => false,
    }
}

pub fn diverges(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(call) => never_returns(&call.mac.path),
        _ => false,
    }
}

pub fn never_returns(macro_name: &Path) -> bool {
    ends_with(macro_name, &["panic", "unreachable", "todo", "unimplemented", "bail"])
}

pub fn ends_with(path: &Path, names: &[&str]) -> bool {
    path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

pub fn cfg_predicate(attribute: &Attribute) -> Option<TokenStream> {
    let list = attribute.meta.require_list().ok()?;
    list.path.is_ident("cfg").then(|| list.tokens.clone())
}

fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(inner) => Some(&mut inner.attrs),)*
                _ => None,
            }
        };
    }
    of!(Array Assign Async Await Binary Block Break Call Cast Closure Continue Field ForLoop If
        Index Loop Macro Match MethodCall Paren Path Reference Repeat Return Struct Try Tuple
        Unary Unsafe While)
}

pub fn has_attributes(expr: &mut Expr) -> bool {
    attributes(expr).is_some_and(|all| !all.is_empty())
}

pub fn take_outer_attributes(expr: &mut Expr) -> Vec<Attribute> {
    let Some(all) = attributes(expr) else { return Vec::new() };
    let (outer, inner) = all.drain(..).partition(|one| matches!(one.style, AttrStyle::Outer));
    *all = inner;
    outer
}

pub fn put_outer_attributes(expr: &mut Expr, outer: Vec<Attribute>) {
    match attributes(expr) {
        Some(all) => drop(all.splice(..0, outer)),
        None if outer.is_empty() => {}
        None => *expr = Expr::Verbatim(quote!(#(#outer)* #expr)),
    }
}

/// syn hangs the attributes of a statement such as `#[cfg(x)] a = b;` on its leftmost operand.
pub fn attributes_of_left_operand(statement: &mut Expr) -> Vec<Attribute> {
    let left = match statement {
        Expr::Assign(assign) => &mut assign.left,
        Expr::Binary(binary) => &mut binary.left,
        _ => return Vec::new(),
    };
    let mut found = attributes_of_left_operand(left);
    found.extend(attributes(left).into_iter().flatten().map(|attribute| attribute.clone()));
    found
}
