//! Writes a value as a whole number if it is one, as those of most instances are.

use serde::Serializer;

/// Up to here, a float holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

pub fn plain<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match serializer.is_human_readable() && value.fract() == 0.0 && value.abs() <= EXACT {
        true => serializer.serialize_i64(*value as i64),
        false => serializer.serialize_f64(*value),
    }
}

/// Only for JSON, which has no mark for a value that is there.
pub fn optional<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => plain(value, serializer),
        None => serializer.serialize_none(),
    }
}
