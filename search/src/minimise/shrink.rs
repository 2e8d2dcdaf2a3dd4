//! Shrinks an input, while a predicate on it still holds.
//!
//! Each accepted step is strictly simpler, so shrinking ends. Numbers also move in groups, because
//! `y == x - 50` stays true only if both go down together.

use crate::input::{FloatRange, Grammar, IntKind, IntRange, Node, Shape, ShapeId, Value};
use crate::stop::Stop;

/// Only this many parts of an input are tried in pairs.
const MOST_PAIRED: usize = 8;
/// Runs of items are removed at every length up to this one. Longer runs go by halves.
const SHORT_RUN: usize = 4;

/// Returns the simplest input found for which `keeps` holds. `keeps` must hold for `input`. If
/// `keeps` gives `Stop`, the best input so far is returned.
pub fn shrink(
    grammar: &Grammar,
    shape: ShapeId,
    input: Value,
    keeps: &mut dyn FnMut(&Value) -> Result<bool, Stop>,
) -> Value {
    let mut shrinker = Shrinker { grammar, shape, best: input, keeps, accepted: 0 };
    while shrinker.pass() == Ok(true) {}
    shrinker.best
}

struct Shrinker<'a> {
    grammar: &'a Grammar,
    shape: ShapeId,
    best: Value,
    keeps: &'a mut dyn FnMut(&Value) -> Result<bool, Stop>,
    accepted: u64,
}

