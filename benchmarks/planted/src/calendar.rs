//! Counts days in the Gregorian calendar, for the years 1583 to 9999.

/// Returns the length of a month, counting January as 1.
pub fn days_in_month(year: u16, month: u8) -> Option<u8> {
    if !(1583..=9999).contains(&year) {
        return None;
    }
    match month {
        2 if is_leap(year) => Some(29),
        2 => Some(28),
        4 | 6 | 9 | 11 => Some(30),
        1..=12 => Some(31),
        _ => None,
    }
}

/// Returns the place of a date in its year, counting 1 January as 1.
pub fn day_of_year(year: u16, month: u8, day: u8) -> Option<u16> {
    if day == 0 || day > days_in_month(year, month)? {
        return None;
    }
    let earlier = (1..month).filter_map(|month| days_in_month(year, month));
    Some(earlier.map(u16::from).sum::<u16>() + u16::from(day))
}

fn is_leap(year: u16) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}
