pub fn hashed(x: u32) -> bool {
    let mixed = (x ^ x >> 15).wrapping_mul(0x2c1b_3c6d);
    (mixed ^ mixed >> 12).wrapping_mul(0x297a_2d39) == 12_345
}

pub fn opaque(x: i32, y: u32) -> bool {
    x > 100 && y.is_power_of_two()
}

pub fn trap(x: u32) -> bool {
    let score = match x {
        0 => 0,
        _ => u64::from(u32::MAX - x) + 1,
    };
    score == 0
}

pub fn never(n: u8) -> bool {
    u32::from(n) > 300
}

pub fn keyword(text: &str, on: bool) -> bool {
    on && text == "match"
}

pub fn stalls(n: i32) {
    if n > 50 {
        loop {
            std::hint::spin_loop();
        }
    }
}

pub fn rastrigin(x: f64, y: f64) -> bool {
    let term = |x: f64| x * x - 10.0 * (std::f64::consts::TAU * x).cos();
    20.0 + term(x) + term(y) < 0.5
}

pub fn sphere(x: f64, y: f64) -> bool {
    (x - 3.0) * (x - 3.0) + y * y < 0.5
}

pub fn round(n: i32) -> bool {
    n % 1000 == 7
}
