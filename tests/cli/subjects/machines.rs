pub mod door {
    const CODE: u32 = 4711;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Side {
        Inside,
        Outside,
    }

    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Door {
        is_open: bool,
        is_locked: bool,
        misses: u8,
    }

    impl Door {
        pub fn new(is_locked: bool) -> Self {
            Self { is_open: false, is_locked, misses: 0 }
        }

        pub fn push(&mut self, from: Side) -> bool {
            if self.is_open && self.misses > 3 {
                return false;
            }
            if !self.is_jammed() && (!self.is_locked || from == Side::Inside) {
                self.is_open = !self.is_open;
            }
            self.is_open
        }

        pub fn enter(&mut self, code: u32) {
            if self.is_jammed() {
                return;
            }
            if code == CODE {
                self.reset();
            } else if self.is_locked {
                self.misses += 1;
            }
        }

        pub fn is_jammed(&self) -> bool {
            self.misses == 3
        }

        pub fn is_safe(&self) -> bool {
            !(self.is_open && self.is_locked)
        }

        fn check(&self) {
            assert!(self.misses < 3);
        }

        fn reset(&mut self) {
            self.check();
            (self.is_locked, self.misses) = (false, 0);
        }
    }
}

/// Its hash tells nothing, and only `==` can tell its states apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ring<T> {
    items: std::collections::VecDeque<T>,
}

impl<T> std::hash::Hash for Ring<T> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl<T: From<bool>> Ring<T> {
    pub fn put(&mut self, item: Option<bool>) {
        if let (Some(item), true) = (item, self.items.len() < 4) {
            self.items.push_back(item.into());
        }
    }

    pub fn take(&mut self) -> T {
        self.items.pop_front().unwrap()
    }

    pub fn room(&self) -> usize {
        4 - self.items.len()
    }

    pub fn append(&mut self, other: &Self) -> usize {
        other.items.len()
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Endless(Vec<u64>);

impl Endless {
    pub fn grow(&mut self, bit: bool) {
        self.0.extend([u64::from(bit); 100]);
    }

    pub fn is_sound(&self) -> Result<(), usize> {
        if self.0.len() < 900 { Ok(()) } else { Err(self.0.len()) }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Wild(u8);

impl Wild {
    pub fn turn(&mut self) {
        self.0 = (self.0 + 1) % 4;
    }

    pub fn abort(&mut self) {
        if self.0 == 1 {
            std::process::abort();
        }
    }

    pub fn save(&mut self) {
        if self.0 == 2 {
            let _ = std::fs::write("saved", "");
        }
    }

    pub fn draw(&mut self) {
        static DRAWS: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);
        self.0 = DRAWS.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 2;
    }
}

#[derive(Clone, PartialEq)]
pub struct Gauge(pub f64);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Orphan(u8);

impl Orphan {
    pub fn clear(&mut self) {
        self.0 = 0;
    }
}

pub trait Register {
    fn value(&mut self) -> &mut u8;

    fn load(&mut self) {
        *self.value() = 5;
    }
}

/// Its count of steps is no part of its state.
#[derive(Clone, Eq)]
pub struct Dial {
    at: u8,
    steps: u32,
}

impl PartialEq for Dial {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl std::hash::Hash for Dial {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.at.hash(hasher);
    }
}

impl Register for Dial {
    fn value(&mut self) -> &mut u8 {
        &mut self.at
    }
}

impl Dial {
    pub fn new(is_sane: bool) -> Option<Self> {
        if is_sane { Some(Self { at: 0, steps: 0 }) } else { None }
    }

    pub fn turn(&mut self) {
        self.at = (self.at % 3 + 1) % 3;
        self.steps += 1;
    }

    pub fn turned(mut self) -> Self {
        self.turn();
        self
    }

    pub fn steps(&self) -> u32 {
        self.steps
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Odometer(u32);

impl Odometer {
    pub fn roll(&mut self) {
        assert_ne!(self.0, 60_000);
        self.0 += 1;
    }

    pub fn is_low(&self) -> bool {
        self.0 < 55_000
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Alias(pub std::rc::Rc<std::cell::Cell<u8>>);

impl std::hash::Hash for Alias {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}
