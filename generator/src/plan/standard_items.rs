//! What the standard library's iterators give, which rustdoc's document of a crate does not say.

use crate::model::Type;

/// `inner` gives the items of an iterator that an adapter wraps.
pub fn item_of(iterator: &Type, inner: impl Fn(&Type) -> Option<Type>) -> Option<Type> {
    let (Type::Named { name: path, .. }, Some((name, arguments))) = (iterator, iterator.standard())
    else {
        return None;
    };
    let shared = |ty: &Type| Type::shared(ty.clone());
    let mutable =
        |ty: &Type| Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false };
    let pair = |a, b| Type::Tuple(vec![a, b]);
    Some(match (name, arguments, path.contains("::map::")) {
        ("Keys", [key, _], _) => shared(key),
        ("Values", [_, value], _) => shared(value),
        ("ValuesMut", [_, value], _) => mutable(value),
        ("IntoKeys", [key, ..], _) => key.clone(),
        ("IntoValues", [_, value, ..], _) => value.clone(),
        ("Iter" | "Range", [key, value], true) => pair(shared(key), shared(value)),
        ("IterMut" | "RangeMut", [key, value], true) => pair(shared(key), mutable(value)),
        ("IntoIter" | "Drain", [key, value, ..], true) => pair(key.clone(), value.clone()),
        _ if path.contains("::mpsc::") => return None,
        ("Iter", [item], _) => shared(item),
        ("IterMut", [item], _) => mutable(item),
        ("IntoIter" | "Drain", [item, ..], _) => item.clone(),
        ("Chars", [], _) => Type::Char,
        ("Lines" | "SplitWhitespace", [], _) => Type::shared(Type::Str),
        (
            "Rev" | "Peekable" | "Take" | "Skip" | "Fuse" | "StepBy" | "Chain" | "Filter",
            [first, ..],
            _,
        ) if path.contains("::iter::") => inner(first)?,
        ("Cloned" | "Copied", [first], _) => inner(first)?.peeled().clone(),
        ("Enumerate", [first], _) => pair(Type::primitive("usize"), inner(first)?),
        _ => return None,
    })
}

#[test]
fn a_map_gives_pairs_also_through_an_adapter() {
    fn item(ty: &Type) -> Option<Type> {
        item_of(ty, item)
    }
    let pairs = Type::from_std("collections::btree::map::IntoIter", vec![Type::Char, Type::Bool]);
    let reversed = Type::from_std("iter::adapters::rev::Rev", vec![pairs]);
    assert!(item(&reversed) == Some(Type::Tuple(vec![Type::Char, Type::Bool])));
    assert!(item(&Type::from_std("vec::Vec", vec![Type::Char])).is_none());
}
