//! A crate with the attribute, which `scripts/check-other-systems` builds for each of its targets.
#![no_std]

#[sbst::instrument(month = 1..=12)]
pub fn is_summer(month: u8) -> bool {
    (6..=8).contains(&month)
}

/// `std` has one too, so this compiles only as long as nothing links that.
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
