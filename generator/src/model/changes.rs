//! The changes in one version of a crate, and how a run shows that it has met them.

use std::collections::BTreeSet;

use sbst_search::{BranchId, SiteId};
use serde::{Deserialize, Serialize};

use super::function::FunctionIndex;
use super::place::Place;

/// An index into a version's changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangeId(pub usize);

/// A changed function, one of several edits in such a function, or a changed item that functions use.
#[derive(PartialEq)]
pub struct Change {
    /// The first line that differs.
    pub place: Place,
    /// The function that it is in, unless it is in another item.
    pub function: Option<FunctionIndex>,
    pub is_one_of_several: bool,
}

/// A site that a run reaches when it meets a change.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mark {
    pub site: SiteId,
    /// Whether the site must also come out true, as an arm must.
    pub is_an_arm: bool,
    pub change: ChangeId,
}

/// The marks of a version, sorted by their sites.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Marks(pub Vec<Mark>);

impl Marks {
    /// The changes that a run meets if it takes these branches.
    pub fn met_by(&self, branches: impl IntoIterator<Item = BranchId>) -> BTreeSet<ChangeId> {
        let of_branch = |branch: BranchId| {
            let rest = &self.0[self.0.partition_point(|mark| mark.site < branch.site())..];
            let own = rest.iter().take_while(move |mark| mark.site == branch.site());
            own.filter(move |mark| !mark.is_an_arm || branch.side()).map(|mark| mark.change)
        };
        branches.into_iter().flat_map(of_branch).collect()
    }
}

/// The names that either version of a crate keeps from its users.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PrivateNames {
    pub fields: BTreeSet<String>,
    /// Those of types and of their variants.
    pub types: BTreeSet<String>,
}

impl PrivateNames {
    /// Whether a text has a private field in the way that `Debug` writes one.
    pub fn has_a_field(&self, text: &str) -> bool {
        let before_colons = text.split_inclusive(": ").filter_map(|it| it.strip_suffix(": "));
        let mut names = before_colons.filter_map(|it| it.rsplit(' ').next());
        text.contains(" {") && names.any(|name| self.fields.contains(name))
    }

    /// Whether a text that is known to come from `Debug` has any of the names.
    pub fn are_in_debug_text(&self, text: &str) -> bool {
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        self.has_a_field(text) || words.any(|word| self.types.contains(word))
    }

    /// A panic's message as far as a test would expect it, and without the code that it quotes.
    pub fn gist_of_panic<'t>(&self, message: &'t str) -> &'t str {
        let line = message.lines().next().unwrap_or_default();
        let quotes_code = line.starts_with("assertion failed: ") || line.starts_with("called `");
        match line.split_once(": ") {
            Some((start, _)) if quotes_code || self.are_in_debug_text(line) => start,
            _ => line,
        }
    }
}

#[test]
fn a_message_loses_only_what_a_refactoring_can_change() {
    let names = PrivateNames { fields: ["len".into()].into(), types: ["Kind".into()].into() };
    let messages = [
        "assertion failed: at < self.len",
        "no room: Ring { len: 3 }",
        "no room: len: 3\nsecond line",
        "called `Result::unwrap()` on an `Err` value: Empty",
    ];
    assert_eq!(
        messages.map(|it| names.gist_of_panic(it)),
        [
            "assertion failed",
            "no room",
            "no room: len: 3",
            "called `Result::unwrap()` on an `Err` value"
        ]
    );
}
