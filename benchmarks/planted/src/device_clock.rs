//! Judges whether the 32-bit clock of a device has been set.

/// When the firmware was released, in seconds since 1970.
const RELEASED: u32 = 1_717_243_200;
const SECONDS_PER_DAY: u32 = 86_400;

/// Returns the whole days between `clock` and the release of the firmware.
///
/// The counter rolls over, so the distance is measured the shorter way round.
pub fn days_from_release(clock: u32) -> u32 {
    let ahead = clock.wrapping_sub(RELEASED) as i32;
    let seconds = ahead.unsigned_abs();
    seconds / SECONDS_PER_DAY
}

/// Tells whether `clock` is within about ten years of the release.
pub fn is_plausible(clock: u32) -> bool {
    days_from_release(clock) <= 3_650
}
