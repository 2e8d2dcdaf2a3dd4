pub fn scale(raw: i16, divisor: i16) -> Option<i16> {
    if divisor == 0 {
        return None;
    }
    Some(raw / divisor)
}

pub fn scale_twice(raw: i16, divisor: i16) -> Option<i16> {
    scale(scale(raw, divisor)?, divisor)
}

pub fn area(width: u32, height: u32) -> u32 {
    width * height
}

/// The list must not be empty.
pub fn first(items: &[u8]) -> u8 {
    items[0]
}

pub fn distance(reading: u32) -> Option<i32> {
    let ahead = reading.wrapping_sub(1000) as i32;
    Some(ahead.abs())
}

#[derive(Default)]
pub struct Integrator(i16);

impl Integrator {
    pub fn feed(&mut self, sample: i8) -> Option<i16> {
        self.0 += i16::from(sample) * 48;
        Some(self.0)
    }
}

pub trait Half: Sized {
    fn half_of_next(self) -> Option<Self>;
}

macro_rules! half {
    ($ty:ty) => {
        impl Half for $ty {
            fn half_of_next(self) -> Option<Self> {
                Some((self + 1) / 2)
            }
        }
    };
}

half!(u8);
half!(u16);
