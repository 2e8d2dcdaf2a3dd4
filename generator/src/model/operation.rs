//! What the statements of a scenario can do.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::recipe::{Access, TypeRecipeId};
use super::type_recipes::Ownership;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableType {
    pub id: TypeRecipeId,
    pub ownership: Ownership,
}

/// An argument that names the result of an earlier statement.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    pub ty: VariableType,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    /// Makes one variation of the plan's call with this index.
    Call {
        call: usize,
        variation: usize,
    },
    /// Builds a value by its type's recipe, which is the only argument.
    Make(TypeRecipeId),
    Drop(TypeRecipeId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub action: Action,
    /// For each argument, the variable that it takes. Any other argument is built from the input.
    pub operands: Vec<Option<Operand>>,
    /// The parts of the result that can go into variables.
    pub results: Vec<VariableType>,
}

/// An index into the operations of a crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OperationId(pub usize);

/// The operations that the scenarios of one call are made of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vocabulary {
    /// For each variable that the call takes, the ways to make one before any other statement.
    pub openings: Vec<Vec<OperationId>>,
    pub statements: Vec<OperationId>,
    /// The call under test.
    pub last: OperationId,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Operations {
    pub all: Vec<Operation>,
    /// The vocabularies of the calls that earlier statements can matter to, by the call's index.
    pub vocabularies: BTreeMap<usize, Vocabulary>,
    /// How many variations each of the plan's calls has.
    pub variations: Vec<usize>,
    /// The calls that read or write a setting of their thread, and so need a new thread each time.
    pub on_own_thread: BTreeSet<usize>,
}

impl std::ops::Index<OperationId> for Operations {
    type Output = Operation;

    fn index(&self, id: OperationId) -> &Operation {
        &self.all[id.0]
    }
}

impl Operations {
    /// A call's vocabulary, if the first choice in an input picks it. The variations come before it.
    pub fn vocabulary(&self, call: usize, choice: usize) -> Option<&Vocabulary> {
        self.vocabularies.get(&call).filter(|_| choice == self.variations[call])
    }

    /// The number of the harness function that makes a value of a type. They follow the calls.
    pub fn harness_of_type(&self, id: TypeRecipeId) -> usize {
        self.variations.len() + id.0
    }

    /// What the statements of any scenario may do.
    pub fn actions(&self) -> BTreeSet<Action> {
        let statements = self.vocabularies.values().flat_map(Vocabulary::earlier);
        statements.map(|id| self[id].action).collect()
    }
}

impl Vocabulary {
    /// The operations that can come before the call under test.
    pub fn earlier(&self) -> impl Iterator<Item = OperationId> {
        self.openings.iter().flatten().chain(&self.statements).copied()
    }
}

impl Operation {
    pub fn variables(&self) -> impl Iterator<Item = Operand> {
        self.operands.iter().flatten().copied()
    }
}
