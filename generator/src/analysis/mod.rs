//! Finds out what a crate has: its API, its source, its secrets, and what has changed in it.

mod catalogue;
mod dependency_methods;
mod diff;
mod expected_types;
mod file_use;
mod macro_rules;
mod outside;
mod rebinding;
mod secrets;
mod source;
mod statics;
mod syntax;
mod thread_settings;
mod users;
mod variable_use;

pub use catalogue::{
    Alias, Catalogue, Evaluated, Example, Impl, Library, Method, Mismatch, Question, Rustdoc,
    SerdeOptions, Subject, TraitDeclaration, TraitMethods, TypeDefinition, Unmatched, Variant,
    align, evaluate,
};
pub use dependency_methods::{DependencyMethod, dependency_methods};
pub use diff::{Diff, module_condition};
pub use file_use::FileUse;
pub use macro_rules::{MacroRule, Part};
pub use rebinding::rebound_names;
pub use secrets::Secrets;
pub use source::{
    Annotation, Bound, End, FunctionSpot, ModuleEnd, SourceFile, Sources, TestLiteral, any_file,
    may_have_annotations, precondition, test_literals,
};
pub use statics::SharedState;
pub use syntax::{
    Import, Leaf, Namespace, Outline, TestItem, Token, extent, has_word, lex, start_with_comments,
    statements_in, tokens,
};
pub use thread_settings::thread_settings;
pub use users::Users;
pub use variable_use::VariableUse;
