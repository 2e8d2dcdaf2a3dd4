//! Integers in as few bytes as they need: seven bits each, lowest first.

/// Set in every byte but the last.
const MORE: u8 = 0x80;

/// Returns the one to five bytes that stand for `value`.
pub fn encode(mut value: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= u32::from(MORE) {
        bytes.push(value as u8 | MORE);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

/// Reads `bytes` as exactly one integer in its shortest form.
pub fn decode(bytes: &[u8]) -> Option<u32> {
    let (&last, leading) = bytes.split_last()?;
    if last & MORE != 0 || (last == 0 && !leading.is_empty()) {
        return None;
    }
    let mut value = u32::from(last);
    for &byte in leading.iter().rev() {
        if byte & MORE == 0 {
            return None;
        }
        value = value.checked_mul(128)? | u32::from(byte & !MORE);
    }
    Some(value)
}
