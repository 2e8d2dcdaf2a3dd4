//! What must hold of any arguments of a function.

#[derive(Clone)]
pub struct Law {
    /// The end of the name of its test, such as `agrees_with_eq`.
    pub name: String,
    /// What must hold. A test in which it does not panics with these words.
    pub message: String,
    pub basis: Basis,
    /// Whether each argument is built a second time, for a call that goes another way. The second
    /// ones follow the first among the holes of the template.
    pub builds_twice: bool,
}

/// Why a law should hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// The documentation of this standard trait requires it.
    Required(&'static str),
    /// Names and types suggest it. It counts only if it holds for most inputs.
    Convention,
    /// No input should overflow the stack or take very long, however often a part of it repeats.
    Nesting,
    /// The user has marked the function as one.
    Property,
    /// The user has named a method that holds after each call.
    Invariant,
}
