//! How a test calls a function.

use std::borrow::Cow;

use super::function::FunctionIndex;
use super::law::Law;
use super::path::ItemPath;
use super::recipe::{Application, Extract, TypeRecipeId};
use super::result_shape::ResultShape;
use super::template::Template;
use super::types::Type;

/// How a test calls one function.
#[derive(Clone)]
pub struct Call {
    pub function: FunctionIndex,
    /// The module whose private items the test needs. Without one, it is a test of the public API.
    pub home: Option<ItemPath>,
    /// A variation for each choice of types, and each way to spell the call. The first is the
    /// plainest.
    pub variations: Vec<Variation>,
}

impl Call {
    /// The module that has its tests, unless they are in `tests/`.
    pub fn test_module(&self, is_api_inside: bool) -> Option<&ItemPath> {
        static ROOT: ItemPath = ItemPath(Vec::new());
        self.home.as_ref().or(is_api_inside.then_some(&ROOT))
    }
}

#[derive(Clone)]
pub struct Variation {
    pub application: Application,
    /// Whether the call needs parentheses before a `.`.
    pub is_operator: bool,
    pub result: ResultShape,
    /// The result's type, if it can be named. Results of one type then share an observer.
    pub result_type: Option<Template>,
    pub output: Type,
    /// Whether the call can be a statement of its own, with no warning.
    pub may_discard: bool,
    /// What goes into variables when the call is an earlier statement of some scenario.
    pub kept: Option<Kept>,
    /// What it asserts, if it is no plain call.
    pub law: Option<Law>,
}

impl Variation {
    /// The application with a hole for each argument that is built, which may be each twice.
    pub fn as_built(&self) -> Cow<'_, Application> {
        let mut application = Cow::Borrowed(&self.application);
        if self.law.as_ref().is_some_and(|law| law.builds_twice) {
            application.to_mut().arguments.extend_from_within(..);
        }
        application
    }
}

/// The parts of a result that later statements can take.
#[derive(Clone)]
pub struct Kept {
    /// How to get them out of an `Option` or a `Result`.
    pub extraction: Vec<Extract>,
    /// The type of the whole, or else of each field of a tuple that is wanted.
    pub parts: Vec<Option<TypeRecipeId>>,
}
