//! The code of the types that a test declares for itself.

use crate::model::{Helper, Template};

/// The helper's doc comment.
pub fn purpose(helper: Helper) -> &'static str {
    match helper {
        Helper::BrokenReader => "Fails on every read.",
        Helper::FullWriter => "Has room for this many bytes, and then fails.",
    }
}

/// The helper's struct and its `impl`.
pub fn declaration(helper: Helper) -> Template {
    let notation = match helper {
        Helper::BrokenReader => {
            "struct BrokenReader;\n\n\
                 impl $(io::Read) for BrokenReader { \
                 fn read(&mut self, _: &mut [u8]) -> Result<usize, $(io::Error)> { \
                 Err($(io::ErrorKind)::BrokenPipe.into()) } }"
        }
        Helper::FullWriter => {
            "struct FullWriter(usize);\n\n\
                 impl $(fmt::Write) for FullWriter { \
                 fn write_str(&mut self, text: &str) -> Result<(), $(fmt::Error)> { \
                 self.0 = self.0.checked_sub(text.len()).ok_or($(fmt::Error))?; Ok(()) } }"
        }
    };
    Template::new(notation, &[])
}
