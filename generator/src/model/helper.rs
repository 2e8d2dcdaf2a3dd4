//! The few types that a test declares for itself, because the standard library has none that fails.

use super::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    BrokenReader,
    FullWriter,
}

impl Helper {
    pub const ALL: [Self; 2] = [Self::BrokenReader, Self::FullWriter];

    pub fn name(self) -> &'static str {
        match self {
            Self::BrokenReader => "BrokenReader",
            Self::FullWriter => "FullWriter",
        }
    }

    /// The name has no crate before it, so it is no other type's.
    pub fn ty(self) -> Type {
        Type::Named { name: format!("::{}", self.name()), arguments: Vec::new() }
    }

    pub fn of(ty: &Type) -> Option<Self> {
        Self::ALL.into_iter().find(|helper| helper.ty() == *ty)
    }
}
