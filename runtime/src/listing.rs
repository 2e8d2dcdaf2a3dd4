//! Varies what a file system may answer as it likes, so that no test asserts it: the order of a
//! folder's entries, and a file's times and owner.

use std::cmp::Reverse;

/// A file is older by so many seconds for each step of the perturbation: a little over 40 days.
const AGEING: u64 = 3_500_017;
/// The values of `umask` that perturbations take in turn.
pub const MASKS: [u16; 3] = [0o022, 0o077, 0o002];
const TYPE_BITS: u16 = 0o170_000;
const FOLDER: u16 = 0o040_000;

/// A number in a C struct, as its offset and its size in bytes.
pub type Field = (usize, usize);

/// Where the system's description of a file has its numbers.
#[derive(Debug, PartialEq)]
pub struct Layout {
    /// The size of the struct.
    pub len: usize,
    /// The offset of the 16 bits of its type and permissions.
    pub mode: usize,
    /// The seconds of each of its times.
    pub times: [Field; 4],
    /// Its owner, group, device, size of a block, inode and number of blocks.
    pub numbers: [Field; 6],
    /// Its size and its number of links, which vary only for a folder.
    pub of_a_folder: [Field; 2],
}

/// Linux's `struct statx`.
pub const STATX: Layout = Layout {
    len: 256,
    mode: 28,
    times: [(64, 8), (80, 8), (96, 8), (112, 8)],
    numbers: [(20, 4), (24, 4), (140, 4), (4, 4), (32, 8), (48, 8)],
    of_a_folder: [(40, 8), (16, 4)],
};

/// The `struct stat` of macOS.
pub const APPLE_STAT: Layout = Layout {
    len: 144,
    mode: 4,
    times: [(32, 8), (80, 8), (64, 8), (48, 8)],
    numbers: [(16, 4), (20, 4), (0, 4), (112, 4), (8, 8), (104, 8)],
    of_a_folder: [(96, 8), (6, 2)],
};

/// Sorts a folder's entries. Under perturbation zero, they come in the order of their names.
pub fn reorder<T>(entries: &mut [T], name: impl Fn(&T) -> &[u8], perturbation: u64) {
    let mix = |hash: u64, &byte: &u8| {
        (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    match perturbation {
        0 => entries.sort_by_cached_key(|it| name(it).to_vec()),
        1 => entries.sort_by_cached_key(|it| Reverse(name(it).to_vec())),
        seed => entries.sort_by_cached_key(|it| name(it).iter().chain(&[0]).fold(seed, mix)),
    }
}

/// Changes the description of a file, on a little-endian machine. Two files that were one still are.
pub fn disguise(file: &mut [u8], layout: &Layout, perturbation: u64) {
    let step = perturbation % 256;
    let mode = u16::from_le_bytes([file[layout.mode], file[layout.mode + 1]]);
    let of_a_folder = layout.of_a_folder.iter().filter(|_| mode & TYPE_BITS == FOLDER);
    let times = layout.times.iter().map(|field| (field, (step * AGEING).wrapping_neg()));
    let numbers = layout.numbers.iter().chain(of_a_folder).map(|field| (field, step));
    for (&(at, len), change) in times.chain(numbers) {
        let mut word = [0; 8];
        word[..len].copy_from_slice(&file[at..][..len]);
        let changed = u64::from_le_bytes(word).wrapping_add(change).to_le_bytes();
        file[at..][..len].copy_from_slice(&changed[..len]);
    }
}

#[test]
fn perturbations_give_three_entries_every_order() {
    let order = |perturbation| {
        let mut names = ["b", "c", "a"];
        reorder(&mut names, |name| name.as_bytes(), perturbation);
        names.concat()
    };
    assert_eq!([order(0), order(1)], ["abc", "cba"]);
    assert_eq!(std::collections::BTreeSet::from_iter((2..40).map(order)).len(), 6);
}
