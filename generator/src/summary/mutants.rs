//! Which of the mutants that were searched for the new tests catch.

use std::collections::BTreeSet;

use sbst::mutant::{self, Change};
use sbst_search::{MutantId, SiteId, SiteKind};

use super::Results;
use crate::model::{Mutants, Survivor};
use crate::util::shown_path;

impl Results<'_> {
    pub(super) fn mutants(&self) -> Mutants {
        let kills = self.suite.cases.iter().flat_map(|case| &case.kills);
        let killed: BTreeSet<_> = kills.map(|(mutant, _)| *mutant).collect();
        let survivors = self.suite.mutants.difference(&killed);
        let mut survivors = Vec::from_iter(survivors.map(|mutant| self.survivor(*mutant)));
        survivors.sort();
        let hunted = self.suite.mutants.len();
        Mutants { hunted, killed: hunted - survivors.len(), survivors }
    }

    fn survivor(&self, mutant: MutantId) -> Survivor {
        let inventory = &self.of.inventory;
        let (id, change) = mutant::parts(mutant.0);
        let site = inventory.site(SiteId(id));
        let mut lines = site.text.lines();
        let mut code = lines.next().unwrap_or_default();
        if inventory.graph.kind(SiteId(id)) == SiteKind::Entry {
            let function = inventory.graph.function(SiteId(id));
            let entry = inventory.entries.iter().find(|it| it.probes.contains(&function));
            code = entry.map_or("", |it| &it.name);
        }
        let sibling = Change::SIBLINGS.iter().position(|it| *it == change);
        let change = sibling.and_then(|at| lines.nth(at)).map_or(change.to_string(), String::from);
        Survivor {
            file: shown_path(&site.place.file),
            line: site.place.line,
            code: code.into(),
            change,
        }
    }
}
