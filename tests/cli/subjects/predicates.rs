use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

pub fn prefixed(text: &str) -> bool {
    if text.starts_with("wombat") { true } else { false }
}

pub fn suffixed(bytes: &[u8]) -> Option<usize> {
    Some(bytes.strip_suffix(&[7, 201, 33, 90])?.len())
}

pub fn mentions(text: String) -> u8 {
    if let Some((before, _)) = text.trim().split_once("<=>") { before.len() as u8 } else { 0 }
}

pub fn greets(text: &str) -> u8 {
    if !text.eq_ignore_ascii_case("Hello") { 0 } else { 1 }
}

pub fn in_window(n: u64) -> u8 {
    if (900_000_000_000..900_000_000_003).contains(&n) { 1 } else { 0 }
}

pub fn listed(ids: &HashSet<u64>, prices: &BTreeMap<u32, String>, id: u64) -> u8 {
    if ids.contains(&(id ^ 0x5555_0000)) {
        return 1;
    }
    if prices.get(&(id as u32 / 3)).is_some() { 2 } else { 0 }
}

pub fn compared(a: i64, b: i32) -> u8 {
    match a.cmp(&(i64::from(b) * 3 + 1_000_003)) {
        Ordering::Less => 0,
        Ordering::Equal => 1,
        Ordering::Greater => 2,
    }
}

pub fn doubled(a: u64, b: u64) -> Option<u64> {
    a.checked_mul(b)?.checked_sub(1 << 63)
}

fn is_the_key(n: u64) -> bool {
    n / 7 == 123_456_789_012
}

pub fn unlocks(n: u64) -> u8 {
    if is_the_key(n) { 1 } else { 0 }
}

/// Methods of well-known names with other receivers must still compile, and do the same.
pub struct Queue(Vec<u8>);

impl Queue {
    fn get(&mut self, skip: usize) -> Option<u8> {
        self.0.drain(..).nth(skip)
    }

    fn contains(self, byte: u8) -> bool {
        self.0.into_iter().any(|one| one == byte)
    }
}

pub fn queued(bytes: Vec<u8>) -> bool {
    let mut queue = Queue(bytes.clone());
    queue.get(0).is_some() && Queue(bytes).contains(9)
}

/// The receiver is read before the argument changes it.
pub fn carries(mut n: u8) -> bool {
    let sum = n.checked_add(std::mem::take(&mut n));
    matches!(sum, None)
}
