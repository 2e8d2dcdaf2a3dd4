//! Systems of linear conditions over the integers.

use std::ops::RangeInclusive;

use crate::random::{Random, RngExt};

const MOST_RELAXATIONS: u32 = 200;

/// A move, given as how much it changes each quantity of a system.
pub(super) type Direction = Vec<i128>;

/// Adds a multiple of a direction to a point. Returns `None` on overflow.
pub(super) fn add(to: &mut [i128], times: i128, direction: &[i128]) -> Option<()> {
    to.iter_mut().zip(direction).try_for_each(|(value, step)| {
        *value = value.checked_add(times.checked_mul(*step)?)?;
        Some(())
    })
}

/// Combines the directions by Euclid's algorithm until at most one changes `quantity`, and removes
/// and returns that one. The others then span every move that leaves the quantity as it is.
pub(super) fn eliminate(basis: &mut Vec<Direction>, quantity: usize) -> Option<Direction> {
    loop {
        let changing = (0..basis.len()).filter(|&at| basis[at][quantity] != 0);
        let pivot =
            basis.swap_remove(changing.min_by_key(|&at| basis[at][quantity].unsigned_abs())?);
        basis.retain_mut(|other| {
            let times = other[quantity].checked_div(pivot[quantity]).and_then(i128::checked_neg);
            times.and_then(|times| add(other, times, &pivot)).is_some()
        });
        if basis.iter().all(|other| other[quantity] == 0) {
            return Some(pivot);
        }
        basis.push(pivot);
    }
}

/// Moves a point until each quantity is within its limits, by projecting it past one broken limit
/// after another (Motzkin and Schoenberg, 1954). Returns whether it got there.
pub(super) fn relax(
    point: &mut [i128],
    basis: &[Direction],
    limits: &[RangeInclusive<i128>],
    random: &mut Random,
) -> bool {
    for _ in 0..MOST_RELAXATIONS {
        let first = random.below(point.len());
        let Some(broken) =
            (first..point.len()).chain(0..first).find(|&at| !limits[at].contains(&point[at]))
        else {
            return true;
        };
        let need = point[broken].clamp(*limits[broken].start(), *limits[broken].end()) as f64
            - point[broken] as f64;
        // Moving along one direction alone finds corners that rounding the whole move would miss.
        let is_partial = random.one_in(2);
        let useful: Vec<_> = basis.iter().filter(|one| one[broken] != 0).collect();
        let chosen = if is_partial {
            random.pick(&useful).map_or(&[][..], std::slice::from_ref)
        } else {
            &useful
        };
        let norm: f64 = chosen.iter().map(|one| (one[broken] as f64).powi(2)).sum();
        let overshoot = 1.0 + random.below(3) as f64 / 4.0;
        for direction in chosen {
            let times = overshoot * need * direction[broken] as f64 / norm;
            let times = if is_partial { times.abs().ceil().copysign(times) } else { times.round() };
            if add(point, times as i128, direction).is_none() {
                return false;
            }
        }
        if useful.is_empty() {
            return false;
        }
    }
    false
}

#[test]
fn an_equation_is_solved_within_limits() {
    use rand::SeedableRng;
    // The quantities are x, y and 6x + 10y − 1002, which has to be zero.
    let mut basis = vec![vec![1, 0, 6], vec![0, 1, 10]];
    let mut point = [0, 0, -1002];
    let pivot = eliminate(&mut basis, 2).unwrap();
    assert_eq!((pivot[2].abs(), basis.len()), (2, 1));
    add(&mut point, 1002 / pivot[2], &pivot).unwrap();
    assert!(relax(&mut point, &basis, &[50..=60, 0..=1000, 0..=0], &mut Random::seed_from_u64(1)));
    assert_eq!(6 * point[0] + 10 * point[1], 1002);
    assert!((50..=60).contains(&point[0]));
}
