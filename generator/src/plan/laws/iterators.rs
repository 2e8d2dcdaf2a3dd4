//! What the standard library requires of an iterator's other methods, given its `next`.

use super::statement::{Host, Statement, mutable};
use crate::model::{Basis, Owner, Type};
use crate::plan::calling::Slot;

/// An iterator may have no end, so no law says anything of one with this many items.
const TOO_MANY: usize = 300;
/// How many items a law may pass over.
const MOST_SKIPPED: usize = 12;

pub fn laws(host: &Host) -> Vec<Statement> {
    let (Some(ty), Owner::TraitImpl { of, .. }) = (host.subject(), &host.function.owner) else {
        return Vec::new();
    };
    let is_exact = host.has(ty, "ExactSizeIterator");
    let law = match (of.standard().unwrap_or_default(), host.function.name.as_str()) {
        ("Iterator", "size_hint") => Some(size_hint(ty, is_exact)),
        ("Iterator", "next")
            if is_exact
                && !host.writes("Iterator", "size_hint")
                && !host.writes("ExactSizeIterator", "len") =>
        {
            Some(size_hint(ty, true))
        }
        ("ExactSizeIterator", "len") => Some(len(ty)),
        ("DoubleEndedIterator", "next_back") => Some(both_ends(ty)),
        ("Iterator", method @ ("nth" | "count" | "last" | "fold")) => {
            shortcut(host, ty, method, "next")
        }
        ("DoubleEndedIterator", method @ ("nth_back" | "rfold")) => {
            shortcut(host, ty, method, "next_back")
        }
        _ => None,
    };
    Vec::from_iter(law)
}

/// A law that compares what an iterator says before each `next` with how many items are `left`.
fn at_each_item(ty: &Type, claim: (&str, &str, Basis), said: &str, assertion: &str) -> Statement {
    let code = format!(
        "let mut sizes = $[vec][@0.{said}()]; \
         while sizes.len() < {TOO_MANY} && @0.next().is_some() {{ sizes.push(@0.{said}()); }} \
         if sizes.len() < {TOO_MANY} {{ for (left, size) in sizes.into_iter().rev().enumerate() {{ {assertion} }} }}"
    );
    Statement::new(claim, vec![mutable("items", ty)], &code, &[])
}

fn size_hint(ty: &Type, is_exact: bool) -> Statement {
    let (message, of, assertion) = match is_exact {
        true => (
            "`size_hint` must be the number of items that are left",
            "ExactSizeIterator",
            "$[assert_eq](size, (left, Some(left)), #message);",
        ),
        false => (
            "`size_hint` must bound the number of items that are left",
            "Iterator",
            "$[assert_eq](left, left.max(size.0).min(size.1.unwrap_or(usize::MAX)), #message);",
        ),
    };
    at_each_item(ty, ("fits_what_is_left", message, Basis::Required(of)), "size_hint", assertion)
}

fn len(ty: &Type) -> Statement {
    let message = "`len` must be the number of items that are left";
    let claim = ("fits_what_is_left", message, Basis::Required("ExactSizeIterator"));
    at_each_item(ty, claim, "len", "$[assert_eq](size, left, #message);")
}

/// The items may differ between the two directions, but their number may not.
fn both_ends(ty: &Type) -> Statement {
    let message = "the two ends of an iterator must meet";
    let code = format!(
        "let all = @0.by_ref().take({TOO_MANY}).count(); \
         let from_the_front = @2.by_ref().take(all.min($1)).count(); \
         let from_the_back = $(iter::from_fn)(|| @2.next_back()).take({TOO_MANY}).count(); \
         if all < {TOO_MANY} {{ $[assert_eq](from_the_front + from_the_back, all, #message); }}"
    );
    let slots = vec![mutable("items", ty), Slot::choice("taken", MOST_SKIPPED)];
    Statement::new(
        ("meets_next", message, Basis::Required("DoubleEndedIterator")),
        slots,
        &code,
        &[],
    )
    .twice()
}

/// A method that has to give what calls of `step` give.
fn shortcut(host: &Host, ty: &Type, method: &str, step: &str) -> Option<Statement> {
    let item = host.builder.chooser(0).associated(ty, "Item", Some("Iterator"))?;
    let is_comparable =
        host.catalogue().has_equality(&item) && !item.any(|it| matches!(it, Type::Float { .. }));
    let same = |left: &str, right: &str| host.same(left, right, &item);
    let assertion = match method {
        "count" => "$[assert_eq](quick.count(), stepped.len(), #message);".into(),
        "last" if is_comparable => same("quick.last().as_ref()", "stepped.last()"),
        "fold" | "rfold" if is_comparable => format!(
            "let folded = quick.{method}($(vec::Vec)::new(), |mut all, item| {{ all.push(item); all }}); {}",
            same("folded", "stepped")
        ),
        "fold" | "rfold" => format!(
            "$[assert_eq](quick.{method}(0, |count, _| count + 1), stepped.len(), #message);"
        ),
        "nth" | "nth_back" if is_comparable => format!(
            "{} if $1 < stepped.len() {{ {} }}",
            same(&format!("quick.{method}($1).as_ref()"), "stepped.get($1)"),
            same(&format!("quick.{step}().as_ref()"), "stepped.get($1 + 1)")
        ),
        _ => return None,
    };
    let skips = method.starts_with("nth");
    let mut slots = vec![Slot::new("items", ty.clone(), true)];
    slots.extend(skips.then(|| Slot::choice("n", MOST_SKIPPED)));
    let code = format!(
        "let (mut slow, {}quick) = ($0, ${}); \
         let stepped: $(vec::Vec)<_> = $(iter::from_fn)(|| slow.{step}()).take({TOO_MANY}).collect(); \
         if stepped.len() < {TOO_MANY} {{ {assertion} }}",
        if skips { "mut " } else { "" },
        slots.len()
    );
    let (name, message) =
        (format!("agrees_with_{step}"), format!("`{method}` must agree with `{step}`"));
    Some(Statement::new((&name, &message, Basis::Required("Iterator")), slots, &code, &[]).twice())
}
