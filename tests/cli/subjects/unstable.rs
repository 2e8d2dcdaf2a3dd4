use std::cell::Cell;
use std::collections::HashSet;
use std::io::Read;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

pub fn year() -> u64 {
    now() / 31_556_952
}

pub fn is_the_day() -> bool {
    now() / 86_400 % 3650 == 1
}

pub fn starting_day() -> u64 {
    static START: LazyLock<u64> = LazyLock::new(now);
    *START / 86_400
}

pub fn stamped(name: &str) -> (usize, u64) {
    (name.len(), now())
}

pub fn was_quick() -> u64 {
    Instant::now().elapsed().as_secs()
}

pub fn is_lucky() -> bool {
    unsafe extern "C" {
        fn getentropy(buffer: *mut u32, len: usize) -> i32;
    }
    let mut random = 0;
    unsafe { getentropy(&mut random, 4) };
    random == 7
}

pub fn in_hash_order() -> Vec<&'static str> {
    HashSet::from(["pear", "fig"]).into_iter().collect()
}

pub fn joined() -> String {
    HashSet::from(['a', 'b', 'c']).into_iter().collect()
}

pub fn address() -> usize {
    Box::into_raw(Box::new(1u8)) as usize
}

pub fn is_verbose(ask: bool) -> bool {
    ask && std::env::var_os("SUBJECT_VERBOSE").is_some()
}

pub fn has_settings() -> bool {
    std::path::Path::new("settings.toml").exists()
}

pub fn manifest_length() -> usize {
    std::fs::read("Cargo.toml").unwrap().len()
}

pub fn checkout() -> &'static str {
    env!("CARGO_MANIFEST_DIR")
}

pub fn checkout_length() -> usize {
    env!("CARGO_MANIFEST_DIR").len()
}

pub fn asks() -> usize {
    std::io::stdin().read(&mut [0]).unwrap()
}

static NEXT: AtomicU32 = AtomicU32::new(0);

pub fn tickets_so_far() -> u32 {
    NEXT.load(Ordering::Relaxed)
}

pub fn ticket() -> u32 {
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn is_warm() -> bool {
    thread_local!(static WARM: Cell<bool> = const { Cell::new(false) });
    WARM.replace(true)
}

pub fn detaches() {
    std::thread::spawn(|| std::thread::sleep(std::time::Duration::from_secs(60)));
}

pub fn fails_with_an_address() {
    panic!("bad pointer {:p}", Box::leak(Box::new(1u8)));
}

pub fn wave(n: u8) -> (f64, f32, f64) {
    let x = f64::from(n) + 4.0;
    (x.sin(), (x as f32).ln(), x.sqrt() / 3.0)
}

pub fn rarely_first() -> bool {
    (0..20).collect::<HashSet<u8>>().into_iter().next() == Some(0)
}

pub fn shares_a_buffer() -> usize {
    static BUFFER: std::sync::Mutex<Vec<u8>> = std::sync::Mutex::new(Vec::new());
    BUFFER.lock().unwrap().push(1);
    std::thread::sleep(std::time::Duration::from_micros(200));
    std::mem::take(&mut *BUFFER.lock().unwrap()).len()
}
