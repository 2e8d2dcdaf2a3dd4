//! What a worker needs to run each input on a second version of the crate, and what it finds so.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sbst::abi::{SideEffect, SideEffects};
use sbst_search::{BranchSet, Input};
use serde::{Deserialize, Serialize};

use crate::model::{ChangeId, Marks, PrivateNames};

/// A target keeps so many inputs for each way in which the versions differ.
const MOST_OF_A_KIND: usize = 16;

/// The other version. The search is guided by the worker's own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counterpart {
    pub library: PathBuf,
    /// Those of the worker's own version.
    pub marks: Marks,
    pub private_names: PrivateNames,
    pub targets: Vec<Latitude>,
}

/// What may change in a target's result, and be no difference.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Latitude {
    pub has_any_order: bool,
    /// Whether the result is a `Debug` text, in which private fields do not count.
    pub is_debug_text: bool,
}

/// How two reports differ, as far as that shows without their types. The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Divergence {
    /// Only in private state, which is no difference.
    State,
    Rounding,
    PanicMessage,
    /// Only in texts.
    Text,
    Value,
    /// In whether the calls return. It has the numbers of their endings.
    Ending(u8, u8),
}

/// An input on which the versions seem to differ.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub divergence: Divergence,
    /// Whether it uses something such as hash order, so that the difference may be by chance.
    pub has_effects: bool,
    pub changes: BTreeSet<ChangeId>,
    pub input: Input,
}

/// What came of the calls of one target that were made on both versions.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Compared {
    pub calls: u64,
    /// The branches that those calls took in the worker's own version.
    pub taken: BranchSet,
    pub suspects: Vec<Suspect>,
}

impl Suspect {
    pub fn kind(&self) -> (Divergence, bool) {
        (self.divergence, self.has_effects)
    }

    /// An input that meets few changes tells best which of them is the cause.
    fn rank(&self) -> impl Ord {
        (self.kind(), self.changes.is_empty(), self.changes.len(), self.input.len(), &self.input)
    }
}

impl Compared {
    /// Whether a suspect is worth keeping beside those that are there.
    pub fn wants(&self, new: &Suspect) -> bool {
        let mut better =
            self.suspects.iter().filter(|it| it.kind() == new.kind() && it.rank() <= new.rank());
        better.clone().count() < MOST_OF_A_KIND && !better.any(|it| it.changes == new.changes)
    }

    /// The result does not depend on the order in which jobs end.
    pub fn add(&mut self, more: Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.taken.absorb(&more.taken);
        let mut all = std::mem::take(&mut self.suspects);
        all.extend(more.suspects);
        all.sort_by(|a, b| a.rank().cmp(&b.rank()));
        for suspect in all {
            if self.wants(&suspect) {
                self.suspects.push(suspect);
            }
        }
    }
}

/// Whether a call with these effects gives the same in each run here. Both versions have one maths
/// library, so they may be compared in what depends on that.
pub fn is_steady_on_one_machine(effects: SideEffects) -> bool {
    effects.0 & !(1 << SideEffect::Maths as u32) == 0
}
