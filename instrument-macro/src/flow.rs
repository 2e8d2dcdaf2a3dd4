//! Control dependence: which outcomes lead to the code being rewritten.
//!
//! Code after a construct depends on that construct's outcomes only if something inside it jumps
//! out: a `return`, `?`, `break`, `continue` or panic. Otherwise every path joins again.

use syn::{Label, Lifetime};

use crate::table::{Outcome, SiteId};

/// The outcomes that each lead to a place in the code. Empty if the place is unreachable.
pub type Paths = Vec<Outcome>;

pub fn join(mut first: Paths, second: Paths) -> Paths {
    first.extend(second);
    first.sort();
    first.dedup();
    first
}

pub struct Flow {
    pub current: Paths,
    /// The enclosing loops and labelled blocks, outermost first.
    scopes: Vec<Scope>,
    /// For each jump so far, how many scopes it stays inside.
    jumps: Vec<usize>,
}

struct Scope {
    label: Option<String>,
    is_loop: bool,
    breaks: Paths,
}

/// The start of a construct whose paths may join again.
pub struct Fork {
    before: Paths,
    jumps: usize,
}

impl Flow {
    pub fn new(current: Paths) -> Self {
        Self { current, scopes: Vec::new(), jumps: Vec::new() }
    }

    pub fn at_entry() -> Self {
        Self::new(vec![SiteId::ENTRY.outcome(true)])
    }

    pub fn take(&mut self) -> Paths {
        std::mem::take(&mut self.current)
    }

    pub fn fork(&self) -> Fork {
        Fork { before: self.current.clone(), jumps: self.jumps.len() }
    }

    /// Ends a construct, whose `ends` are the paths that fall out of it.
    pub fn merge(&mut self, fork: Fork, ends: Paths) {
        let escapes = self.jumps[fork.jumps..].iter().any(|&depth| depth <= self.scopes.len());
        self.current = if escapes { ends } else { fork.before };
    }

    pub fn open_scope(&mut self, label: Option<&Label>, is_loop: bool) {
        let label = label.map(|label| label.name.to_string());
        self.scopes.push(Scope { label, is_loop, breaks: Paths::new() });
    }

    /// Returns the paths that broke out of the scope.
    pub fn close_scope(&mut self) -> Paths {
        self.scopes.pop().map(|scope| scope.breaks).unwrap_or_default()
    }

    /// Notes a `return` or a panic.
    pub fn leave_function(&mut self) {
        self.jumps.push(0);
        self.current.clear();
    }

    /// Notes a decision that leaves the function unless it comes out as one of `paths`.
    pub fn carry_on_only(&mut self, paths: Paths) {
        self.leave_function();
        self.current = paths;
    }

    /// Notes a `break` or a `continue`.
    pub fn jump(&mut self, label: Option<&Lifetime>, is_break: bool) {
        let label = label.map(Lifetime::to_string);
        let is_target = |s: &Scope| if label.is_some() { s.label == label } else { s.is_loop };
        // In a macro's expansion the target may be outside the expansion.
        let Some(at) = self.scopes.iter().rposition(is_target) else {
            return self.leave_function();
        };
        let paths = self.take();
        if is_break {
            self.scopes[at].breaks.extend(paths);
        }
        self.jumps.push(at + 1);
    }
}
