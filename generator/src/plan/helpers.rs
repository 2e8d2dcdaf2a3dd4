//! The helpers that are the same in every crate.

use sbst::abi::NO_ANSWER;

use super::temp_path::{self, TEMP_PATH};
use crate::model::{Piece, RustVersion, Stable, Template, Type};

/// The types that fail, as the standard library has none. Their names have no crate before them, so
/// they are no other type's.
pub const BROKEN_READER: &str = "::BrokenReader";
pub const FULL_WRITER: &str = "::FullWriter";

/// The types that read and write as few bytes at once as a law tells them to.
pub const SHORT_READER: &str = "::ShortReader";
pub const SHORT_WRITER: &str = "::ShortWriter";

/// The list in which a double notes its calls, for a test that gives the double away.
pub const CALL_LOG: &str = "::CallLog";

pub fn named(name: &str) -> Type {
    Type::Named { name: name.into(), arguments: Vec::new() }
}

/// The declaration of a type that is a helper.
pub fn of_type(ty: &Type) -> Option<Template> {
    let Type::Named { name, .. } = ty else { return None };
    let (purpose, notation) = match name.as_str() {
        TEMP_PATH => return Some(temp_path::declaration()),
        BROKEN_READER => (
            "Fails on every read.",
            "struct $$;\n\nimpl $(io::Read) for $$ { \
             fn read(&mut self, _: &mut [u8]) -> Result<usize, $(io::Error)> { \
             Err($(io::ErrorKind)::BrokenPipe.into()) } }",
        ),
        CALL_LOG => (
            "Has the calls that were made on a double.",
            "#[derive(Default)]\nstruct $$($(sync::Arc)<$(sync::Mutex)<$(vec::Vec)<$(string::String)>>>);\n\n\
             impl $$ { fn entries(&self) -> $(vec::Vec)<$(string::String)> { self.0.lock().unwrap().clone() } }",
        ),
        FULL_WRITER => (
            "Has room for this many bytes, and then fails.",
            "struct $$(usize);\n\nimpl $(fmt::Write) for $$ { \
             fn write_str(&mut self, text: &str) -> Result<(), $(fmt::Error)> { \
             self.0 = self.0.checked_sub(text.len()).ok_or($(fmt::Error))?; Ok(()) } }",
        ),
        SHORT_READER => (
            "Gives fewer bytes than it is asked for, as a pipe or a socket may.",
            "#[derive(Debug)]\nstruct $$($(io::Cursor)<$(vec::Vec)<u8>>);\n\n\
             impl $$ { fn most() -> &'static $(thread::LocalKey)<$(cell::Cell)<usize>> { \
             $[thread_local](static MOST: $(cell::Cell)<usize> = const { $(cell::Cell)::new(usize::MAX) }); &MOST }\n\n\
             fn giving_at_most<R>(bytes: usize, action: impl FnOnce() -> R) -> R { \
             Self::most().with(|most| most.set(bytes)); let result = action(); \
             Self::most().with(|most| most.set(usize::MAX)); result } }\n\n\
             impl $(io::Read) for $$ { fn read(&mut self, buffer: &mut [u8]) -> Result<usize, $(io::Error)> { \
             let count = Self::most().with(|most| most.get()).min(buffer.len()); \
             $(io::Read)::read(&mut self.0, &mut buffer[..count]) } }",
        ),
        SHORT_WRITER => (
            "Takes fewer bytes than it is offered, as a pipe or a socket may.",
            "#[derive(Debug)]\nstruct $$;\n\n\
             impl $$ { fn state() -> &'static $(thread::LocalKey)<$(cell::RefCell)<(usize, $(vec::Vec)<u8>)>> { \
             $[thread_local](static STATE: $(cell::RefCell)<(usize, $(vec::Vec)<u8>)> = const { $(cell::RefCell)::new((usize::MAX, $(vec::Vec)::new())) }); &STATE }\n\n\
             fn taking_at_most<R>(bytes: usize, action: impl FnOnce() -> R) -> $(vec::Vec)<u8> { \
             Self::state().with(|state| state.replace((bytes, $(vec::Vec)::new()))); action(); \
             Self::state().with(|state| state.replace((usize::MAX, $(vec::Vec)::new()))).1 } }\n\n\
             impl $(io::Write) for $$ { fn write(&mut self, bytes: &[u8]) -> Result<usize, $(io::Error)> { \
             Self::state().with(|state| { let (most, written) = &mut *state.borrow_mut(); \
             let count = bytes.len().min(*most); written.extend_from_slice(&bytes[..count]); Ok(count) }) }\n\n\
             fn flush(&mut self) -> Result<(), $(io::Error)> { Ok(()) } }",
        ),
        _ => return None,
    };
    Some(helper(&name[2..], purpose, notation, false))
}

