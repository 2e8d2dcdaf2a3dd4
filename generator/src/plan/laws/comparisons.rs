//! What the standard library requires of equality, order, hashes, borrowed forms and clones.

use super::statement::{Host, Statement, mutable, shared};
use crate::model::{Basis, Type};
use crate::plan::helpers::hash_of;
use crate::plan::speller::Position;

const CMP: &str = "$(cmp::Ord)::cmp";
const PARTIAL_CMP: &str = "$(cmp::PartialOrd)::partial_cmp";

pub fn laws(host: &Host) -> Vec<Statement> {
    let Some(ty) = host.subject() else {
        return Vec::new();
    };
    let is = |of, method| host.function.implements(of, method);
    let is_binary = matches!(&host.form.parameters[..], [a, b] if a.ty == b.ty && a.ty == Type::shared(ty.clone()));
    let writes_order = || host.writes("Ord", "cmp") || host.writes("PartialOrd", "partial_cmp");
    let mut laws = Vec::new();
    if is("PartialEq", "eq") && is_binary {
        laws.extend(equality(host, ty));
        laws.extend((!host.writes("Hash", "hash")).then(|| hash(host, ty)).flatten());
        laws.extend((!writes_order()).then(|| order_and_equality(host, ty)).flatten());
    } else if is("PartialEq", "ne") && is_binary {
        let claim = ("negates_eq", "`!=` must be the opposite of `==`", "PartialEq");
        laws.push(over(2, ty, claim, "$[assert_ne](@0 != @1, @0 == @1, #message);"));
    } else if is("Hash", "hash") {
        laws.extend(hash(host, ty));
    } else if is_binary
        && (is("Ord", "cmp") || (is("PartialOrd", "partial_cmp") && !host.writes("Ord", "cmp")))
    {
        laws.extend(order(host, ty).into_iter().chain(order_and_equality(host, ty)));
    } else if is_binary && ["lt", "le", "gt", "ge"].iter().any(|method| is("PartialOrd", method)) {
        let method = &host.function.name;
        let claim =
            ("agrees_with_partial_cmp", "an operator must agree with `partial_cmp`", "PartialOrd");
        let code = format!(
            "let expected = $[matches]({PARTIAL_CMP}(&@0, &@1), Some(order) if order.is_{method}()); \
             $[assert_eq]($(cmp::PartialOrd)::{method}(&@0, &@1), expected, #message);"
        );
        laws.push(over(2, ty, claim, &code));
    } else if is("Borrow", "borrow") {
        laws.extend(borrowed(host, ty).unwrap_or_default());
    } else if (is("Clone", "clone") || is("Clone", "clone_from"))
        && host.catalogue().has_equality(ty)
    {
        laws.push(clone(host, ty));
    }
    laws
}

