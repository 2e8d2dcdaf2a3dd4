//! A test as a list of statements, whose arguments may name the results of earlier ones.
//!
//! The search varies an input freely, and [`Scenario::resolve`] reads any input as a list that
//! Rust's rules of moving and borrowing allow. The harness runs that list and the test spells it.

use sbst_search::Value;

use super::operation::{Action, Operand, Operation, OperationId, Operations, Vocabulary};
use super::recipe::Access;
use super::{Ownership, VariableType};

/// A part of an input, as a tree or as words.
pub trait Node: Copy {
    /// The fields of a record, or the items of a list.
    fn parts(self) -> Vec<Self>;
    fn variant(self) -> (usize, Self);
    fn number(self) -> usize;
}

impl Node for &Value {
    fn parts(self) -> Vec<Self> {
        self.items().iter().collect()
    }

    fn variant(self) -> (usize, Self) {
        if let Value::Variant(index, contents) = self { (*index, contents) } else { (0, self) }
    }

    fn number(self) -> usize {
        self.ordinal() as usize
    }
}

/// Variables are numbered in the order in which they are declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub usize);

#[derive(Debug, PartialEq)]
pub enum Statement<'o, N> {
    Run(Run<'o, N>),
    Drop(Variable),
}

/// An operation with its arguments.
#[derive(Debug, PartialEq)]
pub struct Run<'o, N> {
    pub operation: &'o Operation,
    /// The record with an input for each argument.
    pub arguments: N,
    /// The variable that each argument takes in place of its input.
    pub variables: Vec<Option<Variable>>,
    /// A variable for each of the operation's results, or none at all if the result is discarded.
    pub results: Vec<Variable>,
}

pub struct Scenario<'o, N> {
    pub earlier: Vec<Statement<'o, N>>,
    /// The call under test.
    pub last: Run<'o, N>,
}

impl<'o, N: Node> Scenario<'o, N> {
    /// Reads a record of the openings, the statements and the arguments of the call under test.
    ///
    /// A statement that has no variable to take is passed over. There is no scenario if the call
    /// under test has none.
    pub fn resolve(operations: &'o Operations, vocabulary: &Vocabulary, input: N) -> Option<Self> {
        let [openings, statements, arguments] = input.parts()[..] else { return None };
        let pick = |choices: &[OperationId], choice: N| {
            let (index, arguments) = choice.variant();
            (&operations[choices[index]], arguments)
        };
        let openings = vocabulary.openings.iter().zip(openings.parts());
        let statements = statements.parts().into_iter().map(|one| (&vocabulary.statements, one));
        let mut scope = Scope { variables: Vec::new(), statements: Vec::new() };
        for (choices, choice) in openings.chain(statements) {
            let (operation, arguments) = pick(choices, choice);
            if let Some(run) = scope.run(operation, arguments) {
                scope.statements.push(match (operation.action, &run.variables[..]) {
                    (Action::Drop(_), &[Some(variable)]) => Statement::Drop(variable),
                    _ => Statement::Run(run),
                });
            }
        }
        let last = scope.run(&operations[vocabulary.last], arguments)?;
        let mut scenario = Self { earlier: scope.statements, last };
        scenario.discard_unused(vocabulary.openings.len());
        scenario.last.results.clear();
        Some(scenario)
    }

    /// Removes the values that are made and never used. A call's result is still bound if holding
    /// it can matter, as with a lock's guard.
    fn discard_unused(&mut self, openings: usize) {
        for at in (0..self.earlier.len()).rev() {
            let Statement::Run(run) = &self.earlier[at] else { continue };
            if run.results.iter().any(|&variable| self.is_used(variable)) {
                continue;
            }
            let is_held = |ty: &VariableType| ty.ownership.borrows || ty.ownership.shares_state;
            if at < openings || matches!(run.operation.action, Action::Make(_)) {
                self.earlier.remove(at);
            } else if !run.operation.results.iter().any(is_held)
                && let Statement::Run(run) = &mut self.earlier[at]
            {
                run.results.clear();
            }
        }
    }

    /// How each statement that names a variable takes it.
    fn uses(&self, variable: Variable) -> impl Iterator<Item = Access> {
        let earlier = self.earlier.iter().flat_map(move |statement| {
            let (run, dropped) = match statement {
                Statement::Run(run) => (Some(run), None),
                Statement::Drop(dropped) => (None, (*dropped == variable).then_some(Access::Moved)),
            };
            run.into_iter().flat_map(move |run| run.uses(variable)).chain(dropped)
        });
        earlier.chain(self.last.uses(variable))
    }

    pub fn is_used(&self, variable: Variable) -> bool {
        self.uses(variable).next().is_some()
    }

    pub fn is_changed(&self, variable: Variable) -> bool {
        self.uses(variable).any(|access| access == Access::Mutable)
    }
}

impl<N> Run<'_, N> {
    fn uses(&self, variable: Variable) -> impl Iterator<Item = Access> {
        let each = self.variables.iter().zip(&self.operation.operands);
        let named = each.filter(move |(taken, _)| **taken == Some(variable));
        named.filter_map(|(_, operand)| Some(operand.as_ref()?.access))
    }
}

