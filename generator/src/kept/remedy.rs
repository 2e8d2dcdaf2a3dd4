//! How a generated test has stopped holding, and what `--accept` does about it.

use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;

use super::edit::{self, Edit};

/// A way in which a generated test no longer holds.
#[derive(Serialize)]
pub struct Regression {
    pub test: String,
    pub file: PathBuf,
    pub line: usize,
    /// The function that its file tests.
    pub function: String,
    /// What it checks, if one assertion is at fault.
    pub expression: Option<String>,
    pub old: String,
    pub new: String,
    /// What accepting it does.
    pub remedy: Remedy,
    /// The statements of a test that stops running, which no new value is compared with.
    pub uncompared: Vec<String>,
    pub is_accepted: bool,
}

/// How a test is made to pass again. Nothing that someone wrote by hand is lost.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Update,
    /// It uses something that has another name or path now.
    Rename,
    Remove,
    Ignore,
    CommentOut,
    /// It holds for the features that it was made with, so it is left out of this build alone.
    Gate,
    /// Its function is gone, and may be one of the new ones. Only the user can tell.
    Stop,
}

impl Remedy {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Update => "updated",
            Self::Rename => "updated to the new name, as is the rest of its file",
            Self::Remove => "removed, and written anew if it is needed",
            Self::Ignore => "ignored, for you to update",
            Self::CommentOut => "commented out, for you to update",
            Self::Gate => "left out with these features",
            Self::Stop => "left as it is",
        }
    }

    /// Takes an item out of the build. `features` is the `cfg` predicate of that.
    pub fn edit(self, text: &str, extent: &Range<usize>, features: &str) -> Edit {
        let attribute = |body: &str| edit::mark(text, extent, body);
        match self {
            Self::Remove => edit::remove_item(text, extent),
            Self::Ignore => attribute("ignore = \"the code has changed\""),
            Self::Gate => attribute(&format!("cfg(not({features}))")),
            _ => edit::comment_out(text, extent),
        }
    }
}
