pub const SLOTS: usize = at_least_eight(3);

pub const fn at_least_eight(n: usize) -> usize {
    match n {
        0..8 => 8,
        _ if n == 4_000 => 0,
        _ => n,
    }
}

macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            return Err(stringify!($condition));
        }
    };
}

pub fn required(n: u32) -> Result<u32, &'static str> {
    require!(n / 7 == 123_456);
    Ok(n)
}

macro_rules! threshold {
    ($visibility:vis $name:ident, $limit:expr) => {
        $visibility fn $name(n: u32) -> bool {
            n == $limit * 2
        }
    };
}
threshold!(pub made_by_macro, 500 + 30);

macro_rules! strict {
    (pub fn $name:ident() -> u8 $body:block) => {
        pub fn $name() -> u8 $body
    };
}
strict! { pub fn refuses_attributes() -> u8 { 1 } }

pub fn own_assert(n: u8) -> &'static str {
    macro_rules! assert {
        ($($tokens:tt)*) => { stringify!($($tokens)*) };
    }
    if n == 3 { assert!(n > 1) } else { "" }
}

#[repr(C, packed)]
struct Packed(u8, u32);

fn packed(n: u32) -> Packed {
    Packed(0, n)
}

pub fn rejected_probe(n: u32) -> u8 {
    if packed(n).1 > 5 {
        return packed(n).0;
    }
    if n as u64 * 1_000_003 == 4_000_012 { 1 } else { 2 }
}

fn stop() -> ! {
    panic!("stopped")
}

pub fn outer(n: i8) -> (u32, &'static str) {
    fn inner<T: PartialOrd>(a: T, b: T) -> bool {
        a < b
    }
    #[cfg(any())]
    if n == 1 {
        return (0, "");
    }
    if inner(n, -100) { stop() } else { (line!(), file!()) }
}