/// A law over so many values of a type, with its name, its message and the trait that requires it.
fn over(
    count: usize,
    ty: &Type,
    (name, message, of): (&str, &str, &'static str),
    code: &str,
) -> Statement {
    let slots = ["a", "b", "c"][..count].iter().map(|name| shared(name, ty)).collect();
    Statement::new((name, message, Basis::Required(of)), slots, code, &[("hash", &hash_of())])
}

fn equality(host: &Host, ty: &Type) -> Vec<Statement> {
    let symmetric = ("is_symmetric", "`a == b` must imply `b == a`", "PartialEq");
    let transitive = ("is_transitive", "`a == b` and `b == c` must imply `a == c`", "PartialEq");
    let reflexive = ("is_reflexive", "a value must equal itself", "Eq");
    let mut laws = vec![
        over(2, ty, symmetric, "$[assert_eq](@0 == @1, @1 == @0, #message);"),
        over(3, ty, transitive, "if @0 == @1 && @1 == @2 { $[assert](@0 == @2, #message); }"),
    ];
    laws.extend(
        host.has(ty, "Eq").then(|| over(1, ty, reflexive, "$[assert](@0 == @0, #message);")),
    );
    laws
}

fn hash(host: &Host, ty: &Type) -> Option<Statement> {
    let name = if host.function.name == "hash" { "agrees_with_eq" } else { "agrees_with_hash" };
    let claim = (name, "equal values must have equal hashes", "Hash");
    let code = "if @0 == @1 { $[assert](#hash(&@0) == #hash(&@1), #message); }";
    (host.has(ty, "Hash") && host.has(ty, "PartialEq")).then(|| over(2, ty, claim, code))
}

fn order(host: &Host, ty: &Type) -> Vec<Statement> {
    let is_total = host.has(ty, "Ord");
    let of = if is_total { "Ord" } else { "PartialOrd" };
    let (compare, reversed, is_at_most) = match is_total {
        true => (CMP, "reverse()", "is_le()"),
        false => (PARTIAL_CMP, "map(|it| it.reverse())", "filter(|it| it.is_le()).is_some()"),
    };
    let at_most = |a, b| format!("{compare}(&@{a}, &@{b}).{is_at_most}");
    let dual = ("is_antisymmetric", "swapping two values must reverse their order", of);
    let transitive = ("is_transitive", "`a <= b` and `b <= c` must imply `a <= c`", of);
    let mut laws = vec![
        over(
            2,
            ty,
            dual,
            &format!(
                "$[assert_eq]({compare}(&@0, &@1), {compare}(&@1, &@0).{reversed}, #message);"
            ),
        ),
        over(
            3,
            ty,
            transitive,
            &format!(
                "if {} && {} {{ $[assert]({}, #message); }}",
                at_most(0, 1),
                at_most(1, 2),
                at_most(0, 2)
            ),
        ),
    ];
    let agrees = ("agrees_with_partial_cmp", "`cmp` must agree with `partial_cmp`", "Ord");
    let code = format!("$[assert_eq]({PARTIAL_CMP}(&@0, &@1), Some({CMP}(&@0, &@1)), #message);");
    laws.extend(is_total.then(|| over(2, ty, agrees, &code)));
    laws
}

fn order_and_equality(host: &Host, ty: &Type) -> Option<Statement> {
    let name =
        if host.function.name == "eq" { "agrees_with_partial_cmp" } else { "agrees_with_eq" };
    let claim =
        (name, "`partial_cmp` must give `Equal` just for values that are `==`", "PartialOrd");
    let code = format!(
        "$[assert_eq]({PARTIAL_CMP}(&@0, &@1) == Some($(cmp::Ordering)::Equal), @0 == @1, #message);"
    );
    host.has(ty, "PartialOrd").then(|| over(2, ty, claim, &code))
}

fn borrowed(host: &Host, ty: &Type) -> Option<Vec<Statement>> {
    let form = host.form.output.peeled();
    let spelled = host.spelled(form, Position::Type)?;
    let has = |name| {
        let lacks = |part: &Type| {
            matches!(part, Type::Float { .. })
                || host.catalogue().definition(part).is_some_and(|own| !own.implements(name))
        };
        host.has(ty, name) && host.catalogue().has_equality(form) && !form.any(lacks)
    };
    let law = |count, name, message, code: &str| {
        let lets = ["a", "b"][..count].iter().enumerate();
        let lets: String = lets
            .map(|(at, it)| {
                format!("let borrowed_{it}: &#form = $(borrow::Borrow)::borrow(&@{at}); ")
            })
            .collect();
        let slots = ["a", "b"][..count].iter().map(|name| shared(name, ty)).collect();
        Statement::new(
            (name, message, Basis::Required("Borrow")),
            slots,
            &(lets + code),
            &[("form", &spelled), ("hash", &hash_of())],
        )
    };
    let hashes = "$[assert](#hash(&@0) == #hash(borrowed_a), #message);";
    let laws = [
        has("Hash")
            .then(|| law(1, "keeps_the_hash", "a borrowed form must have the same hash", hashes)),
        has("Eq").then(|| {
            let code = "$[assert_eq](borrowed_a == borrowed_b, @0 == @1, #message);";
            law(2, "keeps_equality", "borrowed forms must be equal just if their owners are", code)
        }),
        has("Ord").then(|| {
            let code =
                format!("$[assert_eq]({CMP}(borrowed_a, borrowed_b), {CMP}(&@0, &@1), #message);");
            law(2, "keeps_the_order", "borrowed forms must be in the order of their owners", &code)
        }),
    ];
    Some(laws.into_iter().flatten().collect())
}

fn clone(host: &Host, ty: &Type) -> Statement {
    let claim =
        ("equals_the_original", "a clone must equal its original", Basis::Required("Clone"));
    let (slots, code) = match host.function.name.as_str() {
        "clone" => {
            (vec![shared("original", ty)], host.same("$(clone::Clone)::clone(&@0)", "@0", ty))
        }
        _ => (
            vec![shared("original", ty), mutable("copy", ty)],
            format!("$(clone::Clone)::clone_from(&mut @1, &@0); {}", host.same("@1", "@0", ty)),
        ),
    };
    Statement::new(claim, slots, &host.unless_nan("@0", ty, &code), &[])
}
