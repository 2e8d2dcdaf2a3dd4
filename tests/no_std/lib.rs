//! A crate with the attribute, which `.ci/run` builds for a device that has no `std`.
#![no_std]

#[sbst::instrument(month = 1..=12)]
pub fn is_summer(month: u8) -> bool {
    (6..=8).contains(&month)
}
