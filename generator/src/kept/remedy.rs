//! What `--accept` does with a test that cannot simply be given its new value.

use std::ops::Range;

use heck::ToSnakeCase;
use serde::Serialize;

use super::edit::{self, Edit};
use crate::shelf::{Outline, TestItem, start_with_comments};

/// How a test is made to pass again. Nothing that someone wrote by hand is lost.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Update,
    Remove,
    Ignore,
    CommentOut,
    /// It holds for the features that it was made with, so it is left out of this build alone.
    Gate,
}

impl Remedy {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Update => "updated",
            Self::Remove => "removed, and written anew if it is needed",
            Self::Ignore => "ignored, for you to update",
            Self::CommentOut => "commented out, for you to update",
            Self::Gate => "left out with these features",
        }
    }

    /// `features` is the `cfg` predicate of the build.
    pub fn edit(self, text: &str, extent: &Range<usize>, features: &str) -> Edit {
        let attribute = |body: &str| edit::mark(text, extent, body);
        match self {
            Self::Update | Self::Remove => edit::remove_item(text, extent),
            Self::Ignore => attribute("ignore = \"the code has changed\""),
            Self::Gate => attribute(&format!("cfg(not({features}))")),
            Self::CommentOut => {
                let lines: Vec<_> = text[extent.clone()]
                    .lines()
                    .map(|line| format!("// {line}").trim_end().to_owned())
                    .collect();
                (extent.clone(), lines.join(crate::util::line_ending(text)))
            }
        }
    }
}

/// Whether a test shows signs of a person: a name or a comment of theirs, a use of their own items,
/// or an assertion of a kind that sbst does not write. `label` names the function of its file.
pub fn is_handmade(text: &str, outline: &Outline, test: &TestItem, label: &str) -> bool {
    let (code, subject) = (&text[test.extent.clone()], label.to_snake_case());
    let first_word = test.name.split('_').next().unwrap_or_default();
    let is_own_item = |word: &str| {
        word != test.name
            && outline.namespace.items.contains(word)
            && crate::plan::Helper::ALL.iter().all(|helper| helper.name() != word)
    };
    !subject.split('_').any(|word| word == first_word)
        || start_with_comments(text, test.extent.start) < test.extent.start
        || code.lines().any(|line| line.trim_start().starts_with("//"))
        || code.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_own_item)
        || super::update::has_foreign_assertion(test)
}
