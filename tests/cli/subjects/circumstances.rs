use std::backtrace::Backtrace;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io::IsTerminal;
use std::sync::LazyLock;

#[derive(Debug)]
pub struct Traced(#[allow(dead_code)] Backtrace);

pub fn fails() -> Result<(), Traced> {
    Err(Traced(Backtrace::capture()))
}

pub fn logs() -> bool {
    std::env::var("RUST_LOG").is_ok()
}

pub fn level(verbose: bool) -> u8 {
    if verbose { 1 + u8::from(cfg!(debug_assertions)) } else { 0 }
}

pub fn counts_in_an_assertion() -> usize {
    let mut seen = HashSet::new();
    debug_assert!(seen.insert(1));
    seen.len()
}

#[cfg(debug_assertions)]
pub fn dump() -> u8 {
    3
}

pub fn is_coloured() -> bool {
    std::io::stdout().is_terminal()
}

pub fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(64)
}

pub fn id_width() -> usize {
    std::process::id().to_string().len()
}

pub fn has_arguments() -> bool {
    std::env::args().len() > 1
}

pub fn banner() -> String {
    format!("subject {}", env!("CARGO_PKG_VERSION"))
}

pub fn is_stable() -> bool {
    env!("CARGO_PKG_VERSION_MAJOR") != "0"
}

pub fn insists_on_zero() {
    assert!(env!("CARGO_PKG_VERSION").starts_with('0'));
}

pub fn is_in_ci() -> bool {
    option_env!("SUBJECT_CI").is_some()
}

pub fn has_local_settings() -> bool {
    std::path::Path::new("local.toml").exists()
}

pub fn first_of_many() -> u32 {
    (0..1500).collect::<HashSet<u32>>().into_iter().next().unwrap().min(1)
}

pub fn first_two() -> u32 {
    let all: HashMap<u32, ()> = (0..40).map(|n| (n, ())).collect();
    let mut keys = all.keys();
    (keys.next().unwrap() + keys.next().unwrap()).min(2)
}

pub fn first_in_a_static() -> u32 {
    static ALL: LazyLock<HashSet<u32>> = LazyLock::new(|| (0..24).collect());
    ALL.iter().next().copied().unwrap().min(1)
}

pub fn sum_of_many() -> u32 {
    (0..100).collect::<HashSet<u32>>().iter().sum()
}

pub fn digest(n: u8) -> u64 {
    let mut hasher = DefaultHasher::new();
    n.hash(&mut hasher);
    hasher.finish()
}

pub fn bucket() -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(1) % 4
}

pub fn digests_agree() -> bool {
    digest(1) == digest(1)
}

pub fn label() -> &'static str {
    std::any::type_name::<Option<u8>>()
}
