//! An expression with holes. The harness and the test spell the same template, each in its own way.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::path::ItemPath;

#[derive(Clone, Default, Hash)]
pub struct Template(pub Vec<Piece>);

impl Template {
    /// Reads a notation in which `$0` is a value, `@0` a place, `$(path)` a path within `std`,
    /// `$[name]` a macro, and each `$$` the next of `inserts`.
    pub fn new(notation: &str, inserts: &[&Template]) -> Self {
        let mut pieces = Vec::new();
        let mut inserts = inserts.iter();
        let mut rest = notation;
        while let Some(at) = rest.find(['$', '@']) {
            pieces.push(Piece::Text(rest[..at].into()));
            let sigil = &rest[at..=at];
            let after = &rest[at + 1..];
            let digits = after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len());
            let enclosed = |close| after[1..].split_once(close).expect("the notation is balanced");
            let (piece, next) = match (sigil, after[..digits].parse(), after.chars().next()) {
                ("@", Ok(index), _) => (vec![Piece::Place(index)], &after[digits..]),
                (_, Ok(index), _) => (vec![Piece::Value(index)], &after[digits..]),
                (_, _, Some('(')) => (vec![Piece::Std(enclosed(')').0.into())], enclosed(')').1),
                (_, _, Some('[')) => (vec![Piece::Macro(enclosed(']').0.into())], enclosed(']').1),
                _ => (inserts.next().expect("each `$$` has an insert").0.clone(), &after[1..]),
            };
            pieces.extend(piece);
            rest = next;
        }
        pieces.push(Piece::Text(rest.into()));
        Self(pieces)
    }

    /// The name of a helper, which brings its declaration with it.
    pub fn declared(name: &str, purpose: &str, declaration: Self, makes_up_answers: bool) -> Self {
        Piece::Helper(Helper {
            name: name.into(),
            purpose: purpose.into(),
            declaration: declaration.into(),
            makes_up_answers,
        })
        .into()
    }

    pub fn text(text: impl Into<String>) -> Self {
        Piece::Text(text.into()).into()
    }

    pub fn name(name: &str) -> Self {
        Self::text(ItemPath::identifier(name))
    }

    /// The templates with commas between them.
    pub fn list(items: impl IntoIterator<Item = Template>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.0).collect();
        Self(items.join(&Piece::Text(", ".into())))
    }

    /// A list of the values with these indices.
    pub fn values(indices: std::ops::Range<usize>) -> Self {
        Self::list(indices.map(|index| Piece::Value(index).into()))
    }

    /// The template for a list of arguments that has one more at its start.
    pub fn shifted(&self) -> Self {
        let all = |templates: &[Self]| templates.iter().map(Self::shifted).collect();
        let shifted = |piece: &Piece| match piece {
            Piece::Value(at) => Piece::Value(at + 1),
            Piece::Place(at) => Piece::Place(at + 1),
            Piece::Switch(at, options) => Piece::Switch(at + 1, all(options)),
            Piece::Either { in_test, in_harness } => {
                Piece::Either { in_test: in_test.shifted(), in_harness: in_harness.shifted() }
            }
            other => other.clone(),
        };
        Self(self.0.iter().map(shifted).collect())
    }

    /// The template with something else in its holes: for each, a value and a place.
    pub fn filled(&self, holes: &[[Self; 2]]) -> Self {
        let filled = |piece: &Piece| match piece {
            Piece::Value(at) => holes[*at][0].0.clone(),
            Piece::Place(at) => holes[*at][1].0.clone(),
            other => vec![other.clone()],
        };
        Self(self.0.iter().flat_map(filled).collect())
    }

    /// Whether [`filled`](Self::filled) reaches all its holes.
    pub fn is_flat(&self) -> bool {
        !self.0.iter().any(|it| {
            matches!(it, Piece::Switch(..) | Piece::Either { .. } | Piece::Answers { .. })
        })
    }

    pub fn has_place(&self, index: usize) -> bool {
        self.0.iter().any(|piece| match piece {
            Piece::Place(at) => *at == index,
            Piece::Switch(_, parts) | Piece::Answers { fields: parts, .. } => {
                parts.iter().any(|part| part.has_place(index))
            }
            Piece::Either { in_test, .. } => in_test.has_place(index),
            _ => false,
        })
    }
}

impl From<Piece> for Template {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

#[derive(Clone, Hash)]
pub enum Piece {
    Text(String),
    /// An item of the crate under test.
    Item(ItemPath),
    /// A path within `std`.
    Std(String),
    /// A type or a function that the test declares.
    Helper(Helper),
    /// The name of the helper in whose declaration this is.
    Declared,
    /// A literal of a double. Each field has the argument with its index, which is a list. A test
    /// leaves out those that are empty.
    Answers {
        of: Template,
        fields: Vec<Template>,
        has_more: bool,
    },
    /// Code that does the same in two ways, as the harness cannot have the test's.
    Either {
        in_test: Template,
        in_harness: Template,
    },
    /// The function that takes the name and the value of an environment variable.
    SetVariable,
    /// A standard macro, with its `!`.
    Macro(String),
    /// Spells nothing, but brings one of the crate's traits into scope.
    Import(ItemPath),
    /// Spells nothing, but brings a trait within `std` into scope.
    ImportStd(String),
    /// The argument with this index.
    Value(usize),
    /// The argument with this index, as a variable. For a reference, that is the value which it
    /// points to.
    Place(usize),
    /// One of the templates, chosen by the integer argument with this index.
    Switch(usize, Vec<Template>),
}

/// A type or a function that a test file declares for itself.
#[derive(Clone, Hash)]
pub struct Helper {
    /// The name that it has unless the file has another item of that name.
    pub name: String,
    /// Its doc comment.
    pub purpose: String,
    /// Its items, in which [`Piece::Declared`] is its name.
    pub declaration: Arc<Template>,
    /// Whether it gives searched answers, which no real implementation may give.
    pub makes_up_answers: bool,
}

/// Tells helpers apart within one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HelperId(pub u64);

impl Helper {
    pub fn id(&self) -> HelperId {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        HelperId(hasher.finish())
    }
}