/// A use of a variable that goes on: an argument of the current statement, or a borrow that another
/// variable holds.
#[derive(Clone, Copy)]
struct Claim {
    variable: Variable,
    access: Access,
}

impl Claim {
    fn conflicts_with(self, other: Self) -> bool {
        self.variable == other.variable && [self.access, other.access] != [Access::Shared; 2]
    }
}

struct Declared {
    ty: VariableType,
    is_live: bool,
    /// What it borrows, also through other variables.
    loans: Vec<Claim>,
}

/// The statements so far, and the variables that they have left.
struct Scope<'o, N> {
    variables: Vec<Declared>,
    statements: Vec<Statement<'o, N>>,
}

impl<'o, N: Node> Scope<'o, N> {
    fn run(&mut self, operation: &'o Operation, arguments: N) -> Option<Run<'o, N>> {
        let mut claims = Vec::new();
        let mut variables = Vec::new();
        for (operand, choice) in operation.operands.iter().zip(arguments.parts()) {
            let claim = match operand {
                Some(operand) => Some(self.claim(*operand, choice.number(), &claims)?),
                None => None,
            };
            claims.extend(claim);
            variables.push(claim.map(|claim| claim.variable));
        }
        // A value with a lifetime may keep what the other arguments lend, so those must outlive it.
        let is_keeper = |claim: &&Claim| {
            claim.access != Access::Moved && self.ownership(claim.variable).borrows
        };
        let keepers: Vec<_> = claims.iter().filter(is_keeper).map(|one| one.variable).collect();
        let loans = self.loans(&claims);
        if keepers.iter().any(|&keeper| loans.iter().any(|loan| loan.variable > keeper)) {
            return None;
        }
        self.end_loans(&claims);
        for keeper in keepers {
            let others = loans.iter().filter(|loan| loan.variable != keeper);
            self.variables[keeper.0].loans = others.copied().collect();
        }
        for claim in claims.iter().filter(|claim| claim.access == Access::Moved) {
            self.variables[claim.variable.0].is_live = false;
        }
        let results = operation.results.iter().map(|&ty| {
            let loans = if ty.ownership.borrows { loans.clone() } else { Vec::new() };
            self.variables.push(Declared { ty, is_live: true, loans });
            Variable(self.variables.len() - 1)
        });
        Some(Run { operation, arguments, variables, results: results.collect() })
    }

    fn ownership(&self, variable: Variable) -> Ownership {
        self.variables[variable.0].ty.ownership
    }

    /// Picks the `nth` newest variable that can be taken beside the `others`.
    fn claim(
        &self,
        Operand { ty, access }: Operand,
        nth: usize,
        others: &[Claim],
    ) -> Option<Claim> {
        let is_copied = access == Access::Moved && ty.ownership.is_copy;
        let access = if is_copied { Access::Shared } else { access };
        let holds = |holder: Claim, claim: Claim| {
            self.variables[holder.variable.0].loans.iter().any(|loan| loan.conflicts_with(claim))
        };
        let fits = |&claim: &Claim| {
            let declared = &self.variables[claim.variable.0];
            let clashes = |&other: &Claim| {
                claim.conflicts_with(other) || holds(claim, other) || holds(other, claim)
            };
            declared.is_live && declared.ty.id == ty.id && !others.iter().any(clashes)
        };
        let all =
            (0..self.variables.len()).rev().map(|at| Claim { variable: Variable(at), access });
        let count = all.clone().filter(fits).count();
        all.filter(fits).nth(nth.checked_rem(count)?)
    }

    /// All that a statement with these arguments borrows.
    fn loans(&self, claims: &[Claim]) -> Vec<Claim> {
        let held = claims.iter().flat_map(|claim| &self.variables[claim.variable.0].loans);
        let mut loans: Vec<_> = claims
            .iter()
            .filter(|claim| claim.access != Access::Moved)
            .chain(held)
            .copied()
            .collect();
        loans.sort_by_key(|loan| (loan.variable, loan.access == Access::Shared));
        loans.dedup_by_key(|loan| loan.variable);
        loans
    }

    /// Drops the variables whose borrows are in the way of these arguments.
    fn end_loans(&mut self, claims: &[Claim]) {
        let mut claims = claims.to_vec();
        let mut ended = Vec::new();
        // A variable borrows only earlier ones, so one pass also finds the borrowers of a borrower.
        for (variable, declared) in (0..).map(Variable).zip(&mut self.variables) {
            let is_in_the_way = |loan: &Claim| claims.iter().any(|one| one.conflicts_with(*loan));
            if declared.is_live && declared.loans.iter().any(is_in_the_way) {
                declared.is_live = false;
                claims.push(Claim { variable, access: Access::Moved });
                ended.extend((!declared.ty.ownership.is_copy).then_some(variable));
            }
        }
        self.statements.extend(ended.into_iter().rev().map(Statement::Drop));
    }
}

#[cfg(test)]
mod tests;
