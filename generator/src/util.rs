//! Small helpers that several stages share.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};

/// A hash that stays the same between runs, platforms and releases.
pub fn stable_hash(bytes: impl AsRef<[u8]>) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes.as_ref())
}

/// Resolves `.` and `..` without asking the file system, so that one file has one name.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir if normal.pop() => {}
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

/// A path as the user would type it in the current folder.
pub fn shown_path(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a working file, and any folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| std::fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Empties a working folder, or creates it.
pub fn fresh_folder(path: &Path) -> Result<()> {
    let removed = if path.exists() { std::fs::remove_dir_all(path) } else { Ok(()) };
    let created = removed.and_then(|()| std::fs::create_dir_all(path));
    created.with_context(|| format!("cannot prepare {}", path.display()))
}

/// Does two things at once.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Applies `work` to each item, with a thread for each of `hands`. Results keep the items' order.
pub fn in_parallel<H: Send, T: Send, R: Send>(
    hands: &mut [H],
    items: Vec<T>,
    work: impl Fn(&mut H, T) -> R + Sync,
) -> Vec<R> {
    let wanted = items.len();
    let (queue, results) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("no thread panics with the queue").next();
    let serve = |hand: &mut H| {
        while let Some((at, item)) = next() {
            let result = work(hand, item);
            results.lock().expect("no thread panics with the results").push((at, result));
        }
    };
    std::thread::scope(|scope| {
        let mut hands = hands.iter_mut().take(wanted);
        let own = hands.next();
        hands.for_each(|hand| drop(scope.spawn(|| serve(hand))));
        own.map(serve)
    });
    let mut results = results.into_inner().expect("the threads have ended");
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Text from the user's code, with whatever could steer a terminal spelled out.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// As `printable`, but line breaks stay.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// The distinct names, from the one most like `wanted`. A path also counts by its last name.
pub fn nearest_first<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let likeness = |path: &str| {
        let last = path.rsplit("::").next().unwrap_or(path);
        strsim::jaro_winkler(wanted, path).max(strsim::jaro_winkler(wanted, last))
    };
    let mut names: Vec<_> = names.collect();
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)).then(a.cmp(b)));
    names.dedup();
    names
}

/// "1 test", "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// As `in_parallel`, but each item always goes to the same worker, in turn, however many `threads`
/// there are. What a worker keeps from its earlier items is then the same in every run.
pub fn in_rotation<H: Send, T: Send, R: Send>(
    workers: &mut [H],
    threads: usize,
    items: Vec<T>,
    work: impl Fn(&mut H, T) -> R + Sync,
) -> Vec<R> {
    let count = workers.len();
    let mut queues: Vec<_> = workers.iter_mut().map(|worker| (worker, Vec::new())).collect();
    for (at, item) in items.into_iter().enumerate() {
        queues[at % count].1.push((at, item));
    }
    queues.retain(|(_, queue)| !queue.is_empty());
    let done = in_parallel(&mut vec![(); threads], queues, |(), (worker, queue)| {
        Vec::from_iter(queue.into_iter().map(|(at, item)| (at, work(worker, item))))
    });
    let mut results: Vec<_> = done.into_iter().flatten().collect();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
