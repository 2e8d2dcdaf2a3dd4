//! Applies the perturbation to what the kernel says of files, and to their default permissions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sbst::listing::{self, MASKS, STATX};

use super::calls::PASS;

/// Where a `linux_dirent64` has its length and its name.
const LENGTH: std::ops::Range<usize> = 16..18;
const NAME: usize = 19;

static PERTURBATION: AtomicU64 = AtomicU64::new(0);

pub fn perturb_files(perturbation: u64) {
    PERTURBATION.store(perturbation, Relaxed);
    let mask = libc::c_uint::from(MASKS[perturbation as usize % MASKS.len()]);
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
    listing::reorder(&mut records, |(name, _)| name, PERTURBATION.load(Relaxed));
    let reordered: Vec<u8> = records.into_iter().flat_map(|(_, record)| record).copied().collect();
    buffer[..reordered.len()].copy_from_slice(&reordered);
}

/// Changes what `statx` gave.
pub fn disguise(file: &mut [u8; STATX.len]) {
    listing::disguise(file, &STATX, PERTURBATION.load(Relaxed));
}

#[test]
fn the_runtime_knows_the_layout_of_statx() {
    macro_rules! offsets {
        ($($field:ident)*) => { [$(std::mem::offset_of!(libc::statx, $field)),*] };
    }
    assert_eq!([STATX.len, STATX.mode], [size_of::<libc::statx>(), offsets!(stx_mode)[0]]);
    assert_eq!(STATX.times.map(|it| it.0), offsets!(stx_atime stx_btime stx_ctime stx_mtime));
    assert_eq!(STATX.of_a_folder.map(|it| it.0), offsets!(stx_size stx_nlink));
    assert_eq!(
        STATX.numbers.map(|it| it.0),
        offsets!(stx_uid stx_gid stx_dev_minor stx_blksize stx_ino stx_blocks)
    );
}
