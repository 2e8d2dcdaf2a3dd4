//! Turns the results of comparing two versions of a crate into an outcome.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sbst_search::{BranchSet, TargetId};

use super::functions::{describe_branch, note_on_secrets, qualified};
use crate::codegen;
use crate::execute::Compared;
use crate::instrument::{Changes, ProbedCrate};
use crate::model::{
    Branch, ComparedFunction, ComparisonOutcome, Difference, Entry, FunctionIndex, LeftOut,
    NotCompared, Parameter, Side, Sides, Target, Type, label,
};
use crate::suite::Divergent;
use crate::util::shown_path;

const NO_SOUND_CALL: &str = "each call of it is refused, has a side effect, never ends, or depends on the clock or on chance";
const ONLY_A_STATIC: &str = "it returns nothing, and what it does to a static is not looked at";

/// The results of every stage for one crate.
pub struct ComparisonResults<'a> {
    pub probed: &'a Sides<ProbedCrate<'a>>,
    pub targets: &'a [Target<'a>],
    pub changes: Sides<&'a Changes>,
    pub compared: &'a Sides<Vec<Compared>>,
    /// Each with the other functions in which its cause shows.
    pub confirmed: &'a [(Divergent, BTreeSet<TargetId>)],
    pub unconfirmed: &'a [LeftOut],
    /// The path of each difference's test.
    pub tests: &'a [Option<String>],
    /// The baseline's name.
    pub baseline: &'a str,
    /// Whether each change is to be accounted for, and not only those that some named functions reach.
    pub has_every_change: bool,
}

