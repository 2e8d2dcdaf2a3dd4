//! Finds a progress measure from the changes that transitions make (Schmidt, TACAS 2004).
//!
//! A state is seen as a vector. Each change in a maximal linearly independent set gets the offset
//! 1, and any other the offset that its linear combination implies. That fixes a weight for each
//! component, so the measure is a function of the state alone, even where the changes were misjudged.

use num_integer::Integer;
use num_rational::Ratio;
use num_traits::{CheckedDiv, CheckedMul, CheckedSub, One, Zero};
use rand::SeedableRng;

use crate::random::{Random, RngExt};

/// How many independent sets are tried.
const CHOICES: usize = 24;

/// An exact fraction. Each operation is checked, and a choice that overflows is skipped.
type Rational = Ratio<i128>;

/// A weighted sum of the components of a state. The default is zero everywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    weights: Vec<i64>,
}

/// A measure that has been tried, with the order of the changes that gave it.
struct Candidate<'a> {
    measure: Measure,
    cost: (u64, u64),
    order: Vec<&'a (Vec<i64>, u64)>,
}

impl Measure {
    /// The best of several measures, for transitions that each add a constant vector to the state.
    /// Each change comes with how often it occurs, so that regress edges can be kept rare.
    ///
    /// # Panics
    ///
    /// If the changes differ in length.
    pub fn of_changes(changes: &[(Vec<i64>, u64)], seed: u64) -> Self {
        assert!(changes.iter().all(|(change, _)| change.len() == changes[0].0.len()));
        let mut random = Random::seed_from_u64(seed);
        let mut order = Vec::from_iter(changes);
        order.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut best: Option<Candidate> = None;
        for choice in 0..CHOICES {
            if let Some(measure) = Self::solve(order.iter().map(|(change, _)| (&change[..], 1))) {
                let cost = measure.cost(changes);
                if best.as_ref().is_none_or(|best| cost < best.cost) {
                    best = Some(Candidate { measure, cost, order: order.clone() });
                }
            }
            match &best {
                Some(Candidate { cost: (0, 0), .. }) => break,
                // The earliest changes get a positive offset, so a change that lags moves to the
                // front.
                Some(Candidate { measure, order: good, .. }) if choice % 3 != 2 => {
                    order.clone_from(good);
                    let lags = |at: &usize| measure.progress(&order[*at].0) <= 0;
                    let lagging: Vec<_> = (0..order.len()).filter(lags).collect();
                    order[..=*random.pick(&lagging).unwrap_or(&0)].rotate_right(1);
                }
                _ => random.sample(&mut order, usize::MAX),
            }
        }
        best.map(|best| best.measure).unwrap_or_default()
    }

    /// A measure that no change lowers. It is constant on every cycle, and so may be constant.
    pub(super) fn monotone(changes: &[(Vec<i64>, u64)]) -> Self {
        let all = || changes.iter().map(|(change, _)| &change[..]);
        let mut level = Vec::new();
        loop {
            let offsets = level.iter().map(|&it| (it, 0)).chain(all().map(|it| (it, 1)));
            let measure = Self::solve(offsets).unwrap_or_default();
            let before = level.len();
            level.extend(all().filter(|change| measure.progress(change) < 0));
            if level.len() == before {
                let is_constant = measure.weights.iter().all(|&weight| weight == 0);
                return if is_constant { Self::default() } else { measure };
            }
        }
    }

    /// The weight of each component. Any further component has none.
    pub fn weights(&self) -> &[i64] {
        &self.weights
    }

    /// The progress of a state, or the offset of a change. The sum wraps on overflow, and so stays
    /// a function of the state.
    #[inline]
    pub fn progress(&self, vector: &[i64]) -> i64 {
        let terms = self.weights.iter().zip(vector);
        terms.fold(0, |sum, (weight, x)| sum.wrapping_add(weight.wrapping_mul(*x)))
    }

    /// The number of edges that lower progress, and the number that leave it unchanged.
    pub(super) fn cost(&self, changes: &[(Vec<i64>, u64)]) -> (u64, u64) {
        let edges = |sign| {
            let alike = changes.iter().filter(|(change, _)| self.progress(change).signum() == sign);
            alike.fold(0, |sum: u64, (_, count)| sum.saturating_add(*count))
        };
        (edges(-1), edges(0))
    }

