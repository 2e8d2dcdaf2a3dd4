//! Spells single values as Rust.

use sbst_search::{IntRange, Integer};

use crate::model::IntType;

pub fn integer(n: Integer, ty: IntType) -> String {
    let range = IntRange::of(ty.is_signed(), ty.bits);
    let digits = n.magnitude.to_string();
    match range.ordinal(n) {
        Some(limit) if limit == range.max && ty.bits > 8 => format!("{}::MAX", ty.name),
        Some(limit) if limit == range.min && ty.is_signed() => format!("{}::MIN", ty.name),
        _ if digits.len() < 6 => n.to_string(),
        _ => {
            let groups: Vec<_> =
                digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            format!("{}{}", if n.negative { "-" } else { "" }, groups.join("_"))
        }
    }
}

pub fn float(x: f64, single: bool) -> String {
    let (ty, max) = if single { ("f32", f32::MAX.into()) } else { ("f64", f64::MAX) };
    match x {
        _ if x.is_nan() && (single || x.to_bits() == f64::NAN.to_bits()) => format!("{ty}::NAN"),
        _ if x.is_nan() => format!("f64::from_bits({:#x})", x.to_bits()),
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ if x == max => format!("{ty}::MAX"),
        _ if x == -max => format!("{ty}::MIN"),
        _ => match constant(x.abs(), single) {
            Some(name) => format!("{}std::{ty}::consts::{name}", if x < 0.0 { "-" } else { "" }),
            None if single => format!("{:?}", x as f32),
            None => format!("{x:?}"),
        },
    }
}

/// clippy denies the digits of these.
pub fn constant(x: f64, single: bool) -> Option<&'static str> {
    macro_rules! named {
        ($($name:ident)*) => { [$((stringify!($name), std::f64::consts::$name)),*] };
    }
    let constants = named!(E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG10_E LOG2_10 LOG10_2 FRAC_1_PI FRAC_2_PI
        FRAC_1_SQRT_2 FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8);
    let is_it = |value: f64| x == if single { f64::from(value as f32) } else { value };
    constants.into_iter().find(|(_, value)| is_it(*value)).map(|(name, _)| name)
}

pub fn character(code: u128) -> char {
    char::from_u32(code as u32).unwrap_or_default()
}

/// `Debug` escapes all that a literal must, the marks that change the direction of text included.
pub fn string(text: &str) -> String {
    let is_plain = text.chars().all(|c| c == ' ' || c.is_ascii_graphic());
    if is_plain && text.matches(['"', '\\']).count() > 1 && !text.contains("\"#") {
        let hash = if text.contains('"') { "#" } else { "" };
        return format!("r{hash}\"{text}\"{hash}");
    }
    // clippy reads `\0` before a digit as an attempt at octal.
    let mut spelled = format!("{text:?}");
    if text.as_bytes().windows(2).any(|pair| pair[0] == 0 && pair[1].is_ascii_digit()) {
        let pieces: Vec<_> = text.split('\0').map(|piece| format!("{piece:?}")).collect();
        let insides: Vec<_> = pieces.iter().map(|piece| &piece[1..piece.len() - 1]).collect();
        spelled = format!("\"{}\"", insides.join("\\x00"));
    }
    spelled
}

fn is_text(byte: &u8) -> bool {
    byte.is_ascii_graphic() || b" \t\r\n".contains(byte)
}

/// A byte string, if that reads better than a list of numbers.
pub fn byte_string(bytes: &[u8]) -> Option<String> {
    (bytes.iter().filter(|byte| is_text(byte)).count() * 3 >= bytes.len() * 2)
        .then(|| format!("b\"{}\"", bytes.escape_ascii()).replace("\\'", "'"))
}

/// A byte string for a list that may as well hold numbers, if it has some words and nothing but text.
pub fn byte_words(bytes: &[u8]) -> Option<String> {
    let letters = bytes.iter().filter(|it| it.is_ascii_lowercase()).count();
    byte_string(bytes)
        .filter(|_| bytes.len() >= 4 && letters * 3 >= bytes.len() && bytes.iter().all(is_text))
}

pub fn tuple(fields: &[String]) -> String {
    format!("({}{})", fields.join(", "), if fields.len() == 1 { "," } else { "" })
}

/// An array. A long run of one number is written as a repeat.
pub fn array(items: &[String]) -> String {
    let is_number = |item: &String| item.chars().all(|c| c.is_ascii_digit() || "-._".contains(c));
    match items {
        [first, rest @ ..]
            if rest.len() > 3 && is_number(first) && rest.iter().all(|item| item == first) =>
        {
            format!("[{first}; {}]", items.len())
        }
        _ => format!("[{}]", items.join(", ")),
    }
}

#[test]
fn awkward_values_are_valid_rust() {
    let int = |name, bits, n: i128| integer(n.into(), IntType { name, bits });
    assert_eq!(
        [int("i64", 64, i64::MIN.into()), int("i32", 32, -1_234_567), int("u8", 8, 255)],
        ["i64::MIN", "-1_234_567", "255"]
    );
    assert_eq!(
        [float(-0.0, false), float(1e21, false), float(0.1f32.into(), true)],
        ["-0.0", "1e21", "0.1"]
    );
    assert_eq!(string("\u{202e}\"\\0\x001"), r#""\u{202e}\"\\0\x001""#);
}

#[test]
fn numbers_that_happen_to_be_letters_stay_numbers() {
    assert_eq!(byte_words(b"key = 1\n").unwrap(), r#"b"key = 1\n""#);
    assert_eq!(
        [&[70, 85, 90, 65][..], &[100, 101], &[97, 98, 99, 0]].map(byte_words),
        [None, None, None]
    );
}
