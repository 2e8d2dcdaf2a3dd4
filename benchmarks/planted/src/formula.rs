//! Evaluates formulas over `0`, `1`, `!`, `&`, `|` and parentheses, from left to right.

const MAX_DEPTH: usize = 64;

/// Returns the value of `text`, or `None` if it is malformed or too complex.
pub fn evaluate(text: &str) -> Option<bool> {
    let mut rest = text.as_bytes();
    let value = chain(&mut rest, 0)?;
    rest.is_empty().then_some(value)
}

fn chain(rest: &mut &[u8], depth: usize) -> Option<bool> {
    let mut value = term(rest, depth)?;
    while let Some(&operator @ (b'&' | b'|')) = rest.first() {
        advance(rest);
        let right = term(rest, depth)?;
        value = if operator == b'&' { value && right } else { value || right };
    }
    Some(value)
}

fn term(rest: &mut &[u8], depth: usize) -> Option<bool> {
    if depth > MAX_DEPTH {
        return None;
    }
    match advance(rest)? {
        b'0' => Some(false),
        b'1' => Some(true),
        b'!' => term(rest, depth + 1).map(|value| !value),
        b'(' => {
            let value = chain(rest, depth + 1)?;
            (advance(rest)? == b')').then_some(value)
        }
        _ => None,
    }
}

fn advance(rest: &mut &[u8]) -> Option<u8> {
    let (&first, tail) = rest.split_first()?;
    *rest = tail;
    Some(first)
}