/// The function that takes an answer from a `&Mutex<Vec<T>>`.
pub fn next_answer(is_clone: bool) -> Template {
    let (name, purpose, bound, result) = match is_clone {
        true => (
            "next_answer",
            "Gives the answers in turn, and then repeats the last.",
            ": Clone",
            "if answers.len() > 1 { answers.remove(0) } else { answers[0].clone() }",
        ),
        false => ("take_answer", "Gives each answer once, in turn.", "", "answers.remove(0)"),
    };
    let notation = format!(
        "fn $$<T{bound}>(answers: &$(sync::Mutex)<$(vec::Vec)<T>>) -> T {{ \
         let mut answers = answers.lock().unwrap(); \
         $[assert](!answers.is_empty(), \"{NO_ANSWER}\"); {result} }}"
    );
    helper(name, purpose, &notation, true)
}

/// The function that gives the moment which is some time after one that never changes.
pub fn instant(rust: RustVersion) -> Template {
    let body = match rust.has(Stable::OnceLock) {
        true => {
            "static START: $(sync::OnceLock)<$(time::Instant)> = $(sync::OnceLock)::new(); \
             *START.get_or_init($(time::Instant)::now) + later"
        }
        false => {
            "$[thread_local](static START: $(time::Instant) = $(time::Instant)::now()); \
             START.with(|start| *start) + later"
        }
    };
    let notation = &format!("fn $$(later: $(time::Duration)) -> $(time::Instant) {{ {body} }}");
    helper(
        "instant",
        "The moment that is so much later than the first call of this.",
        notation,
        false,
    )
}

/// The function that gives a waker which does nothing.
pub fn idle_waker(rust: RustVersion) -> Template {
    if rust.has(Stable::NoopWaker) {
        return Template::new("$(task::Waker)::noop", &[]);
    }
    let notation = "fn $$() -> &'static $(task::Waker) { struct Idle; \
        impl $(task::Wake) for Idle { fn wake(self: $(sync::Arc)<Self>) {} } \
        $(boxed::Box)::leak($(boxed::Box)::new($(sync::Arc)::new(Idle).into())) }";
    helper("idle_waker", "A waker that does nothing.", notation, false)
}

/// The function that hashes a value. Only whether two hashes are equal is sure to last.
pub fn hash_of() -> Template {
    let notation = "fn $$<T: $(hash::Hash) + ?Sized>(value: &T) -> u64 { \
        let mut hasher = $(collections::hash_map::DefaultHasher)::new(); \
        value.hash(&mut hasher); $(hash::Hasher)::finish(&hasher) }";
    helper("hash_of", "The hash that a map would take of a value.", notation, false)
}

/// Each `$$` in the `notation` is the helper's name.
pub fn helper(name: &str, purpose: &str, notation: &str, makes_up_answers: bool) -> Template {
    let declaration = Template::new(notation, &[&Piece::Declared.into(); 3]);
    Template::declared(name, purpose, declaration, makes_up_answers)
}
