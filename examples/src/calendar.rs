//! Dates of the Gregorian calendar, as a year, a month and a day.

fn is_leap_year(year: u16) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}

/// The length of a month, where January is 1.
#[cfg_attr(test, sbst::instrument(year = 1900..=2400, month = 1..=12))]
pub fn days_in_month(year: u16, month: u8) -> u8 {
    match month {
        2 if is_leap_year(year) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The day after a date, if there is such a date.
#[cfg_attr(test, sbst::instrument(year = 1900..=2400))]
pub fn next_day(year: u16, month: u8, day: u8) -> Option<(u16, u8, u8)> {
    if !matches!(month, 1..=12) || day == 0 || day > days_in_month(year, month) {
        None
    } else if day < days_in_month(year, month) {
        Some((year, month, day + 1))
    } else if month < 12 {
        Some((year, month + 1, 1))
    } else {
        Some((year.saturating_add(1), 1, 1))
    }
}

/// Reads a time of day such as `9:30`, as minutes since midnight.
#[cfg_attr(test, sbst::instrument)]
pub fn parse_time(text: &str) -> Option<u16> {
    if text == "noon" {
        return Some(12 * 60);
    }
    let (hours, minutes) = text.split_once(':')?;
    let (hours, minutes): (u16, u16) = (hours.parse().ok()?, minutes.parse().ok()?);
    if hours < 24 && minutes < 60 { Some(hours * 60 + minutes) } else { None }
}
