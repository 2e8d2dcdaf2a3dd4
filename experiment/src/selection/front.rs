//! A selection with no budget, in which value and cost are two objectives (Zhang, Harman and Mansouri, 2007).

use sbst_search::optimise::{Front, Objectives};

use super::instance::Selection;

/// The exact front is found by trying every subset of at most so many items.
const MOST_EXACT: usize = 20;

/// A cost and a value.
pub type Point = [u64; 2];

/// The selections so far that no other beats in both value and cost.
pub struct Tradeoffs<'a> {
    selection: &'a Selection,
    front: Front<Vec<usize>, 2>,
    hypervolume: f64,
}

impl<'a> Tradeoffs<'a> {
    /// An empty front.
    pub fn new(selection: &'a Selection) -> Self {
        Self { selection, front: Front::default(), hypervolume: 0.0 }
    }

    /// The front of every selection, if the instance is small enough to try them all.
    pub fn exact(selection: &'a Selection) -> Option<Self> {
        let size = Some(selection.size()).filter(|&size| size <= MOST_EXACT)?;
        let mut all = Self::new(selection);
        for subset in 0..1u32 << size {
            all.offer_bits(&Vec::from_iter((0..size).map(|at| subset >> at & 1 == 1)));
        }
        Some(all)
    }

    /// Adds the items with these indices, if they have their dependencies. Returns their point, and whether they do.
    pub fn offer(&mut self, chosen: &[usize]) -> Result<(Point, bool), String> {
        Ok(self.offer_bits(&self.selection.bits(chosen)?))
    }

    pub(super) fn offer_bits(&mut self, bits: &[bool]) -> (Point, bool) {
        let selection = self.selection;
        let [cost, value] = [selection.sum(bits, |it| it.cost), selection.sum(bits, |it| it.value)];
        let is_feasible = selection.violation(bits).1 == 0;
        let chosen = || Vec::from_iter((0..bits.len()).filter(|&at| bits[at]));
        if is_feasible && self.front.offer(&chosen(), Objectives([cost as f64, -(value as f64)])) {
            let whole_cost: u64 = selection.items.iter().map(|it| it.cost).sum();
            self.hypervolume = self.front.hypervolume([whole_cost as f64, 0.0]);
        }
        ([cost, value], is_feasible)
    }

    /// The area that the front dominates, up to no value at the cost of every item.
    pub fn hypervolume(&self) -> f64 {
        self.hypervolume
    }

    /// The points of the front, the cheapest first.
    pub fn points(&self) -> Vec<Point> {
        self.front
            .solutions()
            .iter()
            .map(|(_, Objectives([cost, value]))| [*cost as u64, -value as u64])
            .collect()
    }

    /// The items of each point.
    pub fn selections(&self) -> Vec<&[usize]> {
        self.front.solutions().iter().map(|(chosen, _)| &chosen[..]).collect()
    }
}

#[test]
fn the_exact_front_has_no_selection_that_lacks_a_dependency() {
    let text = r#"{"kind": "next-release", "budget": 0, "requirements": [
        {"value": 1, "cost": 2}, {"value": 9, "cost": 3, "requires": [0]}, {"value": 4, "cost": 1}]}"#;
    let selection = Selection::parse(text).unwrap();
    let exact = Tradeoffs::exact(&selection).unwrap();
    assert_eq!(exact.points(), [[0, 0], [1, 4], [3, 5], [5, 10], [6, 14]]);
    assert_eq!(exact.hypervolume(), 2.0 * 4.0 + 2.0 * 5.0 + 10.0);
}
