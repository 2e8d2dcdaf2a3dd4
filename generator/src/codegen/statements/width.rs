//! Guesses how rustfmt will lay a statement out, so that the shorter of two spellings is chosen.

/// rustfmt's defaults: the width of a line in a test, and that of a call's arguments.
const LINE: usize = 96;
const ARGUMENTS: usize = 60;

/// A character outside any literal, and how many brackets it is inside.
struct Mark {
    offset: usize,
    symbol: char,
    depth: usize,
}

fn marks(code: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut depth = 0usize;
    let mut offset = 0;
    while let Some(symbol) = code[offset..].chars().next() {
        let literal = literal_len(&code[offset..]);
        if literal.is_none() {
            depth = depth.saturating_sub(")]}".contains(symbol).into());
            marks.push(Mark { offset, symbol, depth });
            depth += usize::from("([{".contains(symbol));
        }
        offset += literal.unwrap_or(symbol.len_utf8());
    }
    marks
}

/// The length of the string or the character that `code` starts with.
fn literal_len(code: &str) -> Option<usize> {
    for (opening, closing) in [("r#\"", "\"#"), ("r\"", "\"")] {
        if let Some(rest) = code.strip_prefix(opening) {
            return Some(opening.len() + rest.find(closing)? + closing.len());
        }
    }
    let quote = code.chars().next().filter(|first| "\"'".contains(*first))?;
    let mut is_escaped = true;
    let closes = |(_, c): &(usize, char)| {
        let closes = *c == quote && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        closes
    };
    code.char_indices().find(closes).map(|(at, _)| at + 1)
}

/// Whether a `.` can follow the expression.
pub fn is_atom(code: &str) -> bool {
    code.starts_with(char::is_alphabetic)
        && marks(code).iter().all(|mark| mark.depth > 0 || mark.symbol != ' ')
}

/// Whether an expression borrows anything, which might not outlive a `let`.
pub fn borrows(code: &str) -> bool {
    marks(code).iter().any(|mark| mark.symbol == '&')
}

/// The offset of the first such character that is in no literal and no brackets.
pub fn top_level(code: &str, symbol: char) -> Option<usize> {
    marks(code).iter().find(|mark| mark.depth == 0 && mark.symbol == symbol).map(|it| it.offset)
}

pub fn lines(statements: &[String]) -> usize {
    statements.iter().map(|statement| lines_of(statement)).sum()
}

fn lines_of(code: &str) -> usize {
    let marks = marks(code);
    let mut start = 0;
    let mut commas = Vec::new();
    let mut more = 0;
    for mark in &marks {
        match (mark.depth, mark.symbol) {
            (0, '(' | '[' | '{') => (start, commas) = (mark.offset + 1, Vec::new()),
            (1, ',') => commas.push(mark.offset),
            (0, '}') if mark.offset > start => more += 2 + commas.len(),
            // A lone argument may be a chain, which is then broken in its place.
            (0, ')')
                if commas.is_empty()
                    && lines_of(&code[start.min(mark.offset)..mark.offset]) > 1 =>
            {
                more += 1 + lines_of(&code[start..mark.offset]);
            }
            (0, ')' | ']')
                if mark.offset.saturating_sub(start) > ARGUMENTS
                    && (!commas.is_empty() || code.len() > LINE) =>
            {
                let starts = [start].into_iter().chain(commas.iter().map(|comma| comma + 1));
                let ends = commas.iter().copied().chain([mark.offset]);
                more += 1 + starts
                    .zip(ends)
                    .map(|(start, end)| lines_of(&code[start..end]))
                    .sum::<usize>();
            }
            _ => {}
        }
    }
    // A long chain gets a line for each call.
    let links = marks
        .windows(2)
        .filter(|pair| pair[0].depth == 0 && pair[0].symbol == ')' && pair[1].symbol == '.')
        .count();
    1 + more + if code.len() > ARGUMENTS && links > 1 { links } else { 0 }
}

#[test]
fn brackets_and_commas_in_literals_do_not_count() {
    let long = format!("assert_eq!(f(\"{}\", ','), r#\"(\"\"#);", "(, ".repeat(12));
    assert_eq!(
        [
            lines_of("assert_eq!(f(1, 2), 3);"),
            lines_of(&long),
            lines_of(&long.replace("f(", "function_name("))
        ],
        [1, 1, 4]
    );
    assert!(is_atom("A::new(1, \"a b\").unwrap()") && !is_atom("A::new(1) + B") && !is_atom("-x"));
}
