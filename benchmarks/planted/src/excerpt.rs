//! Shortens text for previews and notifications.

const ELLIPSIS: &str = "...";

/// Returns `text` in at most `limit` bytes, ending in `...` if anything was left out.
///
/// The cut falls between two words where that is possible.
pub fn shorten(text: &str, limit: usize) -> String {
    let text = text.trim();
    if text.len() <= limit {
        return text.to_owned();
    }
    let Some(room) = limit.checked_sub(ELLIPSIS.len()) else {
        return String::new();
    };
    let head = &text[..(0..=room).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)];
    let words = head.rsplit_once(' ').map_or(head, |(words, _)| words);
    format!("{}{ELLIPSIS}", words.trim_end())
}
