/// The rank of a card, with the ace as 1.
///
/// ```
/// assert_eq!(subject::rank("queen"), Some(12));
/// ```
pub fn rank(card: &str) -> Option<usize> {
    ["ace", "two", "queen"].iter().position(|it| *it == card).map(|at| [1, 2, 12][at])
}

pub fn greeting(user: &str) -> String {
    format!("Dear {user}")
}

pub struct Shelf<T, S = std::collections::hash_map::RandomState> {
    items: Vec<T>,
    _hasher: S,
}

impl<T> Shelf<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), _hasher: Default::default() }
    }
}

impl<T, S> Shelf<T, S> {
    pub fn push(&mut self, item: T) -> usize {
        self.items.push(item);
        self.items.len()
    }

    pub fn first(&self) -> Option<&T> {
        self.items.first()
    }

    pub fn last(&self) -> Option<&T> {
        self.items.last()
    }

    /// Takes the newest item, or gives `None` if the shelf is empty.
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }
}

#[derive(Default)]
pub struct Order {
    size: u8,
}

impl Order {
    pub fn size(mut self, size: u8) -> Self {
        self.size = size;
        self
    }

    pub fn build(self) -> String {
        format!("size {}", self.size)
    }
}

#[derive(Default)]
pub struct Clock {
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
}

impl std::fmt::Display for Clock {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.hour, self.minute, self.second)
    }
}

pub struct Parcel(u32);

impl Parcel {
    pub fn weighing(grams: u32) -> Option<Self> {
        grams.checked_add(10).map(Self)
    }

    pub fn price_for_a_recorded_delivery(&mut self) -> u32 {
        let tare = 10;
        match self.0 - tare {
            0..=99 => 95,
            100..=249 => 150,
            250..=499 => 205,
            500..=749 => 270,
            750..=999 => 335,
            _ => 420,
        }
    }
}

pub trait Doubled {
    fn doubled(self) -> u128;
}

macro_rules! doubled {
    ($($ty:ty)*) => {$(
        impl Doubled for $ty {
            fn doubled(self) -> u128 {
                u128::from(self) * 2
            }
        }
    )*};
}

doubled!(u8 u16 u32 u64);

pub fn area(width: u64, height: u64) -> u64 {
    width * height
}

pub fn volume(base: u64, height: u64) -> u64 {
    base * height
}

#[derive(Debug)]
pub struct Sku {
    pub number: u8,
    pub remark: bool,
}

impl PartialEq for Sku {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl std::hash::Hash for Sku {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(self.number);
    }
}

const LARGEST: u8 = 99;

/// Counts the tens in a number.
pub fn tens(mut n: u8) -> Option<u8> {
    if n > LARGEST {
        return None;
    }
    let mut tens = 0;
    while n >= 10 {
        (n, tens) = (n - 10, tens + 1);
    }
    Some(if n == 0 { tens } else { tens + 100 })
}

pub trait Holds<T> {
    fn holds(&self, item: T) -> bool;
}

impl<T: PartialEq> Holds<T> for Shelf<T> {
    fn holds(&self, item: T) -> bool {
        self.items.contains(&item)
    }
}

/// # Panics
/// If the sum overflows.
pub fn stacked(a: [u8; 2], b: [u8; 2]) -> [u8; 2] {
    [a[0] + b[0], a[1] + b[1]]
}
