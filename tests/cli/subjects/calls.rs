//! Functions whose logic is in their calls. Each comment has the mistake that its line could have.

pub fn folder(route: &str) -> Option<&str> {
    Some(route.rsplit_once('/')?.0) // Some(route.split_once('/')?.0)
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

const DAYS: [u8; 6] = [31, 28, 31, 30, 31, 30]; // const DAYS: [u8; 6] = [31, 28, 31, 30, 30, 30];
static KEPT: &[&str] = &["root", "help", "mail"]; // static KEPT: &[&str] = &["root", "help", "nail"];
static UNITS: [(char, u16); 3] = [('s', 1), ('m', 60), ('h', 3600)]; // static UNITS: [(char, u16); 3] = [('s', 1), ('m', 60), ('h', 360)];
static PERCENT: u32 = 20; // static PERCENT: u32 = 21;

pub fn days(month: usize) -> Option<u8> {
    DAYS.get(month).copied()
}

pub fn is_kept(name: &str) -> bool {
    KEPT.contains(&name)
}

pub fn seconds(unit: char) -> Option<u16> {
    UNITS.iter().find(|it| it.0 == unit).map(|it| it.1)
}

pub fn tax(net: u16) -> u32 {
    u32::from(net) * PERCENT / 100
}

type Tags = std::collections::BTreeSet<u8>;

pub fn shared(a: &Tags, b: &Tags) -> Tags {
    a ^ b // a | b
}

pub fn rounded(grams: u8) -> u8 {
    scales::Weight(grams).round_down() // scales::Weight(grams).round_nearest()
}

/// A constant that is no table is no iterator either, whatever is called on it.
pub fn capped(level: u32) -> u32 {
    PERCENT.min(level) // PERCENT.max(level)
}

pub fn month_of(mut day: u8) -> usize {
    let mut month = 0;
    for length in DAYS {
        let Some(rest) = day.checked_sub(length) else { break };
        (day, month) = (rest, month + 1);
    }
    month
}