    /// Gives its offset to each change that is independent of those before it.
    fn solve<'a>(changes: impl Iterator<Item = (&'a [i64], i64)>) -> Option<Self> {
        // Gaussian elimination. A row is a change and then its offset, and is 1 at its pivot.
        let mut rows: Vec<(usize, Vec<Rational>)> = Vec::new();
        for (change, offset) in changes {
            let mut row: Vec<_> =
                change.iter().chain([&offset]).map(|&x| i128::from(x).into()).collect();
            for (pivot, earlier) in &rows {
                let factor: Rational = row[*pivot];
                for (x, y) in row.iter_mut().zip(earlier).take_while(|_| !factor.is_zero()) {
                    *x = less_product(*x, factor, *y)?;
                }
            }
            if let Some(pivot) = row[..change.len()].iter().position(|x| !x.is_zero()) {
                let scaled = row.iter().map(|x| x.checked_div(&row[pivot]));
                rows.push((pivot, scaled.collect::<Option<_>>()?));
            }
        }
        let mut weights = vec![Rational::zero(); rows.first()?.1.len() - 1];
        for (pivot, row) in rows.iter().rev() {
            let mut known = weights.iter().zip(row);
            weights[*pivot] =
                known.try_fold(*row.last()?, |rest, (w, x)| less_product(rest, *w, *x))?;
        }
        let scale = weights.iter().try_fold(Rational::one(), |scale, weight| {
            scale.checked_mul(&(weight.denom() / weight.denom().gcd(scale.numer())).into())
        })?;
        let whole = weights.iter().map(|w| w.checked_mul(&scale)?.to_integer().try_into().ok());
        Some(Self { weights: whole.collect::<Option<_>>()? })
    }
}

/// Computes `x − a·b`. Most entries are zero, and skipping them saves finding a common divisor.
fn less_product(x: Rational, a: Rational, b: Rational) -> Option<Rational> {
    if a.is_zero() || b.is_zero() { Some(x) } else { x.checked_sub(&a.checked_mul(&b)?) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(changes: &[(&[i64], u64)]) -> Vec<i64> {
        let changes: Vec<_> = changes.iter().map(|(change, n)| (change.to_vec(), *n)).collect();
        let measure = Measure::of_changes(&changes, 1);
        changes.iter().map(|(change, _)| measure.progress(change)).collect()
    }

    #[test]
    fn a_cycle_goes_back_once_where_that_is_rarest() {
        assert_eq!(offsets(&[(&[-1, 1, 0], 5), (&[0, -1, 1], 2), (&[1, 0, -1], 9)]), [1, -2, 1]);
    }

    #[test]
    fn fractions_are_exact_and_scaled_to_whole_numbers() {
        assert_eq!(offsets(&[(&[3, 0], 9), (&[0, 7], 9), (&[1, 1], 1)]), [21, 21, 10]);
    }

    #[test]
    fn the_commonest_changes_give_way_to_a_choice_with_no_regress() {
        let found = offsets(&[(&[1, 0], 9), (&[0, 1], 9), (&[1, -2], 1)]);
        assert!(found.iter().all(|&offset| offset > 0), "{found:?}");
    }

    #[test]
    fn a_monotone_measure_keeps_only_what_is_on_no_cycle() {
        let toggle = [(vec![1, 0], 9), (vec![-1, 0], 9)];
        assert_eq!(Measure::monotone(&toggle), Measure::default());
        let with_a_counter = [&toggle[..], &[(vec![0, 2], 1)]].concat();
        assert_eq!(Measure::monotone(&with_a_counter).weights(), [0, 1]);
    }

    #[test]
    fn what_cannot_be_solved_gives_a_constant() {
        assert_eq!(Measure::of_changes(&[], 1), Measure::default());
        let a = i64::MAX;
        let b = i64::MAX - 1;
        let c = i64::MAX - 2;
        assert_eq!(offsets(&[(&[a, 0, 0], 1), (&[0, b, 0], 1), (&[0, 0, c], 1)]), [0; 3]);
    }
}
