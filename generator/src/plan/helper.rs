//! The few types that a test declares for itself, because the standard library has none that fails.

use super::template::Template;
use crate::catalogue::Type;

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
    pub(super) fn ty(self) -> Type {
        Type::Named { name: format!("::{}", self.name()), arguments: Vec::new() }
    }

    pub(super) fn of(ty: &Type) -> Option<Self> {
        Self::ALL.into_iter().find(|helper| helper.ty() == *ty)
    }

    /// What it is for.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::BrokenReader => "Fails on every read.",
            Self::FullWriter => "Has room for this many bytes, and then fails.",
        }
    }

    /// Its items.
    pub fn declaration(self) -> Template {
        let notation = match self {
            Self::BrokenReader => {
                "struct BrokenReader;\n\n\
                 impl $(io::Read) for BrokenReader { \
                 fn read(&mut self, _: &mut [u8]) -> Result<usize, $(io::Error)> { \
                 Err($(io::ErrorKind)::BrokenPipe.into()) } }"
            }
            Self::FullWriter => {
                "struct FullWriter(usize);\n\n\
                 impl $(fmt::Write) for FullWriter { \
                 fn write_str(&mut self, text: &str) -> Result<(), $(fmt::Error)> { \
                 self.0 = self.0.checked_sub(text.len()).ok_or($(fmt::Error))?; Ok(()) } }"
            }
        };
        Template::new(notation, &[])
    }
}
