//! An exploration, in the place of a search.

use anyhow::Result;
use sbst_search::sweep::Label;
use sbst_search::{Archive, TargetId, Value};

use super::Instrumented;
use super::extend::Run;
use crate::execute::explore::{Expedition, Trip};
use crate::execute::{Pool, Searched};
use crate::plan::explore::{Machine, Moves};
use crate::report::{Exploration, Report};
use crate::suite::{Case, Subject};

impl Instrumented<'_> {
    /// What a search would give, and the cases for dead ends and broken invariants.
    pub(super) fn explore(
        &self,
        machine: &Machine,
        (pool, subjects): (&Pool, &[Subject]),
        Run { effort, progress, .. }: &Run,
        report: &mut Report,
    ) -> Result<(Searched, Vec<Case>)> {
        let moves = Moves::new(machine, &self.agenda.cookbook, self.planner)?;
        let expedition = Expedition {
            calls: moves.encoded.clone(),
            roles: machine.queries.iter().map(|query| query.role).collect(),
            fields: machine.fields.len(),
            seed: effort.search.seed,
            max_visits: effort.max_states,
            max_memory: self.setting.limits.memory_bytes,
            fatal: Vec::new(),
            max_calls: u64::MAX,
        };
        progress.stage("exploring");
        let mut journey =
            pool.explore(expedition, effort.search.time, &self.unit.folder, |bytes| {
                progress.exploring(bytes)
            })?;

        let last_call = |path: &[Label]| -> Option<(TargetId, Value)> {
            let (way, input) = moves.last_call(&self.agenda.cookbook[machine.dish], path)?;
            Some((
                TargetId(
                    subjects.iter().position(|one| Some(one.call.function) == way.function())?,
                ),
                input,
            ))
        };
        // A first state that no function makes is shown by the first call on it.
        let call = |path: &[Label]| last_call(path).or_else(|| last_call(&[path, &[0]].concat()));
        let mut inputs = vec![Vec::new(); subjects.len()];
        for (target, input) in journey.paths.iter().filter_map(|path| call(path)) {
            inputs[target.0].push(pool.problem().encode(target, &input));
        }
        let archives =
            (0..).map(TargetId).zip(inputs).map(|(target, inputs)| pool.score(target, inputs));
        let searched = Searched {
            archives: archives.collect::<Result<_>>()?,
            evaluations: journey.explored.calls,
            abandoned: Vec::new(),
            history: Vec::new(),
        };
        // A call that kills its worker leaves its trace only when it is run again.
        let failing = searched.archives.iter().flat_map(Archive::covered_by_failures);
        journey.explored.reached.extend(failing.map(|(branch, _)| branch));
        let replay = |Trip { path, broken, idle }: &Trip| {
            // Where every call panics, the first one stands for them all.
            let any_returns = !idle.is_empty();
            let idle = idle.iter().chain((!any_returns).then_some(&0));
            let idle = idle.filter_map(|&label| moves.steps.get(label as usize).cloned()).collect();
            let broken = broken.map(|query| &machine.queries[query as usize]);
            Some(Case::replaying(
                call(path)?,
                machine,
                moves.state(path),
                broken,
                (idle, any_returns),
            ))
        };
        report.exploration = Some(Exploration::new(self, machine, &moves, &journey));
        Ok((searched, journey.trips.iter().filter_map(replay).collect()))
    }
}
