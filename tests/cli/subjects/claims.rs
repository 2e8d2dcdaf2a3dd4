//! Each type has an invariant `ok`, and all but the last have some way to break it that is easy to miss.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sensor {
    trip: bool,
}

impl Sensor {
    pub fn sample(&mut self, raw: u16) {
        if raw / 16 > 85 {
            self.trip = true
        }
    }

    pub fn ok(&self) -> bool {
        !self.trip
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vault {
    is_armed: bool,
    is_open: bool,
}

impl Vault {
    pub fn arm(&mut self) {
        self.is_armed = true;
    }

    pub fn unlock(&mut self, key: u64) {
        if self.is_armed && key / 1000 == 987_654 {
            self.is_open = true;
        }
    }

    pub fn ok(&self) -> bool {
        !self.is_open
    }
}

/// Only its invariant has a branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scale(u32);

impl Scale {
    pub fn weigh(&mut self, grams: u32) {
        self.0 = grams / 1000;
    }

    pub fn ok(&self) -> bool {
        self.0 != 77
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Consumed(u8);

impl Consumed {
    pub fn bump(self) -> Self {
        Self(self.0 | 1)
    }

    pub fn try_bump(self, is_sure: bool) -> Result<Self, String> {
        if is_sure && self.0 == 1 { Ok(Self(3)) } else { Err("no".into()) }
    }

    pub fn split(&self) -> (bool, Option<Self>) {
        (true, (self.0 == 3).then_some(Self(7)))
    }

    pub fn ok(&self) -> bool {
        self.0 != 31
    }
}

impl std::ops::Not for Consumed {
    type Output = Self;

    fn not(self) -> Self {
        if self.0 == 7 { Self(15) } else { self }
    }
}

pub fn finish(is_sure: bool, consumed: &mut Consumed) {
    if is_sure && consumed.0 == 15 {
        consumed.0 = 31;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exposed {
    pub level: i8,
}

impl Exposed {
    pub fn ok(&self) -> bool {
        self.level / 3 != -20
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    looks: Box<[Cell<u8>; 1]>,
}

impl Hash for Shared {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.looks.len().hash(hasher);
    }
}

impl Shared {
    pub fn peek(&self) {
        self.looks.iter().for_each(|looks| looks.set((looks.get() + 1).min(3)));
    }

    pub fn ok(&self) -> bool {
        self.looks.iter().all(|looks| looks.get() < 3)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lender {
    slots: [bool; 2],
    level: u8,
}

impl Lender {
    pub fn level_mut(&mut self) -> Option<&mut u8> {
        self.slots[1].then_some(&mut self.level)
    }

    pub fn ok(&self) -> bool {
        self.level / 7 != 20
    }
}

impl std::ops::Index<bool> for Lender {
    type Output = bool;

    fn index(&self, at: bool) -> &bool {
        &self.slots[usize::from(at)]
    }
}

impl std::ops::IndexMut<bool> for Lender {
    fn index_mut(&mut self, at: bool) -> &mut bool {
        &mut self.slots[usize::from(at)]
    }
}

#[derive(Clone, Debug, Default, Eq)]
struct Tries {
    is_locked: bool,
    count: u8,
}

impl PartialEq for Tries {
    fn eq(&self, other: &Self) -> bool {
        self.is_locked == other.is_locked
    }
}

impl Hash for Tries {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.is_locked.hash(hasher);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Forgetful(Tries);

impl Forgetful {
    pub fn fail(&mut self) {
        if self.0.count < 3 {
            self.0.count += 1;
        } else {
            self.0.is_locked = true;
        }
    }

    pub fn ok(&self) -> bool {
        !self.0.is_locked
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Light {
    #[default]
    Off,
    On,
    Blown,
}

impl Light {
    pub fn toggle(&mut self) {
        *self = if *self == Self::Off { Self::On } else { Self::Off };
    }

    pub fn ok(&self) -> bool {
        *self != Self::Blown
    }
}

static IS_ARMED: AtomicU32 = AtomicU32::new(0);

pub fn arm_globally() {
    IS_ARMED.store(1, Ordering::Relaxed);
}

fn is_armed() -> bool {
    IS_ARMED.load(Ordering::Relaxed) == 1
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Global(bool);

impl Global {
    pub fn poll(&mut self) {
        if is_armed() {
            self.0 = true;
        }
    }

    pub fn ok(&self) -> bool {
        !self.0
    }
}

/// No call that a test can list changes it, and there are many others.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Leaky {
    pub(crate) spare: bool,
    cells: [u8; 2],
}

impl Clone for Leaky {
    fn clone(&self) -> Self {
        Self { spare: false, cells: self.cells }
    }
}

impl Leaky {
    pub fn all() -> Vec<Self> {
        vec![Self { spare: true, cells: [9; 2] }]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut u8> {
        self.cells.iter_mut()
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut u8)) {
        change(&mut self.cells[0]);
    }

    pub fn name(&mut self, text: &str) {
        self.spare = text.bytes().map(u64::from).sum::<u64>() == u64::MAX;
    }

    pub async fn wait(&mut self) {
        self.cells[0] = 9;
    }

    /// # Safety
    /// It is always safe.
    pub unsafe fn force(&mut self) {
        self.cells[0] = 9;
    }

    pub(crate) fn poke(&mut self) {
        self.cells[1] = 9;
    }

    pub fn ok(&self) -> bool {
        self.cells == [0; 2]
    }
}

pub struct Owner(pub Leaky);

impl Owner {
    pub fn meddle(&mut self) {
        self.0.poke();
        self.0.cells[0] = 9;
    }
}

/// All that is said of it is true, though its arguments are wide and a table is a static.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sound {
    lamps: [bool; 3],
}

static WIRING: [usize; 3] = [2, 0, 1];

impl Sound {
    pub fn light(&mut self, lamp: usize) {
        if lamp >= 3 {
            return;
        }
        self.lamps = [false; 3];
        self.lamps[WIRING[lamp]] = self.lit(1) < 2;
    }

    pub fn key(&mut self, key: char, _time: f64) -> &mut Self {
        match key {
            'a'..='z' | ' ' => self.lamps = [false; 3],
            _ => {}
        }
        self
    }

    pub fn lit(&self, least: usize) -> usize {
        if least > 100 { 0 } else { self.lamps.iter().filter(|&&lamp| lamp).count() }
    }

    pub fn ok(&self) -> bool {
        self.lit(0) <= 1
    }
}
