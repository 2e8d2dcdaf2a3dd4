#[sbst::instrument(mnth = 1..=12)]
fn unknown(month: u8, day: u8) -> bool {
    month > day
}

#[sbst::instrument(month = 1..=12, month = 1..3)]
fn twice(month: u8) -> u8 {
    month
}

#[sbst::instrument(month)]
fn no_range(month: u8) -> u8 {
    month
}

#[sbst::instrument(1..=12)]
fn no_name(month: u8) -> u8 {
    month
}

#[sbst::instrument]
struct NotAFunction;

fn main() {
    // The items are still there, so there is no second error.
    let _ = (unknown(1, 2), twice(1), no_range(1), no_name(1), NotAFunction);
}
