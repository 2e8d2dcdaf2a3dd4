//! Keywords, numbers in text, and check digits.

/// A command with a number that is computed, and so is nowhere in the source.
pub fn command(line: &str) -> u8 {
    let Some((verb, rest)) = line.split_once(' ') else { return 0 };
    if !verb.eq_ignore_ascii_case("Allocate") {
        return 1;
    }
    let Some(size) = rest.strip_suffix(" pages;") else { return 2 };
    match size.parse::<i64>() {
        Err(_) => 3,
        Ok(size) if size == -(37 << 14) => 4,
        Ok(_) => 5,
    }
}

/// Four fields, each with a test of its own.
pub fn gateway(address: &str) -> u8 {
    let Some((host, port)) = address.rsplit_once(':') else { return 0 };
    let parts: Result<Vec<u8>, _> = host.split('.').map(str::parse).collect();
    match (parts.as_deref(), port.parse::<u16>()) {
        (Ok([172, 16..=31, _, 254]), Ok(port)) if port / 2 == 4_221 => 1,
        (Ok([_, _, _, _]), Ok(_)) => 2,
        _ => 3,
    }
}

/// A colour in hexadecimal.
pub fn is_brand(colour: &str) -> bool {
    let Some(digits) = colour.strip_prefix('#') else { return false };
    digits.len() == 6
        && u32::from_str_radix(digits, 16).is_ok_and(|rgb| rgb == 0xff_ffff - 0x35_10f2)
}

/// A check digit modulo 97 over a prefix and an ending.
pub fn account(number: &str) -> u8 {
    if number.len() != 14 || !number.bytes().all(|byte| byte.is_ascii_digit()) {
        0
    } else if number.bytes().fold(0, |rest, byte| (rest * 10 + u32::from(byte - b'0')) % 97) != 1 {
        1
    } else if number.starts_with("8842") && number.ends_with("017") {
        2
    } else {
        3
    }
}

/// Brackets that nest deeply, and match.
pub fn nesting(text: &str) -> u8 {
    let (mut open, mut deepest) = (Vec::new(), 0);
    for c in text.chars() {
        match c {
            '(' => open.push(')'),
            '[' => open.push(']'),
            _ if open.pop() == Some(c) => {}
            _ => return 0,
        }
        deepest = deepest.max(open.len());
    }
    if open.is_empty() && deepest >= 12 { 1 } else { 2 }
}
