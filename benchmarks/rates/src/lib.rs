//! Each of the gauntlet's functions behind a branch that cannot be taken, so that no tool ever
//! finishes with it.

#[path = "../../gauntlet/src"]
#[allow(dead_code)]
mod gauntlet {
    pub mod basic;
    pub mod bits;
    pub mod calendar;
    pub mod checksums;
    pub mod flags;
    pub mod floats;
    pub mod formats;
    pub mod linear;
    pub mod loops;
    pub mod maps;
    pub mod nonlinear;
    pub mod patterns;
    pub mod records;
    pub mod slices;
    pub mod strings;
    pub mod triangle;
    pub mod wide;
}

use gauntlet::*;

/// Calls a macro with each subject: its name, its parameters, and its call.
#[macro_export]
macro_rules! with_subjects {
    ($then:ident) => {
        $then! {
            classify(x: i32, y: i32) basic::classify(x, y);
            triangle(a: i32, b: i32, c: i32) triangle::triangle(a, b, c);
            payment_status(a: i32, b: u8, c: u8, d: i32, e: u8, f: u8) calendar::payment_status(a, b, c, d, e, f);
            audit_ledger(a: i32, b: i32, c: i32, d: i32, e: i32) linear::audit_ledger(a, b, c, d, e);
            braking(a: u32, b: u32, c: u32) nonlinear::braking(a, b, c);
            settle(a: i128, b: u64, c: u64) wide::settle(a, b, c);
            decode_instruction(word: u32) bits::decode_instruction(word);
            check_thermometer(a: f64, b: f64) floats::check_thermometer(a, b);
            gear_mesh(a: f64, b: f64, c: f64, d: f64) floats::gear_mesh(a, b, c, d);
            interlock(a: i32, b: i32, c: u32) flags::interlock(a, b, c);
            merge_bookings(a: u32, b: u32, c: u32, d: u32) flags::merge_bookings(a, b, c, d);
            calibrate(readings: Vec<i16>) loops::calibrate(&readings);
            route(text: String) strings::route(&text);
            read_header(text: String) strings::read_header(&text);
            check_version(text: String) formats::check_version(&text);
            check_card(text: String) checksums::check_card(&text);
            parse_frame(bytes: Vec<u8>) checksums::parse_frame(&bytes).is_ok();
            check_instalments(amounts: Vec<i32>) slices::check_instalments(&amounts);
            dispatch(a: u32, b: u32, c: bool, kind: u8, d: u16, e: u32) send(a, b, c, kind, d, e);
            negotiate(pin: Option<u32>, offers: Vec<u32>) patterns::negotiate(pin, &offers);
            pick_stock(stock: std::collections::HashMap<String, u32>, code: String, n: u32) maps::pick_stock(&stock, &code, n);
        }
    };
}

fn send(
    weight_g: u32,
    postcode: u32,
    fragile: bool,
    kind: u8,
    pallets: u16,
    depot: u32,
) -> records::Dispatch {
    let service = match kind % 3 {
        0 => records::Service::Standard,
        1 => records::Service::Express { hour: pallets as u8 },
        _ => records::Service::Freight { pallets, depot },
    };
    records::dispatch(&records::Parcel { weight_g, postcode, fragile }, service)
}

macro_rules! define {
    ($($name:ident($($parameter:ident: $type:ty),*) $call:expr;)*) => {$(
        pub fn $name($($parameter: $type),*) -> bool {
            std::hint::black_box($call);
            std::hint::black_box(1) == 0
        }
    )*};
}

with_subjects!(define);
