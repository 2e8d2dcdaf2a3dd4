//! How a test calls a function.

use sbst_search::Value;

use super::function::FunctionIndex;
use super::path::ItemPath;
use super::recipe::Application;
use super::result_shape::ResultShape;
use super::template::Template;

/// How a test calls one function.
pub struct Call {
    pub function: FunctionIndex,
    /// The module whose private items the test needs. Without one, it is a test of the public API.
    pub home: Option<ItemPath>,
    /// The path by which the test knows it.
    pub path: ItemPath,
    /// A variation for each choice of types, and each way to spell the call. The first is the
    /// plainest.
    pub variations: Vec<Variation>,
}

impl Call {
    /// The variation that an input is for, and its arguments.
    pub fn variation<'v>(&self, input: &'v Value) -> (&Variation, &'v Value) {
        match input {
            Value::Variant(index, arguments) => (&self.variations[*index], arguments),
            arguments => (&self.variations[0], arguments),
        }
    }
}

pub struct Variation {
    pub application: Application,
    /// Whether the call needs parentheses before a `.`.
    pub is_operator: bool,
    pub result: ResultShape,
    /// The result's type, if it can be named. Results of one type then share an observer.
    pub result_type: Option<Template>,
}
