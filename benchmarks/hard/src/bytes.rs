//! Binary formats.

/// A magic number, a length and a trailing checksum, all with their low bytes first.
pub fn chunk(bytes: &[u8]) -> u8 {
    let [a, b, c, d, low, high, body @ .., w, x, y, z] = bytes else { return 0 };
    if u32::from_le_bytes([*a, *b, *c, *d]) != 0x7473_e1c2
        || usize::from(u16::from_le_bytes([*low, *high])) != body.len()
    {
        return 1;
    }
    let sum = body
        .iter()
        .fold(0x811c_9dc5_u32, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    if sum != u32::from_le_bytes([*w, *x, *y, *z]) {
        2
    } else if body.len() > 20 && body.starts_with(b"meta") && body[17] == 0x9b {
        3
    } else {
        4
    }
}

/// Records that each state their length, of which three must come in order.
pub fn records(mut bytes: &[u8]) -> u8 {
    let mut stage = 0;
    while let [tag, len, rest @ ..] = bytes {
        let Some((value, after)) = rest.split_at_checked(usize::from(*len)) else { return 9 };
        stage = match (stage, tag, value) {
            (0, 0x30, [1, 7]) => 1,
            (1, 0xa4, b"node") => 2,
            (2, 0x5f, [high, low]) if u16::from_be_bytes([*high, *low]) == 44_100 => return 3,
            _ => return 8,
        };
        bytes = after;
    }
    stage
}
