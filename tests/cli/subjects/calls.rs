//! Functions whose logic is in their calls. Each comment has the mistake that its line could have.

pub fn folder(path: &str) -> Option<&str> {
    Some(path.rsplit_once('/')?.0) // Some(path.split_once('/')?.0)
}

pub fn leading_digits(text: &str) -> usize {
    text.chars().take_while(char::is_ascii_digit).count() // text.chars().filter(char::is_ascii_digit).count()
}

pub fn pages(items: u16) -> u16 {
    items.div_ceil(25) // items / 25 + 1
}

pub fn weekday(day: i16) -> i16 {
    day.rem_euclid(7) // day % 7
}

pub fn newest(mut years: Vec<u16>) -> Vec<u16> {
    years.sort_unstable(); // years.shrink_to_fit();
    years.into_iter().rev().take(2).collect()
}

pub fn first_gap(seats: &[u8]) -> Option<usize> {
    seats.iter().position(|seat| *seat == 0) // seats.iter().rposition(|seat| *seat == 0)
}

pub fn fields(line: &str) -> Vec<&str> {
    line.split(';').collect() // line.split_terminator(';').collect()
}

pub fn width(label: &str) -> usize {
    label.chars().count() // label.len()
}

fn between(low: u8, high: u8) -> String {
    format!("{low}..{high}")
}

pub fn span(start: u8, end: u8) -> String {
    between(start, end) // between(end, start)
}

#[derive(Debug, Default)]
pub struct Queue {
    waiting: std::collections::VecDeque<u8>,
}

impl Queue {
    pub fn join(&mut self, ticket: u8) {
        self.waiting.push_back(ticket);
    }

    /// Returns the oldest ticket.
    pub fn serve(&mut self) -> Option<u8> {
        self.waiting.pop_front() // self.waiting.pop_back()
    }
}

/// A pointer has `wrapping_add`, but none of its siblings.
pub fn is_aligned(offset: usize) -> bool {
    std::ptr::null::<u8>().wrapping_add(offset).addr() % 4096 == 4000
}

pub fn at_most_a_byte(level: u8) -> u16 {
    u16::from(level).min(300)
}
