//! Numbers the names in a program, through a shared reference.

use std::cell::RefCell;
use std::collections::BTreeMap;

/// A table in which every name has a number, and several names may share one.
#[derive(Debug, Default)]
pub struct SymbolTable {
    ids: RefCell<BTreeMap<String, usize>>,
}

impl SymbolTable {
    /// Creates an empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the number of `name`, giving it a fresh one if it has none.
    pub fn intern(&self, name: &str) -> usize {
        let mut ids = self.ids.borrow_mut();
        let fresh = ids.len();
        *ids.entry(name.to_owned()).or_insert(fresh)
    }

    /// Returns the number of `name`, if it has one.
    pub fn lookup(&self, name: &str) -> Option<usize> {
        self.ids.borrow().get(name).copied()
    }

    /// Gives `alias` the number of `target`. Refuses a taken alias or an unknown target.
    pub fn alias(&self, alias: &str, target: &str) -> bool {
        if self.lookup(alias).is_some() {
            return false;
        }
        if let Some(id) = self.lookup(target) {
            self.ids.borrow_mut().insert(alias.to_owned(), id);
            return true;
        }
        false
    }
}
