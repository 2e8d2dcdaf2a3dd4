use std::hint::black_box;
use std::sync::Mutex;

pub fn spins(n: u8) -> u8 {
    while black_box(n) == 17 {}
    n
}

pub fn deadlocks(n: u8) -> u8 {
    let lock = Mutex::new(n);
    let held = lock.lock().unwrap();
    if n == 40 { *lock.lock().unwrap() } else { *held }
}

pub fn recurses(n: u8) -> u64 {
    if n == 200 { black_box(recurses(n)) + 1 } else { 0 }
}

pub fn exits(word: &str) -> usize {
    if word == "bye" {
        std::process::exit(0);
    }
    if word == "after" { 1 } else { 0 }
}

pub fn aborts(n: i64) -> bool {
    if n < 0 {
        std::process::abort();
    }
    n == 77_777
}

pub fn segfaults(n: u8) -> u8 {
    if n == 9 { unsafe { black_box(8 as *const u8).read_volatile() } } else { n }
}

pub fn allocates(huge: bool) -> usize {
    black_box(vec![1u8; if huge { 1 << 40 } else { 1 }]).len()
}

pub fn leaks(n: u64) -> bool {
    black_box(vec![1u8; 1 << 20].leak());
    n / 1000 == 123_456
}

pub fn overflows(a: u8, b: u8) -> u8 {
    if a > b { sum(a, b) } else { 0 }
}

pub fn sum(a: u8, b: u8) -> u8 {
    a + b
}

pub fn insists(n: u16) -> u16 {
    assert!(n != 500, "\"{n}\" is\u{1b}[31m */ reserved\nfor now");
    n
}

/// # Panics
///
/// If there is no such item.
pub fn documented(items: &[u8], at: usize) -> u8 {
    items[at] + 255
}

pub fn poisons(n: u8) -> u8 {
    static LAST: Mutex<u8> = Mutex::new(0);
    let mut last = LAST.lock().unwrap();
    assert!(n < 128);
    *last = n;
    if n == 101 { 1 } else { 0 }
}

pub fn floods(n: u8) -> bool {
    if n == 3 {
        println!("{}", "test result: FAILED.\n".repeat(50_000));
        eprint!("{}", ".".repeat(500_000));
    }
    n == 4
}

pub fn on_a_thread(n: u32) -> bool {
    std::thread::spawn(move || n == 987_654).join().unwrap()
}

pub fn is_slow(n: u32) -> u32 {
    let mut sum = 0u32;
    for step in 0..n % 4_000_000 {
        sum = sum.wrapping_add(black_box(step));
    }
    sum
}