impl ComparisonResults<'_> {
    pub fn outcome(&self) -> ComparisonOutcome {
        let taken = Sides::each(|side| {
            let mut taken = BranchSet::default();
            self.compared[side].iter().for_each(|it| taken.absorb(&it.taken));
            taken
        });
        let (current, differing) = (&self.probed.current, self.differing());
        let functions = Vec::from_iter(
            current.inventory.entries.iter().filter_map(|it| self.function(it, &taken, &differing)),
        );
        let tests = self.tests.iter().cloned().chain(std::iter::repeat(None));
        ComparisonOutcome {
            evaluations: self
                .compared
                .baseline
                .iter()
                .chain(&self.compared.current)
                .map(|it| it.calls)
                .sum(),
            differences: self
                .confirmed
                .iter()
                .zip(tests)
                .map(|((one, others), test)| self.difference(one, others, test))
                .collect(),
            not_compared: functions
                .iter()
                .filter_map(|(it, is_called)| not_compared(it, *is_called))
                .collect(),
            targets: functions.into_iter().map(|(it, _)| it).collect(),
            notes: Vec::from_iter(note_on_secrets(current)),
            internal_errors: current.plan.internal_errors.clone(),
            ..ComparisonOutcome::default()
        }
    }

    fn label(&self, id: TargetId) -> String {
        let entry = self.targets[id.0].entry;
        label(&qualified(entry, &self.probed.current), entry.of_trait.as_deref())
    }

    fn difference(
        &self,
        one: &Divergent,
        others: &BTreeSet<TargetId>,
        test: Option<String>,
    ) -> Difference {
        let target = &self.targets[one.target().0];
        let met = one.changes.iter().filter(|(side, _)| *side == Side::Current);
        let met = met.map(|it| (one.own_changes.contains(it), &self.changes.current.all[it.1.0]));
        let likeliest = met.max_by_key(|(is_own, it)| (*is_own, it.is_one_of_several));
        let place = likeliest.map_or(&target.entry.place, |(_, it)| &it.place);
        let (input, behaviour) = codegen::behaviours(target, &one.cases);
        Difference {
            target: qualified(target.entry, &self.probed.current),
            r#trait: target.entry.of_trait.clone(),
            kind: one.kind,
            file: self.shown_file(&place.file, Side::Current),
            line: place.line,
            input,
            behaviour,
            also_in: BTreeSet::from_iter(others.iter().map(|&id| self.label(id)))
                .into_iter()
                .collect(),
            test,
        }
    }

    /// A file of the baseline is named as git would name it, and not by the path of its copy.
    fn shown_file(&self, file: &Path, side: Side) -> PathBuf {
        match file.strip_prefix(self.probed.baseline.unit.package_root()) {
            Ok(inside) => format!("{}:{}", self.baseline, inside.display()).into(),
            Err(_) if side == Side::Baseline => {
                format!("{}:{}", self.baseline, file.display()).into()
            }
            Err(_) => shown_path(file),
        }
    }

    /// The row of a function that was to be compared, and whether it was called directly.
    fn function(
        &self,
        entry: &Entry,
        taken: &Sides<BranchSet>,
        differing: &BTreeSet<FunctionIndex>,
    ) -> Option<(ComparedFunction, bool)> {
        let Sides { baseline, current } = self.probed;
        let earlier = entry.function.and_then(|at| baseline.inventory.entry(at));
        let id = self.targets.iter().position(|it| Some(it.call.function) == entry.function);
        let skipped = entry.function.and_then(|at| current.plan.skipped.get(&at)).cloned();
        let is_entered = |side: Side, entry: &Entry| {
            entry.probes.first().is_some_and(|&it| {
                taken[side].contains(self.probed[side].inventory.graph.entry(it))
            })
        };
        let differs = entry.function.is_some_and(|at| differing.contains(&at));
        let is_unseen = id.is_some_and(|id| self.only_changes_a_static(&self.targets[id]));
        let doubt = entry
            .function
            .filter(|_| !differs)
            .and_then(|at| self.doubt(at).or(is_unseen.then(|| ONLY_A_STATIC.into())));
        let compared = is_entered(Side::Current, entry)
            || earlier.is_some_and(|it| is_entered(Side::Baseline, it))
            || id.is_some_and(|id| entry.probes.is_empty() && self.compared.current[id].calls > 0);
        let changed =
            current.is_in_focus(entry) || earlier.is_some_and(|it| baseline.is_in_focus(it));
        let is_selected = id.is_some() || skipped.is_some();
        // A function that one version lacks has been listed, if anyone could have called it.
        let is_unmatched =
            entry.function.is_some_and(|at| current.planner.catalogue.is_unmatched(at));
        let is_meant = (changed && self.has_every_change) || current.plan.is_whole;
        let is_shown = match is_unmatched {
            true => compared && !entry.probes.is_empty(),
            false => {
                is_selected || (changed && compared) || (is_meant && !current.is_excluded(entry))
            }
        };
        let (covered, never_reached) = self.branches(entry, earlier.filter(|_| changed), taken);
        let function = ComparedFunction {
            name: qualified(entry, current),
            r#trait: entry.of_trait.clone(),
            file: self.shown_file(&entry.place.file, Side::Current),
            line: entry.place.line,
            changed,
            compared: differs || (compared && doubt.is_none()),
            differs,
            branches: covered + never_reached.len(),
            covered,
            never_reached,
            skipped: doubt.or(skipped),
        };
        is_shown.then_some((function, id.is_some()))
    }

    /// How many branches were taken, and the others. Those that only the `earlier` version has count too.
    fn branches(
        &self,
        entry: &Entry,
        earlier: Option<&Entry>,
        taken: &Sides<BranchSet>,
    ) -> (usize, Vec<Branch>) {
        let described = |side: Side, entry: &Entry| {
            let inventory = &self.probed[side].inventory;
            Vec::from_iter(
                inventory
                    .branches(entry)
                    .into_iter()
                    .map(|it| describe_branch(inventory, entry, it)),
            )
        };
        let own = described(Side::Current, entry);
        let mut gone = earlier.map(|it| described(Side::Baseline, it)).unwrap_or_default();
        gone.retain(|old| {
            old.outcome != "called" && own.iter().all(|new| new.condition != old.condition)
        });
        let all = own.len() + gone.len();
        let in_the_baseline = |old: Branch| {
            let file = &self.probed.baseline.inventory.site(old.id.site()).place.file;
            Branch { file: self.shown_file(file, Side::Baseline), ..old }
        };
        let gone =
            gone.into_iter().filter(|it| !taken.baseline.contains(it.id)).map(in_the_baseline);
        let missed =
            Vec::from_iter(own.into_iter().filter(|it| !taken.current.contains(it.id)).chain(gone));
        (all - missed.len(), missed)
    }

    /// The functions in which a difference shows, and those with a change that it meets.
    fn differing(&self) -> BTreeSet<FunctionIndex> {
        let of_one = self.confirmed.iter().flat_map(|(one, others)| {
            let changed =
                one.changes.iter().filter_map(|&(side, id)| self.changes[side].all[id.0].function);
            others
                .iter()
                .copied()
                .chain([one.target()])
                .map(|id| self.targets[id.0].call.function)
                .chain(changed)
        });
        of_one.collect()
    }

    fn only_changes_a_static(&self, target: &Target) -> bool {
        let inventory = &self.probed.current.inventory;
        let is_lent = |it: &Parameter| matches!(it.ty, Type::Reference { mutable: true, .. });
        target.function.output == Type::UNIT
            && !target.function.parameters.iter().any(is_lent)
            && target.entry.probes.iter().any(|it| inventory.sharing.contains(it))
    }

    /// Why a function that differs with probes has no difference, if that is so.
    fn doubt(&self, function: FunctionIndex) -> Option<String> {
        let is_its = |it: &&LeftOut| self.targets[it.target.0].call.function == function;
        let LeftOut { target, input, reason } = self.unconfirmed.iter().find(is_its)?;
        let call = codegen::call_text(&self.targets[target.0], input);
        Some(format!("`{call}` differs with probes, but that is not confirmed: {reason}"))
    }
}

fn not_compared(function: &ComparedFunction, is_called: bool) -> Option<NotCompared> {
    let reason = match &function.skipped {
        // Its callers stand for it.
        _ if function.compared => return None,
        Some(reason) => reason.clone(),
        None if is_called => NO_SOUND_CALL.into(),
        None if function.changed => "no call that was compared has reached it".into(),
        None => return None,
    };
    Some(NotCompared {
        name: label(&function.name, function.r#trait.as_deref()),
        reason,
        changed: function.changed,
    })
}
