//! Chooses the few operations that can matter to a call. Each further one makes the search slower.

use std::collections::{BTreeMap, BTreeSet};

use super::is_setter;
use super::operations::{Table, has_identity};
use crate::model::{
    Access, Action, Function, Operand, Operation, OperationId, Operations, Owner, TypeRecipeId,
    VariableType, Vocabulary,
};
use crate::plan::{Planner, TestPlan};

const MOST_LINKS: usize = 10;
const MOST_EFFECTS: usize = 24;
/// How the names of methods start that change nothing, though their type could.
const GETTERS: [&str; 7] = ["is_", "has_", "as_", "to_", "len", "capacity", "same_"];

type Types = BTreeMap<TypeRecipeId, VariableType>;

pub struct Chooser<'a> {
    planner: Planner<'a>,
    plan: &'a TestPlan,
    table: Table,
    /// The operations that make and drop a value.
    basic: BTreeMap<Action, OperationId>,
    /// The statements for the calls that take each set of types. Many methods take the same.
    statements: BTreeMap<Vec<TypeRecipeId>, Vec<OperationId>>,
    /// The operations that change a setting of their thread and take no variable, with their call.
    setters: Vec<(usize, OperationId)>,
}

impl<'a> Chooser<'a> {
    pub fn new(planner: Planner<'a>, plan: &'a TestPlan, table: Table) -> Self {
        let (basic, statements) = Default::default();
        let mut chooser = Self { planner, plan, table, basic, statements, setters: Vec::new() };
        let firsts = chooser.table.of_call.iter().map(|(&call, ids)| (call, ids[0]));
        let setters = firsts.filter(|&(call, id)| {
            chooser.settings(call).is_some()
                && is_setter(chooser.function(call))
                && chooser.table.all[id.0].variables().next().is_none()
        });
        chooser.setters = setters.collect();
        chooser
    }

    pub fn finish(self, vocabularies: BTreeMap<usize, Vocabulary>) -> Operations {
        let calls = &self.plan.calls;
        let on_own_thread =
            (0..calls.len()).filter(|&call| self.setters_for(call).next().is_some()).collect();
        let variations = calls.iter().map(|call| call.variations.len()).collect();
        Operations { all: self.table.all, vocabularies, variations, on_own_thread }
    }

    /// The vocabulary of a call's first variation that has a use for one.
    pub fn vocabulary(&mut self, call: usize) -> Option<Vocabulary> {
        let setters: Vec<_> = self.setters_for(call).collect();
        self.table.of_call.get(&call)?.clone().into_iter().find_map(|last| {
            let taken: Vec<_> = self.table.all[last.0].variables().map(|one| one.ty).collect();
            let types: Types = taken.iter().map(|&ty| (ty.id, ty)).collect();
            let key: Vec<_> = types.keys().copied().collect();
            if !self.statements.contains_key(&key) {
                let statements = self.statements_on(&types);
                self.statements.insert(key.clone(), statements);
            }
            let statements = [&setters[..], &self.statements[&key]].concat();
            (!statements.is_empty()).then(|| {
                let openings = taken.iter().map(|&ty| self.openings(ty)).collect();
                Vocabulary { openings, statements, last }
            })
        })
    }

