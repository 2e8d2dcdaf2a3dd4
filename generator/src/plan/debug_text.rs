//! Whether the `Debug` text of a type would change in a refactoring that no caller could notice.

use std::collections::BTreeSet;

use crate::analysis::{Catalogue, Variant};
use crate::model::{ItemPath, Style, Type};

/// Whether the text has a field that a test in the module `from` cannot see.
pub fn shows_private_fields(ty: &Type, catalogue: &Catalogue, from: Option<&ItemPath>) -> bool {
    shows(ty, catalogue, from, |_| true)
}

/// Whether it has the name of such a field or of a private type, as `Cents(450)` has not.
pub fn shows_private_names(ty: &Type, catalogue: &Catalogue, from: Option<&ItemPath>) -> bool {
    shows(ty, catalogue, from, |style| style == Style::Named)
}

/// Whether the text is written by hand, for a type with such a field. Only the text itself can tell
/// whether it names one.
pub fn may_show_private_names(ty: &Type, catalogue: &Catalogue, from: Option<&ItemPath>) -> bool {
    catalogue.definition(ty).is_some_and(|own| {
        let is_closed = |it: &Variant| it.style == Style::Named && !it.is_writable(from);
        !own.derives_debug && own.variants.iter().any(is_closed)
    })
}

/// Follows the derived `impl`s.
fn shows(
    ty: &Type,
    catalogue: &Catalogue,
    from: Option<&ItemPath>,
    counts: fn(Style) -> bool,
) -> bool {
    let mut seen = BTreeSet::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        let inner = std::cell::RefCell::new(Vec::new());
        let is_private = ty.any(|part| {
            let Some(own) = catalogue.definition(part) else { return false };
            if !own.derives_debug {
                return false;
            }
            inner.borrow_mut().push(own);
            let hiding = own.variants.iter().filter(|variant| {
                variant.fields.iter().any(|field| !field.visibility.includes(from))
            });
            catalogue.path_from(&own.item, from).is_none() || hiding.map(|it| it.style).any(counts)
        });
        if is_private {
            return true;
        }
        for own in inner.into_inner().into_iter().filter(|own| seen.insert(&own.item.path)) {
            pending.extend(own.variants.iter().flat_map(|it| &it.fields).map(|field| &field.ty));
        }
    }
    false
}
