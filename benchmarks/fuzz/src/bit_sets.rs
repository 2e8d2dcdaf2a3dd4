//! Sequences of calls on two `FixedBitSet`s. Each index is in range, as the crate requires.

use std::hint::black_box;

use fixedbitset::FixedBitSet;

/// The most bits in a set, which is several of the widest blocks.
const MOST_BITS: usize = 1024;

/// Each five bytes are a call and two numbers.
pub fn calls(data: &[u8]) {
    let (mut set, mut other) = (FixedBitSet::new(), FixedBitSet::default());
    for bytes in data.chunks_exact(5) {
        let number = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let [a, b] = [1, 3].map(|at| usize::from(number(at)) % MOST_BITS);
        match bytes[0] / 16 {
            0 => std::mem::swap(&mut set, &mut other),
            1 => resize(&mut set, bytes[0], a, b),
            2 if !set.is_empty() => change_a_bit(&mut set, bytes[0], a, b),
            3 => use_a_range(&mut set, bytes[0], a, b),
            4 => combine(&mut set, &other, bytes[0]),
            5 => compare(&set, &other, bytes[0]),
            _ => read(&set, bytes[0], a),
        }
    }
}

fn resize(set: &mut FixedBitSet, call: u8, a: usize, b: usize) {
    match call % 7 {
        0 => *set = FixedBitSet::with_capacity(a),
        1 => *set = FixedBitSet::with_capacity_and_blocks(a, [b, !b]),
        2 => *set = FixedBitSet::from_iter([a, b]),
        3 => set.grow(a),
        4 => set.grow_and_insert(a),
        5 => set.extend([a, b]),
        _ => set.clear(),
    }
}

fn change_a_bit(set: &mut FixedBitSet, call: u8, a: usize, b: usize) {
    let [a, b] = [a, b].map(|bit| bit % set.len());
    match call % 6 {
        0 => set.insert(a),
        1 => set.remove(a),
        2 => _ = set.put(a),
        3 => set.toggle(a),
        4 => set.set(a, b % 2 == 1),
        _ => set.copy_bit(a, b),
    }
}

fn use_a_range(set: &mut FixedBitSet, call: u8, a: usize, b: usize) {
    let [a, b] = [a, b].map(|end| end % (set.len() + 1));
    let range = a.min(b)..a.max(b);
    match call % 8 {
        0 => set.insert_range(range),
        1 => set.remove_range(range),
        2 => set.toggle_range(range),
        3 => set.set_range(range, a < b),
        4 => _ = black_box(set.count_ones(range)),
        5 => _ = black_box(set.count_zeroes(range)),
        6 => _ = black_box(set.contains_all_in_range(range)),
        _ => _ = black_box(set.contains_any_in_range(range)),
    }
}

fn combine(set: &mut FixedBitSet, other: &FixedBitSet, call: u8) {
    match call % 8 {
        0 => set.union_with(other),
        1 => set.intersect_with(other),
        2 => set.difference_with(other),
        3 => set.symmetric_difference_with(other),
        4 => *set = &*set & other,
        5 => *set = &*set | other,
        6 => *set = &*set ^ other,
        _ => set.clone_from(other),
    }
}

fn compare(set: &FixedBitSet, other: &FixedBitSet, call: u8) {
    black_box(match call % 12 {
        0 => set.union(other).count(),
        1 => set.intersection(other).count(),
        2 => set.difference(other).count(),
        3 => set.symmetric_difference(other).count(),
        4 => set.union_count(other),
        5 => set.intersection_count(other),
        6 => set.difference_count(other),
        7 => set.symmetric_difference_count(other),
        8 => set.is_disjoint(other).into(),
        9 => set.is_subset(other).into(),
        10 => set.is_superset(other).into(),
        _ => (set == other).into(),
    });
}

fn read(set: &FixedBitSet, call: u8, bit: usize) {
    black_box(match call % 11 {
        0 => set.contains(bit).into(),
        1 => set.is_clear().into(),
        2 => set.is_full().into(),
        3 => set.minimum().unwrap_or(0),
        4 => set.maximum().unwrap_or(0),
        5 => set.ones().sum(),
        6 => set.ones().rev().sum(),
        7 => set.zeroes().sum(),
        8 => set.clone().into_ones().sum(),
        9 => set.clone().into_ones().rev().sum(),
        _ => set.to_string().len(),
    });
}
