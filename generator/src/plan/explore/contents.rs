//! What a type holds at any depth, and so whether `clone`, `==` and `&self` can be taken at their word.

use std::collections::BTreeSet;

use super::code::{self, Code};
use crate::analysis::{Catalogue, TypeDefinition};
use crate::model::{Function, FunctionIndex, Owner, Type};

/// The standard types that own their arguments, borrow nothing, and whose `==` sees all of them.
const PLAIN: &str = "Option Result Vec VecDeque LinkedList String Box Rc Arc Cow BTreeMap BTreeSet \
    HashMap HashSet Wrapping Saturating Reverse Range RangeInclusive RangeFrom RangeTo Bound \
    Duration Ordering PhantomData Infallible ControlFlow Poll IpAddr Ipv4Addr Ipv6Addr SocketAddr \
    Instant SystemTime OsString CString ErrorKind";

pub fn is_plain(name: &str) -> bool {
    PLAIN.split_whitespace().any(|known| known == name) || name.starts_with("NonZero")
}

/// Whether a standard type of this name can change behind a `&`.
pub fn is_cell(name: &str) -> bool {
    name.ends_with("Cell")
        || name.starts_with("Atomic")
        || name.ends_with("Lock")
        || name == "Mutex"
}

/// The type, and each type inside it or its fields.
pub fn parts(ty: &Type, catalogue: &Catalogue) -> Vec<Type> {
    let mut parts = Vec::new();
    let mut opened = BTreeSet::new();
    let mut pending = vec![ty.clone()];
    while let Some(ty) = pending.pop() {
        ty.map(&mut |part| {
            // The arguments of a generic type are parts already, so its fields keep their parameters.
            if let Some(own) = catalogue.definition(&part)
                && opened.insert(&own.item.path)
            {
                pending.extend(fields(own).cloned());
            }
            parts.push(part.clone());
            part
        });
    }
    parts
}

pub fn fields(own: &TypeDefinition) -> impl Iterator<Item = &Type> {
    own.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty)
}

pub fn has_cell(ty: &Type, catalogue: &Catalogue) -> bool {
    parts(ty, catalogue).iter().any(|part| part.standard().is_some_and(|(name, _)| is_cell(name)))
}

/// Whether a copy of it would share something mutable with the original.
pub fn is_shared_cell(ty: &Type, catalogue: &Catalogue) -> bool {
    let is_pointer = matches!(ty, Type::Reference { .. })
        || matches!(ty.standard(), Some(("Rc" | "Arc" | "Weak", _)));
    is_pointer && has_cell(ty, catalogue)
}

/// Whether a type may hide state from `==`, or change behind a `&`, in ways that sbst cannot know.
pub fn is_opaque(ty: &Type, catalogue: &Catalogue) -> bool {
    match (ty, ty.standard()) {
        (_, Some((name, _))) => !is_plain(name) && !is_cell(name),
        (Type::Named { .. }, _) => catalogue
            .definition(ty)
            .is_none_or(|own| own.item.path.is_foreign() && !derives_eq(own)),
        (Type::Dyn(_) | Type::Impl(_) | Type::FnPointer(_), _) => true,
        (Type::Associated { .. } | Type::Other(_), _) => true,
        _ => false,
    }
}

pub fn derives_eq(own: &TypeDefinition) -> bool {
    own.implements("StructuralPartialEq")
}

/// Whether a function is in a hand-written implementation of a standard trait for a type.
pub fn implements(function: &Function, name: &str, own: &TypeDefinition, of: &Catalogue) -> bool {
    matches!(&function.owner, Owner::TraitImpl { of, .. } if of.standard() == Some(name))
        && code::implementor(function)
            .and_then(|on| of.definition(on))
            .is_some_and(|other| std::ptr::eq(other, own))
}

/// Whether a type's `clone` is hand-written, and is more than `*self`.
pub fn has_own_clone(own: &TypeDefinition, code: &Code) -> bool {
    let copies = |at: FunctionIndex| matches!(code.body(at), Some([star, me]) if star.is("*") && me.is("self"));
    let mut functions = (0..).map(FunctionIndex).zip(code.catalogue.usable_functions());
    functions
        .any(|(at, function)| implements(function, "Clone", own, code.catalogue) && !copies(at))
}

/// Whether a value of this type, as a result, may be a way to change what it was borrowed from.
pub fn may_lend(ty: &Type, catalogue: &Catalogue) -> bool {
    let is_lender = |part: &Type| match (part, part.standard()) {
        (Type::Reference { mutable: true, .. }, _) => true,
        _ if is_shared_cell(part, catalogue) => true,
        (Type::Dyn(bound), _) => bound.short() != "Error",
        (Type::Named { name, .. }, _) if name.ends_with("Error") => false,
        (_, Some(("Iter" | "IntoIter" | "Chars" | "Keys" | "Values" | "Ref", _))) => {
            has_cell(part, catalogue)
        }
        (Type::Named { name, .. }, None) => {
            catalogue.definition(part).is_none() && !name.ends_with("Result")
        }
        (Type::FnPointer(_), _) => false,
        _ => is_opaque(part, catalogue),
    };
    // A type without a lifetime holds no borrow, whatever else is in its fields.
    let borrows = |part: &Type| {
        catalogue.definition(part).is_some_and(|own| {
            let inner = parts(part, catalogue);
            inner.iter().any(|one| is_shared_cell(one, catalogue))
                || (own.lifetimes > 0 && inner.iter().any(is_lender))
        })
    };
    ty.any(|part| is_lender(part) || borrows(part))
}
