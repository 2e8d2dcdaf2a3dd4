//! The candidates that pass their tests, and which of them are the best.

use std::collections::BTreeSet;

use super::attack::{Judged, Meaning};
use super::confirm::Texts;
use super::oracle::{Role, TestId, Tests};
use super::trials::Candidate;
use crate::edits::EditId;
use crate::model::{Branch, Patch};
use crate::util;

/// A candidate that passes every binding test that it has met.
pub struct Plausible {
    pub edits: Candidate,
    /// How many of the tests it has met, and those that it fails.
    pub met: usize,
    pub failed: BTreeSet<TestId>,
    pub attacked: Option<Attacked>,
}

#[derive(Default)]
pub struct Attacked {
    pub texts: Texts,
    pub calls: u64,
    pub findings: Vec<Judged>,
    pub unreached: Vec<Branch>,
    pub not_searched: Option<String>,
}

impl Plausible {
    pub fn new(edits: Candidate) -> Self {
        Self { edits, met: 0, failed: BTreeSet::new(), attacked: None }
    }

    /// The likely bugs that it brings, whether it cuts code off, and the project's recorded results that it changes.
    fn harm(&self, tests: &Tests) -> (usize, bool, usize) {
        let failed = || self.failed.iter().map(|&id| &tests[id]);
        let roles =
            failed().map(|it| it.role).chain(self.attacked.iter().flat_map(Attacked::untested));
        let cuts_off = self.attacked.as_ref().is_some_and(|it| !it.unreached.is_empty());
        (
            roles.filter(|it| *it == Role::Guarding).count(),
            cuts_off,
            failed().filter(|it| it.role == Role::Recorded && !it.is_added).count(),
        )
    }
}

/// Puts the least change of behaviour first, and then the smallest edit.
///
/// How many inputs an attack finds says little of how much has changed. So one candidate changes less
/// than another only if the other changes all the functions that it does, and more. Which inputs of
/// those functions change only decides between edits of one size, as a wrong result has to change.
pub fn rank<S: Ord, T: Ord>(
    all: &mut [Plausible],
    tests: &Tests,
    size: impl Fn(&[EditId]) -> (S, T),
) {
    let functions =
        |one: &Plausible| BTreeSet::from_iter(one.failed.iter().map(|&id| &tests[id].name));
    let coarse = BTreeSet::from_iter(all.iter().map(|it| (it.harm(tests), functions(it))));
    let fine = BTreeSet::from_iter(all.iter().map(|it| (it.harm(tests), it.failed.clone())));
    all.sort_by_cached_key(|one| {
        let (harm, own, (size, rarity)) = (one.harm(tests), functions(one), size(&one.edits));
        let narrower = coarse.iter().filter(|(its, others)| *its == harm && others.is_subset(&own));
        let lesser =
            fine.iter().filter(|(its, failed)| *its == harm && failed.is_subset(&one.failed));
        (harm, narrower.count(), size, lesser.count(), rarity)
    });
}

impl Attacked {
    /// The roles of the findings that no test stands for.
    pub fn untested(&self) -> impl Iterator<Item = Role> {
        self.findings.iter().filter(|it| it.test.is_none()).filter_map(|it| it.role)
    }

    /// `failed` has the tests that fail on the patch's real build.
    pub fn describe(&self, tests: &Tests, failed: &[TestId]) -> Patch {
        let effects = |is_wanted: fn(&Meaning) -> bool| {
            let real =
                self.findings.iter().filter(|it| it.test.is_none_or(|id| failed.contains(&id)));
            let wanted = real.filter(|it| is_wanted(&it.evidence.meaning));
            util::first_distinct(wanted.map(|it| it.evidence.effect.clone()), usize::MAX)
        };
        let outdated = failed.iter().map(|&id| &tests[id]).filter(|it| !it.is_added);
        let uncalled = (self.calls == 0).then(|| "no call that sbst made has reached it".into());
        Patch {
            calls: self.calls,
            mends: effects(|it| matches!(it, Meaning::Mended)),
            changes: effects(|it| matches!(it, Meaning::Changed)),
            new_failures: effects(|it| matches!(it, Meaning::NewFailure(_))),
            outdated_tests: outdated.map(|it| it.name.clone()).collect(),
            unreached: self
                .unreached
                .iter()
                .filter(|_| self.calls > 0)
                .map(|it| (it.condition.clone(), it.outcome))
                .collect(),
            not_searched: self.not_searched.clone().or(uncalled),
            ..Patch::default()
        }
    }
}