impl Shrinker<'_> {
    /// Tries each kind of simplification once. Returns whether anything got simpler.
    fn pass(&mut self) -> Result<bool, Stop> {
        let before = self.accepted;
        self.structure()?;
        let mut integers = Vec::new();
        for node in self.nodes() {
            match self.grammar[node.shape] {
                Shape::Int(range) => integers.push((node, range)),
                Shape::Float(FloatRange { min, max, single }) => {
                    self.float(&node, (min, max), single)?
                }
                _ => {}
            }
        }
        self.integers(&integers)?;
        Ok(self.accepted > before)
    }

    fn nodes(&self) -> Vec<Node> {
        self.grammar.nodes(self.shape, &self.best)
    }

    fn attempt(&mut self, change: impl FnOnce(&mut Value)) -> Result<bool, Stop> {
        let mut candidate = self.best.clone();
        change(&mut candidate);
        let accepted = candidate != self.best && (self.keeps)(&candidate)?;
        if accepted {
            self.best = candidate;
            self.accepted += 1;
        }
        Ok(accepted)
    }

    /// Simplifies lists, records and variants. Parents come before their parts, so a change moves
    /// only nodes that are yet to come.
    fn structure(&mut self) -> Result<(), Stop> {
        let mut nodes = self.nodes();
        let grammar = self.grammar;
        let mut at = 0;
        while let Some(node) = nodes.get(at) {
            let before = self.accepted;
            let is_whole = !matches!(self.grammar[node.shape], Shape::Int(_) | Shape::Float(_));
            if is_whole
                && !self
                    .attempt(|input| *input.at_mut(&node.path) = grammar.simplest(node.shape))?
                && !self.hoist(node, &nodes[at + 1..])?
            {
                self.recast(node)?;
                self.shorten(&[node])?;
                // Lists that must stay alike, or as long as each other, lose items together.
                let alike = nodes[at + 1..].iter().filter(|other| {
                    other.shape == node.shape && !other.path.starts_with(&node.path)
                });
                for other in alike.take(MOST_PAIRED) {
                    if self.accepted == before {
                        self.shorten(&[node, other])?;
                    }
                }
            }
            if self.accepted > before {
                nodes = self.nodes();
            }
            at += 1;
        }
        Ok(())
    }

    /// Tries values of the same shape from inside a node in its place. `later` are the nodes after
    /// it. Returns whether one would do.
    fn hoist(&mut self, node: &Node, later: &[Node]) -> Result<bool, Stop> {
        let inside = later.iter().take_while(|other| other.path.starts_with(&node.path));
        let twins: Vec<_> = inside.filter(|other| other.shape == node.shape).collect();
        // Halving gets through a deep value in few attempts.
        let mut at = twins.len();
        while at > 0 {
            at = if at <= MOST_PAIRED { at - 1 } else { at / 2 };
            let inner = self.best.at(&twins[at].path).clone();
            if self.attempt(|input| *input.at_mut(&node.path) = inner)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries each earlier variant in place of a node, with the fields that the two share.
    fn recast(&mut self, node: &Node) -> Result<(), Stop> {
        let value = self.best.at(&node.path);
        let &Value::Variant(index, _) = value else { return Ok(()) };
        let mut words = Vec::new();
        self.grammar.encode(node.shape, value, &mut words);
        for earlier in 0..index {
            let simpler = self.grammar.as_variant(node.shape, &words, earlier);
            if simpler.size() <= self.best.at(&node.path).size()
                && self.attempt(|input| *input.at_mut(&node.path) = simpler)?
            {
                break;
            }
        }
        Ok(())
    }

    /// Removes the same runs of items from each of `lists`, from long runs down to single items.
    fn shorten(&mut self, lists: &[&Node]) -> Result<(), Stop> {
        let Shape::List { min, .. } = self.grammar[lists[0].shape] else { return Ok(()) };
        let shortest = |input: &Value| lists.iter().map(|l| input.at(&l.path).items().len()).min();
        let mut len = shortest(&self.best).unwrap_or(0);
        let mut run = len;
        while run > 0 {
            let mut start = 0;
            while start + run <= len && len - run >= min {
                let remove = |input: &mut Value| {
                    for list in lists {
                        input.at_mut(&list.path).items_mut().drain(start..start + run);
                    }
                };
                // A short run may start anywhere, as a piece of syntax does.
                let stride = if run <= SHORT_RUN { 1 } else { run };
                if self.attempt(remove)? { len -= run } else { start += stride }
            }
            run = if run <= SHORT_RUN { run - 1 } else { (run / 2).max(SHORT_RUN) };
        }
        Ok(())
    }

    fn integers(&mut self, all: &[(Node, IntRange)]) -> Result<(), Stop> {
        for (node, _) in all {
            let value = self.best.at(&node.path).clone();
            let equal: Vec<_> =
                all.iter().filter(|(n, _)| *self.best.at(&n.path) == value).collect();
            if equal.len() > 1 && equal[0].0.path == node.path {
                self.simplify(&equal)?;
            }
        }
        all.iter().try_for_each(|one| self.simplify(&[one]))?;

        let numbers = all.iter().filter(|(_, range)| range.kind != IntKind::Char);
        let numbers: Vec<_> = numbers.take(MOST_PAIRED).collect();
        for (at, first) in numbers.iter().enumerate() {
            numbers[at + 1..].iter().try_for_each(|second| self.lower(&[first, second]))?;
        }
        if numbers.len() > 2 { self.lower(&numbers) } else { Ok(()) }
    }

    /// Gives equal integers the first simple value that works, or else lowers them.
    fn simplify(&mut self, group: &[&(Node, IntRange)]) -> Result<(), Stop> {
        let (first, range) = group[0];
        let current = self.best.at(&first.path).ordinal();
        for simple in range.simple_values() {
            let set = |input: &mut Value| {
                for (node, range) in group {
                    *input.at_mut(&node.path) = Value::Int(range.clamp(simple));
                }
            };
            let fits = group.iter().all(|(_, other)| other == range);
            if simple == current || (fits && self.attempt(set)?) {
                return Ok(());
            }
        }
        self.lower(group)
    }

    /// Moves integers towards their origins by the same amount, in ever smaller steps.
    fn lower(&mut self, group: &[&(Node, IntRange)]) -> Result<(), Stop> {
        let room = |input: &Value| {
            let gaps = group.iter().map(|(node, range)| range.room(input.at(&node.path).ordinal()));
            gaps.min().unwrap_or(0)
        };
        let mut step = room(&self.best);
        while step > 0 {
            let lower = |input: &mut Value| {
                for (node, range) in group {
                    let value = input.at_mut(&node.path);
                    *value = Value::Int(range.towards_origin(value.ordinal(), step));
                }
            };
            step = if self.attempt(lower)? { step.min(room(&self.best)) } else { step / 2 };
        }
        Ok(())
    }

    /// Tries simpler values for a float. One is simpler if it prints shorter, or as short and is
    /// smaller.
    fn float(&mut self, node: &Node, (min, max): (f64, f64), single: bool) -> Result<(), Stop> {
        let Value::Float(current) = *self.best.at(&node.path) else { return Ok(()) };
        let narrow = |x: f64| if single { f64::from(x as f32) } else { x };
        let complexity = |x: f64| {
            let text = if single { format!("{:?}", x as f32) } else { format!("{x:?}") };
            (!x.is_finite(), text.contains('e'), text.len(), x.abs().to_bits())
        };
        if current.is_nan()
            && current.to_bits() != f64::NAN.to_bits()
            && self.attempt(|input| *input.at_mut(&node.path) = Value::Float(f64::NAN))?
        {
            return Ok(());
        }
        let rounded = (0..16).flat_map(|digits| format!("{current:.digits$e}").parse());
        let scaled = [1e-100, 1e-10, 0.1, 1e10, 10.0].map(|factor| current * factor);
        let small = [0.0, 1.0, -1.0, 0.5, 1.5, -0.5, -1.5, 0.25, 0.75];
        let candidates = small.into_iter().chain([current.trunc(), current.abs(), current.fract()]);
        for candidate in candidates.chain(rounded).chain(scaled).map(narrow) {
            let is_simpler =
                (min..=max).contains(&candidate) && complexity(candidate) < complexity(current);
            if is_simpler
                && self.attempt(|input| *input.at_mut(&node.path) = Value::Float(candidate))?
            {
                break;
            }
        }
        Ok(())
    }
}
