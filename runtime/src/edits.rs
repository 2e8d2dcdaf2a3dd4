//! What `sbst repair` and a test program with edits say to each other.

/// Holds the most steps, and then each edit that is on, with spaces between them.
pub const VARIABLE: &str = "SBST_EDITS";
/// Comes before the number of a location that has been reached, on standard error.
pub const REACHED: &str = "\u{1}reached ";
/// Comes before the number of steps, as the program ends.
pub const STEPS: &str = "\u{1}steps ";
/// The exit status of a program that has taken too many steps.
pub const OUT_OF_STEPS: i32 = 87;
pub const MOST_LOCATIONS: usize = 1 << 20;
