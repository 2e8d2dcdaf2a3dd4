//! Finds the probes that stand for each change in one version of a crate.

use std::collections::BTreeMap;

use sbst_search::{BranchSet, MutantId, MutantSet, SiteId, SiteKind};

use super::probed_crate::ProbedCrate;
use crate::model::{Change, ChangeId, Entry, FunctionIndex, Mark, Marks, Place};

#[derive(Default)]
pub struct Changes {
    pub all: Vec<Change>,
    pub marks: Marks,
    /// The changes of the functions that have no probes, such as derived ones. Each call of one meets its change.
    pub unmarked: BTreeMap<FunctionIndex, ChangeId>,
    /// The branches of the functions that have changed.
    pub focus: BranchSet,
    /// The mutants of all other functions.
    pub distant_mutants: MutantSet,
}

impl Changes {
    pub fn of(probed: &ProbedCrate) -> Self {
        let mut changes = Self::default();
        let graph = &probed.inventory.graph;
        for entry in &probed.inventory.entries {
            let name = entry.name.rsplit("::").next().unwrap_or_default();
            let edits = probed.diff.map_or(&[][..], |diff| diff.edits(&entry.place, name));
            if !edits.is_empty() {
                changes.focus.extend(entry.probes.iter().flat_map(|&it| graph.goals(it)));
                changes.add(probed, entry, name, edits);
            }
        }
        changes.marks.0.sort_by_key(|mark| mark.site);
        let is_distant =
            |site: &u32| !changes.focus.contains(graph.entry(graph.function(SiteId(*site))));
        let distant =
            (0..graph.site_count() as u32).filter(is_distant).flat_map(sbst::mutant::numbers);
        Self { distant_mutants: distant.map(MutantId).collect(), ..changes }
    }

    fn add(
        &mut self,
        ProbedCrate { inventory, planner, .. }: &ProbedCrate,
        entry: &Entry,
        name: &str,
        edits: &[Place],
    ) {
        let Some(&probes) = entry.probes.first() else {
            let change = self.change_at(&edits[0], None, false);
            return self.unmarked.extend(entry.function.map(|function| (function, change)));
        };
        let spot = planner.sources.function(&entry.place, name);
        let is_inside = |edit: &Place| {
            edit.file.file_name() == entry.place.file.file_name()
                && spot.is_some_and(|it| (it.first_doc_line..=*it.lines.end()).contains(&edit.line))
        };
        let mut mark = |site: SiteId, place: &Place, is_one_of_several| {
            let change = self.change_at(
                place,
                entry.function.filter(|_| is_inside(place)),
                is_one_of_several,
            );
            let is_an_arm = inventory.graph.kind(site) == SiteKind::Arm;
            self.marks.0.push(Mark { site, is_an_arm, change });
        };
        mark(inventory.graph.entry(probes).site(), &edits[0], false);
        // An edit is known by the last decision before it, which a run nearly always passes on its way there.
        for edit in edits.iter().filter(|edit| edits.len() > 1 && is_inside(edit)) {
            let line = |site: &SiteId| inventory.site(*site).place.line;
            let sites = inventory.graph.counted(probes).map(|goal| goal.site());
            let before = sites.filter(|site| line(site) <= edit.line);
            if let Some(site) = before.min_by_key(|site| edit.line - line(site)) {
                mark(site, edit, true);
            }
        }
    }

    fn change_at(
        &mut self,
        place: &Place,
        function: Option<FunctionIndex>,
        is_one_of_several: bool,
    ) -> ChangeId {
        let is_it = |it: &Change| it.place == *place && it.is_one_of_several == is_one_of_several;
        ChangeId(self.all.iter().position(is_it).unwrap_or_else(|| {
            self.all.push(Change { place: place.clone(), function, is_one_of_several });
            self.all.len() - 1
        }))
    }
}