    fn function(&self, call: usize) -> &'a Function {
        self.planner.catalogue.function(self.plan.calls[call].function.0)
    }

    fn settings(&self, call: usize) -> Option<&'a BTreeSet<String>> {
        self.plan.settings.get(&self.function(call).name)
    }

    fn setters_for(&self, call: usize) -> impl Iterator<Item = OperationId> {
        let own = self.settings(call);
        let shares = move |&&(setter, _): &&(usize, OperationId)| {
            self.plan.calls[setter].home == self.plan.calls[call].home
                && own.zip(self.settings(setter)).is_some_and(|(a, b)| !a.is_disjoint(b))
        };
        self.setters.iter().filter(shares).map(|&(_, id)| id).take(MOST_LINKS)
    }

    /// The calls that give the type together with its partner, and then its own recipe.
    fn openings(&mut self, ty: VariableType) -> Vec<OperationId> {
        let giving = self.table.giving.get(&ty.id).into_iter().flatten().copied();
        let pairs: Vec<_> = giving.filter(|id| is_pair(&self.table.all[id.0])).collect();
        pairs.into_iter().take(MOST_LINKS).chain([self.make(ty)]).collect()
    }

    /// There are none if the recipes of the types can do all that statements could.
    fn statements_on(&mut self, taken: &Types) -> Vec<OperationId> {
        let links = self.among(taken, |operation| self.is_link(operation, taken), MOST_LINKS);
        let mut types = taken.clone();
        let results = links.iter().flat_map(|id| &self.table.all[id.0].results);
        types.extend(results.map(|&ty| (ty.id, ty)));
        let mut effects = self.among(&types, |one| self.is_effect(one, &types), usize::MAX);
        effects.retain(|id| !links.contains(id));
        let is_a_step = |id: &OperationId| {
            let is_own =
                |one: Operand| one.access == Access::Mutable && taken.contains_key(&one.ty.id);
            self.table.all[id.0].variables().any(is_own)
        };
        if links.is_empty() && effects.iter().all(is_a_step) {
            return Vec::new();
        }
        // A recipe can take the steps too, so they get half of the room at most.
        let (steps, others): (Vec<_>, Vec<_>) = effects.into_iter().partition(is_a_step);
        let room = MOST_EFFECTS - steps.len().min(MOST_EFFECTS / 2);
        let effects = others.into_iter().take(room).chain(steps).take(MOST_EFFECTS);
        let mut statements: Vec<_> = links.into_iter().chain(effects).collect();
        statements.extend(taken.values().map(|&ty| self.make(ty)));
        let dropped =
            types.values().filter(|ty| ty.ownership.shares_state && !ty.ownership.is_copy);
        statements.extend(dropped.map(|&ty| self.drop(ty)));
        statements
    }

    /// Some operations that take or give one of the types and pass a test, one for each call.
    fn among(
        &self,
        types: &Types,
        test: impl Fn(&Operation) -> bool,
        most: usize,
    ) -> Vec<OperationId> {
        let Table { all, taking, giving, .. } = &self.table;
        let ids = types.keys().flat_map(|ty| [taking.get(ty), giving.get(ty)]).flatten().flatten();
        let mut calls = BTreeSet::new();
        let is_new = |id: &&OperationId| matches!(all[id.0].action, Action::Call { call, .. } if test(&all[id.0]) && calls.insert(call));
        BTreeSet::from_iter(ids).into_iter().filter(is_new).copied().take(most).collect()
    }

    /// Whether an operation gives a value that stays tied to one of the types that a call takes.
    fn is_link(&self, operation: &Operation, taken: &Types) -> bool {
        let operands = || operation.variables();
        let is_tied = |result: &VariableType| {
            let is_handle = taken.contains_key(&result.id)
                && operands().any(|one| one.ty != *result && one.access != Access::Moved);
            let is_guard = result.ownership.borrows
                && !taken.contains_key(&result.id)
                && operands()
                    .any(|one| one.access == Access::Mutable || one.ty.ownership.shares_state);
            let is_partner = result.ownership.shares_state
                && operands()
                    .any(|one| one.ty.ownership.shares_state && one.access != Access::Moved);
            has_identity(result.id, &self.plan.recipes) && (is_handle || is_guard || is_partner)
        };
        operands().all(|one| taken.contains_key(&one.ty.id))
            && (is_pair(operation) || operation.results.iter().any(is_tied))
    }

    /// Whether an operation takes only these types, and may change what a later call sees.
    fn is_effect(&self, operation: &Operation, types: &Types) -> bool {
        let Action::Call { call, .. } = operation.action else { return false };
        let function = self.function(call);
        let only_looks = GETTERS.iter().any(|start| function.name.starts_with(start))
            || matches!(&function.owner, Owner::TraitImpl { of, .. } if of.standard().is_some());
        let changes = |Operand { ty, access }: Operand| match access {
            Access::Mutable => true,
            Access::Shared => ty.ownership.shares_state && !only_looks,
            Access::Moved => (ty.ownership.shares_state || ty.ownership.borrows) && !only_looks,
        };
        let is_held = |one: Operand| one.access != Access::Moved || types.len() > 1;
        operation.variables().all(|one| types.contains_key(&one.ty.id))
            && operation.variables().any(|one| changes(one) && is_held(one))
    }

    fn make(&mut self, ty: VariableType) -> OperationId {
        self.basic(Operation {
            action: Action::Make(ty.id),
            operands: vec![None],
            results: vec![ty],
        })
    }

    fn drop(&mut self, ty: VariableType) -> OperationId {
        let operands = vec![Some(Operand { ty, access: Access::Moved })];
        self.basic(Operation { action: Action::Drop(ty.id), operands, results: Vec::new() })
    }

    fn basic(&mut self, operation: Operation) -> OperationId {
        *self.basic.entry(operation.action).or_insert_with(|| self.table.add(operation))
    }
}

/// Whether an operation makes several values that share their state, as the ends of a channel do.
fn is_pair(operation: &Operation) -> bool {
    operation.variables().next().is_none()
        && operation.results.iter().filter(|ty| ty.ownership.shares_state).count() > 1
}
