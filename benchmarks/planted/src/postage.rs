//! Prices parcels by weight and destination.

/// Where a parcel is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Within the country.
    Domestic,
    /// Elsewhere on the continent.
    Continental,
    /// Anywhere else.
    Overseas,
}

const MAX_GRAMS: u32 = 31_500;
const PACKAGING_GRAMS: u32 = 135;

/// Returns the price in cents for goods of the given weight, or `None` if they are too heavy.
pub fn quote(zone: Zone, grams: u32, express: bool) -> Option<u32> {
    let gross = grams.checked_add(PACKAGING_GRAMS).filter(|&gross| gross <= MAX_GRAMS)?;
    let (base, per_kilo) = match zone {
        Zone::Domestic => (390, 45),
        Zone::Continental => (890, 160),
        Zone::Overseas => (1_590, 520),
    };
    let mut cents = base + per_kilo * gross.div_ceil(1_000);
    if express {
        cents += cents / 2;
        if zone == Zone::Overseas && gross > 22_680 {
            cents += 2_500;
        }
    }
    Some(cents)
}
