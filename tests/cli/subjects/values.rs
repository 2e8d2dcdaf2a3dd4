use std::collections::HashSet;

#[derive(Debug, PartialEq)]
pub enum Shape {
    Dot,
    Line(u8),
    Box { wide: bool },
}

pub struct Plain {
    pub level: i8,
}

#[derive(Debug)]
pub struct Sealed(u8);

impl Sealed {
    pub fn new(n: u8) -> Option<Self> {
        Some(Self(n)).filter(|sealed| sealed.0 == 9)
    }
}

pub fn limits(a: i128, b: u64, c: char) -> u128 {
    if a == i128::MIN && b == 5_000_000_000 && c == '\u{202e}' { u128::MAX } else { 0 }
}

pub fn floats(x: f32, y: f64) -> Option<f64> {
    if x.is_nan() { Some(f64::NAN) } else { (y == 2.5).then_some(y) }
}

pub fn strings(owned: String, borrowed: &str) -> Vec<String> {
    if owned == "say \"hi\"\n" && borrowed.len() == 2 { vec![owned] } else { Vec::new() }
}

pub fn bytes(data: &[u8], block: [u8; 6]) -> &[u8] {
    if data == b"GIF8" && block[5] == 200 { &data[1..] } else { &[] }
}

pub fn nested(rows: Vec<(Option<&str>, &[i16])>) -> usize {
    if let [(Some("id"), [-3])] = rows[..] { 1 } else { 0 }
}

pub fn changes(count: &mut u8, text: &mut String, spare: Option<&mut [bool]>) {
    if let Some([first]) = spare {
        *first = true;
        *count = 7;
        text.push('!');
    }
}

pub fn borrows(items: &Vec<u8>) -> (Option<&u8>, f32) {
    (items.first(), f32::NAN)
}

pub fn forever(name: &'static str, items: &'static [String]) -> bool {
    items.len() == 1 && items[0] == name
}

pub fn shapes(n: u8) -> Result<Shape, Box<dyn std::error::Error>> {
    match n {
        0 => Ok(Shape::Dot),
        1 => Ok(Shape::Line(n)),
        2 => Ok(Shape::Box { wide: true }),
        _ => Err("too large".into()),
    }
}

pub fn incomparable(level: i8) -> Result<Plain, Plain> {
    if level < -7 { Err(Plain { level }) } else { Ok(Plain { level }) }
}

pub fn large(long: bool) -> (String, Vec<u32>, HashSet<u8>) {
    if long { ("ab".repeat(900), (5..900).collect(), (0..9).collect()) } else { Default::default() }
}

#[deprecated]
pub fn r#type(r#in: &mut ()) -> char {
    *r#in = ();
    '\''
}
