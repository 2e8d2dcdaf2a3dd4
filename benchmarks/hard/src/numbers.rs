//! Relations among integers, bits and floats.

/// Three equalities over the same four numbers.
pub fn blend(tin: u32, zinc: u32, copper: u32, lead: u32) -> u8 {
    let [tin, zinc, copper, lead] = [tin, zinc, copper, lead].map(i64::from);
    if lead < 700 || tin + zinc + copper + lead != 1_000_000 {
        0
    } else if 7 * tin != 2 * zinc + lead {
        1
    } else if copper - 3 * zinc != 41_000 + 5 * lead {
        2
    } else if tin > 2 * lead {
        3
    } else {
        4
    }
}

/// An equality that only two inequalities state, and then one on a remainder.
pub fn night_shift(start_hour: u8, start_minute: u8, end_hour: u8, end_minute: u8) -> u8 {
    let minutes = |hour: u8, minute: u8| {
        (hour < 24 && minute < 60).then(|| i32::from(hour) * 60 + i32::from(minute))
    };
    let (Some(start), Some(end)) =
        (minutes(start_hour, start_minute), minutes(end_hour, end_minute))
    else {
        return 0;
    };
    let length = (end - start).rem_euclid(1440);
    if length < 497 || length > 498 {
        1
    } else if end_hour == 3 && end_minute % 29 == 28 {
        2
    } else {
        3
    }
}

/// A multiplication that wraps.
pub fn scrambled(key: u64) -> bool {
    key.wrapping_mul(0x2545_f491_4f6c_dd1d).wrapping_add(77) == 0x0123_4567_89ab_cdef
}

/// A Gray code, with its bits in reverse.
pub fn encoder_mark(position: u32) -> bool {
    (position ^ (position >> 1)).reverse_bits() == 0x9d2c_5681
}

/// Fields of a word that depend on each other.
pub fn descriptor(word: u64) -> u8 {
    if word >> 52 != 0xa5c || (word >> 8) & 0xfffff != 0x3_1337 {
        0
    } else if (word >> 32) & 0xffff != ((word & 0xff) * 251) ^ 0x1200 {
        1
    } else if word & 0xff > 200 {
        2
    } else {
        3
    }
}

/// Beyond what an `f64` holds.
pub fn mint(supply: u128, price: u64, fee: i64) -> u8 {
    if price < 1 << 60 || fee >= -1_000_000 {
        0
    } else if supply == u128::from(price) * 1_000_003 + u128::from(fee.unsigned_abs()) {
        1
    } else {
        2
    }
}

/// A square on one side, and a product on the other.
pub fn tiles(side: u16, rows: u32, columns: u32) -> u8 {
    if side < 3_000 || rows < 100 || rows >= columns {
        0
    } else if u64::from(side).pow(2) == u64::from(rows) * u64::from(columns) {
        1
    } else {
        2
    }
}

/// A narrow band around a curve.
pub fn lands(speed: f64, angle: f64) -> u8 {
    if !(20.0..=90.0).contains(&speed) || !(0.3..=1.2).contains(&angle) {
        return 0;
    }
    let miss = speed * speed * (2.0 * angle).sin() / 9.81 - 412.5;
    if miss.abs() > 1e-7 {
        1
    } else if angle > 1.0 {
        2
    } else {
        3
    }
}

/// An exact result of rounding arithmetic.
pub fn taxed(net: f32, gross: f32) -> bool {
    net > 1_234.0 && net < 1_234.5 && gross == net * 1.19 + 0.35
}
