//! Conditions that are decided somewhere else.

use std::collections::BTreeMap;

fn is_docked(offset: i64, drift: i64) -> bool {
    offset / 4 == 250_017 && drift == -(offset % 1_000)
}

/// Stored results of a helper and of comparisons.
pub fn airlock(offset: i64, drift: i64, inner: u32, outer: u32) -> u8 {
    let docked = is_docked(offset, drift);
    let level = u64::from(inner) == 3 * u64::from(outer) + 11;
    let safe = inner > 90_000;
    let may_open = docked & level & safe;
    if may_open { 1 } else { 0 }
}

/// A flag that each turn of a loop can clear.
pub fn is_ramp(samples: &[u32]) -> u8 {
    if samples.len() < 9 {
        return 0;
    }
    let mut rising = true;
    for (at, &sample) in (0..).zip(samples) {
        rising &= u64::from(sample) == 70_001 + 313 * at;
    }
    if rising { 1 } else { 2 }
}

/// The same over an array, with an assignment.
pub fn combination(dials: [u16; 8]) -> u8 {
    let mut opens = true;
    for (at, dial) in (1..).zip(dials) {
        if dial / 3 != at * 2_003 {
            opens = false;
        }
    }
    if opens { 1 } else { 0 }
}

/// Two look-ups, of which the second takes its key from the first.
pub fn redirect(links: &BTreeMap<u64, u64>, from: u64) -> u8 {
    let Some(&next) = links.get(&(from ^ 0xdead_0000)) else { return 0 };
    match links.get(&next.wrapping_add(4_096)) {
        None => 1,
        Some(&last) if last == from && from > 1 << 40 => 2,
        Some(_) => 3,
    }
}

/// A property of a whole slice.
pub fn podium(scores: &[u32]) -> u8 {
    if scores.len() != 7
        || scores.windows(2).any(|pair| u64::from(pair[0]) < u64::from(pair[1]) + 50)
    {
        0
    } else if scores.iter().map(|&score| u64::from(score)).sum::<u64>() == 77_777
        && scores[6] > 9_000
    {
        1
    } else {
        2
    }
}
