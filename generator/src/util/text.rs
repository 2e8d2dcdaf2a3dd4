//! Small operations on text that several stages share.

/// Text from the user's code, with whatever could steer a terminal spelled out.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Text from the user's code as [`printable`] gives it, but with its line breaks.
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

/// A hash that stays the same between runs, platforms and releases.
pub fn stable_hash(bytes: impl AsRef<[u8]>) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes.as_ref())
}

/// Whether both are integers, and the second is one more.
pub fn are_successive(first: &str, second: &str) -> bool {
    let number = |text: &str| text.replace('_', "").parse::<i128>().ok();
    number(first).and_then(|n| n.checked_add(1)).is_some_and(|next| number(second) == Some(next))
}
