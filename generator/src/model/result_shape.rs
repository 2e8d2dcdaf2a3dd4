//! How to look at a result. The harness's observer and the test's assertions are derived from it.

use super::path::ItemPath;
use super::types::IntType;

/// The getters of what a call has changed in its temporary folder, and of the calls on a double that
/// the test has given away. Most calls have no such effect, so a test seldom says that there is none.
pub const CHANGES: &str = "changes";
pub const LOGGED: &str = "entries";
/// The harness's report of an [`Inspector::State`] is this number, and then the text.
pub const STATE: i128 = i128::MIN + 1;
/// An iterator may have no end, so a test takes this many items at most.
pub const MOST_ITEMS: usize = 40;
/// A formatting method is made to fail after fewer bytes than this.
pub const MOST_ROOM: usize = 256;

#[derive(Clone)]
pub enum ResultShape {
    /// There is no value, because the function never returns.
    Never,
    Bool,
    Char,
    Int(IntType),
    Float {
        single: bool,
    },
    Text(TextKind),
    List(Box<ResultShape>, ListKind),
    Tuple(Vec<ResultShape>),
    Pointer(Box<ResultShape>, Pointer),
    Struct(VariantShape),
    Enum(Vec<VariantShape>),
    /// One of the crate's types that cannot be taken apart. It is seen in these ways, the best first.
    Sealed(Vec<(Inspector, ResultShape)>),
    /// A hash map or set, whose order changes from run to run. It has the shapes of a key and of any
    /// value, if a key can be written.
    Unordered(Vec<ResultShape>),
    /// An error that is only known to have `Display`.
    Displayed,
    /// Anything else. Its `Debug` text is used if it has one.
    Opaque,
}

impl VariantShape {
    /// The shapes of the fields that a test can see.
    pub fn shapes(&self) -> impl Iterator<Item = &ResultShape> {
        self.fields.iter().map(|(_, shape)| shape)
    }
}

impl ResultShape {
    /// The shape of a helper whose only getter gives a list of texts.
    pub fn lines(getter: &str) -> Self {
        let lines = Self::List(Box::new(Self::Text(TextKind::String)), ListKind::Vec);
        Self::Sealed(vec![(Inspector::Getter(getter.into()), lines)])
    }

    /// Whether it is that of a helper with one of these getters.
    pub fn is_of_lines(&self, getters: &[&str]) -> bool {
        matches!(self, Self::Sealed(all) if matches!(&all[..], [(Inspector::Getter(name), _)] if getters.contains(&name.as_str())))
    }

    /// The shapes of the fields of a tuple or a struct, or of a sealed type's inspectors.
    pub fn fields(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(fields) => fields.iter().collect(),
            Self::Struct(only) => only.shapes().collect(),
            Self::Sealed(inspectors) => inspectors.iter().map(|(_, shape)| shape).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Tuple(fields) if fields.is_empty())
    }

    pub fn is_key(&self) -> bool {
        match self {
            Self::Pointer(to, Pointer::Shared) => matches!(**to, Self::Text(TextKind::Str)),
            _ => matches!(
                self,
                Self::Bool | Self::Char | Self::Int(_) | Self::Text(TextKind::String)
            ),
        }
    }

    /// Whether `assert_eq!` compiles for it, as far as is known.
    pub fn is_comparable(&self) -> bool {
        match self {
            Self::List(inner, _) | Self::Pointer(inner, _) => inner.is_comparable(),
            // The standard library's traits stop at twelve fields.
            Self::Tuple(fields) => fields.len() <= 12 && fields.iter().all(Self::is_comparable),
            Self::Struct(only) => only.is_literal,
            Self::Enum(variants) => variants.iter().any(|variant| variant.is_literal),
            Self::Never | Self::Sealed(_) | Self::Unordered(_) | Self::Displayed | Self::Opaque => {
                false
            }
            _ => true,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Inspector {
    Display,
    Getter(String),
    /// What its `iter` gives, as a vector.
    Items,
    /// The time from 1970 to a `SystemTime`, whose `Debug` text depends on the system.
    SinceEpoch,
    /// `Debug` shows private fields, so an assertion on it breaks on a mere refactoring.
    Debug,
    /// The same text, which only guides the search for a difference and is never asserted.
    State,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Str,
    String,
    Cow,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    Vec,
    Slice,
    Array,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Shared,
    Mutable,
    Box,
}

/// A struct, or one variant of an enum.
#[derive(Clone)]
pub struct VariantShape {
    pub constructor: Constructor,
    pub style: Style,
    /// The fields that the test can see.
    pub fields: Vec<(String, ResultShape)>,
    /// Whether the test could write it as a literal, and the type has `PartialEq` and `Debug`.
    pub is_literal: bool,
    /// Whether a pattern for it has to end in `..`.
    pub may_gain_fields: bool,
    /// Whether the other variant of a `Result` is known to have `Debug`, which `unwrap` needs.
    pub unwraps: bool,
}

#[derive(Clone)]
pub enum Constructor {
    /// A variant of `Option` or `Result`.
    Prelude(&'static str),
    Struct(ItemPath),
    Variant(ItemPath, String),
    /// A variant of `std::cmp::Ordering`.
    Ordering(&'static str),
    /// A struct that the test cannot name.
    Unnameable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Unit,
    Tuple,
    Named,
}
