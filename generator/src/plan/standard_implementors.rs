//! The types that a test passes for the traits of the standard library.

use super::helpers::{self, BROKEN_READER, FULL_WRITER};
use crate::model::{TraitBound, Type};

/// The type that a person would pass for a standard trait, unless a number will do.
pub fn standard_implementor(bound: &TraitBound) -> Option<Type> {
    let byte = Type::primitive("u8");
    let text = Type::shared(Type::Str);
    let is_known =
        |ty: &&Type| !ty.any(|part| matches!(part, Type::Parameter(_) | Type::Associated { .. }));
    let argument = bound.arguments.first().filter(is_known);
    let item = || {
        bound.associated("Item").filter(is_known).cloned().unwrap_or_else(|| Type::primitive("i32"))
    };
    let hasher = Type::from_std("hash::DefaultHasher", Vec::new());
    Some(match (bound.standard()?, argument.and_then(Type::standard)) {
        ("AsRef" | "Into", Some(("Path" | "PathBuf", _))) => {
            Type::shared(Type::from_std("path::Path", Vec::new()))
        }
        ("AsRef" | "Into", Some(("OsStr" | "OsString" | "String", _))) => text,
        ("AsRef" | "Borrow", _) if matches!(argument?, Type::Str | Type::Slice(_)) => {
            Type::shared(argument?.clone())
        }
        ("AsRef" | "Borrow" | "Into" | "TryInto", _) => argument?.clone(),
        ("IntoIterator", _) => Type::from_std("vec::Vec", vec![item()]),
        ("Iterator" | "DoubleEndedIterator" | "ExactSizeIterator", _) => {
            Type::from_std("vec::IntoIter", vec![item()])
        }
        ("FromIterator" | "Extend", _) => {
            Type::from_std("vec::Vec", vec![argument.cloned().unwrap_or(Type::Impl(Vec::new()))])
        }
        ("RangeBounds", _) => Type::from_std("ops::Range", vec![argument?.clone()]),
        ("Read" | "BufRead" | "Seek", _) => {
            Type::from_std("io::Cursor", vec![Type::from_std("vec::Vec", vec![byte])])
        }
        ("Write", _) if bound.name.contains("::fmt::") => {
            Type::from_std("string::String", Vec::new())
        }
        ("Write", _) => Type::from_std("vec::Vec", vec![byte]),
        ("Future" | "IntoFuture", _) => {
            let output = bound.associated("Output").filter(is_known).cloned();
            Type::from_std("future::Ready", vec![output.unwrap_or(Type::primitive("i32"))])
        }
        ("Hasher", _) => hasher,
        ("BuildHasher", _) => Type::from_std("hash::BuildHasherDefault", vec![hasher]),
        ("Error", _) => Type::from_std("io::Error", Vec::new()),
        _ => return None,
    })
}

/// A second implementor, which reaches what the usual one cannot: mostly, it fails.
pub fn awkward_implementor(bound: &TraitBound) -> Option<Type> {
    let bytes = Type::Slice(Box::new(Type::primitive("u8")));
    let chain = || {
        Some(Type::from_std(
            "io::Chain",
            vec![standard_implementor(bound)?, helpers::named(BROKEN_READER)],
        ))
    };
    Some(match bound.standard()? {
        "Read" => chain()?,
        "BufRead" => Type::from_std("io::BufReader", vec![chain()?]),
        "Write" if bound.name.contains("::fmt::") => helpers::named(FULL_WRITER),
        "Write" => Type::from_std("io::Cursor", vec![Type::from_std("boxed::Box", vec![bytes])]),
        "RangeBounds" => {
            Type::Tuple(vec![
                Type::from_std("ops::Bound", vec![bound.arguments.first()?.clone()]);
                2
            ])
        }
        _ => return None,
    })
}
