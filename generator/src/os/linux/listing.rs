//! Varies what a file system may answer as it likes, so that no test asserts it: the order of a
//! folder's entries, and a file's times, owner and default permissions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::calls::PASS;
use crate::util;

/// Where a `linux_dirent64` has its length and its name.
const LENGTH: std::ops::Range<usize> = 16..18;
const NAME: usize = 19;
/// A file is older by so many seconds for each step of the perturbation: a little over 40 days.
const AGEING: i64 = 3_500_017;

static PERTURBATION: AtomicU64 = AtomicU64::new(0);

/// Under perturbation zero, entries come in the order of their names.
pub fn perturb_files(perturbation: u64) {
    PERTURBATION.store(perturbation, Relaxed);
    let mask = [0o022, 0o077, 0o002][perturbation as usize % 3];
    // SAFETY: the call takes only a number, and cannot fail.
    unsafe { libc::syscall(libc::SYS_umask, mask, 0, 0, 0, 0, PASS) };
}

/// Reorders the records that `getdents64` gave.
pub fn reorder(buffer: &mut [u8]) {
    let mut records = Vec::new();
    let mut rest = &*buffer;
    while let Some(&[first, second]) = rest.get(LENGTH)
        && let Some(record) = rest.split_off(..u16::from_ne_bytes([first, second]).into())
    {
        records.push((record[NAME..].split(|&byte| byte == 0).next().unwrap_or_default(), record));
    }
    match PERTURBATION.load(Relaxed) {
        0 => records.sort(),
        1 => records.sort_by(|a, b| b.cmp(a)),
        seed => records.sort_by_cached_key(|(name, _)| {
            util::stable_hash([&seed.to_le_bytes(), *name, &seed.to_be_bytes()].concat())
        }),
    }
    let reordered: Vec<u8> = records.into_iter().flat_map(|(_, record)| record).copied().collect();
    buffer[..reordered.len()].copy_from_slice(&reordered);
}

/// Changes what `statx` gave. Two files that were one still are.
pub fn disguise(file: &mut libc::statx) {
    let step = (PERTURBATION.load(Relaxed) % 256) as u32;
    for time in [&mut file.stx_atime, &mut file.stx_btime, &mut file.stx_ctime, &mut file.stx_mtime]
    {
        time.tv_sec -= i64::from(step) * AGEING;
    }
    for number in
        [&mut file.stx_uid, &mut file.stx_gid, &mut file.stx_dev_minor, &mut file.stx_blksize]
    {
        *number = number.wrapping_add(step);
    }
    file.stx_ino = file.stx_ino.wrapping_add(step.into());
    file.stx_blocks += u64::from(step);
    if u32::from(file.stx_mode) & libc::S_IFMT == libc::S_IFDIR {
        file.stx_size += u64::from(step);
        file.stx_nlink += step;
    }
}
